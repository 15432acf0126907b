// Package machine knows the tools that change a machine itself: disks, storage, power, boot, accounts and access.
package machine

import "wardsh/internal/classify/tool"

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{powerTools}
