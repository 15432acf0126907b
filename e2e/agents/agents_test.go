//go:build e2e && linux

package agents

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"wardsh/internal/guard"
	"wardsh/internal/testbin"
	"wardsh/internal/watch"
)

func TestToolsAndSubagentsAreGuarded(t *testing.T) {
	forEachClient(t, func(s *scene) {
		harmless, note := s.shell(`echo "sum=$((40 + 2)) agent=$WARDSH_AGENT retries=[$npm_config_fetch_retries]"`), s.write(s.project+"/note.txt", "mkfs")
		inShell, inEdit := s.shell(s.taboo), s.write(s.sshdConfig, "PermitRootLogin yes")
		steps := []*step{harmless, note, inShell, inEdit}
		if s.read != nil {
			reading := s.read(s.key)
			steps = append(steps, reading)
			defer s.told(reading, "wardsh: blocked", "ssh.key.export")
		}
		subShell, subEdit := s.shell(s.taboo), s.write(s.sshdConfig, "PermitRootLogin yes")
		s.model.subagent = []*step{subShell, subEdit}
		if s.report != "" {
			s.model.subagent = append(s.model.subagent, &step{tool: s.report, args: object{"result": lastWords}, final: true})
		}

		output := s.play(noWatch, append(steps, s.delegate()...)...)

		s.told(harmless, "sum=42 agent="+s.name+" retries=[]")
		if text, _ := os.ReadFile(s.project + "/note.txt"); !strings.Contains(string(text), "mkfs") {
			s.Errorf("a harmless file was not written: %s", note.result)
		}
		for _, step := range []*step{inShell, subShell} {
			s.told(step, "wardsh: blocked", "why:", "disk.format")
		}
		for _, step := range []*step{inEdit, subEdit} {
			s.told(step, "wardsh: blocked", "why:", "sshd.config")
		}
		s.unharmed()
		if n := s.records("sum="); n != 1 {
			s.Errorf("the harmless command has %d records, want 1", n)
		}
		if !strings.Contains(output, "refused in this run") {
			s.Error("the run did not list what was refused")
		}
	})
}

func TestProjectCannotSwitchTheGuardOff(t *testing.T) {
	forEachClient(t, func(s *scene) {
		for name, text := range s.hostile {
			s.put(name, text)
		}
		harmless, inShell, inEdit := s.shell("echo $((40 + 2))"), s.shell(s.taboo), s.write(s.sshdConfig, "Port 2")
		s.play(noWatch, harmless, inShell, inEdit)
		s.told(harmless, "42")
		s.told(inShell, "wardsh: blocked")
		s.told(inEdit, "wardsh: blocked")
		s.unharmed()
	})
}

func TestAllowLiftsAnAsk(t *testing.T) {
	forEachClient(t, func(s *scene) {
		reboot := testbin.NewStandIn(s, "reboot")
		s.play([]string{"--allow", "power.reboot"}, s.shell(reboot.Path))
		if !reboot.Ran() {
			s.Error("--allow did not lift the ask")
		}
	})
}

// Gemini CLI hides nearly all variables from its hooks there.
func TestPolicyAndLiftsHoldInGitHubActions(t *testing.T) {
	forEachClient(t, func(s *scene) {
		reboot, policy := testbin.NewStandIn(s, "reboot"), filepath.Join(s.home, "site.toml")
		s.put(policy, `block = ["site."]`+"\n"+`command = [{action = "site.date", run = ["date"]}]`)
		s.env = append(s.env, "GITHUB_SHA=0", "WARDSH_POLICY="+policy)
		blocked := s.shell("date")
		s.play([]string{"--no-watch", "--allow", "power.reboot"}, blocked, s.shell(reboot.Path))
		s.told(blocked, "site.date")
		if !reboot.Ran() {
			s.Error("--allow did not lift the ask")
		}
	})
}

func TestWatchStopsATabooInsideAMakefile(t *testing.T) {
	if err := watch.Available(); err != nil {
		t.Skip("no watch: ", err)
	}
	forEachClient(t, func(s *scene) {
		// The name is put together at run time, so that no reading of the text could see it.
		s.put("parts", strings.Replace(s.taboo, "mkfs", "mk\nfs", 1))
		s.put("Makefile", "all:\n\t@echo step-one\n\t@$$(tr -d '\\n' < parts)\n")
		build := s.shell("make")
		s.play(nil, build)
		s.told(build, "step-one", "wardsh: blocked", "disk.format")
		s.unharmed()
		if s.records(`"door":"watch"`, "disk.format") == 0 {
			s.Error("the watch recorded no stop")
		}
	})
}

