// Package process starts the real shell so that it finds what wardsh found:
// descriptors, limits, ignored signals and signal mask.
package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Program is something to run.
type Program struct {
	Path      string
	Argv, Env []string
	// Starter, if set, starts the program in place of (*exec.Cmd).Start.
	Starter func(*exec.Cmd) error
	// Started, if set, is told the child's process ID.
	Started func(pid int)
}

// Become replaces this process with the program. It returns only on failure.
func (p Program) Become() error {
	runtime.LockOSThread()
	ignoreAsInherited(0)
	maskAsInherited()
	return p.failure(syscall.Exec(p.Path, p.Argv, p.Env))
}

// Start runs the program as a child, with these as its descriptors 0, 1 and 2.
func (p Program) Start(stdin, stdout, stderr *os.File, attr *syscall.SysProcAttr) (*Child, error) {
	ignoreAsInherited(syscall.SIGCHLD) // with that one ignored, the status would be lost
	cmd := &exec.Cmd{Path: p.Path, Args: p.Argv, Env: p.Env, Stdin: stdin, Stdout: stdout, Stderr: stderr, SysProcAttr: attr}
	start := (*exec.Cmd).Start
	if p.Starter != nil {
		start = p.Starter
	}
	if err := start(cmd); err != nil {
		return nil, p.failure(err)
	}
	if p.Started != nil {
		p.Started(cmd.Process.Pid)
	}
	return &Child{Process: cmd.Process}, nil
}

// Run runs the program to its end with this stdin, and passes signals on to it.
func (p Program) Run(stdin *os.File) (Ending, error) {
	signals := Catch()
	child, err := p.Start(stdin, os.Stdout, os.Stderr, nil)
	if err != nil {
		return Ending{}, err
	}
	go func() {
		for sig := range signals {
			_ = child.Signal(sig)
		}
	}()
	return child.Wait(nil), nil
}

func (p Program) failure(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot run the real shell %q: %w", p.Path, err)
}

// Child is a running program.
type Child struct{ *os.Process }

// Ending is how a child ended.
type Ending struct {
	Status int // as a shell reports it
	Signal syscall.Signal
}

// Wait waits for the child's end. It calls stopped, if that is not nil, each time that the child stops.
func (c *Child) Wait(stopped func()) Ending {
	for {
		var status unix.WaitStatus
		switch _, err := unix.Wait4(c.Pid, &status, unix.WUNTRACED, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return Ending{Status: 1}
		case status.Signaled():
			return Ending{128 + int(status.Signal()), status.Signal()}
		case status.Exited():
			return Ending{Status: status.ExitStatus()}
		case stopped != nil:
			stopped()
		}
	}
}

// Imitate dies of the signal that ended the child, if one did. Otherwise it returns the status.
func (e Ending) Imitate() int {
	if e.Signal != 0 {
		_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
		resetToDefault(e.Signal)
		_ = unix.Kill(os.Getpid(), e.Signal)
		time.Sleep(100 * time.Millisecond) // another thread may be the one to take it
	}
	return e.Status
}

// Catch returns a channel for the signals that are meant for the shell, of those that are not ignored.
func Catch() chan os.Signal {
	caught := make(chan os.Signal, 16)
	for _, sig := range [...]syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
	} {
		if !wasIgnored(sig) {
			signal.Notify(caught, sig)
		}
	}
	return caught
}

// ignoreAsInherited ignores again the signals that the runtime took over,
// which a new program would otherwise find at their defaults.
func ignoreAsInherited(except syscall.Signal) {
	for sig := syscall.Signal(1); sig < signalCount; sig++ {
		if sig != except && wasIgnored(sig) {
			signal.Ignore(sig)
		}
	}
}

// Unread returns how many bytes wait to be read from a pipe or terminal.
func Unread(fd int) int {
	n, _ := unix.IoctlGetInt(fd, ioctlUnread)
	return n
}

// WithVariable returns a copy of env in which name is set to value.
func WithVariable(env []string, name, value string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	return append(env, name+"="+value)
}

// WorkingDir returns a process's folder, or "" where the system does not show it.
func WorkingDir(pid int) string {
	dir, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd")
	return dir
}
