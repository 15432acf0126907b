package audit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/paths"
	"wardsh/internal/plain"
	"wardsh/internal/redact"
	"wardsh/internal/store"
)

const (
	rotateAt    = 16 << 20
	generations = 9 // audit.jsonl.1 is the newest of them
	maxCommand  = 16 << 10
	maxField    = 2 << 10
	// patience is how long a command waits for the log's lock, or for syslog.
	patience = 250 * time.Millisecond
)

var errNoHome = errors.New("neither HOME nor XDG_STATE_HOME is set")

// Log is the audit log, with its older generations.
type Log struct {
	Path     string // empty when there is no home
	Syslog   []string
	RotateAt int64
}

// Default returns the user's log.
func Default() Log {
	log := Log{RotateAt: rotateAt}
	if state := paths.State(); state != "" {
		log.Path = filepath.Join(state, "audit.jsonl")
	}
	return log
}

// Append redacts a record and adds it to the file and to each syslog socket. One that fails does not stop the others.
func (l Log) Append(r Record) error {
	var secrets redact.Secrets
	r.Command = plain.Clip(secrets.Hide(r.Command), maxCommand)
	for _, field := range [...]*string{&r.Statement, &r.Reason, &r.Event, &r.Host, &r.Also} {
		*field = plain.Clip(secrets.HideDerived(*field), maxField)
	}
	r.Action, r.Dir, r.Agent = plain.Clip(r.Action, maxField), plain.Clip(r.Dir, 2*maxField), plain.Clip(r.Agent, maxField)
	err := errNoHome
	if l.Path != "" {
		if err = l.write(r.line()); err != nil {
			err = fmt.Errorf("%s: %w", l.Path, err)
		}
	}
	for _, socket := range l.Syslog {
		if failure := sendSyslog(socket, r); failure != nil {
			err = errors.Join(err, fmt.Errorf("syslog at %s: %w", socket, failure))
		}
	}
	return err
}

// write appends with one call, which keeps a line whole even without the lock.
// The lock is for what looks before it acts: rotating, and ending a torn line.
func (l Log) write(line []byte) error {
	fd, err := store.Open(l.Path, unix.O_APPEND)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if !lock(fd) || unix.Fstat(fd, &stat) != nil {
		return store.WriteAll(fd, line)
	}
	if stat.Size >= l.RotateAt && l.rotate(&stat) == nil {
		return l.write(line)
	}
	var last [1]byte
	if n, _ := unix.Pread(fd, last[:], stat.Size-1); n == 1 && last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	return store.WriteAll(fd, line)
}

// lock gives up in the end, so that a stopped process cannot hold up every shell.
func lock(fd int) bool {
	const pause = 2 * time.Millisecond
	for range patience / pause {
		if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return true // a file system without locks has none to wait for
		}
		time.Sleep(pause)
	}
	return false
}

// rotate moves the full file aside, unless another process just has.
func (l Log) rotate(full *unix.Stat_t) error {
	var current unix.Stat_t
	if err := unix.Stat(l.Path, &current); errors.Is(err, unix.ENOENT) || err == nil && current.Ino != full.Ino {
		return nil
	}
	for n := generations; n > 1; n-- {
		if err := os.Rename(l.generation(n-1), l.generation(n)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return os.Rename(l.Path, l.generation(1))
}

func (l Log) generation(n int) string {
	if n == 0 {
		return l.Path
	}
	return l.Path + "." + strconv.Itoa(n)
}

// sendSyslog sends one datagram in the local format of RFC 3164, which journald reads too.
func sendSyslog(socket string, r Record) error {
	const authpriv, warning, notice, info = 10 << 3, 4, 5, 6
	priority := authpriv | info
	if r.Stopped() {
		priority = authpriv | warning
	} else if r.Via != "" || r.Event != "" {
		priority = authpriv | notice
	}
	r.Command = plain.Clip(r.Command, maxField) // daemons cut long messages, which would break the JSON
	line := r.line()
	message := fmt.Appendf(nil, "<%d>%s wardsh[%d]: %s", priority, r.Time.Format(time.Stamp), os.Getpid(), line[:len(line)-1])

	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	timeout := unix.NsecToTimeval(int64(patience))
	if err := unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout); err != nil {
		return err
	}
	for {
		if err := unix.Sendto(fd, message, 0, &unix.SockaddrUnix{Name: socket}); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