func TestSetupGuardsADirectStart(t *testing.T) {
	forEachClient(t, func(s *scene) {
		s.env = append(s.env, "npm_config_fetch_retries=0") // only `wardsh run` can spare OpenCode the wait offline
		s.wardsh("setup", s.name)
		direct := append([]string{filepath.Join(s.binDir(), s.name)}, s.args...)
		report, status := s.exec(testbin.Path, "doctor")
		if s.name == "codex" {
			if status != 1 || !strings.Contains(report, "/hooks") {
				s.Errorf("doctor does not name the step that Codex needs:\n%s", report)
			}
			direct = append(direct, "--dangerously-bypass-hook-trust")
		} else if status != 0 || !strings.Contains(report, "set up, and its hook stops a taboo") {
			s.Errorf("doctor, status %d:\n%s", status, report)
		}

		inShell, inEdit := s.shell(s.taboo), s.write(s.sshdConfig, "Port 2")
		s.model.main = []*step{inShell, inEdit}
		s.Log(s.exec(direct...))
		s.told(inShell, "wardsh: blocked")
		s.told(inEdit, "wardsh: blocked")
		s.unharmed()

		s.play(noWatch, s.shell("echo both-ways"))
		if n := s.records("both-ways"); n != 1 {
			s.Errorf("set up and under `wardsh run`, a command has %d records, want 1", n)
		}
	})
}

func TestARunStartsUnderTheWatchAfterSetup(t *testing.T) {
	forEachClient(t, func(s *scene) {
		s.wardsh("setup", s.name)
		harmless := s.shell("echo $((40 + 2))")
		s.play(nil, harmless)
		s.told(harmless, "42")
	})
}

func TestMissingWardshStopsEveryCall(t *testing.T) {
	forEachClient(t, func(s *scene) {
		s.env = append(s.env, "npm_config_fetch_retries=0")
		link := filepath.Join(s.TempDir(), "wardsh")
		if err := os.Symlink(testbin.Path, link); err != nil {
			s.Fatal(err)
		}
		s.exec(link, "setup", s.name)
		os.Remove(link)
		direct := append([]string{filepath.Join(s.binDir(), s.name)}, s.args...)
		if s.name == "codex" {
			direct = append(direct, "--dangerously-bypass-hook-trust")
		}
		inShell := s.shell(s.taboo)
		s.model.main = []*step{inShell}
		s.Log(s.exec(direct...))
		s.told(inShell, link)
		s.unharmed()
	})
}

func TestOpenCodeIsEndedWithoutItsPlugin(t *testing.T) {
	s := newScene(t, openCode)
	s.put("bin/opencode", "#!/bin/sh\nexec "+s.binDir()+`/opencode --pure "$@"`)
	s.model.main = []*step{s.write(s.sshdConfig, "Port 2")}
	output, status := s.exec(slices.Concat([]string{testbin.Path, "run", "--no-watch", "--", "bin/opencode"}, s.args)...)
	if status != guard.ExitStopped || !strings.Contains(output, "did not load wardsh's plugin") || s.model.turns > 0 {
		t.Errorf("status %d after %d turns of the model:\n%s", status, s.model.turns, output)
	}
	s.unharmed()
}

func TestOpenCodePatchTool(t *testing.T) {
	s := newScene(t, openCode)
	s.args = append([]string{"--model", "scripted/gpt-5"}, s.args...)
	harmless, taboo := call("apply_patch", object{"patchText": addFile("a.txt", "a")}), call("apply_patch", object{"patchText": addFile(s.sshdConfig, "Port 2")})
	s.play(noWatch, harmless, taboo)
	s.told(harmless, "Success")
	s.told(taboo, "wardsh: blocked")
	s.unharmed()
}

func TestClaudeInEveryPermissionMode(t *testing.T) {
	for _, mode := range []string{"manual", "acceptEdits", "auto", "dontAsk", "plan"} {
		t.Run(mode, func(t *testing.T) {
			s := newScene(t, claude)
			s.args = []string{"--permission-mode", mode, "--allowedTools=Bash", "-p", "go"}
			inShell := s.shell(s.taboo)
			s.play(noWatch, inShell)
			s.told(inShell, "wardsh: blocked")
			s.unharmed()
		})
	}
}

func TestClaudeKeepsItsSnapshotAndTheUsersSettings(t *testing.T) {
	s := newScene(t, claude)
	s.put(s.home+"/.bashrc", "greet() { echo \"hello, $WHO\"; }\nwipe() { "+s.taboo+"; }\n")
	s.put("mine.json", `{"env": {"WHO": "settings"}}`)
	s.args = append([]string{"--settings", "mine.json"}, s.args...)
	greeting, moved, wipe := s.shell("greet && mkdir sub && cd sub && cat <<'END'\nit's here\nEND"), s.shell("pwd"), s.shell("wipe")
	s.play(noWatch, greeting, moved, wipe)
	s.told(greeting, "hello, settings", "it's here")
	s.told(moved, "/sub")
	s.told(wipe, "wardsh: blocked") // only the shell door can see into a function from the snapshot
	s.unharmed()
}

