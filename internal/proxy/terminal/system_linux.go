package terminal

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"wardsh/internal/proxy/process"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS

	reading = unix.SYS_READ
	writing = unix.SYS_WRITE
)

// transfer reads or writes without telling the scheduler, for calls that seldom block.
func transfer(direction uintptr, fd int, data []byte) (int, error) {
	n, _, errno := unix.RawSyscall(direction, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}

func wait(fds []unix.PollFd, timeout time.Duration) error {
	// A wait that the scheduler knows of sets its other threads going, which adds a third
	// to an echo. But they only come to rest during such a wait, so a long one must be that kind.
	const brief = 5 * time.Millisecond
	limit := new(unix.NsecToTimespec(int64(brief)))
	if timeout != forever && timeout < brief {
		*limit = unix.NsecToTimespec(int64(timeout))
	}
	n, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&fds[0])), uintptr(len(fds)), uintptr(unsafe.Pointer(limit)), 0, 0, 0)
	switch {
	case errno != 0:
		return errno
	case n > 0 || timeout != forever && timeout <= brief:
		return nil
	case timeout == forever:
		limit = nil
	default:
		*limit = unix.NsecToTimespec(int64(timeout - brief))
	}
	_, err := unix.Ppoll(fds, limit, nil)
	return err
}

// readerIsWaiting reports whether a program is blocked in a read of the terminal.
// It then holds a lock, which makes even a read of nothing fail.
func readerIsWaiting(slave int, _ bool) bool {
	_, err := unix.Read(slave, nil)
	return errors.Is(err, unix.EAGAIN)
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// procStatus returns the fields of a process's stat file from the state on.
func procStatus(pid int) []string {
	stat, _ := os.ReadFile(procPath(pid, "stat"))
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

func procList(pid int, name string) []string {
	list, _ := os.ReadFile(procPath(pid, name))
	if len(list) == 0 {
		return nil
	}
	return strings.Split(strings.TrimRight(string(list), "\x00"), "\x00")
}

// groupMembers returns a group's leader and then its descendants in the group, of those that may be reading terminal.
// With them comes a wardsh that is in the foreground of a terminal further in, as under script or sudo.
func groupMembers(group int, terminal string) (members []member) {
	const groupField, foregroundField, flagsField, forkedWithoutExec, most = 2, 5, 6, 0x40, 64
	queue := []int{group}
	for seen := 0; len(queue) > 0 && seen < most; seen++ {
		pid := queue[0]
		queue = queue[1:]
		status := procStatus(pid)
		if len(status) <= flagsField {
			continue
		}
		flags, _ := strconv.Atoi(status[flagsField])
		inGroup := status[groupField] == strconv.Itoa(group)
		m := member{pid, procList(pid, "cmdline"), flags&forkedWithoutExec != 0, pid != group && inGroup && hasOpened(pid, "/dev/tty")}
		// The leader counts whatever its stdin: zsh has none while it completes.
		switch stdin, err := os.Readlink(procPath(pid, "fd/0")); {
		case len(m.argv) == 0:
		case inGroup && (pid == group || m.seeksTerminal || err != nil || stdin == terminal),
			!inGroup && status[groupField] == status[foregroundField] && isWardsh(m):
			members = append(members, m)
		}
		threads, _ := os.ReadDir(procPath(pid, "task"))
		for _, thread := range threads {
			children, _ := os.ReadFile(procPath(pid, "task/"+thread.Name()+"/children"))
			for child := range strings.FieldsSeq(string(children)) {
				id, _ := strconv.Atoi(child)
				queue = append(queue, id)
			}
		}
	}
	return members
}

func hasOpened(pid int, path string) bool {
	fds, _ := os.ReadDir(procPath(pid, "fd"))
	return slices.ContainsFunc(fds, func(fd os.DirEntry) bool {
		target, _ := os.Readlink(procPath(pid, "fd/"+fd.Name()))
		return target == path
	})
}

// surroundings returns a process's folder and environment, as far as they can be seen.
func surroundings(pid int) (dir string, env []string) {
	return process.WorkingDir(pid), procList(pid, "environ")
}

// isBusy reports whether a process is computing, or waiting for the disk or a child.
func isBusy(pid int) bool {
	status := procStatus(pid)
	channel, _ := os.ReadFile(procPath(pid, "wchan"))
	return len(status) > 0 && status[0] != "S" || string(channel) == "do_wait" || bytes.HasSuffix(channel, []byte("pipe_read"))
}

func runsThisProgram(pid int) bool {
	theirs, err := os.Stat(procPath(pid, "exe"))
	ours, ourErr := os.Stat("/proc/self/exe")
	return err == nil && ourErr == nil && os.SameFile(theirs, ours)
}
