package review

import (
	"os/exec"
	"strings"
	"testing"

	"wardsh/internal/testbin"
)

func TestMain(m *testing.M) { testbin.Main(m) }

// TestDeployStory walks a change to production with the real program. The deploy is only ever judged.
func TestDeployStory(t *testing.T) {
	work := clone(t)
	expect := func(status int, text string, args ...string) {
		t.Helper()
		command := exec.Command(testbin.Path, args...)
		command.Dir = work + "/src"
		output, _ := command.CombinedOutput()
		if got := command.ProcessState.ExitCode(); got != status || !strings.Contains(string(output), text) {
			t.Fatalf("wardsh %q: want status %d and %q, got %d:\n%s", args, status, text, got, output)
		}
	}
	const deploy = "vercel --prod"
	expect(3, "production.deploy.reviewed", "check", deploy)
	for _, first := range []string{"git checkout topic", "echo 4 > a", "sed -i s/1/2/ a", "rm a", "cp ~/x ../new", "git stash pop", "git pull origin topic", "gh pr checkout 7"} {
		expect(1, "the same command first changes the tree", "check", first+" && "+deploy)
	}
	sh(t, work, "echo dist/ >> .git/info/exclude")
	for _, first := range []string{"git fetch", "git pull", "git checkout -b topic", "rm -rf dist; mkdir dist; echo x > dist/a", "date > ~/x", `date > "$OUT"`} {
		expect(3, "production.deploy.reviewed", "check", first+" && "+deploy+" > deploy.log")
	}
	expect(2, "sets no deploy_test", "attest")

	sh(t, work, `mkdir -p ~/.config/wardsh; echo 'deploy_test = "grep -qx 3 src/a || exit 7"' > ~/.config/wardsh/policy.toml`)
	expect(1, "production.deploy.without_tests", "check", deploy)
	expect(1, "run `wardsh attest`", "check", deploy)
	expect(7, "no pass was noted", "attest")

	sh(t, work, "echo 3 > src/a")
	expect(1, "production.deploy.unreviewed", "check", deploy)
	expect(0, "passed on tree", "attest")
	expect(1, "uncommitted changes (src/a)", "check", deploy)
	sh(t, work, "git commit -qam three")
	expect(1, "HEAD is not on origin/trunk2", "check", deploy)
	sh(t, work, "git -C ../remote pull -q --ff-only ../work; git fetch -q")
	expect(3, "production.deploy.reviewed", "check", deploy)
	expect(1, "production.deploy.without_tests", "check", "git pull && "+deploy)
	expect(1, "not in a git repository", "check", "cd ~ && "+deploy)
}
