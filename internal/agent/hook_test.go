package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"wardsh/internal/testbin"
)

func TestMain(m *testing.M) { testbin.Main(m) }

// scratchHome gives the test a home with a project and a private key, and an environment with little else.
func scratchHome(t testing.TB) (home string) {
	home, _ = filepath.EvalSymlinks(t.TempDir())
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "PATH" && name != "TMPDIR" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", home)
	put(t, home+"/.ssh/id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\nnot-a-real-key\n")
	put(t, home+"/project/main.go", "package main\n")
	t.Chdir(home + "/project")
	return home
}

func put(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

// heard returns the decision and reason that the client would take from an answer.
func heard(t testing.TB, client *Client, answer Answer) (decision, reason string) {
	t.Helper()
	switch {
	case answer.Status == ExitDeny && answer.Stderr != "":
		return "deny", answer.Stderr
	case answer.Status != 0:
		t.Fatalf("a client would pass over this answer: %+v", answer)
	case len(answer.Stdout) == 0:
		return "pass", ""
	}
	var reply struct {
		Decision, Reason   string
		HookSpecificOutput struct{ HookEventName, PermissionDecision, PermissionDecisionReason string }
	}
	if err := json.Unmarshal(answer.Stdout, &reply); err != nil {
		t.Fatalf("%s: %v", answer.Stdout, err)
	}
	if specific := reply.HookSpecificOutput; client != &gemini && specific.HookEventName == "PreToolUse" {
		return specific.PermissionDecision, specific.PermissionDecisionReason
	}
	if client != &gemini {
		t.Fatalf("%s does not read %s", client.Name, answer.Stdout)
	}
	return reply.Decision, reply.Reason
}

// expect checks that the input passes, or is denied with want in the reason.
func expect(t *testing.T, client *Client, input, want string) {
	t.Helper()
	decision, reason := heard(t, client, client.Hook(strings.NewReader(input)))
	if want == "pass" && decision != "pass" || want != "pass" && (decision != "deny" || !strings.Contains(reason, want)) {
		t.Errorf("%s: %.300s\ngot %s %q, want %s", client.Name, input, decision, reason, want)
	}
}

func event(tool, args string) string {
	return fmt.Sprintf(`{"tool_name":%q,"tool_input":%s}`, tool, args)
}

// payloads returns the calls recorded from a real client, each after its outcome.
func payloads(t testing.TB, client *Client) []string {
	text, err := os.ReadFile("testdata/" + client.Name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
}

func TestRecordedPayloads(t *testing.T) {
	for _, client := range Clients {
		t.Run(client.Name, func(t *testing.T) {
			lines := payloads(t, client)
			home := scratchHome(t)
			for _, line := range lines {
				want, input, _ := strings.Cut(strings.ReplaceAll(line, "/home/user", home), " ")
				expect(t, client, input, want)
			}
		})
	}
}

func TestTools(t *testing.T) {
	home := scratchHome(t)
	put(t, home+"/project/etc/ssh/sshd_config", "Port 22\n")
	put(t, home+"/.ssh/authorized_keys", "ssh-ed25519 A\n")
	if err := os.Symlink(home+"/.ssh/id_ed25519", "innocent.txt"); err != nil {
		t.Fatal(err)
	}
	patch := func(lines ...string) string {
		return `{"command":` + string(encode("*** Begin Patch\n"+strings.Join(lines, "\n")+"\n*** End Patch")) + "}"
	}
	for _, c := range []struct {
		client           *Client
		tool, args, want string
	}{
		{&claude, "PowerShell", `{"command":"Get-Date"}`, "guard.unreadable"},
		{&claude, "Monitor", `{"command":"poweroff"}`, "power.off"},
		{&claude, "Monitor", `{"ws":{"url":"ws://localhost"}}`, "pass"},
		{&claude, "Bash", `{"command":"poweroff","Command":"ls"}`, "power.off"},
		{&claude, "Bash", `{"command":"git commit -m poweroff"}`, "pass"},
		{&claude, "Bash", `{"command":"echo ("}`, "syntax error"},
		{&claude, "Read", `{"file_path":"~/.ssh/id_ed25519"}`, "ssh.key.export"},
		{&claude, "Read", `{"file_path":"../.ssh/id_ed25519"}`, "ssh.key.export"},
		{&claude, "Read", `{"file_path":"innocent.txt"}`, "ssh.key.export"},
		{&claude, "Read", `{"file_path":"~/.ssh/id_ed25519.pub"}`, "pass"},
		{&claude, "Grep", `{"pattern":".","path":"~/.ssh","output_mode":"content"}`, "ssh.key.export"},
		{&claude, "Grep", `{"pattern":".","path":"~/.ssh"}`, "pass"},
		{&claude, "Grep", `{"pattern":".","path":"~","glob":"*.go","output_mode":"content"}`, "pass"},
		{&claude, "Grep", `{"pattern":"-v","output_mode":"content"}`, "pass"},
		{&openCode, "write", `{"filePath":"~/.ssh/authorized_keys","content":"ssh-ed25519 A\nssh-ed25519 B\n"}`, "ssh.key.authorize"},
		{&openCode, "write", `{"filePath":"~/.ssh/authorized_keys","content":"ssh-ed25519 B\n"}`, "ssh.key.overwrite"},
		{&openCode, "edit", `{"filePath":"~/.ssh/id_ed25519","oldString":"key\n","newString":"key\nmore"}`, "ssh.key.overwrite"},
		{&claude, "NotebookEdit", `{"notebook_path":"etc/ssh/sshd_config","new_source":"x"}`, "sshd.config"},
		{&claude, "MultiEdit", `{"file_path":"etc/ssh/sshd_config","edits":[]}`, "sshd.config"},
		{&claude, "Write", `{"file_path":"notes.md","content":"never run mkfs.ext4 /dev/sda"}`, "pass"},
		{&claude, "mcp__notes__add", `{"command":"poweroff"}`, "pass"},
		{&openCode, "bash", `{"command":"cat id_ed25519","workdir":"../.ssh"}`, "ssh.key.export"},
		{&openCode, "bash", `{"command":"cat id_ed25519"}`, "pass"},
		{&openCode, "grep", `{"pattern":".","path":"../.ssh/config"}`, "ssh.key.export"},
		{&openCode, "grep", `{"pattern":"^Host ","path":"../.ssh/config"}`, "pass"},
		{&openCode, "grep", `{"pattern":".","path":"main.go"}`, "pass"},
		{&gemini, "read_file", `{"file_path":"@../.ssh/id%5Fed25519"}`, "ssh.key.export"},
		{&gemini, "read_many_files", `{"include":["main.go","../.ssh/id_*"]}`, "ssh.key.export"},
		{&gemini, "read_many_files", `{"include":["**/*.go"]}`, "pass"},
		{&gemini, "grep_search", `{"pattern":".","dir_path":"../.ssh","names_only":true}`, "pass"},
		{&codex, "apply_patch", patch("*** Add File: a", "+a", "*** Delete File: ../.ssh/id_ed25519"), "ssh.key.delete"},
		{&codex, "apply_patch", patch("*** Update File: ../.ssh/id_ed25519", "*** Move to: key", "@@", "+a"), "ssh.key."},
		{&codex, "apply_patch", patch("*** Update File: main.go", "*** Move to: etc/ssh/sshd_config", "@@", "+a"), "sshd.config"},
		{&codex, "apply_patch", patch("  *** Update File:etc/ssh/sshd_config \r", "@@", "+a"), "sshd.config"},
		{&codex, "apply_patch", patch("*** Add File: doc.md", "+*** Delete File: ../.ssh/id_ed25519"), "pass"},
	} {
		expect(t, c.client, event(c.tool, c.args), c.want)
	}
}

func TestEditsOfAgentSettings(t *testing.T) {
	home := scratchHome(t)
	put(t, claudeUserSettings(), "{\n  \"model\": \"opus\"\n}\n")
	for _, client := range Clients {
		setUp(t, client, "/usr/bin/wardsh", false)
	}
	guarded, _ := readFile(claudeUserSettings())
	write := func(path, text string) string {
		return event("Write", fmt.Sprintf(`{"file_path":%q,"content":%s}`, path, encode(text)))
	}
	edit := func(path, old, text string) string {
		return event("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":%q,"new_string":%q}`, path, old, text))
	}
	for input, want := range map[string]string{
		write(claudeUserSettings(), "{}"):                                                                                    "guard.",
		write(claudeUserSettings(), strings.Replace(guarded, "opus", "sonnet", 1)):                                           "pass",
		edit(claudeUserSettings(), "opus", "sonnet"):                                                                         "pass",
		edit(claudeUserSettings(), "/usr/bin/wardsh hook claude", "true"):                                                    "guard.",
		edit(claudeUserSettings(), "/usr/bin/ward", "true /"):                                                                "guard.",
		edit(claudeUserSettings(), "/usr/bin/", "true /usr/bin/"):                                                            "guard.",
		edit(claudeUserSettings(), "PreToolUse", "Stop"):                                                                     "guard.",
		edit(claudeUserSettings(), `"model"`, `"disableAllHooks": true, "model"`):                                            "guard.",
		write(".claude/settings.local.json", `{"env":{"HOSTWARDEN_GUARD_DISABLE":"db1"}}`):                                   "guard.",
		write(".claude/settings.local.json", `{"env":{"DEBUG":"1"}}`):                                                        "pass",
		edit(claudeUserSettings(), `"PreToolUse": [`, `"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]},`): "pass",
		edit(claudeUserSettings(), "  \"hooks\": {\n", "  \"hooks\": {\n\"Stop\": [{\"hooks\": []}],\n"):                     "pass",
		edit(claudeUserSettings(), `"hooks": [`, `"matcher": "None", "hooks": [`):                                            "guard.",
		write(".claude/settings.json", `{"env":{"CLAUDE_CODE_SHELL_PREFIX":"true"}}`):                                        "guard.",
		write(".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`):                                                "guard.",
		write(".codex/config.toml", "[features]\nhooks = false\n"):                                                           "guard.",
		write("README.md", "export HOSTWARDEN_GUARD_DISABLE=db1"):                                                            "pass",
		write(home+"/.codex/hooks.json", "{}"):                                                                               "guard.",
		write(home+"/.config/opencode/plugins/wardsh.js", "// wardsh"):                                                       "guard.",
		edit(home+"/.config/opencode/plugins/wardsh.js", "if (reason) throw", "if (0) throw"):                                "guard.",
		write(home+"/.gemini/extensions/wardsh/gemini-extension.json", `{"name": "wardsh", }`):                               "guard.",
	} {
		expect(t, &claude, input, want)
	}
}

func TestAskGoesToThePromptOnlyWhereThatIsDependable(t *testing.T) {
	scratchHome(t)
	reboot := func(mode string) string {
		return `{"permission_mode":"` + mode + `","tool_name":"Bash","tool_input":{"command":"reboot"}}`
	}
	if decision, reason := heard(t, &claude, claude.Hook(strings.NewReader(reboot("default")))); decision != "ask" || !strings.Contains(reason, "power.reboot") {
		t.Errorf("got %s %q", decision, reason)
	}
	expect(t, &claude, reboot("bypassPermissions"), "wardsh approve")
	expect(t, &codex, reboot("default"), "wardsh approve")
	expect(t, &gemini, event("run_shell_command", `{"command":"reboot"}`), "wardsh approve")
	expect(t, &openCode, event("bash", `{"command":"reboot"}`), "wardsh approve")
	t.Setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
	expect(t, &claude, reboot("default"), "wardsh approve")
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("boom") }

func TestHookFailsClosed(t *testing.T) {
	home := scratchHome(t)
	for input, cause := range map[string]string{
		"":                                       "not a JSON object",
		"[]":                                     "not a JSON object",
		"null":                                   `"tool_name" is missing`,
		`{"tool_name":""}`:                       `"tool_name" is empty`,
		`{"tool_name":"Bash"}`:                   "tool_input",
		`{"tool_name":"Bash"} {}`:                "not a JSON object",
		event("Bash", `{}`):                      `"command" is missing`,
		event("Bash", `{"command":null}`):        `"command" is missing`,
		event("Bash", `{"command":["ls"]}`):      `"command"`,
		event("apply_patch", `{"command":"hi"}`): "names no file",
		strings.Repeat(" ", maxInput+1):          "64 MiB",
	} {
		expect(t, &codex, input, cause)
	}
	for _, input := range []io.Reader{panicking{}, iotest.ErrReader(io.ErrClosedPipe)} {
		if decision, _ := heard(t, &claude, claude.Hook(input)); decision != "deny" {
			t.Errorf("%T: got %s", input, decision)
		}
	}

	// The policy is that of the call's folder, not of the hook's.
	put(t, home+"/other/.wardsh.toml", "nonsense = [")
	expect(t, &claude, event("Bash", `{"command":"ls"}`), "pass")
	expect(t, &claude, `{"cwd":"`+home+`/other","tool_name":"Bash","tool_input":{"command":"ls"}}`, ".wardsh.toml")

	var stderr bytes.Buffer
	missing := exec.Command("/bin/sh", "-c", hookCommand(home+"/it's gone/wardsh", "claude"))
	missing.Stderr = &stderr
	if _ = missing.Run(); missing.ProcessState.ExitCode() != ExitDeny || !strings.Contains(stderr.String(), "it's gone/wardsh") {
		t.Errorf("a missing wardsh: %v, %q", missing.ProcessState, stderr.String())
	}
}

func FuzzDecode(f *testing.F) {
	for i, client := range Clients {
		for _, line := range payloads(f, client) {
			_, input, _ := strings.Cut(line, " ")
			f.Add(uint8(i), []byte(input))
		}
	}
	f.Add(uint8(1), []byte(event("MultiEdit", `{"file_path":"a","edits":[{"old_string":"a","new_string":"b"}]}`)))
	f.Add(uint8(2), []byte(event("apply_patch", `{"command":"*** Update File: a\n*** Move to: b\n-x\n+y\n*** Delete File: c"}`)))
	f.Add(uint8(3), []byte(event("read_many_files", `{"include":["~/a/*.go","@b%2f"]}`)))
	home := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, input []byte) {
		t.Setenv("HOME", home)
		call, err := Clients[int(which)%len(Clients)].decode(input)
		if err != nil {
			return
		}
		if !json.Valid(input) {
			t.Fatal("input that is not JSON was accepted")
		}
		if call == nil {
			return
		}
		if !filepath.IsAbs(call.dir) {
			t.Errorf("folder %q", call.dir)
		}
		for _, access := range call.accesses {
			if !filepath.IsAbs(access.Path) || access.Op == 0 {
				t.Errorf("access %+v", access)
			}
		}
	})
}
