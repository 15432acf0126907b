package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// This file follows &&, ||, if and case.

func (s *Shell) andOr(command *syntax.BinaryCmd) outcome {
	links := chain(command)
	result := s.tested(links[0].stmt)
	for links = links[1:]; len(links) > 0; {
		// A run of the same operator is one way: each part starts from where the last left off.
		op, length := links[0].op, 1
		for length < len(links) && links[length].op == op {
			length++
		}
		result, links = s.shortCircuit(result, truthOf(op == syntax.AndStmt), links[:length]), links[length:]
	}
	return result
}

// shortCircuit runs links for as long as the status is goOn.
func (s *Shell) shortCircuit(result outcome, goOn truth, links []link) outcome {
	for len(links) > 0 && result.status == goOn && result.jump == noJump {
		result, links = s.tested(links[0].stmt), links[1:]
	}
	if len(links) == 0 {
		return result
	}
	last, ways := result, s.fork()
	var midway [][]assignment // what the variables hold if the run stops short
	rest := func() outcome {
		for i, next := range links {
			if i > 0 && last.status != goOn && len(s.trail) > ways.mark && !s.ctx.thrifty() {
				// A cd is taken to be followed by the next one, or no chain of them could be trusted.
				midway = append(midway, slices.DeleteFunc(s.changesSince(ways.mark), func(a assignment) bool { return a.name[0] == 0 }))
			}
			s.assume(last, goOn)
			last = s.tested(next.stmt)
		}
		if len(links) > 1 {
			last.jump = noJump
		}
		return last
	}
	if result.status != maybe || result.jump != noJump {
		s.skip(rest)
		return result
	}
	s.assume(result, goOn.not())
	ways.end(outcome{})
	completed := ways.take(rest)
	ways.ways = append(ways.ways, midway...)
	if last.implies != nil && last.implies.when == goOn {
		completed = slices.Concat(completed, last.implies.changes)
	}
	if result = ways.join(); len(completed) > 0 {
		result.implies = &implication{goOn, completed}
	}
	return result
}

// tested runs a statement whose failure is looked at.
func (s *Shell) tested(stmt *syntax.Stmt) outcome {
	defer func(was bool) { s.errexit = was }(s.errexit)
	s.errexit = true
	return s.statement(stmt)
}

func (s *Shell) ifClause(clause *syntax.IfClause) outcome {
	if clause == nil {
		return outcome{status: yes}
	}
	if len(clause.Cond) == 0 {
		return s.block(clause.Then)
	}
	condition := s.block(clause.Cond)
	then := func() outcome { s.assume(condition, yes); return s.block(clause.Then) }
	otherwise := func() outcome { s.assume(condition, no); return s.ifClause(clause.Else) }
	switch condition.status {
	case yes:
		s.skip(otherwise)
		return then()
	case no:
		s.skip(then)
		return otherwise()
	}
	ways := s.fork()
	ways.take(then)
	ways.take(otherwise)
	return ways.join()
}

func (s *Shell) caseClause(clause *syntax.CaseClause) outcome {
	var subjects []string
	s.each(func() outcome {
		if subjects = append(subjects, s.testOperand(clause.Word)); s.ctx.frugal() {
			subjects = append(subjects, word.Unknown)
		}
		return outcome{}
	})
	variable := soleVariable(clause.Word)
	ways := s.fork()
	for i, item := range clause.Items {
		patterns := s.patterns(item.Patterns)
		body := func() outcome {
			if len(patterns) == 1 {
				s.apply(s.narrowed(variable, patterns[0]))
			}
			return s.caseBody(clause.Items[i:])
		}
		possible, unmatched := s.matchAny(patterns, subjects)
		if !possible {
			s.compared = variable
			s.skip(func() outcome { return s.block(item.Stmts) })
			continue
		}
		if item.Op == syntax.Break || item.Op == syntax.Fallthrough {
			subjects = unmatched
		}
		if ways.taken == 0 && len(subjects) == 0 {
			ways.end(body()) // the only way, so not a condition
		} else {
			ways.take(body)
		}
	}
	if len(subjects) > 0 || ways.taken == 0 {
		ways.end(outcome{status: yes})
	}
	return ways.join()
}

// caseBody runs the first item, and those that it falls into.
func (s *Shell) caseBody(items []*syntax.CaseItem) (result outcome) {
	for _, item := range items {
		if result = s.block(item.Stmts); result.jump != noJump || item.Op != syntax.Fallthrough {
			break
		}
	}
	return result
}

// patterns expands those of a case item. One that may have several values settles nothing.
func (s *Shell) patterns(words []*syntax.Word) []string {
	expanded := make([]string, len(words))
	for i, w := range words {
		first := true
		s.each(func() outcome {
			if pattern := s.pattern(w); first || pattern == expanded[i] {
				expanded[i], first = pattern, false
			} else {
				expanded[i] = word.Unknown
			}
			return outcome{}
		})
	}
	return expanded
}

// matchAny reports whether any subject may match a pattern, and returns those that may match none.
func (s *Shell) matchAny(patterns, subjects []string) (possible bool, unmatched []string) {
	for _, subject := range subjects {
		matches := no
		for _, pattern := range patterns {
			matches = matches.or(s.match(pattern, subject))
		}
		if possible = possible || matches != no; matches != yes {
			unmatched = append(unmatched, subject)
		}
	}
	return possible, unmatched
}
