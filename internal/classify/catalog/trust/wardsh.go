package trust

import (
	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

var wardshTools = []tool.Tool{
	{Names: "wardsh", Style: tool.Raw, Run: wardsh, Instead: "tell the user what you need; they do this in a terminal of their own"},
}

// operatorSteps are the subcommands that loosen the guard.
var operatorSteps = []tool.Rule{
	{Verb: "approve", Does: action.GuardApprove, Why: "approves a command that wardsh has stopped"},
	{Verb: "exception", Does: action.GuardOperator, Why: "lifts the host taboos"},
	{Verb: "policy edit", Does: action.GuardOperator, Why: "changes wardsh's policy"},
	{Verb: "setup login", Unless: "n", Does: action.GuardLoginShell, Why: "changes the login shell"},
	{Verb: "setup", With: "undo", Unless: "n", Does: action.GuardSetupUndo, Why: "takes wardsh out of an agent's settings"},
}

func wardsh(c *tool.Call) {
	switch c.Operand(0) {
	case "check", "doctor", "log", "hook", "attest", "version", "help", "--version", "--help":
	case "approve", "exception", "policy", "setup":
		if c.Reparse(0, "h|help n|dry-run for= against=", tool.Modern); !c.Has("help") {
			c.Apply(operatorSteps)
		}
	case "run":
		if c.Reparse(1, "h|help allow=", tool.Modern|tool.InOrder); c.Has("help") {
			return
		}
		if c.Has("allow") {
			c.Does(action.GuardApprove, "lifts the asks for %s", c.Value("allow"))
		}
		if c.Has("no-watch") {
			c.Does(action.GuardOperator, "runs an agent without the watch")
		}
		c.Exec(c.Operands...)
	case "_watch": // the hidden stage of run, whose operands are a file and its argv
		c.Reparse(1, "", tool.Modern|tool.InOrder)
		c.Exec(append([]string{c.Operand(0)}, c.From(2)...)...)
	default:
		c.Exec(append([]string{"bash"}, c.Operands...)...)
	}
}
