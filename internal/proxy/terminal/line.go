package terminal

import (
	"strings"
	"time"
	"unicode/utf8"

	"wardsh/internal/proxy/process"
	"wardsh/internal/proxy/screen"
)

// quiet is how long a pause in the output must be to count as its end.
const quiet = 25 * time.Millisecond

// shownLine is a line as the screen shows it.
type shownLine struct {
	prefix string // the prompt, or whatever else stands before the text
	text   string
	// others are further readings, where the text's start or end is in doubt.
	others []string
	// unseen says that the text was typed but has not appeared.
	unseen bool
}

// readLine returns the line at the cursor, once the echo has caught up with the keys.
func (s *session) readLine(who *occupant, at *level, now time.Time) (line shownLine, ok bool) {
	t, view := &s.typing, s.screen.CursorLine()
	typed, before := string(t.text), view.Before()
	if !t.edited && typed != "" {
		if prefix, ok := strings.CutSuffix(before, typed); ok && t.echoed > 0 {
			line = shownLine{prefix: prefix, text: typed}
			// The editor may have begun the line itself, as after Ctrl-O.
			if whole, ok := afterPrompt(view.Line()); ok && len(whole) > len(typed) && lastRune(prefix) != '>' && !looksLikePrompt(prefix) {
				line.others = []string{whole}
			}
			return line, true
		}
	}

	// A key's effect may be none, so only time can tell that it has had it.
	silence, sinceKey := now.Sub(s.lastOutput), now.Sub(t.lastKey)
	settled := silence > quiet || now.Sub(s.gate.heldSince) > time.Second
	patience := time.Second
	if t.completed {
		patience = longestEcho
	}
	if who.isShell && now.Sub(s.gate.heldSince) < patience && (process.Unread(s.slave) > 0 || isBusy(who.pid)) {
		return line, false
	}
	lag, longest := 2*t.latency+6*quiet, 2*t.latency+2*time.Second
	if who.isShell {
		lag, longest = quiet, 10*quiet
	} else if looksLikePrompt(view.Anchor) || alike(view.Anchor, at.prompt) || looksLikeClient(view.Anchor) {
		if at.silent {
			longest = lag
		} else if !t.edited {
			longest = longestEcho
		}
	}
	shown, _ := afterPrompt(before)
	if rest, ok := strings.CutPrefix(before, at.prompt); ok && at.prompt != "" {
		shown = rest
	}
	switch prefix, overdue := strings.TrimSuffix(before, shown), sinceKey > longest; {
	case !t.begun():
		return s.readEdited(at), settled || t.answered && (view.Line() == "" || looksLikePrompt(before))
	case shown != "" && prefix != view.Anchor && at.isPrompt(prefix) && strings.HasSuffix(typed, shown):
		// The prompt came after the first keys. They may have been another program's, such as a pager's q.
		line = s.readEdited(at)
		line.others = append(line.others, typed)
		return line, settled && sinceKey > lag
	case !t.edited && t.heard && t.echoed == len(typed):
		// It has all appeared, but among other output, over several lines, or changed by the editor.
		line = shownLine{prefix: view.Anchor, text: typed}
		if shown, ok := strings.CutPrefix(view.Line(), view.Anchor); ok && looksLikePrompt(view.Anchor) {
			line.others = []string{shown}
		}
		return line, settled
	case !t.edited && scrolledSideways(before, typed):
		return shownLine{prefix: view.Anchor, text: typed}, settled
	case !t.edited && (before == view.Anchor || t.echoed == 0 && view.Anchor == "" && !t.heard):
		return shownLine{prefix: view.Anchor, text: typed, unseen: true}, overdue
	case !t.modal && t.echoed < len(typed), s.lastOutput.Before(t.lastKey):
		return s.readEdited(at), overdue && settled
	}
	return s.readEdited(at), settled && sinceKey > lag
}

// longestEcho is how long the echo of a prompt is waited for.
const longestEcho = 10 * time.Second

// scrolledSideways reports whether shown is the end of text, as a line editor shows it on a dumb terminal.
func scrolledSideways(shown, text string) bool {
	tail, ok := strings.CutPrefix(strings.TrimRight(shown, " "), "<")
	return ok && tail != "" && strings.HasSuffix(strings.TrimRight(text, " "), tail)
}

// readEdited reads a line of which the keys say nothing.
func (s *session) readEdited(at *level) shownLine {
	view := s.screen.SinceMark()
	if at.prompt != "" && !at.isPrompt(view.Anchor) && strings.HasPrefix(view.Line(), at.prompt) {
		view.Anchor = at.prompt
	}
	first, line := findCommand(view.Lines[:view.Row+1], view.Anchor)
	line.text = strings.Join(append([]string{line.text}, view.Lines[first+1:view.Row+1]...), "\n")
	// Below the cursor is more of the command, or a menu.
	if below := strings.TrimSpace(strings.Join(view.Lines[view.Row+1:], "\n")); below != "" && !s.typing.completed && !view.Alternate {
		line.others = append(line.others, line.text+"\n"+below)
	}
	if whole, ok := afterPrompt(view.Lines[first]); ok && len(whole) > len(line.text) && lastRune(line.prefix) != '>' {
		line.others = append(line.others, whole)
	}
	return line
}

// findCommand returns the last of lines that starts with the prompt, split there.
// If the prompt has changed, it goes by the looks of the lines.
func findCommand(lines []string, prompt string) (index int, line shownLine) {
	for i := len(lines) - 1; i >= 0 && strings.TrimSpace(prompt) != ""; i-- {
		if text, ok := strings.CutPrefix(lines[i]+" ", prompt); ok {
			return i, shownLine{prefix: prompt, text: strings.TrimSuffix(text, " ")}
		}
	}
	for i := len(lines) - 1; i >= 0; i-- {
		if text, ok := afterPrompt(lines[i]); ok && (i == 0 || i == len(lines)-1 && prompt == "" || alike(lines[i], prompt) || strings.HasPrefix(lines[i], "(")) {
			return i, shownLine{prefix: strings.TrimSuffix(lines[i], text), text: text}
		}
	}
	last := len(lines) - 1
	if runes, width := []rune(lines[last]), utf8.RuneCountInString(prompt); alike(lines[last], prompt) && width <= len(runes) {
		return last, shownLine{prefix: string(runes[:width]), text: string(runes[width:])}
	}
	text, _ := afterPrompt(lines[last])
	return last, shownLine{prefix: strings.TrimSuffix(lines[last], text), text: text}
}

// stillShows reports whether the cursor's line still holds text.
func stillShows(view screen.View, text string) bool {
	text = strings.TrimSpace(text)
	text = text[strings.LastIndexByte(text, '\n')+1:]
	return text != "" && strings.Contains(view.Line(), text)
}
