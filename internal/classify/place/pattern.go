package place

import (
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// A pattern is a path in lower case. An element may hold choices separated by |,
// and a * in each. A last element ** is anything below, and a first one is any folder.

// relation is how a path stands to a pattern. A greater one is closer.
type relation uint8

const (
	unrelated relation = iota
	above              // it is a folder that holds the place, further down
	parent             // it is the place's own folder
	same
)

// target is a path taken apart for matching.
type target struct {
	elements []string
	rooted   bool // it starts at /, not at a hole
	home     int  // how many elements name a home folder; 0 if it is in none
	// pointed says that the last element is specific enough to be looked for in any folder.
	pointed bool
}

func (t *target) name() string {
	if len(t.elements) == 0 {
		return ""
	}
	return t.elements[len(t.elements)-1]
}

// pointed reports whether a name, which may be a glob, starts with enough letters to mean something.
func pointed(name string) bool { return word.Known(name) || len(word.Prefix(name)) >= 3 }

func (t *target) relation(pattern string, own bool) relation {
	floating, ok := strings.CutPrefix(pattern, "**/")
	if !ok {
		if !t.rooted {
			return unrelated
		}
		return relate(pattern[1:], t.elements, false)
	}
	closest := unrelated
	for i, element := range t.elements {
		// Only the root and a home are sure to hold these places. Elsewhere it takes a name to find one.
		sure := t.rooted && i == 0 || t.home > 0 && i == t.home || element == word.Deep && t.rooted && t.aboveHomes(i)
		sure = sure && strings.Contains(floating, "/")
		if !sure && !pointed(element) && (element != word.Deep || !t.pointed) {
			continue
		}
		if !sure && !t.pointed && element == "etc" && slices.Contains(t.elements[i:min(i+2, len(t.elements))], word.Deep) {
			continue
		}
		found := relate(floating, t.elements[i:], false)
		if found == same || found == parent && own || sure {
			closest = max(closest, found)
		}
	}
	return closest
}

func (t *target) aboveHomes(length int) bool {
	return length == 1 && tool.In(t.elements[0], "home users")
}

// relate compares the rest of a pattern with the rest of a path. Once a
// word.Deep has had to stand for part of the pattern, the match is a guess, and
// only a name that the pattern spells out will do.
func relate(pattern string, elements []string, guessed bool) relation {
	head, rest, more := strings.Cut(pattern, "/")
	switch {
	case pattern == "" && len(elements) == 0:
		return same
	case pattern == "":
		return unrelated
	case len(elements) == 0 && guessed:
		return unrelated
	case len(elements) == 0 && more:
		return above
	case len(elements) == 0:
		return parent
	case head == "**" && guessed:
		return unrelated
	case head == "**":
		return same
	case elements[0] == word.Deep:
		found := relate(pattern, elements[1:], guessed)
		if more {
			found = max(found, relate(rest, elements, true))
		}
		return found
	case fits(head, elements[0], guessed):
		return relate(rest, elements[1:], more && (guessed || head != "*" && generic(elements[0]) && len(elements) > 1))
	}
	return unrelated
}

// fits reports whether element is, or could expand to, one of the choices.
func fits(choices, element string, guessed bool) bool {
	known := word.Known(element)
	if known && !strings.Contains(choices, "*") {
		return tool.Among(element, choices, '|')
	}
	pattern := element
	if !known && pointed(element) {
		pattern = word.Fill(element, word.Star)
	}
	for choice := range strings.SplitSeq(choices, "|") {
		before, after, starred := strings.Cut(choice, "*")
		switch {
		case !starred && known && choice == element, !starred && !known && word.MatchName(pattern, choice):
			return true
		case starred && (!guessed || len(before) >= 3) && len(element) >= len(before)+len(after) &&
			strings.HasPrefix(element, before) && strings.HasSuffix(element, after):
			return true
		}
	}
	return false
}

// generic reports whether a glob takes in a whole folder: *, .*, .[!.]* and the like.
func generic(element string) bool {
	element = strings.TrimPrefix(element, ".")
	for _, class := range [...]string{"!.]", "^.]", "a-z]", "a-za-z]", "a-z0-9]", "a-za-z0-9]"} {
		element = strings.TrimPrefix(element, word.Bracket+class)
	}
	return strings.Contains(element, word.Star) && strings.Trim(element, word.Star+word.One) == ""
}

// relateGlob compares a path with a glob from a policy file, in which ** may stand anywhere.
func relateGlob(glob, elements []string) relation {
	// reached[i] says that the elements so far can match the first i of the glob.
	reached, next := make([]bool, len(glob)+1), make([]bool, len(glob)+1)
	reached[0] = true
	anchored := glob[0] != "**"
	for _, element := range elements {
		clear(next)
		for i, part := range glob {
			switch {
			case !reached[i]:
			case part == "**":
				next[i], next[i+1], reached[i+1] = true, true, true
			case element == word.Deep:
				next[i], next[i+1], reached[i+1] = true, anchored, reached[i+1] || anchored
			case part == element || word.Match(word.Glob(part), word.Plain(element)),
				word.IsGlob(element) && (anchored || pointed(element)) && word.MatchName(element, part):
				next[i+1] = true
			}
		}
		reached, next = next, reached
	}
	if reached[len(glob)] {
		return same
	}
	for i := len(glob) - 1; i >= 0; i-- {
		if reached[i] && (anchored || i > 1) {
			if i == len(glob)-1 {
				return parent
			}
			return above
		}
	}
	return unrelated
}

// Covers reports whether a glob from a policy file covers an absolute path, or a folder whose content it is.
func Covers(glob, path string) bool {
	found := relateGlob(split(glob), split(path))
	return found == same || found == parent && strings.HasSuffix(glob, "/**")
}

func split(path string) []string {
	if path = strings.Trim(path, "/"); path == "" {
		return nil
	}
	return strings.Split(path, "/")
}
