// Package windows knows cmd.exe, PowerShell, WSL and the Windows tools.
package windows

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{}

// Command returns the argv that runs text on Windows, if text that was sent to
// another machine reads as a command for cmd.exe or PowerShell.
func Command(text string) (argv []string, ok bool) { return nil, false }
