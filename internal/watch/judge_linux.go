package watch

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"wardsh/internal/action"
	"wardsh/internal/agent"
	"wardsh/internal/classify"
	"wardsh/internal/classify/shell"
	"wardsh/internal/guard"
	"wardsh/internal/policy"
)

// A supervisor judges the calls of the watched processes. It is safe for concurrent use.
type supervisor struct {
	guard    *guard.Guard
	operator *guard.Guard // nil unless the watch was started for an operator's shell
	scene    classify.Scene
	self     inode // wardsh's own file
	// command is the process that the watch was started for, and client its name if it is an agent with hooks.
	command process
	client  string

	remounted atomic.Bool
	hardLinks memo[inode, string]   // the protected path of a file that was given another name
	scripts   memo[process, string] // the birth of each maintainer script
	folders   memo[string, process] // the maker of each new folder; nobody for an old one that was moved
	noted     memo[string, bool]
	lastStop  atomic.Pointer[stop]
}

// A stop is a refused call.
type stop struct {
	process process
	reason  string
	time    time.Time
}

// repeats reports whether the stop comes straight after one just like it.
func (s stop) repeats(last *stop) bool {
	return last != nil && last.process == s.process && last.reason == s.reason && s.time.Sub(last.time) < 250*time.Millisecond
}

func newSupervisor(p plan) (s *supervisor, err error) {
	s = &supervisor{self: inodeAt("/proc/self/exe")}
	config := guard.Config{Door: guard.DoorWatch, Agent: p.Agent}
	if p.operator {
		// A broken policy must not lock out the one who can mend it.
		s.guard, _ = guard.Inspect(config)
		config.Actor = guard.Operator
		s.operator, _ = guard.Inspect(config)
	} else if s.guard, err = guard.Open(config); err != nil {
		return nil, err
	}
	s.scene = s.guard.Scene()
	if client, err := agent.Named(p.Agent); err == nil {
		s.client = client.Name
	}
	return s, nil
}

// judge reports whether a call may go on.
func (s *supervisor) judge(r *request) (allowed bool) {
	defer func() {
		if failure := recover(); failure != nil {
			allowed = s.enforce(r, r.call.name, action.Finding{
				Action: action.GuardInternal, Reason: fmt.Sprintf("could not be judged, because of a bug in wardsh: %v", failure),
			})
		}
	}()
	switch r.call.kind {
	case execs:
		allowed = s.judgeExec(r)
	case reboots:
		allowed = s.judgeReboot(r)
	case signals, signalsThread, controls:
		allowed = s.judgeControl(r)
	case remounts:
		s.remounted.Store(true)
		allowed = true
	default:
		allowed = s.judgeFiles(r)
	}
	if r.hidden() {
		s.noteOnce(fmt.Sprintf("the kernel does not show the memory of %s, so its calls go on unjudged", r.process.name()))
	}
	return allowed
}

// judgeReboot judges the system call as the command that does nothing but make it.
func (s *supervisor) judgeReboot(r *request) bool {
	var program string
	switch uint32(r.integer(argCommand)) {
	case unix.LINUX_REBOOT_CMD_POWER_OFF:
		program = "poweroff"
	case unix.LINUX_REBOOT_CMD_HALT:
		program = "halt"
	case unix.LINUX_REBOOT_CMD_RESTART, unix.LINUX_REBOOT_CMD_RESTART2, unix.LINUX_REBOOT_CMD_KEXEC:
		program = "reboot"
	default:
		return true
	}
	result := classify.Exec(s.scene, program, []string{program, "--force"})
	return s.enforce(r, fmt.Sprintf("%s by system call (%s)", program, r.process.name()), result.Findings...)
}

// blocks reports whether the findings are worth a closer look. Most calls have none.
func (s *supervisor) blocks(findings []action.Finding) bool {
	return slices.ContainsFunc(findings, func(f action.Finding) bool {
		verdict, _ := s.guard.Policy.Judge(f.Action)
		return verdict == policy.Block
	})
}

// enforce decides on the findings of a call, which command describes, and explains a stop to the process.
func (s *supervisor) enforce(r *request, command string, findings ...action.Finding) (allowed bool) {
	if !s.blocks(findings) || !r.listener.pending(&r.notification) {
		return true
	}
	// A package that is left half installed does more harm than its script. Nothing may end the watch, though.
	if findings[0].Action != action.GuardProcess && s.inMaintainerScript(r.process) {
		s.noteOnce("a package's maintainer script was left to finish: " + command)
		return true
	}
	g := s.guardOf(r.process)
	for i := range findings {
		findings[i].Command = command
	}
	// A shell tries the next folder of PATH, and many programs try a second way: one refusal will do.
	decision := g.Decide(findings)
	this := stop{r.process, decision.Finding.Reason, time.Now()}
	if decision.Verdict == policy.Block && this.repeats(s.lastStop.Load()) {
		return false
	}
	decision = g.Enforce(guard.Request{
		Command: command, Dir: r.process.link("cwd"), PID: int(r.process.leader()), Result: classify.Result{Findings: findings},
	})
	if decision.Verdict != policy.Block {
		return true
	}
	s.lastStop.Store(&this)
	r.process.tell(func(stderr *os.File) string { return g.Refusal(decision, stderr) })
	return false
}

// guardOf returns the guard for whoever is behind a process. In an operator's shell
// that is the operator, but not at or below a process with an agent's marker.
func (s *supervisor) guardOf(p process) *guard.Guard {
	if s.operator == nil {
		return s.guard
	}
	for ancestor := range p.lineage() {
		env := shell.ListEnv(ancestor.strings("environ"))
		if guard.MarkedAgent(func(name string) string { return env.Get(name) }) != "" {
			return s.guard
		}
	}
	return s.operator
}

func (s *supervisor) noteOnce(event string) {
	if _, noted := s.noted.swap(event, true); !noted {
		s.guard.Note(event)
	}
}

// A memo is a map that is safe for concurrent use, and forgets its older half rather than grow without end.
type memo[K comparable, V any] struct {
	mutex         sync.Mutex
	recent, older map[K]V
}

func (m *memo[K, V]) get(key K) (V, bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.find(key)
}

func (m *memo[K, V]) find(key K) (V, bool) {
	value, ok := m.recent[key]
	if !ok {
		value, ok = m.older[key]
	}
	return value, ok
}

// swap stores a value, and returns the one before it.
func (m *memo[K, V]) swap(key K, value V) (V, bool) {
	const half = 1 << 14
	m.mutex.Lock()
	defer m.mutex.Unlock()
	before, ok := m.find(key)
	if m.recent == nil || len(m.recent) == half {
		m.recent, m.older = map[K]V{}, m.recent
	}
	m.recent[key] = value
	return before, ok
}
