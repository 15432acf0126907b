package machine_test

import (
	"strings"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/catalog/machine"
	"wardsh/internal/classify/word"
)

func programs() []string {
	var names []string
	for _, table := range machine.Tables {
		for _, entry := range table {
			names = append(names, strings.Fields(strings.NewReplacer("*", "x", "#", "").Replace(entry.Names))...)
		}
	}
	return names
}

func TestHelpAlwaysPasses(t *testing.T) {
	scene := classify.Scene{Dir: t.TempDir()}
	for _, name := range programs() {
		if findings := classify.Text(scene, name+" --help").Findings; len(findings) > 0 {
			t.Errorf("%s --help amounts to %s", name, findings[0].Action)
		}
	}
}

// FuzzArguments gives every tool the same arguments: none may crash, or give a finding without a reason.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{
		"", " ", "-", "--", "exec", "exec --", "file push", "guest exec", "copy-to", "shell", "select", "call", "create /", "/s /m", "-s",
		"link set dev", "qemu-agent-command a {}", `all -m shell -a {"argv":[1]}`, "batch", "submit", "-t", "/dev/sdb", "user mod",
		": glob", "glob glob", "--upload :", "set /files/", "-c storage", "call core.bulk", "all -a {{", "deny from",
	} {
		f.Add(seed)
	}
	scene, names := classify.Scene{Dir: f.TempDir()}, programs()
	f.Fuzz(func(t *testing.T, line string) {
		var args string
		for arg := range strings.SplitSeq(word.Clean(line), " ") {
			args += " " + word.Quote(arg)
		}
		for _, name := range names {
			for _, finding := range classify.Text(scene, name+args).Findings {
				if finding.Action == action.GuardInternal || finding.Reason == "" {
					t.Errorf("%s%s: %+v", name, args, finding)
				}
			}
		}
	})
}
