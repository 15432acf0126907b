package classify

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
	"wardsh/internal/paths"
)

// This file holds the checks that apply to every invocation, whatever its program.

// Change judges the setting or unsetting of a variable.
func (j *judgement) Change(change shell.Change) {
	if len(change.Exported) > 0 {
		// Exporting a credential under its own name hands it to no program that did not have it.
		j.borrow(slices.DeleteFunc(slices.Clone(change.Exported), func(s shell.Source) bool { return s.Variable == change.Name }))
	}
	if change.Name != paths.VarException && change.Name != paths.VarGemini && !strings.HasPrefix(change.Name, paths.VarPrefix) {
		return
	}
	// Agents' shell snapshots set the whole environment again, as it was.
	current, isSet := j.env.Lookup(change.Name)
	switch {
	case isSet && !change.Unset && change.Value == current:
	case change.Name != paths.VarException:
		j.Report(action.Finding{Action: action.GuardVariable, Reason: "changes " + change.Name + ", one of wardsh's own variables", Instead: "tell the user what should change"})
	case !change.Unset && change.Value != "":
		j.Report(action.Finding{
			Action: action.GuardException, Reason: "sets " + change.Name + ", which lifts the host taboos",
			Instead: "the operator opens the exception, with `wardsh exception HOST`",
		})
	}
}

// changesFor judges the variables that are set for one run.
func (j *judgement) changesFor(c *tool.Call) {
	// These only look, so trying them with another policy is harmless.
	if c.Name == "wardsh" && len(c.Argv) > 1 && (tool.In(c.Argv[1], "check doctor log version") ||
		c.Argv[1] == "policy" && len(c.Argv) > 2 && tool.In(c.Argv[2], "show verify review")) {
		return
	}
	for _, change := range c.Changes {
		j.Change(change)
	}
	if c.Name == "wardsh" && c.Host.Local() && j.env.Get(paths.VarAgent) != "" && c.Env.Get(paths.VarAgent) == "" {
		j.Change(shell.Change{Name: paths.VarAgent, Unset: true})
	}
}

// siteCommands reports the actions that the policy files give to a call.
func (j *judgement) siteCommands(c *tool.Call) {
	commands := j.Site().Commands
	j.Spend(len(commands) / 256)
	for i := range commands {
		if command := &commands[i]; len(command.Run) > 0 && isCommand(command.Run, c) {
			reason := command.Reason
			if reason == "" {
				reason = "runs `" + strings.Join(command.Run, " ") + "`, which the site's policy names"
			}
			c.Advise(command.Action, reason, command.Instead)
		}
	}
}

// isCommand reports whether a call is the program in run, with the words of run in order.
// Options and their values may stand between them.
func isCommand(run []string, c *tool.Call) bool {
	program := run[0][strings.LastIndexByte(run[0], '/')+1:]
	if !strings.EqualFold(program, c.Name) && !globMatches(program, c.Name) || slices.Contains(c.Argv[1:], "--help") {
		return false
	}
	wanted, afterOption := run[1:], false
	for _, arg := range c.Argv[1:] {
		switch {
		case len(wanted) == 0:
		case wanted[0] == arg || globMatches(wanted[0], arg) || strings.HasPrefix(arg, wanted[0]+"="):
			wanted = wanted[1:]
		case !afterOption && !strings.HasPrefix(arg, "-") && !strings.HasPrefix(wanted[0], "-") && word.Known(arg):
			return false
		}
		afterOption = strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=")
	}
	return len(wanted) == 0
}

func globMatches(glob, text string) bool {
	return strings.ContainsAny(glob, "*?[") && word.Match(word.Glob(glob), text)
}
