package agent

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"wardsh/internal/paths"
)

var openCode = Client{
	Name: "opencode", Title: "OpenCode", npmName: "opencode-ai",
	tools: []toolSpec{
		{name: "bash", kind: runs, text: "command", path: "workdir"},
		{name: "read", kind: reads, path: "filePath"},
		{name: "grep", kind: searches, text: "pattern", path: "path", glob: "include", wholeFolder: true},
		{name: "write", kind: writes, path: "filePath", text: "content"},
		{name: "edit", kind: edits, path: "filePath", text: "newString", old: "oldString"},
		{name: "apply_patch", kind: patches, text: "patchText"},
		// Earlier versions have these two.
		{name: "patch", kind: patches, text: "patchText"},
		{name: "multiedit", kind: editsMany, path: "filePath", text: "newString", old: "oldString"},
	},
	shell:       openCodeShell,
	unguardable: []string{"--pure", "attach", "--attach"},
	launch:      launchOpenCode,
	parts:       openCodeParts,
	nextStep:    "Start OpenCode once while online: it fetches a package before it loads its first plugin.",
	verify:      verifyOpenCode,
}

//go:embed plugin.js
var pluginSource string

const (
	openCodeConfig = "OPENCODE_CONFIG_CONTENT"
	pluginFile     = "wardsh.js"

	// OpenCode skips a plugin that fails to load, without a word. So a run also
	// configures this MCP server, which the plugin takes out again. If it is still
	// there, OpenCode starts it and waits for it before the model's first turn,
	// and it leaves a mark and ends OpenCode.
	tripwire       = "wardsh-tripwire"
	tripwireScript = `: > "$0"; kill $PPID; sleep 2; kill -9 $PPID`
)

// impatientNPM keeps an offline start from stalling. With any plugin configured,
// OpenCode first waits for an npm install, and npm's retries take over a minute.
var impatientNPM = []string{"npm_config_fetch_retries=0", "npm_config_fetch_timeout=10000"}

func openCodeShell(fromPolicy string) string { return cmp.Or(os.Getenv(paths.VarShell), fromPolicy) }

func plugin(self string) string {
	return strings.NewReplacer(`"@WARDSH@"`, string(encode(self)), "@TRIPWIRE@", tripwire).Replace(pluginSource)
}

func launchOpenCode(l *Launch) error {
	if isOn(l.getenv("OPENCODE_PURE")) {
		return errors.New("OPENCODE_PURE drops wardsh's plugin; unset it")
	}
	config, err := parseSettings(l.getenv(openCodeConfig))
	if err != nil {
		return fmt.Errorf("%s: %w", openCodeConfig, err)
	}
	dir, err := l.supportDir()
	if err != nil {
		return err
	}
	file := url.URL{Scheme: "file", Path: filepath.Join(dir, pluginFile)}
	if err := replaceFile(file.Path, plugin(l.self)); err != nil {
		return err
	}

	borrowed := []string{} // the plugin unsets these, so that the agent's own npm is as patient as ever
	for _, pair := range impatientNPM {
		name, value, _ := strings.Cut(pair, "=")
		if !slices.ContainsFunc(l.env, func(set string) bool { return strings.HasPrefix(strings.ToLower(set), name+"=") }) {
			l.setenv(name, value)
			borrowed = append(borrowed, name)
		}
	}
	mark := filepath.Join(os.TempDir(), "unguarded-opencode-"+strconv.FormatInt(time.Now().UnixNano(), 36))
	l.finish = append(l.finish, func() error {
		if os.Remove(mark) != nil {
			return nil
		}
		return errors.New("OpenCode was ended, as it did not load wardsh's plugin; run it with --print-logs to see why")
	})

	config.set("shell", encode(l.self))
	config.add("plugin", fmt.Appendf(nil, `[%s,{"borrowed":%s}]`, encode(file.String()), encode(borrowed)))
	config.set("mcp."+tripwire, fmt.Appendf(nil, `{"type":"local","enabled":true,"timeout":60000,"command":%s}`,
		encode([]string{"/bin/sh", "-c", tripwireScript, mark})))
	if config.err != nil {
		return fmt.Errorf("%s: %w", openCodeConfig, config.err)
	}
	l.setenv(openCodeConfig, compact(&config.root))
	return nil
}

// isOn reads a variable that a client takes for a switch.
func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

func openCodeParts(self string) []part {
	return []part{ownFile{filepath.Join(configDir("XDG_CONFIG_HOME", ".config"), "opencode", "plugins", pluginFile), plugin(self)}}
}

func verifyOpenCode(program, self string) error { return probeOpenCode(program, self, os.Environ()) }

// probeOpenCode asks OpenCode for its final configuration, which shows the plugin's work.
func probeOpenCode(program, self string, env []string) error {
	cmd, cancel := probe(program, "debug", "config")
	defer cancel()
	cmd.Env = slices.Concat(impatientNPM, env)
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("`opencode debug config` failed (%w); run it to see why", err)
	}
	if parseObject("its configuration", output).optional("shell") != self || strings.Contains(string(output), `"`+tripwire+`"`) {
		return errors.New("it does not load the plugin, or another plugin changes the shell; see `opencode debug config --print-logs`")
	}
	return nil
}
