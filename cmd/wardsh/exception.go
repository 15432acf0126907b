package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/pflag"

	"wardsh/internal/action"
	"wardsh/internal/approval"
	"wardsh/internal/guard"
	"wardsh/internal/paths"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name:    "exception",
		usage:   "HOST | localhost --for DURATION",
		summary: "Open a subshell in which the host taboos are lifted toward one host.",
		define:  defineException,
	})
}

// maxWindow keeps a slip of the unit from leaving a machine open for weeks.
const maxWindow = 24 * time.Hour

func defineException(flags *pflag.FlagSet) func([]string) (int, error) {
	window := flags.Duration("for", 0, "as root, open localhost for new logins for `DURATION`, such as 2h; 0 closes it")
	return func(operands []string) (int, error) {
		if flags.Changed("for") && len(operands) == 0 {
			operands = []string{guard.Localhost}
		}
		if len(operands) != 1 {
			return 0, errors.New("exception takes one HOST: the one that the writes run on, or localhost")
		}
		host, err := guard.ExceptionHost(operands[0])
		if err != nil {
			return 0, fmt.Errorf("%q: %w", operands[0], err)
		}
		return asOperator(action.GuardOperator, "opens the exception", func(g *guard.Guard) (int, error) {
			if flags.Changed("for") {
				return openWindow(g, host, *window)
			}
			return openSubshell(g, host)
		})
	}
}

func confirmHost(host, scope string) bool {
	typed, _ := guard.ExceptionHost(prompt(fmt.Sprintf(
		"This lifts the host taboos (disks, storage, power, boot, accounts, sshd, SSH keys, system trees)\n"+
			"toward %s, %s. Each lift is logged.\nType the host's name to go on: ", host, scope)))
	if typed != host {
		fmt.Fprintf(os.Stderr, "wardsh: that is not %s; the guard stays on\n", host)
	}
	return typed == host
}

func openSubshell(g *guard.Guard, host string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	if !confirmHost(host, "in a subshell") {
		return 1, nil
	}
	g.Note("exception opened toward " + host)
	defer g.Note("exception closed toward " + host)
	approval.Bequeath(approval.Bequest{Exception: host}) // a watch above started without the variable
	defer approval.Revoke()

	fmt.Fprintln(os.Stderr, "wardsh: the exception is open; leave this shell to close it")
	shell := exec.Command(self, "-i")
	shell.Env = append(os.Environ(), paths.VarException+"="+host, paths.VarPromptNote+"="+guard.PromptNote(host))
	status, err := foreground(shell)
	fmt.Fprintln(os.Stderr, "wardsh: the exception is closed")
	return status, err
}

func openWindow(g *guard.Guard, host string, length time.Duration) (int, error) {
	switch {
	case host != guard.Localhost:
		return 0, fmt.Errorf("--for opens only localhost: run `wardsh exception localhost --for DURATION` on %s", host)
	case length < 0 || length > maxWindow:
		return 0, errors.New("--for takes a duration of up to 24h")
	case os.Geteuid() != 0:
		return 0, errors.New("only root can use --for, since it opens every account's new logins")
	case length > 0 && !confirmHost(host, fmt.Sprintf("for every login that begins in the next %v", length)):
		return 1, nil
	}
	until := time.Now().Add(length)
	if err := guard.SetWindow(until); err != nil {
		return 0, err
	}
	event := "exception closed for new logins"
	if length > 0 {
		event = "exception open for new logins until " + until.Format(time.DateTime) + "; `wardsh exception --for 0` closes it"
	}
	g.Note(event)
	fmt.Println("wardsh:", event)
	return 0, nil
}
