package classify

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// files is the file system as the text would leave it: what it makes, laid over what is there.
type files struct {
	disk
	made map[shell.Location]madeFile
	// absent is where the command being judged has been shown that nothing is.
	absent shell.Location
	// mounts are those of the throwaway containers met so far.
	mounts map[string]*shell.Mounts
}

// madeFile is something that the text would create or change.
type madeFile struct {
	content shell.Stream
	link    string
	copyOf  shell.Location
	folder  bool
}

// maxMade bounds what a long session remembers.
const maxMade = 16_384

// maxLinks is how many symbolic links one path may lead through, as in the kernel.
const maxLinks = 40

// resolve follows the links and the ".." in a path; the last element only if follow is set.
// Past a hole, a wildcard or something missing, the rest is taken as it is written.
func (f *files) resolve(at shell.Location, follow bool) shell.Location {
	if !at.Host.Local() && len(f.made) == 0 || !strings.HasPrefix(at.Path, "/") {
		at.Path = clean(at.Path)
		return at
	}
	done, rest, links := "", at.Path, 0
	onDisk := at.Host.Local()
	for rest != "" {
		var element string
		element, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		switch {
		case element == "" || element == ".":
			continue
		case element == ".." && !word.HasHole(path.Base(done)):
			done = done[:max(0, strings.LastIndexByte(done, '/'))]
			onDisk = at.Host.Local() && word.Known(done)
			continue
		}
		next := done + "/" + element
		if strings.HasPrefix(at.Path, next) {
			next = at.Path[:len(next)]
		}
		made, isMade := f.made[shell.Location{Host: at.Host, Path: next}]
		link := made.link
		// The links in /proc and /dev/fd would be this process's, not the command's.
		if onDisk = onDisk && word.Known(element) && next != "/proc" && next != "/dev/fd" && !strings.HasPrefix(next, "/dev/std"); onDisk && !isMade {
			found := f.entry(next)
			link, onDisk = word.Clean(found.link), found.kind == tool.Folder
		}
		if links++; link == "" || rest == "" && !follow || links > maxLinks {
			done, links = next, links-1
			continue
		}
		if rest = link + "/" + rest; link[0] == '/' {
			done = ""
		}
		rest, onDisk = strings.TrimSuffix(rest, "/"), at.Host.Local() && word.Known(done)
	}
	if at.Path = done; done == "" {
		at.Path = "/"
	}
	return at
}

// clean is path.Clean, except that it does not climb out of a hole, which may be of any depth.
func clean(name string) string {
	if !word.HasHole(name) || !strings.Contains(name, "..") {
		return path.Clean(name)
	}
	return path.Clean(strings.ReplaceAll(name, "/..", "/"+word.Unknown))
}

// outside returns where a path in a throwaway container is on its host, if it is there at all.
func (f *files) outside(at shell.Location) (shell.Location, bool) {
	mounts := f.mounts[at.Host.Name]
	if mounts == nil || !at.Host.Guest {
		return at, true
	}
	inside, longest := clean(at.Path), ""
	for folder := range mounts.Binds {
		if len(folder) > len(longest) && (inside == folder || strings.HasPrefix(inside, folder+"/")) {
			longest = folder
		}
	}
	if longest == "" {
		return at, strings.HasPrefix(inside, "/dev/") || inside == "/proc/sysrq-trigger"
	}
	return shell.Location{Host: mounts.Host, Path: clean(mounts.Binds[longest] + inside[len(longest):])}, true
}

func (f *files) locate(at shell.Location) shell.Location {
	at, _ = f.outside(at)
	return f.resolve(at, true)
}

