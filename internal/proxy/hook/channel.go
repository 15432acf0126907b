// Package hook makes an interactive bash or zsh ask wardsh before it runs a command.
//
// The shell talks through two FIFOs in a private folder, which it opens for each
// conversation, so it has no descriptor that it would not have without wardsh.
// It sends fields that end in NUL, and is answered with lines of shell text.
package hook

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/classify/shell"
)

// The fields that open and close a message.
const (
	opening = "\x01(\x00"
	closing = "\x00\x01)\x00"
)

// Channel is wardsh's end of the FIFOs.
type Channel struct {
	dir         string
	ask, answer int
	received    []byte
	searched    int // how much of received is known to close no message
}

// Open makes the folder and its FIFOs.
func Open() (*Channel, error) {
	// The path goes into PS0, where quoting would not survive.
	parent := os.TempDir()
	if !filepath.IsAbs(parent) || strings.ContainsFunc(parent, needsQuoting) {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "wardsh-")
	if err != nil {
		return nil, err
	}
	c := &Channel{dir: dir}
	if c.ask, err = openFIFO(dir + "/ask"); err == nil {
		c.answer, err = openFIFO(dir + "/answer")
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return c, nil
}

func needsQuoting(r rune) bool {
	return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("/._-+", r)
}

func openFIFO(path string) (int, error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return 0, err
	}
	return unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}

// Close removes the folder.
func (c *Channel) Close() { _ = os.RemoveAll(c.dir) }

// Intact reports whether the shell can still reach wardsh.
func (c *Channel) Intact() bool { return unix.Access(c.dir+"/ask", unix.W_OK) == nil }

// Fd returns the descriptor that is readable when the shell has said something.
func (c *Channel) Fd() int { return c.ask }

// Kind is what a message is about.
type Kind string

// The shell waits for an answer to each of these.
const (
	Prompt Kind = "prompt" // a prompt is about to be shown
	Line   Kind = "line"   // a command is about to run; History may hold it
	Text   Kind = "text"   // Text is about to run
	Act    Kind = "act"    // bash, having been signalled, asks for the last answer again
	reply  Kind = "reply"
)

// Answer ends a conversation. The values are the hook's exit statuses.
type Answer int

// The answers.
const (
	Proceed Answer = 0
	Cancel  Answer = 2
	Descend Answer = 3 // proceed, and pass the hook on to the shell that the command starts
)

// Message is something that the shell says.
type Message struct {
	Kind Kind
	PID  int
	// History is bash's last entry, with its number.
	History string

	// Sure says of a Prompt that its command will be asked about, Filtered that the
	// history may not get that command whole, and Editing that a line editor will read it.
	Sure, Filtered, Editing bool

	Dir, Text    string
	PS2          string
	LastArgument string
	Arguments    []string

	id          string
	channel     *Channel
	definitions map[string]string
}

// Receive returns the next message, if a whole one has come.
func (c *Channel) Receive() (*Message, bool) {
	for {
		fields, ok := c.frame()
		if !ok {
			return nil, false
		}
		if m := c.decode(fields); m != nil && m.Kind != reply {
			return m, true
		}
	}
}

func (c *Channel) frame() ([]string, bool) {
	var buffer [4096]byte
	for {
		if end := bytes.Index(c.received[c.searched:], []byte(closing)); end >= 0 {
			// An interrupted hook leaves the start of a message before this one.
			body := string(c.received[:c.searched+end])
			c.received, c.searched = bytes.Clone(c.received[c.searched+end+len(closing):]), 0
			if start := strings.LastIndex(body, "\x00"+opening); start >= 0 {
				body = body[start+1:]
			}
			_, body, _ = strings.Cut(body, opening)
			return strings.Split(body, "\x00"), true
		}
		// Text past the limit is refused whatever it holds, so its middle need not be kept.
		if keep := shell.MaxText + len(buffer); len(c.received) > 2*keep {
			c.received = append(c.received[:keep], c.received[len(c.received)-len(closing):]...)
		}
		c.searched = max(0, len(c.received)-len(closing))
		n, _ := unix.Read(c.ask, buffer[:])
		if n <= 0 {
			return nil, false
		}
		c.received = append(c.received, buffer[:n]...)
	}
}

