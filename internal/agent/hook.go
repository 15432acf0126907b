package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"wardsh/internal/classify/shell"
	"wardsh/internal/guard"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

const (
	// ExitDeny is the one status that stops a call in every client, if stderr has a reason.
	ExitDeny = 2
	// maxInput bounds a tool call, with any file that it writes.
	maxInput = 64 << 20

	// hookTimeout is so long because a client runs a call whose hook has timed out.
	// On a stalled machine the call must wait instead.
	hookTimeout = 24 * time.Hour
)

// Answer is a hook's output. The zero value has no objection; there is no
// answer that allows, so the client's own permissions still apply.
type Answer struct {
	Stdout []byte
	Stderr string
	Status int
}

// failure is the answer when a call could not be judged.
func failure(cause error) Answer {
	return Answer{Status: ExitDeny, Stderr: fmt.Sprintf(
		"wardsh: blocked: this call could not be judged\n  why:     %s\n  Nothing ran. If the call is well formed, tell the user to run `wardsh doctor`.\n",
		plain.Line(cause.Error()))}
}

// Hook judges the tool call in input.
func (c *Client) Hook(input io.Reader) (answer Answer) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = failure(fmt.Errorf("internal error: %v", cause))
		}
	}()
	data, err := io.ReadAll(io.LimitReader(input, maxInput+1))
	if err != nil {
		return failure(err)
	}
	if len(data) > maxInput {
		return failure(fmt.Errorf("it is larger than %d MiB", maxInput>>20))
	}
	call, err := c.decode(data)
	if err != nil {
		return failure(err)
	}
	if call == nil {
		return Answer{}
	}
	return c.judge(call)
}

func (c *Client) judge(call *call) Answer {
	if c.prepare != nil {
		if err := c.prepare(); err != nil {
			return failure(err)
		}
	}
	g, err := guard.Open(guard.Config{Door: guard.DoorHook, Agent: c.Name, Dir: call.dir})
	if err != nil {
		return failure(err)
	}
	scene := g.Scene()
	if c.shell != nil && isZsh(c.shell(g.Policy.Shell)) {
		scene.Dialect = shell.Zsh
	}
	result := call.classify(scene)
	if result.Syntax != nil && g.Decide(result.Findings).Verdict != policy.Block {
		return c.refuse("wardsh: " + guard.SyntaxMessage(result.Syntax) + "; nothing ran\n")
	}
	prompts := c.prompts != nil && c.prompts(call.permissionMode)
	request := guard.Request{Command: call.summary, Content: call.content(), NoShell: !call.isShell, Result: result, ClientAsks: prompts}
	switch decision := g.Enforce(request); {
	case decision.Verdict == policy.Allow:
		return Answer{}
	case decision.Verdict == policy.Ask && prompts:
		return Answer{Stdout: c.ask(decision.ClientQuestion())}
	default:
		return c.refuse(g.Refusal(decision, nil))
	}
}

func (c *Client) refuse(reason string) Answer {
	if c.deny == nil {
		return Answer{Status: ExitDeny, Stderr: reason}
	}
	return Answer{Stdout: c.deny(strings.TrimSpace(reason))}
}

// hookEnding turns a missing or killed wardsh, which a client would pass over, into a denial.
const hookEnding = " || exit 2"

// hookCommand is the shell text that a client runs for each call.
func hookCommand(self, client string) string { return quote(self) + " hook " + client + hookEnding }

// isHookCommand reports whether command is the hook of any wardsh, wherever that is installed.
func isHookCommand(command, client string) bool {
	return strings.HasSuffix(command, " hook "+client+hookEnding)
}

// hookGroup is an entry in a client's list of hooks. Without a matcher, it gets every tool.
type hookGroup struct {
	Hooks []commandHook `json:"hooks"`
}

type commandHook struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

// encode returns value as one line of JSON, without the escapes that only HTML needs.
func encode[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // every caller passes plain data
	}
	return bytes.TrimSpace(out.Bytes())
}
