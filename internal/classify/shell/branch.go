package shell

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

// jump is a way of leaving a list early. A greater one leaves more behind.
type jump uint8

const (
	noJump jump = iota
	continueJump
	breakJump
	returnJump
	exitJump
)

// outcome is how a statement ends.
type outcome struct {
	status  truth
	jump    jump // it surely jumps, at least this far
	mayJump jump // on some way it jumps this far, short of exiting
}

// A fork gathers the ways that the text may go from one point, and joins their results.
type fork struct {
	shell   *Shell
	mark    int
	printed int // how much had been printed at the start
	ways    [][]assignment
	result  outcome
	taken   int
}

func (s *Shell) fork() fork { return fork{shell: s, mark: len(s.trail), printed: s.printed()} }

// take reads one way.
func (f *fork) take(way func() outcome) {
	f.shell.conditions++
	result := way()
	f.shell.conditions--
	f.end(result)
}

// end closes the way that was just read.
func (f *fork) end(way outcome) {
	changes := f.shell.takeChanges(f.mark)
	f.taken++
	if way.jump == exitJump {
		return
	}
	if len(f.ways) == 0 {
		f.result = way
	} else if f.result.status != way.status {
		f.result.status = maybe
	}
	f.ways = append(f.ways, changes)
	f.result.jump = min(f.result.jump, way.jump)
	f.result.mayJump = max(f.result.mayJump, way.mayJump, way.jump)
}

func (f *fork) join() outcome {
	if f.taken > 1 && f.shell.printed() > f.printed {
		f.shell.blurred = true
	}
	if len(f.ways) == 0 {
		return outcome{jump: exitJump}
	}
	f.shell.merge(f.ways)
	return f.result
}

// perhaps reads something that may or may not run.
func (s *Shell) perhaps(way func() outcome) outcome {
	ways := s.fork()
	ways.end(outcome{})
	ways.take(way)
	return ways.join()
}

// skip is for code that is known not to run. In a script it is not read, so that
// `tool.sh status` is not stopped for what `tool.sh wipe` would do. Elsewhere every command counts.
func (s *Shell) skip(way func() outcome) {
	if !s.source.pruned {
		s.unreached(way)
	}
}

// unreached judges code without letting it change anything.
func (s *Shell) unreached(way func() outcome) {
	mark, stdout, outer := len(s.trail), s.stdout, s.picker
	s.stdout, s.picker = nil, nil
	s.conditions++
	way()
	s.conditions--
	s.stdout, s.picker = stdout, outer
	s.rewind(mark)
}

// subshell runs something whose changes end with it.
func (s *Shell) subshell(run func() outcome) outcome {
	mark, traps, errexit := len(s.trail), len(s.traps), s.errexit
	result := run()
	s.runTraps(traps)
	s.rewind(mark)
	s.errexit = errexit
	if result.mayJump != noJump || result.jump != noJump {
		return outcome{}
	}
	return result
}
