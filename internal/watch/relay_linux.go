package watch

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"wardsh/internal/guard"
)

const lastSignal = 64

// standIn is the relay. It starts sudo or the supervisor, passes the caller's signals
// on to the command, and ends as the command did. Over the link, the supervisor
// sends the command's pid and, if it is its parent, its status.
func (p plan) standIn() (int, error) {
	link, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	p.link = theirs
	argv := p.argv(roleSupervise)
	if p.Sudo {
		sudo, err := exec.LookPath("sudo")
		if err != nil {
			return 0, fmt.Errorf("--sudo: %w", err)
		}
		p.relay = os.Getpid()
		argv = append([]string{sudo, "--"}, p.argv(roleLaunch)...)
		unix.CloseOnExec(theirs)
	}
	signals := make(chan os.Signal, lastSignal)
	catchSignals(signals)
	child, err := spawn(argv, nil)
	if err != nil {
		return 0, err
	}
	// Out of the command's process group, only signals that are meant for us arrive.
	group := unix.Getpgrp()
	_ = unix.Setpgid(0, 0)

	started, ended := make(chan int, 1), make(chan syscall.WaitStatus, 1)
	waitForChild := func() {
		var status syscall.WaitStatus
		_, _ = syscall.Wait4(child, &status, 0, nil)
		ended <- status
	}
	if p.Sudo {
		go waitForChild()
	} else {
		unix.Close(theirs)
	}
	go func() {
		if pid, err := strconv.Atoi(receive(link)); err == nil {
			started <- pid
		}
		if status, err := strconv.Atoi(receive(link)); err == nil {
			ended <- syscall.WaitStatus(status)
		} else if !p.Sudo {
			ended <- guard.ExitStopped << 8
		}
	}()

	var command int
	var waiting <-chan os.Signal // signals wait until there is a command to take them
	for {
		select {
		case command = <-started:
			waiting = signals
		case sig := <-waiting:
			if !fromTerminal(sig, group) {
				_ = unix.Kill(command, sig.(syscall.Signal))
			}
		case status := <-ended:
			if status.Signaled() {
				dieOf(status.Signal())
			}
			return status.ExitStatus(), nil
		}
	}
}

// catchSignals sends to the channel each signal that Go can catch, but for those that
// come unasked, and those that are ignored: children would stop ignoring them.
func catchSignals(signals chan<- os.Signal) {
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		if sig != unix.SIGCHLD && sig != unix.SIGURG && !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
}

// fromTerminal reports whether the terminal has sent sig to the command too. That
// happens when the relay leads the command's process group, and so could not leave it.
func fromTerminal(sig os.Signal, group int) bool {
	keyboard := sig == unix.SIGINT || sig == unix.SIGQUIT || sig == unix.SIGTSTP || sig == unix.SIGWINCH
	if !keyboard || group != unix.Getpgrp() {
		return false
	}
	foreground, err := unix.IoctlGetUint32(0, unix.TIOCGPGRP)
	return err == nil && int(foreground) == group
}

// dieOf ends this process by a signal's default action, which Go's own handlers would replace.
func dieOf(sig syscall.Signal) {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // the core that matters is the command's
	var byDefault [4]uint64                          // struct sigaction
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&byDefault)), 0, lastSignal/8, 0, 0)
	_ = unix.Kill(os.Getpid(), sig)
	os.Exit(128 + int(sig))
}