// record notes what an effect on a resolved path leaves behind. Deletions are
// not noted: they may not happen, and then what was there is what runs.
func (f *files) record(effect tool.Effect) {
	file := madeFile{content: effect.Content, link: effect.LinkTo, copyOf: effect.From}
	switch effect.Op {
	case tool.Write:
		file.folder = effect.Tree && effect.From.Path != "" && f.stat(effect.From) == tool.Folder
	case tool.Append:
		before := shell.Stream{}
		if f.stat(effect.Location) != tool.Missing {
			before = f.content(effect.Location)
		}
		file.content = shell.Concat(before, effect.Content)
	case tool.Edit:
		file.content = shell.Concat(f.content(effect.Location), shell.Text("\n"+word.Unknown))
	case tool.Create:
		if f.stat(effect.Location) != tool.Missing {
			return
		}
		file.folder = effect.Tree
	default:
		return
	}
	if f.made == nil || len(f.made) > maxMade {
		f.made = map[shell.Location]madeFile{}
	}
	if effect.Path != "/dev/null" {
		f.made[effect.Location] = file
	}
}

func (f *files) stat(at shell.Location) tool.Kind {
	at = f.locate(at)
	made, ok := f.made[at]
	switch {
	case ok && made.folder:
		return tool.Folder
	case ok && f.Kind(at) != tool.Folder:
		return tool.Regular
	}
	return f.Kind(at)
}

func (f *files) content(at shell.Location) shell.Stream {
	source := shell.Source{File: at}
	if len(f.made) > 0 {
		at = f.locate(at)
	}
	if made, ok := f.made[at]; ok {
		return made.content
	}
	switch {
	case at.Path == "/dev/null":
		return shell.Text("")
	case f.Fresh(shell.Location{Host: at.Host, Path: path.Dir(at.Path)}):
		// A file in a folder that was copied or unpacked is what that was made from.
		made := f.made[shell.Location{Host: at.Host, Path: path.Dir(at.Path)}]
		if made.copyOf.Path != "" && !strings.HasPrefix(at.Path, made.copyOf.Path) {
			at = shell.Location{Host: made.copyOf.Host, Path: made.copyOf.Path + "/" + path.Base(at.Path)}
		}
	}
	return shell.Later(func() string {
		if at = f.locate(at); word.IsGlob(at.Path) && at.Host.Local() {
			return f.joined(at)
		}
		return f.text(at)
	}, source)
}

// text returns the content of a real file, with a hole for what is past the limit or cannot be read.
func (f *files) text(at shell.Location) string {
	if !visible(at) {
		return word.Unknown
	}
	return f.data(at.Path)
}

func (f *files) joined(pattern shell.Location) string {
	matches := f.glob(pattern.Path)
	slices.Sort(matches)
	var all strings.Builder
	for _, match := range matches {
		if all.Len() <= shell.MaxText {
			all.WriteString(f.text(f.resolve(shell.Location{Path: match}, true)))
		}
	}
	if len(matches) == 0 {
		return word.Unknown
	}
	return all.String()
}

// Kind says what is at a location now, whatever the text would make of it.
func (f *files) Kind(at shell.Location) tool.Kind {
	if at == f.absent && at.Path != "" {
		return tool.Missing
	}
	if !visible(at) {
		return tool.Uncertain
	}
	found := f.entry(at.Path)
	if found.link != "" {
		found = f.entry(f.resolve(at, true).Path)
	}
	return found.kind
}

// Head returns the start of a file as it is now.
func (f *files) Head(at shell.Location, limit int) string {
	if f.Kind(at) != tool.Regular {
		return ""
	}
	text, _ := f.read(f.resolve(at, true).Path, limit)
	return text
}

// Names lists a folder as it is now.
func (f *files) Names(at shell.Location) []string {
	if !visible(at) || f.entry(at.Path).kind != tool.Folder {
		return nil
	}
	return f.names(at.Path, maxNames)
}

// Fresh reports whether the text makes this path, or a folder above it, anew.
func (f *files) Fresh(at shell.Location) bool {
	for ; len(f.made) > 0 && len(at.Path) > 1; at.Path = path.Dir(at.Path) {
		if _, ok := f.made[at]; ok {
			return f.Kind(at) == tool.Missing
		}
	}
	return false
}
