package policy_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/paths"
	"wardsh/internal/policy"
)

func TestJudge(t *testing.T) {
	var p policy.Policy
	p.Add(&policy.File{
		Layer: policy.User,
		Block: []string{"Cloud.AWS.", "disk.erase", "ssh.key.create_without_approval"},
		Ask:   []string{"disk.format.quick", "release."},
		Allow: []string{"git.clean", "cloud.", "disk.", "ssh.key.", "env_file.modify"},
	})
	p.Add(&policy.File{Layer: policy.Project, Allow: []string{"release."}})
	for _, c := range []struct {
		name    action.Name
		verdict policy.Verdict
		rule    string
	}{
		{"disk.erase.secure", policy.Block, "disk.erase"},
		{"disk.format.quick", policy.Block, "disk."},
		{"cloud.aws.s3", policy.Block, "Cloud.AWS."},
		{"cloud.gcp.sql", policy.Allow, "cloud."},
		{"GIT.Clean", policy.Allow, "git.clean"},
		{"git.reset.hard", policy.Ask, "git."},
		{"release.publish", policy.Ask, "release."},
		{action.SSHKeyCreate, policy.Ask, "ssh.key."},
		{action.SSHKeyAuthorize, policy.Allow, "ssh.key."},
		{action.EnvFileModify, policy.Allow, "env_file.modify"},
		{"impersonate", policy.Allow, ""},
		{"audit.disk.erase", policy.Allow, ""},
	} {
		if verdict, rule := p.Judge(c.name); verdict != c.verdict || rule != c.rule {
			t.Errorf("%s: got %v by %q, want %v by %q", c.name, verdict, rule, c.verdict, c.rule)
		}
	}
	for prefix, want := range map[string]bool{
		"git": true, "git.push.force": true, "power.": true, "release.": true,
		"power.off": false, "disk.": false, "cloud.aws.": false, "ssh.key.create": false, "gti.": false,
	} {
		if p.Lifts(prefix) != want {
			t.Errorf("Lifts(%q) is not %v", prefix, want)
		}
	}
	for name, want := range map[action.Name]bool{
		action.DiskFormat: true, action.PowerReboot: true, action.SSHKeyDelete: true,
		action.DiskErase: false, action.SSHKeyExport: false, action.SSHKeyCreate: false, action.ConfigToolApply: false,
	} {
		if p.HostTaboo(name) != want {
			t.Errorf("HostTaboo(%q) is not %v", name, want)
		}
	}
}

func TestOnlyTrustedLayersLoosen(t *testing.T) {
	const text = "shell = '/bin/zsh'\nwatch = true\nknown_daemons = []\ndeploy_test = 'true'\nsyslog = '/run/own'\ntoken_broker = 'b'"
	for layer, counts := range map[policy.Layer]bool{policy.System: true, policy.User: true, policy.Variable: true, policy.Project: false} {
		file, err := policy.Parse("/p/f.toml", layer, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var p policy.Policy
		p.Add(file)
		set := []bool{p.Shell != "", p.Watch, p.Site.KnownDaemons != nil, p.Site.DeployTest != "", p.Syslog != nil}
		if slices.Contains(set, !counts) || p.Site.TokenBroker != "b" {
			t.Errorf("%s: got %+v", layer, p)
		}
	}
}

func scratch(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv(paths.VarPolicy, "")
	return home
}

func TestLoadFindsEachProjectFileOnce(t *testing.T) {
	dir := scratch(t)
	var want []string
	for depth := range 70 {
		dir = filepath.Join(dir, "d")
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if depth%3 == 0 {
			want = append(want, filepath.Join(dir, policy.ProjectFileName))
			if err := os.WriteFile(want[len(want)-1], nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	p, err := policy.Load(filepath.Dir(dir), dir, "")
	var got []string
	for _, file := range p.Files {
		if strings.HasPrefix(file.Path, os.Getenv("HOME")) {
			got = append(got, file.Path)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLoadRefusesWhatIsNoFile(t *testing.T) {
	for name, lay := range map[string]func(string) error{
		"fifo":     func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"folder":   func(path string) error { return os.Mkdir(path, 0o700) },
		"dangling": func(path string) error { return os.Symlink("nowhere", path) },
		"endless":  func(path string) error { return os.Symlink("/dev/zero", path) },
		"huge":     func(path string) error { return os.WriteFile(path, make([]byte, policy.MaxFile+1), 0o600) },
	} {
		dir := scratch(t)
		if err := lay(filepath.Join(dir, policy.ProjectFileName)); err != nil {
			t.Fatal(err)
		}
		if _, err := policy.Load(dir); err == nil || !strings.Contains(err.Error(), policy.ProjectFileName) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
