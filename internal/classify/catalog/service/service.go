// Package service knows git, and the tools for containers, clouds, deploys and tokens.
package service

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{}
