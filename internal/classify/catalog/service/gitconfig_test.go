package service

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"wardsh/internal/classify/word"
)

const oddConfig = "\uFEFF# a comment = [x]\r\n[Alias]\r\n\tA = reset --hard ; why\r\n\tb=\"!f() { echo \\\"a;b\\\" #c; }; f\"\n" +
	"\tc = one \\\n two\n\n[remote \"Origin\"] push = +a:b\n[branch.old]\n\tremote = x\\ty\n[core]\n\tbare\n\tpager = last"

func TestConfigIsReadAsGitReadsIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte(oddConfig), 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command("git", "config", "--file", file, "--null", "--list").Output()
	if err != nil {
		t.Fatal(err)
	}
	var want gitConfig
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		if key, value, ok := strings.Cut(entry, "\n"); ok {
			want = append(want, gitSetting{strings.ToLower(key), value})
		}
	}
	if got := parseGitConfig(oddConfig); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{oddConfig, `["a\"b", 'c\`, "contexts:\n- name: a\n  context:\n    cluster: b\n", "[]=", "it's"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseGitConfig(text)
		jsonStrings(text)
		listEntry(text, "contexts", "a")
		attachValues(splitWords(text))
		if got := splitWords(word.Quote(text)); !slices.Equal(got, []string{text}) {
			t.Errorf("quoting and splitting gave %q", got)
		}
		if value := strings.TrimSpace(text); utf8.ValidString(value) {
			if got := parseGitConfig(gitSetting{"alias.x", value}.text()).get("alias.x"); got != value {
				t.Errorf("storing and reading gave %q", got)
			}
		}
	})
}
