package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// arithmetic returns an expression's value in decimal, or a hole. Only the
// operators that count and compare are worked out; the rest is read for its commands.
func (s *Shell) arithmetic(expression syntax.ArithmExpr) string {
	s.ctx.Spend(1)
	switch expression := expression.(type) {
	case nil:
		return "0"
	case *syntax.Word:
		return s.number(s.arithmeticWord(expression))
	case *syntax.ParenArithm:
		return s.arithmetic(expression.X)
	case *syntax.FlagsArithm:
		s.arithmetic(expression.X)
	case *syntax.UnaryArithm:
		return s.unary(expression)
	case *syntax.BinaryArithm:
		// A long sum leans left, and is followed without recursing along it.
		spine := []*syntax.BinaryArithm{expression}
		for left, ok := expression.X.(*syntax.BinaryArithm); ok; left, ok = left.X.(*syntax.BinaryArithm) {
			spine = append(spine, left)
		}
		result := s.arithmetic(spine[len(spine)-1].X)
		for _, step := range slices.Backward(spine) {
			result = s.binary(step, result)
		}
		return result
	}
	return word.Unknown
}

// arithmeticWord expands an operand or subscript, in which single quotes do not hold back a substitution.
func (s *Shell) arithmeticWord(operand *syntax.Word) string {
	if quoted, ok := operand.Parts[0].(*syntax.SglQuoted); ok && len(operand.Parts) == 1 {
		return s.expandText(literalOf(quoted)).text
	}
	if s.expandsQuoted(operand) {
		return word.Unknown
	}
	return s.single(operand, 0, inDoubleQuotes).text
}

// number evaluates text as arithmetic does a variable's value.
func (s *Shell) number(text string) string {
	for range 8 {
		text = strings.TrimSpace(text)
		if _, err := strconv.Atoi(text); err == nil && (text[0] != '0' || text == "0") {
			return text
		}
		if !syntax.ValidName(text) {
			break
		}
		text = s.text(text)
	}
	s.subscripts(text)
	return word.Unknown
}

// subscripts judges text that bash evaluates as arithmetic or as a variable's
// name: it runs the substitutions in any subscript there.
func (s *Shell) subscripts(text string) {
	if _, subscript, ok := strings.Cut(text, "["); ok {
		s.expandText(subscript)
	}
}

func (s *Shell) unary(expression *syntax.UnaryArithm) string {
	operand := s.arithmetic(expression.X)
	switch expression.Op {
	case syntax.Inc, syntax.Dec:
		changed := s.step(operand, expression.Op.String()[:1], "1")
		if s.store(expression.X, changed); expression.Post {
			return operand
		}
		return changed
	case syntax.Minus, syntax.Plus:
		return calculate("0", expression.Op.String(), operand)
	case syntax.Not:
		return calculate(operand, "==", "0")
	}
	return word.Unknown
}

func (s *Shell) binary(expression *syntax.BinaryArithm, left string) string {
	op := expression.Op.String()
	if op == "&&" || op == "||" || op == "?" {
		var right truth
		s.perhaps(func() outcome { right = s.arithmeticTruth(expression.Y); return outcome{} })
		numbers := [...]string{maybe: word.Unknown, yes: "1", no: "0"}
		switch op {
		case "&&":
			return numbers[nonZero(left).and(right)]
		case "||":
			return numbers[nonZero(left).or(right)]
		}
		return word.Unknown
	}
	right := s.arithmetic(expression.Y)
	if !isAssignment(op) {
		return s.step(left, op, right)
	}
	if op != "=" {
		right = s.step(left, strings.TrimSuffix(op, "="), right)
	}
	s.store(expression.X, right)
	return right
}

// step is calculate for what may be a counter. In a loop of unknown length, that may reach any number.
func (s *Shell) step(left, op, right string) string {
	if s.repeating > 0 && (op == "+" || op == "-" || op == "*") {
		return word.Unknown
	}
	return calculate(left, op, right)
}

// calculateAll evaluates expressions for what they assign.
func (s *Shell) calculateAll(expressions ...syntax.ArithmExpr) outcome {
	return s.each(func() outcome {
		for _, expression := range expressions {
			s.arithmetic(expression)
		}
		return outcome{}
	})
}

func isAssignment(op string) bool {
	return strings.HasSuffix(op, "=") && op != "==" && op != "!=" && op != "<=" && op != ">="
}

func (s *Shell) store(variable syntax.ArithmExpr, number string) {
	name, ok := variable.(*syntax.Word)
	if !ok {
		return
	}
	if syntax.ValidName(name.Lit()) {
		s.set(name.Lit(), scalar(number, nil))
	} else if item := soleExpansion(name); item != nil && item.Param != nil && item.Index != nil {
		s.set(item.Param.Value, either(s.get(item.Param.Value), scalar(word.Unknown, nil)))
	}
}

// forget makes unknown the variables that the step of a counting loop changes.
func (s *Shell) forget(step syntax.ArithmExpr) {
	switch step := step.(type) {
	case *syntax.UnaryArithm:
		s.store(step.X, word.Unknown)
	case *syntax.BinaryArithm:
		if isAssignment(step.Op.String()) {
			s.store(step.X, word.Unknown)
		} else if step.Op == syntax.Comma {
			s.forget(step.X)
			s.forget(step.Y)
		}
	}
}

func calculate(left, op, right string) string {
	a, leftErr := strconv.Atoi(left)
	b, rightErr := strconv.Atoi(right)
	if leftErr != nil || rightErr != nil {
		return word.Unknown
	}
	var holds bool
	switch op {
	case "+":
		return strconv.Itoa(a + b)
	case "-":
		return strconv.Itoa(a - b)
	case "*":
		return strconv.Itoa(a * b)
	case "==", "-eq":
		holds = a == b
	case "!=", "-ne":
		holds = a != b
	case "<", "-lt":
		holds = a < b
	case "<=", "-le":
		holds = a <= b
	case ">", "-gt":
		holds = a > b
	case ">=", "-ge":
		holds = a >= b
	default:
		return word.Unknown
	}
	if holds {
		return "1"
	}
	return "0"
}

func nonZero(number string) truth {
	if number == word.Unknown {
		return maybe
	}
	return truthOf(number != "0")
}

func (s *Shell) arithmeticTruth(expression syntax.ArithmExpr) truth {
	return nonZero(s.arithmetic(expression))
}

// index returns a subscript: as text where it may be the key of an associative array, else as a number.
func (s *Shell) index(subscript syntax.ArithmExpr) string {
	if key, ok := subscript.(*syntax.Word); ok {
		return s.arithmeticWord(key)
	}
	return s.arithmetic(subscript)
}
