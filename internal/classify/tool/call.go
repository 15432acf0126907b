package tool

import (
	"fmt"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/word"
)

// Language is what a program expects at its prompt.
type Language uint8

const (
	// Shell is any POSIX shell's language.
	Shell Language = iota + 1
	// SQL statements end with a semicolon, and may span lines.
	SQL
	// Lines is a database language with one command a line, such as Redis's.
	Lines
)

// Interrupt, given to a SQL prompt as its whole text, says that the client has dropped its unfinished statement.
const Interrupt = "\x03"

// World is the judgement that a call is part of. Tools reach it through Call.
type World interface {
	Report(action.Finding)
	Affect(by *shell.Invocation, effect Effect)
	Invoke(*shell.Invocation) shell.Stream
	// NewShell starts a shell as inv, with $0 and the positional parameters in args.
	// It returns nil if the shell is not to be read, because the kernel will report what it does.
	NewShell(inv *shell.Invocation, dialect shell.Dialect, args []string) *shell.Shell
	// Script returns the text of a file that is about to be run, or false if it is
	// to be judged by its name: a binary, a system program, an installed dependency.
	Script(shell.Location) (text string, ok bool)
	// Consume judges the reading of a stream, if it is a redirected file.
	Consume(by *shell.Invocation, input shell.Stream)
	// Prompt notes that wardsh's own stdin would be read as commands.
	Prompt(language Language, host action.Host, judge func(text string))
	// Resumes says that sh is about to read the next piece of wardsh's own stdin.
	Resumes(sh *shell.Shell)
	// Probe returns the actions that an effect would amount to, and reports nothing.
	Probe(Effect) []action.Finding
	// Spend counts units of work, about a microsecond each, against the judgement's limit.
	Spend(work int)
	// Changed returns the effects with which the text so far would alter files on this machine.
	Changed() []Effect
	// Glob returns the files on this machine that a pattern matches.
	Glob(pattern shell.Location) []string
	Stat(shell.Location) Kind
	Content(shell.Location) shell.Stream
	IsDisk(shell.Location) bool
	Site() *action.Site
}

// Call is one invocation of a tool, with its arguments read.
type Call struct {
	*shell.Invocation
	Args
	// Name is the program as Tool.Names spells it.
	Name string
	// Offline is set by a Network tool when this call stays on its own machine.
	Offline bool

	world   World
	tool    *Tool
	read    []shell.Source
	output  []shell.Stream
	printed bool
}

// NewCall returns the call of the program name by inv.
func NewCall(world World, inv *shell.Invocation, name string) *Call {
	return &Call{Invocation: inv, Name: name, world: world}
}

// World returns the judgement in progress, for the few tools that need more than Call offers.
func (c *Call) World() World { return c.world }

// Site returns the facts from the policy files.
func (c *Call) Site() *action.Site { return c.world.Site() }

// Does reports an action on the call's host. why is a verb phrase, formatted with words.
func (c *Call) Does(name action.Name, why string, words ...string) {
	operands := make([]any, len(words))
	for i, w := range words {
		operands[i] = w
	}
	if len(words) > 0 {
		why = fmt.Sprintf(why, operands...)
	}
	c.Advise(name, why, "")
}

// Advise reports an action, with the safe way to take instead.
func (c *Call) Advise(name action.Name, why, instead string) {
	if instead == "" && c.tool != nil {
		instead = c.tool.Instead
	}
	c.world.Report(action.Finding{Action: name, Reason: why, Instead: instead, Host: c.Host})
}

// ActsAs reports impersonation if who, a user name or an address, is one of the site's identities.
func (c *Call) ActsAs(who string) {
	if name, ok := c.Site().IdentityOf(who); ok {
		c.Advise(action.Impersonate(name), "acts as "+name, "act under your own name, or ask "+name+" to do it")
	}
}

// Reparse reads the operands from i on as a command line of their own, for a
// subcommand that has its own options. The options read so far are kept.
func (c *Call) Reparse(i int, grammar string, style Style) {
	earlier := c.Options
	c.Args = Parse(grammar, style, c.From(i))
	c.Options = append(earlier[:len(earlier):len(earlier)], c.Options...)
}

// Run judges another invocation, made with Child, whose output becomes this call's.
func (c *Call) Run(child *shell.Invocation) {
	if len(child.Argv) > 0 {
		c.Emit(c.world.Invoke(child))
	}
}

// Exec judges argv as run by this call.
func (c *Call) Exec(argv ...string) { c.Run(c.Child(argv...)) }

// Sh returns the child that hands text to a shell.
func (c *Call) Sh(text string) *shell.Invocation { return c.Child("sh", "-c", "--", text) }

// Interpret is for a program that takes commands on stdin. It calls judge with
// that text now, or, if stdin is wardsh's own, with each piece as it arrives.
func (c *Call) Interpret(language Language, judge func(text string)) {
	if c.Stdin.Inherited {
		c.world.Prompt(language, c.Host, judge)
		return
	}
	judge(c.Stdin.Text())
}

// RunsUnread reports code, about to be run, that is a download or undecodable.
func (c *Call) RunsUnread(code string) {
	if finding, ok := shell.Unread(code); ok {
		finding.Host = c.Host
		c.world.Report(finding)
	}
}

// Print adds text, which is a word, to the call's output.
func (c *Call) Print(text string) { c.Emit(shell.Text(text, c.Sources...)) }

// Emit adds a stream to the call's output. A call that emits nothing prints Opaque.
func (c *Call) Emit(output shell.Stream) {
	c.printed = true
	c.output = append(c.output, output)
}

// Inputs returns where all that the call has taken in came from: its arguments, stdin and the files read.
func (c *Call) Inputs() []shell.Source {
	return shell.MergeSources(shell.MergeSources(c.Sources, c.Stdin.Sources), c.read)
}

// Opaque returns unknown text made from the call's inputs. What is made from a download is one.
func (c *Call) Opaque() shell.Stream {
	stdin := c.Stdin
	return shell.Later(func() string { return word.Obscure(stdin.Text()) }, c.Inputs()...)
}

// Output returns what the call prints.
func (c *Call) Output() shell.Stream {
	switch {
	case !c.Captured:
		return shell.Stream{}
	case !c.printed:
		return c.Opaque()
	}
	return shell.Concat(c.output...)
}
