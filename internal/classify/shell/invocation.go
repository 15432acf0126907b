package shell

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/word"
)

// RemoteHome stands for the home folder of an account on another machine.
const RemoteHome = "/home/~"

// Invocation is one run of a program. Its strings are words: see package word.
type Invocation struct {
	Argv  []string
	Env   Env
	Dir   string // absolute, or word.Unknown
	Host  action.Host
	Stdin Stream

	// Sources are the variables and files whose values went into Argv and Env.
	Sources []Source
	// Changes are the variables that were set or unset for this run alone.
	Changes []Change
	// Captured says that stdout goes to a pipe, a substitution or a file.
	Captured bool
	// Conditional says that a test inside a loop decides whether this runs.
	Conditional bool
	// Absent is a path at which a test has just found nothing, whatever is there now.
	Absent string
	// Socket says that stdin or stdout is a network connection.
	Socket bool
	// Mounts, when not nil, says that this runs in a throwaway container, whose
	// files matter only where they are the host's.
	Mounts *Mounts
}

// Mounts describes a container that is made for one command.
type Mounts struct {
	Host  action.Host       // the machine that the container runs on
	Binds map[string]string // a path inside the container to the path on Host
}

// Change is a variable set or unset.
type Change struct {
	Name, Value string
	Unset       bool
	// Exported holds the sources of a value that programs will inherit.
	Exported []Source
}

// AllVariables is the Source.Variable of a dump of the whole environment.
const AllVariables = "*"

// Source is where a value came from: a variable, or a file.
type Source struct {
	Variable string
	File     Location
	Tree     bool // File is a folder, read with all that it holds
	Lookup   bool // neither: it is a guess at what a search of the machine would find
	Shell    bool // neither: it is the output of a shell whose commands cannot be seen
}

// Location is an absolute path on a host.
type Location struct {
	Host action.Host
	Path string
}

// Child returns the invocation of argv by inv: same place, environment and streams.
func (inv *Invocation) Child(argv ...string) *Invocation {
	child := *inv
	child.Argv, child.Changes = argv, nil
	return &child
}

// Setenv sets a variable for this run.
func (inv *Invocation) Setenv(name, value string) {
	inv.Env = inv.Env.With(name, value)
	inv.Changes = append(slices.Clip(inv.Changes), Change{Name: name, Value: value})
}

// Unsetenv removes a variable for this run.
func (inv *Invocation) Unsetenv(name string) {
	inv.Env = inv.Env.Without(name)
	inv.Changes = append(slices.Clip(inv.Changes), Change{Name: name, Unset: true})
}

// Chdir moves the run to another folder.
func (inv *Invocation) Chdir(dir string) { inv.Dir = inv.Resolve(dir) }

// MoveTo moves the run to another machine or into a guest, where local
// variables and files say nothing. It returns inv.
func (inv *Invocation) MoveTo(host action.Host) *Invocation {
	inv.Host, inv.Mounts, inv.Absent = host, nil, ""
	inv.Env = Env{}.With("HOME", RemoteHome)
	inv.Dir = RemoteHome
	if host.Guest {
		inv.Dir = word.Unknown
	}
	return inv
}

// Home returns the home folder of whoever runs inv.
func (inv *Invocation) Home() string {
	if home := inv.Env.Get("HOME"); home != "" {
		return home
	}
	return RemoteHome
}

// ExpandHome expands a leading ~, for programs that do so themselves.
func (inv *Invocation) ExpandHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return inv.Home() + name[1:]
	}
	return name
}

// Resolve makes name absolute, or starts it with a hole where the folder is unknown.
func (inv *Invocation) Resolve(name string) string { return Join(inv.Dir, name) }

// At returns the location of name as inv sees it.
func (inv *Invocation) At(name string) Location { return Location{inv.Host, inv.Resolve(name)} }

// Join resolves name against dir. Windows paths come out as WSL shows them, in
// lower case. A ".." stays in the path: only the file system knows where it leads.
func Join(dir, name string) string {
	if converted, ok := fromWindows(name); ok {
		return converted
	}
	if name == "" {
		return ""
	}
	if name[0] != '/' && (word.Prefix(name) != "" || !word.HasHole(name[:len(word.Unknown)])) {
		name = dir + "/" + name
	}
	if !strings.Contains(name, "..") {
		return path.Clean(name)
	}
	parts := strings.Split(name, "/")
	rest := slices.DeleteFunc(parts[1:], func(part string) bool { return part == "" || part == "." })
	return parts[0] + "/" + strings.Join(rest, "/")
}

func fromWindows(name string) (string, bool) {
	for _, prefix := range [...]string{`\\.\`, `\\?\`, `//./`} {
		if device, ok := strings.CutPrefix(name, prefix); ok {
			if file, ok := fromWindows(device); ok && len(device) > len(`C:\`) {
				return file, true
			}
			return "/dev/windows/" + strings.ToLower(device), true
		}
	}
	if len(name) < 3 || name[1] != ':' || name[2] != '\\' && name[2] != '/' {
		return "", false
	}
	slashed := strings.ReplaceAll(name[:1]+name[2:], `\`, "/")
	return path.Clean("/mnt/" + strings.ToLower(slashed)), true
}
