package classify

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog"
	"wardsh/internal/classify/catalog/machine"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// This file finds out which program an invocation runs.

// Invoke judges one run of a program, and returns what it prints.
func (j *judgement) Invoke(inv *shell.Invocation) shell.Stream {
	j.Descend()
	defer j.Ascend()
	j.Spend(2 + len(inv.Argv)/8)
	j.invocations++
	j.files.absent = shell.Location{Host: inv.Host, Path: inv.Absent}
	if inv.Mounts != nil {
		if j.files.mounts == nil {
			j.files.mounts = map[string]*shell.Mounts{}
		}
		j.files.mounts[inv.Host.Name] = inv.Mounts
	}
	name := programName(inv.Argv[0])
	c := tool.NewCall(j, inv, name)
	j.changesFor(c)
	j.siteCommands(c)
	if word.Prefix(name) == "" { // A downloaded version number within a name is data.
		c.RunsUnread(name)
	}

	before := j.invocations
	entry := catalog.Find(name)
	if service, ok := initScript(inv.Argv[0]); ok {
		c.Exec(slices.Concat([]string{"service", service}, inv.Argv[1:])...)
		return c.Output()
	}
	if entry != nil {
		entry.Judge(c)
	}
	// A program of the user's own may bear a known name, so both its name and its content count.
	if !j.runFile(c, entry != nil) && entry == nil {
		j.unknownProgram(c)
	}
	alone := j.invocations == before
	j.flows(c, entry, alone)
	if alone {
		output := machine.Sift(c, c.Output())
		if c.Captured && tool.In(name, "which find gfind fd ls") {
			output.Sources = shell.MergeSources(output.Sources, []shell.Source{{Lookup: true}})
		}
		return j.Metered(output)
	}
	return j.Metered(c.Output())
}

