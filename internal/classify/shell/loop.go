package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// maxRounds is how often a while loop is followed while its condition is known to hold.
const maxRounds = 200

// loop runs something that break ends.
func (s *Shell) loop(run func() outcome) outcome {
	return outcome{jump: s.landing(breakJump, run).jump}
}

// round runs a loop's body once.
func (s *Shell) round(body []*syntax.Stmt) outcome {
	defer func(outer int) { s.loops, s.conditionsAtLoop = s.loops-1, outer }(s.conditionsAtLoop)
	if s.loops++; s.loops == 1 {
		s.conditionsAtLoop = s.conditions
	}
	return outcome{jump: s.landing(continueJump, func() outcome { return s.block(body) }).jump}
}

// someRounds reads a body once, for any number of rounds.
func (s *Shell) someRounds(body []*syntax.Stmt) {
	s.repeating++
	s.perhaps(func() outcome { return s.round(body) })
	s.repeating--
}

func (s *Shell) whileLoop(loop *syntax.WhileClause) outcome {
	holds := func() truth {
		if loop.Until {
			return s.block(loop.Cond).status.not()
		}
		return s.block(loop.Cond).status
	}
	for round := 0; ; round++ {
		mark, lines, offset := len(s.trail), s.linesRead, s.stdin.offset
		switch status := holds(); {
		case status == no && round == 0:
			s.skip(func() outcome { return s.round(loop.Do) })
			return outcome{}
		case status == no:
			return outcome{}
		case status == maybe || round == maxRounds || round > 0 && s.ctx.thrifty() && s.linesRead == lines:
			return s.repeat(loop.Do, func() { holds() })
		}
		reads := s.linesRead != lines
		if result := s.round(loop.Do); result.jump != noJump {
			return result
		}
		switch {
		case reads || s.stdin.offset != offset:
			round = 0 // Each line of known input is read: the input's length bounds those rounds.
		case len(s.trail) == mark:
			return outcome{} // Nothing changed, so every further round is the same.
		case !s.counts(loop.Cond):
			return s.repeat(loop.Do, func() { holds() })
		}
	}
}

// counts reports whether a condition looks at anything, unlike `while true`.
func (s *Shell) counts(condition []*syntax.Stmt) bool {
	text := s.source.slice(condition[len(condition)-1])
	return strings.ContainsAny(text, "$(") || strings.Contains(text, "getopts") || s.source.file != "" && len(s.get(paramsKey).states) == 1
}

// repeat reads a body that runs any number of times: once, and again with what that changed.
func (s *Shell) repeat(body []*syntax.Stmt, next func()) outcome {
	mark := len(s.trail)
	s.someRounds(body)
	if len(s.trail) > mark && s.loops < 2 && !s.ctx.thrifty() {
		next()
		s.someRounds(body)
	}
	// Later rounds may leave other values, so no test on these may be taken as settled.
	for _, change := range s.takeChanges(mark) {
		if change.name[0] != 0 && len(change.value.states) > 1 {
			change.value = either(change.value, scalar(word.Unknown, nil))
		}
		s.put(change.name, change.value)
	}
	return outcome{}
}

func (s *Shell) forLoop(loop *syntax.ForClause) outcome {
	over, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		counting := loop.Loop.(*syntax.CStyleLoop)
		s.calculateAll(counting.Init, counting.Cond, counting.Post)
		s.forget(counting.Post)
		return s.repeat(loop.Do, func() {})
	}
	items, sources, exact := s.loopItems(over)
	if len(items) == 0 {
		s.skip(func() outcome {
			s.set(over.Name.Value, scalar(word.Unknown, nil))
			return s.round(loop.Do)
		})
		return outcome{}
	}
	return s.forItems(loop, items, sources, exact)
}

func (s *Shell) forItems(loop *syntax.ForClause, items []string, sources []Source, exact bool) outcome {
	for len(items) > 0 {
		// When work is running short, inner loops take their items several at a time.
		batch := 1
		if s.ctx.frugal() {
			batch = len(items)
		} else if s.ctx.thrifty() && s.loops > 0 {
			batch = min(len(items), maxStates)
		}
		var item *value
		for _, text := range items[:batch] {
			item = either(item, scalar(text, sources))
		}
		s.set(loop.Loop.(*syntax.WordIter).Name.Value, item)
		if !exact || loop.Select || batch > 1 || !word.Known(items[0]) {
			s.someRounds(loop.Do)
		} else if result := s.round(loop.Do); result.jump != noJump {
			if s.source.file == "" && len(items) > 1 {
				s.unreached(func() outcome { return s.forItems(loop, items[1:], sources, false) })
			}
			return result
		}
		items = items[batch:]
	}
	return outcome{}
}

// maxGlobItems is how many of a glob's real matches a loop visits, beside the pattern itself.
const maxGlobItems = 32

// loopItems returns what a for loop goes over, and whether that is the only list that it may be.
func (s *Shell) loopItems(over *syntax.WordIter) (items []string, sources []Source, exact bool) {
	readings := 0
	s.each(func() outcome {
		readings++
		var list fields
		if over.InPos.IsValid() {
			list = s.fields(over.Items)
		} else {
			params := s.get(paramsKey)
			list = fields{words: s.pick(paramsKey, params).items, sources: params.sources}
		}
		sources = MergeSources(sources, list.sources)
		for _, item := range list.words {
			if word.IsGlob(item) {
				matches := s.ctx.World.Glob(s.at(item))
				items = append(items, matches[:min(len(matches), maxGlobItems)]...)
			}
			items = append(items, item)
		}
		return outcome{}
	})
	// One number is as good as another, so a long count is read by its first few.
	numbers, all := 0, len(items)
	items = slices.DeleteFunc(items, func(item string) bool {
		if item == "" || strings.Trim(item, "0123456789") != "" {
			return false
		}
		numbers++
		return numbers > rangeSample
	})
	if numbers >= rangeSample && s.source.pruned {
		items, all = append(items, word.Unknown), -1 // A script may act on one of the others.
	}
	return items, sources, readings == 1 && len(items) == all
}
