package guard

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"wardsh/internal/paths"
)

// Actor is who makes a request.
type Actor uint8

// An Operator is at a terminal, with no agent's marker in the environment. Everything else is an Agent.
const (
	Agent Actor = iota
	Operator
)

// TerminalActor returns who is at wardsh's prompt or running a subcommand.
func TerminalActor() Actor {
	if markedAgent() == "" && term.IsTerminal(0) {
		return Operator
	}
	return Agent
}

// markers are the variables that say an agent is above: wardsh's own, and those that clients set for their commands.
var markers = [...]struct{ variable, agent string }{
	{paths.VarAgent, ""},
	{"CLAUDECODE", "claude"}, {"OPENCODE", "opencode"}, {"CODEX_THREAD_ID", "codex"}, {"CODEX_CI", "codex"},
	{"GEMINI_CLI", "gemini"}, {"AI_AGENT", ""},
}

const unnamedAgent = "agent"

// markedAgent names the agent that the environment's markers speak of, or returns "".
func markedAgent() string { return MarkedAgent(os.Getenv) }

// MarkedAgent is markedAgent for another process's environment.
func MarkedAgent(getenv func(name string) string) string {
	unnamed := getenv("AGENT") == "1" // any other value is likely about something else
	for _, marker := range markers {
		switch value := getenv(marker.variable); {
		case value == "1" && marker.agent == "":
			unnamed = true
		case value != "":
			return cmp.Or(marker.agent, value)
		}
	}
	if unnamed {
		return unnamedAgent
	}
	return ""
}

// inClaudeRun reports whether this is below `wardsh run -- claude`, where the
// hook has seen each command before the client starts a shell for it.
func inClaudeRun() bool { return os.Getenv(paths.VarRun) != "" && markedAgent() == "claude" }

// inClaudeSandbox reports whether `wardsh run`'s shell is inside Claude Code's sandbox. There it
// can neither take a ticket nor log, and the hook, outside, has settled and recorded the command.
func inClaudeSandbox() bool {
	if os.Getenv("SANDBOX_RUNTIME") == "" || !inClaudeRun() {
		return false
	}
	err := unix.Access(paths.State(), unix.W_OK)
	return errors.Is(err, unix.EROFS) || errors.Is(err, unix.EPERM)
}

// unwrap returns the agent's own command from the text in which its client hands
// it to a shell. If the client's text starts another shell for it, again is true.
// A client's form counts only below that client: from anybody else, all of the
// text is the command, to be logged and approved as a whole.
func unwrap(text string) (command string, again bool) {
	if rest, ok := strings.CutPrefix(text, "shopt -u promptvars "); ok && os.Getenv("GEMINI_CLI") != "" {
		_, rest, _ = strings.Cut(rest, "' EXIT\n")
		if command, ok := strings.CutSuffix(strings.TrimSuffix(rest, "\n"), "\n)\n__code=$?\nexit $__code"); ok {
			return command, false
		}
	}
	if end := strings.LastIndex(text, " && pwd -P >| "); end >= 0 && (os.Getenv("CLAUDECODE") != "" || inClaudeRun()) {
		if command, ok := quotedTail(strings.TrimSuffix(text[:end], " < /dev/null"), "&& eval "); ok {
			return command, false
		}
	}
	if start := strings.Index(text, "\nexec "); start >= 0 && os.Getenv("CODEX_THREAD_ID") != "" {
		if command, ok := quotedTail(strings.TrimSuffix(text[start:], "\n"), " -c "); ok {
			return command, true
		}
	}
	return text, false
}

// quotedTail returns the value of the quoted word that follows lead and ends text.
func quotedTail(text, lead string) (string, bool) {
	const maxTries = 64
	for range maxTries {
		start := strings.Index(text, lead)
		if start < 0 {
			break
		}
		text = text[start+len(lead):]
		if value, ok := unquote(text); ok {
			return value, true
		}
	}
	return "", false
}

// unquote reads a word in single quotes, in which a quote is written '"'"' or '\”.
func unquote(word string) (string, bool) {
	if word != "" && !strings.ContainsAny(word, " \t\n'\"\\$`;&|<>()*?[{~#") { // such a word is left bare
		return word, true
	}
	var value strings.Builder
	for strings.HasPrefix(word, "'") {
		part, rest, closed := strings.Cut(word[1:], "'")
		value.WriteString(part)
		if rest == "" {
			return value.String(), closed
		}
		if word, closed = strings.CutPrefix(rest, `"'"`); !closed {
			word = strings.TrimPrefix(rest, `\'`)
		}
		value.WriteByte('\'')
	}
	return "", false
}
