package statement

import (
	"errors"
	"io"
	"iter"
	"runtime"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/shell"
)

// shellParse is a parser that is suspended between lines.
type shellParse struct {
	stmts []*syntax.Stmt
	err   error

	unread string
	wait   func(struct{}) bool
	resume func() (struct{}, bool)
	stop   func()
}

func newShellParse(dialect shell.Dialect) *shellParse {
	variant := syntax.LangBash
	if dialect == shell.Zsh {
		variant = syntax.LangZsh
	}
	p := &shellParse{}
	p.resume, p.stop = iter.Pull(func(wait func(struct{}) bool) {
		defer func() {
			if recover() != nil {
				p.err = errors.New("the parser failed")
			}
		}()
		p.wait = wait
		parser := syntax.NewParser(syntax.Variant(variant))
		for stmts, err := range parser.InteractiveSeq(p) {
			if err != nil || !parser.Incomplete() {
				p.stmts, p.err, p.wait = stmts, err, nil
				return
			}
		}
	})
	return p
}

// add reports whether the parser has come to the statement's end, or to an error.
func (p *shellParse) add(line string) (done bool) {
	p.unread = line
	_, waiting := p.resume()
	return !waiting
}

// Read serves the parser, and suspends it when the lines run out.
func (p *shellParse) Read(buffer []byte) (int, error) {
	// The parser recurses without limit, and a stack overflow cannot be recovered from.
	const maxFrames = 4000
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errors.New("nested too deeply")
	}
	for p.unread == "" {
		if p.wait == nil || !p.wait(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(buffer, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// commandEnd is stmt.End without the bodies of here-documents.
func commandEnd(stmt *syntax.Stmt) (end int, terminated bool) {
	if stmt.Semicolon.IsValid() {
		return int(stmt.End().Offset()), true
	}
	var inner *syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		inner = cmd.Y
	case *syntax.FuncDecl:
		inner = cmd.Body
	case *syntax.TimeClause:
		inner = cmd.Stmt
	case *syntax.CoprocClause:
		inner = cmd.Stmt
	default:
		end = int(cmd.End().Offset())
	}
	if inner != nil {
		end, terminated = commandEnd(inner)
	}
	for _, redirect := range stmt.Redirs {
		end = max(end, int(redirect.Word.End().Offset()))
	}
	return end, terminated
}
