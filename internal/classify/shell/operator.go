package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// This file holds the string operators of ${ }, each as a function from the old value to the new.

// maxOperand bounds the strings that are cut by a pattern, which takes time by the square.
const maxOperand = 1024

func (s *Shell) slicer(exp *syntax.ParamExp, p *parameter) func(string) string {
	offset, err := strconv.Atoi(s.arithmetic(exp.Slice.Offset))
	length := MaxText
	if exp.Slice.Length != nil {
		var lengthErr error
		if length, lengthErr = strconv.Atoi(s.arithmetic(exp.Slice.Length)); lengthErr != nil {
			err = lengthErr
		}
	}
	if err != nil {
		return word.Obscure
	}
	bounds := func(size int) (from, to int) {
		if from = offset; from < 0 {
			from += size
		}
		if from = min(max(from, 0), size); length < 0 {
			return from, max(from, size+length)
		}
		return from, from + min(length, size-from)
	}
	if p.list != 0 {
		if exp.Index == nil {
			p.items = slices.Concat([]string{s.text("0")}, p.items)
		}
		from, to := bounds(len(p.items))
		if open := (state{items: p.items[:from]}).open(); open {
			p.items = []string{word.Unknown}
		} else {
			p.items = p.items[from:to]
		}
		return nil
	}
	return func(text string) string {
		if !word.Known(text) {
			return word.Obscure(text)
		}
		s.ctx.spendOn(text)
		runes := []rune(text)
		from, to := bounds(len(runes))
		return string(runes[from:to])
	}
}

func (s *Shell) replacer(replace *syntax.Replace) func(string) string {
	pattern, with := s.pattern(replace.Orig), s.scalar(replace.With).text
	anchor := byte(0)
	if !replace.All && pattern != "" && (pattern[0] == '#' || pattern[0] == '%') {
		anchor, pattern = pattern[0], pattern[1:]
	}
	return func(text string) string {
		switch {
		case word.HasHole(pattern) || word.HasHole(text) && !word.Known(pattern):
			return word.Obscure(text)
		case anchor == '#':
			if rest, ok := s.cut(text, pattern, true, true); ok {
				return with + rest
			}
			return text
		case anchor == '%':
			if rest, ok := s.cut(text, pattern, false, true); ok {
				return rest + with
			}
			return text
		case pattern == "":
			return text
		}
		return s.replaceIn(text, pattern, with, replace.All)
	}
}

func (s *Shell) replaceIn(text, pattern, with string, all bool) string {
	literal := word.Known(pattern)
	if !literal && len(text) > maxOperand/8 {
		return word.Obscure(text)
	}
	var out strings.Builder
	for text != "" {
		rest, found := strings.CutPrefix(text, pattern)
		if !literal {
			rest, found = s.cut(text, pattern, true, true)
		}
		if !found || len(rest) == len(text) {
			out.WriteByte(text[0])
			text = text[1:]
			continue
		}
		out.WriteString(with)
		if text = rest; !all {
			break
		}
		if out.Len() > MaxText {
			panic(TooLong)
		}
	}
	s.ctx.spendOn(out.String())
	return out.String() + text
}

// cut removes the shortest or longest match of pattern from the start or the end of text.
func (s *Shell) cut(text, pattern string, fromStart, longest bool) (rest string, found bool) {
	if word.Known(pattern) {
		if fromStart {
			return strings.CutPrefix(text, pattern)
		}
		return strings.CutSuffix(text, pattern)
	}
	if len(text) > maxOperand {
		return word.Obscure(text), true
	}
	s.ctx.Spend(len(text) * len(text) * (1 + len(pattern)/16) / 256)
	for n := range len(text) + 1 {
		if longest {
			n = len(text) - n
		}
		taken, rest := text[:n], text[n:]
		if !fromStart {
			rest, taken = text[:len(text)-n], text[len(text)-n:]
		}
		if word.Match(pattern, taken) {
			return rest, true
		}
	}
	return text, false
}

func (s *Shell) operator(exp *syntax.Expansion) func(string) string {
	switch exp.Op {
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		pattern, op := s.pattern(exp.Word), exp.Op.String()
		return func(text string) string {
			rest, found := s.cut(text, pattern, op[0] == '#', len(op) == 2)
			switch {
			case word.HasHole(pattern) || word.HasHole(text) && rest == "":
				return word.Obscure(text)
			case !found && word.IsGlob(text) && !word.Known(pattern):
				return word.Unknown
			}
			return rest
		}
	case syntax.UpperAll, syntax.LowerAll, syntax.UpperFirst, syntax.LowerFirst:
		s.pattern(exp.Word)
		return func(text string) string { return recase(text, exp.Op.String()) }
	case syntax.OtherParamOps:
		return func(text string) string { return s.transformed(text, exp.Word.Lit()) }
	}
	s.pattern(exp.Word)
	return word.Obscure
}

func recase(text, op string) string {
	change := strings.ToLower
	if op[0] == '^' {
		change = strings.ToUpper
	}
	if len(op) == 2 || text == "" || text[0] >= 0x80 {
		return change(text)
	}
	return change(text[:1]) + text[1:]
}

// transformed applies ${x@letter}.
func (s *Shell) transformed(text, letter string) string {
	switch letter {
	case "Q":
		return word.Quote(text)
	case "E":
		return ansiC(text)
	case "P":
		return s.expandText(text).text
	case "U":
		return strings.ToUpper(text)
	case "L":
		return strings.ToLower(text)
	}
	return word.Obscure(text)
}
