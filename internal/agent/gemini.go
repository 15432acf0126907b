package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"wardsh/internal/paths"
)

var gemini = Client{
	Name: "gemini", Title: "Gemini CLI", npmName: "@google/gemini-cli",
	tools: []toolSpec{
		{name: "run_shell_command", kind: runs, text: "command", path: "dir_path"},
		{name: "read_file", kind: reads, path: "file_path"},
		{name: "read_many_files", kind: readsMany, path: "include"},
		{name: "grep_search", kind: searches, text: "pattern", path: "dir_path", glob: "include_pattern", namesOnly: geminiListsNames},
		{name: "search_file_content", kind: searches, text: "pattern", path: "dir_path", glob: "include_pattern", namesOnly: geminiListsNames},
		{name: "write_file", kind: writes, path: "file_path", text: "content"},
		{name: "replace", kind: edits, path: "file_path", text: "new_string", old: "old_string"},
	},
	prepare: restoreGeminiEnv,
	deny:    denyBeforeTool,
	launch:  launchGemini,
	parts:   geminiParts,
	verify:  verifyGemini,
}

const (
	beforeTool = "hooks.BeforeTool"
	// runExtension, with a process ID after it, names the extension of one run.
	runExtension = "wardsh-run-"
)

func geminiListsNames(args *object) bool { return member[bool](args, "names_only") }

func denyBeforeTool(reason string) []byte {
	return fmt.Appendf(nil, `{"decision":"deny","reason":%s}`+"\n", encode(reason))
}

func geminiDir() string { return filepath.Join(configDir("GEMINI_CLI_HOME", ""), ".gemini") }

// geminiHook is the same everywhere, since Gemini CLI runs equal hooks only once.
func geminiHook(self string) hookGroup {
	return hookGroup{[]commandHook{{Name: "wardsh", Type: "command", Command: hookCommand(self, "gemini"), Timeout: hookTimeout.Milliseconds()}}}
}

// geminiExtension holds the hook. Unlike one in the settings, it also runs in a folder that is not trusted.
func geminiExtension(self, name string) []ownFile {
	dir := filepath.Join(geminiDir(), "extensions", name)
	hooks, _ := parseSettings("")
	hooks.add(beforeTool, encode(geminiHook(self)))
	return []ownFile{
		{filepath.Join(dir, "hooks", "hooks.json"), hooks.String()},
		{filepath.Join(dir, "gemini-extension.json"), fmt.Sprintf(`{"name": %q, "version": "1.0.0"}`+"\n", name)},
	}
}

// launchGemini adds an extension for as long as the run lasts. Gemini CLI has no flag
// for hooks, and takes a settings file from a variable only if root owns it.
func launchGemini(l *Launch) error {
	if err := geminiSwitchedOff(true); err != nil {
		return err
	}
	extensions := filepath.Join(geminiDir(), "extensions")
	removeEndedRuns(extensions)
	name := runExtension + strconv.Itoa(os.Getpid())
	l.removeAtEnd(filepath.Join(extensions, name))
	for _, file := range geminiExtension(l.self, name) {
		if err := replaceFile(file.path, file.text); err != nil {
			return err
		}
	}
	if len(l.values("-e", "--extensions")) > 0 { // then only the listed ones load
		l.args = slices.Insert(l.args, len(l.options()), "--extensions="+name)
	}
	// A project's .env file fills in only the variables that are unset.
	steering := l.steering()
	for name, value := range steering {
		l.setenv(name, value)
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		steering[name] = l.getenv(name)
	}
	l.setenv(paths.VarGemini, string(encode(steering)))
	return nil
}

// restoreGeminiEnv puts back the run's variables. Gemini CLI keeps them from a
// hook in GitHub Actions, and wherever its settings, a project's too, say so.
func restoreGeminiEnv() error {
	carried := os.Getenv(paths.VarGemini)
	if carried == "" {
		return nil
	}
	steering := parseObject(paths.VarGemini, []byte(carried))
	for name := range steering.members {
		if _, isSet := os.LookupEnv(name); !isSet {
			os.Setenv(name, steering.optional(name))
		}
	}
	return steering.err
}

// removeEndedRuns clears away the extensions of runs that were killed.
func removeEndedRuns(extensions string) {
	entries, _ := os.ReadDir(extensions)
	for _, entry := range entries {
		number, ours := strings.CutPrefix(entry.Name(), runExtension)
		if pid, err := strconv.Atoi(number); ours && err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			os.RemoveAll(filepath.Join(extensions, entry.Name()))
		}
	}
}

// geminiSwitchedOff looks through the settings for what would keep the hook from running.
func geminiSwitchedOff(needsExtension bool) error {
	system := "/etc/gemini-cli"
	if runtime.GOOS == "darwin" {
		system = "/Library/Application Support/GeminiCli"
	}
	for _, file := range []string{
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), system+"/system-defaults.json"),
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), system+"/settings.json"),
		filepath.Join(geminiDir(), "settings.json"),
		".gemini/settings.json",
	} {
		s, err := readSettings(file)
		if err != nil {
			return err
		}
		isOff := func(key string) bool { return cmp.Or(compact(s.find(key)), "true") != "true" }
		var key string
		switch disabled := compact(s.find("hooksConfig.disabled")); {
		case isOff("hooksConfig.enabled"):
			key = "hooksConfig.enabled"
		case strings.Contains(disabled, "wardsh") || strings.ContainsAny(disabled, `$\`): // a variable or escape could spell it
			key = "hooksConfig.disabled"
		case needsExtension && isOff("admin.extensions.enabled"):
			key = "admin.extensions.enabled"
		case needsExtension && len(s.elements("security.allowedExtensions")) > 0:
			key = "security.allowedExtensions"
		default:
			continue
		}
		return fmt.Errorf("%s in %s keeps wardsh's hook from running; remove it", key, file)
	}
	return nil
}

// geminiParts sets the hook in the settings as well, as --extensions drops an extension.
func geminiParts(self string) []part {
	parts := []part{hookEntry{filepath.Join(geminiDir(), "settings.json"), beforeTool, "gemini", geminiHook(self)}}
	for _, file := range geminiExtension(self, "wardsh") {
		parts = append(parts, file)
	}
	return parts
}

func verifyGemini(string, string) error { return geminiSwitchedOff(false) }
