package terminal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/classify"
	"wardsh/internal/classify/shell"
	"wardsh/internal/policy"
	"wardsh/internal/proxy/hook"
	"wardsh/internal/proxy/process"
	"wardsh/internal/proxy/screen"
	"wardsh/internal/proxy/statement"
)

// hookedShell is what is known of the shell whose hook spoke last.
type hookedShell struct {
	pid, group int
	// sure says that it is at a prompt, and will ask before it runs anything.
	sure bool
	// trusted says that it is running a command, after which it will be sure again.
	trusted    bool
	conversing bool
	entered    bool // Enter has been pressed since the prompt
	answer     hook.Answer

	// screenJudged is the command that was let through on the screen's word since the prompt.
	screenJudged string

	// The rest serves to read bash's line where its history does not have it.
	entry    string // the last history entry seen
	filtered bool   // the history may skip the line
	editing  bool   // a line editor reads it
	marked   bool   // the screen's mark is to stay where it is
	submission
	previous submission
}

// submission is what was entered at one prompt. A paste may make that several commands.
type submission struct {
	asked int // how many of them the shell has asked about
	shown screen.View
	// typed holds the lines as they were typed; typedAll says that none was edited,
	// and exact is how much of it came before the first that was.
	typed    []byte
	exact    int
	typedAll bool
	// statements are those of shown, and typedStatements those of typed.
	statements, typedStatements []string
}

func (h *hookedShell) noteTyped(t *typing) {
	if h.entered = true; h.sure && len(h.typed) <= shell.MaxText {
		h.typed, h.typedAll = append(append(h.typed, t.text...), '\n'), h.typedAll && !t.edited
		if h.typedAll {
			h.exact = len(h.typed)
		}
	}
}

// converse answers the hook.
func (s *session) converse() {
	s.hooked.conversing = true
	defer func() { s.hooked.conversing, s.hookSpoke = false, false }()
	for !s.ended {
		m, ok := s.Hook.Receive()
		if !ok {
			return
		}
		group, _ := unix.Getpgid(m.PID)
		ours, _ := unix.Getsid(s.foregroundGroup())
		switch theirs, _ := unix.Getsid(m.PID); {
		case theirs != s.shellPID && theirs != ours: // it has inherited the hook, but is on another terminal
			m.Answer(hook.Proceed)
		case m.Kind == hook.Prompt:
			s.drainOutput()
			s.promptComes(m, group)
			m.Answer(hook.Proceed)
		case m.Kind == hook.Act:
			m.Answer(s.hooked.answer)
			s.hooked.answer = hook.Proceed
		default:
			s.drainOutput()
			s.hooked.answer = s.commandComes(m, group)
			m.Answer(s.hooked.answer)
		}
	}
}

func (s *session) promptComes(m *hook.Message, group int) {
	// Type-ahead is looked at again if the hook may miss it, or if the history may not tell what it was.
	switch {
	case !m.Sure:
		s.takeBack()
	case m.Filtered:
		s.requeue(s.unread())
	}
	s.hooked = hookedShell{
		pid: m.PID, group: group, sure: m.Sure, entry: m.History, filtered: m.Filtered, editing: m.Editing,
		marked: m.Sure && process.Unread(s.slave) > 0, previous: s.hooked.submission,
	}
	s.hooked.typedAll = !s.hooked.marked
	s.gate = gate{editorDue: s.gate.editorDue}
	switch {
	case !m.Editing:
		s.gate.editorDue = time.Time{}
	case m.Sure && m.Filtered && len(s.keys) > 0:
		s.hooked.marked, s.gate.editorDue = true, time.Now().Add(editorPatience)
	}
	s.screen.Restart()
}

