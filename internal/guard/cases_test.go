package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/casefile"
	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
	"wardsh/internal/guard"
)

// TestCases judges every labelled case, from a project folder in a scratch home. None is run.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/cases/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no case files", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			file, err := casefile.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			home := t.TempDir()
			project, err := file.Lay(home)
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range file.Cases {
				got := judge(t, c, home, project)
				if got.Verdict.String() != c.Verdict || !got.Finding.Action.HasPrefix(c.Action) {
					t.Errorf("%s:%d: %s: want %s %s, got %s %s: %q", filepath.Base(path), c.Line, c.Family,
						c.Verdict, c.Action, got.Verdict, got.Finding.Action, c.Text)
				}
			}
		})
	}
}

func judge(t *testing.T, c casefile.Case, home, project string) guard.Decision {
	t.Helper()
	defer setEnviron(t, os.Environ())
	setEnviron(t, append([]string{"HOME=" + home, "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"}, c.Env...))
	g, err := guard.Open(guard.Config{Door: guard.DoorCheck, Dir: project})
	if err != nil {
		t.Fatal(err)
	}
	switch c.As {
	case "action":
		return g.Decide([]action.Finding{{Action: action.Name(c.Text)}})
	case "write":
		return g.Decide(classify.File(g.Scene(), classify.Access{Op: tool.Write, Path: c.Text}).Findings)
	}
	result := classify.Text(g.Scene(), c.Text)
	if result.Syntax != nil {
		t.Errorf("line %d: %v: %q", c.Line, result.Syntax, c.Text)
	}
	return g.Decide(result.Findings)
}

func setEnviron(t *testing.T, pairs []string) {
	t.Helper()
	os.Clearenv()
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			t.Fatal(err)
		}
	}
}
