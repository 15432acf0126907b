package audit

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"wardsh/internal/plain"
)

// maxLine is above the longest record that Append writes.
const maxLine = 1 << 20

// A Visitor gets each record with its line. Both are only valid during the call.
type Visitor func(record *Record, line []byte)

// Reader goes through the log from its oldest record, and can then follow it.
type Reader struct {
	// Damaged counts the lines that were not records, such as one that a crash cut short.
	Damaged int

	log     Log
	since   time.Time
	current *os.File // the newest file so far
	offset  int64    // where its first unread line starts
}

// NewReader reads the records from since on.
func (l Log) NewReader(since time.Time) *Reader { return &Reader{log: l, since: since} }

// Scan visits the records from since on.
func (l Log) Scan(since time.Time, visit Visitor) error {
	reader := l.NewReader(since)
	defer reader.Close()
	return reader.Read(visit)
}

// Close lets go of the file.
func (r *Reader) Close() { r.current.Close() }

// Read visits the records that it has not visited before, across rotations.
func (r *Reader) Read(visit Visitor) error {
	if r.log.Path == "" {
		return errNoHome
	}
	unread, err := r.newer()
	if err == nil && r.current != nil {
		err = r.drain(visit)
	}
	for i := len(unread) - 1; i >= 0; i-- {
		r.current.Close()
		if r.current, r.offset = unread[i], 0; err == nil {
			err = r.drain(visit)
		}
	}
	return err
}

// newer opens the files that came after the current one, newest first. In that
// order, a rotation meanwhile can only show a file twice, and never hide one.
func (r *Reader) newer() (files []*os.File, err error) {
	current, _ := r.current.Stat()
	var previous os.FileInfo
	for n := 0; n <= generations; n++ {
		file, err := os.Open(r.log.generation(n))
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return files, err
		}
		info, err := file.Stat()
		if err != nil || os.SameFile(info, current) || n > 0 && info.ModTime().Before(r.since) {
			file.Close()
			return files, err
		}
		if os.SameFile(info, previous) {
			file.Close()
			continue
		}
		files, previous = append(files, file), info
	}
	return files, nil
}

func (r *Reader) drain(visit Visitor) error {
	info, err := r.current.Stat()
	if err != nil {
		return err
	}
	if info.Size() < r.offset {
		r.offset = 0
	}
	start := r.offset
	lines := plain.NewLineReader(io.NewSectionReader(r.current, start, info.Size()-start), maxLine)
	var record Record
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			r.offset = info.Size() - int64(len(line)) // an unfinished line waits for its end
			return nil
		case err != nil && !errors.Is(err, plain.ErrLongLine):
			return err
		case err == nil && len(bytes.TrimSpace(line)) == 0:
		case !record.parse(line):
			r.Damaged++
		case !record.Time.Before(r.since):
			visit(&record, line)
		}
	}
}
