package plain

import (
	"bufio"
	"errors"
	"io"
)

// ErrLongLine reports a line that was skipped for its length.
var ErrLongLine = errors.New("line too long")

// LineReader reads lines in bounded memory and, unlike a bufio.Scanner, goes on after one that is too long.
type LineReader struct {
	in    *bufio.Reader
	limit int
}

// NewLineReader reads lines of up to limit bytes.
func NewLineReader(in io.Reader, limit int) *LineReader {
	return &LineReader{bufio.NewReaderSize(in, 64<<10), limit}
}

// Next returns a line with its newline, valid until the next call. At the end
// of the input it returns io.EOF, and whatever followed the last newline.
func (r *LineReader) Next() ([]byte, error) {
	var line []byte
	length := 0
	for {
		part, err := r.in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		switch length += len(part); {
		case length > r.limit && !more:
			return nil, ErrLongLine
		case length > r.limit:
			line = nil
		case more:
			line = append(line, part...)
		case line == nil:
			return part, err
		default:
			return append(line, part...), err
		}
	}
}
