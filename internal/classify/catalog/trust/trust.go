// Package trust knows the tools that hold money or speak in somebody's name, and those that could switch wardsh off.
package trust

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{}
