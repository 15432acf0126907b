package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"wardsh/internal/agent"
	"wardsh/internal/guard"
	"wardsh/internal/paths"
	"wardsh/internal/plain"
	"wardsh/internal/watch"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name: "doctor", summary: "Show what is guarded here, and how to mend what is not.",
		define: func(*pflag.FlagSet) func([]string) (int, error) { return runDoctor },
	})
}

// runDoctor exits with 1 if something is broken.
func runDoctor(operands []string) (status int, err error) {
	if len(operands) > 0 {
		return 0, errors.New("doctor takes no arguments")
	}
	self, err := agent.Self()
	if err != nil {
		return 0, err
	}
	show := func(checks ...agent.Check) {
		for _, check := range checks {
			detail := strings.Join(strings.Fields(check.Detail), " ")
			fmt.Printf("%-6s  %-26s  %s\n", check.Health, check.Subject, plain.Line(detail))
			if check.Health == agent.Broken {
				status = 1
			}
		}
	}
	show(checkPolicy())
	if host := os.Getenv(paths.VarException); host != "" {
		show(agent.Check{Subject: "exception", Health: agent.Off, Detail: fmt.Sprintf(
			"%s is set to %q; unset it to guard every host", paths.VarException, host)})
	}
	show(agent.SystemLogin(self).Diagnose()...)
	show(checkWatch())
	var absent []string
	for _, client := range agent.Clients {
		checks := client.Diagnose(self)
		show(checks...)
		if checks == nil {
			absent = append(absent, client.Name)
		}
	}
	if absent != nil {
		fmt.Printf("\nNot on PATH: %s.\n", strings.Join(absent, ", "))
	}
	fmt.Printf("\n%s\n", agent.NotJudged)
	return status, nil
}

func checkPolicy() agent.Check {
	if _, err := guard.Open(guard.Config{Door: guard.DoorCheck}); err != nil {
		return agent.Check{Subject: "policy", Health: agent.Broken, Detail: err.Error()}
	}
	return agent.Check{Subject: "policy", Health: agent.Working, Detail: "it loads; `wardsh policy show` lists its rules"}
}

func checkWatch() agent.Check {
	if err := watch.Available(); err != nil {
		return agent.Check{Subject: "watch", Health: agent.Off, Detail: err.Error()}
	}
	detail := "on under `wardsh run`"
	if os.Geteuid() != 0 {
		detail += "; sudo works there only with `wardsh run --sudo`"
	}
	return agent.Check{Subject: "watch", Health: agent.Working, Detail: detail}
}
