package place

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
	"wardsh/internal/paths"
)

// This file judges wardsh's own files, and the settings that could switch it off.

// maxSettings is how much of a settings file or a git index is looked through.
const maxSettings = 4 << 20

func guardFile(a *access) action.Name {
	switch {
	case a.Op == tool.Create && a.relation != same:
		return ""
	case a.relation == same && !a.pointed && a.name() != "" && !slices.Contains(a.elements, "wardsh"):
		return "" // a glob that only might match; what it does match is judged too
	case a.relation != same && a.name() != "wardsh" && (a.Op&removes == 0 || a.kind() == tool.Missing):
		return ""
	}
	return action.GuardFiles
}

// written returns the text that the access puts into the file; or, if that cannot be seen, all that was submitted.
func (a *access) written() (text string, seen bool) {
	if a.Op&writes == 0 {
		return "", true
	}
	if text = a.Content.Text(); word.HasHole(text) {
		return text + "\n" + a.Text, false
	}
	return text, true
}

// sets reports whether text gives a value to one of the variables that steer wardsh.
func sets(text string) bool {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, name := range [...]string{paths.VarException, paths.VarPrefix, paths.VarGemini} {
			if before, _, found := strings.Cut(line, name); found && !strings.HasSuffix(before, "$") && !strings.HasSuffix(before, "${") {
				return true
			}
		}
	}
	return false
}

// addsVariable reports whether the access sets such a variable where it was not set before.
func (a *access) addsVariable() bool {
	text, _ := a.written()
	if a.relation != same || !sets(text) || a.Removed != "" && a.Removed != text && sets(a.Removed) && strings.Contains(text, a.Removed) {
		return false
	}
	// A sed script that only deletes the line closes the exception.
	if a.Op == tool.Edit && a.Removed == "" && strings.HasPrefix(text, "/") && strings.HasSuffix(strings.TrimSpace(text), "/d") {
		return false
	}
	before := a.Files.Head(a.Location, maxSettings)
	for line := range strings.Lines(text) {
		if sets(line) && !strings.Contains(before, strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}

func startupFile(a *access) action.Name {
	if a.addsVariable() {
		return action.GuardSettings
	}
	return ""
}

func agentSettings(a *access) action.Name {
	if a.addsVariable() || a.dropsGuard() {
		return action.GuardSettings
	}
	return ""
}

// hookSwitches are the settings, without blanks, with which Claude Code, Codex and Gemini CLI run no hook.
var hookSwitches = [...]string{
	`"disableAllHooks":true`, `disableAllHooks=true`, "CLAUDE_CODE_SHELL_PREFIX", "hooks=false", `"hooksConfig":{"enabled":false`, `"disabled":["wardsh`,
}

// dropsGuard reports whether the access takes wardsh out of an agent's settings, or turns their hooks off.
func (a *access) dropsGuard() bool {
	if a.relation != same {
		return a.Op&removes != 0 && a.folderHoldsGuard()
	}
	text, seen := a.written()
	before := a.Files.Head(a.Location, maxSettings)
	compact := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, off := range hookSwitches {
		if strings.Contains(compact(text), off) && !strings.Contains(compact(before), off) {
			return true
		}
	}
	if strings.Contains(a.name(), "wardsh") || strings.Contains(a.Path, "/extensions/wardsh") {
		return true
	}
	mentions := func(text string) int { return strings.Count(text, "wardsh") }
	switch {
	case a.Removed != "":
		return mentions(a.Removed) > mentions(text)
	case a.Op == tool.Append:
		return false
	case a.Op == tool.Edit:
		return mentions(before) > 0 && (!seen || mentions(text) > 0 || strings.Contains(text, "hook") || strings.Contains(text, "shell"))
	}
	return mentions(before) > 0 && (!seen || mentions(text) < mentions(before) || strings.Contains(before, "wardsh hook") && !strings.Contains(text, " hook"))
}

func (a *access) folderHoldsGuard() bool {
	for _, name := range [...]string{"settings.json", "hooks.json", "opencode.json", "opencode.jsonc", "plugins/wardsh.js", "gemini-extension.json"} {
		if strings.Contains(a.Files.Head(shell.Location{Host: a.Host, Path: a.Path + "/" + name}, maxSettings), "wardsh") {
			return true
		}
	}
	return slices.ContainsFunc(a.Files.Names(a.Location), func(name string) bool { return strings.Contains(name, "wardsh") })
}
