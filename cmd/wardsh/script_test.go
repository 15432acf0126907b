package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"wardsh/internal/testbin"
)

func TestMain(m *testing.M) { testbin.Main(m) }

// TestScripts runs the stories in testdata/script with the real wardsh on PATH.
// HOME is $WORK/home, $LOG is the audit log there, and $ROOT is the repository.
// `ttyin -stdin FILE` makes the next command an operator's, who types FILE.
// Beside testscript's own commands there are:
//
//	exits N PROGRAM [ARG...]   like exec, and requires the status N
//	capture NAME REGEXP        sets NAME to the first group's match in the last output
//	standin NAME...            makes $WORK/standin/NAME, which only adds a line to $WORK/standin/NAME.mark
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("LOG", filepath.Join(home, ".local/state/wardsh/audit.jsonl"))
			env.Setenv("ROOT", root)
			env.Setenv("PATH", filepath.Dir(testbin.Path)+string(filepath.ListSeparator)+env.Getenv("PATH"))
			return os.MkdirAll(home, 0o700)
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "root":
				return os.Geteuid() == 0, nil
			case "mounts": // whether `unshare -rm` gives a private mount namespace
				return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() == nil, nil
			}
			return false, errors.New("unknown condition " + name)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "capture": capture, "standin": standIn},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits N PROGRAM [ARG...]")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("the status is %d, not %s", status, args[0])
	}
}

func capture(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: capture NAME REGEXP")
	}
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if len(match) < 2 {
		ts.Fatalf("no match for %#q in the last output", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func standIn(ts *testscript.TestScript, _ bool, names []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "standin")
	ts.Check(os.MkdirAll(dir, 0o700))
	for _, name := range names {
		ts.Check(os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho ran >> \"$0.mark\"\n"), 0o700))
	}
}
