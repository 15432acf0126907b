package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"wardsh/internal/guard"
	inherit "wardsh/internal/proxy/process"
)

const exitNotFound = 127

// ready is the supervisor's word that the command may start. Anything else is an error's text.
const ready = "ready"

// launch installs the filter and becomes the command. It returns only if it fails.
func (p plan) launch() (int, error) {
	var caller *syscall.Credential
	var err error
	if p.relay != 0 {
		if caller, err = p.adoptCaller(); err != nil {
			return 0, err
		}
	}
	supervisor := os.Getppid()
	if p.control == 0 {
		if supervisor, err = p.startSupervisor(caller); err != nil {
			return 0, err
		}
	}
	unix.CloseOnExec(p.control)
	if p.link != 0 {
		unix.Close(p.link)
	}

	runtime.LockOSThread()
	listener, err := install(filter(supervisor))
	if err != nil {
		return 0, err
	}
	err = unix.Sendmsg(p.control, []byte(strconv.Itoa(os.Getpid())), unix.UnixRights(listener), nil, unix.MSG_NOSIGNAL)
	unix.Close(listener)
	switch answer := receive(p.control); {
	case answer == "":
		return 0, errors.Join(errors.New("the supervisor ended"), err)
	case answer != ready:
		return 0, errors.New(answer)
	}
	if caller != nil {
		if err := dropTo(caller); err != nil {
			return 0, err
		}
	}
	return p.become()
}

// startSupervisor starts the supervisor, as the given user if there is one, and sets p.control.
func (p *plan) startSupervisor(user *syscall.Credential) (pid int, err error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer unix.Close(theirs)
	next := *p
	next.control, next.command, p.control = theirs, nil, ours

	// A sibling, since a command that waits for all of its children would wait for ever.
	attributes := &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_PARENT, Credential: user}
	if user != nil {
		// Enough to see what root's processes ask for, and no more.
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_PTRACE, unix.CAP_DAC_READ_SEARCH}
	}
	return spawn(next.argv(roleSupervise), attributes)
}

// spawn starts a program with all that this process inherited.
func spawn(argv []string, attributes *syscall.SysProcAttr) (int, error) {
	child, err := inherit.Program{Path: argv[0], Argv: argv, Env: os.Environ()}.Start(os.Stdin, os.Stdout, os.Stderr, attributes)
	if err != nil {
		return 0, fmt.Errorf("%q: %w", argv[0], errors.Unwrap(err))
	}
	defer func() { _ = child.Release() }()
	return child.Pid, nil
}

// become replaces this process with the command, or fails as a shell would.
func (p plan) become() (int, error) {
	command := inherit.Program{Path: p.command[0], Argv: p.command[1:], Env: os.Environ()}
	err := fmt.Errorf("%q: %w", command.Path, errors.Unwrap(command.Become()))
	if errors.Is(err, fs.ErrNotExist) {
		return exitNotFound, err
	}
	return guard.ExitStopped, err
}

// receive returns the next message on a socket, or "" once the other end is closed.
func receive(socket int) string {
	buffer := make([]byte, 4096)
	n, _ := unix.Read(socket, buffer)
	return string(buffer[:max(n, 0)])
}

// send sends one message. The receiver may be gone, and then nobody needs it.
func send(socket int, message string) {
	_ = unix.Sendmsg(socket, []byte(message), nil, nil, unix.MSG_NOSIGNAL)
}
