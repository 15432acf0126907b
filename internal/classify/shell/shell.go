// Package shell reads shell text and works out the invocations that it would make.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/action"
	"wardsh/internal/classify/word"
)

// MaxText is the most text that one judgement reads in one piece.
const MaxText = 8 << 20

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

func (e *SyntaxError) Error() string { return e.Text }

// Unread returns the finding for running code that is a download or undecodable.
func Unread(code string) (action.Finding, bool) {
	if strings.Contains(code, word.Download) {
		return action.Finding{Action: action.ExecDownload, Reason: "runs a download"}, true
	}
	return action.Finding{}, false
}

// Shell is one running shell.
type Shell struct {
	Invocation
	Invoke func(*Invocation) Stream
}

// Run reads text.
func (s *Shell) Run(text string) (Stream, *SyntaxError) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return Stream{}, &SyntaxError{Text: err.Error(), Incomplete: syntax.IsIncomplete(err)}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var argv []string
			for _, arg := range call.Args {
				argv = append(argv, strings.Trim(text[arg.Pos().Offset():arg.End().Offset()], `'"`))
			}
			s.Invoke(s.Child(argv...))
		}
		return true
	})
	return Stream{}, nil
}
