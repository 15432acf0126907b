package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// This file decides the tests on strings and numbers. A test on a file is never decided.

// match reports whether pattern matches text.
func (s *Shell) match(pattern, text string) truth {
	switch {
	case pattern == word.Star:
		return yes
	case word.Known(text) && !word.HasHole(pattern) && s.table[noCaseKey] == nil:
		s.ctx.Spend(len(text) * len(pattern) / 256)
		return truthOf(word.Match(pattern, text))
	}
	a, b := word.Prefix(pattern), word.Prefix(text)
	if shared := min(len(a), len(b)); !strings.EqualFold(a[:shared], b[:shared]) {
		return no
	}
	return maybe
}

// noCaseKey is present after shopt -s nocasematch.
const noCaseKey = "\x00nocasematch"

func nonEmpty(text string) truth {
	if word.Opaque(text) {
		return maybe
	}
	return truthOf(text != "")
}

func (s *Shell) unaryTest(op, operand string) truth {
	switch op {
	case "-n":
		return nonEmpty(operand)
	case "-z":
		return nonEmpty(operand).not()
	case "-v":
		s.subscripts(operand)
	case "-d", "-e", "-f", "-r", "-w", "-x", "-s", "-b":
		if operand == "" {
			return no
		}
	}
	return maybe
}

func (s *Shell) binaryTest(left, op, right string) truth {
	switch op {
	case "=", "==":
		return s.match(right, left)
	case "!=":
		return s.match(right, left).not()
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return nonZero(calculate(left, op, right))
	}
	return maybe
}

// test is the builtin of that name, and [.
func (s *Shell) test(args []string) truth {
	for _, joiner := range [...]string{"-o", "-a"} {
		for i := 1; i < len(args)-1 && len(args) > 3 && len(args) < MaxDepth; i++ {
			if args[i] == joiner && joiner == "-o" {
				return s.test(args[:i]).or(s.test(args[i+1:]))
			} else if args[i] == joiner {
				return s.test(args[:i]).and(s.test(args[i+1:]))
			}
		}
	}
	switch {
	case len(args) == 3 && args[0] != "!":
		if word.IsGlob(args[2]) {
			return maybe
		}
		return s.binaryTest(args[0], args[1], args[2])
	case len(args) > 1 && len(args) < 5 && args[0] == "!":
		return s.test(args[1:]).not()
	case len(args) == 2:
		return s.unaryTest(args[0], args[1])
	case len(args) == 1:
		return nonEmpty(args[0])
	}
	return maybe
}

// testExpression is [[ ]].
func (s *Shell) testExpression(expression syntax.TestExpr) truth {
	s.ctx.Spend(1)
	switch expression := expression.(type) {
	case *syntax.Word:
		defer s.vouchForWord(expression)
		return nonEmpty(s.scalar(expression).text)
	case *syntax.ParenTest:
		return s.testExpression(expression.X)
	case *syntax.UnaryTest:
		operand, ok := expression.X.(*syntax.Word)
		if expression.Op == syntax.TsNot || !ok {
			return s.testExpression(expression.X).not()
		}
		defer s.vouchForWord(operand)
		return s.unaryTest(expression.Op.String(), s.scalar(operand).text)
	case *syntax.BinaryTest:
		return s.binaryExpression(expression)
	}
	return maybe
}

func (s *Shell) binaryExpression(expression *syntax.BinaryTest) truth {
	left, leftOK := expression.X.(*syntax.Word)
	right, rightOK := expression.Y.(*syntax.Word)
	op := expression.Op.String()
	if op == "&&" || op == "||" || !leftOK || !rightOK {
		// The parser groups these to the right whatever their precedence, so a mixed run is not decided.
		first, second := s.testExpression(expression.X), s.testExpression(expression.Y)
		if next, ok := expression.Y.(*syntax.BinaryTest); ok && op == "&&" && next.Op == syntax.OrTest {
			return maybe
		}
		if negated, ok := expression.X.(*syntax.UnaryTest); ok && negated.Op == syntax.TsNot {
			return maybe
		}
		if op == "&&" {
			return first.and(second)
		}
		return first.or(second)
	}
	defer s.vouchForWord(left)
	if op[0] == '-' && op != "-nt" && op != "-ot" && op != "-ef" {
		return s.binaryTest(s.number(s.scalar(left).text), op, s.number(s.scalar(right).text))
	}
	return s.binaryTest(s.scalar(left).text, op, s.pattern(right))
}

// vouchForWord notes that the text has tested the variable that w consists of.
func (s *Shell) vouchForWord(w *syntax.Word) {
	parts := w.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
		parts = quoted.Parts
	}
	if len(parts) == 1 {
		if exp, ok := parts[0].(*syntax.ParamExp); ok {
			s.vouchFor(exp)
		}
	}
}
