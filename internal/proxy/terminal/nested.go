package terminal

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
	"wardsh/internal/policy"
	"wardsh/internal/proxy/process"
	"wardsh/internal/proxy/statement"
)

// level is one shell or client whose lines are read from the screen.
type level struct {
	reader  statement.Reader
	history history
	// prompt is how its prompt last looked, and openedAt the prompt from which it was started.
	prompt, openedAt string
	// running is what its last command reads, until its prompt is seen again.
	running appetite
	// silent says that it does not echo, and left that it has been told to exit.
	silent, left bool
}

func (l *level) isShell() bool { return l.reader.Session.Language == tool.Shell }

// isPrompt reports whether prefix is the prompt for a new statement.
func (l *level) isPrompt(prefix string) bool {
	if !l.isShell() {
		return clientOf(prefix) != "" || prefix != "" && prefix == l.prompt
	}
	return looksLikePrompt(prefix) || alike(prefix, l.prompt)
}

// isData reports whether a line after prefix is for some program that the shell has started.
func (l *level) isData(prefix string, fullScreen bool) bool {
	switch {
	case l.isPrompt(prefix), !l.isShell() && looksLikeClient(prefix):
		return false
	case fullScreen, l.running != nothing:
		return true
	case l.reader.Pending() != "":
		return false
	}
	return looksLikeQuestion(prefix)
}

// interrupt notes a key that ends a command or its input.
func (l *level) interrupt(key byte) {
	l.left = key == keyEOF && l.running == nothing && l.reader.Pending() == ""
	if l.running = nothing; key == keyInterrupt {
		l.reader.Abandon()
	}
}

// levelAt returns the level whose prompt prefix is, having left those that have ended.
func (who *occupant) levelAt(prefix string) *level {
	for len(who.levels) > 1 {
		top := who.levels[len(who.levels)-1]
		outer := who.levels[len(who.levels)-2]
		// Two shells may have one prompt, unless it names the host.
		host, _, _ := strings.Cut(outer.reader.Session.Host.Name, ".")
		isOuters := !top.isShell() || top.prompt != "" && top.prompt != prefix || host != "" && strings.Contains(prefix, "@"+host)
		back := prefix != "" && prefix == top.openedAt && isOuters
		if !top.left && !back && (top.isShell() || looksLikeClient(prefix) || !outer.isPrompt(prefix)) {
			break
		}
		who.levels = who.levels[:len(who.levels)-1]
	}
	top := who.levels[len(who.levels)-1]
	// An alias or a script may have started a client unnoticed.
	if command := clientOf(prefix); command != "" && top.isShell() && !who.isShell {
		who.open(top.reader.Session.Text(command).Prompt, top.prompt)
	}
	return who.levels[len(who.levels)-1]
}

func (who *occupant) open(prompt *classify.Session, openedAt string) {
	const deepest = 64
	if prompt != nil && len(who.levels) < deepest {
		who.levels = append(who.levels, &level{reader: statement.Reader{Session: prompt}, openedAt: openedAt})
	}
}

// guardLine decides on an Enter that is meant for a shell or client, or for a program that runs in one.
func (s *session) guardLine(who *occupant, now time.Time) passage {
	at, view, t := who.levels[len(who.levels)-1], s.screen.CursorLine(), &s.typing
	s.gate.atPrompt = at
	modes := s.modes()
	switch isPassword := modes.Lflag&(unix.ICANON|unix.ECHO) == unix.ICANON; {
	case isPassword && !at.isPrompt(view.Before()):
		return s.passData(at)
	case view.Alternate && !at.isPrompt(view.Anchor) && !looksLikeCommandLine(view.Line()):
		return passAll
	case at.running == toTheEnd && view.Anchor == "" && !looksLikeCommandLine(view.Line()):
		return passAll
	case !who.isShell && !t.answered && !view.Alternate && now.Sub(t.enteredAt) < 2*t.latency+time.Second && !at.silent:
		return hold // what is on the screen is still the last line
	case t.answered && view.Anchor != "" && view.Before() == view.Anchor && t.echoed == 0 && !t.edited && at.isData(view.Anchor, false):
		return s.passData(at)
	}
	line, ok := s.readLine(who, at, now)
	if !ok {
		return hold
	}
	at = who.levelAt(line.prefix)
	s.gate.atPrompt = at
	// A line editor in a shell of this terminal is the shell's own, unless `read` has started it.
	isEditor := who.isShell && modes.Lflag&unix.ICANON == 0 && at.running == nothing && !s.hooked.trusted
	switch {
	case !isEditor && at.isData(line.prefix, view.Alternate):
		return s.passData(at)
	case line.unseen && modes.Lflag&unix.ECHO == 0 && (who.pid != s.shellPID || !who.isShell || !at.isPrompt(line.prefix)):
		if at.isPrompt(line.prefix) && !at.silent && line.text != "" {
			at.silent = true
			s.say("\nwardsh: this prompt does not show what is typed, so its lines are not judged\n")
		}
		return s.passData(at)
	}
	at.silent = false
	// Without a line editor, the prompt comes after what was typed ahead.
	prompted := isEditor || at.isPrompt(line.prefix) || looksLikeClient(line.prefix) ||
		line.prefix == "" && looksLikePrompt(view.Before()) || line.prefix != "" && view.Pasting
	return s.judgeLine(who, at, line, prompted)
}

