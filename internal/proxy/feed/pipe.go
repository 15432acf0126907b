package feed

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/proxy/process"
)

// pipe carries judged text to its reader.
type pipe struct {
	in, out *os.File
	// oneSlot says that the pipe is writable only when it is empty.
	oneSlot bool
}

func newPipe(inStep bool) (*pipe, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return &pipe{in: in, out: out, oneSlot: inStep && process.ShrinkPipe(int(in.Fd()))}, nil
}

// write cannot fail, since this process keeps the other end open.
func (p *pipe) write(text string) { _, _ = p.in.WriteString(text) }

// awaitReader returns when the reader has dealt with all that it was given, and wants more.
// It shows that by taking a blank, which means nothing at the start of a statement.
func (p *pipe) awaitReader() {
	p.awaitEmpty()
	p.write(" ")
	p.awaitEmpty()
}

func (p *pipe) awaitEmpty() {
	for pause := 50 * time.Microsecond; process.Unread(int(p.out.Fd())) > 0; pause = min(2*pause, 50*time.Millisecond) {
		if p.oneSlot {
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(p.in.Fd()), Events: unix.POLLOUT}}, -1)
		} else {
			time.Sleep(pause)
		}
	}
}
