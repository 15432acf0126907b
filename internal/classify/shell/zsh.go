package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// This file holds what only zsh has.

// withoutQualifiers drops those at the end of a glob, as in *(ND), unless they pick some of its matches.
func withoutQualifiers(text string) string {
	if open := strings.LastIndexByte(text, '('); open >= 0 && strings.TrimLeft(text[open+1:], "#qND/-") == ")" {
		return text[:open]
	}
	return text
}

// shortLoop rewrites the head of `for name (items) command`, or of `for name in items; command`,
// at the start of line. The parser has no grammar for either.
func shortLoop(line string) (rewritten string, ok bool) {
	head, isLoop := strings.CutPrefix(line, "for ")
	name, rest, _ := strings.Cut(head, " ")
	var items, body string
	if strings.HasPrefix(rest, "(") && closing(rest, 0) > 0 {
		end := closing(rest, 0)
		items, body = rest[1:end], strings.TrimLeft(rest[end+1:], "; ")
	} else if list, in := strings.CutPrefix(rest, "in "); in {
		items, body, _ = strings.Cut(list, ";")
	}
	if body = strings.TrimSpace(body); body == "do" || strings.HasPrefix(body, "do ") {
		return "for " + name + " in " + items + "; " + body, isLoop
	}
	// An unknown subscript stands for each of the items.
	return name + "=(" + items + "); " + name + "=${" + name + "[$RANDOM]}; " + body, isLoop && items != "" && body != ""
}

func (s *Shell) zshModified(exp *syntax.ParamExp, text string) string {
	if exp.Flags != nil && strings.Contains(exp.Flags.Value, "e") {
		return s.expandText(text).text
	}
	for _, modifier := range exp.Modifiers {
		switch modifier.Value {
		case "h":
			text = path.Dir(text)
		case "t":
			text = path.Base(text)
		case "a", "A":
			text = s.at(text).Path
		default:
			return word.Unknown
		}
	}
	return text
}
