package shell

import (
	"strconv"
	"strings"

	"wardsh/internal/classify/word"
)

// unescape removes the backslash before each of the special characters, or before any if there are none.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			if text[i+1] == '\n' {
				i++
				continue
			}
			if special == "" || strings.IndexByte(special, text[i+1]) >= 0 {
				i++
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// ansiC decodes the inside of $'…', which ends at a NUL.
func ansiC(text string) string {
	decoded, _, _ := strings.Cut(Escapes(text, false), "\x00")
	return decoded
}

// Escapes decodes backslash escapes as printf does, or as echo -e does, where an octal one starts with \0.
func Escapes(text string, echo bool) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		// A run of escapes is cleaned as one, so that bytes cannot be put together into a hole.
		var run []byte
		for found {
			run, text = appendEscape(run, after, echo)
			after, found = strings.CutPrefix(text, `\`)
		}
		out.WriteString(word.Clean(string(run)))
	}
}

// appendEscape decodes the escape whose backslash came just before text.
func appendEscape(out []byte, text string, echo bool) ([]byte, string) {
	if text == "" {
		return append(out, '\\'), ""
	}
	if i := strings.IndexByte(`abeEfnrtv\'"?`, text[0]); i >= 0 {
		return append(out, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"[i]), text[1:]
	}
	digits, base, most := text, 8, 3
	switch text[0] {
	case 'x':
		digits, base, most = text[1:], 16, 2
	case 'u':
		digits, base, most = text[1:], 16, 4
	case 'U':
		digits, base, most = text[1:], 16, 8
	case 'c':
		if len(text) > 1 && !echo {
			return append(out, text[1]&0x1f), text[2:]
		}
	case '0':
		if echo {
			most = 4
		}
	}
	for length := min(most, len(digits)); length > 0; length-- {
		if code, err := strconv.ParseUint(digits[:length], base, 31); err == nil {
			if most > 2 && base == 16 {
				return append(out, string(rune(code))...), digits[length:]
			}
			return append(out, byte(code)), digits[length:]
		}
	}
	return append(out, '\\'), text
}
