package place

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// bySite judges a change to wardsh's own files as this machine has them, and to the site's protected paths.
func (a *access) bySite() (findings []action.Finding) {
	if a.Op&(changes|tool.Chmod|tool.Create) == 0 {
		return nil
	}
	if a.Op == tool.Create && a.Tree && len(a.Site.Protected) > 0 && a.kind() == tool.Folder {
		return nil // mkdir -p of a folder that is there
	}
	if a.Host.Local() && a.Op != tool.Create {
		for _, own := range a.Site.GuardFiles {
			if a.meets(own, own) && (!strings.Contains(a.Path, word.Deep) || strings.HasPrefix(a.Path, own+"/") || a.pointed && word.Match(a.name(), path.Base(own))) {
				findings = append(findings, a.finding(action.GuardFiles, "one of wardsh's own files", "tell the user what should change"))
				break
			}
		}
	}
	for _, protected := range a.Site.Protected {
		for _, glob := range protected.Paths {
			if a.touches(glob) {
				finding := a.finding(protected.Action+a.siteVerb(), "a path that the site protects", protected.Instead)
				if protected.Reason != "" {
					finding.Reason += ": " + protected.Reason
				}
				findings = append(findings, finding)
				break
			}
		}
	}
	return findings
}

func (a *access) siteVerb() action.Name {
	switch {
	case a.Op&removes != 0:
		return ".delete"
	case a.Op == tool.Create, a.Op == tool.Write && a.kind() != tool.Regular:
		return ".write"
	}
	return ".modify"
}

// touches reports whether the access reaches what a glob from a policy file covers.
func (a *access) touches(glob string) bool {
	literal, rest := "", glob
	for {
		i := strings.IndexAny(rest, `*?[\`)
		if i < 0 {
			return a.meets(literal+rest, literal+rest)
		}
		if rest[i] != '\\' || i+1 == len(rest) {
			return a.meets(glob, literal+rest[:i])
		}
		literal, rest = literal+rest[:i]+rest[i+1:i+2], rest[i+2:]
	}
}

// meets is touches for a glob whose text before its first wildcard is literal.
// If that is all of it, it is a plain path, and covers what is below it too.
func (a *access) meets(glob, literal string) bool {
	// Most globs part from the path within their first few letters.
	known := word.Prefix(a.Path)
	if shared := min(len(literal), len(known)); literal[:shared] != known[:shared] || glob == "" || glob == "/" {
		return false
	}
	if literal == glob && strings.HasPrefix(a.Path, glob+"/") {
		a.relation = same
		return true
	}
	a.relation = relateGlob(split(glob), split(a.Path))
	switch {
	case a.relation == same:
		return !a.inScratch() && (!word.IsGlob(a.From.Path) || a.pointed || len(known) >= len(literal))
	case a.relation == unrelated || a.inScratch():
		return false
	case a.Op&removes != 0:
		return a.Tree || a.Op == tool.Move
	}
	return a.relation == parent && strings.HasSuffix(glob, "/**") && (a.Tree || a.Op == tool.Chmod) && word.Known(a.Path)
}
