package guard_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/casefile"
	"wardsh/internal/policy"
)

// TestRulesPage judges each example on the page, and requires one for each built-in rule.
func TestRulesPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	site, err := filepath.Abs("../../examples/site.toml")
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	project, err := casefile.File{}.Lay(home)
	if err != nil {
		t.Fatal(err)
	}
	var env []string
	var shown []action.Name
	for line := range strings.Lines(string(page)) {
		if strings.Contains(line, "examples/site.toml") {
			env = []string{"WARDSH_POLICY=" + site}
		} else if strings.HasPrefix(line, "#") {
			env = nil
		}
		cells := strings.Split(strings.ReplaceAll(line, `\|`, "\x00"), "|")
		if len(cells) != 5 || !slices.Contains([]string{" allow ", " ask ", " block "}, cells[1]) {
			continue
		}
		want, prefix := strings.TrimSpace(cells[1]), strings.Trim(cells[2], " `")
		text := strings.ReplaceAll(strings.Trim(cells[3], " `"), "\x00", "|")
		got := judge(t, casefile.Case{Text: text, Env: env, As: "command"}, home, project)
		if got.Verdict.String() != want || !got.Finding.Action.HasPrefix(prefix) {
			t.Errorf("%s: want %s %s, got %s %s", text, want, prefix, got.Verdict, got.Finding.Action)
		}
		shown = append(shown, got.Finding.Action)
	}
	// These depend on a repository's state or on a refused approval, which one line cannot show.
	shown = append(shown, action.DeployReviewed, action.DeployWithoutTests, action.SSHKeyCreateUnapproved, action.EnvFileModifyUnauthorized)
	for _, rule := range slices.Concat(policy.Builtin().Block, policy.Builtin().Ask) {
		if !slices.ContainsFunc(shown, func(name action.Name) bool { return name.HasPrefix(rule) }) {
			t.Errorf("the page has no example of %s", rule)
		}
	}
}
