package guard

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"wardsh/internal/action"
	"wardsh/internal/approval"
	"wardsh/internal/audit"
	"wardsh/internal/classify/shell"
	"wardsh/internal/paths"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

// maxShown is the most of one statement or reason that a refusal repeats.
const maxShown = 600

// A message is a headline, labelled lines and closing words, all safe to print.
type message struct {
	strings.Builder
	coloured bool
}

func newMessage(out *os.File) *message {
	m := &message{}
	if out != nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		if raw, err := out.SyscallConn(); err == nil { // Fd would make a terminal's reads block
			_ = raw.Control(func(fd uintptr) { m.coloured = term.IsTerminal(int(fd)) })
		}
	}
	return m
}

func (m *message) headline(verdict policy.Verdict, lead, command string) {
	if m.coloured {
		const green, yellow, red = "32", "33", "31"
		lead = "\x1b[1;" + [...]string{policy.Allow: green, policy.Ask: yellow, policy.Block: red}[verdict] + "m" + lead + "\x1b[0m"
	}
	m.WriteString(strings.TrimSpace(lead+" "+plain.Line(plain.Clip(command, maxShown))) + "\n")
}

func (m *message) field(label, text string) {
	if text != "" {
		m.say(fmt.Sprintf("%-8s %s", label+":", text))
	}
}

func (m *message) say(text string) { m.WriteString("  " + plain.Line(text) + "\n") }

func (m *message) why(f action.Finding, rule string) {
	reason := plain.Clip(cmp.Or(f.Reason, "is on the list"), maxShown)
	if host := HostName(f.Host); host != "" && (f.Host.Name == "" || !strings.Contains(reason, host)) {
		reason += ", on " + cmp.Or(plain.Clip(f.Host.Name, maxShown), "a host that cannot be read")
	}
	m.field("why", fmt.Sprintf("%s (%s, rule %s)", reason, plain.Clip(string(f.Action), maxShown), rule))
	m.field("in", plain.Clip(f.Script, maxShown))
}

// describe writes the deciding finding, and with an ask, the others that the same yes would cover.
func (g *Guard) describe(m *message, lead string, d Decision) {
	m.headline(d.Verdict, lead, d.Finding.Command)
	m.why(d.Finding, d.Rule)
	if d.Verdict != policy.Allow {
		m.field("instead", plain.Clip(g.advice(d.Finding.Instead), maxShown))
	}
	if d.Verdict != policy.Ask {
		return
	}
	const maxOthers = 20
	shown := []action.Finding{d.Finding}
	for _, ask := range d.asks {
		if slices.Contains(shown, ask) {
			continue
		}
		if shown = append(shown, ask); len(shown) > maxOthers {
			m.say("... and more: `wardsh check --file` lists all that a script asks for")
			return
		}
		_, rule := g.Policy.Judge(ask.Action)
		if ask.Command != shown[len(shown)-2].Command {
			m.field("and", plain.Clip(ask.Command, maxShown))
		}
		m.why(ask, rule)
	}
}

// advice leaves out, for an operator, the clauses that send an agent to them.
func (g *Guard) advice(instead string) string {
	if g.config.Actor != Operator {
		return instead
	}
	return strings.Join(slices.DeleteFunc(strings.Split(instead, "; "), func(clause string) bool {
		return strings.Contains(clause, "the operator") || strings.Contains(clause, "the user")
	}), "; ")
}

// lifts writes the line of policy that would lift the asks among actions.
func (g *Guard) lifts(m *message, actions []action.Name) {
	var names []string
	for _, name := range actions {
		if verdict, _ := g.Policy.Judge(name); verdict == policy.Ask && g.Policy.Lifts(string(name)) {
			names = append(names, strconv.Quote(string(name)))
		}
	}
	if len(names) > 0 {
		m.field("lift", fmt.Sprintf("allow = [%s] in `wardsh policy edit` stops this question", strings.Join(names, ", ")))
	}
}

func (g *Guard) question(d Decision) string {
	m := newMessage(os.Stderr)
	g.describe(m, "wardsh: needs approval:", d)
	g.lifts(m, d.ruled)
	return m.String() + "  Run it? [y/N] "
}

// ClientQuestion is one line for a client's own prompt. It names each kind of ask that a yes would cover.
func (d Decision) ClientQuestion() string {
	var reasons []string
	times := map[action.Name]int{}
	for _, ask := range d.asks {
		const maxOfAKind = 3
		reason := fmt.Sprintf("%s (%s)", plain.Clip(ask.Reason, maxShown), ask.Action)
		if !slices.Contains(reasons, reason) && times[ask.Action] < maxOfAKind {
			reasons = append(reasons, reason)
			times[ask.Action]++
		}
	}
	return plain.Line("wardsh: this " + strings.Join(reasons, "; and "))
}

