package shell

import (
	"cmp"

	"wardsh/internal/classify/word"
)

// truth is what is known of a command's success.
type truth uint8

const (
	maybe truth = iota
	yes
	no
)

func truthOf(known bool) truth {
	if known {
		return yes
	}
	return no
}

func (t truth) not() truth { return [...]truth{maybe: maybe, yes: no, no: yes}[t] }

func (t truth) and(other truth) truth {
	switch {
	case t == no || other == no:
		return no
	case t == yes && other == yes:
		return yes
	}
	return maybe
}

func (t truth) or(other truth) truth { return t.not().and(other.not()).not() }

// outcome is how a statement ends.
type outcome struct {
	status truth
	jump   jump // it surely does not go on to the next statement
	// implies is what else is known once the status is. It holds only until the next command runs.
	implies *implication
}

// An implication is what variables hold if a command ends with a certain status.
type implication struct {
	when    truth
	changes []assignment
}

func (o outcome) negated() outcome {
	if o.status = o.status.not(); o.implies != nil {
		o.implies = &implication{o.implies.when.not(), o.implies.changes}
	}
	return o
}

// assume goes on as if the command that just ended had that status.
func (s *Shell) assume(ended outcome, status truth) {
	if ended.implies != nil && ended.implies.when == status {
		s.apply(ended.implies.changes)
	}
}

// A fork gathers the ways that the text may go from one point, and joins their results.
type fork struct {
	shell   *Shell
	mark    int
	printed int // how much had been printed at the start
	ways    [][]assignment
	status  truth
	jump    jump
	taken   int
}

func (s *Shell) fork() fork { return fork{shell: s, mark: len(s.trail), printed: s.printed()} }

// take reads one way.
func (f *fork) take(way func() outcome) []assignment {
	f.shell.conditions++
	result := way()
	f.shell.conditions--
	return f.end(result)
}

// end closes the way that was just read, and returns what it changed.
func (f *fork) end(way outcome) []assignment {
	changes := f.shell.takeChanges(f.mark)
	f.taken++
	if way.jump != noJump {
		f.jump = min(cmp.Or(f.jump, exitJump), way.jump) // Its changes are waiting where it lands.
		return nil
	}
	if len(f.ways) == 0 {
		f.status = way.status
	} else if f.status != way.status {
		f.status = maybe
	}
	f.ways = append(f.ways, changes)
	return changes
}

func (f *fork) join() outcome {
	if f.taken > 1 && f.shell.printed() > f.printed {
		f.shell.blurred = true
	}
	if len(f.ways) == 0 {
		return outcome{jump: f.jump}
	}
	f.shell.merge(f.ways)
	return outcome{status: f.status}
}

// perhaps reads something that may or may not run.
func (s *Shell) perhaps(way func() outcome) {
	ways := s.fork()
	ways.end(outcome{})
	ways.take(way)
	ways.join()
}

// skip is for code that is known not to run. In a script it is not read, so that
// `tool.sh status` is not stopped for what `tool.sh wipe` would do. Elsewhere every command counts.
func (s *Shell) skip(way func() outcome) {
	if !s.source.pruned {
		s.ruledOut(way)
	}
}

// ruledOut judges code that a test has just ruled out. The value that the test
// keeps away from it, as in [ "$dir" != / ], is not held against it.
func (s *Shell) ruledOut(way func() outcome) {
	s.unreached(func() outcome {
		if s.compared != "" {
			s.put(s.compared, scalar(word.Unknown, nil))
		}
		return way()
	})
}

// unreached judges code without letting it change anything.
func (s *Shell) unreached(way func() outcome) {
	mark, stdout, outer, sealed, escapes := len(s.trail), s.stdout, s.picker, s.sealed, s.escapes
	s.stdout, s.picker, s.sealed = nil, nil, len(s.landings)
	s.conditions++
	way()
	s.conditions--
	s.stdout, s.picker, s.sealed, s.escapes = stdout, outer, sealed, escapes
	s.rewind(mark)
}

// subshell runs something whose changes end with it.
func (s *Shell) subshell(run func() outcome) outcome {
	mark, traps, errexit, sealed, escapes := len(s.trail), len(s.traps), s.errexit, s.sealed, s.escapes
	s.sealed = len(s.landings)
	result := outcome{status: run().status}
	if s.escapes > escapes {
		result.status = maybe
	}
	s.runTraps(traps)
	s.rewind(mark)
	s.errexit, s.sealed, s.escapes = errexit, sealed, escapes
	return result
}
