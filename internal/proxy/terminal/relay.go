package terminal

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/proxy/screen"
)

// forever is a wait without a time limit.
const forever time.Duration = -1

// maxKeys is how much input may wait in wardsh. The rest waits in the terminal.
const maxKeys = 64 << 10

// The events that other goroutines send to the relay.
const (
	eventEnded byte = iota
	eventResized
)

// relay moves bytes between the real terminal and the pseudo-terminal.
type relay struct {
	master, slave    int
	slaveName        string
	display          *os.File
	displayFd        int
	events, eventsIn *os.File
	eventsFd, hookFd int
	hangUp           func()

	screen *screen.Screen
	typing typing
	// keys have been read and not yet let through; toShell have, and are not yet written.
	keys, toShell []byte
	lastOutput    time.Time

	hookSpoke, ended, keyboardGone bool
	buffer                         [32 << 10]byte
}

func (r *relay) notify(event byte) { _, _ = r.eventsIn.Write([]byte{event}) }

// turn waits for something to happen, and moves what can be moved.
func (r *relay) turn(timeout time.Duration) {
	fds := [...]unix.PollFd{
		{Fd: int32(r.master), Events: unix.POLLIN},
		{Fd: 0, Events: unix.POLLIN},
		{Fd: int32(r.eventsFd), Events: unix.POLLIN},
		{Fd: int32(r.hookFd), Events: unix.POLLIN},
	}
	master, keyboard, events, hook := &fds[0], &fds[1], &fds[2], &fds[3]
	if r.flushKeys(); len(r.toShell) > 0 {
		master.Events |= unix.POLLOUT
	}
	if r.keyboardGone {
		keyboard.Fd = -1
	} else if len(r.keys)+len(r.toShell) >= maxKeys {
		keyboard.Events = 0
	}
	if r.hookSpoke {
		hook.Fd = -1
	}
	if wait(fds[:], timeout) != nil {
		return
	}
	if master.Revents&^unix.POLLOUT != 0 && !r.relayOutput() && master.Revents&unix.POLLHUP != 0 {
		time.Sleep(10 * time.Millisecond) // the terminal was hung up from within: do not spin
	}
	if keyboard.Revents != 0 {
		r.readKeys()
	}
	if events.Revents != 0 {
		n, _ := unix.Read(r.eventsFd, r.buffer[:64])
		for _, event := range r.buffer[:max(n, 0)] {
			r.ended = r.ended || event == eventEnded
		}
		r.resize()
	}
	r.hookSpoke = r.hookSpoke || hook.Revents != 0
}

func isTransient(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

func (r *relay) readKeys() {
	switch n, err := transfer(reading, 0, r.buffer[:]); {
	case n > 0:
		r.keys = append(r.keys, r.buffer[:n]...)
	case !isTransient(err):
		r.keyboardGone = true
		r.hangUp()
	}
}

// relayOutput shows what the programs have written, and reports whether there was anything.
func (r *relay) relayOutput() bool {
	// One read, one write: gathering several reads first leaves the real terminal idle meanwhile.
	size, _ := transfer(reading, r.master, r.buffer[:])
	if size <= 0 {
		return false
	}
	output := r.buffer[:size]
	r.show(output)
	r.lastOutput = time.Now()
	r.screen.Write(output)
	r.typing.observe(output, r.lastOutput)
	return true
}

// drainOutput relays what has been written so far. A background job may never stop writing, hence the limit.
func (r *relay) drainOutput() {
	for turns := 0; turns < 512 && r.relayOutput(); turns++ {
	}
}

func (r *relay) show(output []byte) {
	for len(output) > 0 {
		n, err := transfer(writing, r.displayFd, output)
		switch {
		case err == nil:
			output = output[n:]
		case !isTransient(err):
			return
		default:
			_ = wait([]unix.PollFd{{Fd: int32(r.displayFd), Events: unix.POLLOUT}}, forever)
		}
	}
}

// say shows wardsh's own text. The screen does not get it: it holds what the programs think is there.
func (r *relay) say(text string) { r.show([]byte(strings.ReplaceAll(text, "\n", "\r\n"))) }

// press sends keys of wardsh's own.
func (r *relay) press(keys ...byte) { r.toShell = append(r.toShell, keys...) }

// release lets the first n waiting keys through.
func (r *relay) release(n int) {
	r.press(r.keys[:n]...)
	r.keys = consume(r.keys, n)
}

func (r *relay) flushKeys() {
	if len(r.toShell) > 0 {
		n, _ := transfer(writing, r.master, r.toShell)
		r.toShell = consume(r.toShell, max(n, 0))
	}
}

// consume drops the start of a queue, and keeps its memory when that empties it.
func consume(queue []byte, n int) []byte {
	if n == len(queue) {
		return queue[:0]
	}
	return queue[n:]
}

// takeBack recalls the keys that no program has read yet, to be looked at afresh.
// It is for when the shell is waiting in its hook, and so cannot be reading.
func (r *relay) takeBack() { r.requeue(restoreEOF(r.unread(), r.modes())) }

// requeue puts recalled keys before those that have not reached the terminal.
func (r *relay) requeue(keys []byte) {
	r.keys, r.toShell = append(append(keys, r.toShell...), r.keys...), nil
	r.typing.reset()
}

// restoreEOF undoes how the kernel keeps an end of file, which shows when a terminal turns raw.
func restoreEOF(keys []byte, modes unix.Termios) []byte {
	return bytes.ReplaceAll(keys, []byte{0}, []byte{modes.Cc[unix.VEOF]})
}

// unread empties the terminal's input, and returns it.
func (r *relay) unread() []byte {
	modes := r.modes()
	raw := modes
	raw.Lflag &^= unix.ICANON | unix.ECHO // or a line without its Enter could not be read
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	_ = unix.IoctlSetTermios(r.slave, setTermios, &raw)
	var keys []byte
	for {
		n, _ := unix.Read(r.slave, r.buffer[:])
		if n <= 0 {
			break
		}
		keys = append(keys, r.buffer[:n]...)
	}
	_ = unix.IoctlSetTermios(r.slave, setTermios, &modes)
	return keys
}

// modes returns the pseudo-terminal's modes.
func (r *relay) modes() unix.Termios {
	if modes, err := unix.IoctlGetTermios(r.slave, getTermios); err == nil {
		return *modes
	}
	return unix.Termios{}
}

func (r *relay) foregroundGroup() int {
	group, _ := unix.IoctlGetInt(r.master, unix.TIOCGPGRP)
	return group
}

func (r *relay) resize() {
	if size, err := unix.IoctlGetWinsize(0, unix.TIOCGWINSZ); err == nil {
		r.screen.Resize(int(size.Col), int(size.Row))
		_ = unix.IoctlSetWinsize(r.master, unix.TIOCSWINSZ, size)
	}
}

// await relays until done reports true, the hook speaks or the time is up.
func (r *relay) await(limit time.Duration, done func() bool) {
	for start := time.Now(); !done() && !r.ended && !r.hookSpoke && time.Since(start) < limit; {
		r.turn(2 * time.Millisecond)
	}
}
