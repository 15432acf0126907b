package agent

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"wardsh/internal/guard"
	"wardsh/internal/testbin"
)

// fakeClients puts programs with the clients' names on PATH. They print their
// arguments and environment, or run $SCRIPT; they also answer wardsh's probes.
func fakeClients(t *testing.T) (home string) {
	home = scratchHome(t)
	for _, name := range []string{"opencode", "claude", "codex", "gemini", "npx", "other"} {
		put(t, home+"/bin/"+name, `#!/bin/sh
case $* in *app-server)
	echo '{"id":2,"result":{"data":[{"hooks":[{"key":"K","command":"w hook codex || exit 2","source":"sessionFlags","currentHash":"H"}]}]}}'
	exec cat;;
*--init-only) exec touch "$PROBE_MARK"
esac
[ -z "$SCRIPT" ] || { eval "$SCRIPT"; exit; }
printf 'arg=%s\n' "$@"; env
`)
	}
	t.Setenv("PATH", home+"/bin:/usr/bin:/bin")
	return home
}

func wardsh(args ...string) (output string, status int) {
	cmd := exec.Command(testbin.Path, args...)
	printed, _ := cmd.CombinedOutput()
	return string(printed), cmd.ProcessState.ExitCode()
}

func contains(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("want %q in:\n%s", part, output)
		}
	}
}

func TestRunAddsTheGuardToTheUsersConfiguration(t *testing.T) {
	home := fakeClients(t)
	t.Setenv(openCodeConfig, `{"permission":{"z":"ask","a":"allow"},"plugin":["mine"],"shell":"zsh"}`)
	before := files(home)
	for _, c := range []struct{ argv, want []string }{
		{[]string{"other", "--pure"}, []string{"arg=--pure\n", "WARDSH_AGENT=other\n"}},
		{[]string{"other", "claude"}, []string{"its hooks are not set"}},
		{[]string{"opencode", "run", "--", "--pure"}, []string{
			"WARDSH_AGENT=opencode\n", `{"permission":{"z":"ask","a":"allow"},"plugin":["mine",["file://`, `"shell":"` + testbin.Path + `"`,
		}},
		{[]string{"claude", "-p", "--settings", `{"env":{"A":"1"},"disableAllHooks":true}`, "hi"}, []string{
			"arg=--settings\narg={\"env\":{\"A\":\"1\",", `"disableAllHooks":false`, "/wardsh-bash", `"HOSTWARDEN_GUARD_DISABLE":""`, "}\narg=-p\narg=hi\n",
		}},
		{[]string{"npx", "-y", "@anthropic-ai/claude-code@latest", "hi"}, []string{"@latest\narg=--settings\n", "WARDSH_AGENT=claude\n"}},
		{[]string{"codex", "-c", "model=x", "exec"}, []string{"hook codex", `arg=hooks.state={"K"={enabled=true,trusted_hash="H"}}`, "arg=model=x\narg=exec\n"}},
		{[]string{"gemini", "-e", "none"}, []string{"arg=--extensions=wardsh-run-", "HOSTWARDEN_GUARD_DISABLE=\n"}},
	} {
		output, status := wardsh(slices.Concat([]string{"run", "--no-watch", "--"}, c.argv)...)
		if status != 0 {
			t.Errorf("%q: status %d", c.argv, status)
		}
		contains(t, output, append(c.want, "\nSHELL="+testbin.Path+"\n")...)
	}
	if after := files(home); after != before {
		t.Errorf("the user's files have changed:\n%s", after)
	}
}

func TestRunRefusesToBeHalfGuarded(t *testing.T) {
	for _, c := range []struct{ argv, variable, settings, want string }{
		{argv: "opencode run --pure", want: "--pure"},
		{argv: "opencode attach url", want: "attach"},
		{argv: "opencode", variable: "OPENCODE_PURE=true", want: "OPENCODE_PURE"},
		{argv: "opencode", variable: openCodeConfig + "={", want: openCodeConfig},
		{argv: "opencode", variable: "XDG_STATE_HOME=/dev/null", want: "not a directory"},
		{argv: "claude --bare", want: "--bare"},
		{argv: "claude", variable: "CLAUDE_CODE_SAFE_MODE=1", want: "CLAUDE_CODE_SAFE_MODE"},
		{argv: "claude --settings=nowhere.json", want: "nowhere.json"},
		{argv: "codex --disable hooks", want: "hooks"},
		{argv: "codex exec -cfeatures.hooks=false", want: "features.hooks"},
		{argv: "gemini", settings: `{"hooksConfig":{"enabled":false}}`, want: "hooksConfig.enabled in .gemini/settings.json"},
		{argv: "gemini", settings: `{"hooksConfig":{"disabled":["wardsh"]}}`, want: "hooksConfig.disabled"},
	} {
		t.Run(c.want, func(t *testing.T) {
			fakeClients(t)
			put(t, ".gemini/settings.json", c.settings)
			if name, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(name, value)
			}
			output, status := wardsh(append([]string{"run", "--"}, strings.Fields(c.argv)...)...)
			if status != guard.ExitStopped || strings.Contains(output, "arg=") {
				t.Errorf("status %d", status)
			}
			contains(t, output, "was not started", c.want)
		})
	}
}

