// Package database knows database clients and the ORM tasks that drive them.
package database

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{}
