// Package feed guards commands that arrive on stdin. The reader of those commands
// gets a pipe instead, into which each statement goes once it has been judged.
//
// bash and zsh are fed in step: the next statement is not even read until the shell
// has run the last, and each runs with the real stdin, so `read` and `cat` get the
// bytes that follow them, as they would without wardsh. Any other reader (dash, ssh,
// psql) takes its input in blocks, and so has all of it judged as it comes.
package feed

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/guard"
	"wardsh/internal/policy"
	"wardsh/internal/proxy/process"
	"wardsh/internal/proxy/statement"
)

const exitUsage = 2

// Config describes the reader of stdin.
type Config struct {
	Guard   *guard.Guard
	Program process.Program
	Session *classify.Session
	Site    *action.Site // the Session's
	Dialect shell.Dialect
	// InStep says that the reader is bash or zsh, with this process's descriptors.
	InStep bool
}

type feeder struct {
	Config
	pipe   *pipe
	reader statement.Reader
	// outer is the shell that started the database client now reading. It has
	// the input again if the client fails to start, so it judges that too.
	outer *statement.Reader
	// shell is the reader's process, while that is known, and dir its folder.
	shell     int
	dir       string
	realStdin int // the shell's descriptor for wardsh's stdin
	line      int // how many lines have gone before the statement at hand
}

// stop is why the feed ended early.
type stop struct {
	status int
	err    error
}

// Run runs the program on stdin's statements, up to the first that is refused.
func Run(config Config) (status int, err error) {
	f := &feeder{Config: config, reader: statement.Reader{Session: config.Session, Dialect: config.Dialect}}
	if f.pipe, err = newPipe(f.InStep); err != nil {
		return guard.ExitStopped, err
	}
	if f.InStep {
		const unpopular = 231 // scripts take 3 to 9 and 200, and bash 10 and 255
		f.realStdin, err = unix.FcntlInt(0, unix.F_DUPFD, unpopular)
		f.InStep = err == nil
	}
	stopped := make(chan stop, 1)
	f.Program.Started = func(pid int) {
		f.shell, f.dir = pid, process.WorkingDir(os.Getpid())
		go func() {
			if why := f.feed(); why.status != 0 {
				stopped <- why
			}
			f.pipe.in.Close()
		}()
	}
	ending, err := f.Program.Run(f.pipe.out)
	if err != nil {
		return guard.ExitStopped, err
	}
	select {
	case why := <-stopped:
		return why.status, why.err
	default:
		return ending.Imitate(), nil
	}
}

func (f *feeder) feed() stop {
	input := newInput()
	for {
		if f.InStep && f.reader.Pending() == "" {
			f.pipe.awaitReader()
			if err := f.followFolder(); err != nil {
				return stop{exitUsage, err}
			}
		}
		line, more := input.line(f.InStep)
		// A shell ignores NULs, so they must not hide a word from the judge.
		if f.reader.Session.Language == tool.Shell {
			line = strings.ReplaceAll(line, "\x00", "")
		}
		s, complete := f.reader.Add(line)
		if complete {
			if why := f.pass(s); why.status != 0 {
				return why
			}
		}
		if !more {
			f.InStep = f.InStep && f.reader.Pending() == "" // what is unfinished could swallow the end of its group
			return f.pass(f.reader.Flush())
		}
	}
}

// followFolder takes up the folder that the shell has really gone to, and the policy that holds there.
func (f *feeder) followFolder() (err error) {
	if dir := process.WorkingDir(f.shell); dir != "" && dir != f.dir {
		if f.Guard, err = guard.Open(guard.Config{Door: guard.DoorStdin, Dir: dir}); err != nil {
			return err
		}
		f.dir, *f.Site = dir, f.Guard.Policy.Site
		f.reader.Chdir(dir)
	}
	return nil
}

