package shell

import (
	"iter"
	"os/exec"
	"slices"
	"strings"

	"wardsh/internal/classify/word"
)

// This file deals with text that the parser rejects, though the real shell may not.

// maxRepairs bounds how many separate gaps are bridged in one text.
const maxRepairs = 64

// repair rewrites valid bash that the parser has no grammar for, into text that
// runs the same commands. It returns the parse that got furthest.
func (c *Context) repair(p parsed, dialect Dialect, atEnd bool) parsed {
	for range maxRepairs {
		if p.err == nil {
			break
		}
		next, improved := c.repairOnce(p, dialect, atEnd)
		if !improved {
			break
		}
		p = next
	}
	return p
}

// repairOnce returns the first rewriting of p whose parse gets further.
func (c *Context) repairOnce(p parsed, dialect Dialect, atEnd bool) (next parsed, improved bool) {
	offset, _ := p.failure()
	unread := func(rest string) int { return len(rest) - 2*strings.Count(rest, "\\\n") }
	further := func() bool {
		if next.err == nil {
			return true
		}
		// Compared from the end, since a repair changes the length before the error.
		at, _ := next.failure()
		return unread(next.text[at:]) < unread(p.text[offset:])
	}
	joined := p
	if strings.Contains(p.text, "\\\n") {
		if joined = c.parseMending(p.text, dialect, true); joined.err == nil {
			return joined, true
		}
	}
	for _, candidate := range c.repairsAt(p, offset, dialect, atEnd) {
		if next = c.parse(candidate, dialect); further() {
			return next, true
		}
	}
	next = joined
	return next, further()
}

func (c *Context) repairsAt(p parsed, offset int, dialect Dialect, atEnd bool) (candidates []string) {
	text := p.text
	replace := func(start, end int, with string) { candidates = append(candidates, text[:start]+with+text[end:]) }
	if p.openHeredoc() {
		_, end, delimiter := c.delimiterAt(text, offset)
		// Inside $( ), bash lets the closing parenthesis follow the delimiter.
		if i := max(strings.Index(text[end:], "\n"+delimiter+")"), strings.Index(text[end:], "\n"+delimiter+" )")); i >= 0 && delimiter != "" {
			at := end + i + 1 + len(delimiter)
			replace(at, at, "\n")
		} else if atEnd {
			replace(len(text), len(text), "\n"+delimiter+"\n")
		}
		return candidates
	}
	lineStart := strings.LastIndexByte(text[:offset], '\n') + 1
	lineEnd := offset + len(firstLine(text[offset:]))
	if loop, ok := shortLoop(text[offset:lineEnd]); ok && dialect == Zsh {
		replace(offset, lineEnd, loop)
	}
	upTo := min(offset+len("$(("), lineEnd)
	for open := range enclosing(text[:upTo], "((") {
		inner, outer := closing(text, open+1), closing(text, open)
		switch {
		case outer < offset:
			// The ) of a case pattern has upset the count; the last pair on the line is the best guess.
			if end := strings.LastIndex(text[:lineEnd], "))"); end > offset && open > 0 && text[open-1] == '$' &&
				strings.Contains(text[open:max(open, outer)], "case ") {
				replace(open-1, end+2, opaque(text[open+2:end]))
			}
		case outer != inner+1:
			replace(open+1, open+1, " ") // two subshells, not arithmetic
		case open > 0 && text[open-1] == '$':
			replace(open-1, outer+1, opaque(text[open+2:inner]))
		default:
			replace(open, outer+1, ": "+opaque(text[open+2:inner]))
		}
	}
	for open := range enclosing(text[:upTo], "$[") {
		if end := closing(text, open+1); end >= offset {
			replace(open, end+1, opaque(text[open+2:end]))
		}
	}
	if open := strings.LastIndexByte(text[lineStart:min(offset+1, lineEnd)], '['); open >= 0 {
		open += lineStart
		if end := closing(text, open); end >= offset && !strings.Contains(text[open:end], `"`) {
			replace(open+1, end, `"`+text[open+1:end]+`"`) // the key of an associative array
		}
	}
	for open := range enclosing(text[:upTo], "${") {
		if end := closing(text, open+1); end >= offset {
			replace(open, end+1, opaque(text[open+2:end])) // bash finds a bad substitution only when it runs it
		}
	}
	if bang := strings.LastIndex(text[lineStart:min(offset+2, lineEnd)], "! "); bang >= 0 {
		// Two cancel out. One alone follows time, whose status is not relied on.
		from, to := lineStart+bang, lineStart+bang+1
		if before := strings.TrimRight(text[lineStart:from], " "); strings.HasSuffix(before, "!") {
			from = lineStart + len(before) - 1
		} else if after := strings.TrimLeft(text[to:lineEnd], " "); strings.HasPrefix(after, "! ") {
			to = lineEnd - len(after) + 1
		}
		replace(from, to, " ")
	}
	if let := strings.LastIndex(text[lineStart:min(offset+len("let "), lineEnd)], "let "); let >= 0 {
		replace(lineStart+let, lineStart+let, `\`)
	}
	if tick := strings.LastIndexByte(text[:min(offset+1, len(text))], '`'); tick >= 0 {
		// Bash reads what is between backquotes only when it runs it.
		if strings.Count(text[:tick], "`")%2 == 1 {
			tick = strings.LastIndexByte(text[:tick], '`')
		}
		if length := strings.IndexByte(text[tick+1:], '`'); length >= 0 && !strings.HasPrefix(text[tick:], "`eval '") {
			replace(tick, tick+length+2, "$(eval "+word.Quote(unescape(text[tick+1:tick+1+length], "$`\\"))+")")
		}
	}
	return candidates
}

// enclosing yields the offsets of the last few openers in text, nearest first.
func enclosing(text, opener string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for range 3 {
			open := strings.LastIndex(text, opener)
			if open < 0 || !yield(open) {
				return
			}
			text = text[:open]
		}
	}
}

