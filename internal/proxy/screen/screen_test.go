package screen

import (
	"strings"
	"testing"
)

// In a wanted line, | is the cursor.
func TestCursorLine(t *testing.T) {
	for _, c := range []struct{ output, want string }{
		{"old\r\n$ \x1b[1;32mls\x1b[m", "$ ls|"},
		{"\x1b]0;title\a\x1bktitle\x1b\\$ ", "$ |"},
		{"$ abd\b\x1b[1@c", "$ abc|d"},
		{"$ abd\b\x1b[4hc\x1b[4l", "$ abc|d"},
		{"$ abxc\b\b\x1b[P", "$ ab|c"},
		{"$ long text\r$ ls\x1b[K", "$ ls|"},
		{"$ 123456789012345678", "$ 123456789012345678|"},
		{"$ 12345678901234567 9", "$ 12345678901234567 9|"},
		{"$ 123456789012345678 \r\x1b[K9\x1b[A\r\x1b[2C", "$ |1234567890123456789"},
		{"$ 12345678901234567界界", "$ 12345678901234567界界|"},
		{"$ 界界x\b\b\by", "$ 界y|x"},
		{"$ \x1b[12Cright\x1b[17Dls", "$ ls|"},
		{"$ ls\x1b[38;5;8m -la\x1b[39m\x1b[4D", "$ ls|"},
		{"$ a\x1b[3b", "$ aaaa|"},
		{"$ a\x1b7\x1b[4;1Hstatus\x1b8b", "$ ab|"},
		{"$ " + strings.Repeat("x", 200), "$ " + strings.Repeat("x", 200) + "|"},
		{strings.Repeat("bulk\r\n", 1<<16) + "$ ls", "$ ls|"},
	} {
		s := New(20, 4)
		s.Write([]byte(c.output))
		if view := s.CursorLine(); view.Before()+"|"+view.Line()[view.Column:] != c.want {
			t.Errorf("%.60q shows %q, with the cursor at %d; want %q", c.output, view.Line(), view.Column, c.want)
		}
	}
}

func TestMark(t *testing.T) {
	s := New(20, 2)
	s.Write([]byte("old\r\n$ "))
	s.Mark()
	s.Write([]byte("a\r\nb\r\nc"))
	if view := s.SinceMark(); view.Anchor != "$ " || strings.Join(view.Lines, ",") != "$ a,b,c" {
		t.Errorf("%+v", view)
	}
}

func TestFullRowIsNoPartOfThePrompt(t *testing.T) {
	s := New(20, 4)
	s.Write([]byte(strings.Repeat("-", 20) + "\r\n> "))
	s.Mark()
	s.Write([]byte("ls"))
	if view := s.CursorLine(); view.Anchor != "> " || view.Line() != "> ls" {
		t.Errorf("%+v", view)
	}
}

func TestBulkOutputKeepsModesAndLittleElse(t *testing.T) {
	s := New(80, 24)
	s.Write([]byte("\x1b[?1049h\x1b[?2004h"))
	for range 1000 {
		s.Write([]byte(strings.Repeat("text\r\n", 1000)))
	}
	if size := cap(s.backlog); size > 2*tailSize {
		t.Errorf("%d bytes are kept", size)
	}
	if view := s.CursorLine(); !view.Alternate || !view.Pasting {
		t.Errorf("%+v", view)
	}
}
