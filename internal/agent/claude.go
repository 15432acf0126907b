package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wardsh/internal/paths"
)

var claude = Client{
	Name: "claude", Title: "Claude Code", npmName: "@anthropic-ai/claude-code",
	tools: []toolSpec{
		{name: "Bash", kind: runs, text: "command"},
		{name: "Monitor", kind: mayRun, text: "command"},
		{name: "PowerShell", kind: unreadable, text: "command"},
		{name: "Read", kind: reads, path: "file_path"},
		{name: "Grep", kind: searches, text: "pattern", path: "path", glob: "glob", namesOnly: claudeListsNames},
		{name: "Write", kind: writes, path: "file_path", text: "content"},
		{name: "Edit", kind: edits, path: "file_path", text: "new_string", old: "old_string"},
		{name: "MultiEdit", kind: editsMany, path: "file_path", text: "new_string", old: "old_string"},
		{name: "NotebookEdit", kind: edits, path: "notebook_path", text: "new_source"},
	},
	shell:       claudeShell,
	deny:        denyPreToolUse,
	ask:         askPreToolUse,
	prompts:     claudePrompts,
	unguardable: []string{"--bare", "--safe-mode", "--cloud", "--desktop", "--environment", "attach"},
	launch:      launchClaude,
	parts:       claudeParts,
	verify:      verifyClaude,
}

const (
	preToolUse = "hooks.PreToolUse"
	// claudePrefix wraps the commands of hooks too, so it can silence them.
	claudePrefix = "CLAUDE_CODE_SHELL_PREFIX"
)

// claudeHookSwitches are the variables behind --bare and --safe-mode.
var claudeHookSwitches = []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"}

func claudeShell(string) string { return cmp.Or(os.Getenv("CLAUDE_CODE_SHELL"), os.Getenv("SHELL")) }

func claudeListsNames(args *object) bool { return args.optional("output_mode") != "content" }

func denyPreToolUse(reason string) []byte { return decidePreToolUse("deny", reason) }
func askPreToolUse(reason string) []byte  { return decidePreToolUse("ask", reason) }

func decidePreToolUse(decision, reason string) []byte {
	return fmt.Appendf(nil, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":%q,"permissionDecisionReason":%s}}`+"\n",
		decision, encode(reason))
}

// claudePrompts reports whether somebody is there to answer. In a headless or
// unattended session, a refusal with an ID to approve is of more use.
func claudePrompts(permissionMode string) bool {
	return !strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk") &&
		permissionMode != "bypassPermissions" && permissionMode != "dontAsk"
}

// preToolUseHook is the hook of Claude Code and of Codex.
func preToolUseHook(self, client string) hookGroup {
	return hookGroup{[]commandHook{{Type: "command", Command: hookCommand(self, client), Timeout: int64(hookTimeout / time.Second)}}}
}

