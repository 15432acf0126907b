package word

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxClass bounds how far a [ looks for its ].
const maxClass = 256

// Match reports whether pattern matches all of name. Only wildcards are special,
// and a slash is an ordinary character. It compiles nothing, which is why it
// stands in for a regexp on the start-up path.
func Match(pattern, name string) bool {
	// Only the latest star is ever retried, which keeps the work polynomial.
	retryPattern, retryName, starred := "", "", false
	for name != "" {
		if rest, ok := strings.CutPrefix(pattern, Star); ok {
			pattern, retryPattern, retryName, starred = rest, rest, name, true
			continue
		}
		r, size := utf8.DecodeRuneInString(name)
		if rest, ok := matchRune(pattern, r); ok {
			pattern, name = rest, name[size:]
			continue
		}
		if !starred {
			return false
		}
		_, size = utf8.DecodeRuneInString(retryName)
		retryName = retryName[size:]
		pattern, name = retryPattern, retryName
	}
	return strings.Trim(pattern, Star) == ""
}

// MatchName is Match for a file name: a wildcard does not match a leading dot.
func MatchName(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	return Match(pattern, name)
}

func matchRune(pattern string, r rune) (rest string, ok bool) {
	first, size := utf8.DecodeRuneInString(pattern)
	switch pattern[:size] {
	case "":
		return "", false
	case One:
		return pattern[size:], true
	case Bracket:
		return matchClass(pattern[size:], r)
	}
	return pattern[size:], first == r
}

// matchClass matches r against the class that starts just after its [.
func matchClass(class string, r rune) (rest string, ok bool) {
	negated := strings.HasPrefix(class, "!") || strings.HasPrefix(class, "^")
	body := class
	if negated {
		body = body[1:]
	}
	found := false
	for first := true; body != ""; first = false {
		low, size := utf8.DecodeRuneInString(body)
		if low == ']' && !first {
			return body[size:], found != negated
		}
		if IsWildcard(low) {
			low = rune(plain(body[:size])[0]) // Within a class it is only a character.
		}
		body = body[size:]
		if name, after, named := strings.Cut(body, ":]"); low == '[' && named && strings.HasPrefix(name, ":") {
			found, body = found || inNamedClass(name[1:], r), after
			continue
		}
		high := low
		if len(body) > 1 && body[0] == '-' && body[1] != ']' {
			high, size = utf8.DecodeRuneInString(body[1:])
			body = body[1+size:]
		}
		found = found || low <= r && r <= high
	}
	return class, r == '['
}

func inNamedClass(name string, r rune) bool {
	switch name {
	case "alpha":
		return unicode.IsLetter(r)
	case "digit":
		return unicode.IsDigit(r)
	case "alnum":
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	case "upper":
		return unicode.IsUpper(r)
	case "lower":
		return unicode.IsLower(r)
	case "space", "blank":
		return unicode.IsSpace(r)
	case "punct":
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return unicode.IsPrint(r)
}
