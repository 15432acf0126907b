package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// jump is a way of leaving a list early. A greater one leaves more behind.
type jump uint8

const (
	noJump jump = iota
	continueJump
	breakJump
	returnJump
	exitJump
)

// A landing is the end of a round, a loop or a function. It gathers the ways that jump to it.
type landing struct {
	kind   jump
	mark   int
	ways   [][]assignment
	status truth
}

func (l *landing) arrive(changes []assignment, status truth) {
	if len(l.ways) > 0 && l.status != status {
		status = maybe
	}
	l.ways, l.status = append(l.ways, changes), status
}

// jumps is the state of the jumps in progress.
type jumps struct {
	landings []landing
	// sealed is how many landings lie outside the current subshell, and escapes how many ways have left it early.
	sealed, escapes int
	// airborne is how many ways have jumped and not yet landed.
	airborne int
}

// landing runs something that a jump of this kind ends, and joins the ways that reach its end.
func (s *Shell) landing(kind jump, run func() outcome) outcome {
	printed := s.printed()
	s.landings = append(s.landings, landing{kind: kind, mark: len(s.trail)})
	result := run()
	here := s.landings[len(s.landings)-1]
	s.landings = s.landings[:len(s.landings)-1]
	if len(here.ways) == 0 {
		return outcome{status: result.status, jump: result.jump}
	}
	s.airborne -= len(here.ways)
	if changes := s.takeChanges(here.mark); result.jump == noJump {
		here.arrive(changes, result.status)
	}
	s.blurred = s.blurred || len(here.ways) > 1 && s.printed() > printed
	s.merge(here.ways)
	return outcome{status: here.status}
}

// leave is exit, return, break and continue.
func (s *Shell) leave(name string, args []string) outcome {
	kind, levels, status := returnJump, 1, maybe
	switch name {
	case "break", "continue":
		if kind = breakJump; name == "continue" {
			kind = continueJump
		}
		if len(args) > 0 {
			levels, _ = strconv.Atoi(args[0])
		}
	case "return":
		if len(args) == 1 && word.Known(args[0]) {
			status = truthOf(args[0] == "0")
		}
	default:
		s.escapes++
		s.exitTraps()
		return outcome{jump: exitJump}
	}
	target := s.landingOf(kind, levels)
	switch {
	case target < 0:
		return outcome{} // It is an error, and the shell goes on.
	case target < s.sealed:
		s.escapes++
	case len(s.landings[target].ways) >= maxStates && s.ctx.frugal():
		s.landings[target].status = maybe
	default:
		s.airborne++
		changes := s.changesSince(s.landings[target].mark)
		s.landings[target].arrive(changes, status)
	}
	return outcome{status: status, jump: kind}
}

// landingOf returns the index of the landing that a jump reaches, or -1.
func (s *Shell) landingOf(kind jump, levels int) int {
	target := -1
	for i, at := range slices.Backward(s.landings) {
		if at.kind == kind {
			target, levels = i, levels-1
		}
		if target >= 0 && levels <= 0 || at.kind == returnJump {
			break
		}
	}
	return target
}

// exitTraps reads a script's traps with the values that they would find at this exit.
func (s *Shell) exitTraps() {
	if traps := s.traps; s.source.pruned && !s.ctx.thrifty() {
		s.runTraps(0)
		s.traps = traps
	}
}

// trap keeps a handler. One for a signal may run at any time, so the variables that it sets settle no test.
func (s *Shell) trap(handler string, signalled bool) {
	s.traps = append(s.traps, handler)
	var changes []assignment
	s.someday(func() {
		mark := len(s.trail)
		if s.nested(handler).jump == noJump && signalled && s.source.pruned {
			changes = s.changesSince(mark)
		}
	})
	for _, change := range changes {
		if held := s.table[change.name]; held != nil && held != change.value && syntax.ValidName(change.name) {
			s.put(change.name, either(scalar(word.Unknown, nil), held))
		}
	}
}
