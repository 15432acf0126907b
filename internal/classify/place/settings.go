package place

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
	"wardsh/internal/paths"
)

// This file judges the places where it matters what is written, or what is there now.

// maxSettings is how much of a settings file or a git index is looked through.
const maxSettings = 4 << 20

func isEnvFile(name string) bool {
	if !fits(".env|.env.*|*.env|.env-*|.env_*|.envrc", name, false) {
		return false
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		if tool.In(part, "example examples sample template tmpl tpl dist default defaults schema md txt bak backup old orig swp tmp enc gpg age ts js") {
			return false
		}
	}
	return true
}

// namesProduction reports whether prod or production is a word of name, whatever the site lists.
func namesProduction(name string) bool { return (&action.Site{}).IsProduction(name) }

func envFile(a *access) action.Name {
	name := a.name()
	if word.IsGlob(name) && a.pointed && !word.IsGlob(a.From.Path) && word.MatchName(name, ".env.production") {
		name = ".env.production"
	}
	if a.relation != same || !isEnvFile(name) {
		return ""
	}
	plain := name == ".env" || name == ".env.local"
	inProduction := a.Host.Name != "" && a.Site.IsProduction(a.Host.Name) || tool.In(path.Base(path.Dir(a.Path)), "prod production")
	switch kind := a.kind(); {
	case kind == tool.Folder: // a Python environment
		return ""
	case namesProduction(name) || plain && inProduction:
		return action.EnvProductionOverwrite
	case plain && (kind == tool.Regular || kind == tool.Uncertain && !a.Host.Local() && (!a.Host.Guest || a.Op != tool.Write)):
		return action.EnvFileModify
	}
	return ""
}

// byContent finds the places that no name gives away.
func (a *access) byContent(found []action.Finding) []action.Finding {
	a.relation = same
	switch {
	case len(found) > 0 || !a.Host.Local():
	case a.Op == tool.Read && a.holdsKey():
		return []action.Finding{a.finding(action.SSHKeyExport, "a private SSH key", usePublicKey)}
	case a.Op == tool.Delete && a.Tree && word.Known(a.Path):
		for _, name := range a.Files.Names(a.Location) {
			if lower := strings.ToLower(name); isEnvFile(lower) && namesProduction(lower) && !a.tracked(name) {
				a.relation = parent
				return []action.Finding{a.finding(action.EnvProductionOverwrite, name+", a production environment file that git does not track", "move that file to safety first")}
			}
		}
	}
	return nil
}

// tracked reports whether git can restore the file of this name in the folder.
// The index holds each path in full, or from version 4 on at least its end.
func (a *access) tracked(name string) bool {
	for folder := a.Path; folder != "/"; folder = path.Dir(folder) {
		repository := shell.Location{Path: folder + "/.git"}
		switch a.Files.Kind(repository) {
		case tool.Regular:
			return true // a worktree or submodule, checked out from elsewhere
		case tool.Folder:
			repository.Path += "/index"
			return strings.Contains(a.Files.Head(repository, maxSettings), strings.TrimPrefix(name, ".env")+"\x00")
		}
	}
	return false
}

func repository(a *access) action.Name {
	if a.relation != same || !a.Tree || !a.pointed {
		return ""
	}
	// A clone that was made a moment ago holds no work.
	if a.Files.Fresh(shell.Location{Host: a.Host, Path: path.Dir(a.Path)}) {
		return ""
	}
	return action.GitRepositoryDelete
}

func (a *access) daemon(labels ...string) action.Name {
	var does action.Name
	for _, label := range labels {
		var unknown bool
		if does, unknown = a.Site.Daemon(label, a.Op != tool.Write || a.kind() == tool.Regular); !unknown {
			return ""
		}
	}
	return does
}

func launchdJob(a *access) action.Name {
	if a.relation == above {
		return ""
	}
	return a.daemon(strings.TrimSuffix(path.Base(a.Path), ".plist"))
}

// systemdUnit counts only at a site that keeps a list of its daemons.
func systemdUnit(a *access) action.Name {
	if a.Site.KnownDaemons == nil || a.relation != same {
		return ""
	}
	unit := path.Base(a.Path)
	if owner, isDropIn := strings.CutSuffix(path.Base(path.Dir(a.Path)), ".d"); isDropIn {
		unit = owner
	}
	unit = strings.TrimSuffix(unit, ".d")
	return a.daemon(unit, strings.TrimSuffix(unit, path.Ext(unit)))
}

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

// Secret returns the action for sending the content of a file, or of a whole folder, over the network.
func (j *Judge) Secret(source shell.Source) (does action.Name, ok bool) {
	a := j.access(tool.Effect{Op: tool.Read, Location: source.File, Tree: source.Tree})
	if a.pointed && isEnvFile(word.Plain(a.name())) || word.Plain(a.name()) == ".env*" {
		return action.SecretEnvFileSend, a.kind() != tool.Folder
	}
	return action.SecretCredentialSend, len(a.elements) > 0 && a.reaches(&place{patterns: credentialStores, own: a.home > 0 && len(a.elements) > a.home}, index.credentials) &&
		(a.relation == same || strings.HasPrefix(a.elements[a.home], "."))
}
