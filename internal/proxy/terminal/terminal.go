// Package terminal runs a shell behind a pseudo-terminal, and guards what is typed there.
//
// There are two witnesses to a command. The shell's hook (hooked.go) reports exactly
// what bash or zsh is about to run, and while it can be relied on, keys pass untouched.
// Everywhere else Enter is held (gate.go) until it is known who will read it
// (foreground.go). If that is a shell or database client, the line is read from the
// screen (line.go), judged (nested.go), and then forwarded or cancelled.
//
// One goroutine does all this, so output, keys and the hook's messages are seen in order.
package terminal

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"wardsh/internal/classify"
	"wardsh/internal/classify/shell"
	"wardsh/internal/guard"
	"wardsh/internal/proxy/hook"
	"wardsh/internal/proxy/process"
	"wardsh/internal/proxy/screen"
)

// Config describes what runs behind the pseudo-terminal.
type Config struct {
	Program process.Program
	Actor   guard.Actor
	// Hook is the channel to the shell, if Program loads the hook.
	Hook *hook.Channel
	// Prompt is the shell or client that Program is expected to start, if it is not itself one.
	Prompt *classify.Session
	// ReadShell says whether argv runs a shell, and whether that takes its commands from stdin.
	ReadShell func(argv []string) (dialect shell.Dialect, isShell, prompts bool)
}

// session is the state of one pseudo-terminal.
type session struct {
	Config
	relay
	shellPID int

	hooked hookedShell
	gate   gate
	// occupants are the processes that have been in the foreground, by their IDs.
	occupants map[int]*occupant
}

// Run relays between wardsh's terminal and the program until that ends.
func Run(config Config) (process.Ending, error) {
	s := &session{Config: config, occupants: map[int]*occupant{}}
	s.gate.opening = config.Prompt
	master, slave, err := pty.Open()
	if err != nil {
		return process.Ending{}, fmt.Errorf("cannot open a pseudo-terminal: %w", err)
	}
	defer master.Close()
	defer slave.Close()
	if err := s.connect(master, slave); err != nil {
		return process.Ending{}, fmt.Errorf("cannot set up the terminal: %w", err)
	}

	runtime.GOMAXPROCS(2) // the relay may keep one to itself, and signals must still be seen to
	signals := process.Catch()
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGCONT)
	s.resize()
	original, err := term.MakeRaw(0)
	if err != nil {
		return process.Ending{}, fmt.Errorf("cannot set up the terminal: %w", err)
	}
	restore := func() { _ = term.Restore(0, original) }
	defer restore()
	s.takeEarlyKeys()

	// Output that was redirected stays so.
	orSlave := func(file *os.File, fd int) *os.File {
		if term.IsTerminal(fd) {
			return slave
		}
		return file
	}
	child, err := s.Program.Start(slave, orSlave(os.Stdout, 1), orSlave(os.Stderr, 2), &syscall.SysProcAttr{Setsid: true, Setctty: true})
	if err != nil {
		return process.Ending{}, err
	}
	s.shellPID = child.Pid

	ended := make(chan process.Ending, 1)
	go func() {
		ended <- child.Wait(func() { suspend(child, restore) })
		s.notify(eventEnded)
	}()
	s.hangUp = sync.OnceFunc(func() { go s.dismiss(child, restore) })
	go s.forward(signals, child)

	for !s.ended {
		if retry := s.advance(); !s.hookSpoke && !s.ended {
			s.turn(retry)
		}
		if s.hookSpoke {
			s.converse()
		}
	}
	s.drainOutput()
	return <-ended, nil
}

// connect gives the pseudo-terminal the modes of the real one, and prepares the relay.
func (s *session) connect(master, slave *os.File) error {
	s.master, s.slave, s.screen, s.hookFd = int(master.Fd()), int(slave.Fd()), screen.New(0, 0), -1
	if s.Hook != nil {
		s.hookFd = s.Hook.Fd()
	}
	switch {
	case term.IsTerminal(1):
		s.display = os.Stdout
	case term.IsTerminal(2):
		s.display = os.Stderr
	default:
		s.display = os.Stdin
	}
	s.displayFd = int(s.display.Fd())
	modes, err := unix.IoctlGetTermios(0, getTermios)
	if err == nil {
		err = unix.IoctlSetTermios(s.slave, setTermios, modes)
	}
	if err == nil {
		err = unix.SetNonblock(s.master, true)
	}
	if err == nil { // opened anew, so that the shell's own descriptor stays blocking
		s.slave, err = unix.Open(slave.Name(), unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	}
	if err == nil {
		s.slaveName = slave.Name()
		s.events, s.eventsIn, err = os.Pipe()
	}
	if err == nil {
		s.eventsFd = int(s.events.Fd())
	}
	return err
}

// takeEarlyKeys takes what was typed before wardsh started. The real terminal has echoed it already.
func (s *session) takeEarlyKeys() {
	if modes := s.modes(); modes.Lflag&unix.ICANON != 0 && process.Unread(0) > 0 {
		n, _ := unix.Read(0, s.buffer[:])
		if s.keys = restoreEOF(s.buffer[:max(n, 0)], modes); s.Hook != nil {
			s.gate.editorDue = time.Now().Add(editorPatience)
		}
	}
}

// forward acts on signals. It does not wait for the relay, which a stuck terminal can block.
func (s *session) forward(signals <-chan os.Signal, child *process.Child) {
	for sig := range signals {
		switch sig {
		case syscall.SIGCONT:
			_, _ = term.MakeRaw(0)
			s.notify(eventResized)
		case syscall.SIGWINCH:
			s.notify(eventResized)
		case syscall.SIGHUP:
			s.hangUp()
		case syscall.SIGTERM: // an interactive shell ignores it, unless it has a trap
			_ = child.Signal(sig)
			time.AfterFunc(250*time.Millisecond, s.hangUp)
		default:
			_ = child.Signal(sig)
		}
	}
}

// dismiss does what a terminal's hang-up does, and then makes sure.
func (s *session) dismiss(child *process.Child, restore func()) {
	const grace = 3 * time.Second
	group := s.foregroundGroup()
	for _, sig := range [...]syscall.Signal{syscall.SIGHUP, syscall.SIGCONT} {
		_ = child.Signal(sig)
		if group > 0 && group != child.Pid {
			_ = unix.Kill(-group, sig)
		}
	}
	time.Sleep(grace)
	_ = child.Kill()
	time.Sleep(grace)
	restore()
	if s.Hook != nil {
		s.Hook.Close()
	}
	os.Exit(128 + int(syscall.SIGHUP))
}

// suspend stops wardsh along with a shell that has stopped itself. Where nobody
// could resume wardsh, the kernel ignores the signal, and the shell goes on.
func suspend(child *process.Child, restore func()) {
	restore()
	_ = unix.Kill(os.Getpid(), syscall.SIGTSTP)
	time.Sleep(50 * time.Millisecond) // another thread may be the one to take it
	_, _ = term.MakeRaw(0)
	_ = child.Signal(syscall.SIGCONT)
}
