// Package ptytest drives a program through a pseudo-terminal, for tests.
package ptytest

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// Patience is how long anything is waited for. It is generous, for a loaded machine.
const Patience = 30 * time.Second

// Terminal is the outside of a pseudo-terminal of 80 by 24.
type Terminal struct {
	Cmd           *exec.Cmd
	Master, Slave *os.File

	t      testing.TB
	ended  chan struct{}
	lock   sync.Mutex
	output strings.Builder
	read   int // how much of output has been expected
}

// Start runs cmd as a session of its own. Streams that cmd leaves nil are the terminal.
func Start(t testing.TB, cmd *exec.Cmd) *Terminal {
	t.Helper()
	master, slave, err := pty.Open()
	if err == nil {
		err = pty.Setsize(master, &pty.Winsize{Cols: 80, Rows: 24})
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin, cmd.SysProcAttr = slave, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if cmd.Stdout == nil {
		cmd.Stdout = slave
	}
	if cmd.Stderr == nil {
		cmd.Stderr = slave
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	term := &Terminal{Cmd: cmd, Master: master, Slave: slave, t: t, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(term.ended)
	}()
	go term.collect()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGHUP)
		select {
		case <-term.ended:
		case <-time.After(Patience):
			_ = cmd.Process.Kill()
		}
		slave.Close()
		master.Close()
	})
	return term
}

func (term *Terminal) collect() {
	buffer := make([]byte, 1<<16)
	for {
		n, err := term.Master.Read(buffer)
		term.lock.Lock()
		term.output.Write(buffer[:n])
		term.lock.Unlock()
		if err != nil {
			return
		}
	}
}

// Output returns all that has been shown.
func (term *Terminal) Output() string {
	term.lock.Lock()
	defer term.lock.Unlock()
	return term.output.String()
}

// Send types keys, all at once.
func (term *Terminal) Send(keys string) {
	term.t.Helper()
	if _, err := term.Master.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// Expect waits for each text in turn, and returns what was shown on the way.
func (term *Terminal) Expect(texts ...string) string {
	term.t.Helper()
	start := term.read
	for _, text := range texts {
		term.Await("the text "+text, func() bool {
			at := strings.Index(term.Output()[term.read:], text)
			if at >= 0 {
				term.read += at + len(text)
			}
			return at >= 0
		})
	}
	return term.Output()[start:term.read]
}

// Await waits until done reports true.
func (term *Terminal) Await(what string, done func() bool) {
	term.t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			output := term.Output()
			term.t.Fatalf("gave up waiting for %q; the terminal ends with:\n%q", what, output[max(0, len(output)-700):])
		}
	}
}

// Wait waits for the program's end.
func (term *Terminal) Wait() syscall.WaitStatus {
	term.t.Helper()
	term.Await("the end", func() bool {
		select {
		case <-term.ended:
			return true
		default:
			return false
		}
	})
	return term.Cmd.ProcessState.Sys().(syscall.WaitStatus)
}