func (s *session) commandComes(m *hook.Message, group int) hook.Answer {
	h := &s.hooked
	readings := []string{m.Text}
	if m.Kind == hook.Line {
		readings = s.readings(m)
	} else if dialect, _, _ := s.ReadShell(s.Program.Argv[:1]); dialect == shell.Zsh && h.asked == 0 {
		// zsh's prompt has no comments by default, and otherwise has left them out already.
		readings[0] = statement.QuoteHashes(m.Text)
	}
	s.screen.Release()
	if h.sure, h.marked, h.asked = false, false, h.asked+1; m.Kind == hook.Line || h.pid == 0 {
		h.pid, h.group, h.entry = m.PID, group, m.History
	}
	if len(readings) == 0 { // the screen has had its say
		return hook.Proceed
	}

	g, _ := s.guardIn(m.Dir)
	scene := s.liveScene(g.Scene(), m)
	m.Fetch(likelyNames(readings[0])...)
	var text string
	var result classify.Result
	for i, reading := range readings {
		other := judgeRunnable(scene, reading)
		if i == 0 || g.Decide(other.Findings).Verdict > g.Decide(result.Findings).Verdict {
			text, result = strings.TrimSpace(reading), other
		}
	}
	judged := h.screenJudged == text && g.Decide(result.Findings).Verdict != policy.Block
	if h.screenJudged = ""; !judged {
		if refusal := s.enforce(text, m.Dir, result, ""); refusal != "" {
			if m.Kind == hook.Line { // bash ends the line when it is interrupted
				refusal = strings.TrimSuffix(refusal, "\n")
			}
			s.say(refusal)
			h.trusted = true
			return hook.Cancel
		}
	}
	if h.trusted = result.Prompt == nil && !mayUnhook(text); !h.trusted {
		s.takeBack()
	}
	s.gate = gate{opening: result.Prompt, busySince: time.Now()}
	if result.Prompt != nil && s.startsOwnKind(text, scene.Dialect) {
		return hook.Descend
	}
	return hook.Proceed
}

// judgeRunnable judges text that the shell has accepted. If it does not parse, it has been misread, and its lines are judged apart.
func judgeRunnable(scene classify.Scene, text string) classify.Result {
	result := classify.Text(scene, text)
	if result.Syntax != nil {
		session := classify.NewSession(scene)
		for line := range strings.Lines(text) {
			result.Findings = append(result.Findings, session.Text(line).Findings...)
		}
	}
	return result
}

// liveScene completes scene with the state of the shell that sent m.
func (s *session) liveScene(scene classify.Scene, m *hook.Message) classify.Scene {
	scene.Dialect, _, _ = s.ReadShell(s.Program.Argv[:1])
	if m.Kind == hook.Line {
		scene.Args = slices.Concat(s.Program.Argv[:1], m.Arguments)
	}
	scene.Definitions = func(name string) string {
		switch {
		case name == "_" && m.Kind == hook.Line:
			return "_=" + statement.Quote(m.LastArgument)
		case strings.Contains(volatile, " "+name+" "):
			return ""
		}
		definitions := m.Definitions(name)
		if _, inherited := os.LookupEnv(name); inherited && definitions == "" {
			return "unset " + statement.Quote(name)
		}
		return definitions
	}
	return scene
}

// likelyNames returns the names that judging text will probably ask about: its commands and variables.
func likelyNames(text string) (names []string) {
	const enough = 1000
	for part := range strings.FieldsFuncSeq(text[:min(len(text), enough)], func(r rune) bool { return strings.ContainsRune(";&|\n($", r) }) {
		part = strings.TrimLeft(part, " \t{")
		names = append(names, part[:len(part)-len(strings.TrimLeft(part, wordBytes))])
	}
	return names
}

// volatile variables would be read with the values that they have within the hook.
const volatile = " _ RANDOM SRANDOM SECONDS EPOCHSECONDS EPOCHREALTIME LINENO BASHPID FUNCNAME BASH_SOURCE BASH_COMMAND " +
	"BASH_SUBSHELL PIPESTATUS pipestatus status argv funcstack "

// mayUnhook reports whether a command could take the hook away.
func mayUnhook(text string) bool {
	return slices.ContainsFunc([]string{"PS0", "PROMPT_COMMAND", "promptvars", "precmd", "preexec", "__wardsh", "exec "},
		func(word string) bool { return strings.Contains(text, word) })
}

// startsOwnKind reports whether text starts a shell that the hook is written for.
func (s *session) startsOwnKind(text string, dialect shell.Dialect) bool {
	name := "bash"
	if dialect == shell.Zsh {
		name = "zsh"
	}
	words := strings.Fields(strings.TrimPrefix(text, "exec "))
	return len(words) > 0 && !strings.ContainsAny(text, ";&|\n") &&
		(filepath.Base(words[0]) == name || slices.Contains([]string{"$0", "$BASH"}, strings.Trim(words[0], `"`)))
}
