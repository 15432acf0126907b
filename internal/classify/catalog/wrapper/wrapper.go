// Package wrapper knows the programs that run other programs.
package wrapper

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{}
