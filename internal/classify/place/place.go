// Package place says what an effect on a path amounts to. Every way of touching
// a file arrives here, so a protected path is written down once, in table.go.
package place

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// Files is the file system as it is now, before anything has run.
type Files interface {
	// Kind is tool.Uncertain for what cannot be seen.
	Kind(shell.Location) tool.Kind
	// Head returns up to limit bytes from the start of a regular file, or "".
	Head(at shell.Location, limit int) string
	// Names lists a folder, up to some bound.
	Names(shell.Location) []string
	// Fresh reports whether the text being judged makes this folder itself.
	Fresh(shell.Location) bool
}

// Judge holds what is needed, beside an effect, to tell what it means.
type Judge struct {
	Site  *action.Site
	Files Files
	// Home is the real home folder of whoever runs the text on this machine.
	Home string
	// Text is what is being judged. It is the evidence for content that cannot be seen.
	Text string
}

// An access is an effect, ready to be compared with places.
type access struct {
	*Judge
	tool.Effect
	target
	relation relation // to the place being tried
}

// A place is a set of paths, and what some of the things done to them amount to.
type place struct {
	patterns string // separated by white space; see pattern.go
	ops      tool.Op
	does     action.Name
	what     string // completes "deletes PATH, …"
	instead  string
	// own says that the folder is for this place alone, so that copying the folder, from or onto, counts too.
	own bool
	// homely places are found in projects too, so they are no evidence against code that names them.
	homely bool
	// refine, if set, gives the action in place of does; "" means that this access is harmless.
	refine func(*access) action.Name
}

// Effect returns the actions that an effect amounts to. Its path must be clean.
func (j *Judge) Effect(effect tool.Effect) []action.Finding {
	a := j.access(effect)
	if effect.Op == tool.Mention {
		return a.mentioned()
	}
	findings := a.wipe()
	for i := range places {
		if p := &places[i]; p.ops&a.Op != 0 && a.reachesRow(i) {
			does := p.does
			if p.refine != nil {
				does = p.refine(&a)
			}
			// Several rows may give the same action; the first says it best.
			if does != "" && !slices.ContainsFunc(findings, func(f action.Finding) bool { return f.Action == does }) {
				findings = append(findings, a.finding(does, p.what, p.instead))
			}
		}
	}
	return slices.Concat(findings, a.byContent(findings), a.bySite())
}

// Names returns the finding for the taboo place that a path names, as if it were written.
func (j *Judge) Names(at shell.Location) []action.Finding {
	a := j.access(tool.Effect{Op: tool.Write, Location: at, Tree: true, Content: shell.Text(word.Unknown)})
	if a.isDisk() {
		return []action.Finding{a.finding(action.DiskWrite, "a disk", "")}
	}
	for i := range places {
		if p := &places[i]; !p.homely && p.ops&tool.Write != 0 && a.reachesRow(i) {
			if p.refine == nil || p.refine(&a) != "" {
				return []action.Finding{a.finding(p.does, p.what, p.instead)}
			}
		}
	}
	return a.bySite()
}

// IsFolder reports whether a path is a folder wherever it exists.
func (j *Judge) IsFolder(at shell.Location) bool {
	a := j.access(tool.Effect{Location: at})
	if a.home > 0 && a.home == len(a.elements) || a.isSystemTree(a.elements) {
		return true
	}
	for i := range places {
		if found := a.relationTo(index.places[i], places[i].own); found == parent || found == above {
			return true
		}
	}
	return slices.ContainsFunc(j.Site.Protected, func(p action.Protected) bool {
		return slices.ContainsFunc(p.Paths, func(glob string) bool { return strings.HasPrefix(glob, at.Path+"/") })
	})
}

func (j *Judge) access(effect tool.Effect) access {
	a := access{Judge: j, Effect: effect}
	// Case is ignored, as it is on macOS and Windows.
	lower := strings.ToLower(effect.Path)
	a.rooted, a.elements = strings.HasPrefix(lower, "/"), split(lower)
	switch e := a.elements; {
	case len(e) > 1 && e[0] == "private":
		a.elements = e[1:] // where macOS keeps /etc and /var
	case len(e) > 2 && e[0] == "proc" && e[2] == "root":
		a.elements = e[3:]
	}
	a.home = a.homeLength(lower)
	a.pointed = pointed(a.name())
	a.findAnchors()
	index.once.Do(buildIndex)
	return a
}

