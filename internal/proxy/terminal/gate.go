package terminal

import (
	"bytes"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/classify"
	"wardsh/internal/proxy/process"
)

// gate is the state of the Enter key.
type gate struct {
	heldSince time.Time
	weighed   time.Time // the heldSince of the last line that was found not to be harmless
	busySince time.Time // when the running command was let through
	// editorDue is until when type-ahead waits for the shell's line editor. Sooner, it would be echoed again.
	editorDue time.Time
	// pacing says that the next keys wait until the last line has been taken.
	pacing bool
	// opening is the shell or client that the running command is expected to start.
	opening *classify.Session
	// atShell and atPrompt are the last shell of this terminal, and the last prompt of any kind, to be given a line.
	atShell  *occupant
	atPrompt *level
}

// editorPatience is how long a line editor is given to start.
const editorPatience = time.Second

// passage is what becomes of an Enter.
type passage uint8

const (
	hold      passage = iota // not yet known
	pass                     // forward it
	passAll                  // forward it, and those that came with it
	cancelled                // the line is gone
)

// advance lets through the keys that may go, and returns when to try again with the rest.
func (s *session) advance() time.Duration {
	for open := false; len(s.keys) > 0 && !s.hookSpoke; {
		now, begun := time.Now(), s.typing.begun()
		if !begun && s.gate.pacing && !s.lineWasTaken(now) {
			return time.Millisecond / 5
		}
		if now.Before(s.gate.editorDue) && s.modes().Lflag&unix.ICANON != 0 {
			return time.Millisecond / 5
		}
		s.gate.pacing, s.gate.editorDue = false, time.Time{}
		n := s.typing.scan(s.keys, now, s.bracketsPastes)
		if !begun && !s.hooked.marked && s.gate.heldSince.IsZero() {
			s.screen.Mark()
			s.hooked.marked = s.hooked.sure
		}
		if s.release(n); len(s.keys) == 0 {
			break
		}
		outcome := passAll
		switch key := s.keys[0]; {
		case key != '\r' && key != '\n' && key != keyOperate && !s.submitsByEOF(key):
			// bash asks from a subshell, which is deaf to these keys only once it has begun.
			if s.hooked.sure && s.hooked.entered && key != keyEOF && now.Sub(s.typing.enteredAt) < 100*time.Millisecond {
				return time.Millisecond
			}
			s.signalKey(key)
			open = false
			continue
		case !open:
			if s.gate.heldSince.IsZero() {
				s.gate.heldSince = now
			}
			outcome = s.decide(now)
		}
		if outcome == hold {
			held := now.Sub(s.gate.heldSince)
			if s.interruptHold(held) {
				continue
			}
			return max(time.Millisecond/5, min(held/4, 50*time.Millisecond))
		}
		if outcome == cancelled {
			s.keys = consume(s.keys, 1)
			s.typing.reset()
		} else {
			s.hooked.noteTyped(&s.typing)
			s.release(1)
			s.typing.enter(time.Now())
		}
		open, s.gate.heldSince = outcome == passAll, time.Time{}
	}
	return forever
}

// lineWasTaken reports whether the screen has moved on from the last line. Keys that
// came sooner could go to its editor's successor without ever being shown.
func (s *session) lineWasTaken(now time.Time) bool {
	t := &s.typing
	switch since := now.Sub(t.enteredAt); {
	case since > 2*t.latency+time.Second || s.keys[0] == keyInterrupt:
		return true
	case !t.answered: // tmux may move to the next line without a newline
		return s.lastOutput.After(t.enteredAt) && now.Sub(s.lastOutput) > quiet && s.screen.CursorLine().Alternate
	case s.screen.CursorLine().Before() != "":
		return true
	}
	return s.modes().Lflag&unix.ECHO != 0 || now.Sub(t.enteredAt) > 2*t.latency+2*quiet
}

func (s *session) bracketsPastes() bool {
	view := s.screen.CursorLine()
	return view.Pasting && !view.Alternate // tmux asks for brackets whether or not its pane does
}

// submitsByEOF reports whether key hands a line without a newline to a program that has no line editor.
func (s *session) submitsByEOF(key byte) bool {
	return key == keyEOF && len(s.typing.text) > 0 && s.modes().Lflag&unix.ICANON != 0
}

