package foreign

import (
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

type tokenKind uint8

const (
	nothing  tokenKind = iota // past the end
	name                      // a variable or function
	literal                   // a string or number, with its value in text
	pattern                   // a regular expression
	hole                      // code that the shell could not know
	operator                  // also keywords, separators, newlines and closing brackets
	bracket                   // an opening bracket that is closed; `"` opens a string made of parts
)

type token struct {
	text   string
	close  int32  // of a bracket, the index of its partner
	indent uint16 // of the token's line
	kind   tokenKind
	spaced bool
}

func (t token) is(operators string) bool {
	return t.kind == operator && (t.text == "\n" && strings.HasPrefix(operators, "\n") || t.text != "\n" && tool.In(t.text, operators))
}

func (t token) opens(with string) bool { return t.kind == bracket && t.text == with }

// lexer turns text into tokens in one pass. It accepts anything.
type lexer struct {
	*language
	src    string
	at     int
	tokens []token
	open   []int // the brackets that are not closed yet
	indent uint16
	spaced bool
	depth  int
	// resume is where code goes on after this line, when here-documents follow it.
	resume int
}

func tokenize(lang *language, src string) []token {
	l := lexer{language: lang, src: src, tokens: make([]token, 0, len(src)/6+8)}
	if lang.embedded {
		l.skipMarkup()
	}
	l.code(0)
	return l.tokens
}

func (l *lexer) rest() string { return l.src[l.at:] }

func (l *lexer) last() token {
	if len(l.tokens) == 0 {
		return token{kind: operator, text: "\n"}
	}
	return l.tokens[len(l.tokens)-1]
}

func (l *lexer) emit(kind tokenKind, text string) {
	l.tokens = append(l.tokens, token{text: text, kind: kind, indent: l.indent, spaced: l.spaced})
	l.spaced = false
}

// begin emits a bracket, which stays an operator unless it is closed.
func (l *lexer) begin(text string) int {
	l.open = append(l.open, len(l.tokens))
	l.emit(operator, text)
	return len(l.open) - 1
}

// finish closes the bracket at this level, and forgets those left open inside it.
func (l *lexer) finish(level int) {
	opener := &l.tokens[l.open[level]]
	opener.kind, opener.close = bracket, int32(len(l.tokens))
	l.open = l.open[:level]
	l.emit(operator, ")")
}

// skipTo moves to the next marker, or to the end, and returns the text passed over.
func (l *lexer) skipTo(marker string) string {
	passed, _, _ := strings.Cut(l.rest(), marker)
	l.at += len(passed)
	return passed
}

func (l *lexer) skip(prefix string) bool {
	found := prefix != "" && strings.HasPrefix(l.rest(), prefix)
	if found {
		l.at += len(prefix)
	}
	return found
}

func (l *lexer) span(accept func(byte) bool) string {
	start := l.at
	for l.at < len(l.src) && accept(l.src[l.at]) {
		l.at++
	}
	return l.src[start:l.at]
}

func isBlank(c byte) bool  { return c == ' ' || c == '\t' || c == '\r' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || isDigit(c) }
func oneOf(c byte, set string) bool {
	return strings.IndexByte(set, c) >= 0
}

func (l *lexer) skipMarkup() {
	l.skipTo("<?")
	_ = l.skip("<?php") || l.skip("<?")
}

// code reads tokens up to the end, or past a closer that matches no bracket of its own.
func (l *lexer) code(closer byte) {
	floor := len(l.open)
	for l.at < len(l.src) {
		switch c := l.src[l.at]; {
		case isBlank(c) || l.skip("\\\n") || l.skip("\\\r\n"):
			l.span(isBlank)
			l.spaced = true
		case c == '\n':
			l.newline()
		case l.comment():
		case l.embedded && l.skip("?>"):
			l.emit(operator, ";")
			l.skipMarkup()
		case c == '[' && l.longString():
		case l.words && oneOf(c, "()"):
			l.bareWord()
		case oneOf(c, "([{"):
			l.begin(l.rest()[:1])
			l.at++
		case oneOf(c, ")]}"):
			l.at++
			if !l.closeBracket(c, floor) && c == closer {
				return
			}
		case oneOf(c, l.quotes):
			l.quoted("")
		case c >= 0x80 && word.HasHole(l.rest()[:min(len(l.rest()), len(word.Unknown))]):
			l.emit(hole, l.rest()[:len(word.Unknown)])
			l.at += len(word.Unknown)
		case l.words && c != ';':
			l.bareWord()
		case isLetter(c) || oneOf(c, l.sigils):
			l.word()
		case !l.delimited():
			l.operator()
		}
	}
}

func (l *lexer) closeBracket(c byte, floor int) bool {
	// Looking a little way down gets over a bracket that was misread.
	for level := len(l.open) - 1; level >= max(floor, len(l.open)-3); level-- {
		if l.tokens[l.open[level]].text[0] == "([{"[strings.IndexByte(")]}", c)] {
			l.finish(level)
			return true
		}
	}
	return false
}

func (l *lexer) newline() {
	l.at = min(max(l.at+1, l.resume), len(l.src))
	if l.documentation != "" && strings.HasPrefix(l.rest(), "=") && len(l.rest()) > 1 && isLetter(l.rest()[1]) {
		l.skipTo(l.documentation)
		l.skip(l.documentation)
	}
	inside := ""
	if len(l.open) > 0 {
		inside = l.tokens[l.open[len(l.open)-1]].text
	}
	joined := l.semicolons || !l.words && (inside == "(" || inside == "[" || inside == "{" && l.keywordArguments)
	if !joined && !l.last().is("\n , + = . .. && || ? & =>") {
		l.emit(operator, "\n")
	}
	l.indent, l.spaced = uint16(len(l.span(isBlank))), true
}

func (l *lexer) comment() bool {
	if l.words && !l.last().is("\n ; {") {
		return false
	}
	for _, comment := range l.comments {
		if l.src[l.at] == comment.open[0] && l.skip(comment.open) {
			l.skipTo(comment.close)
			if comment.close != "\n" {
				l.skip(comment.close)
			}
			return true
		}
	}
	return false
}

func (l *lexer) word() {
	start := l.at
	l.at++
	sigil := !isLetter(l.src[start])
	if sigil && l.punctuationVariables && l.at < len(l.src) && oneOf(l.src[l.at], "#'\"`/") {
		l.at++
	}
	l.span(isLetter)
	text, previous := l.src[start:l.at], l.last()
	switch {
	case isDigit(text[0]):
		l.emit(literal, text)
	case text == "$" && l.arrows && strings.HasPrefix(l.rest(), "`"):
		l.emit(name, backticks)
	case sigil && text[0] == '@':
		l.emit(name, "$"+text[1:])
	case sigil || previous.is(l.members):
		l.emit(name, text)
	case len(text) <= 2 && l.prefixed(text):
	case text == "__END__" || text == "__DATA__":
		l.at = len(l.src)
	case tool.In(text, l.noise):
	case tool.In(text, l.keywords) && (text != "import" || !strings.HasPrefix(l.rest(), "(")):
		l.emit(operator, text)
	default:
		l.emit(name, text)
	}
}

// bareWord reads a word of Tcl, which is a command's name or else a string.
func (l *lexer) bareWord() {
	if !l.last().is("\n ; { [") {
		l.text(quote{escapes: true, interpolates: true, bare: true})
		return
	}
	start := l.at
	l.at++
	l.span(isLetter)
	l.emit(name, l.src[start:l.at])
}

func (l *lexer) operator() {
	size := 1
	for n := 2; n <= min(3, len(l.rest())) && !isLetter(l.src[l.at+n-1]); n++ {
		if tool.In(l.rest()[:n], "== === != !== =~ !~ <= >= => -> :: .. ... ?. ?? || |& && += -= .= /= *= := << >> ++ -- // ||=") {
			size = n
		}
	}
	text := l.rest()[:size]
	l.at += size
	if len(l.tokens) > 0 && l.last().is("\n") && tool.In(text, l.members) {
		l.tokens = l.tokens[:len(l.tokens)-1]
	}
	l.emit(operator, text)
}

// wantsOperand reports whether a value, rather than an operator, is likely to come next.
func (l *lexer) wantsOperand() bool {
	previous := l.last()
	if previous.kind == operator {
		return !previous.is(") ++ --")
	}
	// In "split /,/" the space before and none after tell a call from a division.
	called := previous.kind == name && previous.text[0] != '$' && l.bareCalls == everything
	return called && (tool.In(previous.text, "split grep") || l.spaced && len(l.rest()) > 1 && !oneOf(l.rest()[1], " =\n"))
}
