package place

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// This file judges what a project keeps outside its history: env files, and the history itself.

func isEnvFile(name string) bool {
	if !fits(".env|.env.*|*.env|.env-*|.env_*|.envrc", name, false) || strings.HasSuffix(name, "~") { // an editor's backup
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
