package proxy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"wardsh/internal/classify"
	"wardsh/internal/classify/shell"
	"wardsh/internal/guard"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

// runCommand serves -c.
func (l *launch) runCommand() (int, error) {
	text, args := l.operands()[0], l.operands()[1:]
	if len(args) == 0 {
		args = l.program.Argv[:1]
	}
	return l.runJudged("-c", text, classify.Text(l.scene(args), text))
}

// runScript serves a script file.
func (l *launch) runScript() (int, error) {
	name, scene := l.operands()[0], l.scene(l.operands())
	path, info := l.findScript(name)
	command := strings.Join(l.operands(), " ")
	var result classify.Result
	switch {
	case info == nil || info.IsDir() || path == os.DevNull:
		return l.become() // the shell has words of its own for that
	case info.Mode().IsRegular():
		result = classify.Script(scene, path)
	default:
		text, err := l.replaceStream(path)
		if err != nil {
			return guard.ExitStopped, fmt.Errorf("%s: %w; nothing ran", plain.Line(name), err)
		}
		result = classify.Text(scene, text)
		command += "\n" + text // no file is left for an approval, or the log, to refer to
	}
	return l.runJudged(name, command, result)
}

// runJudged lets the shell run text that was judged whole, or says why not.
func (l *launch) runJudged(source, command string, result classify.Result) (int, error) {
	if result.Syntax != nil && l.guard.Decide(result.Findings).Verdict == policy.Allow {
		return exitUsage, errors.New(plain.Line(source) + ": " + guard.SyntaxMessage(result.Syntax) + "; nothing ran")
	}
	if decision := l.guard.Enforce(guard.Request{Command: command, Result: result}); decision.Verdict != policy.Allow {
		fmt.Fprint(os.Stderr, l.guard.Refusal(decision, os.Stderr))
		return guard.ExitStopped, nil
	}
	if result.Prompt != nil {
		return l.runPrompt(command, result.Prompt)
	}
	if started := debuggee(command); started != nil && l.command {
		return guard.ExitStopped, l.becomeDebuggee(command, started)
	}
	return l.become()
}

// findScript looks where the shell will: in the working folder, and then, for bash, on PATH.
func (l *launch) findScript(name string) (string, os.FileInfo) {
	if info, err := os.Stat(name); err == nil {
		return name, info
	}
	if l.shell.family != posix && !strings.Contains(name, "/") {
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err == nil && !info.IsDir() && unix.Access(path, unix.R_OK) == nil {
				return path, info
			}
		}
	}
	return "", nil
}

// replaceStream reads a script that can be read only once, such as <(command),
// and gives the shell a copy in its place.
func (l *launch) replaceStream(path string) (string, error) {
	stream, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer stream.Close()
	text, err := io.ReadAll(io.LimitReader(stream, shell.MaxText+1))
	if err != nil || len(text) > shell.MaxText { // the judge refuses what is too long
		return string(text), err
	}
	spool, err := os.CreateTemp("", "wardsh-script")
	if err != nil {
		return "", err
	}
	defer spool.Close()
	if _, err := spool.WriteAt(text, 0); errors.Join(err, os.Remove(spool.Name())) != nil {
		return "", fmt.Errorf("cannot keep a copy in %s", os.TempDir())
	}
	if fd, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(path, "/dev/fd/"), "/proc/self/fd/")); err == nil && filepath.IsAbs(path) {
		return string(text), unix.Dup2(int(spool.Fd()), fd)
	}
	const aboveScriptsOwn = 60
	fd, err := unix.FcntlInt(spool.Fd(), unix.F_DUPFD, aboveScriptsOwn)
	l.program.Argv[l.firstOperand] = "/dev/fd/" + strconv.Itoa(fd)
	return string(text), err
}
