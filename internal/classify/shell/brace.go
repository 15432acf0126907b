package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// rangeSample is how many numbers stand for a long range of them.
	rangeSample = 8
	// maxBraceWords bounds the words that one word's braces may make.
	maxBraceWords = 50_000
)

const tooManyWords Limit = "expands braces to more than 50,000 words"

// braces returns the words that brace expansion makes of w, each as its parts.
func (s *Shell) braces(w *syntax.Word) [][]syntax.WordPart {
	opening := 0
	for _, part := range w.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			opening += strings.Count(literal.Value, "{")
		}
	}
	// Splitting rewrites the word, which may be expanded again.
	split := syntax.Word{Parts: w.Parts}
	if opening > 0 {
		s.ctx.Spend(opening * (1 + opening/64))
		split.Parts = slices.Clone(w.Parts)
	}
	if opening == 0 || !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{w.Parts}
	}
	return s.product(split.Parts)
}

func (s *Shell) product(parts []syntax.WordPart) [][]syntax.WordPart {
	s.ctx.Descend()
	defer s.ctx.Ascend()
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			choices = s.choices(brace)
		}
		if len(words)*len(choices) > maxBraceWords {
			panic(tooManyWords)
		}
		longer := make([][]syntax.WordPart, 0, len(words)*len(choices))
		for _, start := range words {
			s.ctx.Spend(len(choices) * (1 + len(start)/8))
			for _, choice := range choices {
				longer = append(longer, join(start, choice))
			}
		}
		words = longer
	}
	return words
}

// join puts two runs of parts together. Literals that meet become one, for the sake of ~ and of escapes.
func join(start, end []syntax.WordPart) []syntax.WordPart {
	if len(start) > 0 && len(end) > 0 {
		left, leftOK := start[len(start)-1].(*syntax.Lit)
		right, rightOK := end[0].(*syntax.Lit)
		if leftOK && rightOK {
			return slices.Concat(start[:len(start)-1], literalParts(left.Value+right.Value), end[1:])
		}
	}
	return slices.Concat(start, end)
}

func literalParts(text string) []syntax.WordPart { return []syntax.WordPart{&syntax.Lit{Value: text}} }

func (s *Shell) choices(brace *syntax.BraceExp) (choices [][]syntax.WordPart) {
	if !brace.Sequence {
		for _, element := range brace.Elems {
			choices = append(choices, s.product(element.Parts)...)
		}
		return choices
	}
	first, last := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	from, err := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	format, most := "%d", rangeSample
	if err != nil {
		from, to, format, most = int(first[0]), int(last[0]), "%c", 128
	} else if len(first) > 1 && first[0] == '0' {
		format = "%0" + strconv.Itoa(max(len(first), len(last))) + "d"
	}
	step := 1
	if len(brace.Elems) > 2 {
		step, _ = strconv.Atoi(brace.Elems[2].Lit())
		step = max(step, -step, 1)
	}
	if to < from {
		step = -step
	}
	for n := from; len(choices) < most && min(from, to) <= n && n <= max(from, to); n += step {
		choices = append(choices, literalParts(fmt.Sprintf(format, n)))
	}
	return choices
}
