package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"wardsh/internal/action"
	"wardsh/internal/agent"
	"wardsh/internal/paths"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name: "setup", usage: "[--undo] [--dry-run] opencode|claude|codex|gemini|login",
		summary: "Make the guard permanent, for an agent or as the login shell.",
		define: func(flags *pflag.FlagSet) func([]string) (int, error) {
			var options setupOptions
			flags.BoolVar(&options.undo, "undo", false, "take the guard out again")
			flags.BoolVarP(&options.dryRun, "dry-run", "n", false, "show the change, but do not make it")
			return options.run
		},
	})
}

type setupOptions struct{ undo, dryRun bool }

func (o *setupOptions) run(operands []string) (int, error) {
	if len(operands) != 1 {
		return 0, errors.New("name what to set up: opencode, claude, codex, gemini or login")
	}
	if os.Getenv(paths.VarAgent) != "" && !o.dryRun {
		return refuseAgent(action.GuardOperator, "changes wardsh's set-up"), nil
	}
	changes, nextStep, err := o.plan(operands[0])
	if err != nil {
		return 0, err
	}
	for _, change := range changes {
		fmt.Print(change.Description)
		if !o.dryRun {
			if err := change.Apply(); err != nil {
				return 0, err
			}
		}
	}
	switch {
	case len(changes) == 0 && o.undo:
		fmt.Println("Not set up; nothing to undo.")
	case len(changes) == 0:
		fmt.Println("Already set up; nothing changed.")
	case o.dryRun:
		fmt.Println("Nothing was changed.")
	case o.undo:
		fmt.Println("Undone.")
	default:
		fmt.Printf("Done. `wardsh doctor` checks it, and `wardsh setup --undo %s` reverses it.\n", operands[0])
	}
	if nextStep != "" && !o.undo && !o.dryRun {
		fmt.Println(nextStep)
	}
	return 0, nil
}

func (o *setupOptions) plan(target string) (changes []agent.Change, nextStep string, err error) {
	self, err := agent.Self()
	if err != nil {
		return nil, "", err
	}
	if target == "login" {
		changes, err = agent.SystemLogin(self).Setup(o.undo)
		return changes, "Keep this session open until a new login has worked. Behind wardsh runs bash, unless the policy's `shell` names another.", err
	}
	client, err := agent.Named(target)
	if err != nil {
		return nil, "", fmt.Errorf("%w; or login", err)
	}
	changes, err = client.Setup(self, o.undo)
	return changes, client.NextStep(), err
}
