package statement

import (
	"strings"
	"testing"

	"wardsh/internal/classify"
)

// split returns text with ¶ after each statement, and with ‸ where a shell's last command ends.
func split(session *classify.Session, text string) string {
	r := Reader{Session: session}
	var marked strings.Builder
	for line := range strings.Lines(text) {
		if s, ok := r.Add(line); ok {
			if s.End > 0 {
				s.Text = s.Text[:s.End] + "‸" + s.Text[s.End:]
			}
			marked.WriteString(s.Text + "¶")
		}
	}
	return marked.String() + r.Flush().Text
}

func check(t *testing.T, open func() *classify.Session, cases ...string) {
	t.Helper()
	for _, want := range cases {
		if got := split(open(), strings.NewReplacer("¶", "", "‸", "").Replace(want)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func newShell() *classify.Session { return classify.NewSession(classify.Scene{}) }
func newPsql() *classify.Session  { return classify.Text(classify.Scene{}, "psql").Prompt }

func TestShell(t *testing.T) {
	check(t, newShell,
		"a‸\n¶\n¶# c\n¶b; c >f‸ # d\n¶e &‸\n¶",
		"a &&\n\nb |\nc‸\n¶", "a\\\nb‸\n¶", "a 'b\nc'‸\n¶", "f()\n{\na\n}‸\n¶",
		"case a in\nb) c;;\nesac‸\n¶", "a <<E | b‸\nc\nE\n¶d‸\n¶", "a $(\nb\n)‸\n¶", "fi\n¶", "if a\n",
	)
}

func TestSQL(t *testing.T) {
	check(t, newPsql,
		"a\nb;\n¶c; -- d\n¶", "a;¶ b\nc;\n¶", "a ';\n';\n¶", "a 'it''s;\n';\n¶", "a $x$;\n$$;\n$x$;\n¶", "a $1;\n¶",
		"/* ;\n*/ -- ;\na;\n¶", "a\n\\g\n¶", "use b\n¶", "copy a from stdin;\n¶it's\n¶\\.\n¶b\nc;\n¶",
	)
}

func FuzzNothingIsLost(f *testing.F) {
	f.Add("a <<E | b # c\nd\nE\nif e; then\n'f\n'\nfi\n")
	f.Add("copy a from stdin;\nb\n\\.\nselect $a$;\n$a$; c\n")
	f.Fuzz(func(t *testing.T, text string) {
		unmark := strings.NewReplacer("¶", "", "‸", "")
		text = unmark.Replace(strings.ToValidUTF8(text, "?"))
		for _, session := range []*classify.Session{newShell(), newPsql()} {
			if got := unmark.Replace(split(session, text)); got != text {
				t.Errorf("%q came out as %q", text, got)
			}
		}
	})
}