// programName returns the name under which the catalogue would know a program.
func programName(command string) string {
	name := command[strings.LastIndexByte(command, '/')+1:]
	if strings.Contains(name, `\`) && !strings.ContainsAny(name, "\n|;") {
		name = name[strings.LastIndexByte(name, '\\')+1:]
	}
	if len(name) > 255 {
		return word.Unknown
	}
	name = strings.ToLower(name)
	if ext := path.Ext(name); ext == ".exe" || ext == ".com" || ext == ".cmd" {
		name = strings.TrimSuffix(name, ext)
	}
	return name
}

func initScript(command string) (service string, ok bool) {
	folder, service := path.Split(command)
	return service, strings.HasSuffix(folder, "etc/init.d/") || strings.HasSuffix(folder, "etc/rc.d/")
}

// systemFolders hold the programs that are judged by name, not read.
var systemFolders = [...]string{"/usr/", "/bin/", "/sbin/", "/lib/", "/lib64/", "/opt/homebrew/", "/home/linuxbrew/", "/nix/", "/snap/", "/System/"}

// dependencyFolders do so too, wherever they are.
var dependencyFolders = [...]string{
	"/node_modules/", "/site-packages/", "/dist-packages/", "/vendor/bin/", "/vendor/bundle/", "/.venv/", "/venv/", "/.tox/",
	"/.pyenv/", "/.rbenv/", "/.asdf/", "/.nvm/versions/", "/.rustup/", "/.sdkman/candidates/", "/.local/share/mise/", "/.local/share/uv/", "/gems/",
}

func isSystem(file string) bool {
	return slices.ContainsFunc(systemFolders[:], func(folder string) bool { return strings.HasPrefix(file, folder) }) &&
		!strings.HasPrefix(file, "/usr/home/") && !strings.HasPrefix(file, "/usr/src/")
}

func (j *judgement) installed(file string) bool {
	if isSystem(file) || slices.ContainsFunc(dependencyFolders[:], func(folder string) bool { return strings.Contains(file, folder) }) {
		return true
	}
	root, inBin := strings.CutSuffix(path.Dir(file), "/bin")
	return inBin && (j.files.Kind(shell.Location{Path: root + "/pyvenv.cfg"}) == tool.Regular || j.files.Kind(shell.Location{Path: root + "/conda-meta"}) == tool.Folder)
}

// Which returns the user's own file that PATH gives for a name. The system's folders are not looked into.
func (j *judgement) Which(by *shell.Invocation, name string) string {
	if !word.Known(name) || name == "" {
		return ""
	}
	for folder := range strings.SplitSeq(by.Env.Get("PATH"), ":") {
		if at := by.At(path.Join(".", name)); !isSystem(folder + "/") {
			if folder != "" {
				at = by.At(folder + "/" + name)
			}
			if j.files.stat(at) == tool.Regular {
				return at.Path
			}
		}
	}
	return ""
}

// runFile judges the file behind a command word, and reports whether that told what it does.
func (j *judgement) runFile(c *tool.Call, knownName bool) bool {
	command := c.Argv[0]
	switch {
	case word.IsGlob(command):
		return j.runMatches(c)
	case strings.Contains(command, "/"):
	case knownName && (len(j.files.made) == 0 || c.Env.Get("PATH") == j.env.Get("PATH")):
		return false
	default:
		if command = j.Which(c.Invocation, command); command == "" {
			return false
		}
	}
	at := c.At(command)
	if _, made := j.files.made[at]; !made && isSystem(at.Path) && (knownName || !at.Host.Local()) {
		return false
	}
	if origin := j.origin(at, c.Name, knownName); origin != "" {
		c.Exec(slices.Concat([]string{origin}, c.Argv[1:])...)
		return true
	}
	text, ok := j.Script(at)
	if first := slices.Index(j.running, at.Path); !ok || first >= 0 && slices.Contains(j.running[first+1:], at.Path) {
		return ok
	}
	j.running = append(j.running, at.Path)
	c.Exec(slices.Concat(interpreterOf(text), []string{at.Path}, c.Argv[1:])...)
	j.running = j.running[:len(j.running)-1]
	return true
}

// origin returns the known program that a file is a link to or a copy of, under another name.
func (j *judgement) origin(at shell.Location, name string, knownName bool) string {
	for range maxLinks {
		at = j.files.resolve(at, false)
		made := j.files.made[at]
		switch {
		case made.copyOf.Path != "":
			at = made.copyOf
		case made.link != "":
			at.Path = shell.Join(path.Dir(at.Path), made.link)
		case visible(at) && j.files.entry(at.Path).link != "":
			at.Path = shell.Join(path.Dir(at.Path), word.Clean(j.files.entry(at.Path).link))
		default:
			return ""
		}
		if other := programName(at.Path); other != name && catalog.Find(other) != nil {
			if knownName && tool.In(other, manyNamed) {
				return ""
			}
			return at.Path
		}
	}
	return ""
}

// manyNamed are the programs that do what the name they were called by says.
const manyNamed = "busybox toybox coreutils systemctl lvm wardsh"

// runMatches judges a command word that is a glob, by the files and the known names that it could match.
func (j *judgement) runMatches(c *tool.Call) bool {
	var programs []string
	if folder, name := path.Split(c.Argv[0]); len(word.Prefix(name)) >= 2 || folder != "" && isSystem(c.Resolve(folder)+"/") {
		for entry := range catalog.All() {
			for known := range strings.FieldsSeq(entry.Names) {
				if len(programs) < 16 && word.Match(c.Name, known) && word.Known(word.Glob(known)) {
					programs = append(programs, known)
				}
			}
		}
	}
	matches := j.Glob(c.At(c.Argv[0]))
	for _, program := range append(programs, matches[:min(len(matches), 16)]...) {
		c.Exec(slices.Concat([]string{program}, c.Argv[1:])...)
	}
	return len(matches) > 0
}

// interpreterOf returns the command that the kernel, or failing that the shell, would give a script to.
func interpreterOf(text string) []string {
	line, ok := strings.CutPrefix(strings.TrimPrefix(text, "\uFEFF"), "#!")
	line, _, _ = strings.Cut(line, "\n")
	if command := strings.Fields(line[:min(len(line), 256)]); ok && len(command) > 0 {
		return command
	}
	return []string{"sh"}
}

// Script returns the text of a file that would be run, unless it is to be judged by its name.
func (j *judgement) Script(at shell.Location) (string, bool) {
	j.borrow([]shell.Source{{File: at}})
	real := j.files.locate(at)
	_, made := j.files.made[real]
	if !made && !j.files.Fresh(real) && (!real.Host.Local() || j.watched || j.installed(real.Path) || j.installed(clean(at.Path))) {
		return "", false
	}
	var text string
	switch {
	case made || j.files.Kind(real) != tool.Regular:
		text = j.files.content(at).Text()
	case isBinary(j.files.Head(real, 128)):
		return "", false
	default:
		text, _ = j.files.script(real.Path)
	}
	if text == word.Unknown || isBinary(text) {
		return "", false
	}
	if j.files.Kind(real) == tool.Regular && !slices.Contains(j.result.Scripts, real.Path) {
		j.result.Scripts = append(j.result.Scripts, real.Path)
		j.Allow(len(text))
	}
	j.Spend(len(text) / 64)
	return strings.TrimPrefix(text, "\uFEFF"), true
}

// isBinary is bash's own test: a NUL in the first line.
func isBinary(text string) bool {
	line, _, _ := strings.Cut(text[:min(len(text), 128)], "\n")
	return strings.Contains(line, "\x00") || strings.HasPrefix(text, "\x7fELF")
}

// unknownProgram judges a program by nothing but the paths that it is given.
func (j *judgement) unknownProgram(c *tool.Call) {
	recursive := false
	for _, arg := range c.Argv[1:] {
		if _, value, ok := strings.Cut(arg, "="); ok {
			arg = value
		}
		if word.Opaque(c.Name) {
			recursive = recursive || strings.HasPrefix(arg, "-") && len(arg) < 5 && strings.ContainsAny(arg, "rR")
			j.unknownCommand(c, arg, recursive)
		}
		if j.mayNameDiskOrKey(c, arg) {
			c.Touch(tool.Mention, c.ExpandHome(arg))
		}
	}
}

// mayNameDiskOrKey spares most arguments a look at the file system.
func (j *judgement) mayNameDiskOrKey(c *tool.Call, arg string) bool {
	if arg == "" || strings.ContainsAny(arg, " \n") || strings.Contains(arg, "://") {
		return false
	}
	for _, clue := range [...]string{"dev/", "ssh", "id_", "key", "dropbear", `\\.\`} {
		if strings.Contains(arg, clue) {
			return true
		}
	}
	return arg[0] != '-' && (c.Dir == "/dev" || strings.HasSuffix(c.Dir, "/.ssh") && c.Stat(arg) == tool.Regular)
}

// unknownCommand asks about a command word that could be anything, when something protected is in sight.
func (j *judgement) unknownCommand(c *tool.Call, arg string, recursive bool) {
	if arg == "" || strings.ContainsAny(arg, " \n") {
		return
	}
	found := j.Probe(tool.Effect{Op: tool.Mention, Location: c.At(arg)})
	if recursive && len(found) == 0 && !strings.Contains(arg, word.Unset) {
		found = slices.DeleteFunc(j.Probe(tool.Effect{Op: tool.Delete, Location: c.At(arg), Tree: true}),
			func(f action.Finding) bool { return f.Action != action.FSTreeDelete })
	}
	if len(found) > 0 && !c.IsDisk(arg) {
		c.Advise(action.ExecUnknownCommand, "gives "+c.Resolve(arg)+", which is protected, to a command whose name cannot be read", "write out the program's name")
	}
}
