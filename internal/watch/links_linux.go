package watch

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// A linkCache holds open the links in /proc that name working folders and open files.
// Finding a link costs more than reading it, and an open one always tells where it leads now.
type linkCache [32]heldLink

type heldLink struct {
	process process // 0 for none
	fd      int     // the process's, or AT_FDCWD
	handle  int     // ours
}

// read returns the path of a process's open file or working folder.
func (c *linkCache) read(p process, fd int) (string, error) {
	var buffer [unix.PathMax]byte
	held := &c[uint(int(p)+7*fd)%uint(len(c))]
	if held.process == p && held.fd == fd {
		if n, err := unix.Readlinkat(held.handle, "", buffer[:]); err == nil {
			return string(buffer[:n]), nil
		}
	}
	held.close() // if it was this one, the id may be a new process's by now
	entry := "cwd"
	if fd != unix.AT_FDCWD {
		entry = "fd/" + strconv.Itoa(fd)
	}
	handle, err := unix.Open(p.entry(entry), unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	*held = heldLink{p, fd, handle}
	n, err := unix.Readlinkat(handle, "", buffer[:])
	return string(buffer[:max(n, 0)]), err
}

func (c *linkCache) close() {
	for i := range c {
		c[i].close()
	}
}

func (l *heldLink) close() {
	if l.process != 0 {
		unix.Close(l.handle)
		l.process = 0
	}
}
