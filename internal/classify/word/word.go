// Package word lets an ordinary string stand for a value that is only partly known.
//
// A part that cannot be known is a hole, and an active glob character is a
// wildcard. Both are Unicode noncharacters, which Clean removes from outside
// text. So they survive slicing, joining and a second trip through the parser,
// and a word that holds one never equals a literal.
package word

import "strings"

// Holes, by where the missing text comes from.
const (
	Unknown  = "\uFDD0"
	Unset    = "\uFDD1" // a variable that is not set here, and so may be empty
	Download = "\uFDD2" // text fetched from the network
	Decoded  = "\uFDD3" // unreadable text that went through a decoder
)

// Wildcards: the unquoted *, ? and [ of a glob.
const (
	Star    = "\uFDD8"
	One     = "\uFDD9"
	Bracket = "\uFDDA"
	Deep    = "\uFDDB" // a whole path element that stands for any number of folders
)

// markerPrefix is the UTF-8 that all markers start with; the byte after it tells them apart.
const (
	markerPrefix  = "\xef\xb7"
	firstHole     = 0x90
	firstWildcard = 0x98
	pastMarkers   = 0xa0
)

// IsHole reports whether r is one of the holes.
func IsHole(r rune) bool { return r >= '\uFDD0' && r <= '\uFDD7' }

// IsWildcard reports whether r is one of the wildcards.
func IsWildcard(r rune) bool { return r >= '\uFDD8' && r <= '\uFDDF' }

// find returns the offset of the first marker whose last byte is from low up to past, or -1.
func find(s string, low, past byte) int {
	for at := 0; ; at++ {
		i := strings.IndexByte(s[at:], markerPrefix[0])
		if at += i; i < 0 || at+2 >= len(s) {
			return -1
		}
		if s[at+1] == markerPrefix[1] && low <= s[at+2] && s[at+2] < past {
			return at
		}
	}
}

// Known reports whether s is exactly one string: it has no hole and no wildcard.
func Known(s string) bool { return find(s, firstHole, pastMarkers) < 0 }

// HasHole reports whether part of s is unknown.
func HasHole(s string) bool { return find(s, firstHole, firstWildcard) >= 0 }

// IsGlob reports whether s has a wildcard.
func IsGlob(s string) bool { return find(s, firstWildcard, pastMarkers) >= 0 }

// Opaque reports whether nothing at all is known of s.
func Opaque(s string) bool { return s != "" && strings.TrimFunc(s, IsHole) == "" }

// Prefix returns the known start of s, up to its first hole or wildcard.
func Prefix(s string) string {
	if i := find(s, firstHole, pastMarkers); i >= 0 {
		return s[:i]
	}
	return s
}

// rewrite replaces the markers in s, and keeps bytes that are not UTF-8.
func rewrite(s string, replacement func(marker string) string) string {
	if Known(s) {
		return s
	}
	var out strings.Builder
	for {
		known := Prefix(s)
		out.WriteString(known)
		if s = s[len(known):]; s == "" {
			return out.String()
		}
		out.WriteString(replacement(s[:len(Unknown)]))
		s = s[len(Unknown):]
	}
}

// Clean makes outside text safe to use as a word: it cannot pose as a hole or wildcard.
func Clean(s string) string { return rewrite(s, func(string) string { return "\uFFFD" }) }

// Plain turns wildcards back into the characters that were typed, and keeps holes.
// It is what a program receives when a glob matches nothing.
func Plain(s string) string { return rewrite(s, plain) }

func plain(marker string) string {
	switch marker {
	case Star:
		return "*"
	case One:
		return "?"
	case Bracket:
		return "["
	case Deep:
		return "**"
	}
	return marker
}

// Fill replaces every hole in s with text.
func Fill(s, text string) string {
	return rewrite(s, func(marker string) string {
		if HasHole(marker) {
			return text
		}
		return marker
	})
}

// Obscure returns the hole for the unknown result of working on s. What was a download, or decoded, still is.
func Obscure(s string) string {
	for _, hole := range [...]string{Download, Decoded} {
		if strings.Contains(s, hole) {
			return hole
		}
	}
	return Unknown
}

// Show renders s for a person.
func Show(s string) string { return Plain(Fill(s, "…")) }

// Glob makes wildcards of the *, ? and [ in s, for a program that expands patterns itself.
func Glob(s string) string {
	if !strings.ContainsAny(s, "*?[") {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && i+1 < len(s):
			i++
			out.WriteByte(s[i])
		case c == '*':
			out.WriteString(Star)
		case c == '?':
			out.WriteString(One)
		case c == '[' && strings.Contains(s[i:min(len(s), i+maxClass)], "]"):
			out.WriteString(Bracket)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// Quote returns s as one shell word. Holes stay holes and wildcards stay active.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
