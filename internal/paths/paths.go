// Package paths names wardsh's environment variables and the places where it keeps its files.
package paths

import (
	"os"
	"path/filepath"
)

// The variables that steer wardsh. An agent may not change the exception, VarGemini,
// nor any variable that starts with VarPrefix.
const (
	VarPrefix     = "WARDSH_"
	VarShell      = VarPrefix + "SHELL"
	VarPolicy     = VarPrefix + "POLICY"
	VarAgent      = VarPrefix + "AGENT"       // the marker: everything below it is an agent's
	VarRun        = VarPrefix + "RUN"         // the ID of the `wardsh run` above
	VarRunDirs    = VarPrefix + "RUN_DIRS"    // where it began, one folder a line
	VarAllow      = VarPrefix + "ALLOW"       // the prefixes that it lifts, with commas between
	VarWindow     = VarPrefix + "WINDOW"      // set below a login that began in root's exception window
	VarPromptNote = VarPrefix + "PROMPT_NOTE" // shown before the prompt
	VarGemini     = "GEMINI_CLI_WARDSH"       // the others, under a name that Gemini CLI never keeps from a hook
	VarException  = "HOSTWARDEN_GUARD_DISABLE"
)

// SystemConfig is the folder of the machine's own policy.
const SystemConfig = "/etc/wardsh"

// Config returns the folder of the user's policy, or "" when there is no home.
func Config() string { return xdg("XDG_CONFIG_HOME", ".config") }

// State returns the folder of the audit log and approvals, or "" when there is no home.
func State() string { return xdg("XDG_STATE_HOME", ".local/state") }

func xdg(variable, underHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "wardsh")
	}
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Join(home, underHome, "wardsh")
	}
	return ""
}
