package terminal

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"wardsh/internal/classify"
	"wardsh/internal/proxy/hook"
	"wardsh/internal/proxy/screen"
	"wardsh/internal/proxy/statement"
)

// readings returns the texts that bash's command may have. The history has it
// exactly, unless it has skipped it; then the screen and the keys have to tell.
func (s *session) readings(m *hook.Message) (readings []string) {
	h := &s.hooked
	if m.PID != h.pid || h.screenJudged != "" && h.asked > 0 {
		// No prompt was announced, so the entry may be an old one.
		first, _, _ := strings.Cut(h.screenJudged, " ")
		if m.History == h.entry || first == "" || !strings.Contains(m.Command(), first) && !strings.ContainsAny(h.screenJudged, "!^") {
			return nil
		}
		return []string{m.Command()}
	}
	if h.asked == 0 { // several commands may come of one paste, and their output will follow
		h.shown = s.screen.SinceMark()
		// Before 5.1, bash announces a prompt between them, and shows none.
		if h.previous.asked > 0 && len(h.typed) == 0 && strings.TrimSpace(strings.Join(h.shown.Lines, "")) == "" {
			h.submission = h.previous
		}
	}
	// A new entry is the command, unless another hook has loaded it or it is one line of several.
	if m.History != h.entry && m.History != "" {
		if readings = []string{m.Command()}; !h.filtered || h.asked == 0 && bytes.HasPrefix(h.typed[:h.exact], []byte(m.Command()+"\n")) {
			return readings
		}
	}
	if h.screenJudged != "" {
		return readings
	}
	if h.statements == nil {
		var rest string
		if h.statements, rest = splitStatements(s.shownText(m), math.MaxInt); rest != "" {
			h.statements = append(h.statements, rest)
		}
	}
	if h.asked >= len(h.typedStatements) { // a long paste may follow, so only about as many as are needed
		var rest string
		if h.typedStatements, rest = splitStatements(string(h.typed[:h.exact]), 2*h.asked+1); rest != "" && h.typedAll {
			h.typedStatements = append(h.typedStatements, rest)
		}
	}
	if h.asked < len(h.typedStatements) {
		typed := h.typedStatements[h.asked]
		// With no editor the keys are the line, and the screen has their echo in any order.
		if readings = append(readings, typed); !h.editing && !strings.ContainsAny(typed, "!^") {
			return readings
		}
	}
	if len(h.statements) == 0 {
		if len(readings) == 0 { // it was recalled, and so is left out as a repeat
			return []string{m.Command()}
		}
		return readings
	}
	// What follows is the rest of a paste, the echo of type-ahead, or a history expansion that bash has printed.
	rest := h.statements[min(h.asked, len(h.statements)-1):]
	switch command := rest[0]; {
	case m.History == h.entry && (strings.Contains(command, "!") || strings.HasPrefix(command, "^")):
		const nearby = 8
		if h.asked > 0 {
			view := s.screen.SinceMark()
			return append(readings, command, view.Lines[max(0, view.Row-1)])
		}
		return append(readings, rest[:min(len(rest), nearby)]...)
	case len(readings) > 0 && squeeze(command) == squeeze(readings[len(readings)-1]):
		return readings
	}
	return append(readings, rest[0])
}

// squeeze drops what differs between a command and its history entry.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r == ';' {
			return -1
		}
		return r
	}, text)
}

// shownText returns what stood on the screen after the prompt when bash first asked.
func (s *session) shownText(m *hook.Message) string {
	view := s.hooked.shown
	lines := slices.Clone(view.Lines[:view.Row+1])
	for len(lines) > 1 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	prompt := view.Anchor
	if !looksLikePrompt(prompt) {
		prompt = screen.LastLine(m.ShownPrompt())
	}
	for i, line := range lines {
		for whole := range strings.Lines(string(s.hooked.typed) + m.Command()) {
			if whole = strings.TrimSuffix(whole, "\n"); scrolledSideways(line, whole) {
				if lines[i] = m.PS2 + whole; i == 0 {
					lines[i] = prompt + whole
				}
				break
			}
		}
	}
	first, line := findCommand(lines, prompt)
	if line.prefix == "" { // no prompt was found, so any line may be the command
		first, line.text = 0, lines[0]
	}
	command := []string{line.text}
	for _, more := range lines[first+1:] {
		command = append(command, strings.TrimPrefix(more+" ", m.PS2))
		command[len(command)-1] = strings.TrimSuffix(command[len(command)-1], " ")
	}
	return strings.TrimSpace(strings.Join(command, "\n"))
}

// splitStatements returns the first statements of text, and one that is left unfinished.
func splitStatements(text string, most int) (statements []string, rest string) {
	reader := statement.Reader{Session: classify.NewSession(classify.Scene{})}
	defer reader.Reset()
	for line := range strings.Lines(text + "\n") {
		if s, complete := reader.Add(line); complete && !s.Inert {
			if statements = append(statements, s.Text); len(statements) == most {
				break
			}
		}
	}
	return statements, strings.TrimSpace(reader.Pending())
}
