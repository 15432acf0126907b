// Package guard is the one pipeline that every door calls: classify, decide, approve, record, explain.
package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"wardsh/internal/action"
	"wardsh/internal/audit"
	"wardsh/internal/classify"
	"wardsh/internal/paths"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
	"wardsh/internal/redact"
)

// ExitStopped is the status of a command that wardsh did not let run.
const ExitStopped = 126

// Door is the way by which a request came.
type Door string

// The doors.
const (
	DoorCommand    Door = "command" // -c
	DoorScript     Door = "script"
	DoorStdin      Door = "stdin"
	DoorPrompt     Door = "prompt"
	DoorHook       Door = "hook"
	DoorWatch      Door = "watch"
	DoorCheck      Door = "check"
	DoorSubcommand Door = "subcommand" // approve, exception, policy edit
)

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

	realDir   string // config.Dir without symbolic links
	exception exception
}

// Open loads the policy that holds in config.Dir, and the exception. With a
// broken policy it fails, unless the actor is an operator: then it warns and keeps the built-in rules.
//
// Call it before marking the environment as an agent's, and before copying the
// environment for a child: a new login leaves a variable there for those below it.
func Open(config Config) (*Guard, error) {
	g, err := Inspect(config)
	switch {
	case err != nil && config.Actor != Operator:
		if config.Door != DoorCheck {
			g.Note("refused for a broken policy: " + err.Error())
		}
		return nil, fmt.Errorf("broken policy: %w\nNothing runs until an operator mends it, with `wardsh policy edit`", err)
	case err != nil:
		warnOnce(&warnedPolicy, "broken policy: "+err.Error()+"; the built-in rules still hold. Mend it with `wardsh policy edit`.")
	}
	if g.exception.fault != nil && config.Door != DoorWatch {
		warnOnce(&warnedException, g.exception.fault.Error())
	}
	return g, nil
}

// Inspect is Open for looking at the policy: it is silent, and returns a guard with the sound layers even with an error.
func Inspect(config Config) (*Guard, error) {
	g := &Guard{config: config}
	g.config.Agent = cmp.Or(config.Agent, markedAgent())
	if config.Dir == "" {
		g.config.Dir, g.realDir = workingDir()
	} else {
		g.realDir = resolve(config.Dir)
	}
	var err error
	g.Policy, err = policy.Load(append(runDirs(), g.realDir, g.config.Dir)...)
	g.Policy.Lift(RunLifts())
	g.Policy.Site.GuardFiles = guardFiles(g.Policy)
	g.exception = openException(g.config)
	return g, err
}

// workingDir returns the folder as the shell names it, and as the kernel does.
func workingDir() (named, resolved string) {
	resolved, err := syscall.Getwd()
	named = os.Getenv("PWD")
	switch {
	case err == nil && named == resolved:
	case err == nil:
		named, _ = os.Getwd()
	default: // deleted, or deeper than the kernel will spell out
		if resolved, _ = os.Getwd(); resolved != "" || !filepath.IsAbs(named) {
			named = resolved
		}
	}
	return named, cmp.Or(resolved, named)
}

func resolve(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

func guardFiles(p *policy.Policy) []string {
	program, _ := os.Executable()
	files := []string{program, paths.SystemConfig, paths.Config(), paths.State()}
	for _, file := range p.Files {
		files = append(files, file.Path)
		if file.Target != "" {
			files = append(files, file.Target)
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

// Scene returns the door's folder, this process's environment and the site's facts.
func (g *Guard) Scene() classify.Scene {
	return classify.Scene{Dir: g.config.Dir, Env: os.Environ(), Site: &g.Policy.Site}
}

// Decision is the answer to a request.
type Decision struct {
	Verdict policy.Verdict // Allow once an ask is approved
	Rule    string
	Finding action.Finding // the one that decided
	ID      string         // for `wardsh approve`; only a refused ask has one
	// Via is set when Finding has a rule and is allowed all the same.
	Via audit.Via

	asks     []action.Finding // all that an approval must cover
	ruled    []action.Name    // each action that has a rule
	declined bool             // the operator said no
	trouble  error            // why a refused ask has no ID
}

// Decide returns the strictest verdict on the findings, and records nothing.
func (g *Guard) Decide(findings []action.Finding) Decision {
	if len(findings) == 0 {
		return Decision{}
	}
	return g.decide(findings, g.exception.host())
}

func (g *Guard) decide(findings []action.Finding, excepted string) (d Decision) {
	const maxRuled = 16
	for _, finding := range findings {
		verdict, rule := g.Policy.Judge(finding.Action)
		if rule == "" {
			continue
		}
		var via audit.Via
		step, isStep := g.operatorStep(finding.Action)
		switch {
		case verdict == policy.Allow:
			via = audit.ViaAllow
		case toward(finding.Host, excepted) && g.Policy.HostTaboo(finding.Action):
			verdict, via = policy.Allow, audit.ViaException
		case isStep && g.config.Actor == Operator:
			verdict, via = step, audit.ViaOperator
		}
		switch verdict {
		case policy.Ask:
			d.asks, via = append(d.asks, withoutSecrets(finding)), ""
		case policy.Block:
			via = ""
		}
		if len(d.ruled) < maxRuled && !slices.Contains(d.ruled, finding.Action) {
			d.ruled = append(d.ruled, finding.Action)
		}
		if verdict > d.Verdict || d.Rule == "" || d.Verdict == policy.Allow && via == audit.ViaException && d.Via != via {
			d.Verdict, d.Rule, d.Finding, d.Via = verdict, rule, finding, via
		}
	}
	d.Finding = withoutSecrets(d.Finding)
	return d
}

// withoutSecrets makes a finding fit to show and store. Its words may spell out a variable that the command only names.
func withoutSecrets(f action.Finding) action.Finding {
	var secrets redact.Secrets
	for _, text := range [...]*string{&f.Command, &f.Reason, &f.Instead} {
		*text = secrets.HideDerived(*text)
	}
	return f
}

// operatorStep returns what becomes of an action that is blocked only for agents, when an operator takes it.
func (g *Guard) operatorStep(name action.Name) (policy.Verdict, bool) {
	switch {
	case name.HasPrefix(string(action.GuardApprove)), name.HasPrefix(string(action.GuardOperator)):
		return policy.Allow, true // these subcommands put their own questions
	case name.HasPrefix("config_tool."), name == action.GuardLoginShell, name == action.GuardSetupUndo,
		name == action.GuardVariable, name == action.GuardProcess, name == action.GuardUnhooked:
		return policy.Ask, !g.Policy.Pinned(name)
	}
	return policy.Block, false
}

// Each of these is said once, however often a process opens a guard.
var warnedPolicy, warnedException, warnedLog atomic.Bool

func warnOnce(warned *atomic.Bool, message string) {
	if !warned.Swap(true) {
		os.Stderr.WriteString("wardsh: warning: " + plain.Line(strings.ReplaceAll(message, "\n", "; ")) + "\n")
	}
}
