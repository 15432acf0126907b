// Package audit writes and reads the log: one line of JSON for each verdict or event.
package audit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"
)

// Record is one line of the log. It has either a Verdict or an Event.
type Record struct {
	Time    time.Time `json:"time"`
	ID      string    `json:"id"`
	Verdict string    `json:"verdict"`
	Event   string    `json:"event"`
	Action  string    `json:"action"`
	Rule    string    `json:"rule"`
	// Via is how an ask or a taboo came to pass, or who was left to answer an ask.
	Via     Via    `json:"via"`
	Command string `json:"command"`
	// Statement is the part of Command that decided, where that is not all of it.
	Statement string `json:"statement"`
	Reason    string `json:"reason"`
	// Also holds the command's other actions that a rule covers, with spaces between.
	Also  string `json:"also"`
	Host  string `json:"host"`
	Dir   string `json:"cwd"`
	User  string `json:"user"`
	Door  string `json:"door"`
	Agent string `json:"agent"`
	Run   string `json:"run"`
}

// Via is a way past a rule.
type Via string

// The ways.
const (
	ViaAllow     Via = "allow"     // an allow prefix, of a policy file or a run
	ViaException Via = "exception" // the host exception
	ViaOperator  Via = "operator"  // the operator's own step, or their yes at the prompt
	ViaApproval  Via = "approval"  // wardsh approve
	ViaClient    Via = "client"    // the agent's client put the question
)

// These events follow a refused ask, under the same ID.
const (
	EventApproved       = "approved with wardsh approve"
	EventClientApproved = "approved at the client's prompt"
)

// NewID returns a short name for a record, which an operator can type.
func NewID() string {
	const digits = 8
	return strconv.FormatUint(1<<(4*digits)|uint64(rand.Uint32()), 16)[1:]
}

// Stopped reports whether r is the record of a block or an unanswered ask.
func (r *Record) Stopped() bool { return r.Verdict == "block" || r.Verdict == "ask" }

// Approves reports whether r says that the ask with the same ID was approved after all.
func (r *Record) Approves() bool { return r.Event == EventApproved || r.Event == EventClientApproved }

// Who names the agent, or else the user.
func (r *Record) Who() string { return cmp.Or(r.Agent, r.User, "-") }

// InRun reports whether r was made in a run, or in a run inside that one.
func (r *Record) InRun(id string) bool { return r.Run == id || strings.HasPrefix(r.Run, id+".") }

// line returns r as JSON, with a newline. Every verdict has the fields that scripts rely on, even when empty.
func (r *Record) line() []byte {
	var out bytes.Buffer
	logger := zerolog.New(&out)
	event := logger.Log().Str("time", r.Time.UTC().Format("2006-01-02T15:04:05.000Z")).Str("id", r.ID)
	if r.Verdict != "" {
		event.Str("verdict", r.Verdict).Str("action", r.Action).Str("rule", r.Rule).Str("command", r.Command)
	} else {
		event.Str("event", r.Event)
	}
	event.Str("cwd", r.Dir).Str("user", r.User).Str("door", r.Door).Str("agent", r.Agent)
	for _, field := range [...][2]string{
		{"host", r.Host}, {"via", string(r.Via)}, {"reason", r.Reason}, {"statement", r.Statement}, {"also", r.Also}, {"run", r.Run},
	} {
		if field[1] != "" {
			event.Str(field[0], field[1])
		}
	}
	event.Send()
	return out.Bytes()
}

// parse fills r from a line, and reports whether that is a whole record.
func (r *Record) parse(line []byte) bool {
	if *r = (Record{}); !r.parseFlat(string(line)) {
		if *r = (Record{}); json.Unmarshal(line, r) != nil {
			return false
		}
	}
	return r.Verdict != "" || r.Event != ""
}

// parseFlat reads an object of strings, as wardsh writes it, several times faster than encoding/json.
func (r *Record) parseFlat(text string) bool {
	for separator := byte('{'); ; separator = ',' {
		key, rest, ok := cutString(text, separator)
		if !ok {
			return separator == ',' && strings.TrimSpace(text) == "}"
		}
		var value string
		if value, text, ok = cutString(rest, ':'); !ok || !r.set(key, value) {
			return false
		}
	}
}

// cutString takes a separator and a JSON string off the start of text.
func cutString(text string, separator byte) (value, rest string, ok bool) {
	if len(text) < 3 || text[0] != separator {
		return "", "", false
	}
	if text = strings.TrimPrefix(text[1:], " "); text[0] != '"' {
		return "", "", false
	}
	escaped := false
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			if !escaped {
				return text[1:i], text[i+1:], true
			}
			value, err := strconv.Unquote(text[:i+1])
			return value, text[i+1:], err == nil
		}
	}
	return "", "", false
}

func (r *Record) set(key, value string) bool {
	var err error
	switch key {
	case "time":
		r.Time, err = time.Parse(time.RFC3339, value)
	case "id":
		r.ID = value
	case "verdict":
		r.Verdict = value
	case "event":
		r.Event = value
	case "action":
		r.Action = value
	case "rule":
		r.Rule = value
	case "via":
		r.Via = Via(value)
	case "command":
		r.Command = value
	case "statement":
		r.Statement = value
	case "reason":
		r.Reason = value
	case "also":
		r.Also = value
	case "host":
		r.Host = value
	case "cwd":
		r.Dir = value
	case "user":
		r.User = value
	case "door":
		r.Door = value
	case "agent":
		r.Agent = value
	case "run":
		r.Run = value
	}
	return err == nil
}
