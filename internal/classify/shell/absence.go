package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// Whether a file exists is never decided. But the way on which a test has found
// nothing there makes a new file, whatever is there now: [ -f .env ] || cp example .env.

// absentKey holds the path that the latest such test did not find.
const absentKey = "\x00absent"

// absence returns what follows from a test, given as its words, if it is one for a file's existence.
func (s *Shell) absence(words []string) *implication {
	missingWhen := no
	if len(words) == 3 && words[0] == "!" {
		missingWhen, words = yes, words[1:]
	}
	if len(words) != 2 || words[0] != "-e" && words[0] != "-f" || !word.Known(words[1]) {
		return nil
	}
	return &implication{missingWhen, []assignment{{absentKey, scalar(path.Clean(s.at(words[1]).Path), nil)}}}
}

// absenceIn is absence for [[ ]], where the path holds no substitution that would be run twice.
func (s *Shell) absenceIn(expression syntax.TestExpr) *implication {
	var words []string
	for {
		switch test := expression.(type) {
		case *syntax.UnaryTest:
			words, expression = append(words, test.Op.String()), test.X
		case *syntax.Word:
			if len(words) == 0 || words[len(words)-1] != "-f" && words[len(words)-1] != "-e" || strings.ContainsAny(s.source.slice(test), "(`=") {
				return nil
			}
			return s.absence(append(words, s.scalar(test).text))
		default:
			return nil
		}
	}
}

// absent returns the path that is missing on every way that leads here, or "".
func (s *Shell) absent() string {
	if held := s.table[absentKey]; held != nil && len(held.states) == 1 {
		return held.states[0].first()
	}
	return s.start.Absent
}
