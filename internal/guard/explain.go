package guard

import (
	"fmt"
	"os"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

// Explanation is what `wardsh check` prints for a decision.
func (g *Guard) Explanation(decision Decision, _ *os.File) string {
	if decision.Verdict == policy.Allow {
		return "allow\n"
	}
	f := decision.Finding
	return fmt.Sprintf("%s: %s\n  why:     %s (%s, rule %s)\n  instead: %s\n", decision.Verdict,
		plain.Line(f.Command), plain.Line(f.Reason), f.Action, decision.Rule, plain.Line(f.Instead))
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
