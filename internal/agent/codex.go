package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var codex = Client{
	Name: "codex", Title: "Codex", npmName: "@openai/codex",
	tools: []toolSpec{
		{name: "Bash", kind: runs, text: "command"},
		{name: "apply_patch", kind: patches, text: "command"},
		{name: "view_image", kind: reads, path: "path"},
	},
	shell:       codexShell,
	deny:        denyPreToolUse,
	unguardable: []string{"--remote", "--cloud"},
	launch:      launchCodex,
	parts:       codexParts,
	nextStep:    "Codex skips a new hook until you trust it: " + codexTrustStep + ".",
	verify:      verifyCodex,
}

const codexTrustStep = "start `codex`, choose \"Review hooks\" (or type /hooks), and trust the hook that runs `wardsh hook codex`"

func codexShell(string) string { return os.Getenv("SHELL") }

// codexHook is Codex's own account of a hook.
type codexHook struct {
	Key, Command, Source     string
	CurrentHash, TrustStatus string
	Enabled                  bool
}

// launchCodex passes the hook on the command line, with trust for that one hook
// and this one run. Codex is asked for the hash, as how it makes one is its own affair.
func launchCodex(l *Launch) error {
	for _, setting := range l.values("-c", "--config", "--disable") {
		key, _, _ := strings.Cut(setting, "=")
		key = strings.TrimPrefix(strings.TrimSpace(key), "features.")
		if key == "features" || key == "hooks" || key == "codex_hooks" || strings.HasPrefix(key, "hooks.PreToolUse") || strings.HasPrefix(key, "hooks.state") {
			return fmt.Errorf("%q would displace wardsh's hook; put it in config.toml, or leave it out", setting)
		}
	}
	hook := preToolUseHook(l.self, "codex").Hooks[0]
	flags := []string{
		"-c", "features.hooks=true",
		"-c", fmt.Sprintf(`%s=[{hooks=[{type="command",command=%s,timeout=%d}]}]`, preToolUse, encode(hook.Command), hook.Timeout),
	}
	hooks, err := listCodexHooks(slices.Concat(l.program, flags))
	if err != nil {
		return err
	}
	var states []string
	accepted := false
	for _, listed := range hooks {
		// A copy from `wardsh setup` rests for this run, so that each call is judged once.
		ours := listed.Source == "sessionFlags"
		accepted = accepted || ours
		states = append(states, fmt.Sprintf("%s={enabled=%t,trusted_hash=%s}", encode(listed.Key), ours, encode(listed.CurrentHash)))
	}
	if !accepted {
		return errors.New("it takes no hooks from the command line; update it, or ask its administrator to add wardsh's hook to requirements.toml")
	}
	flags = append(flags, "-c", "hooks.state={"+strings.Join(states, ",")+"}")
	if !slices.Contains(l.options(), "--no-daemon") {
		flags = append(flags, "--no-daemon") // a shared server would run the tools outside this run
	}
	l.args = append(flags, l.args...)
	return nil
}

// listCodexHooks asks Codex's app server which of wardsh's hooks it sees in the working folder.
func listCodexHooks(argv []string) (hooks []codexHook, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("`codex app-server` did not list its hooks (%w); see `codex doctor`", err)
		}
	}()
	cmd, cancel := probe(argv[0], slices.Concat(argv[1:], []string{"app-server"})...)
	defer cancel()
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() { cancel(); _ = cmd.Wait() }()
	const listID = 2
	fmt.Fprintf(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"wardsh","version":"1"}}}
{"method":"initialized"}
{"id":%d,"method":"hooks/list","params":{}}
`, listID)
	for decoder := json.NewDecoder(replies); ; {
		var reply struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
			Error  *struct{ Message string }
		}
		if err := decoder.Decode(&reply); err != nil {
			return nil, err
		}
		if reply.Error != nil {
			return nil, errors.New(reply.Error.Message)
		}
		if reply.ID == listID {
			for _, folder := range reply.Result.Data {
				hooks = append(hooks, folder.Hooks...)
			}
			return slices.DeleteFunc(hooks, func(hook codexHook) bool { return !isHookCommand(hook.Command, "codex") }), nil
		}
	}
}

func codexParts(self string) []part {
	file := filepath.Join(configDir("CODEX_HOME", ".codex"), "hooks.json")
	return []part{hookEntry{file, preToolUse, "codex", preToolUseHook(self, "codex")}}
}

func verifyCodex(program, _ string) error {
	hooks, err := listCodexHooks([]string{program})
	if err != nil {
		return err
	}
	if len(hooks) == 0 {
		return errors.New("it does not load the hook; see that no config.toml sets features.hooks to false")
	}
	for _, hook := range hooks {
		if hook.Enabled && (hook.TrustStatus == "trusted" || hook.TrustStatus == "managed") {
			return nil
		}
	}
	return errors.New("the hook is not trusted, or is switched off; " + codexTrustStep)
}
