package guard

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"wardsh/internal/action"
	"wardsh/internal/approval"
	"wardsh/internal/audit"
	"wardsh/internal/classify"
	"wardsh/internal/paths"
	"wardsh/internal/policy"
	"wardsh/internal/redact"
)

// Request is something that wants to happen.
type Request struct {
	Command string // the text as it was submitted, or a description of the access
	Dir     string // by default, the door's folder
	Result  classify.Result
	// Confirm puts a question to the operator: whole lines, and then one that ends in "[y/N] ".
	// It is nil when nobody can answer.
	Confirm func(question string) bool
	// ClientAsks says that the agent's client will put an ask to the user with a
	// prompt of its own, so that the command passes the next door if it gets there.
	ClientAsks bool
	// Content is what a file tool would write. An approval holds for that content only.
	Content string
	// NoShell says that a hook's call starts no shell, so that no other door follows.
	NoShell bool
	// PID is the process that the watch has stopped. An exception opened above it holds for it.
	PID int
}

// bequeathed says that this process has passed its last command's approval down.
var bequeathed atomic.Bool

// Enforce decides, settles an ask by approval, and records. The request may go ahead only on Allow.
// At the watch's door only blocks are enforced, and only stops and lifts are recorded.
// A syntax error is the caller's to report.
func (g *Guard) Enforce(request Request) Decision {
	if g.config.Door == DoorWatch {
		return g.enforceWatch(request)
	}
	if bequeathed.Swap(false) {
		approval.Revoke()
	}
	request.Dir = cmp.Or(request.Dir, request.Result.Dir)
	d := g.Decide(request.Result.Findings)
	subject := approval.Subject{
		Command: request.Command, Content: request.Content, Dir: g.realDir, Asks: d.asks, Scripts: request.Result.Scripts,
	}
	if request.Dir != "" && request.Dir != g.config.Dir {
		subject.Dir = resolve(request.Dir)
	}
	if g.config.Door == DoorCommand {
		var again bool
		subject.Command, again = unwrap(request.Command)
		prompted := subject.Command != request.Command && inClaudeRun()
		request.Command = subject.Command
		if d.Verdict != policy.Block && (inClaudeSandbox() || g.redeem(subject, prompted, again)) {
			if d.Verdict == policy.Ask {
				d.Verdict, d.Via = policy.Allow, audit.ViaApproval
			}
			bequeath(d.asks)
			return d
		}
	}
	id := audit.NewID()
	if d.Verdict == policy.Ask {
		d = g.settle(d, request, subject, id)
	}
	g.record(id, d, request)
	switch {
	case g.config.Door == DoorHook && request.NoShell:
	case g.config.Door == DoorHook && (d.Verdict == policy.Allow || d.Via == audit.ViaClient):
		ticketFor(subject, d, id).Leave(ticketName(subject))
	case d.Verdict == policy.Allow:
		bequeath(d.asks)
	}
	return d
}

// bequeath lets approved asks pass the shells that their command starts, as `flock -c` and `su -c` do.
func bequeath(asks []action.Finding) {
	if len(asks) > 0 {
		approval.Bequeath(approval.Bequest{Approved: asks})
		bequeathed.Store(true)
	}
}

// settle looks for an operator's yes. Without one, it leaves a request under id.
func (g *Guard) settle(d Decision, request Request, subject approval.Subject, id string) Decision {
	if g.config.Actor == Operator && request.Confirm != nil {
		if d.declined = !request.Confirm(g.question(d)); !d.declined {
			d.Verdict, d.Via = policy.Allow, audit.ViaOperator
		}
		return d
	}
	fingerprint := subject.Fingerprint()
	switch {
	case approval.Claim(fingerprint), g.config.Door == DoorCommand && approval.Inherited(os.Getpid()).Covers(d.asks):
		d.Verdict, d.Via = policy.Allow, audit.ViaApproval
	case request.ClientAsks:
		d.Via = audit.ViaClient
	default:
		d.trouble = approval.Submit(approval.Request{ID: id, Agent: g.config.Agent, Subject: subject, Fingerprint: fingerprint})
		if d.trouble == nil {
			d.ID = id
		}
	}
	return d
}

