package shell

import (
	"slices"

	"wardsh/internal/classify/word"
)

// A picker lets one command be read once for each combination of the values
// that its variables may have. The first reading discovers the choices.
type picker struct {
	choices []choice
}

type choice struct {
	name         string
	count, taken int
}

// Up to maxCombinations, every combination is read. Beyond that, each value of
// each variable is still read, but beside only one value of each of the others.
const maxCombinations = 32

// choose returns which of count alternatives holds in this reading.
func (s *Shell) choose(name string, count int) int {
	if count == 1 {
		return 0
	}
	if s.picker == nil {
		return count - 1
	}
	for _, known := range s.picker.choices {
		if known.name == name {
			return known.taken % count
		}
	}
	s.picker.choices = append(s.picker.choices, choice{name: name, count: count})
	return 0
}

func (s *Shell) pick(name string, from *value) state {
	if len(from.states) > 1 && s.ctx.frugal() {
		s.picked = true
		return slices.MinFunc(from.states, func(a, b state) int { return a.dullness() - b.dullness() })
	}
	return from.states[s.choose(name, len(from.states))]
}

// each calls read for every combination, as separate ways that the text may go.
// Inside another's reading it only joins in that one's choices.
func (s *Shell) each(read func() outcome) outcome {
	if s.picker != nil {
		return read()
	}
	var picks picker
	s.picker = &picks
	defer func() { s.picker = nil }()
	mark, printed := len(s.trail), s.printed()
	s.picked = false
	first := read()
	if s.picked || len(picks.choices) > 0 && s.ctx.frugal() {
		// Only one of the values was tried, so nothing that follows from it is certain.
		for _, change := range s.takeChanges(mark) {
			if change.name[0] != 0 {
				change.value = either(change.value, scalar(word.Unknown, nil))
			}
			s.put(change.name, change.value)
		}
		return outcome{jump: first.jump}
	}
	if len(picks.choices) == 0 {
		return first
	}
	ways := fork{shell: s, mark: mark, printed: printed}
	ways.end(first)
	for round := 1; picks.advance(round, s.ctx.thrifty()); round++ {
		ways.end(read())
	}
	return ways.join()
}

// advance moves to the combination of that number, and reports whether there is one.
func (p *picker) advance(round int, thrifty bool) bool {
	total, most := 1, 0
	for _, c := range p.choices {
		total, most = min(total*c.count, maxCombinations+1), max(most, c.count)
	}
	exhaustive := total <= maxCombinations && !thrifty
	for i, rest := 0, round; i < len(p.choices); i++ {
		c := &p.choices[i]
		if c.taken = rest % c.count; exhaustive {
			rest /= c.count
		}
	}
	return exhaustive && round < total || round < most
}
