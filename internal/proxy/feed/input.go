package feed

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/sys/unix"

	"wardsh/internal/classify/shell"
)

// input reads lines from stdin.
type input struct {
	seekable bool
	buffer   [4096]byte
	unread   []byte
}

func newInput() *input {
	var stat unix.Stat_t
	return &input{seekable: unix.Fstat(0, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG}
}

// line returns the next line, and whether more may follow. If exact is set, what
// follows the line stays in stdin for others to read.
func (in *input) line(exact bool) (text string, more bool) {
	var line []byte
	for len(line) <= shell.MaxText {
		if len(in.unread) == 0 && !in.fill(exact) {
			return string(line), false
		}
		if end := bytes.IndexByte(in.unread, '\n') + 1; end > 0 {
			line, in.unread = append(line, in.unread[:end]...), in.unread[end:]
			break
		}
		line, in.unread = append(line, in.unread...), nil
	}
	if exact && len(in.unread) > 0 {
		_, _ = unix.Seek(0, -int64(len(in.unread)), io.SeekCurrent)
		in.unread = nil
	}
	return string(line), true
}

func (in *input) fill(exact bool) bool {
	buffer := in.buffer[:]
	if exact && !in.seekable {
		buffer = buffer[:1]
	}
	for {
		n, err := unix.Read(0, buffer)
		switch {
		case errors.Is(err, unix.EAGAIN):
			_, _ = unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, -1)
		case !errors.Is(err, unix.EINTR):
			in.unread = buffer[:max(n, 0)]
			return n > 0
		}
	}
}
