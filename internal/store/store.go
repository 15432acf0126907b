// Package store reads and writes wardsh's own small files. It goes straight to
// the system calls: package os would set up its poller, at a cost to every command.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Info describes a file that was read.
type Info struct {
	Modified time.Time
	Owner    int
}

// Read returns the content of a regular file of at most limit bytes. It never waits on a FIFO.
func Read(path string, limit int) ([]byte, Info, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, Info{}, err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	switch err := unix.Fstat(fd, &stat); {
	case err != nil:
		return nil, Info{}, err
	case stat.Mode&unix.S_IFMT != unix.S_IFREG:
		return nil, Info{}, errors.New("not a regular file")
	case stat.Size > int64(limit):
		return nil, Info{}, fmt.Errorf("larger than %d MiB", limit>>20)
	}
	content := make([]byte, stat.Size)
	for filled := 0; filled < len(content); {
		n, err := unix.Read(fd, content[filled:])
		if err != nil {
			return nil, Info{}, err
		}
		if filled += n; n == 0 {
			content = content[:filled]
		}
	}
	return content, Info{time.Unix(stat.Mtim.Unix()), int(stat.Uid)}, nil
}

// Open opens a private file to read and write, and makes it and its folders if need be.
func Open(path string, flags int) (fd int, err error) {
	flags |= unix.O_RDWR | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC
	if fd, err = unix.Open(path, flags, 0o600); !errors.Is(err, unix.ENOENT) {
		return fd, err
	}
	if err := makeDir(filepath.Dir(path)); err != nil {
		return -1, err
	}
	if fd, err = unix.Open(path, flags|unix.O_CREAT|unix.O_NOFOLLOW, 0o600); err == nil {
		adopt(path)
	}
	return fd, err
}

// Write makes a private file.
func Write(path string, content []byte) error {
	fd, err := Open(path, unix.O_CREAT|unix.O_TRUNC|unix.O_NOFOLLOW)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return WriteAll(fd, content)
}

// WriteAll writes content with one call, unless that one falls short.
func WriteAll(fd int, content []byte) error {
	for len(content) > 0 {
		n, err := unix.Write(fd, content)
		if err != nil {
			return err
		}
		content = content[n:]
	}
	return nil
}

// makeDir is os.MkdirAll, except that it does not conjure up a missing home.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if dir == filepath.Clean(os.Getenv("HOME")) {
		return fmt.Errorf("the home folder %s does not exist", dir)
	}
	if err := makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	adopt(dir)
	return nil
}

// adopt gives what root made in a user's folder to that user, who would
// otherwise be shut out of it after `sudo -E`.
func adopt(path string) {
	var parent unix.Stat_t
	if os.Geteuid() == 0 && unix.Stat(filepath.Dir(path), &parent) == nil && parent.Uid != 0 {
		_ = unix.Lchown(path, int(parent.Uid), int(parent.Gid))
	}
}

// Replace puts content in the place of the file at path, whole or not at all.
// A file that is there keeps its mode and owner, and a link to it stays a link.
func Replace(path string, content []byte, mode os.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	var old unix.Stat_t
	if unix.Stat(path, &old) == nil {
		mode = os.FileMode(old.Mode).Perm()
		_ = draft.Chown(int(old.Uid), int(old.Gid))
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
