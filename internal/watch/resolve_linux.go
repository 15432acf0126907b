package watch

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const maxLinks = 40 // as in the kernel

// A name is a file as a system call names it.
type name struct {
	dir    int    // a file descriptor, or AT_FDCWD
	path   string // empty for dir itself
	follow bool   // whether a link at the end leads on
	inRoot bool   // whether dir counts as the root
}

// name reads the file that a pair of arguments names.
func (r *request) name(dir, file byte, follow bool) name {
	n := name{dir: unix.AT_FDCWD, follow: follow}
	if r.has(dir) {
		n.dir = r.integer(dir)
	}
	if address := r.pointer(file); address != 0 {
		n.path = r.text(address, unix.PathMax)
	}
	return n
}

// A target is what a name leads to.
type target struct {
	// path is absolute and has no link in it. It is empty for what is no file of this machine, such as a pipe.
	path string
	// alias is the path as it was given, if that leads through a link.
	alias  string
	exists bool
	stat   unix.Stat_t
}

func (t *target) is(format uint32) bool { return t.exists && t.stat.Mode&unix.S_IFMT == format }

// An inode is a file under any of its names.
type inode struct{ device, number uint64 }

func inodeOf(stat *unix.Stat_t) inode { return inode{stat.Dev, stat.Ino} }

// inodeAt returns the zero inode if nothing is at the path.
func inodeAt(path string) inode {
	var stat unix.Stat_t
	_ = unix.Stat(path, &stat)
	return inodeOf(&stat)
}

// A view is the file system as one process sees it.
type view struct {
	*request
	// mount leads to the process's root, and root is its name. Both are empty while it is known to be ours.
	mount, root string
}

// resolve follows a name as the kernel is about to.
func (s *supervisor) resolve(r *request, n name) target {
	v := view{request: r}
	if s.remounted.Load() {
		v.mount, v.root = r.process.entry("root"), strings.TrimSuffix(r.process.link("root"), "/")
	}
	start, top := "/", "/"
	if !path.IsAbs(n.path) || n.inRoot {
		start = v.opened(n.dir)
	}
	if n.inRoot {
		top = start
	}
	if r.err != nil || !path.IsAbs(start) {
		return target{}
	}
	t, ok := v.lookUp(start, n)
	if !ok {
		t = v.walk(top, start, n)
		if alias := path.Join(start, n.path); alias != t.path && v.mount == "" && !strings.Contains(n.path, "..") &&
			!strings.HasPrefix(alias, "/dev/") && !strings.HasPrefix(alias, "/proc/") {
			t.alias = alias
		}
	}
	if t.is(unix.S_IFBLK) && n.follow {
		t.path = deviceName(t.stat.Rdev)
	} else if v.mount != "" && t.path != "" {
		t.path = v.outside(t.path)
	}
	return t
}

// opened returns the path of an open file or the working folder.
func (v view) opened(fd int) string {
	file, err := v.links.read(v.process, fd)
	if err != nil {
		v.fail(err)
	}
	return v.inside(file)
}

// lookUp is the quick way, for the usual path with no link in it.
func (v view) lookUp(start string, n name) (t target, ok bool) {
	if v.mount != "" || strings.Contains(n.path, "..") {
		return t, false
	}
	t.path = path.Join(start, n.path)
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	if v.call.kind == deletes {
		// Only links on the way matter. A bare name has none, and failing is cheaper than opening.
		if !strings.Contains(n.path, "/") {
			return t, true
		}
		how.Flags |= unix.O_DIRECTORY
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, t.path, &how)
	if err != nil {
		return t, errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)
	}
	t.exists = unix.Fstat(fd, &t.stat) == nil
	unix.Close(fd)
	return t, true
}

// walk goes from dir one step at a time. What is missing on the way is taken for a plain folder.
func (v view) walk(top, dir string, n name) (t target) {
	t.path = dir
	for rest, links := n.path, 0; rest != ""; {
		step, after, more := strings.Cut(rest, "/")
		rest = after
		if step == "" || step == ".." && t.path == top {
			continue
		}
		next := path.Join(t.path, step)
		to, isLink := v.link(next)
		if !isLink || !more && !n.follow {
			t.path = next
			continue
		}
		if links++; links > maxLinks || to == "" {
			return target{}
		}
		if path.IsAbs(to) {
			t.path = top
		}
		if rest = to; more {
			rest += "/" + after
		}
	}
	t.exists = unix.Lstat(v.mount+t.path, &t.stat) == nil
	return t
}

// link reads a symbolic link. One that leads to a pipe or socket leads to "".
func (v view) link(file string) (to string, isLink bool) {
	if file == "/proc/self" || file == "/proc/thread-self" {
		// Its /proc may number it as the innermost pid namespace does.
		if ids := v.process.status().numbers("NSpid"); v.mount != "" && len(ids) > 1 && inodeAt(v.mount+"/proc") != inodeAt("/proc") {
			return strconv.Itoa(int(ids[len(ids)-1])), true
		}
		return strconv.Itoa(int(v.process)), true
	}
	to, err := os.Readlink(v.mount + file)
	switch {
	case err != nil || !strings.HasPrefix(file, "/proc/"):
		return to, err == nil
	case strings.Contains(to, ":["):
		return "", true
	}
	return v.inside(to), true
}

// inside turns a path that /proc shows us into the one that the process would use.
func (v view) inside(file string) string {
	if rest, ok := strings.CutPrefix(file+"/", v.root+"/"); ok && v.root != "" {
		return path.Clean("/" + rest)
	}
	return file
}

// outside returns this machine's name for a file of a process in a chroot or container.
func (v view) outside(file string) string {
	dir := path.Dir(file)
	switch {
	case inodeAt(v.mount) == inodeAt("/"), inodeAt(v.mount+dir) == inodeAt(dir):
		return file
	case v.root != "":
		return path.Join(v.root, file)
	case strings.HasPrefix(file, "/proc/"), strings.HasPrefix(file, "/sys/"):
		return file // mounted anew, but the same kernel's
	}
	return ""
}

// deviceName returns a block device's usual name, whatever the node that leads to it is called.
func deviceName(device uint64) string {
	number := fmt.Sprintf("%d:%d", unix.Major(device), unix.Minor(device))
	if to, err := os.Readlink("/sys/dev/block/" + number); err == nil {
		return "/dev/" + path.Base(to)
	}
	return "/dev/block/" + number
}