func ticketName(subject approval.Subject) string {
	return approval.TicketName(os.Getenv(paths.VarRun), subject.Dir, strings.TrimSpace(subject.Command))
}

func ticketFor(subject approval.Subject, d Decision, id string) (ticket approval.Ticket) {
	if len(subject.Asks) > 0 {
		ticket.Approved, ticket.Fingerprint = subject, subject.Fingerprint()
	}
	if d.Via == audit.ViaClient {
		ticket.Question = id
	}
	return ticket
}

// redeem reports whether the hook has already settled and recorded the command.
// With again, the ticket stays for the shell that comes next.
//
// Anybody can call the hook and leave a ticket that puts an ask to the client. So
// that kind counts only if prompted: the client itself started this shell, which
// it does only after its own call of the hook, and its user's yes.
func (g *Guard) redeem(subject approval.Subject, prompted, again bool) bool {
	name := ticketName(subject)
	ticket, ok := approval.TakeTicket(name)
	if !ok || ticket.Question != "" && !prompted || !ticket.Covers(subject.Asks) {
		return false
	}
	if ticket.Question != "" {
		g.append(audit.Record{ID: ticket.Question, Event: audit.EventClientApproved})
	}
	if ticket.Question = ""; again {
		ticket.Leave(name)
	}
	return true
}

// enforceWatch leaves asks to the text. For an operator that includes their steps, such as a playbook.
func (g *Guard) enforceWatch(request Request) Decision {
	findings := slices.DeleteFunc(slices.Clone(request.Result.Findings), func(finding action.Finding) bool {
		verdict, _ := g.Policy.Judge(finding.Action)
		return verdict != policy.Block
	})
	d := g.Decide(findings)
	if d.Verdict == policy.Block {
		if excepted := approval.Inherited(request.PID).Exception; excepted != "" {
			d = g.decide(findings, excepted)
		}
	}
	if d.Verdict != policy.Block && d.Via != audit.ViaException {
		return Decision{}
	}
	g.record(audit.NewID(), d, request)
	return d
}

// Grant lets a waiting request's command run once, and records that.
func (g *Guard) Grant(request approval.Request) error {
	ids, err := approval.Grant(request)
	for _, id := range ids {
		g.append(audit.Record{ID: id, Event: audit.EventApproved})
	}
	return err
}

// Note records an event that is not a verdict, such as a process that the watch cannot read.
func (g *Guard) Note(event string) { g.append(audit.Record{ID: audit.NewID(), Event: event}) }

func (g *Guard) record(id string, d Decision, request Request) {
	record := audit.Record{
		ID: id, Verdict: d.Verdict.String(), Action: string(d.Finding.Action), Rule: d.Rule, Via: d.Via,
		Command: request.Command, Reason: d.Finding.Reason, Host: HostName(d.Finding.Host), Dir: request.Dir,
	}
	if d.Verdict == policy.Ask && d.Via != audit.ViaClient {
		record.Action = string(d.Finding.Action.Unapproved())
	}
	if d.Finding.Command != "" && d.Finding.Command != new(redact.Secrets).HideDerived(strings.TrimSpace(request.Command)) {
		record.Statement = d.Finding.Command
	}
	for _, name := range d.ruled {
		if name != d.Finding.Action {
			record.Also = strings.TrimPrefix(record.Also+" "+string(name), " ")
		}
	}
	g.append(record)
}

func (g *Guard) append(record audit.Record) {
	record.Time = time.Now()
	record.Dir = cmp.Or(record.Dir, g.config.Dir)
	record.User = cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), strconv.Itoa(os.Getuid()))
	record.Door, record.Agent, record.Run = string(g.config.Door), g.config.Agent, os.Getenv(paths.VarRun)
	log := audit.Default()
	log.Syslog = g.Policy.Syslog
	if err := log.Append(record); err != nil {
		warnOnce(&warnedLog, "cannot write the audit log: "+err.Error())
	}
}
