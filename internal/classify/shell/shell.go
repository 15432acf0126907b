// Package shell reads shell text and works out the invocations that it would make.
//
// It follows the text as a shell would, but runs nothing: a value is known, one
// of several, or has holes (see package word), and where a condition cannot be
// decided, both ways are taken and their results merged.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/action"
	"wardsh/internal/classify/word"
)

// Shell is one running shell.
type Shell struct {
	ctx     *Context
	start   Invocation // how the shell itself was run
	dialect Dialect

	variables
	streams
	jumps
	source *source
	picker *picker
	picked bool   // a value was taken without the others being tried
	frame  *frame // the function being run
	traps  []string
	// defined are the functions of the submitted text, in order.
	defined []*function
	// expanding holds the aliases being expanded and the files being sourced, which do not recurse.
	expanding map[string]bool

	lastWord string // of the last simple command, for $_

	errexit bool
	// murky says that text which could not be read may have set any variable.
	murky bool
	// lenient says that the text would run at some other time, when an empty variable may have been filled.
	lenient bool
	// guessed says that a command word was unknown, so any function may have been called.
	guessed bool
	// acted says that some program has run, which may have made files.
	acted bool

	// compared is the variable that the latest test compared with something.
	compared string

	// repeating is how many of the loops in progress run a number of times that is not known.
	repeating int

	conditions, forks, loops int // how many of each the current statement is inside
	conditionsAtLoop         int // conditions, at the top of the outermost loop's body
}

// New starts a shell as inv. args holds $0 and the positional parameters, or is nil if they are unknown.
func New(ctx *Context, inv *Invocation, dialect Dialect, args []string) *Shell {
	s := &Shell{ctx: ctx, start: *inv, dialect: dialect, murky: !inv.Host.Local()}
	s.start.Changes, s.start.Argv = nil, nil
	s.stdin = &input{Stream: inv.Stdin}
	s.socket = inv.Socket
	s.table = make(map[string]*value, 8)
	s.table[folderKey] = scalar(inv.Dir, nil)
	if args == nil {
		args = []string{word.Unknown, word.Unknown}
	}
	s.table["0"] = scalar(args[0], nil)
	s.table[paramsKey] = array(args[1:], inv.Sources)
	return s
}

// Program is text for a shell to run.
type Program struct {
	Text string
	// File is the path of the script, if the text is one. A script is read only
	// as far as the shell would read it, and only down the branches that it could take.
	File string
	// Submitted marks the text that wardsh was given, as opposed to text found
	// on the way. Only its syntax errors are reported, and its lines counted.
	Submitted bool
	// Partial says that more text may follow, so an open here-document is not closed by the end.
	Partial bool
	// Thorough also reads the functions that nothing is seen to call, and every branch of a script.
	Thorough bool
}

// Run reads a program, and returns what it prints.
func (s *Shell) Run(program Program) Stream {
	if program.File != "" && s.ctx.rereads(program, s.get(paramsKey).states[0].items) {
		return unknownText()
	}
	var printed []Stream
	if s.stdout = nil; s.start.Captured {
		s.stdout = &printed
	}
	// A judgement that ended at a limit leaves these behind.
	s.picker, s.frame, s.expanding, s.trail, s.conditions, s.forks, s.loops = nil, nil, nil, nil, 0, 0, 0
	s.jumps, s.repeating, s.listeners, s.blurred, s.compared = jumps{}, 0, nil, false, ""
	s.guessed, s.lenient, s.acted, s.defined = false, false, false, nil
	if program.Submitted && program.File == "" && s.text("0") == word.Unknown {
		s.table["0"] = scalar("bash", nil)
	}
	if program.Submitted && program.Partial {
		s.ctx.sessions = append(s.ctx.sessions, s)
	}
	if _, err := s.read(program); err != nil {
		s.ctx.World.Malformed(err)
	}
	if !program.Partial {
		s.runTraps(0)
	}
	if program.Thorough || s.guessed {
		s.runUncalled()
	}
	return Concat(printed...)
}

// Unsettle notes that start-up files, which are not read, may have set variables.
func (s *Shell) Unsettle() { s.murky = true }

// read parses and runs a program in the current shell.
func (s *Shell) read(program Program) (outcome, *SyntaxError) {
	s.ctx.Descend()
	defer s.ctx.Ascend()
	defer func(outer *picker) { s.picker = outer }(s.picker)
	s.picker = nil

	text, cut := program.Text, len(program.Text) > MaxText
	if cut && program.File == "" {
		panic(TooLong)
	}
	from := source{file: program.File, outermost: program.Submitted, pruned: program.File != "" && !program.Thorough}
	tail, early := s.readWindows(&from, normalise(text[:min(len(text), MaxText)]))
	if early.jump != noJump && program.File != "" {
		return early, nil
	}
	p := s.ctx.parse(tail, s.dialect)
	sound, rest := p.stmts, ""
	if p.err != nil {
		sound, rest = p.split()
	}
	result := s.runParsed(from, p.text, sound)
	if result.jump != noJump && program.File != "" || rest == "" && !cut {
		return result, nil
	}
	from.firstLine += strings.Count(p.text[:len(p.text)-len(rest)], "\n")
	later, err := s.readRejected(program, from, rest)
	// Only a binary payload is that long without being code.
	payload := program.File != "" && err != nil && strings.Contains(text, "\x00")
	if later.jump == noJump && cut && !payload {
		panic(TooLong)
	}
	if !program.Submitted || payload || later.jump == exitJump || result.jump == exitJump {
		err = nil
	}
	return later, err
}

