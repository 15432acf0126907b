package database

import "strings"

// dialect says how a language quotes and comments.
type dialect uint8

const (
	postgres dialect = iota
	mysql
	standard   // SQLite, SQL Server, Cassandra
	javascript // near enough for Ruby, PHP and Python one-liners too
)

type tokenKind uint8

const (
	bare    tokenKind = iota + 1 // a keyword or a plain name
	quoted                       // a name in quotes
	literal                      // a string
	symbol                       // any other character
)

type token struct {
	kind tokenKind
	text string
}

// lexer cuts text into tokens in one pass, and drops comments. A string or a
// comment may stay open from one piece of text to the next.
type lexer struct {
	dialect dialect
	text    string

	open     tokenKind // what closer would end
	closer   string
	escapes  bool // a backslash hides the next character
	comments int  // how many /* are open
}

// next returns the next token, or false at the end of the text.
func (l *lexer) next() (token, bool) {
	for l.text != "" {
		switch b := l.text[0]; {
		case l.comments > 0:
			l.skipComment()
		case l.closer != "":
			return l.rest(), true
		case b <= ' ':
			l.text = l.text[1:]
		case l.atLineComment():
			l.line()
		case l.dialect == mysql && (l.take("/*!") || l.take("/*M!")): // MySQL runs what is in these
			l.text = strings.TrimLeft(l.text, "0123456789")
		case l.dialect == mysql && l.take("*/"):
		case l.take("/*"):
			l.comments = 1
		case l.opensQuote():
		default:
			size, kind := 1, symbol
			if isNameByte(b) {
				for kind = bare; size < len(l.text) && (isNameByte(l.text[size]) || l.text[size] == '$' && l.dialect == postgres); {
					size++
				}
			}
			t := token{kind, l.text[:size]}
			l.text = l.text[size:]
			return t, true
		}
	}
	return token{}, false
}

func isNameByte(b byte) bool {
	return b == '_' || b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func (l *lexer) take(prefix string) (ok bool) {
	l.text, ok = strings.CutPrefix(l.text, prefix)
	return ok
}

// line takes the rest of the current line.
func (l *lexer) line() (line string) {
	line, l.text, _ = strings.Cut(l.text, "\n")
	return strings.TrimSpace(line)
}

// until takes the text before the first of the characters, or all of it.
func (l *lexer) until(characters string) (text string) {
	end := strings.IndexAny(l.text, characters)
	if end < 0 {
		end = len(l.text)
	}
	text, l.text = l.text[:end], l.text[end:]
	return text
}

// argument takes the name that fills the rest of the line or statement.
func (l *lexer) argument() string { return strings.Trim(l.until(";\n"), " \t\r`'\"[]") }

func (l *lexer) atLineComment() bool {
	dashes := strings.HasPrefix(l.text, "--")
	switch l.dialect {
	case mysql:
		return l.text[0] == '#' || dashes && (len(l.text) == 2 || l.text[2] <= ' ')
	case javascript:
		return l.text[0] == '#' || strings.HasPrefix(l.text, "//")
	default:
		return dashes
	}
}

func (l *lexer) skipComment() {
	switch {
	case l.take("*/"):
		l.comments--
	case l.dialect == postgres && l.take("/*"):
		l.comments++
	default:
		l.text = l.text[1:]
	}
}

// maxTag is the longest tag of a dollar quote, as of any name in PostgreSQL.
const maxTag = 64

func (l *lexer) opensQuote() bool {
	l.open, l.escapes = literal, l.dialect == mysql || l.dialect == javascript
	switch b := l.text[0]; {
	case l.dialect == postgres && (l.take("E'") || l.take("e'")):
		l.closer, l.escapes = "'", true
		return true
	case l.dialect == postgres && b == '$':
		end := 1
		for end < min(len(l.text), maxTag) && isNameByte(l.text[end]) {
			end++
		}
		if end == len(l.text) || l.text[end] != '$' || l.text[1] >= '0' && l.text[1] <= '9' {
			return false
		}
		l.closer = l.text[:end+1]
	case b == '\'' || b == '"' && l.escapes || b == '`' && l.dialect == javascript:
		l.closer = l.text[:1]
	case b == '"' || b == '`' && l.dialect != postgres:
		l.open, l.closer, l.escapes = quoted, l.text[:1], false
	default:
		return false
	}
	l.text = l.text[len(l.closer):]
	return true
}

// rest returns what is left of an open string or quoted name.
func (l *lexer) rest() token {
	text, closer := l.text, l.closer
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && l.escapes:
			i++
		case len(closer) == 1 && text[i] == closer[0] && strings.HasPrefix(text[i+1:], closer):
			i++
		case strings.HasPrefix(text[i:], closer):
			l.text, l.closer = text[i+len(closer):], ""
			if len(closer) == 1 {
				return token{l.open, strings.ReplaceAll(text[:i], closer+closer, closer)}
			}
			return token{l.open, text[:i]}
		}
	}
	l.text = ""
	return token{l.open, text}
}
