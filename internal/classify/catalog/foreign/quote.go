package foreign

import (
	"strconv"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// backticks names the call that a `command` stands for.
const backticks = "`"

// maxEmbedded bounds the search for the end of code inside a string.
const maxEmbedded = 256

// quote says how to read one string.
type quote struct {
	open         byte // a bracket that nests inside it
	close        string
	escapes      bool // \n and its kin are decoded
	verbatim     bool // a backslash is an ordinary character
	interpolates bool
	oneLine      bool // a newline ends it, which limits the harm of a misread quote
	bare         bool // it ends where a word of Tcl does
}

// quoted reads a string that starts with a quote mark. prefix holds Python's letters before it.
func (l *lexer) quoted(prefix string) {
	mark := l.rest()[:1]
	q := quote{close: mark, escapes: true, oneLine: l.oneLineStrings && mark != "`"}
	if triple := mark + mark + mark; l.stringPrefixes && strings.HasPrefix(l.rest(), triple) {
		q.close, q.oneLine = triple, false
	}
	l.at += len(q.close)
	q.interpolates = oneOf(mark[0], l.interpolating) || strings.ContainsAny(prefix, "fF")
	q.escapes = !strings.ContainsAny(prefix, "rR") && (mark != "'" || l.oneLineStrings)
	if mark == "`" && !l.arrows {
		l.call(backticks, q)
		return
	}
	l.text(q)
}

// call reads a string as the argument of a function.
func (l *lexer) call(function string, q quote) {
	l.emit(name, function)
	level := l.begin("(")
	l.text(q)
	l.finish(level)
}

// text reads the inside of a string: one literal, or a bracket that holds its parts.
func (l *lexer) text(q quote) {
	var part []byte
	level, nested := -1, 0
	for l.at < len(l.src) {
		c := l.src[l.at]
		if q.oneLine && c == '\n' || q.bare && oneOf(c, " \t\r\n;]}") || nested == 0 && l.skip(q.close) {
			break
		}
		switch {
		case c == '\\' && !q.verbatim && l.at+1 < len(l.src):
			part = l.escape(part, q)
		case q.interpolates && l.interpolation == "{" && (l.skip("{{") || l.skip("}}")):
			part = append(part, c)
		case q.interpolates && oneOf(c, "{#$@[") && l.depth < maxDepth && l.startsEmbedded():
			if level < 0 {
				level = l.begin(`"`)
			}
			l.emit(literal, string(part))
			part = part[:0]
			l.embed()
		default:
			if q.open != 0 && c == q.open {
				nested++
			} else if q.open != 0 && c == q.close[0] {
				nested--
			}
			part = append(part, c)
			l.at++
		}
	}
	l.emit(literal, string(part))
	if level >= 0 {
		l.finish(level)
	}
}

func (l *lexer) escape(part []byte, q quote) []byte {
	c := l.src[l.at+1]
	if q.escapes {
		if r, _, tail, err := strconv.UnquoteChar(l.rest(), 0); err == nil {
			l.at = len(l.src) - len(tail)
			return append(part, word.Clean(string(r))...)
		}
	}
	l.at += 2
	switch {
	case q.escapes && c == '\n':
		return part
	case q.escapes && oneOf(c, "'\"`$@/#{["), !l.stringPrefixes && (c == '\\' || oneOf(c, q.close)):
		return append(part, c)
	}
	return append(part, '\\', c)
}

func (l *lexer) startsEmbedded() bool {
	rest := l.rest()
	if l.interpolation != "$" {
		return strings.HasPrefix(rest, l.interpolation)
	}
	variable := len(rest) > 1 && rest[0] != '#' && oneOf(rest[0], l.sigils) && (isLetter(rest[1]) || rest[1] == '{')
	return variable || l.words && rest[0] == '[' || l.embedded && strings.HasPrefix(rest, "{$")
}

// embed reads the code that a string holds at this point, as a bracket.
func (l *lexer) embed() {
	l.depth++
	level := l.begin("(")
	switch {
	case l.interpolation == "${" || l.interpolation == "#{":
		l.at += 2
		l.code('}')
	case oneOf(l.src[l.at], "{["):
		l.subscript()
	default:
		l.at++
		braced := l.skip("{")
		l.emit(name, "$"+l.span(isLetter))
		for l.skip("->") || l.at < len(l.src) && oneOf(l.src[l.at], l.subscripts) {
			if l.span(isLetter) != "" || l.at == len(l.src) || !oneOf(l.src[l.at], l.subscripts) {
				l.emit(hole, word.Unknown)
				break
			}
			l.subscript()
		}
		_ = braced && l.skip("}")
	}
	l.finish(level)
	l.depth--
}

// subscript reads a short bracket inside a string as code. Nothing in it can run past its end.
func (l *lexer) subscript() {
	opener := l.rest()[:1]
	size := strings.IndexByte(l.rest()[:min(len(l.rest()), maxEmbedded)], partner(opener[0]))
	l.at++
	if size < 0 {
		return
	}
	if l.words && opener == "(" {
		opener = "{" // $env(HOME) is written as Perl's $ENV{HOME}
	}
	if l.last().is("(") && opener == "{" {
		opener = "("
	}
	level := l.begin(opener)
	l.within(l.at, l.at+size-1, func() { l.code(0) })
	l.at += size
	l.finish(level)
}

// within reads another part of the text, and comes back.
func (l *lexer) within(from, to int, read func()) {
	src, at, resume := l.src, l.at, l.resume
	l.src, l.at, l.resume = src[:to], from, 0
	l.depth++
	if l.depth < maxDepth {
		read()
	}
	l.depth--
	l.src, l.at, l.resume = src, at, resume
}

func partner(opener byte) byte {
	if i := strings.IndexByte("([{<", opener); i >= 0 {
		return ")]}>"[i]
	}
	return opener
}

// delimiter reads the character that opens a string such as q{...}.
func (l *lexer) delimiter() quote {
	opener := l.src[l.at]
	l.at++
	q := quote{close: string([]byte{partner(opener)})}
	if q.close[0] != opener {
		q.open = opener
	}
	return q
}

// prefixed reads a string that starts with letters: f"...", qq{...}, s/.../.../.
func (l *lexer) prefixed(letters string) bool {
	if l.at == len(l.src) {
		return false
	}
	if l.stringPrefixes && oneOf(l.src[l.at], l.quotes) && strings.Trim(letters, "rRbBfFuU") == "" {
		l.quoted(letters)
		return true
	}
	if l.quoteOperators != "q" || !tool.In(letters, "q qq qw qx qr m s tr y") || l.last().is("- &") && !l.spaced {
		return false
	}
	next := strings.TrimLeft(l.rest(), " \t")
	if next == "" || isLetter(next[0]) || oneOf(next[0], ")};\n\r") || strings.HasPrefix(next, "=>") ||
		next != l.rest() && oneOf(next[0], "#=,") {
		return false
	}
	l.span(isBlank)
	l.quoteLike(letters)
	return true
}

// quoteLike reads the string after one of Perl's quote operators.
func (l *lexer) quoteLike(letters string) {
	q := l.delimiter()
	q.escapes = letters == "qq" || letters == "qx"
	q.interpolates = q.escapes
	switch letters {
	case "q", "qq":
		l.text(q)
	case "qx":
		l.call(backticks, q)
	case "qw":
		l.call("qw", q)
	case "m", "qr":
		l.regex(q)
	default:
		l.discard(q)
		if q.open != 0 {
			if l.span(func(c byte) bool { return isBlank(c) || c == '\n' }); l.at == len(l.src) {
				return
			}
			q = l.delimiter()
		}
		from := l.at
		l.discard(q)
		to := max(from, l.at-1)
		if flags := l.span(isLetter); letters == "s" && strings.Contains(flags, "e") {
			level := l.begin("(")
			l.within(from, to, func() { l.code(0) })
			l.finish(level)
		} else {
			l.emit(pattern, "")
		}
	}
}

func (l *lexer) discard(q quote) {
	l.text(q)
	l.tokens = l.tokens[:len(l.tokens)-1]
}

func (l *lexer) regex(q quote) {
	if !l.oneLineStrings {
		l.discard(q)
	}
	// In JavaScript and awk, a slash in a [class] ends nothing.
	for class := false; l.oneLineStrings && l.at < len(l.src) && l.src[l.at] != '\n' && (class || !l.skip("/")); l.at++ {
		if c := l.src[l.at]; c == '\\' && l.at+1 < len(l.src) {
			l.at++
		} else if c == '[' || c == ']' {
			class = c == '['
		}
	}
	if !l.juxtaposes {
		l.span(isLetter)
	}
	l.emit(pattern, "")
}

// delimited reads a value that starts with an operator's character, if one is here.
func (l *lexer) delimited() bool {
	rest := l.rest()
	switch {
	case rest[0] == '<' && l.skip(l.hereDocuments):
		if l.hereDocument() {
			return true
		}
		l.at -= len(l.hereDocuments)
	case l.quoteOperators == "q" && (strings.HasPrefix(rest, "</") || strings.HasPrefix(rest, "<~")) && l.wantsOperand():
		l.call("glob", l.delimiter())
		return true
	case rest[0] == '/' && l.regexes && l.wantsOperand():
		l.regex(l.delimiter())
		return true
	case rest[0] == '?' && l.quoteOperators == "%" && len(rest) > 1 && oneOf(rest[1], "/'\"([{#`") && l.last().kind == operator && l.wantsOperand():
		l.at += 2
		l.emit(literal, rest[1:2])
		return true
	case rest[0] == '%' && l.quoteOperators == "%" && len(rest) > 2 && l.wantsOperand():
		letters, start := "qq", 1
		if i := strings.IndexByte("QqwWiIxr", rest[1]); i >= 0 {
			letters, start = [...]string{"qq", "q", "qw", "qw", "qw", "qw", "qx", "qr"}[i], 2
		}
		if !isLetter(rest[start]) && !oneOf(rest[start], " =\n") {
			l.at += start
			l.quoteLike(letters)
			return true
		}
	}
	return false
}

func (l *lexer) hereDocument() bool {
	start := l.at
	l.span(func(c byte) bool { return c == '~' || c == '-' })
	spaced := l.span(isBlank) != ""
	mark := l.span(func(c byte) bool { return oneOf(c, "'\"`") })
	label := l.span(func(c byte) bool { return isLetter(c) || mark != "" && c != mark[0] && c != '\n' })
	if label == "" || isDigit(label[0]) || !l.skip(mark) && mark != "" || spaced && (mark == "" || !l.semicolons) && !l.embedded {
		l.at = start
		return false
	}
	from := l.resume
	if from <= l.at {
		line, _, _ := strings.Cut(l.rest(), "\n")
		from = min(l.at+len(line)+1, len(l.src))
	}
	to, resume := from, len(l.src)
	for line := range strings.Lines(l.src[from:]) {
		if after, ok := strings.CutPrefix(strings.TrimSpace(line), label); ok && (after == "" || l.embedded && !isLetter(after[0])) {
			if resume = to + len(line); l.embedded {
				resume = to + strings.Index(line, label) + len(label)
			}
			break
		}
		to += len(line)
	}
	q := quote{escapes: mark != "'", interpolates: mark != "'", verbatim: mark == "'"}
	l.within(from, to, func() {
		if mark == "`" {
			l.call(backticks, q)
		} else {
			l.text(q)
		}
	})
	if l.embedded {
		l.at = resume
	} else {
		l.resume = resume
	}
	return true
}

// longString reads Lua's [[...]].
func (l *lexer) longString() bool {
	if !l.longStrings {
		return false
	}
	equals := l.rest()[1 : len(l.rest())-len(strings.TrimLeft(l.rest()[1:], "="))]
	if !l.skip("[" + equals + "[") {
		return false
	}
	l.text(quote{close: "]" + equals + "]", verbatim: true})
	return true
}