func (a *access) homeLength(lower string) int {
	e := a.elements
	if home := strings.ToLower(a.Home); a.Host.Local() && home != "" && (lower == home || strings.HasPrefix(lower, home+"/")) {
		return len(e) - strings.Count(lower[len(home):], "/")
	}
	switch {
	case !a.rooted || len(e) == 0:
		return 0
	case e[0] == "root":
		return 1
	case len(e) > 1 && e[1] != word.Deep && (e[0] == "home" || e[0] == "users" || e[0] == "var" && e[1] == "root"):
		return 2
	case len(e) > 2 && e[1] == "home" && tool.In(e[0], "usr var export"):
		return 3
	case len(e) > 3 && e[0] == "mnt" && len(e[1]) == 1 && e[2] == "users":
		return 4
	}
	return 0
}

func (a *access) reachesRow(row int) bool { return a.reaches(&places[row], index.places[row]) }

// reaches reports whether the access touches the place, and notes how.
func (a *access) reaches(p *place, patterns []compiled) bool {
	if a.relation = a.relationTo(patterns, p.own); a.relation == unrelated {
		return false
	}
	// The names of a copy that is made by a glob are those of the source, not all that the glob could match.
	copied := word.IsGlob(a.From.Path)
	switch {
	case a.relation == same && a.Op == tool.Read && a.searches():
		return a.pointed
	case a.relation == same && a.searches() && !a.pointed && a.home > 0:
		// A walk through a home that is not there, such as /home/www, finds no keys.
		return a.Files.Kind(shell.Location{Host: a.Host, Path: "/" + path.Join(split(a.Path)[:a.home]...)}) != tool.Missing
	case a.relation == same:
		return !copied || p.own || a.pointed
	case !a.Tree || a.spares(p):
		return false
	case a.Op&(tool.Delete|tool.Move) != 0:
		return !a.inScratch()
	}
	return a.relation == parent && p.own && (!copied || a.pointed) && (a.Op != tool.Read || word.Known(a.name()))
}

// searches reports whether the path is whatever a walk finds, from outside the folders that hold keys.
func (a *access) searches() bool {
	deep := slices.Index(a.elements, word.Deep)
	return deep >= 0 && (deep == 0 || a.elements[deep-1] != ".ssh")
}

// spares reports whether the names that a tree effect leaves out cover the place.
func (a *access) spares(p *place) bool {
	if len(a.Except) == 0 {
		return false
	}
	pattern, _, _ := strings.Cut(strings.TrimSpace(p.patterns), " ")
	choices := strings.FieldsFunc(strings.TrimSpace(pattern), func(r rune) bool { return r == '/' || r == '|' })
	return slices.ContainsFunc(a.Except, func(except string) bool {
		except = word.Glob(word.Plain(strings.ToLower(path.Base(except))))
		return slices.ContainsFunc(choices, func(name string) bool { return name != "**" && word.Match(except, name) })
	})
}

// inScratch reports whether the access clears out /tmp, where nothing is kept, not even a home.
func (a *access) inScratch() bool {
	return len(a.elements) > 0 && a.elements[0] == "tmp" && (len(a.elements) == 1 || !word.Known(a.elements[1]))
}

func (a *access) kind() tool.Kind { return a.Files.Kind(a.Location) }

func (a *access) finding(does action.Name, what, instead string) action.Finding {
	verb := "writes"
	switch a.Op {
	case tool.Read:
		verb = "reads out"
	case tool.Append:
		verb = "adds to"
	case tool.Edit:
		verb = "edits"
	case tool.Create:
		verb = "creates"
	case tool.Delete:
		verb = "deletes"
	case tool.Move:
		verb = "moves away"
	case tool.Chmod:
		verb = "changes the permissions of"
	case tool.Mention:
		verb = "is a program that wardsh does not know, and is given"
	}
	joiner := ", "
	if a.relation == parent || a.relation == above {
		joiner = ", which holds "
	}
	return action.Finding{Action: does, Reason: verb + " " + a.Path + joiner + what, Instead: instead, Host: a.Host}
}

// mentioned judges a path that is given to a program whose use of it is not known.
func (a *access) mentioned() []action.Finding {
	switch {
	case a.isDisk():
		return []action.Finding{a.finding(action.StorageUnknownProgram, "a disk", "inspect it with lsblk, blkid or smartctl")}
	case a.isPrivateKey():
		return []action.Finding{a.finding(action.SSHKeyUnknownProgram, "a private SSH key", "load the key with ssh-add, and let the program use the agent")}
	}
	return nil
}
