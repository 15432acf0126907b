package policy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"wardsh/internal/paths"
	"wardsh/internal/store"
)

// The names of policy files.
const (
	FileName        = "policy.toml"
	ProjectFileName = ".wardsh.toml"
)

// MaxFile is the size of the largest policy file.
const MaxFile = 16 << 20

// Load reads every layer, with the project files at or above each of dirs. With
// an error, which is an *Error, it still returns the layers that are sound.
func Load(dirs ...string) (*Policy, error) {
	l := loader{policy: &Policy{}}
	l.optional(filepath.Join(paths.SystemConfig, FileName), System)
	if config := paths.Config(); config != "" {
		l.optional(filepath.Join(config, FileName), User)
	}
	if named := os.Getenv(paths.VarPolicy); named != "" && named != os.DevNull {
		l.read(named, Variable)
	}
	for i, dir := range dirs {
		if filepath.IsAbs(dir) && !slices.Contains(dirs[:i], dir) {
			l.walk(filepath.Clean(dir))
		}
	}
	return l.policy, l.err
}

// LayerOf returns the layer in which the file at path would count.
func LayerOf(path string) Layer {
	switch {
	case filepath.Base(path) == ProjectFileName:
		return Project
	case filepath.Dir(path) == paths.SystemConfig:
		return System
	case filepath.Dir(path) == paths.Config():
		return User
	}
	return Variable
}

// Read parses the policy file at path, as Parse does.
func Read(path string, layer Layer) (*File, error) {
	path, _ = filepath.Abs(path)
	text, _, err := store.Read(path, MaxFile)
	if err != nil {
		return &File{Path: path, Layer: layer}, &Error{Path: path, Err: err}
	}
	return Parse(path, layer, text)
}

type loader struct {
	policy *Policy
	err    error
	tried  []string
}

func (l *loader) read(path string, layer Layer) {
	if slices.Contains(l.tried, path) {
		return
	}
	l.tried = append(l.tried, path)
	file, err := Read(path, layer)
	if layer == Variable && errors.Is(err, os.ErrNotExist) {
		err = &Error{Path: file.Path, Err: fmt.Errorf("%w (named by %s)", os.ErrNotExist, paths.VarPolicy)}
	}
	if err != nil {
		l.err = cmp.Or(l.err, err)
		return
	}
	var link [1]byte
	if _, err := unix.Readlink(file.Path, link[:]); err == nil {
		file.Target, _ = filepath.EvalSymlinks(file.Path)
	}
	l.policy.Add(file)
}

func (l *loader) optional(path string, layer Layer) {
	var info unix.Stat_t
	switch err := unix.Lstat(path, &info); {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR):
	case err != nil && layer == User && (unix.Stat(os.Getenv("HOME"), &info) != nil || int(info.Uid) != os.Geteuid()):
		// After su without a login, HOME is somebody else's, and so is its policy.
	default:
		l.read(path, layer)
	}
}

// anchorEvery is how many folders a walk passes before it opens one to go on
// from. The kernel's work then stays in proportion to the depth.
const anchorEvery = 16

// walk reads the project files from the root down to dir.
func (l *loader) walk(dir string) {
	dir = strings.TrimSuffix(dir, "/") + "/"
	anchor, start, depth := unix.AT_FDCWD, 0, 0
	release := func() {
		if anchor != unix.AT_FDCWD {
			unix.Close(anchor)
		}
	}
	defer release()
	for i := range len(dir) {
		if dir[i] != '/' {
			continue
		}
		var info unix.Stat_t
		if unix.Fstatat(anchor, dir[start:i+1]+ProjectFileName, &info, unix.AT_SYMLINK_NOFOLLOW) == nil {
			l.project(dir[:i+1]+ProjectFileName, int(info.Uid))
		}
		if depth++; depth%anchorEvery == 0 {
			if next, err := unix.Openat(anchor, dir[start:i+1], unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
				release()
				anchor, start = next, i+1
			}
		}
	}
}

func (l *loader) project(path string, owner int) {
	if owner == 0 || owner == os.Geteuid() {
		l.read(path, Project)
	} else if !slices.Contains(l.policy.Foreign, path) {
		l.policy.Foreign = append(l.policy.Foreign, path)
	}
}
