package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file mends text that the parser accepts but reads otherwise than bash.
// The disagreements that leave the structure intact are settled where the nodes are read.

// mendMisreading rewrites the first such place at or after from. One at a time,
// since what follows it may have been misread too. Where the parse failed, a line
// continuation may be quoted for all one can tell, and is joined only if blindly is set.
func (c *Context) mendMisreading(p parsed, from int, blindly bool) (text string, next int, mended bool) {
	text = p.text
	if !strings.Contains(text, "\\\n") && !strings.Contains(text, "<<") {
		return text, 0, false
	}
	var found *landmarks
	survey := func() *landmarks {
		if found == nil {
			found = surveyOf(p)
		}
		return found
	}
	heredoc := len(text)
	if hasOddDelimiter(text[min(from, len(text)):]) {
		heredoc = survey().oddHeredoc(from, heredoc)
	}
	for at := from; ; at += 2 {
		i := strings.Index(text[min(at, heredoc):heredoc], "\\\n")
		if i < 0 {
			break
		}
		at += i
		start := strings.LastIndexByte(text[:at], '\n') + 1
		line, comment := text[start:at], -1
		if strings.Contains(line, "#") {
			comment = survey().comment(start, at)
		}
		switch {
		case comment >= 0:
			// The parser carries a command on past the comment; on a line by itself there is none to carry.
			if strings.TrimSpace(text[start:comment]) != "" || strings.HasSuffix(text[:start], "\\\n") {
				return text[:at] + " " + text[at+1:], at, true
			}
		case splitsToken(line, text[at+2:]) && !survey().verbatim[at] && (at < survey().parsedTo || blindly):
			return text[:at] + text[at+2:], start, true // The joined line may hold an odd delimiter.
		}
	}
	if heredoc < len(text) {
		if start, end, delimiter := c.delimiterAt(text, heredoc); delimiter != "" {
			return text[:start] + quoteDelimiter(delimiter) + text[end:], start, true
		}
	}
	return text, 0, false
}

func quoteDelimiter(delimiter string) string {
	if strings.Contains(delimiter, "'") {
		return `"` + delimiter + `"`
	}
	return "'" + delimiter + "'"
}

// splitsToken reports whether a line continuation between line and after could
// join an operator, an assignment or the last line of a here-document.
func splitsToken(line, after string) bool {
	if escapes := len(line) - len(strings.TrimRight(line, `\`)); escapes%2 == 1 {
		return false
	}
	line = strings.TrimLeft(line, "\t")
	if line == "" {
		return true
	}
	if after == "" || after[0] == ' ' || after[0] == '\t' {
		return false
	}
	last := line[len(line)-1]
	return !strings.ContainsAny(line, " \t\"'=") || strings.IndexByte("$&|;<>(){[!@*?+=", last) >= 0 ||
		last != ' ' && strings.IndexByte("=(+[<>", after[0]) >= 0 ||
		strings.Contains(line[strings.LastIndexAny(line, " \t")+1:], "$")
}

// hasOddDelimiter is a quick test for a here-document whose delimiter may be quoted only in part, or as $'…'.
func hasOddDelimiter(text string) bool {
	for {
		_, after, ok := strings.Cut(text, "<<")
		if !ok {
			return false
		}
		text = strings.TrimLeft(after, "<- \t")
		delimiter := text
		if end := strings.IndexAny(text, " \t\n;|&<>)"); end >= 0 {
			delimiter = text[:end]
		}
		inner := delimiter
		if len(inner) > 2 && (inner[0] == '\'' || inner[0] == '"') && inner[len(inner)-1] == inner[0] {
			inner = inner[1 : len(inner)-1]
		}
		if !strings.HasPrefix(after, "<") && strings.ContainsAny(inner, `'"`) {
			return true
		}
	}
}

// delimiterAt returns the span and the meaning of the delimiter of the here-document operator at offset.
func (c *Context) delimiterAt(text string, offset int) (start, end int, delimiter string) {
	after := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text[offset:], "0123456789<"), "-"), " \t")
	start = len(text) - len(after)
	for w, err := range c.parser(Bash).WordsSeq(c.reader(after)) {
		if err != nil {
			break
		}
		end = start + int(w.End().Offset())
		for _, part := range w.Parts {
			delimiter += literalOf(part)
		}
		break
	}
	return start, end, delimiter
}

