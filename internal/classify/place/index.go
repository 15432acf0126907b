package place

import (
	"strings"
	"sync"

	"wardsh/internal/classify/word"
)

// A sketch tells cheaply that two names differ: it has one bit for each way that
// a name may start. Sketches with no bit in common stand for no name in common.
type sketch uint64

const anyName = ^sketch(0)

// sketched is how many leading bytes of a name choose its bit.
const sketched = 3

func sketchOf(name string) sketch {
	var hash uint
	for i := range min(len(name), sketched) {
		hash = hash*29 + uint(name[i])
	}
	return 1 << (hash % 61)
}

// sketchOfElement returns the sketch of all that a path's element may stand for.
func sketchOfElement(element string) sketch {
	if known := word.Prefix(element); len(known) < sketched && known != element {
		return anyName
	}
	return sketchOf(element)
}

func sketchOfChoices(choices string) (all sketch) {
	for choice := range strings.SplitSeq(choices, "|") {
		if star := strings.IndexByte(choice, '*'); star >= 0 && star < sketched {
			return anyName
		}
		all |= sketchOf(choice)
	}
	return all
}

// A compiled pattern is one that is ready to be ruled out at a glance.
type compiled struct {
	text     string // without its leading / or **/
	floating bool
	long     bool // it has more than one element
	first    sketch
}

func compile(patterns string) []compiled {
	all := make([]compiled, 0, strings.Count(patterns, " ")+strings.Count(patterns, "\n")+1)
	for pattern := range strings.FieldsSeq(patterns) {
		var c compiled
		if c.text, c.floating = strings.CutPrefix(pattern, "**/"); !c.floating {
			c.text = pattern[1:]
		}
		first, _, long := strings.Cut(c.text, "/")
		c.first, c.long = sketchOfChoices(first), long
		all = append(all, c)
	}
	return all
}

// index holds the tables in compiled form. It is built on first use, since most commands touch no file.
var index struct {
	once        sync.Once
	places      [][]compiled
	trees       []compiled
	credentials []compiled
}

func buildIndex() {
	index.places = make([][]compiled, len(places))
	for row := range places {
		index.places[row] = compile(places[row].patterns)
	}
	index.trees, index.credentials = compile(systemTrees), compile(credentialStores)
}
