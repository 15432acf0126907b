package place

import (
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
	// anchors are the elements at which a pattern that may be in any folder can start.
	anchors []anchor
	// root and anywhere are the sketches of the first element, and of all the anchors.
	root, anywhere sketch
}

type anchor struct {
	at     int
	sketch sketch
	// sure says that the folder is the root or a home, which hold these places
	// even for a glob. Elsewhere it takes a name to find one.
	sure, named bool
}

func (t *target) findAnchors() {
	t.root = anyName
	t.anchors = make([]anchor, 0, len(t.elements))
	for i, element := range t.elements {
		a := anchor{at: i, sketch: sketchOfElement(element), named: pointed(element) || element == word.Deep && t.pointed}
		a.sure = t.rooted && i == 0 || t.home > 0 && i == t.home || element == word.Deep && t.rooted && t.aboveHomes(i)
		// A walk through some folder called etc is not known to find etc/ssh.
		if element == "etc" && !t.pointed && i+1 < len(t.elements) && t.elements[i+1] == word.Deep {
			a.named = false
		}
		if i == 0 {
			t.root = a.sketch
		}
		if a.sure || a.named {
			t.anchors, t.anywhere = append(t.anchors, a), t.anywhere|a.sketch
		}
	}
}

func (t *target) name() string {
	if len(t.elements) == 0 {
		return ""
	}
	return t.elements[len(t.elements)-1]
}

// pointed reports whether a name, which may be a glob, starts with enough letters to mean something.
func pointed(name string) bool { return word.Known(name) || len(word.Prefix(name)) >= 3 }

// relationTo returns how the path stands to the closest of the patterns. own says
// that their folders count wherever they are.
func (t *target) relationTo(patterns []compiled, own bool) (closest relation) {
	for i := range patterns {
		pattern := &patterns[i]
		switch {
		case !pattern.floating && t.rooted && pattern.first&t.root != 0:
			closest = max(closest, relate(pattern.text, t.elements, false))
		case pattern.floating && pattern.first&t.anywhere != 0:
			for _, a := range t.anchors {
				if sure := a.sure && pattern.long; pattern.first&a.sketch != 0 && (sure || a.named) {
					if found := relate(pattern.text, t.elements[a.at:], false); found == same || found == parent && own || sure {
						closest = max(closest, found)
					}
				}
			}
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
