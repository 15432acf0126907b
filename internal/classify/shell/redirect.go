package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// streams is where the shell's commands read and write.
type streams struct {
	stdin  *input
	stdout *[]Stream // nil while nobody is listening
	// blurred says that stdout holds the output of more than one way that the text may go.
	blurred bool
	socket  bool
	// linesRead counts the known lines that `read` has taken, from any input.
	linesRead int
	// descriptors are the inputs opened under other numbers than 0.
	descriptors map[string]*input
	// listeners are the >( ) substitutions of the current command, run once their input is known.
	listeners []listener
}

// input is a stream, and how much of it `read` has taken.
type input struct {
	Stream
	offset int
	socket bool
}

type listener struct {
	path  string
	stmts []*syntax.Stmt
}

func (in *input) rest() Stream {
	if in.offset == 0 {
		return in.Stream
	}
	return Text(in.Text()[in.offset:], in.Sources...)
}

func unknownText() Stream { return Text(word.Unknown) }

// readFrom sets stdin, and returns the function that puts it back.
func (s *Shell) readFrom(stream Stream) (restore func()) {
	outer := s.stdin
	s.stdin = &input{Stream: stream}
	return func() { s.stdin = outer }
}

func (s *Shell) print(output Stream) {
	if s.stdout != nil && !output.IsZero() {
		*s.stdout = append(*s.stdout, output)
	}
}

func (s *Shell) printed() int {
	if s.stdout == nil {
		return 0
	}
	return len(*s.stdout)
}

// capture returns what run prints.
func (s *Shell) capture(run func()) Stream {
	var printed []Stream
	outer := s.stdout
	s.stdout = &printed
	run()
	s.stdout = outer
	return Concat(printed...)
}

// output is a file that a statement writes to.
type output struct {
	to        Location
	appending bool
	isStdout  bool
}

// redirected runs a statement's command with its redirections.
func (s *Shell) redirected(stmt *syntax.Stmt) outcome {
	listeners := len(s.listeners)
	var result outcome
	if len(stmt.Redirs) == 0 {
		result = s.command(stmt.Cmd)
	} else {
		result = s.each(func() outcome { return s.withRedirects(stmt) })
	}
	for len(s.listeners) > listeners {
		next := s.listeners[len(s.listeners)-1]
		s.listeners = s.listeners[:len(s.listeners)-1]
		restore := s.readFrom(s.ctx.World.Open(s.at(next.path)))
		s.subshell(func() outcome { return s.block(next.stmts) })
		restore()
	}
	return result
}

func (s *Shell) withRedirects(stmt *syntax.Stmt) (result outcome) {
	stdin, stdout, socket := s.stdin, s.stdout, s.socket
	var outputs []output
	for _, redirect := range stmt.Redirs {
		outputs = s.redirect(redirect, outputs)
	}
	captured := false
	for _, out := range outputs {
		captured = captured || out.isStdout
	}
	var content Stream
	if blurred := s.blurred; captured {
		content = s.capture(func() { result = s.command(stmt.Cmd) })
		s.blurred = blurred
	} else {
		result = s.command(stmt.Cmd)
	}
	// A file that cannot be opened fails the command, which is how scripts probe a port or a mount.
	if len(outputs) > 0 || s.stdin != stdin && (s.stdin.socket || s.stdin.Opened != nil) {
		result.status = result.status.and(maybe)
	}
	lasting := isBareExec(stmt)
	for _, out := range outputs {
		written := content
		if !out.isStdout || lasting {
			written = unknownText()
		}
		s.ctx.World.Redirect(s.invocation(nil, nil), out.to, out.appending, written)
	}
	if s.stdout = stdout; !lasting {
		s.stdin, s.socket = stdin, socket
	}
	return result
}

// isBareExec reports whether stmt is exec with no command, whose redirections stay.
func isBareExec(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec"
}

// redirect applies one redirection, and adds to outputs if it writes a file.
func (s *Shell) redirect(redirect *syntax.Redirect, outputs []output) []output {
	number := ""
	if redirect.N != nil {
		number = redirect.N.Value
		if name, named := strings.CutPrefix(number, "{"); named {
			number = strconv.Itoa(10 + len(s.descriptors))
			s.set(strings.TrimSuffix(name, "}"), scalar(number, nil))
		}
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		s.attach(number, &input{Stream: s.heredoc(redirect)})
		return outputs
	case syntax.WordHdoc:
		text := s.scalar(redirect.Word)
		s.attach(number, &input{Stream: Text(text.text+"\n", text.sources...)})
		return outputs
	}
	isStdout := number == "" || number == "1"
	for _, name := range s.fields([]*syntax.Word{redirect.Word}).words {
		name = strings.TrimSuffix(name, "\r")
		if (redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut) && strings.Trim(name, "0123456789-") == "" {
			s.duplicate(redirect.Op == syntax.DplIn || number == "0", number, name)
			continue
		}
		isSocket := strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
		s.socket = s.socket || isSocket && (isStdout || number == "0")
		switch redirect.Op {
		case syntax.RdrIn, syntax.DplIn:
			s.attach(number, s.open(name, isSocket))
		case syntax.RdrInOut:
			s.attach(number, s.open(name, isSocket))
			outputs = append(outputs, output{s.at(name), true, number == "1"})
		default:
			if name == "/dev/null" || name == "/dev/stderr" {
				if isStdout {
					s.stdout = nil
				}
			} else if name != "/dev/stdout" {
				outputs = append(outputs, output{s.at(name), strings.Contains(redirect.Op.String(), ">>"), isStdout})
			}
		}
	}
	return outputs
}

func (s *Shell) open(name string, isSocket bool) *input {
	switch {
	case isSocket:
		return &input{Stream: Text(word.Download), socket: true}
	case name == "/dev/null":
		return &input{}
	case name == "/dev/stdin" || name == "/dev/tty":
		return s.stdin
	}
	return &input{Stream: s.ctx.World.Open(s.at(name))}
}

func (s *Shell) attach(number string, from *input) {
	if number == "" || number == "0" {
		s.stdin = from
		return
	}
	if s.descriptors == nil {
		s.descriptors = map[string]*input{}
	}
	s.descriptors[number] = from
	// A program may be told to read the descriptor by its name.
	s.ctx.World.Redirect(s.invocation(nil, nil), s.at("/dev/fd/"+number), false, from.Stream)
}

func (s *Shell) duplicate(reading bool, number, from string) {
	source := s.descriptors[from]
	if from == "0" {
		source = s.stdin
	}
	s.socket = s.socket || source != nil && source.socket
	switch {
	case reading && source != nil:
		s.attach(number, source)
	case reading:
		s.attach(number, &input{Stream: unknownText()})
	case from == "2" && (number == "" || number == "1"):
		s.stdout = nil
	}
}

func (s *Shell) heredoc(redirect *syntax.Redirect) Stream {
	if redirect.Hdoc == nil {
		return Text("")
	}
	var body expansion
	if quotedDelimiter(redirect.Word) {
		body.text = restore(redirect.Hdoc.Lit())
	} else {
		body = s.document(redirect.Hdoc)
	}
	if redirect.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(body.text) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.text = stripped.String()
	}
	return Text(body.text, body.sources...)
}