// looksLikeCommandLine reports whether line starts with the commonest kind of prompt, which names the host.
func looksLikeCommandLine(line string) bool {
	text, ok := afterPrompt(line)
	return ok && strings.Contains(strings.TrimSuffix(line, text), "@")
}

func (s *session) passData(at *level) passage {
	if at.running == oneLine {
		at.running = nothing
	}
	return pass
}

// judgeLine forwards or cancels a line. If prompted is not set, it may be type-ahead or an unknown program's data.
func (s *session) judgeLine(who *occupant, at *level, line shownLine, prompted bool) passage {
	s.gate.pacing = true
	if at.isPrompt(line.prefix) {
		at.reader.Abandon()
	}
	continued := at.reader.Pending() != ""
	if at.running = nothing; line.prefix != "" && !continued {
		at.prompt = line.prefix
	}
	dir := ""
	if who.isShell {
		s.gate.atShell = who
		if dir = process.WorkingDir(who.pid); dir != "" && !continued {
			g, _ := s.guardIn(dir)
			*who.site = g.Policy.Site
			at.reader.Chdir(dir)
		}
	}
	shown := line.text
	if at.isShell() && s.modes().Lflag&unix.ICANON == 0 {
		if expanded := at.history.expand(line.text); expanded != line.text {
			line.others, line.text = append(line.others, line.text), expanded
		}
	}
	text, result := at.read(line)
	if text == "" && len(result.Findings) == 0 {
		return pass
	}
	if prompted || len(result.Findings) > 0 {
		if refusal := s.enforce(text, dir, result, "\n"); refusal != "" {
			at.reader.Abandon()
			s.say(refusal)
			// Readline puts off a Ctrl-C that comes while it is still echoing, and then drops a later key.
			s.await(time.Second, func() bool { return !who.isShell || !isBusy(who.pid) })
			s.cancel(shown, at.isShell() && prompted || continued, prompted)
			s.gate.pacing = false
			return cancelled
		}
	}
	at.history.add(text)
	command, _, _ := strings.Cut(strings.TrimRight(text, "; \n"), " ")
	at.left = tool.In(command, `exit logout quit \q`)
	if at.isShell() {
		at.running = appetiteOfText(text)
	}
	if who.isShell {
		s.hooked.screenJudged, s.hooked.trusted = text, false
		s.gate.opening, s.gate.busySince = result.Prompt, time.Now()
	} else {
		s.gate.opening = nil
		who.open(result.Prompt, at.prompt)
	}
	return pass
}

// read judges a line. It returns the statements that the line completes, and what they would do.
func (l *level) read(line shownLine) (text string, result classify.Result) {
	merge := func(more classify.Result) {
		result.Findings = append(result.Findings, more.Findings...)
		result.Scripts = append(result.Scripts, more.Scripts...)
	}
	var whole strings.Builder
	for piece := range strings.Lines(line.text + "\n") {
		if s, complete := l.reader.Add(piece); complete && !s.Inert {
			whole.WriteString(s.Text)
			if merge(s.Result); s.Result.Prompt != nil {
				result.Prompt = s.Result.Prompt
			}
		}
	}
	for _, other := range line.others {
		if strings.TrimSpace(other) != strings.TrimSpace(line.text) {
			merge(l.reader.Probe(other))
		}
	}
	if text = strings.TrimSpace(whole.String()); text == "" && len(result.Findings) > 0 {
		text = line.text
	}
	return text, result
}

// isHarmless reports whether a line may be left for whichever shell reads it.
func (s *session) isHarmless(text string) bool {
	g, _ := s.guardIn("")
	session := classify.NewSession(g.Scene())
	if shell := s.gate.atShell; shell != nil {
		session = shell.levels[0].reader.Session
	}
	result := session.Text(text)
	return result.Syntax == nil && result.Prompt == nil && !strings.ContainsAny(text, `!\`) && !strings.Contains(text, "<<") &&
		g.Decide(result.Findings).Verdict == policy.Allow
}

// cancel takes a refused line from its reader. Ctrl-C is the surest way at a shell's prompt and
// the only way within a statement; elsewhere it may end the program, so the line is erased.
func (s *session) cancel(text string, interrupt, prompted bool) {
	ways := [2][]byte{{keyLineEnd, keyKillLine}, {keyInterrupt}}
	if interrupt {
		ways[0], ways[1] = ways[1], ways[0]
	}
	press := func(done func() bool, keys ...byte) {
		sent := time.Now()
		s.press(keys...)
		s.await(2*s.typing.latency+time.Second, func() bool {
			return s.lastOutput.After(sent) && time.Since(s.lastOutput) > quiet && done()
		})
	}
	isGone := func() bool { return !stillShows(s.screen.CursorLine(), text) }
	for _, keys := range ways {
		if press(isGone, keys...); isGone() || s.hookSpoke {
			if keys[0] != keyInterrupt && prompted { // for a new prompt, below the refusal
				press(isGone, '\r')
			}
			return
		}
	}
}
