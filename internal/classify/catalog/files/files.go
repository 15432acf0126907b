// Package files knows the everyday tools that read, write, copy and send files.
package files

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{}
