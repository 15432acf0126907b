// Package approval keeps, in the state folder, what waits for an operator, what
// an operator has granted, and what one door hands on to the next.
package approval

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"wardsh/internal/action"
	"wardsh/internal/paths"
	"wardsh/internal/store"
)

// Lifetime is how long a request waits for an operator, and then a grant for its command.
const Lifetime = 10 * time.Minute

// maxEntry is above the longest text that is judged, as JSON.
const maxEntry = 128 << 20

// A shelf is a folder of small files that go stale.
type shelf struct {
	name     string
	lifetime time.Duration
}

var (
	waiting = shelf{"waiting", Lifetime}
	granted = shelf{"granted", Lifetime}
)

// Subject is what an approval is for.
type Subject struct {
	Command string
	Content string // of a file that a tool would write
	Dir     string
	Asks    []action.Finding
	Scripts []string
}

// Fingerprint changes with the text, the folder, what the text amounts to there,
// and the present content of each script.
func (s Subject) Fingerprint() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q", s.Command, s.Content, s.Dir)
	for _, ask := range s.Asks {
		fmt.Fprintf(sum, " %q", keyOf(ask))
	}
	for _, script := range s.Scripts {
		content := sha256.New()
		if file, err := os.OpenFile(script, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			_, _ = io.CopyN(content, file, maxEntry)
			file.Close()
		}
		fmt.Fprintf(sum, " %q %x", script, content.Sum(nil))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Request is a refused ask that waits for an operator.
type Request struct {
	ID          string
	Agent       string
	Subject     Subject
	Fingerprint string    // as it was when the command was refused
	Time        time.Time `json:"-"`
}

// Submit leaves a request for the operator.
func Submit(request Request) error {
	waiting.sweep()
	granted.sweep()
	return waiting.put(request.ID, request)
}

// Find returns the waiting request with this ID.
func Find(id string) (request Request, ok bool) {
	if id = strings.ToLower(id); id == "" || strings.Trim(id, "0123456789abcdef") != "" {
		return Request{}, false
	}
	request.Time, ok = waiting.get(id, &request)
	return request, ok
}

// Waiting lists the requests, oldest first. Of a command's retries it gives the last.
func Waiting() []Request {
	all := allWaiting()
	slices.SortFunc(all, func(a, b Request) int { return b.Time.Compare(a.Time) })
	listed := map[string]bool{}
	all = slices.DeleteFunc(all, func(request Request) bool {
		again := listed[request.Fingerprint]
		listed[request.Fingerprint] = true
		return again
	})
	slices.Reverse(all)
	return all
}

func allWaiting() (all []Request) {
	waiting.sweep()
	for _, id := range waiting.names() {
		if request, ok := Find(id); ok {
			all = append(all, request)
		}
	}
	return all
}

// Grant lets the request's command run once. It returns the IDs that this answers: the request's, and its retries'.
func Grant(request Request) (ids []string, err error) {
	if err := granted.put(request.Fingerprint, nil); err != nil {
		return nil, err
	}
	for _, retry := range allWaiting() {
		if retry.Fingerprint == request.Fingerprint && waiting.remove(retry.ID) {
			ids = append(ids, retry.ID)
		}
	}
	return ids, nil
}

// Claim uses up the grant for a fingerprint. Of several claims at once, one succeeds.
func Claim(fingerprint string) bool { return granted.take(fingerprint, nil) }

// path is empty when there is no home.
func (s shelf) path(name string) string {
	state := paths.State()
	if state == "" {
		return ""
	}
	return filepath.Join(state, "approvals", s.name, name)
}

// put stores value as JSON, or an empty file for nil.
func (s shelf) put(name string, value any) (err error) {
	path := s.path(name)
	if path == "" {
		return errors.New("neither HOME nor XDG_STATE_HOME is set")
	}
	var content []byte
	if value != nil {
		if content, err = json.Marshal(value); err != nil {
			return err
		}
	}
	if err := store.Write(path, content); err != nil {
		s.remove(name)
		return fmt.Errorf("%s: %w", filepath.Dir(path), err)
	}
	return nil
}

func (s shelf) get(name string, value any) (stored time.Time, ok bool) {
	content, info, err := store.Read(s.path(name), maxEntry)
	if err != nil || s.stale(info.Modified) {
		return time.Time{}, false
	}
	return info.Modified, len(content) == 0 || json.Unmarshal(content, value) == nil
}

func (s shelf) take(name string, value any) bool {
	_, ok := s.get(name, value)
	return ok && s.remove(name)
}

func (s shelf) remove(name string) bool { return syscall.Unlink(s.path(name)) == nil }

func (s shelf) stale(stored time.Time) bool { return time.Since(stored).Abs() > s.lifetime }

func (s shelf) names() (names []string) {
	entries, _ := os.ReadDir(s.path(""))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s shelf) sweep() {
	for _, name := range s.names() {
		if info, err := os.Lstat(s.path(name)); err == nil && s.stale(info.ModTime()) {
			s.remove(name)
		}
	}
}
