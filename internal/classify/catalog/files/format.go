package files

import (
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// formatTools rewrite source files. In their grammars, the spelling "write" marks the option without which they only report.
var formatTools = []tool.Tool{
	{Names: "black isort rustfmt", Options: "config|config-path|settings-path= exclude|extend-exclude|skip= l|line-length= edition=", Style: tool.Exact,
		Safe: "h c code check check-only diff", Run: reformat},
	{Names: "ruff", Options: "write|fix|fix-only config= exclude|extend-exclude= select|extend-select= ignore=", Style: tool.Exact, Safe: "h check diff", Run: func(c *tool.Call) {
		if c.Verb("format") || c.Has("write") {
			reformat(c)
		}
	}},
	{Names: "prettier eslint stylelint biome", Options: "w|write|fix config= ignore-path= ignore-pattern= ext=", Style: tool.Modern, Safe: "h", Run: reformatIfAsked},
	{Names: "gofmt goimports gofumpt shfmt", Options: "w|write r= local= i=", Style: tool.OneDash, Safe: "h", Run: reformatIfAsked},
	{Names: "clang-format autopep8 yapf", Options: "i|write|in-place style=", Style: tool.OneDash, Safe: "h dry-run", Run: reformatIfAsked},
}

func reformat(c *tool.Call) {
	names := c.Operands
	if c.Verb("check|format|lint") {
		names = c.From(1)
	}
	for _, name := range withoutStreams(names) {
		if c.Stat(name) == tool.Folder {
			name += "/" + word.Unknown
		}
		c.Touch(tool.Edit, name)
	}
}

func reformatIfAsked(c *tool.Call) {
	if c.Has("write") {
		reformat(c)
	}
}
