// Package files knows the everyday tools that read, write, copy and send files.
//
// It reports what happens to which path, and never what is protected. Where a
// tool's output is plain it is modelled too, since pipes and substitutions carry
// it into later commands.
package files

import (
	"strings"

	"wardsh/internal/classify/catalog/trust"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{
	readTools, changeTools, copyTools, searchTools, sedTools, filterTools, pathTools,
	inspectTools, editTools, formatTools, codecTools, archiveTools, remoteTools, rsyncTools, webTools, socketTools,
}

// isStream reports whether a file operand stands for stdin or stdout.
func isStream(name string) bool { return name == "-" || name == "/dev/stdin" || name == "/dev/stdout" }

// read reports that the files' content is taken out, and returns it. No name, or "-", is stdin.
func read(c *tool.Call, names ...string) shell.Stream {
	if len(names) == 0 {
		return c.Stdin
	}
	parts := make([]shell.Stream, len(names))
	for i, name := range names {
		if !isStream(name) {
			c.Touch(tool.Read, name)
		}
		parts[i] = c.Content(name)
	}
	content := shell.Concat(parts...)
	content.Sources = shell.MergeSources(content.Sources, c.Inputs())
	return content
}

// save applies a writing op to a file, or prints the content if the name is "" or "-".
func save(c *tool.Call, op tool.Op, name string, content shell.Stream) {
	if name == "" || isStream(name) {
		show(c, content)
		return
	}
	c.Affect(tool.Effect{Op: op, Location: c.At(name), Content: content})
}

// show prints what was made of files.
func show(c *tool.Call, content shell.Stream) {
	trust.Shows(c, content)
	c.Emit(content)
}

// writeOrAppend picks the op for a tool that has an append option.
func writeOrAppend(appends bool) tool.Op {
	if appends {
		return tool.Append
	}
	return tool.Write
}

// transform returns what change makes of the input, if all of that is known.
func transform(c *tool.Call, input shell.Stream, change func(string) string) shell.Stream {
	return input.Map(func(text string) string {
		if !word.Known(text) {
			return word.Obscure(text)
		}
		spend(c, text)
		return change(text)
	})
}

// bytesPerWork is how much text a filter gets through in one unit of work.
const bytesPerWork = 64

func spend(c *tool.Call, text string) { c.World().Spend(len(text) / bytesPerWork) }

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// below returns the location of name in the folder dir.
func below(dir shell.Location, name string) shell.Location {
	dir.Path = shell.Join(dir.Path, "./"+name)
	return dir
}

// runShell judges text that a tool hands to sh, without the tool's own stdin.
func runShell(c *tool.Call, text string) {
	if strings.TrimSpace(text) != "" {
		child := c.Sh(text)
		child.Stdin = shell.Text(word.Unknown)
		c.Run(child)
	}
}
