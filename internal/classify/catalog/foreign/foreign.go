// Package foreign reads code in other languages for the commands that it runs and the places that it names.
package foreign

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{}
