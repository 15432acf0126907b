// Package plain handles text that comes from outside: it reads it in bounded
// lines, and makes it safe to show on a terminal.
package plain

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// BOM is the mark with which some editors start a UTF-8 file.
const BOM = "\ufeff"

// Line returns text as one line that a terminal only displays: control and
// invisible characters, and bytes that are not UTF-8, become Go escapes.
func Line(text string) string {
	var out strings.Builder
	shown := 0
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			continue
		}
		quoted := strconv.Quote(text[i : i+size])
		out.WriteString(text[shown:i])
		out.WriteString(quoted[1 : len(quoted)-1])
		shown = i + size
	}
	if shown == 0 {
		return text
	}
	return out.String() + text[shown:]
}

// Clip shortens text to about limit bytes. It keeps both ends, and says how much is left out.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit*3/4], text[len(text)-limit/4:]
	omitted := strconv.Itoa(len(text) - len(head) - len(tail))
	return strings.ToValidUTF8(head+" [... "+omitted+" bytes ...] "+tail, "")
}