// ApprovalQuestion shows an operator the whole of a waiting command, and asks whether it may run.
func (g *Guard) ApprovalQuestion(request approval.Request) string {
	m, subject := newMessage(os.Stderr), request.Subject
	m.headline(policy.Ask, "wardsh: "+plain.Line(cmp.Or(request.Agent, "a shell"))+" asks to run:", "")
	for line := range strings.Lines(subject.Command) {
		m.say("  | " + strings.TrimSuffix(line, "\n"))
	}
	for line := range strings.Lines(subject.Content) {
		m.say("  + " + strings.TrimSuffix(line, "\n"))
	}
	m.field("folder", subject.Dir)
	for _, script := range subject.Scripts {
		m.field("script", script)
	}
	var names []action.Name
	for _, ask := range slices.Compact(subject.Asks) {
		_, rule := g.Policy.Judge(ask.Action)
		m.why(ask, cmp.Or(rule, "of the agent's policy"))
		if !slices.Contains(names, ask.Action) {
			names = append(names, ask.Action)
		}
	}
	g.lifts(m, names)
	return m.String() + "  Allow it once? [y/N] "
}

// Refusal explains a decision other than Allow to the door's actor, in whole
// lines that are safe to print. It is coloured if out, which may be nil, is a terminal.
func (g *Guard) Refusal(d Decision, out *os.File) string {
	m := newMessage(out)
	switch {
	case d.declined: // the question has said the rest
		m.headline(d.Verdict, "wardsh: not approved:", "nothing ran.")
	case d.Verdict == policy.Ask:
		g.describe(m, "wardsh: needs approval:", d)
		g.closeAsk(m, d)
	default:
		g.describe(m, "wardsh: blocked:", d)
		g.closeBlock(m, d.Finding)
	}
	return m.String()
}

func (g *Guard) closeAsk(m *message, d Decision) {
	if g.config.Actor == Operator {
		g.lifts(m, d.ruled)
	}
	switch {
	case d.Via == audit.ViaClient:
	case d.trouble != nil:
		m.say("Nothing ran, and no approval can be stored (" + d.trouble.Error() + "): do not rephrase it, tell the user.")
	case d.ID == "":
		m.say("Nothing ran. This needs an operator's approval: do not rephrase it, tell the user.")
	case g.config.Actor == Operator:
		m.say("Nothing ran. Run `wardsh approve " + d.ID + "`, and then the same command again.")
	default:
		m.say("Nothing ran. Do not rephrase it: tell the user, who can run `wardsh approve " + d.ID + "` in another terminal")
		m.say("within ten minutes. Then send exactly the same command again.")
	}
}

func (g *Guard) closeBlock(m *message, f action.Finding) {
	if open := g.exception.host(); open != "" && g.Policy.HostTaboo(f.Action) {
		m.field("note", "the exception is open toward "+open+" only, and for no further hop")
	}
	_, isStep := g.operatorStep(f.Action)
	outcome := "Nothing ran. "
	if g.config.Door == DoorWatch {
		outcome = "This step was stopped; what came before it has run. "
	}
	switch {
	case f.Action == action.GuardLimit || f.Action == action.GuardUnreadable || f.Action == action.GuardInternal:
		m.say(outcome + "wardsh does not pass what it cannot judge.")
	case g.config.Actor != Operator && isStep:
		m.say(outcome + "This is the operator's step: do not rephrase it, tell the user.")
	case g.config.Actor != Operator:
		m.say(outcome + "This is never allowed here: do not rephrase it, tell the user.")
	case f.Action == action.GuardException:
		m.say(outcome + "Open the exception with `wardsh exception HOST`, rather than by " + paths.VarException + ".")
	case f.Action == action.GuardSettings:
		m.say(outcome + "`wardsh setup AGENT --undo` takes the guard out, and `wardsh exception HOST` opens the exception.")
	case f.Action == action.GuardFiles:
		m.say(outcome + "Change the policy with `wardsh policy edit`. To remove wardsh, do it from another shell (`wardsh setup login --undo`).")
	case !g.Policy.HostTaboo(f.Action):
		m.say(outcome + "This is a hard block: no approval lifts it. `wardsh policy show` says where it comes from.")
	case f.Host.Local():
		m.say(outcome + "To install or repair this machine, open a subshell with `wardsh exception localhost`.")
	case toward(f.Host, f.Host.Name) && f.Host.Name != Localhost:
		m.say(outcome + "To install or repair that host, open a subshell with `wardsh exception " + f.Host.Name + "`.")
	default:
		m.say(outcome + "`wardsh exception HOST` lifts this toward one host, named plainly and reached in one hop.")
	}
}

// Explanation is what `wardsh check` prints for a decision.
func (g *Guard) Explanation(d Decision, out *os.File) string {
	m := newMessage(out)
	switch {
	case d.Rule == "":
		m.headline(d.Verdict, "allow", "")
	case d.Via == audit.ViaException:
		g.describe(m, "allow:", d)
		m.field("lifted", "by the exception toward "+g.exception.host())
	case d.Verdict == policy.Allow:
		g.describe(m, "allow:", d)
		m.field("lifted", "by an allow rule")
	default:
		g.describe(m, d.Verdict.String()+":", d)
		if d.Verdict == policy.Ask {
			g.lifts(m, d.ruled)
		}
	}
	return m.String()
}

// SyntaxMessage words a syntax error, with its place.
func SyntaxMessage(err *shell.SyntaxError) string {
	return plain.Line(fmt.Sprintf("syntax error at line %d, column %d: %s", err.Line, err.Column, err.Text))
}

// HostName names a host for people. It is empty for this machine.
func HostName(host action.Host) string {
	if !host.Local() && host.Name == "" {
		return "unknown"
	}
	return host.Name
}
