package review

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// clone returns a fresh clone of a scratch repository whose default branch is trunk2.
func clone(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	sh(t, home, `git config --global user.name Tester; git config --global user.email tester@example.org
		git config --global protocol.file.allow always
		git init -q -b trunk2 remote; cd remote; mkdir src; echo 1 > src/a; echo build > .gitignore; git add .; git commit -qm one
		echo 2 > src/a; git commit -qam two; cd ..; git clone -q remote work`)
	return filepath.Join(home, "work")
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

const addSubmodule = `git submodule -q add ../remote lib; git commit -qm lib; git update-ref refs/remotes/origin/trunk2 HEAD; `

func TestInspectSaysWhatIsMissing(t *testing.T) {
	for name, c := range map[string]struct{ change, want string }{
		"fresh clone":       {"", ""},
		"ignored file":      {"touch build", ""},
		"older commit":      {"git checkout -q HEAD~1", ""},
		"other remote name": {"git remote rename origin hub", ""},
		"pushed main":       {"git remote set-head origin -d; git update-ref refs/remotes/origin/main HEAD", ""},
		"clean submodule":   {addSubmodule, ""},
		"overlooked, same":  {"git update-index --assume-unchanged src/a", ""},
		"edit":              {"echo 3 > src/a", "uncommitted changes (src/a)"},
		"hidden new files":  {"git config status.showUntrackedFiles no; touch b c", "(b and 1 more)"},
		"overlooked edit":   {"git update-index --skip-worktree src/a; echo 3 > src/a", "told to overlook (src/a)"},
		"edit in submodule": {addSubmodule + "echo 3 > lib/src/a", "in submodule lib"},
		"unpushed":          {"git commit -q --allow-empty -m three", "HEAD is not on origin/trunk2"},
		"pushed topic":      {"git checkout -qb topic; git commit -q --allow-empty -m three; git push -qu origin topic", "HEAD is not on"},
		"unknown default":   {"git remote set-head origin -d", "git remote set-head origin --auto"},
		"no remote":         {"git remote remove origin", "no remote"},
		"no commit":         {"git checkout -q --orphan new", "no commit"},
		"no repository":     {"rm -rf .git", "not in a git repository"},
	} {
		t.Run(name, func(t *testing.T) {
			work := clone(t)
			sh(t, work, c.change)
			got := Inspect(filepath.Join(work, "src"), "").Unreviewed
			if !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestInspectRunsNothingAndWritesNothing(t *testing.T) {
	work := clone(t)
	sh(t, work, addSubmodule+`printf '#!/bin/sh\ntouch "$HOME/mark"; cat\n' > ~/spy; chmod +x ~/spy
		arm() {
			git config core.fsmonitor ~/spy; git config "filter.$1.clean" ~/spy; git config "filter.$1.required" true
			echo "* filter=$1" > "$(git rev-parse --git-path info/attributes)"
			cp ~/spy "$(git rev-parse --git-path hooks)/post-index-change"; touch -t 200101010000 src/a
		}
		arm a=b; cd lib; arm other`)
	const listing = "find .git -type f -exec cksum {} + | sort"
	before := sh(t, work, listing)
	if got := Inspect(work, "make test"); got != (State{}) {
		t.Errorf("got %+v for a clean tree", got)
	}
	mark := filepath.Join(work, "../mark")
	if exists(mark) {
		t.Error("the repository's configuration ran a program")
	}
	if sh(t, work, listing) != before {
		t.Error("the repository changed")
	}
	if sh(t, work, "git status </dev/null"); !exists(mark) {
		t.Error("plain git status runs nothing either, so this test shows nothing")
	}
}

func TestAttestHoldsForOneTreeAndCommand(t *testing.T) {
	work := clone(t)
	attest := func(script string, result error) error {
		_, err := Attest(filepath.Join(work, "src"), "make test", func(top string) error {
			sh(t, top, script)
			return result
		})
		return err
	}
	expect := func(when string, want bool) {
		t.Helper()
		if got := Inspect(work, "make test").Tested; got != want {
			t.Errorf("%s: tested is %v", when, got)
		}
	}
	expect("at first", false)
	if err := attest("test -d src; touch coverage.out", nil); err != nil {
		t.Fatal(err)
	}
	expect("after a pass", true)
	if Inspect(work, "make check").Tested {
		t.Error("a pass of one command counts for another")
	}
	failure := errors.New("failed")
	sh(t, work, "rm coverage.out")
	if err := attest("", failure); !errors.Is(err, failure) {
		t.Errorf("got %v for a failure", err)
	}
	expect("after a failure", false)
	if err := attest("echo 3 > src/a", nil); err == nil {
		t.Error("a tree that changed under the tests was attested")
	}
	if err := attest("touch new; rm new", nil); err != nil {
		t.Fatal(err)
	}
	expect("with the tested edit uncommitted", false)
	if staged := sh(t, work, "git diff --cached --name-only"); staged != "" {
		t.Errorf("attest staged %s", staged)
	}
	sh(t, work, "git commit -qam three")
	expect("with the tested edit committed", true)
	sh(t, work, "echo 4 > src/a; git commit -qam four")
	expect("after another commit", false)
}
