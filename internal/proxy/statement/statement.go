// Package statement gathers lines, as they arrive, into the statements that a
// shell or database client would run, and has each judged. Its cost is linear in the text.
package statement

import (
	"strings"

	"wardsh/internal/classify"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

// Statement is text that runs as one.
type Statement struct {
	Text   string
	Result classify.Result
	// Inert says that it runs nothing: blank lines and comments.
	Inert bool
	// End is where in Text the last shell command ends, before any comment or
	// here-document. It is 0 when that is not known. Terminated says that it ends in ; or &.
	End        int
	Terminated bool
}

// Reader reads the input of one shell or client.
type Reader struct {
	Session *classify.Session
	Dialect shell.Dialect

	text  strings.Builder
	parse *shellParse
	// retries counts the times that the judge found text incomplete, the last time at retryLength.
	retries, retryLength int
	sql                  sqlScanner
	judged               int // how much of text a SQL session has had
}

// Add takes a line with its newline. It reports whether that completes a statement.
func (r *Reader) Add(line string) (Statement, bool) {
	r.text.WriteString(line)
	switch {
	case r.text.Len() > shell.MaxText: // the judge refuses it
		return r.Flush(), true
	case r.Session.Language == tool.Shell:
		return r.addShell(line)
	case r.Session.Language == tool.SQL:
		return r.addSQL(line)
	}
	return r.Flush(), true
}

// Pending returns the text of the unfinished statement.
func (r *Reader) Pending() string { return r.text.String() }

// Flush judges what is pending as it stands, for the end of the input.
func (r *Reader) Flush() Statement {
	text, judged := r.Pending(), r.judged
	r.Reset()
	if strings.TrimSpace(text) == "" {
		return Statement{Text: text, Inert: true}
	}
	result := r.Session.Text(text[judged:])
	// The end of the input also ends a here-document or a continued line.
	if result.Syntax != nil && result.Syntax.Incomplete && classify.Text(classify.Scene{Dialect: r.Dialect}, text).Syntax == nil {
		result = r.Session.Text("command eval " + Quote(text))
	}
	return Statement{Text: text, Result: result}
}

// Chdir tells the session where its shell has been seen to be.
func (r *Reader) Chdir(dir string) { r.Session.Text("command cd -- " + Quote(dir)) }

// Quote returns text as one shell word.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Reset forgets the unfinished statement.
func (r *Reader) Reset() {
	if r.parse != nil {
		r.parse.stop()
	}
	*r = Reader{Session: r.Session, Dialect: r.Dialect}
}

func (r *Reader) addShell(line string) (Statement, bool) {
	if r.parse == nil {
		r.parse = newShellParse(r.Dialect)
	}
	if !r.parse.add(line) {
		return Statement{}, false
	}
	s := Statement{Text: r.Pending()}
	parsed := r.parse.err == nil && r.retries == 0
	if parsed && len(r.parse.stmts) == 0 && isComment(s.Text) {
		r.Reset()
		s.Inert = true
		return s, true
	}
	// Where the parser gave up, only the judge can tell when the statement is whole. Asking
	// it after every line would be quadratic, so on long text it is asked ever more rarely.
	const everyLineUpTo = 200
	if !parsed && (isContinued(line) || r.retries > everyLineUpTo && len(s.Text) < r.retryLength+r.retryLength/8) {
		return Statement{}, false
	}
	if s.Result = r.Session.Text(s.Text); s.Result.Syntax != nil && s.Result.Syntax.Incomplete {
		r.retries, r.retryLength = r.retries+1, len(s.Text)
		return Statement{}, false
	}
	if parsed && len(r.parse.stmts) > 0 {
		s.End, s.Terminated = commandEnd(r.parse.stmts[len(r.parse.stmts)-1])
	}
	r.Reset()
	return s, true
}

// isComment reports whether text is one line that no shell would run.
func isComment(text string) bool {
	line, rest, _ := strings.Cut(strings.TrimLeft(text, " \t"), "\n")
	return rest == "" && (line == "" || line[0] == '#')
}

func isContinued(line string) bool {
	line = strings.TrimSuffix(line, "\n")
	return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}

// addSQL gives the session each piece of text once: it keeps its own place in the statement.
func (r *Reader) addSQL(line string) (Statement, bool) {
	end, complete := r.sql.scan(line)
	// The client may see an end where the scanner sees a string.
	if !complete && !strings.ContainsAny(line, `;\`) {
		return Statement{}, false
	}
	all := r.Pending()
	result := r.Session.Text(all[r.judged:])
	if r.judged = len(all); len(result.Findings) > 0 {
		end = len(line)
	} else if !complete {
		return Statement{}, false
	}
	r.text.Reset()
	r.judged, _ = r.text.WriteString(line[end:])
	return Statement{Text: all[:len(all)-len(line)+end], Result: result}, true
}

// Abandon forgets the unfinished statement, as its reader has.
func (r *Reader) Abandon() {
	if r.Reset(); r.Session.Language == tool.SQL {
		r.Session.Text(tool.Interrupt)
	}
}

// Probe judges text that may or may not have been entered.
func (r *Reader) Probe(text string) classify.Result {
	if r.Session.Language != tool.SQL {
		return r.Session.Text(text)
	}
	if r.Pending() != "" || r.sql != (sqlScanner{}) {
		return classify.Result{}
	}
	defer r.Abandon()
	return r.Session.Text(text + "\n")
}
