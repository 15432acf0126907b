package shell

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// Dialect is the grammar by which text is read.
type Dialect uint8

// Bash also serves for the other POSIX shells.
const (
	Bash Dialect = iota
	Zsh
)

// SyntaxError is text that the real shell would reject too.
type SyntaxError struct {
	Line, Column int
	Text         string
	// Incomplete says that more text could mend it.
	Incomplete bool
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("syntax error at line %d, column %d: %s", e.Line, e.Column, e.Text)
}

// source is a piece of text that statements point into.
type source struct {
	text      string
	file      string // the script that it is from, if any
	outermost bool   // it is the text that was submitted
	// pruned says that only the branches which could be taken are read.
	pruned    bool
	firstLine int // how many lines of the script come before it

	counted, lines int // a memo for lineAt
}

func (s *source) slice(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.text))
	return s.text[min(int(node.Pos().Offset()), end):end]
}

// lineAt counts for itself, since the parser gives up on lines past 262,143.
func (s *source) lineAt(offset int) int {
	offset = min(offset, len(s.text))
	if offset < s.counted {
		s.lines -= strings.Count(s.text[offset:s.counted], "\n")
	} else {
		s.lines += strings.Count(s.text[s.counted:offset], "\n")
	}
	s.counted = offset
	return s.firstLine + s.lines + 1
}

// carriageReturn stands in for one while the parser reads: it takes a real one
// for a blank, and bash takes it for a letter.
const carriageReturn = "\uFDE0"

// normalise gives the parser the text as bash would take it.
func normalise(text string) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\x00", ""), "\r", carriageReturn)
}

// restore undoes normalise in a literal.
func restore(literal string) string { return strings.ReplaceAll(literal, carriageReturn, "\r") }

// shallowReader feeds the parser, and stops it before its recursion exhausts the
// stack. Counting brackets instead would also count those that are only data.
// For the same reason it holds the tree to a size by what has been allocated, not by counting words.
type shallowReader struct {
	strings.Reader
	chunks    int
	allocated uint64 // by the time the text proved long
}

const (
	maxParserFrames = 12_000
	readChunk       = 1024
	maxTreeBytes    = 256 << 20
	weighEvery      = 128 // chunks
)

const tooDense Limit = "has a line or compound command of about a million words or more"

func (r *shallowReader) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	if r.Size() > readChunk && runtime.Callers(maxParserFrames, frame[:]) > 0 {
		panic(tooDeep)
	}
	if r.chunks++; r.chunks%weighEvery == 0 {
		r.weigh()
	}
	return r.Reader.Read(buffer[:min(len(buffer), readChunk)])
}

//go:noinline
func (r *shallowReader) weigh() {
	var stats runtime.MemStats // Too large for the frame of every Read.
	runtime.ReadMemStats(&stats)
	if r.allocated == 0 {
		r.allocated = stats.TotalAlloc
	} else if stats.TotalAlloc-r.allocated > maxTreeBytes {
		panic(tooDense)
	}
}

func (c *Context) reader(text string) io.Reader {
	c.Spend(2 + len(text)/16)
	reader := &shallowReader{}
	reader.Reset(text)
	return reader
}

func (c *Context) parser(dialect Dialect) *syntax.Parser {
	if c.parsers[dialect] == nil {
		variant := [...]syntax.LangVariant{Bash: syntax.LangBash, Zsh: syntax.LangZsh}[dialect]
		c.parsers[dialect] = syntax.NewParser(syntax.Variant(variant))
	}
	return c.parsers[dialect]
}

// parsed is the parser's answer to a text: the statements up to the first error, and that error.
type parsed struct {
	text  string
	stmts []*syntax.Stmt
	err   error
}

func (c *Context) parseOnce(text string, dialect Dialect) parsed {
	result := parsed{text: text}
	for stmt, err := range c.parser(dialect).StmtsSeq(c.reader(text)) {
		if err != nil {
			result.err = err
		} else if result.err == nil {
			result.stmts = append(result.stmts, stmt)
		}
	}
	return result
}

// parse reads text as bash would, mending the places where the parser would read it otherwise.
func (c *Context) parse(text string, dialect Dialect) parsed {
	return c.parseMending(text, dialect, false)
}

func (c *Context) parseMending(text string, dialect Dialect, blindly bool) parsed {
	for from := 0; ; {
		result := c.parseOnce(text, dialect)
		var mended bool
		if text, from, mended = c.mendMisreading(result, from, blindly); !mended {
			return result
		}
	}
}

// failure returns where and why the parser gave up.
func (p parsed) failure() (offset int, reason string) {
	if failed, ok := errors.AsType[syntax.ParseError](p.err); ok {
		return min(int(failed.Pos.Offset()), len(p.text)), failed.Text
	}
	if failed, ok := errors.AsType[syntax.LangError](p.err); ok {
		return min(int(failed.Pos.Offset()), len(p.text)), failed.Feature + " is not valid here"
	}
	return len(p.text), p.err.Error()
}

func (p parsed) syntaxError(firstLine int) *SyntaxError {
	offset, reason := p.failure()
	if strings.Contains(p.text, carriageReturn+"\n") {
		reason += " (the text has Windows line ends, CRLF)"
	}
	before := p.text[:offset]
	return &SyntaxError{
		Line:       firstLine + strings.Count(before, "\n") + 1,
		Column:     offset - strings.LastIndexByte(before, '\n'),
		Text:       word.Show(restore(reason)),
		Incomplete: syntax.IsIncomplete(p.err) || p.openHeredoc(),
	}
}

func (p parsed) openHeredoc() bool {
	_, reason := p.failure()
	return strings.HasPrefix(reason, "unclosed here-document")
}

// split parts a failed or unfinished parse at the last statement that begins a line. Those
// before it are whole, with their here-documents; the rest needs another look.
func (p parsed) split() (sound []*syntax.Stmt, rest string) {
	for i := len(p.stmts) - 1; i > 0; i-- {
		start := min(int(p.stmts[i].Pos().Offset()), len(p.text))
		if before := strings.TrimRight(p.text[:start], " \t"); strings.HasSuffix(before, "\n") {
			return p.stmts[:i], p.text[start:]
		}
	}
	return nil, p.text
}
