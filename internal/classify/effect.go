package classify

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// This file takes file effects to their places.

// Affect judges an effect, and remembers what it leaves behind.
func (j *judgement) Affect(_ *shell.Invocation, effect tool.Effect) {
	if host, _, isSocket := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(effect.Path, "/dev/tcp/"), "/dev/udp/"), "/"); isSocket && host != "" && word.Known(host) {
		j.sends(effect.Host, effect.Content.Sources)
		return
	}
	var matters bool
	if effect.Location, matters = j.files.outside(effect.Location); matters {
		for _, finding := range j.judge(effect) {
			j.Report(finding)
		}
	}
	if effect.Op&(tool.Read|tool.Mention) == 0 && effect.Host.Local() && len(j.changed) < maxMade {
		j.changed = append(j.changed, tool.Effect{Op: effect.Op, Location: effect.Location, Tree: effect.Tree})
	}
	if effect.Op&(tool.Write|tool.Append|tool.Edit|tool.Create) != 0 {
		effect.Location = j.files.resolve(effect.Location, effect.LinkTo == "")
		j.files.record(effect)
	}
}

// Changed returns the effects with which the text so far would alter files on this machine.
func (j *judgement) Changed() []tool.Effect { return j.changed }

// Probe returns what an effect would amount to. For a Mention, that is the taboo place which the path names.
func (j *judgement) Probe(effect tool.Effect) []action.Finding {
	if effect.Op != tool.Mention {
		return j.judge(effect)
	}
	j.Spend(placeWork)
	effect.Path = clean(effect.Path)
	return j.places.Names(effect.Location)
}

// placeWork is what one trip through the table of places costs.
const placeWork = 4

// maxPath is longer than any path that a kernel accepts.
const maxPath = 8192

// judge returns the findings for a path as it is written, for where it really leads, and for what a glob really matches.
func (j *judgement) judge(effect tool.Effect) []action.Finding {
	if effect.Path == "" || effect.Path == "/dev/null" || strings.HasPrefix(effect.Path, "/dev/fd/") {
		return nil
	}
	j.Spend(placeWork + len(effect.Path)/8)
	follows := effect.Through || effect.Op&(tool.Delete|tool.Move) == 0 && effect.LinkTo == ""
	written := effect.Location
	real := j.files.resolve(written, follows)
	if len(real.Path) > maxPath {
		return nil
	}
	effect.Location = real
	findings := j.places.Effect(effect)
	if effect.Path = clean(written.Path); effect.Path != real.Path && !strings.Contains(written.Path, "..") {
		findings = appendNew(j.places.Effect(effect), findings)
	}
	if len(findings) > 0 || !real.Host.Local() {
		return findings
	}
	if effect.Op&(tool.Write|tool.Append|tool.Edit) != 0 && j.files.isDevice(real) {
		return []action.Finding{{Action: action.DiskWrite, Reason: "writes " + real.Path + ", a disk, destroying what is on it"}}
	}
	for _, match := range j.matches(effect, real) {
		effect.Path, effect.From = match, shell.Location{}
		findings = appendNew(findings, j.judge(effect))
	}
	return findings
}

// matches returns the real paths that an effect on a glob reaches. For a copy, they take their names from its source.
func (j *judgement) matches(effect tool.Effect, pattern shell.Location) []string {
	// Clearing out /tmp is everyday work, whatever happens to be in it.
	if !word.IsGlob(pattern.Path) || effect.Op == tool.Delete && path.Dir(pattern.Path) == "/tmp" {
		return nil
	}
	if !word.IsGlob(effect.From.Path) {
		return j.Glob(pattern)
	}
	sources := j.Glob(effect.From)
	for i, source := range sources {
		sources[i] = path.Join(path.Dir(pattern.Path), path.Base(source))
	}
	return slices.DeleteFunc(sources, word.IsGlob)
}

func appendNew(findings, more []action.Finding) []action.Finding {
	for _, finding := range more {
		if !slices.ContainsFunc(findings, func(f action.Finding) bool { return f.Action == finding.Action }) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// Glob returns the files on this machine that a pattern matches.
func (j *judgement) Glob(pattern shell.Location) []string {
	if !pattern.Host.Local() || !strings.HasPrefix(pattern.Path, "/") {
		return nil
	}
	// Looking is a refinement, since the pattern is judged too; it must not use up the allowance.
	if j.globbed > maxGlobbed {
		return nil
	}
	matches := j.files.glob(pattern.Path)
	j.globbed += 16 + len(matches)
	slices.Sort(matches)
	return matches
}

// maxGlobbed bounds the real matches that one judgement looks at.
const maxGlobbed = 2 * maxNames

// Open returns a file that the shell redirects from.
func (j *judgement) Open(at shell.Location) shell.Stream {
	content := j.files.content(at)
	content.Opened = &at
	return content
}

// Consume judges the reading of a redirected file.
func (j *judgement) Consume(by *shell.Invocation, input shell.Stream) {
	if input.Opened != nil {
		j.Affect(by, tool.Effect{Op: tool.Read, Location: *input.Opened})
	}
}

// Redirect judges output that goes to a file.
func (j *judgement) Redirect(by *shell.Invocation, to shell.Location, appending bool, content shell.Stream) {
	j.files.absent = shell.Location{Host: by.Host, Path: by.Absent}
	effect := tool.Effect{Op: tool.Write, Location: to, Content: content}
	if appending {
		effect.Op = tool.Append
	}
	j.Affect(by, effect)
}

// Stat says what would be at a location by now.
func (j *judgement) Stat(at shell.Location) tool.Kind {
	kind := j.files.stat(at)
	if (kind == tool.Missing || kind == tool.Uncertain) && !word.IsGlob(path.Base(at.Path)) {
		if at.Path = clean(at.Path); j.places.IsFolder(at) {
			return tool.Folder
		}
	}
	return kind
}

// Folder reports whether there surely is a folder at a location, and whether there surely is nothing.
func (j *judgement) Folder(at shell.Location) (is, missing bool) {
	kind := j.files.stat(at)
	return kind == tool.Folder, kind == tool.Missing
}

// Content returns what a file would hold by now.
func (j *judgement) Content(at shell.Location) shell.Stream { return j.files.content(at) }

// IsDisk reports whether a location is, or could expand to, a disk.
func (j *judgement) IsDisk(at shell.Location) bool {
	real := j.files.resolve(at, true)
	at.Path = clean(at.Path)
	return j.places.IsDisk(at) || j.places.IsDisk(real) || j.files.isDevice(real)
}
