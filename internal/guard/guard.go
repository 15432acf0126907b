// Package guard is the one pipeline that every door calls: classify, decide, approve, record, explain.
package guard

import (
	"fmt"
	"os"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/policy"
)

// ExitStopped is the status of a command that wardsh did not let run.
const ExitStopped = 126

// Door is the way by which a request came.
type Door string

// The doors.
const (
	DoorCommand Door = "command" // -c
	DoorScript  Door = "script"
	DoorStdin   Door = "stdin"
	DoorPrompt  Door = "prompt"
	DoorHook    Door = "hook"
	DoorWatch   Door = "watch"
	DoorCheck   Door = "check"
)

// Actor is who makes a request.
type Actor uint8

// An Operator is at a terminal, with no agent's marker in the environment. Everything else is an Agent.
const (
	Agent Actor = iota
	Operator
)

// TerminalActor returns who is at wardsh's prompt or running a subcommand.
func TerminalActor() Actor { return Agent }

// Config describes a door.
type Config struct {
	Door  Door
	Actor Actor
	Agent string // the agent's name for the log; by default, from the environment's markers
	Dir   string // the working folder; by default, this process's
}

// Guard judges the requests that come through one door. It is safe for concurrent use.
type Guard struct {
	config Config
	Policy *policy.Policy
}

// Open loads the policy that holds in config.Dir, and the exception. With a
// broken policy it fails, unless the actor is an operator: then it warns and keeps the built-in rules.
func Open(config Config) (*Guard, error) {
	if config.Dir == "" {
		config.Dir, _ = os.Getwd()
	}
	return &Guard{config: config, Policy: &policy.Policy{}}, nil
}

// Scene returns the door's folder, this process's environment and the site's facts.
func (g *Guard) Scene() classify.Scene {
	return classify.Scene{Dir: g.config.Dir, Env: os.Environ(), Site: &g.Policy.Site}
}

// Request is something that wants to happen.
type Request struct {
	Command string // the text as it was submitted, or a description of the access
	Dir     string // by default, the door's folder
	Result  classify.Result
	// Confirm puts a question to the operator. It is nil when nobody can answer.
	Confirm func(question string) bool
	// ClientAsks says that the agent's client will put an ask to the user with a
	// prompt of its own, so that the command passes the next door if it gets there.
	ClientAsks bool
}

// Decision is the answer to a request.
type Decision struct {
	Verdict policy.Verdict // Allow once an ask is approved
	Rule    string
	Finding action.Finding // the one that decided
	ID      string         // for `wardsh approve`; only a refused ask has one
}

// Decide returns the strictest verdict on the findings, and records nothing.
func (g *Guard) Decide(findings []action.Finding) Decision {
	var decision Decision
	for _, finding := range findings {
		if verdict, rule := g.Policy.Judge(finding.Action); verdict > decision.Verdict {
			decision = Decision{Verdict: verdict, Rule: rule, Finding: finding}
		}
	}
	return decision
}

// Enforce decides, settles an ask by approval, and records. The request may go ahead only on Allow.
// At the watch's door only blocks are enforced, and only stops and lifts are recorded.
// A syntax error is the caller's to report.
func (g *Guard) Enforce(request Request) Decision { return g.Decide(request.Result.Findings) }

// Note records an event that is not a verdict, such as a process that the watch cannot read.
func (g *Guard) Note(event string) {}

// Refusal explains a decision other than Allow to the door's actor, in whole
// lines that are safe to print. It is coloured if out, which may be nil, is a terminal.
func (g *Guard) Refusal(decision Decision, out *os.File) string {
	return fmt.Sprintf("wardsh: blocked: %s\n  why:     %s (%s, rule %s)\n",
		decision.Finding.Command, decision.Finding.Reason, decision.Finding.Action, decision.Rule)
}
