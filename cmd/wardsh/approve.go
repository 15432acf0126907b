package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"wardsh/internal/action"
	"wardsh/internal/approval"
	"wardsh/internal/guard"
	"wardsh/internal/plain"
	"wardsh/internal/redact"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name:    "approve",
		usage:   "[ID]",
		summary: "List what waits for approval, or let one command run once.",
		define:  func(*pflag.FlagSet) func([]string) (int, error) { return runApprove },
	})
}

func runApprove(operands []string) (int, error) {
	switch len(operands) {
	case 0:
		listWaiting()
		return 0, nil
	case 1:
		return asOperator(action.GuardApprove, "approves a command", func(g *guard.Guard) (int, error) { return approve(g, operands[0]) })
	}
	return 0, errors.New("approve takes one ID")
}

func listWaiting() {
	requests := approval.Waiting()
	if len(requests) == 0 {
		fmt.Println("Nothing waits for approval.")
	}
	for _, r := range requests {
		fmt.Println(plain.Line(fmt.Sprintf("%s  %s  %s  %s  %s", r.ID, r.Time.Format(time.TimeOnly), cmp.Or(r.Agent, "-"),
			r.Subject.Dir, plain.Clip(redact.Hide(r.Subject.Command), 200))))
	}
}

func approve(g *guard.Guard, id string) (int, error) {
	request, ok := approval.Find(id)
	if !ok {
		return 0, fmt.Errorf("nothing waits as %q: a request lasts ten minutes, in its own user's account; `wardsh approve` lists them", id)
	}
	if len(request.Subject.Scripts) > 0 && request.Subject.Fingerprint() != request.Fingerprint {
		return 0, errors.New("a script that this command runs has changed since it was refused; have the command sent again")
	}
	if !confirm(g.ApprovalQuestion(request)) {
		fmt.Println("Not approved.")
		return 1, nil
	}
	if err := g.Grant(request); err != nil {
		return 0, err
	}
	fmt.Println("Approved. The same command may now run once in that folder, within ten minutes.")
	return 0, nil
}