func TestRunListsRefusalsAndLiftsAsks(t *testing.T) {
	fakeClients(t)
	reboot, poweroff := testbin.NewStandIn(t, "reboot"), testbin.NewStandIn(t, "poweroff")
	t.Setenv("SCRIPT", fmt.Sprintf("$SHELL -c %s; $SHELL -c %s; exit 7", reboot.Path, poweroff.Path))
	output, status := wardsh("run", "other")
	if status != 7 || reboot.Ran() {
		t.Errorf("status %d, reboot ran: %t", status, reboot.Ran())
	}
	contains(t, output, "refused in this run: 2", "--allow power.reboot")
	output, _ = wardsh("run", "--allow", "power.", "other")
	if !reboot.Ran() || poweroff.Ran() {
		t.Errorf("reboot ran: %t, poweroff ran: %t", reboot.Ran(), poweroff.Ran())
	}
	contains(t, output, "refused in this run: 1")
	if _, status := wardsh("run", "--", "no-such-agent"); status != 127 {
		t.Errorf("a missing program: status %d", status)
	}
}

func TestRunPassesSignalsBothWays(t *testing.T) {
	fakeClients(t)
	t.Setenv("SCRIPT", "echo ready; exec sleep 600")
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP} {
		cmd := exec.Command(testbin.Path, "run", "other")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = bufio.NewReader(stdout).ReadString('\n')
		_ = cmd.Process.Signal(sig)
		_ = cmd.Wait()
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != sig {
			t.Errorf("%v: %v", sig, cmd.ProcessState)
		}
	}
}

func TestRunOnATerminal(t *testing.T) {
	fakeClients(t)
	t.Setenv("SCRIPT", `trap 'echo interrupted' INT; echo ready; read key; read key; kill -STOP $$; echo resumed`)
	cmd := exec.Command(testbin.Path, "run", "other")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var screen string
	await := func(word string) {
		for lines := bufio.NewReader(terminal); !strings.Contains(screen, word); {
			line, err := lines.ReadString('\n')
			if screen += line; err != nil {
				t.Fatalf("no %q in %q", word, screen)
			}
		}
	}
	await("ready")
	fmt.Fprint(terminal, "\x03\n\n")
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(cmd.Process.Pid, &status, syscall.WUNTRACED, nil); err != nil || status.Exited() || status.Signaled() {
		t.Fatalf("wardsh was not suspended with its agent: %#x, %v", status, err)
	}
	_ = cmd.Process.Signal(syscall.SIGCONT)
	await("resumed")
	if err := cmd.Wait(); err != nil || strings.Count(screen, "interrupted") != 1 {
		t.Errorf("%v: %q", err, screen)
	}
}

func TestDoctor(t *testing.T) {
	home := fakeClients(t)
	for _, name := range []string{"opencode", "codex"} { // only the real ones can answer the doctor
		os.Remove(filepath.Join(home, "bin", name))
	}
	examine := func(wantStatus int, want ...string) {
		t.Helper()
		output, status := wardsh("doctor")
		contains(t, strings.Join(strings.Fields(output), " "), want...)
		if status != wantStatus {
			t.Errorf("status %d:\n%s", status, output)
		}
	}
	examine(0, "ok shell", "watch", "ok wardsh run -- claude", "off claude, started directly not guarded; run `wardsh setup claude`", "MCP")
	setUp(t, &claude, "/gone/wardsh", false)
	examine(1, "BROKEN claude, started directly")
	wardsh("setup", "claude")
	examine(0, "ok claude, started directly")
	if log, _ := readFile(home + "/.local/state/wardsh/audit.jsonl"); strings.Contains(log, "probe") {
		t.Errorf("the probes are in the log:\n%s", log)
	}
	put(t, ".claude/settings.json", `{"disableAllHooks": true}`)
	examine(1, "BROKEN claude, started directly .claude/settings.json sets disableAllHooks")
	put(t, ".wardsh.toml", "nonsense = 1")
	examine(1, "BROKEN policy")
}

func TestAnAgentCannotUndoTheSetup(t *testing.T) {
	scratchHome(t)
	wardsh("setup", "claude")
	t.Setenv("WARDSH_AGENT", "claude")
	_, status := wardsh("setup", "--undo", "claude")
	if text, _ := readFile(claudeUserSettings()); status != guard.ExitStopped || !strings.Contains(text, "hook claude") {
		t.Errorf("status %d, settings %q", status, text)
	}
}
