package shell

import (
	"regexp"
	"slices"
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

// volatile reports whether a value was taken from files, which may have changed by the time that it is tested.
func (s *Shell) volatile(sources []Source) bool {
	return slices.ContainsFunc(sources, func(source Source) bool {
		return (source.Lookup || source.File.Path != "") && !slices.Contains(s.start.Sources, source)
	})
}

// testOperand expands the subject of [[ ]] or case.
func (s *Shell) testOperand(w *syntax.Word) string {
	operand := s.scalar(w)
	if s.volatile(operand.sources) {
		return word.Unknown
	}
	return operand.text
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
		return nonEmpty(s.testOperand(expression))
	case *syntax.ParenTest:
		return s.testExpression(expression.X)
	case *syntax.UnaryTest:
		operand, ok := expression.X.(*syntax.Word)
		if expression.Op == syntax.TsNot || !ok {
			return s.testExpression(expression.X).not()
		}
		defer s.vouchForWord(operand)
		return s.unaryTest(expression.Op.String(), s.testOperand(operand))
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
		return s.binaryTest(s.number(s.testOperand(left)), op, s.number(s.testOperand(right)))
	}
	if op == "=~" {
		return s.matchesExpression(s.testOperand(left), right)
	}
	if strings.HasSuffix(op, "=") {
		s.compared = soleVariable(left)
	}
	return s.binaryTest(s.testOperand(left), op, s.pattern(right))
}

// testClause is [[ ]], and what a match says of its variable.
func (s *Shell) testClause(expression syntax.TestExpr) outcome {
	s.compared = ""
	result := outcome{status: s.testExpression(expression)}
	if test, ok := expression.(*syntax.BinaryTest); ok && test.Op != syntax.AndTest && test.Op != syntax.OrTest && result.status == maybe && s.compared != "" {
		if pattern, ok := test.Y.(*syntax.Word); ok && pattern.Lit() != "" {
			result.implies = &implication{truthOf(test.Op != syntax.TsNoMatch), s.narrowed(s.compared, s.pattern(pattern))}
		}
	}
	return result
}

// narrowed returns what a variable that stands for the matches of a glob holds, if it also matches *suffix.
func (s *Shell) narrowed(name, pattern string) []assignment {
	held := s.table[name]
	suffix, ok := strings.CutPrefix(pattern, word.Star)
	if !ok || held == nil || len(held.states) > 1 || !strings.HasSuffix(held.states[0].first(), word.Star) {
		return nil
	}
	return []assignment{{name, scalar(held.states[0].first()+suffix, held.sources)}}
}

// matchesExpression decides =~, which scripts use to tell their verbs apart.
func (s *Shell) matchesExpression(text string, expression *syntax.Word) truth {
	s.pattern(expression)
	source := expression.Lit()
	if !s.source.pruned || !word.Known(text+source) || source == "" || strings.ContainsAny(source, `\{`) || s.table[noCaseKey] != nil || s.ctx.thrifty() {
		return maybe
	}
	compiled, err := regexp.CompilePOSIX(source)
	if err != nil || strings.Contains(text, "\n") {
		return maybe
	}
	s.ctx.Spend(len(source) + len(source)*len(text)/64)
	return truthOf(compiled.MatchString(text))
}

// soleExpansion returns the parameter that w consists of, or nil.
func soleExpansion(w *syntax.Word) *syntax.ParamExp {
	parts := w.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil
	}
	exp, _ := parts[0].(*syntax.ParamExp)
	return exp
}

// soleVariable returns the name of the variable that w consists of, or "".
func soleVariable(w *syntax.Word) string {
	if exp := soleExpansion(w); exp != nil && exp.Param != nil && exp.Exp == nil && exp.Index == nil && syntax.ValidName(exp.Param.Value) {
		return exp.Param.Value
	}
	return ""
}

// vouchForWord notes that the text has tested the variable that w consists of.
func (s *Shell) vouchForWord(w *syntax.Word) {
	if exp := soleExpansion(w); exp != nil {
		s.vouchFor(exp)
	}
}

func (s *Shell) testCommand(c command) truth {
	args := c.args()
	if c.words[0] == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	status := s.test(args)
	if s.volatile(c.sources) {
		status = maybe
	}
	if s.compared = ""; c.syntax != nil {
		if len(args) == 3 && strings.HasSuffix(args[1], "=") && len(c.syntax.Args) > 1 {
			s.compared = soleVariable(c.syntax.Args[1])
		}
		for _, arg := range c.syntax.Args {
			s.vouchForWord(arg)
		}
	}
	return status
}
