package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"wardsh/internal/classify/shell"
	"wardsh/internal/paths"
)

// family is the kind of a real shell.
type family uint8

const (
	posix family = iota
	bash
	zsh
)

// foreignShells have a language that wardsh cannot read.
const foreignShells = " fish csh tcsh bsd-csh nu nushell elvish xonsh pwsh powershell rc es ion murex ysh "

var errNoShell = errors.New("not found")

// realShell is the shell that runs what wardsh allows.
type realShell struct {
	path   string
	family family
}

func (r realShell) dialect() shell.Dialect {
	if r.family == zsh {
		return shell.Zsh
	}
	return shell.Bash
}

// argv0 returns the name under which the shell runs when wardsh was called as called.
func (r realShell) argv0(called string) string {
	name := filepath.Base(r.path)
	switch filepath.Base(strings.TrimPrefix(called, "-")) {
	case name, "sh", "rbash": // a link by such a name is asking for that shell's ways
		return called
	}
	if strings.HasPrefix(called, "-") {
		return "-" + name
	}
	return name
}

// RealShell returns the path of the shell that wardsh would run, given the one that the policy names, if any.
func RealShell(fromPolicy string) (string, error) {
	found, err := chooseShell(os.Getenv(paths.VarShell), fromPolicy)
	return found.path, err
}

// Dialect returns how text for the real shell is read, given the one that the policy names, if any.
func Dialect(fromPolicy string) shell.Dialect {
	fromEnv := os.Getenv(paths.VarShell)
	if fromEnv == "" && fromPolicy == "" {
		return shell.Bash
	}
	found, _ := chooseShell(fromEnv, fromPolicy)
	return found.dialect()
}

// chooseShell takes the first that is not wardsh of: the environment's choice, the policy's, bash and sh.
func chooseShell(fromEnv, fromPolicy string) (realShell, error) {
	self := selfSize()
	for _, choice := range [...]struct{ name, source string }{
		{fromEnv, paths.VarShell}, {fromPolicy, "the policy's `shell`"}, {"bash", ""}, {"sh", ""},
	} {
		if choice.name == "" {
			continue
		}
		if isForeign(choice.name) {
			return realShell{}, foreignError(choice.name, choice.source)
		}
		path, isSelf := findProgram(choice.name, self)
		switch {
		case path != "":
			target := path
			if link, err := os.Readlink(path); err == nil {
				target = link
			}
			if isForeign(target) {
				return realShell{}, foreignError(target, cmp.Or(choice.source, path))
			}
			return realShell{path, cmp.Or(familyOf(target), familyOf(path))}, nil
		case !isSelf && choice.source != "":
			return realShell{}, fmt.Errorf("the real shell %q, named by %s: %w, or not executable", choice.name, choice.source, errNoShell)
		}
	}
	return realShell{}, fmt.Errorf("bash and sh: %w; name a real shell in %s", errNoShell, paths.VarShell)
}

// shellName returns a program's name without its folder and version.
func shellName(path string) string {
	return strings.TrimRight(strings.TrimPrefix(filepath.Base(path), "-"), "0123456789.-")
}

func isForeign(path string) bool { return strings.Contains(foreignShells, " "+shellName(path)+" ") }

func foreignError(name, source string) error {
	return fmt.Errorf("%q cannot be the real shell: it is not a POSIX shell, so wardsh could not read its commands; "+
		"change %s to bash, zsh or sh", name, source)
}

func familyOf(path string) family {
	switch shellName(path) {
	case "bash", "rbash", "bash-static":
		return bash
	case "zsh", "rzsh", "zsh-static":
		return zsh
	}
	return posix
}

// selfSize returns the size of wardsh's program, by which links to it and copies of it are known.
func selfSize() int64 {
	var stat unix.Stat_t
	if unix.Stat("/proc/self/exe", &stat) != nil {
		path, _ := os.Executable()
		_ = unix.Stat(path, &stat)
	}
	return stat.Size
}

// findProgram looks for a shell by its path, or by its name in the absolute folders of PATH.
// When it finds none, isSelf says whether it passed over wardsh.
func findProgram(name string, selfSize int64) (path string, isSelf bool) {
	usable := func(path string) bool {
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Mode&0o111 == 0 {
			return false
		}
		if stat.Size == selfSize || shellName(path) == "wardsh" {
			isSelf = true
			return false
		}
		// A script on PATH is a shim, which may well lead back here. No real shell is so small.
		const smallestShell = 16 << 10
		return path == name || stat.Size >= smallestShell
	}
	if strings.Contains(name, "/") {
		if usable(name) {
			return name, false
		}
		return "", isSelf
	}
	for dir := range strings.SplitSeq(os.Getenv("PATH")+":/bin:/usr/bin:/usr/local/bin", ":") {
		if path := strings.TrimSuffix(dir, "/") + "/" + name; filepath.IsAbs(dir) && usable(path) {
			return path, false
		}
	}
	return "", isSelf
}
