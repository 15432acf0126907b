// Package service knows git, and the tools for containers, clouds, deploys and tokens.
package service

import (
	"cmp"
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{
	gitTools, containerTools, forgeTools, kubeTools, cloudTools, hostingTools, deployTools, backupTools, tokenTools,
}

// detach gives the call an invocation of its own, for a tool whose options change its folder or environment.
func detach(c *tool.Call) {
	own := *c.Invocation
	c.Invocation = &own
}

// runAside judges a command that the tool runs for its own ends: it shares neither stdin nor stdout.
func runAside(c *tool.Call, child *shell.Invocation) {
	child.Stdin, child.Captured = shell.Stream{}, false
	c.World().Invoke(child)
}

// runOn judges argv on another machine. With none, a shell there reads stdin.
func runOn(c *tool.Call, host action.Host, argv ...string) {
	if len(argv) == 0 {
		c.Run(c.Child("sh").MoveTo(host))
		return
	}
	c.Run(c.Sh(strings.Join(argv, " ")).MoveTo(host))
}

// runSQL judges statements sent to a hosted database as if psql had sent them. With none, it reads stdin.
func runSQL(c *tool.Call, host string, statements ...string) {
	if host == "" {
		host = word.Unknown
	}
	argv := []string{"psql", "-h", host}
	for _, statement := range statements {
		argv = append(argv, "-c", statement)
	}
	child := c.Child(argv...)
	child.Env = shell.Env{}
	c.Run(child)
}

// send reports the files whose content a tool uploads.
func send(c *tool.Call, names ...string) {
	for _, name := range names {
		if name != "-" && !strings.Contains(name, "://") {
			c.TouchTree(tool.Read, c.Stat(name) == tool.Folder, name)
		}
	}
}

// sendMarked reports the files that arguments name after a mark, as in key=@file.
func sendMarked(c *tool.Call, mark string, args []string) {
	for _, arg := range args {
		if before, name, ok := strings.Cut(arg, mark); ok && (before == "" || strings.HasSuffix(before, "=")) {
			send(c, c.ExpandHome(name))
		}
	}
}

// afterDashes returns the operands that follow "--".
func afterDashes(c *tool.Call) []string {
	if c.Dashes < 0 {
		return nil
	}
	return c.From(c.Dashes)
}

// dropOperands forgets the first n operands, such as a release track before the verb.
func dropOperands(c *tool.Call, n int) {
	c.Operands = c.From(n)
	if c.Dashes >= n {
		c.Dashes -= n
	}
}

// fieldValues returns the values of every "key: value" or "key = value" line in YAML, TOML or indented JSON.
func fieldValues(c *tool.Call, text, key string) []string {
	c.World().Spend(len(text) / 64)
	var values []string
	for line := range strings.Lines(text) {
		if name, value := field(line); name == key && value != "" {
			values = append(values, value)
		}
	}
	return values
}

func field(line string) (name, value string) {
	i := strings.IndexAny(line, ":=")
	if i < 0 {
		return "", ""
	}
	value, _, _ = strings.Cut(line[i+1:], " #")
	return strings.Trim(line[:i], "\uFEFF \t-{\"'"), strings.Trim(value, " \t\r\n,\"'")
}

// setting returns the first value of key in a project's configuration file.
func setting(c *tool.Call, file, key string) string {
	if values := fieldValues(c, c.Content(file).Text(), key); len(values) > 0 {
		return values[0]
	}
	return ""
}

// A transfer is a copy between this machine and a store, in either direction.
type transfer struct {
	inStore func(operand string) bool
	tree    bool // folders are copied with all that they hold
	merge   bool // a folder's content goes into the target, not the folder itself
	move    bool
	mirror  bool // the target loses what the source lacks
}

// judge takes the sources and then the target.
func (t transfer) judge(c *tool.Call, operands []string) {
	if len(operands) < 2 {
		return
	}
	sources, target := operands[:len(operands)-1], operands[len(operands)-1]
	except := c.Values("exclude")
	for _, source := range sources {
		content := shell.Text(word.Download)
		if source == "-" {
			content = c.Stdin
		} else if !t.inStore(source) {
			content = c.Content(source)
			c.Affect(tool.Effect{Op: tool.Read, Location: c.At(source), Tree: t.tree, Except: except})
			if t.move {
				c.Affect(tool.Effect{Op: tool.Move, Location: c.At(source), Tree: t.tree, Except: except})
			}
		}
		if target == "-" {
			c.Emit(content)
		} else if !t.inStore(target) {
			to, name := target, path.Base(source[strings.LastIndexByte(source, ':')+1:])
			into := strings.HasSuffix(to, "/") || len(sources) > 1 || c.Stat(to) == tool.Folder
			if into && (!t.merge || path.Ext(name) != "" || c.Stat(source) == tool.Regular) {
				to += "/" + name
			}
			c.Affect(tool.Effect{Op: tool.Write, Location: c.At(to), Tree: t.tree, Content: content})
		}
	}
	if t.mirror && !t.inStore(target) {
		c.Affect(tool.Effect{Op: tool.Delete, Location: c.At(target), Tree: true, Except: except})
	}
}

func isURL(operand string) bool { return strings.Contains(operand, "://") }

// cutPlace splits NAME:PATH, the way to name a file in a container or on a remote.
func cutPlace(operand string) (name, file string, ok bool) {
	name, file, ok = strings.Cut(operand, ":")
	return name, file, ok && !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, ".")
}

// copyAcross judges a cp whose operands may be NAME:PATH, on the machine that reach gives for NAME.
func copyAcross(c *tool.Call, operands []string, reach func(name string) action.Host) {
	if len(operands) < 2 {
		return
	}
	locate := func(operand string) shell.Location {
		if name, file, ok := cutPlace(operand); ok {
			far := c.Child().MoveTo(reach(name))
			if far.Host.Guest {
				far.Dir = "/"
			}
			return far.At(far.ExpandHome(cmp.Or(file, ".")))
		}
		return c.At(operand)
	}
	target := operands[len(operands)-1]
	for _, source := range operands[:len(operands)-1] {
		from := locate(source)
		tree := c.World().Stat(from) != tool.Regular
		if strings.HasSuffix(source, "/.") && from.Host == c.Host {
			from.Path += "/" + word.Star
		}
		switch {
		case target == "-":
			c.Affect(tool.Effect{Op: tool.Read, Location: from, Tree: tree})
		case source == "-":
			c.Affect(tool.Effect{Op: tool.Write, Location: locate(target), Tree: true})
		default:
			c.Copy(from, locate(target), tree, strings.HasSuffix(target, "/") || strings.HasSuffix(target, ":") || len(operands) > 2)
		}
	}
}

// quoted returns argv as words that a shell reads back unchanged.
func quoted(argv []string) []string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = word.Quote(arg)
	}
	return words
}