func literalOf(part syntax.WordPart) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, "")
	case *syntax.SglQuoted:
		if part.Dollar {
			return ansiC(part.Value)
		}
		return part.Value
	case *syntax.DblQuoted:
		text := ""
		for _, inner := range part.Parts {
			text += literalOf(inner)
		}
		return text
	}
	return ""
}

// landmarks are the places in a parse that decide what a line continuation means.
type landmarks struct {
	text     string
	parsedTo int
	// hashes are the offsets of each # that is part of a word, and so starts no comment.
	hashes map[int]bool
	// verbatim are the offsets of the backslashes that are only backslashes, at the end of a line.
	verbatim map[int]bool
	heredocs []int // offsets of the operators with odd delimiters
}

// maxTreeDepth bounds a walk down the left spine of a very long list or sum.
const maxTreeDepth = 100_000

func surveyOf(p parsed) *landmarks {
	found := &landmarks{text: p.text, parsedTo: len(p.text), hashes: map[int]bool{}, verbatim: map[int]bool{}}
	depth := 0
	visit := func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if depth++; depth > maxTreeDepth {
			panic(tooDeep)
		}
		found.note(node)
		return true
	}
	for _, stmt := range p.stmts {
		syntax.Walk(stmt, visit)
	}
	if p.err != nil {
		_, rest := p.split()
		found.parsedTo = len(p.text) - len(rest)
		offset, _ := p.failure()
		if p.openHeredoc() && hasOddDelimiter(firstLine(p.text[offset:])) {
			found.heredocs = append(found.heredocs, offset)
		}
		// The error may lie in a document that bash takes as plain text.
		for open := range enclosing(p.text[:offset], "<<") {
			before := p.text[strings.LastIndexByte(p.text[:open], '\n')+1 : open]
			if open >= found.parsedTo && !strings.ContainsAny(before, `'"<`) && hasOddDelimiter(firstLine(p.text[open:])) {
				found.heredocs = append(found.heredocs, open)
			}
		}
	}
	return found
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (l *landmarks) note(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Lit:
		l.mark(l.hashes, node, "#")
	case *syntax.SglQuoted:
		l.mark(l.hashes, node, "#")
		l.mark(l.verbatim, node, "\\\n")
	case *syntax.Redirect:
		if node.Op != syntax.Hdoc && node.Op != syntax.DashHdoc || !quotedDelimiter(node.Word) {
			return
		}
		single, _ := node.Word.Parts[0].(*syntax.SglQuoted)
		double, _ := node.Word.Parts[0].(*syntax.DblQuoted)
		if len(node.Word.Parts) > 1 || single != nil && single.Dollar || double != nil && double.Dollar {
			l.heredocs = append(l.heredocs, int(node.OpPos.Offset()))
		}
		if node.Hdoc != nil {
			l.mark(l.verbatim, node.Hdoc, "\\\n")
		}
	}
}

func quotedDelimiter(delimiter *syntax.Word) bool {
	literal := delimiter.Lit()
	return literal == "" || strings.Contains(literal, `\`)
}

// mark notes each offset within node at which text stands.
func (l *landmarks) mark(offsets map[int]bool, node syntax.Node, text string) {
	at, end := int(node.Pos().Offset()), min(int(node.End().Offset()), len(l.text))
	for ; at < end; at++ {
		i := strings.Index(l.text[at:end], text)
		if i < 0 {
			return
		}
		at += i
		offsets[at] = true
	}
}

// comment returns the offset of the comment on the line from start to end, or -1.
// Where the parse failed there is no tree to ask, and quotes are counted instead.
func (l *landmarks) comment(start, end int) int {
	quotes := 0
	for at := start; at < end; at++ {
		switch c := l.text[at]; {
		case c == '\'' || c == '"':
			quotes++
		case c != '#' || at > start && strings.IndexByte(" \t;&|()", l.text[at-1]) < 0:
		case at < l.parsedTo && !l.hashes[at], at >= l.parsedTo && quotes%2 == 0:
			return at
		}
	}
	return -1
}

// oddHeredoc returns the first odd here-document operator between from and none, or none.
func (l *landmarks) oddHeredoc(from, none int) int {
	for _, offset := range l.heredocs {
		if offset >= from {
			none = min(none, offset)
		}
	}
	return none
}