// signalKey forwards a key that interrupts a program or ends its input.
func (s *session) signalKey(key byte) {
	s.release(1)
	if key == keyEOF && s.typing.begun() { // it deletes a character
		s.typing.edit()
		return
	}
	if at := s.gate.atPrompt; at != nil {
		at.interrupt(key)
	}
	if key != keyEOF { // the others make the terminal discard its input
		s.hooked.typed, s.hooked.exact, s.hooked.typedAll = s.hooked.typed[:0], 0, true
	}
	s.hooked.entered = false
	s.typing.enter(time.Now())
	s.typing.answered = true
	if len(s.keys) > 0 && !s.hooked.sure && !s.hooked.trusted { // another program may get what follows
		sent := time.Now()
		s.await(100*time.Millisecond, func() bool { return s.lastOutput.After(sent) && time.Since(s.lastOutput) > quiet })
	}
}

// interruptHold lets Ctrl-C and its kin overtake a held line, which they discard as a terminal would.
func (s *session) interruptHold(held time.Duration) bool {
	at := bytes.IndexAny(s.keys, string([]byte{keyInterrupt, keySuspend, keyQuit}))
	if at < 0 || held < 500*time.Millisecond {
		return false
	}
	s.keys, s.gate.heldSince = s.keys[at:], time.Time{}
	return true
}

// decide says what becomes of the Enter that is next.
func (s *session) decide(now time.Time) passage {
	group := s.foregroundGroup()
	if s.hooked.sure && s.hooked.group == group && s.Hook.Intact() {
		return passAll
	}
	who := s.foreground(group)
	modes := s.modes()
	canonical, echoes := modes.Lflag&unix.ICANON != 0, modes.Lflag&unix.ECHO != 0
	trusted := s.hooked.trusted && (who.pid == s.hooked.pid || len(who.levels) == 0)
	switch {
	case len(who.levels) == 0 && !trusted && !who.isGuard && !canonical && s.isCompleting(who, now):
		return hold
	case who.isGuard, len(who.levels) == 0 && (trusted || !canonical || who.reads == toTheEnd):
		return passAll
	case trusted && canonical && !looksLikePrompt(s.screen.CursorLine().Anchor):
		return pass
	}
	if s.flushKeys(); len(s.toShell) > 0 {
		return hold
	}
	if len(who.levels) > 0 && !who.isShell {
		return s.guardLine(who, now)
	}
	// The reader is on this terminal, so it can be seen whether it has come to this line.
	caughtUp := process.Unread(s.slave) == 0
	waiting := caughtUp && (!canonical || readerIsWaiting(s.slave, who.isShell))
	switch {
	case waiting && who.isShell:
		return s.guardLine(who, now)
	case waiting, caughtUp && !who.isShell && (!echoes || who.reads != nothing):
		return pass
	}
	return s.typeAhead(now, caughtUp)
}

// isCompleting reports whether who is only a program that a shell's completion has started.
func (s *session) isCompleting(who *occupant, now time.Time) bool {
	if !s.typing.completed || who.seeksTerminal || now.Sub(s.gate.heldSince) > longestEcho {
		return false
	}
	view := s.screen.CursorLine()
	return !view.Alternate && (looksLikePrompt(view.Anchor) || s.gate.atPrompt != nil && s.gate.atPrompt.isPrompt(view.Anchor))
}

// typeAhead deals with a line that no program is seen to be reading. Left in the
// terminal, it could reach a shell unjudged, so it waits for its reader. But a
// program may be reading in a way that cannot be seen, so a harmless line soon goes on.
func (s *session) typeAhead(now time.Time, caughtUp bool) passage {
	const patience = 500 * time.Millisecond
	if now.Sub(s.gate.heldSince) < patience && (!caughtUp || now.Sub(s.gate.busySince) < patience) {
		return hold
	}
	view := s.screen.CursorLine()
	if caughtUp && s.typing.begun() && looksLikeQuestion(view.Anchor) && !looksLikePrompt(view.Anchor) {
		return pass
	}
	if s.gate.weighed.Equal(s.gate.heldSince) {
		return hold
	}
	if s.gate.weighed = s.gate.heldSince; s.gate.opening == nil && !s.typing.edited && s.isHarmless(string(s.typing.text)) {
		return pass
	}
	return hold
}
