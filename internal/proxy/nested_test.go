package proxy_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// within has each story begin by entering another shell.
func within(stories []story, enter, back string, env ...string) []story {
	for i := range stories {
		s := &stories[i]
		s.shells, s.env, s.steps = "bash", slices.Concat(s.env, env), slices.Concat(steps(enter+"\r", back), s.steps)
	}
	return stories
}

func TestNestedBash(t *testing.T) { runStories(t, within(editing("<$"), "env bash", "<$")) }
func TestNestedZsh(t *testing.T) {
	newHome(t, "zsh")
	runStories(t, within(editing("<$"), "zsh", "<$"))
}
func TestRemoteBash(t *testing.T) { runStories(t, within(editing("<far"), "@/ssh db1", "<far")) }
func TestRemoteZsh(t *testing.T) {
	newHome(t, "zsh")
	runStories(t, within(editing("<far"), "@/ssh db1", "<far", "FAR_SHELL=zsh"))
}

func TestSlowEcho(t *testing.T) {
	stories := slices.DeleteFunc(editing("<far"), func(s story) bool {
		return !slices.Contains([]string{"plain", "plain paste", "completion", "cursor editing", "recall", "type-ahead", "password", "edited to harmless"}, s.name)
	})
	runStories(t, within(stories, "@/ssh db1", "<far", "LAG=300ms"))
}

func TestPromptsInside(t *testing.T) {
	enter := func(command string) []string {
		return steps(command+"\r", "<far", "TABOO\r", "<stop", "<far", "exit\r", "<$")
	}
	const db, drop = "<shop=# ", "DROP TABLE orders;\r"
	runStories(t, []story{
		{name: "ssh", steps: enter("@/ssh -p 22 root@db1")},
		{name: "su", steps: enter("@/su -")},
		{name: "sudo", steps: enter("@/sudo -i")},
		{name: "docker", steps: steps("@/docker exec -it web bash\r", "<far", "dd if=/dev/null of=/dev/sdzz9/none\r", "<stop", "<far", "exit\r", "<$")},
		{name: "kubectl", steps: steps("@/kubectl exec -it web -- sh\r", "<far", "dd if=/dev/null of=/dev/sdzz9/none\r", "<stop", "<far", "exit\r", "<$")},
		{name: "from a script", steps: steps("echo '@/ssh db1; true' >go\r", "<$", "sh go\r", "<far", "TABOO\r", "<stop", "<far")},
		{name: "pasted with its ssh", steps: steps("@/ssh db1\rTABOO\r", "<stop", "<"+farPrompt)},
		{name: "typed before its ssh", steps: steps("sleep 0.7; @/ssh db1\r", "TABOO\r", "<stop", "<"+farPrompt)},
		{name: "far dash", env: steps("FAR_SHELL=dash"), steps: enter("@/ssh db1")},
		{name: "far dumb terminal", shells: "bash", env: steps("TERM=dumb"), steps: steps("@/ssh db1\r", "<far", "TABOO; echo "+strings.Repeat("x", 200)+"\r", "<stop", "<far")},
		{name: "far INT ignored", shells: "bash", steps: steps("@/ssh db1\r", "<far", "trap '' INT\r", "<far", "TABOO\r", "<stop", "<far")},
		{name: "right prompt", shells: "zsh", rc: "RPS1='(main'", steps: steps("@/ssh db1\r", "<far", "@/powero\t\r", "<stop", "<far"), env: steps("FAR_SHELL=zsh")},
		{name: "prompt without a sigil", shells: "bash", steps: steps("@/ssh db1\r", "<far", "PS1='➜ (main) '\r", "<\n", "<(main) ", "@/powero\t\r", "<stop", "<(main) ")},
		{name: "exception toward the host", shells: "bash", env: steps("HOSTWARDEN_GUARD_DISABLE=db1"), steps: steps(
			"@/ssh db1\r", "<far", "dd if=/dev/null of=/dev/sdzz9/none\r", "<No such file", "<far",
			"@/ssh db2\r", "<far", "TABOO\r", "<stop", "<far")},
		{name: "slow completion", shells: "bash", rc: "f() { sleep 0.4; COMPREPLY=(TABOO); }; complete -F f env", steps: steps("env bash\r", "<$", "env \t", "\r", "<stop", "<$")},
		{name: "far tmux", needs: "tmux", shells: "bash", env: steps("FAR_SHELL=tmux -S @/socket -f /dev/null set -g destroy-unattached on ; new bash"), steps: steps(
			"@/ssh db1\r", "<me@far$", "TABOO\r", "<stop", "<me@far$", "@/powero\t\r", "<stop", "<me@far$", "exit\r", "<"+prompt)},
		{name: "editor", needs: "vi", shells: "bash", steps: steps("@/ssh db1\r", "<far", "vi -u NONE out\r", "<~", "iTABOO\rTABOO\x1b:wq\r", "<"+farPrompt), files: map[string]string{"out": "TABOO\nTABOO\n"}},
		{name: "psql", steps: steps("@/psql -h prod-db shop\r", db, "SELECT 'drop table x';\r", db, drop, "<stop", db, "TABOO\r", db, "quit\r", "<$"),
			files: map[string]string{"received": "SELECT 'drop table x';\n\nTABOO\n"}},
		{name: "psql by its environment", steps: steps("export PGHOST=prod-db\r", "<$", "@/psql\r", db, drop, "<stop", db, "quit\r", "<$")},
		{name: "local psql", steps: steps("@/psql scratch\r", db, drop, db, "quit\r", "<$"), files: map[string]string{"received": "DROP TABLE orders;\n"}},
		{name: "psql over ssh", shells: "bash", steps: steps("@/ssh db1\r", "<far", "@/psql -h prod-db\r", db, drop, "<stop", db, "quit\r", "<far", "TABOO\r", "<stop", "<far")},
		{name: "mysql", steps: steps("@/mysql -h prod-db\r", "<mysql> ", drop, "<stop", "<mysql> ", "quit\r", "<$")},
		{name: "redis", steps: steps("@/redis-cli -h prod-db\r", "<prod> ", "FLUSHALL\r", "<stop", "<prod> ", "quit\r", "<$")},
		{name: "mongo", steps: steps("@/mongosh mongodb://prod-db/shop\r", "<prod> ", "db.dropDatabase()\r", "<stop", "<prod> ", "quit\r", "<$")},
	})
}

func TestBareShellAtATerminal(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"bash", "sh -s", "exec zsh"} {
		u := newHome(t, "zsh").open("-c", text)
		u.play("<"+prompt, "TABOO\r", "<stop", "<$")
		u.finish(1)
	}
}

func TestAnotherWardshInside(t *testing.T) {
	t.Parallel()
	for _, enter := range []string{"$SHELL", "script -q /dev/null", "tmux -S @/socket -f /dev/null"} {
		t.Run(enter, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(strings.Fields(enter)[0]); err != nil && enter[0] != '$' {
				t.Skip(err)
			}
			u := newHome(t, "bash").open()
			t.Cleanup(func() { _ = exec.Command("tmux", "-S", u.dir+"/socket", "kill-server").Run() })
			u.play("<"+prompt, "PROMPT_TEXT='inner$ ' "+enter+"\r", "<\n", "<inner$", "TABOO\r", "<stop", "<inner$", "@/reboot\r", "<[y/N]", "y\r", "?reboot.mark")
			if records := strings.Count(u.log(), `"command":"`+u.dir+"/reboot"); records != 1 || u.taboo.Ran() {
				t.Errorf("%d records of the question; the taboo ran: %v", records, u.taboo.Ran())
			}
		})
	}
}