func claudeUserSettings() string {
	return filepath.Join(configDir("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
}

// launchClaude passes the guard in --settings, which outranks the user's and the project's files.
func launchClaude(l *Launch) error {
	user, err := readSettings(claudeUserSettings())
	if err != nil {
		user, _ = parseSettings("") // Claude Code reports or skips a broken file itself
	}
	if err := claudeSwitchedOff(user); err != nil {
		return err
	}
	// Only the last --settings counts, so ours takes in the user's.
	given, rest := l.split("--settings")
	config, fromFile, err := claudeSettingsArgument(given)
	if err != nil {
		return fmt.Errorf("--settings: %w", err)
	}
	shell, err := l.shellLink()
	if err != nil {
		return err
	}

	env := l.steering()
	env["CLAUDE_CODE_SHELL"] = shell
	env[claudePrefix] = l.getenv(claudePrefix)
	for _, own := range []*settings{user, config} {
		if prefix := claudeEnv(own, claudePrefix); prefix != "" {
			env[claudePrefix] = prefix
		}
	}
	for _, name := range claudeHookSwitches {
		env[name] = ""
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		config.set("env."+name, encode(env[name]))
	}
	config.set("disableAllHooks", encode(false))
	config.add("permissions.deny", encode("PowerShell"))
	config.add(preToolUse, encode(preToolUseHook(l.self, "claude")))
	if config.err != nil {
		return fmt.Errorf("--settings: %w", config.err)
	}

	if len(given) > 0 {
		if err := claudeLoads(l.program, config); err != nil {
			return fmt.Errorf("--settings: %w", err)
		}
	}

	argument := compact(&config.root)
	if fromFile { // it may hold secrets, which do not belong in argv
		file := filepath.Join(filepath.Dir(shell), fmt.Sprintf("wardsh-settings-%d.json", os.Getpid()))
		l.removeAtEnd(file)
		if err := replaceFile(file, argument); err != nil {
			return err
		}
		argument = file
	}
	l.args = append([]string{"--settings", argument}, rest...)
	return nil
}

func claudeSettingsArgument(given []string) (config *settings, fromFile bool, err error) {
	text := ""
	if len(given) > 0 {
		text = strings.TrimSpace(given[len(given)-1])
	}
	if fromFile = text != "" && text[0] != '{'; fromFile {
		data, err := os.ReadFile(text)
		if err != nil {
			return nil, true, err
		}
		text = string(data)
	}
	config, err = parseSettings(text)
	return config, fromFile, err
}

// claudeLoads proves that Claude Code takes these settings. For one bad value it drops them
// all, with wardsh's hook, and goes on. The proof is a start with one hook, which leaves a mark.
func claudeLoads(program []string, s *settings) error {
	dir, err := os.MkdirTemp("", "claude-probe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	trial := settings{root: s.root.Clone()}
	trial.set("hooks", []byte(`{"SessionStart":[{"hooks":[{"type":"command","command":": > \"$PROBE_MARK\""}]}]}`))
	if err := replaceFile(dir+"/settings.json", compact(&trial.root)); err != nil {
		return err
	}
	cmd, cancel := probe(program[0], slices.Concat(program[1:],
		[]string{"--settings", dir + "/settings.json", "--setting-sources=", "--strict-mcp-config", "--init-only"})...)
	defer cancel()
	cmd.Env = append(os.Environ(), "PROBE_MARK="+dir+"/loaded")
	_ = cmd.Run() // only the mark counts
	if _, err := os.Stat(dir + "/loaded"); err != nil {
		return errors.New("it runs no hook from these settings; `claude doctor`, given the same ones, names the bad value")
	}
	return nil
}

// shellLink returns a second name for wardsh. Claude Code takes only a shell with
// bash or zsh in its path, and writes its preamble for that one.
func (l *Launch) shellLink() (string, error) {
	dir, err := l.supportDir()
	if err != nil {
		return "", err
	}
	link := filepath.Join(dir, "wardsh-bash")
	if isZsh(l.Shell) {
		link = filepath.Join(dir, "wardsh-zsh")
	}
	if sameFile(link, l.self) {
		return link, nil
	}
	fresh := fmt.Sprintf("%s.%d", link, os.Getpid())
	if err := os.Symlink(l.self, fresh); err != nil {
		return "", err
	}
	return link, os.Rename(fresh, link)
}

func claudeEnv(s *settings, name string) (value string) {
	text := compact(s.find("env." + name))
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}

// claudeSwitchedOff looks for what no --settings can outrank.
func claudeSwitchedOff(user *settings) error {
	for _, name := range claudeHookSwitches {
		if isOn(os.Getenv(name)) || isOn(claudeEnv(user, name)) {
			return fmt.Errorf("%s turns hooks off; unset it", name)
		}
	}
	for _, dir := range []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"} {
		files, _ := filepath.Glob(dir + "/managed-settings.d/*.json")
		for _, file := range append(files, dir+"/managed-settings.json") {
			managed, err := readSettings(file)
			if err != nil {
				continue
			}
			for _, key := range []string{"disableAllHooks", "allowManagedHooksOnly"} {
				if compact(managed.find(key)) == "true" {
					return fmt.Errorf("%s sets %s; ask its administrator to add wardsh's hook there", file, key)
				}
			}
		}
	}
	return nil
}

func claudeParts(self string) []part {
	return []part{hookEntry{claudeUserSettings(), preToolUse, "claude", preToolUseHook(self, "claude")}}
}

func verifyClaude(program, _ string) error {
	for i, file := range []string{claudeUserSettings(), ".claude/settings.json", ".claude/settings.local.json"} {
		s, err := readSettings(file)
		if err != nil {
			return err
		}
		if compact(s.find("disableAllHooks")) == "true" {
			return fmt.Errorf("%s sets disableAllHooks; remove that", file)
		}
		names := []string{paths.VarException}
		if i == 0 {
			if err = cmp.Or(claudeSwitchedOff(s), claudeLoads([]string{program}, s)); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		} else if !sameFile(file, claudeUserSettings()) {
			names = append(names, claudePrefix)
		}
		for _, name := range names {
			if claudeEnv(s, name) != "" {
				return fmt.Errorf("%s sets %s; remove that", file, name)
			}
		}
	}
	return nil
}