// pass hands a statement on, if it may run.
func (f *feeder) pass(s statement.Statement) stop {
	isShell := f.reader.Session.Language == tool.Shell
	if !s.Inert {
		s.Result.Findings = append(s.Result.Findings, f.outerFindings(s.Text)...)
		verdict := f.Guard.Decide(s.Result.Findings).Verdict
		if !f.InStep && (verdict != policy.Allow || s.Result.Syntax != nil) {
			f.pipe.awaitReader() // nothing is refused that would never have been read
		}
		if syntax := s.Result.Syntax; syntax != nil && verdict == policy.Allow {
			syntax.Line += f.line
			return stop{exitUsage, errors.New("stdin: " + guard.SyntaxMessage(syntax) + "; nothing from there on ran")}
		}
		// A dump's million statements would drown the log.
		if isShell || len(s.Result.Findings) > 0 {
			request := guard.Request{Command: strings.TrimSpace(s.Text), Result: s.Result}
			if decision := f.Guard.Enforce(request); decision.Verdict != policy.Allow {
				fmt.Fprint(os.Stderr, f.Guard.Refusal(decision, os.Stderr))
				return stop{status: guard.ExitStopped}
			}
		}
	}
	f.line += strings.Count(s.Text, "\n")
	switch {
	case s.Result.Prompt != nil:
		f.follow(s)
	case f.InStep && !s.Inert:
		s.Text = f.withRealStdin(s)
	}
	f.pipe.write(s.Text)
	return stop{}
}

func (f *feeder) outerFindings(text string) (findings []action.Finding) {
	if f.outer != nil {
		for line := range strings.Lines(text) {
			// A line at a time: the client's quotes and brackets are not the shell's.
			s, _ := f.outer.Add(line)
			f.outer.Reset()
			findings = append(findings, s.Result.Findings...)
		}
	}
	return findings
}

// follow turns to the shell or client that s starts, which reads the rest.
func (f *feeder) follow(s statement.Statement) {
	if next := s.Result.Prompt; next.Language != tool.Shell && f.reader.Session.Language == tool.Shell {
		f.outer = &statement.Reader{Session: f.reader.Session, Dialect: f.reader.Dialect}
	}
	f.reader, f.shell = statement.Reader{Session: s.Result.Prompt}, 0
	f.InStep = f.InStep && f.Dialect == shell.Bash && IsBareBash(s.Text)
}

// withRealStdin puts s in a group that has wardsh's stdin, on the same lines where it can.
func (f *feeder) withRealStdin(s statement.Statement) string {
	// To bash, 0>& is not a redirection of input, so background jobs still get /dev/null.
	closing := fmt.Sprintf("} 0>&%d %[1]d>&-", f.realStdin)
	if f.Dialect == shell.Zsh {
		closing = fmt.Sprintf("} <&%d", f.realStdin)
	}
	rest := strings.TrimLeft(s.Text[min(s.End, len(s.Text)):], " \t")
	switch {
	case !strings.HasSuffix(s.Text, "\n") && s.End == 0:
		return s.Text // the input has ended
	case s.End == 0 || rest != "" && rest[0] != '\n' && rest[0] != '#':
		return "{ " + s.Text + closing + "\n"
	case s.Terminated:
		return "{ " + s.Text[:s.End] + " " + closing + " " + rest
	}
	return "{ " + s.Text[:s.End] + "; " + closing + " " + rest
}

// IsBareBash reports whether text does nothing but start a bash that reads a script
// on stdin, so that this bash can be fed in step.
func IsBareBash(text string) bool {
	words := strings.Fields(strings.TrimPrefix(strings.TrimSpace(text), "exec "))
	if len(words) == 0 || strings.ContainsAny(strings.TrimSpace(text), "\n;&|<>()$`\\'\"") || words[0] != "bash" && !strings.HasSuffix(words[0], "/bin/bash") {
		return false
	}
	return !slices.ContainsFunc(words[1:], func(word string) bool {
		return word[0] == '-' && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, "civr") || word == "--restricted"
	})
}
