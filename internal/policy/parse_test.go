package policy_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"wardsh/internal/policy"
)

func example(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("../../examples/site.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(text string) (*policy.File, error) {
	return policy.Parse("/site/p.toml", policy.User, []byte(text))
}

var faults = []struct{ text, want string }{
	{"\n\nblok = []", `:3: unknown key "blok"`},
	{"Block = []", `:1: unknown key "Block"; the keys here are block,`},
	{"block.x = []", `:1: unknown key "block.x"`},
	{"block = 'disk.'", ":1: block takes a list"},
	{"block = [\n'a',\n7,\n]", ":3: block takes text"},
	{"block = [\n'a',\n'']", ":3: block takes text"},
	{"ask = [\n'git.*']", ":2: ask: \"git.*\": a rule is a prefix"},
	{"allow = ['git reset']", "not a dotted action name"},
	{"block = []\nblock = []", ":2: block is set twice"},
	{"watch = 'yes'", ":1: watch takes true or false"},
	{"syslog = 1", ":1: syslog takes true"},
	{"last_reviewed = 2026-13-01", ":1: "},
	{"last_reviewed = '03/04/2026'", ":1: last_reviewed takes a date"},
	{"production = ['db[']", "not a glob pattern"},
	{"production = ['db ']", "starts or ends with a space"},
	{"\n[identity]\nname = 'a'", ":2: write [[identity]]"},
	{"[[identities]]", `:1: unknown table "identities"`},
	{"identity = 'knox'", ":1: identity is a table"},
	{"identity = []\n[[identity]]\nname = 'a'", ":2: identity is set twice"},
	{"\n[[identity]]\naddresses = []", ":2: [[identity]] needs a name"},
	{"[[identity]]\nname = 'a'\nask = []", ":3: ask belongs above the first table"},
	{"[[protect]]\naction = 'a'\n[[protect]]", ":1: [[protect]] needs action and paths"},
	{"[[protect]]\naction = 'a.'", ":2: action: \"a.\": an action does not end in a dot"},
	{"[[protect]]\npaths = ['$HOME/x']", "variables are not expanded"},
	{"[[protect]]\npaths = ['~bob/x']", "only ~/ is expanded"},
	{"[[command]]\naction = 'a'\nrun = ['treasury pay']", ":3: run takes each word"},
	{"ask = []\nblock = [\u201ca\u201d]\n\n", ":2: not valid TOML"},
	{"ask = []\nblock = ['a'\n", ":2: not valid TOML"},
	{"\xff\xfea\x00s\x00k\x00", ":1: the file is UTF-16"},
	{"block = " + strings.Repeat("[", 1<<20), ":1: not valid TOML"},
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, c := range faults {
		if _, err := parse(c.text); err == nil || !strings.HasPrefix(err.Error(), "/site/p.toml:") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	text := example(t)
	want, err := parse(text)
	if err != nil || len(want.Block) != 26 {
		t.Fatalf("got %d blocks, %v", len(want.Block), err)
	}
	for _, variant := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text)} {
		if got, err := parse(variant); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.20q: got %+v, %v", variant, got, err)
		}
	}
}

func TestPathsBecomeAbsolute(t *testing.T) {
	t.Setenv("HOME", "/home/a[1]")
	file, err := parse("[[protect]]\naction = 'a'\npaths = ['~/x/**', 'rel/', '../up', '**/*.pem', '/srv//b']\n" +
		"[[identity]]\nname = 'k'\ncredentials = ['K_*', '~/.k']")
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(file.Site.Protected[0].Paths, file.Site.Identities[0].Credentials)
	if want := []string{`/home/a\[1]/x/**`, "/site/rel/**", "/up", "/**/*.pem", "/srv/b", "K_*", `/home/a\[1]/.k`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// FuzzParse requires a line with each fault, and that what is accepted is what go-toml's own decoder reads.
func FuzzParse(f *testing.F) {
	f.Add(example(f))
	f.Add(`identity = [{name = "a", credentials = ["~/b"]}]` + "\n\"block\" = ['''x''']")
	for _, c := range faults {
		f.Add(c.text[:min(len(c.text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parse(text)
		var p policy.Policy
		p.Add(file)
		if removed := p.Removals(file, file); removed != nil {
			t.Errorf("a file lacks %v of itself", removed)
		}
		if err != nil {
			if fault, ok := errors.AsType[*policy.Error](err); !ok || fault.Line < 1 || fault.Line > 1+strings.Count(text, "\n") {
				t.Errorf("no line in %v", err)
			}
			return
		}
		var decoded struct {
			Block, Ask, Allow []string
		}
		if err := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &decoded); err != nil && file.LastReviewed.IsZero() {
			t.Fatalf("accepted, though %v", err)
		} else if err == nil && (!slices.Equal(decoded.Block, file.Block) || !slices.Equal(decoded.Ask, file.Ask) || !slices.Equal(decoded.Allow, file.Allow)) {
			t.Errorf("got %+v, want %+v", file, decoded)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	rules := func(count int) string {
		var blocks, entries strings.Builder
		for i := range count {
			fmt.Fprintf(&blocks, "'site.rule%d.',\n", i)
			fmt.Fprintf(&entries, "[[command]]\naction = 'site.rule%d.run'\nrun = ['tool%d', 'go']\n", i, i)
		}
		return "block = [" + blocks.String() + "]\n" + entries.String()
	}
	for name, text := range map[string]string{"example": example(b), "1000": rules(1000), "10000": rules(10000)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				file, err := parse(text)
				if err != nil {
					b.Fatal(err)
				}
				new(policy.Policy).Add(file)
			}
		})
	}
}
