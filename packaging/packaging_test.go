package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"wardsh/internal/testbin"
)

func TestMain(m *testing.M) { testbin.Main(m) }

// machine is a scratch root with stand-ins for the account tools.
type machine string

func newMachine(t *testing.T, usermod string) machine {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the stand-ins are Linux's tools")
	}
	root := t.TempDir()
	for name, content := range map[string]string{
		"etc/shells":  "/bin/sh\n/bin/bash",
		"bin/getent":  "#!/bin/sh\necho one:x:1:1::/:/usr/bin/wardsh; echo two:x:2:2::/:/bin/sh\n",
		"bin/usermod": "#!/bin/sh\n" + usermod + "\n",
		"bin/chsh":    "#!/bin/sh\nexit 1\n",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return machine(root)
}

func (m machine) run(args ...string) error {
	script := exec.Command("sh", args...)
	script.Env = []string{"DPKG_ROOT=" + string(m), "PATH=" + string(m) + "/bin:/usr/bin:/bin"}
	return script.Run()
}

func (m machine) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(string(m), name))
	return string(content)
}

const listed = "/bin/sh\n/bin/bash\n/usr/bin/wardsh\n"

func TestRemovalGivesEveryAccountAShell(t *testing.T) {
	m := newMachine(t, `echo "$@" >> "$DPKG_ROOT/changed"`)
	for _, step := range []struct {
		args            []string
		shells, changed string
	}{
		{[]string{"postinstall.sh"}, listed, ""},
		{[]string{"postinstall.sh"}, listed, ""},
		{[]string{"preremove.sh", "upgrade", "0.2.0"}, listed, ""},
		{[]string{"preremove.sh", "1"}, listed, ""},
		{[]string{"preremove.sh", "remove"}, "/bin/sh\n/bin/bash\n", "-s /bin/bash one\n"},
	} {
		if err := m.run(step.args...); err != nil || m.read("etc/shells") != step.shells || m.read("changed") != step.changed {
			t.Fatalf("%v: %v, shells %q, changed %q", step.args, err, m.read("etc/shells"), m.read("changed"))
		}
	}
}

func TestRemovalStopsRatherThanStrandAnAccount(t *testing.T) {
	m := newMachine(t, "exit 1")
	if err := m.run("postinstall.sh"); err != nil {
		t.Fatal(err)
	}
	if err := m.run("preremove.sh", "0"); err == nil || m.read("etc/shells") != listed {
		t.Errorf("got %v, shells %q", err, m.read("etc/shells"))
	}
}

func complete(t *testing.T, words ...string) []string {
	t.Helper()
	const script = `. ./wardsh.bash; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _wardsh "$1"; echo "${COMPREPLY[@]}"`
	output, err := exec.Command("bash", append([]string{"-c", script, "bash", testbin.Path}, words...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(output))
}

func TestManualNamesAllThatCompletionOffers(t *testing.T) {
	page, err := os.ReadFile("wardsh.1")
	if err != nil {
		t.Fatal(err)
	}
	manual := strings.ReplaceAll(string(page), `\-`, "-")
	subcommands := complete(t, "")
	if len(subcommands) < 10 {
		t.Fatalf("subcommands: %v", subcommands)
	}
	for _, subcommand := range subcommands {
		for _, word := range append(complete(t, subcommand, "--"), "wardsh "+subcommand) {
			if !strings.Contains(manual, word) {
				t.Errorf("the manual lacks %s, of %s", word, subcommand)
			}
		}
	}
}
