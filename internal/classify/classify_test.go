package classify_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/casefile"
	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
)

func caseTexts(t testing.TB) (texts []string) {
	t.Helper()
	paths, _ := filepath.Glob("../../testdata/cases/*.txt")
	for _, path := range paths {
		file, err := casefile.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range file.Cases {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

func TestFindingSaysWhere(t *testing.T) {
	scene := scratchScene(t)
	script := filepath.Join(scene.Dir, "job.sh")
	if err := os.WriteFile(script, []byte("echo one\n\nssh db1 'uptime; sudo reboot'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	result := classify.Text(scene, "ls\nsh job.sh; ls")
	want := action.Finding{
		Action: action.PowerReboot, Host: action.Host{Name: "db1", Hops: 1}, Command: "sudo reboot", Line: 2, Script: script + ":3",
	}
	if len(result.Findings) != 1 {
		t.Fatalf("findings: %+v", result.Findings)
	}
	got := result.Findings[0]
	if got.Reason, got.Instead = "", ""; got != want || !slices.Equal(result.Scripts, []string{script}) {
		t.Errorf("got %+v and %v, want %+v", got, result.Scripts, want)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, test := range []struct {
		text       string
		line       int
		incomplete bool
	}{
		{"echo a\nfi", 2, false},
		{"echo a\necho b\necho 'c", 3, true},
		{"if x; then\r\n y\r\nfi\r\n", 1, true},
		{"echo )", 1, false},
	} {
		err := classify.Text(scratchScene(t), test.text).Syntax
		if err == nil || err.Line != test.line || err.Incomplete != test.incomplete {
			t.Errorf("%q: got %+v, want line %d, incomplete %v", test.text, err, test.line, test.incomplete)
		}
	}
}

func TestSessionsRememberAndNest(t *testing.T) {
	session := classify.NewSession(scratchScene(t))
	if result := session.Text("cat <<EOF\nopen\n"); result.Syntax == nil || !result.Syntax.Incomplete {
		t.Errorf("an open here-document gave %+v", result)
	}
	if got := actions(session.Text("cd /; gone() { rm -rf \"$1\"; }")); got != nil {
		t.Errorf("a definition gave %v", got)
	}
	if got := actions(session.Text("gone usr")); !slices.Contains(got, action.FSTreeDelete) {
		t.Errorf("the call gave %v", got)
	}
	remote := session.Text("ssh db.prod.example.com").Prompt
	if remote == nil || remote.Language != tool.Shell || remote.Host.Name != "db.prod.example.com" {
		t.Fatalf("ssh gave the prompt %+v", remote)
	}
	database := remote.Text("sudo -u postgres psql").Prompt
	if database == nil || database.Language != tool.SQL {
		t.Fatalf("psql gave the prompt %+v", database)
	}
	if got := actions(database.Text("drop table orders;\n")); !slices.Equal(got, []action.Name{"database.production.drop"}) {
		t.Errorf("the statement gave %v", got)
	}
}

func TestASessionDoesNotRelyOnTextThatMayNotRun(t *testing.T) {
	for _, text := range []string{"d=tmp; poweroff", "d=tmp\ntrue\nif true; then\n", "d=tmp; : {1..9}{1..9}{1..9}{1..9}{1..9}{1..9}"} {
		session := classify.NewSession(scratchScene(t))
		session.Text("d=/usr")
		session.Text(text)
		if got := actions(session.Text("rm -rf $d")); !slices.Contains(got, action.FSTreeDelete) {
			t.Errorf("after %q, the delete gave %v", text, got)
		}
	}
}

func TestLiveDefinitions(t *testing.T) {
	scene := scratchScene(t)
	scene.Definitions = func(name string) string {
		return map[string]string{"bye": "alias bye='off now'", "off": "off() { $how; }", "how": `declare -- how="poweroff"`}[name]
	}
	for text, want := range map[string][]action.Name{"bye": {action.PowerOff}, "how=ls; bye": nil, "later() { poweroff; }": nil} {
		if got := actions(classify.Text(scene, text)); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestExecLeavesShellTextToTheKernel(t *testing.T) {
	for _, test := range []struct {
		path string
		argv []string
		want []action.Name
	}{
		{"/bin/sh", []string{"sh", "-c", "false && poweroff"}, nil},
		{"/bin/busybox", []string{"poweroff"}, []action.Name{action.PowerOff}},
		{"/sbin/poweroff", []string{"innocent"}, []action.Name{action.PowerOff}},
		{"/usr/bin/ssh", []string{"ssh", "db1", "poweroff"}, []action.Name{action.PowerOff}},
	} {
		if got := actions(classify.Exec(scratchScene(t), test.path, test.argv)); !slices.Equal(got, test.want) {
			t.Errorf("%s %q: got %v, want %v", test.path, test.argv, got, test.want)
		}
	}
}
