// Package screen works out what a terminal shows, in order to read a command line from it.
//
// Output is only put by until somebody looks, and of bulk output only the tail is
// kept, so a Screen costs a relay next to nothing.
package screen

import (
	"bytes"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// How much output may wait. When there is more, the older half is dropped.
const (
	tailSize   = 64 << 10
	promptSize = 8 << 20
)

// Screen is a terminal's display.
type Screen struct {
	grid   grid
	parser *ansi.Parser

	backlog []byte
	limit   int
	markAt  int // where in backlog Mark was called, or -1
	anchor  string
}

// New returns a blank screen. A size of zero, which a terminal may report, stands for 80 by 24.
func New(columns, rows int) *Screen {
	s := &Screen{parser: ansi.NewParser(), limit: tailSize, markAt: -1}
	s.parser.SetDataSize(1)
	s.parser.SetHandler(ansi.Handler{
		Print: s.grid.print, Execute: s.grid.control, HandleCsi: s.grid.csi, HandleEsc: s.grid.escape,
	})
	s.grid.resize(columns, rows)
	return s
}

// Write takes a program's output.
func (s *Screen) Write(output []byte) {
	s.backlog = append(s.backlog, output...)
	if len(s.backlog) <= s.limit {
		return
	}
	cut := len(s.backlog) - s.limit/8
	cut += bytes.IndexByte(s.backlog[cut:], '\n') + 1
	s.drop(cut)
}

// drop skips the start of the backlog, but for the modes that it sets.
func (s *Screen) drop(n int) {
	const longestSequence = 32
	s.parser.Reset()
	for skipped := s.backlog[:n]; ; {
		at := bytes.Index(skipped, []byte("\x1b[?"))
		if at < 0 {
			break
		}
		skipped = skipped[at:]
		sequence := skipped[:min(len(skipped), longestSequence)]
		s.parser.Parse(sequence[:bytes.IndexAny(sequence, "hl")+1])
		s.parser.Reset()
		skipped = skipped[1:]
	}
	s.grid.blank()
	s.backlog = s.backlog[:copy(s.backlog, s.backlog[n:])]
	s.markAt, s.anchor = -1, ""
}

// Restart blanks the screen, for a prompt that is about to be printed. Until
// Release, all that follows is kept, up to the most text that can be judged.
func (s *Screen) Restart() {
	s.drop(len(s.backlog))
	s.grid.alternate, s.limit = false, promptSize
}

// Release goes back to keeping only the tail of the output.
func (s *Screen) Release() { s.limit = tailSize }

// Resize changes the size for the output that follows.
func (s *Screen) Resize(columns, rows int) {
	s.catchUp()
	s.grid.resize(columns, rows)
}

// Mark notes that typing begins here: what is left of the cursor is the anchor.
func (s *Screen) Mark() { s.markAt = len(s.backlog) }

func (s *Screen) catchUp() {
	if s.markAt >= 0 {
		s.parser.Parse(s.backlog[:s.markAt])
		s.grid.endRowAbove()
		view := s.grid.view(false)
		s.anchor, s.grid.markY = view.Before(), s.grid.y
	}
	s.parser.Parse(s.backlog[max(s.markAt, 0):])
	s.backlog, s.markAt = s.backlog[:0], -1
}

// View is text from the screen.
type View struct {
	// Lines have their wrapped rows joined. Lines[Row][:Column] is left of the cursor.
	Lines       []string
	Row, Column int
	// Anchor is what was left of the cursor at the last Mark: usually the prompt.
	Anchor string
	// Alternate says that a full-screen program has the terminal, and Pasting
	// that the program has asked for pastes to be bracketed.
	Alternate, Pasting bool
}

// Line returns the cursor's line.
func (v View) Line() string { return v.Lines[v.Row] }

// Before returns the cursor's line as far as the cursor.
func (v View) Before() string { return v.Line()[:v.Column] }

// CursorLine returns a view of the cursor's line alone.
func (s *Screen) CursorLine() View { return s.view(false) }

// SinceMark returns a view of the lines from that of the last Mark down, even if they have scrolled off.
func (s *Screen) SinceMark() View { return s.view(true) }

func (s *Screen) view(sinceMark bool) View {
	s.catchUp()
	view := s.grid.view(sinceMark)
	view.Anchor = s.anchor
	return view
}

// LastLine returns the line on which output leaves the cursor, as a terminal shows it.
func LastLine(output string) string {
	s := New(0, 0)
	s.Write([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	return s.CursorLine().Line()
}