func (c *Channel) decode(fields []string) *Message {
	if len(fields) < 4 {
		return nil
	}
	m := &Message{id: fields[1], Kind: Kind(fields[2]), History: fields[len(fields)-1], channel: c}
	m.PID, _ = strconv.Atoi(fields[0])
	switch fields = fields[3 : len(fields)-1]; {
	case m.Kind == Prompt && len(fields) == 3:
		m.Sure, m.Filtered, m.Editing = fields[0] != "", fields[1] != "", fields[2] != ""
	case m.Kind == Line && len(fields) >= 3:
		m.Dir, m.PS2, m.LastArgument, m.Arguments = fields[0], fields[1], fields[2], fields[3:]
	case m.Kind == Text && len(fields) >= 2:
		m.Dir, m.Text = fields[0], strings.Join(fields[1:], "")
	case m.Kind == reply:
		m.Arguments = fields
	case m.Kind != Act:
		return nil
	}
	return m
}

// Answer lets the shell go on.
func (m *Message) Answer(answer Answer) { m.send("__wardsh_status=" + strconv.Itoa(int(answer))) }

func (m *Message) send(code string) { _, _ = unix.Write(m.channel.answer, []byte(m.id+" "+code+"\n")) }

// Definitions returns shell text that defines the variable, alias and function called name.
func (m *Message) Definitions(name string) string {
	m.Fetch(name)
	return m.definitions[name]
}

// Fetch gets the definitions of several names at once, which is quicker than one by one.
func (m *Message) Fetch(names ...string) {
	const longestName, mostNames = 100, 32 // the request must fit in one write
	if m.definitions == nil {
		m.definitions = map[string]string{}
	}
	var wanted []string
	for _, name := range names {
		if _, known := m.definitions[name]; !known && name != "" && len(name) <= longestName && len(wanted) < mostNames && !strings.ContainsAny(name, "\n\x00='") {
			wanted, m.definitions[name] = append(wanted, name), ""
		}
	}
	if len(wanted) > 0 {
		outputs := m.query("__wardsh_define '" + strings.Join(wanted, "' '") + "'")
		for i := range min(len(wanted), len(outputs)) {
			m.definitions[wanted[i]] = outputs[i]
		}
	}
}

// ShownPrompt returns what bash prints for PS1.
func (m *Message) ShownPrompt() string { return strings.Join(m.query("__wardsh_show_prompt -"), "") }

// query has the waiting hook call a function for each argument, and returns the outputs.
func (m *Message) query(call string) []string {
	if m.id == "" {
		return nil
	}
	m.send("__wardsh_reply " + call)
	const patience = 10 * time.Second
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		fields, ok := m.channel.frame()
		if !ok {
			_, err := unix.Poll([]unix.PollFd{{Fd: int32(m.channel.ask), Events: unix.POLLIN}}, 100)
			if err != nil && !errors.Is(err, unix.EINTR) || unix.Kill(m.PID, 0) != nil {
				break
			}
			continue
		}
		switch other := m.channel.decode(fields); {
		case other == nil:
		case other.Kind == reply && other.id == m.id:
			return other.Arguments
		case other.PID == m.PID && other.Kind != reply: // the hook was interrupted, and the shell has moved on
			m.channel.received = append([]byte(opening+strings.Join(fields, "\x00")+closing), m.channel.received...)
			m.id, m.channel.searched = "", 0
			return nil
		default:
			other.Answer(Proceed)
		}
	}
	m.id = "" // the shell, if it is still there, is left waiting: the command does not run
	return nil
}

// Command returns the text of the History entry.
func (m *Message) Command() string {
	entry := strings.TrimLeft(strings.TrimLeft(m.History, " "), "0123456789")
	return strings.TrimSuffix(entry[min(len("* "), len(entry)):], "\n")
}
