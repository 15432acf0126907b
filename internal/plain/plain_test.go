package plain

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		`plain "text" é 漢 \`:    `plain "text" é 漢 \`,
		"a\nb\r\x1b[2J\x7f":     `a\nb\r\x1b[2J\x7f`,
		"\u009b\u202egnp.\xff!": `\u009b\u202egnp.\xff!`,
	} {
		if got := Line(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLineReaderGoesOnAfterALongLine(t *testing.T) {
	const limit = 100_000
	fits := strings.Repeat("b", limit-1) + "\n"
	lines := NewLineReader(strings.NewReader("a\n"+fits+fits[:9]+fits+"end"), limit)
	for i, want := range []struct {
		line string
		err  error
	}{{"a\n", nil}, {fits, nil}, {"", ErrLongLine}, {"end", io.EOF}, {"", io.EOF}} {
		if line, err := lines.Next(); string(line) != want.line || !errors.Is(err, want.err) {
			t.Errorf("line %d: got %d bytes, %v", i+1, len(line), err)
		}
	}
}
