package terminal

import (
	"cmp"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA

	reading, writing = false, true
)

func transfer(isWrite bool, fd int, data []byte) (int, error) {
	if isWrite {
		return unix.Write(fd, data)
	}
	return unix.Read(fd, data)
}

// wait is poll by way of select, since poll does not work on terminals here.
func wait(fds []unix.PollFd, timeout time.Duration) error {
	var readable, writable unix.FdSet
	count := 0
	for _, fd := range fds {
		if fd.Fd >= 0 && fd.Events&unix.POLLIN != 0 {
			readable.Set(int(fd.Fd))
		}
		if fd.Fd >= 0 && fd.Events&unix.POLLOUT != 0 {
			writable.Set(int(fd.Fd))
		}
		count = max(count, int(fd.Fd)+1)
	}
	var limit *unix.Timeval
	if timeout != forever {
		value := unix.NsecToTimeval(int64(timeout))
		limit = &value
	}
	if _, err := unix.Select(count, &readable, &writable, nil, limit); err != nil {
		return err
	}
	for i, fd := range fds {
		if fd.Fd >= 0 && readable.IsSet(int(fd.Fd)) {
			fds[i].Revents |= unix.POLLIN
		}
	}
	return nil
}

// readerIsWaiting cannot be seen here. A shell in the foreground is taken to be.
func readerIsWaiting(_ int, isShell bool) bool { return isShell }

// procArgs returns a process's program, arguments and environment.
func procArgs(pid int) (program string, argv, env []string) {
	const countSize = 4
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(raw) < countSize {
		return "", nil, nil
	}
	program, rest, _ := strings.Cut(string(raw[countSize:]), "\x00")
	fields := strings.Split(strings.Trim(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(raw)), len(fields))
	return program, fields[:count], fields[count:]
}

// groupMembers returns a group's processes, the oldest first.
func groupMembers(group int, _ string) (members []member) {
	const hasExeced = 0x4000
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.pgrp", group)
	slices.SortFunc(processes, func(a, b unix.KinfoProc) int {
		return cmp.Compare(a.Proc.P_starttime.Nano(), b.Proc.P_starttime.Nano())
	})
	for _, p := range processes {
		_, argv, _ := procArgs(int(p.Proc.P_pid))
		if argv == nil { // another user's
			argv = []string{unix.ByteSliceToString(p.Proc.P_comm[:])}
		}
		members = append(members, member{pid: int(p.Proc.P_pid), argv: argv, forked: p.Proc.P_flag&hasExeced == 0})
	}
	return members
}

// surroundings returns the folder and environment with which a process began.
func surroundings(pid int) (dir string, env []string) {
	_, _, env = procArgs(pid)
	if at := slices.IndexFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "PWD=") }); at >= 0 {
		dir = env[at][len("PWD="):]
	}
	return dir, env
}

func isBusy(int) bool { return false }

func runsThisProgram(pid int) bool {
	program, _, _ := procArgs(pid)
	theirs, err := os.Stat(program)
	self, _ := os.Executable()
	ours, ourErr := os.Stat(self)
	return err == nil && ourErr == nil && os.SameFile(theirs, ours)
}