// opaque returns a word of unknown value that still makes the substitutions in text, as a subscript does.
func opaque(text string) string {
	return `${RANDOM[$'` + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace(text) + `']}`
}

// closing returns the offset of the bracket that closes the one at open, or -1.
func closing(text string, open int) int {
	opener := text[open]
	closer := ")]}"[strings.IndexByte("([{", opener)]
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// beyondDoubt reports whether a failure is one on which the parser and bash never differ: an open
// quote or a redirection to nothing, in one line with none of the constructs that they read differently.
func (p parsed) beyondDoubt() bool {
	if p.err == nil || strings.ContainsAny(strings.TrimSuffix(p.text, "\n"), "\n`#[") {
		return false
	}
	_, reason := p.failure()
	return (strings.Contains(reason, "without closing quote") || strings.HasSuffix(reason, "must be followed by a word")) &&
		!slices.ContainsFunc([]string{"$(", "${", "((", "<<", "<(", ">(", "let "}, func(odd string) bool { return strings.Contains(p.text, odd) })
}

// secondOpinion is what asking the real shell costs.
const secondOpinion = 20_000

// accepts asks the real shell whether text is valid, without running any of it.
// With no shell to ask, the parser's word stands.
func (c *Context) accepts(text string, dialect Dialect) bool {
	_, ok := c.askShell(text, dialect, "-n")
	return ok
}

// reprint returns text as bash prints it back, in the plainest syntax. Before
// version 5 it cannot. If it meets an error, what came before is still printed.
func (c *Context) reprint(text string) (plain string, ok bool) {
	plain, ok = c.askShell(text, Bash, "--pretty-print")
	// It prints the default name, which before a simple command would be read as the program.
	return strings.ReplaceAll(plain, "coproc COPROC ", "coproc "), ok
}

func (c *Context) askShell(text string, dialect Dialect, mode string) (output string, ok bool) {
	c.asking += secondOpinion
	c.Spend(secondOpinion + len(text)/16)
	// Only the system's folders: the caller's PATH may lead to wardsh, or to the text's own files.
	name, args := "bash", []string{mode, "-O", "extglob", "/dev/stdin"}
	if dialect == Zsh {
		name, args = "zsh", []string{"-f", mode, "/dev/stdin"}
	}
	for _, folder := range [...]string{"/opt/homebrew/bin/", "/usr/local/bin/", "/bin/", "/usr/bin/", "/run/current-system/sw/bin/"} {
		if program, err := exec.LookPath(folder + name); err == nil {
			command := exec.Command(program, args...)
			// An empty environment, since even these modes would run BASH_ENV.
			command.Env, command.Dir, command.Stdin = []string{}, "/", strings.NewReader(restore(text))
			printed, err := command.Output()
			return normalise(string(printed)), err == nil
		}
	}
	return "", false
}
