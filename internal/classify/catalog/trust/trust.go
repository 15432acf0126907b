// Package trust knows the tools that act with somebody's authority: wallets, mail
// and posts in an identity's name, and wardsh itself.
package trust

import (
	"strings"

	"wardsh/internal/classify/tool"
)

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{jsonTools, wardshTools, agentTools, walletTools, messageTools}

// setting returns the last value of a key in a file of "key = value" or "key: value" lines.
func setting(c *tool.Call, file, key string) (value string) {
	text := c.Content(c.ExpandHome(file)).Text()
	spend(c, text)
	for line := range strings.Lines(text) {
		if i := strings.IndexAny(line, "=:"); i > 0 && strings.Trim(line[:i], " \t\"") == key {
			value = strings.Trim(line[i+1:], " \t\r\n\"',")
		}
	}
	return value
}

func spend(c *tool.Call, text string) {
	const bytesPerWork = 32
	c.World().Spend(len(text) / bytesPerWork)
}
