// Package wrapper knows the programs that run other programs.
package wrapper

import (
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{
	printTools, shellTools, userTools, prefixTools, findTools, batchTools, sshTools, runnerTools, nodeTools, namespaceTools, laterTools,
}

// runOperands is for a tool whose operands are a command.
func runOperands(c *tool.Call) { c.Exec(c.Operands...) }

// runAfterOne is for a tool with one operand of its own before the command.
func runAfterOne(c *tool.Call) { c.Exec(c.From(1)...) }

// orShell returns argv, or a bare shell if there is none.
func orShell(argv []string) []string {
	if len(argv) == 0 {
		return []string{"sh"}
	}
	return argv
}

// withAssignments returns the child that runs argv, whose leading NAME=VALUE words set variables.
func withAssignments(c *tool.Call, argv []string) *shell.Invocation {
	child := c.Child()
	child.Argv = assign(child, argv)
	return child
}

// assign sets the leading NAME=VALUE words in child, and returns the rest.
func assign(child *shell.Invocation, words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		name, value, ok := strings.Cut(words[0], "=")
		if !ok || name == "" || strings.Contains(name, "/") {
			break
		}
		child.Setenv(name, word.Plain(value))
	}
	return words
}

// joined returns the shell text that a tool makes by putting blanks between its arguments.
func joined(words []string) string { return strings.Join(words, " ") }

// quoted returns the shell text that gives back exactly these words.
func quoted(words []string) string {
	var text strings.Builder
	for _, w := range words {
		text.WriteString(" " + word.Quote(w))
	}
	return text.String()
}

// detached returns child with no stdin, as for a command that runs at another time or in another terminal.
func detached(child *shell.Invocation) *shell.Invocation {
	child.Stdin = shell.Stream{}
	return child
}
