package shell

import (
	"fmt"
	"path"
	"runtime/debug"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/action"
	"wardsh/internal/classify/word"
)

// The limits of one judgement. They count work, never time, so that a verdict
// does not depend on the machine's load.
const (
	// MaxText is the most text that is read in one piece.
	MaxText = 8 << 20
	// MaxDepth is how deep shells, wrappers, functions and substitutions may nest.
	MaxDepth = 64
	// baseWork is what any text may spend, in steps of about half a microsecond.
	// It may spend one more for each byte of outside text, up to twice MaxText.
	baseWork = 1_000_000
	// Past thriftyAfter steps, repeated work is folded together. Past frugalAfter, a
	// script is read straight through, with one value for each variable. Both grow with the text too.
	thriftyAfter = 20_000
	frugalAfter  = 60_000
)

// Limit is the value of the panic that ends a judgement which has run into a limit.
type Limit string

// World is what a shell acts on.
type World interface {
	Invoke(*Invocation) Stream
	Report(action.Finding)
	// Malformed hears of a syntax error in the submitted text.
	Malformed(*SyntaxError)
	// Secret reports whether it matters where the value of this variable goes.
	Secret(variable string) bool
	// Change hears of a variable that is set or unset in the shell.
	Change(Change)
	// Open returns the content of a file that is redirected from. Consume says that it was really read.
	Open(Location) Stream
	Consume(by *Invocation, input Stream)
	// Redirect hears of output that goes to a file.
	Redirect(by *Invocation, to Location, appending bool, content Stream)
	// Script returns the text of a file to be sourced, or false if it is not to be read.
	Script(Location) (text string, ok bool)
	// Which returns the file of that name in one of the folders of PATH, or "".
	Which(by *Invocation, name string) string
	// Folder reports whether there surely is a folder at a location, and whether there surely is nothing.
	Folder(Location) (is, missing bool)
	// Glob returns the files that a pattern matches, as far as they can be seen.
	Glob(Location) []string
}

// Context is what all the shells of one judgement share.
type Context struct {
	World World
	// Definitions supplies the live shell's variables, aliases and functions by name. It may be nil.
	Definitions func(name string) string

	spent, given int             // steps of work, and bytes of outside text
	asking       int             // the part of spent that went on asking the real shell, which is no reason to read less closely
	scripts      map[string]bool // the runs of scripts already read
	depth        int
	pipes        int      // process substitutions named so far
	trace        []cursor // the statements in progress, outermost first
	sessions     []*Shell // the shells that were given a piece of a session
	parsers      [2]*syntax.Parser
}

// cursor is a statement and the text that it stands in.
type cursor struct {
	source *source
	stmt   *syntax.Stmt
	piped  bool // it is one stage of the pipeline before it in the trace
}

// Reset starts a new judgement with a full allowance.
func (c *Context) Reset() {
	c.spent, c.given, c.depth, c.trace, c.scripts = 0, 0, 0, c.trace[:0], nil
	c.asking, c.sessions = 0, nil
}

// Retract takes back what the latest piece of a session did to its shells. If that
// piece may run after all, they are left with both the old values and the new.
func (c *Context) Retract(mayRun bool) {
	for _, s := range c.sessions {
		if mayRun {
			s.merge([][]assignment{nil, s.takeChanges(0)})
			continue
		}
		s.rewind(0)
		s.stdin, s.socket = &input{Stream: s.start.Stdin}, s.start.Socket
	}
}

// Allow raises the allowance for having been given so many bytes of outside text.
func (c *Context) Allow(bytes int) {
	if c.given = min(c.given+bytes, 2*MaxText); bytes > MaxText/8 {
		// Left alone, the collector lets the heap double. Asking costs too much to do it at every start.
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), maxHeap))
	}
}

// maxHeap keeps the densest text within a gigabyte.
const maxHeap = 640 << 20

// Spend counts work against the allowance.
func (c *Context) Spend(steps int) {
	if c.spent += steps; c.spent > baseWork+c.given {
		panic(Limit(fmt.Sprintf("takes more than %d steps to read", baseWork+c.given)))
	}
}

// spendOn counts the handling of a string, and holds it to the limit on text.
func (c *Context) spendOn(text string) {
	if len(text) > MaxText {
		panic(TooLong)
	}
	c.Spend(len(text) / 64)
}

// TooLong is the limit on text.
const TooLong Limit = "holds or builds more than 8 MiB of text"

const tooDeep Limit = "nests more than 64 levels deep"

func (c *Context) thrifty() bool { return c.spent-c.asking > thriftyAfter+c.given/4 }

// frugal holds only for a script, or text as long as one. A command line is read in full, or refused.
func (c *Context) frugal() bool {
	const scriptSized = 32 << 10
	return c.spent-c.asking > frugalAfter+c.given/2 && slices.ContainsFunc(c.trace[:min(len(c.trace), MaxDepth)], func(at cursor) bool {
		return at.source.file != "" || len(at.source.text) > scriptSized
	})
}

// Descend enters one more level of nesting. Ascend leaves it.
func (c *Context) Descend() {
	if c.depth++; c.depth > MaxDepth {
		panic(tooDeep)
	}
}

// Ascend leaves the level that Descend entered.
func (c *Context) Ascend() { c.depth-- }

// rereads reports whether reading this run of a script would tell nothing new:
// it is inside itself, or work is short and the same run has been read before.
func (c *Context) rereads(program Program, args []string) bool {
	file, inside := path.Clean(program.File), 0
	for i, at := range c.trace {
		if at.source.file != "" && (i == 0 || c.trace[i-1].source != at.source) && path.Clean(at.source.file) == file {
			inside++
		}
	}
	key := fmt.Sprint(file, len(program.Text), args)
	if c.scripts == nil {
		c.scripts = map[string]bool{}
	}
	seen := c.scripts[key]
	c.scripts[key] = true
	return inside >= maxRecursion || inside > 0 && (seen || c.thrifty()) || seen && c.thrifty()
}

// Locate says in finding which statement is being read.
func (c *Context) Locate(finding *action.Finding) {
	for _, at := range c.trace {
		if at.source.outermost {
			finding.Line = at.line()
		}
		if at.source.file != "" && !at.source.outermost {
			finding.Script = fmt.Sprintf("%s:%d", at.source.file, at.line())
		}
		// Text with holes was put together on the way, and means less to a reader than what led to it.
		if text := at.text(); !at.piped && (finding.Command == "" || word.Known(text)) {
			finding.Command = text
		}
	}
	finding.Command = word.Show(restore(finding.Command))
}

func (at cursor) line() int { return at.source.lineAt(int(at.stmt.Pos().Offset())) }

func (at cursor) text() string {
	text := at.source.slice(at.stmt)
	if at.stmt.Semicolon.IsValid() && !at.stmt.Background {
		text = strings.TrimSuffix(text, ";")
	}
	return strings.TrimSpace(text)
}
