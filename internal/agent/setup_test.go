package agent

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wardsh/internal/testbin"
)

// apply makes the changes, and returns what was shown of them.
func apply(t *testing.T, changes []Change, err error) (shown string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		if err := change.Apply(); err != nil {
			t.Fatal(err)
		}
		shown += change.Description
	}
	return shown
}

func setUp(t *testing.T, client *Client, self string, undo bool) string {
	t.Helper()
	changes, err := client.Setup(self, undo)
	return apply(t, changes, err)
}

// files lists what is under dir, but for wardsh's own state.
func files(dir string) (listing string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == ".local" {
			return fs.SkipDir
		}
		if text, err := os.ReadFile(path); err == nil || strings.Contains(entry.Name(), "wardsh") {
			listing += path + "\n" + string(text)
		}
		return nil
	})
	return listing
}

func TestSetupIsIdempotentAndReversible(t *testing.T) {
	for _, client := range Clients {
		t.Run(client.Name, func(t *testing.T) {
			home := scratchHome(t)
			before := files(home)
			if shown := setUp(t, client, "/old/wardsh", false); !strings.Contains(shown, "/old/wardsh") {
				t.Errorf("the change is not shown:\n%s", shown)
			}
			setUp(t, client, "/new place/wardsh", false)
			if now := files(home); strings.Contains(now, "/old/") || !strings.Contains(now, "/new place/wardsh") {
				t.Errorf("after wardsh has moved:\n%s", now)
			}
			if shown := setUp(t, client, "/new place/wardsh", false); shown != "" {
				t.Errorf("a second set-up changes something:\n%s", shown)
			}
			setUp(t, client, "/third/wardsh", true)
			if after := files(home); after != before {
				t.Errorf("after the undo:\n%s", after)
			}
		})
	}
}

func TestSetupKeepsTheUsersFile(t *testing.T) {
	scratchHome(t)
	for _, text := range []string{
		"{\n  \"model\": \"opus\",\n  \"big\": 12345678901234567890,\n  \"a\": \"<\\u00e9>\"\n}\n",
		"\ufeff{\r\n\t\"z\": 1, // why\r\n\t/* and */ \"a\": [2,],\r\n}\r\n",
		`{"hooks":{"Stop":[{"hooks":[]}]}}`,
		"{\n    \"hooks\": {\n        \"PreToolUse\": [\n            {\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]} // mine\n        ]\n    }\n}",
	} {
		put(t, claudeUserSettings(), text)
		setUp(t, &claude, "/bin/wardsh", false)
		s, err := readSettings(claudeUserSettings())
		if err != nil {
			t.Fatal(err)
		}
		if hooks := s.elements(preToolUse); !strings.Contains(hooks[len(hooks)-1], `"/bin/wardsh hook claude || exit 2"`) {
			t.Errorf("no hook in\n%s", s)
		}
		if now := s.String(); strings.Contains(text, "\r") && strings.Count(now, "\n") != strings.Count(now, "\r\n") {
			t.Errorf("mixed line ends in %q", now)
		}
		if info, _ := os.Stat(claudeUserSettings()); info.Mode().Perm() != 0o700 {
			t.Errorf("the mode became %v", info.Mode())
		}
		setUp(t, &claude, "/bin/wardsh", true)
		if after, _ := readFile(claudeUserSettings()); after != text {
			t.Errorf("after the undo: %q\nwant %q", after, text)
		}
	}
}

func TestSetupWritesThroughALink(t *testing.T) {
	home := scratchHome(t)
	put(t, home+"/dotfiles/settings.json", "{}\n")
	put(t, home+"/.claude/other", "")
	if err := os.Symlink("../dotfiles/settings.json", claudeUserSettings()); err != nil {
		t.Fatal(err)
	}
	for _, undo := range []bool{false, true} {
		setUp(t, &claude, "/bin/wardsh", undo)
		text, err := os.ReadFile(home + "/dotfiles/settings.json")
		if _, linkErr := os.Readlink(claudeUserSettings()); err != nil || linkErr != nil || strings.Contains(string(text), "wardsh") == undo {
			t.Errorf("undo %t: %q, %v, %v", undo, text, err, linkErr)
		}
	}
}

func TestSetupRefusesWhatItCannotEdit(t *testing.T) {
	scratchHome(t)
	for text, cause := range map[string]string{
		"{\n\"a\": }":                    "line 2",
		"[]":                             "not a JSON object",
		`{"hooks": 1}`:                   `"hooks" is not an object`,
		`{"hooks": {"PreToolUse": "x"}}`: "not a list",
	} {
		put(t, claudeUserSettings(), text)
		if _, err := claude.Setup("/bin/wardsh", false); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "settings.json") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// scratchLogin has a list of shells and a chsh of its own.
func scratchLogin(t *testing.T) Login {
	home := scratchHome(t)
	put(t, home+"/shells", "/bin/sh\n")
	put(t, home+"/account", "/bin/sh")
	put(t, home+"/chsh", "#!/bin/sh\n[ \"$1\" = -s ] && grep -qxF \"$2\" ~/shells && printf %s \"$2\" > ~/account\n")
	return Login{Self: testbin.Path, Shells: home + "/shells", Chsh: home + "/chsh", Current: func() (string, error) { return readFile(home + "/account") }}
}

func TestSetupLogin(t *testing.T) {
	login := scratchLogin(t)
	for _, step := range []struct {
		undo, changes bool
		shell, list   string
	}{
		{false, true, testbin.Path, "/bin/sh\n" + testbin.Path + "\n"},
		{false, false, testbin.Path, "/bin/sh\n" + testbin.Path + "\n"},
		{true, true, "/bin/sh", "/bin/sh\n"},
		{true, false, "/bin/sh", "/bin/sh\n"},
	} {
		changes, err := login.Setup(step.undo)
		shown := apply(t, changes, err)
		shell, _ := login.Current()
		list, _ := readFile(login.Shells)
		if shell != step.shell || list != step.list || (shown != "") != step.changes {
			t.Fatalf("%+v: shell %q, list %q, shown %q", step, shell, list, shown)
		}
	}
}

func TestSetupLoginTriesALoginFirst(t *testing.T) {
	for _, profile := range []string{"echo locked out; exit 1", "case $- in *i*) echo locked out; exit 1;; esac"} {
		login := scratchLogin(t)
		put(t, os.Getenv("HOME")+"/.bash_profile", profile)
		if changes, err := login.Setup(false); changes != nil || err == nil || !strings.Contains(err.Error(), "locked out") {
			t.Errorf("%s: %v", profile, err)
		}
	}
}
