package agent

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"wardsh/internal/proxy/process"
)

// Supervise starts cmd by calling start, and stands in for it until it ends:
// signals reach it, and when it is suspended, so is wardsh.
func Supervise(cmd *exec.Cmd, start func() error) (process.Ending, error) {
	signals := process.Catch()
	if !signal.Ignored(unix.SIGTSTP) {
		signal.Notify(signals, unix.SIGTSTP)
	}
	if err := start(); err != nil {
		return process.Ending{}, err
	}
	go func() {
		for sig := range signals {
			// A key at the terminal signals the whole group, and the agent must not get it twice.
			if isKey := sig == unix.SIGINT || sig == unix.SIGQUIT || sig == unix.SIGTSTP; !isKey || !inForeground() {
				_ = cmd.Process.Signal(sig)
			}
		}
	}()
	for {
		var status syscall.WaitStatus
		switch _, err := syscall.Wait4(cmd.Process.Pid, &status, syscall.WUNTRACED, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil || status.Exited():
			return process.Ending{Status: status.ExitStatus()}, err
		case status.Signaled():
			return process.Ending{Status: 128 + int(status.Signal()), Signal: status.Signal()}, nil
		case status.StopSignal() != unix.SIGTTIN && status.StopSignal() != unix.SIGTTOU: // those stop the whole group
			suspend()
			_ = cmd.Process.Signal(unix.SIGCONT)
		}
	}
}

// suspend stops this process, and returns when it has been continued.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	if unix.Kill(os.Getpid(), unix.SIGSTOP) == nil {
		<-continued
	}
}

func inForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}
