package word_test

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"wardsh/internal/classify/word"
)

func randomText(random *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func bash(t *testing.T, script string) string {
	t.Helper()
	command := exec.Command("bash")
	command.Env, command.Stdin = []string{"LC_ALL=C"}, strings.NewReader(script)
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func TestMatchAgreesWithBash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var script strings.Builder
	var pairs [][2]string
	for range 5000 {
		pattern := randomText(random, 4, "a", "b", "1", ".", "/", "*", "*", "?", "]", "[ab]", "[!a]", "[^1]", "[a-c]", "[]a]", "[a-]", "[*?]", "[[]", "[[:digit:]]", "[![:alpha:].]")
		name := randomText(random, 3, "a", "b", "c", "1", ".", "/", "-", "]", "[", "*", "?")
		pairs = append(pairs, [2]string{pattern, name})
		script.WriteString("p=" + word.Quote(pattern) + "; case " + word.Quote(name) + " in $p) printf y;; *) printf n;; esac\n")
	}
	answers := bash(t, script.String())
	for i, pair := range pairs {
		if got, want := word.Match(word.Glob(pair[0]), pair[1]), answers[i] == 'y'; got != want {
			t.Errorf("Match(%q, %q) = %v, but bash says %v", pair[0], pair[1], got, want)
		}
	}
}

func TestBashReadsAQuotedWordBack(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	var script, want strings.Builder
	for range 500 {
		text := randomText(random, 6, "'", `"`, `\`, "$x", "`", " ", "\n", "*", "#", "é", ";")
		script.WriteString("printf '<%s>' " + word.Quote(text) + "\n")
		want.WriteString("<" + text + ">")
	}
	if got := bash(t, script.String()); got != want.String() {
		t.Errorf("got %q, want %q", got, want.String())
	}
}

func TestAWildcardSkipsHiddenNames(t *testing.T) {
	if word.MatchName(word.Star, ".ssh") || !word.MatchName("."+word.Star, ".ssh") || !word.MatchName(word.Star, "a.b") {
		t.Error("only a dot matches a leading dot")
	}
}

func TestMarkers(t *testing.T) {
	for _, c := range []struct {
		text, prefix, shown string
		hole, glob, opaque  bool
	}{
		{text: ""},
		{text: "a*\xff\xef\xb7", prefix: "a*\xff\xef\xb7", shown: "a*\xff\xef\xb7"},
		{text: word.Unset + word.Download, shown: "……", hole: true, opaque: true},
		{text: "/dev/" + word.Unknown + "1", prefix: "/dev/", shown: "/dev/…1", hole: true},
		{text: word.Glob(`a\**[bc]?`), prefix: "a*", shown: "a**[bc]?", glob: true},
	} {
		if word.Prefix(c.text) != c.prefix || word.Show(c.text) != c.shown {
			t.Errorf("%q has the prefix %q and shows as %q", c.text, word.Prefix(c.text), word.Show(c.text))
		}
		if word.HasHole(c.text) != c.hole || word.IsGlob(c.text) != c.glob || word.Opaque(c.text) != c.opaque || word.Known(c.text) == (c.hole || c.glob) {
			t.Errorf("%q is taken for the wrong kind of word", c.text)
		}
		if clean := word.Clean(c.text); !word.Known(clean) || word.Known(c.text) && clean != c.text {
			t.Errorf("Clean(%q) = %q", c.text, clean)
		}
	}
}
