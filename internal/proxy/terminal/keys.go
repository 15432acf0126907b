package terminal

import (
	"bytes"
	"time"
	"unicode/utf8"

	"wardsh/internal/classify/shell"
)

const (
	keyInterrupt = 'C' & 0x1f
	keyEOF       = 'D' & 0x1f
	keyLineEnd   = 'E' & 0x1f
	keyOperate   = 'O' & 0x1f // runs the line, and recalls the next
	keyKillLine  = 'U' & 0x1f
	keySuspend   = 'Z' & 0x1f
	keyQuit      = '\\' & 0x1f
	keyEscape    = 0x1b
	keyDelete    = 0x7f
)

// typing is what the keys since the last Enter say about the line.
type typing struct {
	typedLine

	// latency is how long an echo takes, and enteredAt when the last line was let through.
	latency   time.Duration
	enteredAt time.Time
	// answered says that a new line has been shown since then.
	answered bool
}

type typedLine struct {
	// text is the line itself, unless edited is set. Then it is the characters since the last editing key.
	text   []byte
	edited bool
	// completed and modal say that Tab, and an Escape such as starts vi's command mode, were pressed.
	completed, modal bool
	// echoed is how much of text has come back, in order, as output.
	echoed int

	firstKey, lastKey time.Time
	heard             bool // output has followed the first key

	sequence []byte // an escape sequence that is not yet complete
	pasting  bool
}

func (t *typing) reset() { t.typedLine = typedLine{text: t.text[:0]} }

// enter notes that the line has been let through.
func (t *typing) enter(now time.Time) {
	t.reset()
	t.enteredAt, t.answered = now, false
}

func (t *typing) begun() bool { return !t.firstKey.IsZero() }

// scan takes in keys up to the first that ends a line or signals, and returns how many it took.
// In a bracketed paste nothing ends a line, if bracketed reports that the program knows of them.
func (t *typing) scan(keys []byte, now time.Time, bracketed func() bool) int {
	n := 0
	for ; n < len(keys); n++ {
		key := keys[n]
		isEnter := key == '\r' || key == '\n'
		if isEnter && !t.pasting || key == keyOperate && !t.pasting || key == keyInterrupt || key == keyEOF || key == keySuspend || key == keyQuit {
			break
		}
		switch {
		case len(t.sequence) > 0:
			t.continueSequence(key, bracketed)
		case key == 0: // it leaves the line as it is
		case key == keyEscape:
			t.sequence = append(t.sequence, key)
		case isEnter:
			t.add('\n')
		case key >= ' ' && key != keyDelete || t.pasting:
			t.add(key)
		case (key == keyDelete || key == '\b') && len(t.text) > 0:
			_, size := utf8.DecodeLastRune(t.text)
			t.text = t.text[:len(t.text)-size]
			t.echoed = min(t.echoed, len(t.text))
		default:
			t.completed = t.completed || key == '\t'
			t.edit()
		}
	}
	if n > 0 {
		if t.lastKey = now; !t.begun() {
			t.firstKey = now
		}
	}
	return n
}

func (t *typing) add(key byte) {
	if len(t.text) <= shell.MaxText { // longer text is refused whatever it holds
		t.text = append(t.text, key)
	}
}

func (t *typing) edit() { t.text, t.echoed, t.edited = t.text[:0], 0, true }

func (t *typing) continueSequence(key byte, bracketed func() bool) {
	const longest = 32
	t.sequence = append(t.sequence, key)
	isIntroduced := t.sequence[1] == '[' || t.sequence[1] == 'O'
	if isIntroduced && (len(t.sequence) == 2 || key < '@') && len(t.sequence) < longest {
		return
	}
	switch sequence := string(t.sequence[1:]); {
	case sequence == "[200~":
		t.pasting = bracketed()
	case sequence == "[201~":
		t.pasting = false
	case sequence == "[I" || sequence == "[O" || isIntroduced && len(sequence) > 2 && key == 'R':
		// The terminal reports its focus or its cursor.
	default:
		t.modal = t.modal || !isIntroduced
		t.edit()
	}
	t.sequence = t.sequence[:0]
}

// observe looks in output for the echo.
func (t *typing) observe(output []byte, now time.Time) {
	t.answered = t.answered || bytes.IndexByte(output, '\n') >= 0
	if t.begun() && !t.heard {
		const slowest = 3 * time.Second
		t.heard, t.latency = true, max(min(now.Sub(t.firstKey), slowest), t.latency*3/4)
	}
	for ; t.echoed < len(t.text); t.echoed++ {
		// Blanks and the like may be shown in other ways.
		if key := t.text[t.echoed]; key > ' ' && key < keyDelete {
			at := bytes.IndexByte(output, key)
			if at < 0 {
				return
			}
			output = output[at+1:]
		}
	}
}