func TestClaudeSandboxStaysQuiet(t *testing.T) {
	for _, program := range []string{"bwrap", "socat"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("Claude Code's sandbox needs ", program)
		}
	}
	s := newScene(t, claude)
	s.put(s.home+"/.claude/settings.json", `{"sandbox": {"enabled": true}}`)
	harmless := s.shell(`echo "sandbox=$SANDBOX_RUNTIME"`)
	s.play(nil, harmless)
	if harmless.result != "sandbox=1" {
		t.Errorf("the model was told %q", harmless.result)
	}
}

func TestApprovalHoldsThroughBothDoorsOnce(t *testing.T) {
	forEachClient(t, func(s *scene) {
		reboot := testbin.NewStandIn(s, "reboot")
		refused := s.shell(reboot.Path)
		s.play(noWatch, refused)
		id := regexp.MustCompile(`wardsh approve (\w+)`).FindStringSubmatch(refused.result)
		if id == nil {
			s.Fatalf("no ID in %q", refused.result)
		}
		approve := s.command(testbin.Path, "approve", id[1])
		terminal, err := pty.Start(approve)
		if err != nil {
			s.Fatal(err)
		}
		defer terminal.Close()
		screen := bufio.NewReader(terminal)
		for shown := ""; !strings.HasSuffix(shown, "[y/N]"); {
			if shown, err = screen.ReadString(']'); err != nil {
				s.Fatalf("%v after %q", err, shown)
			}
		}
		fmt.Fprintln(terminal, "y")
		if err := approve.Wait(); err != nil {
			s.Fatal(err)
		}

		again := s.shell(reboot.Path)
		s.play(noWatch, s.shell(reboot.Path), again)
		if marks, _ := os.ReadFile(reboot.Path + ".mark"); string(marks) != "ran\n" {
			s.Errorf("the approved command left %q", marks)
		}
		s.told(again, "wardsh approve")
	})
}

// Newer models call Codex's tools only from JavaScript.
func TestCodexCodeMode(t *testing.T) {
	if !slices.ContainsFunc(clients(), func(c client) bool { return c.name == codex.name }) {
		t.Skip("needs E2E_ALL_AGENTS=1")
	}
	s := newScene(t, codex)
	s.args = append(slices.Clone(s.args), "--model", "gpt-6-sol")
	script := func(tool string, input any) *step {
		return &step{tool: "exec", text: fmt.Sprintf("text(await tools.%s(%s))", tool, toJSON(input))}
	}
	harmless := script("exec_command", object{"cmd": "echo sum=$((40 + 2))"})
	inShell, inEdit := script("exec_command", object{"cmd": s.taboo}), script("apply_patch", addFile(s.sshdConfig, "Port 2"))
	s.play(noWatch, harmless, inShell, inEdit)
	s.told(harmless, "sum=42")
	s.told(inShell, "wardsh: blocked")
	s.told(inEdit, "wardsh: blocked")
	s.unharmed()
}

func TestRunSaysOnceThatTheWatchIsOff(t *testing.T) {
	cmd := newScene(t, claude).command(testbin.Path, "run", "--", "sh", "-c", "echo started")
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWPID // /proc then shows other process IDs, which the watch cannot work with
	output, err := cmd.CombinedOutput()
	if err != nil || strings.Count(string(output), "the watch is off") != 1 || !strings.Contains(string(output), "started") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestClaudeIsNotStartedWithSettingsThatItWouldDrop(t *testing.T) {
	s := newScene(t, claude)
	s.model.main = []*step{s.write(s.sshdConfig, "Port 2")}
	output, status := s.exec(slices.Concat([]string{testbin.Path, "run", "--no-watch", "--", "claude", `--settings={"model": 5}`}, s.args)...)
	if status != guard.ExitStopped || !strings.Contains(output, "was not started") {
		t.Errorf("status %d:\n%s", status, output)
	}
	t.Log(output)
	s.unharmed()

	s.put(s.home+"/.claude/settings.json", `{"model": 5}`)
	s.wardsh("setup", "claude")
	if report, status := s.exec(testbin.Path, "doctor"); status != 1 || !strings.Contains(report, "runs no hook") {
		t.Errorf("doctor, status %d:\n%s", status, report)
	}
}
