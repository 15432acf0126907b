package terminal

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
	"wardsh/internal/proxy/screen"
	"wardsh/internal/proxy/statement"
)

func TestTyping(t *testing.T) {
	for _, c := range []struct {
		keys, text string
		edited     bool
	}{
		{"ls -l\rrest", "ls -l", false},
		{"a界\x7fb", "ab", false},
		{"\x1b[200~a\r\tb\x1b[201~c\r", "a\n\tbc", false},
		{"a\x1b[Ib\x1b[12;1R", "ab", false},
		{"a\x1b[Db", "b", true},
		{"\x7fa", "a", true},
		{"a\t", "", true},
	} {
		var line typing
		line.scan([]byte(c.keys), time.Now(), func() bool { return true })
		if string(line.text) != c.text || line.edited != c.edited {
			t.Errorf("%q gives %q, edited: %v", c.keys, line.text, line.edited)
		}
	}
}

func TestHistoryExpansion(t *testing.T) {
	h := history{"cat a b", "ls -l c"}
	for line, want := range map[string]string{
		"sudo !!": "sudo ls -l c", "rm !$": "rm c", `x "!*"`: `x "-l c"`, "!cat:2": "b", "!-2": "cat a b", "!!:0 !^": "ls -l", "^ls^rm": "rm -l c",
		"echo '!!' \\!! ! a != ${!x} $!": "echo '!!' \\!! ! a != ${!x} $!", "!none": "!none",
	} {
		if got := h.expand(line); got != want {
			t.Errorf("%q expands to %q, want %q", line, got, want)
		}
	}
}

func TestAppetite(t *testing.T) {
	for text, want := range map[string]appetite{
		"cat >f": toTheEnd, "cd a && sudo tee f": toTheEnd, "read x": oneLine, "python3": untilItQuits, "while read x; do :; done": untilItQuits,
		"cat f": nothing, "ls | cat": nothing, "cat <f": nothing, "python3 a.py": nothing, "sleep 9": nothing,
	} {
		if got := appetiteOfText(text); got != want {
			t.Errorf("%q: %v, want %v", text, got, want)
		}
	}
}

// FuzzInput gives any keys and any output to all that reads them. However the keys
// are cut into reads, the same ones must be held, and no Enter outside a paste may pass.
func FuzzInput(f *testing.F) {
	f.Add([]byte("ls\x1b[D\x7f\r\x1b[200~a\rb\x1b[201~\r!!:1\x0f"), []byte("a@b$ \x1b[2@界\x1b[?1049h\x1b[2;3r\x1bM\x1b[9L(x-search)`a': b"), uint8(3), uint8(9))
	f.Fuzz(func(t *testing.T, keys, output []byte, step, width uint8) {
		held := func(step int) (positions []int, line *typing) {
			line = &typing{}
			for at := 0; at < len(keys); {
				chunk := keys[at:min(at+step, len(keys))]
				n := line.scan(chunk, time.Now(), func() bool { return true })
				if at += n; n < len(chunk) {
					positions = append(positions, at)
					line.reset()
					at++
				}
			}
			return positions, line
		}
		whole, line := held(len(keys))
		if cut, _ := held(int(step) + 1); !slices.Equal(cut, whole) {
			t.Fatalf("held at %v, but at %v when cut", whole, cut)
		}
		for at, key := range keys {
			if key == '\r' && !slices.Contains(whole, at) && !bytes.Contains(keys[:at], []byte("\x1b[200~")) {
				t.Fatalf("the Enter at %d passed", at)
			}
		}

		s := &session{relay: relay{screen: screen.New(int(width), 5), typing: *line}}
		s.screen.Write(output[:len(output)/2])
		s.screen.Mark()
		s.screen.Resize(int(step), int(width%7))
		s.screen.Write(output[len(output)/2:])
		s.typing.observe(output, time.Now())
		at := &level{prompt: "$ ", reader: statement.Reader{Session: &classify.Session{Language: tool.Shell}}}
		shown, _ := s.readLine(&occupant{}, at, time.Now())
		if strings.ContainsRune(s.readEdited(at).text, keyEscape) {
			t.Fatal("an escape sequence is read as text")
		}
		clientOf(shown.prefix)
		appetiteOfText(shown.text)
		history{string(output)}.expand(string(keys))
	})
}