// window is how much of a long text is parsed at a time. Its tree takes up to 200 times that.
const window = 256 << 10

// readWindows runs a long text piece by piece, so that its whole tree is never held at
// once. It returns the last piece, still to be read, unless a script has ended before it.
func (s *Shell) readWindows(from *source, text string) (tail string, result outcome) {
	for size := window; len(text) > size && (result.jump == noJump || from.file == ""); {
		end := strings.LastIndexByte(text[:size], '\n') + 1
		p := s.ctx.parse(text[:end], s.dialect)
		// The last statement may go on past the window.
		sound, rest := p.split()
		if len(sound) == 0 {
			size *= 4
			continue
		}
		result = s.runParsed(*from, p.text, sound)
		from.firstLine += strings.Count(p.text[:len(p.text)-len(rest)], "\n")
		if size = window; strings.HasSuffix(text[:end], rest) {
			text = text[end-len(rest):]
		} else {
			text = rest + text[end:]
		}
	}
	return text, result
}

// readRejected runs text that the parser rejects somewhere, as far as the real shell would.
func (s *Shell) readRejected(program Program, from source, text string) (outcome, *SyntaxError) {
	first := s.ctx.parse(text, s.dialect)
	if first.err == nil {
		return s.runParsed(from, first.text, first.stmts), nil
	}
	failure := first.syntaxError(from.firstLine)
	p := s.ctx.repair(first, s.dialect, !program.Partial)
	if p.err != nil && program.Partial && failure.Incomplete {
		return outcome{}, failure
	}
	// Text found on the way may be meant for some other shell, so its validity settles nothing.
	strict := program.Submitted || program.File != ""
	if s.dialect == Bash && program.Submitted && p.beyondDoubt() {
		return s.runParsed(from, p.text, p.stmts), failure
	}
	valid := !strict || s.ctx.accepts(text, s.dialect) || len(program.Text) <= MaxText &&
		!strings.HasSuffix(program.Text, text) && s.ctx.accepts(program.Text, s.dialect) // The mending may be at fault.
	if valid && p.err != nil && s.dialect == Bash && !word.HasHole(text) {
		if plain, ok := s.ctx.reprint(text); ok {
			if reprinted := s.ctx.repair(s.ctx.parse(plain, Bash), Bash, true); reprinted.err == nil {
				p = reprinted
			}
		}
	}
	if valid && p.err == nil {
		return s.runParsed(from, p.text, p.stmts), nil
	}
	if valid {
		s.salvage(from, p.text)
		return outcome{}, nil
	}
	// The shell runs the lines before the error. One that this parser rejects may be among them.
	result := s.runParsed(from, p.text, p.stmts)
	if result.jump == noJump && !program.Submitted && s.dialect == Bash {
		if plain, _ := s.ctx.reprint(text); plain != "" {
			s.nested(plain)
		}
	}
	return result, failure
}

func (s *Shell) runParsed(from source, text string, stmts []*syntax.Stmt) outcome {
	from.text = text
	defer func(outer *source) { s.source = outer }(s.source)
	s.source = &from
	return s.block(stmts)
}

// nested runs text that the shell came upon, as eval does.
func (s *Shell) nested(text string) outcome {
	if word.HasHole(text) {
		s.murky = true
	}
	result, _ := s.read(Program{Text: text})
	return result
}

// someday judges text that the shell keeps, to run at a time that cannot be told.
func (s *Shell) someday(run func()) {
	defer func(was bool) { s.lenient = was }(s.lenient)
	s.lenient = true
	s.unreached(func() outcome { run(); return outcome{} })
}

func (s *Shell) runTraps(from int) {
	traps := s.traps[from:]
	s.traps = s.traps[:from:from]
	for _, text := range traps {
		s.someday(func() { s.nested(text) })
	}
	s.traps = s.traps[:from]
}

func (s *Shell) runUncalled() {
	for i := 0; i < len(s.defined); i++ { //nolint:intrange // A function may define more.
		if fn := s.defined[i]; !fn.called {
			s.someday(func() { s.call(fn, []string{word.Unknown}, nil) })
		}
	}
}

// invocation returns a run of argv from where the shell now stands.
func (s *Shell) invocation(argv []string, sources []Source) *Invocation {
	return &Invocation{
		Argv: argv, Env: Env{s.exported}, Dir: s.folder(), Host: s.start.Host, Stdin: s.stdin.rest(),
		Sources: sources, Captured: s.stdout != nil, Socket: s.socket, Mounts: s.start.Mounts, Absent: s.absent(),
		Conditional: s.start.Conditional || s.loops > 0 && s.conditions > s.conditionsAtLoop,
	}
}

func (s *Shell) at(name string) Location { return Location{s.start.Host, Join(s.folder(), name)} }

// Unread returns the finding for running code that is a download or undecodable.
func Unread(code string) (action.Finding, bool) {
	switch {
	case strings.Contains(code, word.Download):
		return action.Finding{
			Action: action.ExecDownload, Reason: "runs a download that nobody has read",
			Instead: "save it to a file in one command, read it, and run it in the next",
		}, true
	case strings.Contains(code, word.Decoded):
		return action.Finding{
			Action: action.ExecDecoded, Reason: "runs decoded text that cannot be read beforehand",
			Instead: "decode it to a file in one command, read it, and run it in the next",
		}, true
	}
	return action.Finding{}, false
}
