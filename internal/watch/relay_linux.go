package watch

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"wardsh/internal/guard"
	inherit "wardsh/internal/proxy/process"
)

const lastSignal = 64

// standIn is the relay. It starts sudo or the supervisor, passes the caller's signals
// on to the command, and stops and ends as the command does. Over the link, the
// supervisor sends the command's pid and, if it is its parent, each change of its status.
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

	started, changed := make(chan int, 1), make(chan syscall.WaitStatus)
	if p.Sudo {
		go followChild(child, changed)
	} else {
		unix.Close(theirs)
	}
	go func() {
		if pid, err := strconv.Atoi(receive(link)); err == nil {
			started <- pid
		}
		for message := receive(link); message != ""; message = receive(link) {
			status, _ := strconv.Atoi(message)
			changed <- syscall.WaitStatus(status)
		}
		if !p.Sudo {
			changed <- guard.ExitStopped << 8 // the supervisor failed
		}
	}()

	var command int
	var waiting <-chan os.Signal // signals wait until there is a command to take them
	for {
		select {
		case command = <-started:
			waiting = signals
		case sig := <-waiting:
			if sig == unix.SIGCONT {
				_ = unix.Setpgid(0, 0)
			}
			if !fromTerminal(sig, group) {
				_ = unix.Kill(command, sig.(syscall.Signal))
			}
		case status := <-changed:
			switch {
			case status.Exited():
				return status.ExitStatus(), nil
			case status.Signaled():
				return inherit.Ending{Status: 128 + int(status.Signal()), Signal: status.Signal()}.Imitate(), nil
			case status.StopSignal() != unix.SIGTTIN && status.StopSignal() != unix.SIGTTOU: // those stop the caller too
				// Back in the group, whatever continues the command continues us.
				_ = unix.Setpgid(0, group)
				_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
			}
		}
	}
}

// followChild reports each stop of a child, and its end.
func followChild(pid int, changed chan<- syscall.WaitStatus) {
	for {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil); err != nil {
			return
		}
		changed <- status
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
