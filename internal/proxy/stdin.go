package proxy

import (
	"os"
	"slices"

	"golang.org/x/term"

	"wardsh/internal/classify"
	"wardsh/internal/guard"
	"wardsh/internal/proxy/feed"
	"wardsh/internal/proxy/terminal"
)

func isStdin(path string) bool {
	return path == "/dev/stdin" || path == "/dev/fd/0" || path == "/proc/self/fd/0"
}

// stdinScene is the scene of a shell that takes its commands from stdin.
func (l *launch) stdinScene() classify.Scene {
	if len(l.operands()) > 0 && !l.fromStdin {
		return l.scene(l.operands())
	}
	return l.scene(slices.Concat(l.program.Argv[:1], l.operands()))
}

// runStdin serves a script on stdin.
func (l *launch) runStdin() (int, error) {
	if stdinIsNull() {
		return l.become()
	}
	return feed.Run(feed.Config{
		Guard: l.guard, Site: &l.guard.Policy.Site, Program: l.program, Session: classify.NewSession(l.stdinScene()), Dialect: l.shell.dialect(),
		// These would show the group that each statement is put in, or refuse its redirection.
		InStep: l.shell.family != posix && !l.interactive && !l.verbose && !l.restricted,
	})
}

// runPrompt runs allowed text that starts a shell or client, which will read wardsh's stdin.
func (l *launch) runPrompt(text string, prompt *classify.Session) (int, error) {
	switch {
	case stdinIsNull():
		return l.become()
	case term.IsTerminal(0):
		return runTerminal(terminal.Config{Program: l.program, Actor: guard.TerminalActor(), Prompt: prompt})
	}
	g, err := guard.Open(guard.Config{Door: guard.DoorStdin})
	if err != nil {
		return exitUsage, err
	}
	return feed.Run(feed.Config{Guard: g, Site: &l.guard.Policy.Site, Program: l.program, Session: prompt, InStep: l.command && feed.IsBareBash(text)})
}

func stdinIsNull() bool {
	stdin, err := os.Stdin.Stat()
	null, nullErr := os.Stat(os.DevNull)
	return err == nil && nullErr == nil && os.SameFile(stdin, null)
}
