package foreign

import (
	"slices"
	"strings"

	"wardsh/internal/classify/word"
)

type valueKind uint8

const (
	unknown    valueKind = iota
	plain                // a string or number, perhaps with holes
	pathObject           // a string with a file's methods, and / to join
	list                 // also a tuple, a dictionary or a block
	choice               // one of its items
)

// What grows past these limits is unknown from there on.
const (
	maxItems  = 256
	maxLength = 64 << 10
)

// value is what an expression gives, as far as the text shows it.
type value struct {
	kind  valueKind
	text  string // a word; for an unknown value, the kind of hole
	items []value
	// ref is the function or module that an unknown value is, or came from: "os.system".
	ref string
	// self is the string or list whose method ref is.
	self *value
	// file is the file whose handle or content this is; "-" is stdin.
	file string
	// key is the name under which it was passed, or is held in a dictionary.
	key string
	// variable and environment name what it was read from, and so what assigning to it sets.
	variable, environment string
}

func str(s string) value { return value{kind: plain, text: s} }

func listOf(items ...value) value { return value{kind: list, items: items} }

func strs(words ...string) value {
	v := value{kind: list}
	for _, w := range words {
		v.items = append(v.items, str(w))
	}
	return v
}

func (v value) isText() bool { return v.kind == plain || v.kind == pathObject }

// String returns the value as a word.
func (v value) String() string {
	if v.text == "" && !v.isText() {
		return word.Unknown
	}
	return v.text
}

func (v value) isTrue() bool { return strings.EqualFold(v.ref, "true") || v.isText() && v.text != "0" }

// keyed returns the item of that name.
func (v value) keyed(key string) (value, bool) {
	for _, item := range v.items[:min(len(v.items), maxItems)] {
		if item.key == key {
			item.key = ""
			return item, true
		}
	}
	return value{}, false
}

// either returns the value that is one of these.
func either(values ...value) value {
	var items []value
	for _, v := range values[:min(len(values), maxItems)] {
		if v.kind != choice {
			v.items = []value{v}
		}
		items = append(items, v.items[:min(len(v.items), maxItems-len(items))]...)
	}
	switch {
	case len(items) == 1:
		return items[0]
	case !slices.ContainsFunc(items, func(v value) bool { return v.kind != unknown }):
		return value{}
	}
	return value{kind: choice, items: items}
}

// element returns what a loop over v would see.
func (v value) element() value {
	if v.kind == list {
		return either(v.items...)
	}
	if word.IsGlob(v.text) {
		return v
	}
	return value{}
}

// each applies f to values with every choice among them decided. Choices advance
// in step, so that each of their items is seen without trying every combination.
func (p *program) each(values []value, f func([]value) value) value {
	rounds := 0
	for _, v := range values {
		if v.kind == choice {
			rounds = max(rounds, len(v.items))
		}
	}
	if rounds == 0 {
		return f(values)
	}
	p.World().Spend(rounds * len(values) / 4)
	results := make([]value, rounds)
	for round := range results {
		decided := slices.Clone(values)
		for i, v := range values {
			if v.kind == choice {
				decided[i] = v.items[round%len(v.items)]
				decided[i].key = v.key
			}
		}
		results[round] = f(decided)
	}
	return either(results...)
}

// flatten spreads the lists among values, and leaves out what has a key.
func flatten(flat, values []value, depth int) []value {
	for _, v := range values {
		switch {
		case v.key != "":
		case len(flat) >= maxItems*maxItems/4:
			return flat
		case v.kind == list && depth > 0:
			flat = flatten(flat, v.items[:min(len(v.items), maxItems)], depth-1)
		default:
			flat = append(flat, v)
		}
	}
	return flat
}

func wordsOf(values []value) []string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = v.String()
	}
	return words
}
