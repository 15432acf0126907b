package terminal

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/proxy/statement"
)

// member is a process in the foreground group.
type member struct {
	pid  int
	argv []string
	// forked says that it has not run a program of its own: it is a subshell.
	forked bool
	// seeksTerminal says that it has opened /dev/tty, as a picker or pager in a pipeline does.
	seeksTerminal bool
}

// occupant is a program that has been in the foreground.
type occupant struct {
	member
	// levels are the prompt that it offers, and those that were opened from there. Input to a program with none is data.
	levels []*level
	// isShell says that it is itself the shell, so that what it runs can be seen.
	isShell bool
	// isGuard says that it is another wardsh, which may have an exception that this one
	// has not, or a multiplexer, whose panes start one through $SHELL.
	isGuard bool
	reads   appetite
	// site holds the facts by which its lines are judged. A shell's change with its folder.
	site *action.Site
}

// foreground returns the program that keys are meant for: the innermost with a prompt, or else the innermost.
func (s *session) foreground(group int) *occupant {
	var innermost *occupant
	isRaw, isFullScreen := s.modes().Lflag&unix.ICANON == 0, s.screen.CursorLine().Alternate
	// While a line editor has the terminal, the shell's children are mostly helpers for completion or the prompt.
	editorYields := !isRaw || isFullScreen
	for _, m := range slices.Backward(groupMembers(group, s.slaveName)) {
		if m.forked || len(m.argv) == 0 {
			continue
		}
		who := s.occupant(m)
		if innermost == nil {
			innermost = who
		}
		if who.isGuard || len(who.levels) > 0 && (!who.isShell || who == innermost || !editorYields) {
			if who != s.gate.atShell && who.pid != s.hooked.pid {
				s.gate.opening = nil // it has opened
			}
			return who
		}
		editorYields = editorYields || m.seeksTerminal
	}
	if innermost == nil {
		return &occupant{}
	}
	// The command said that it would open a prompt, and some program now takes raw keys: a launcher, or a client by another name.
	if s.gate.opening != nil && isRaw && !isFullScreen && !s.typing.completed {
		innermost.levels = []*level{{reader: statement.Reader{Session: s.gate.opening}}}
		s.gate.opening = nil
	}
	return innermost
}

func (s *session) occupant(m member) *occupant {
	if known := s.occupants[m.pid]; known != nil && slices.Equal(known.argv, m.argv) {
		return known
	}
	for pid := range s.occupants {
		if unix.Kill(pid, 0) == unix.ESRCH {
			delete(s.occupants, pid)
		}
	}
	who := &occupant{member: m, isGuard: isWardsh(m) || slices.Contains([]string{"tmux", "screen", "zellij"}, filepath.Base(m.argv[0]))}
	s.occupants[m.pid] = who
	dialect, isShell, prompts := s.ReadShell(m.argv)
	if who.isGuard || isShell && !prompts { // what a script starts is seen when it starts
		return who
	}
	dir, env := surroundings(m.pid)
	g, _ := s.guardIn(dir)
	scene := g.Scene()
	if scene.Dir, scene.Dialect = dir, dialect; env != nil {
		scene.Env = env
	}
	who.site = scene.Site
	session := classify.NewSession(scene)
	if who.isShell = isShell; !isShell {
		session, who.reads = classify.Argv(scene, m.argv).Prompt, appetiteOf(m.argv)
	}
	if session != nil {
		who.levels = []*level{{reader: statement.Reader{Session: session, Dialect: dialect}}}
	}
	return who
}

func isWardsh(m member) bool {
	return strings.TrimPrefix(filepath.Base(m.argv[0]), "-") == "wardsh" || runsThisProgram(m.pid)
}
