package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/guard"
)

// asOperator runs a subcommand's step if an operator is asking. An agent is refused, and that is recorded.
func asOperator(name action.Name, reason string, step func(*guard.Guard) (int, error)) (int, error) {
	if guard.TerminalActor() != guard.Operator {
		return refuseAgent(name, reason), nil
	}
	g, _ := guard.Inspect(guard.Config{Door: guard.DoorSubcommand, Actor: guard.Operator}) // a broken policy must not bar the way to mend it
	return step(g)
}

// refuseAgent explains and records that this subcommand is not an agent's to run, and returns the status.
func refuseAgent(name action.Name, reason string) int {
	g, _ := guard.Inspect(guard.Config{Door: guard.DoorSubcommand})
	finding := action.Finding{
		Action: name, Reason: reason, Command: "wardsh " + strings.Join(os.Args[1:], " "),
		Instead: "an operator runs this at a terminal of their own, outside any agent",
	}
	decision := g.Enforce(guard.Request{Command: finding.Command, Result: classify.Result{Findings: []action.Finding{finding}}})
	fmt.Fprint(os.Stderr, g.Refusal(decision, os.Stderr))
	return guard.ExitStopped
}

// prompt returns the operator's answer. It reads no further than that line.
func prompt(question string) string {
	fmt.Fprint(os.Stderr, question)
	var line []byte
	for {
		var c [1]byte
		if n, _ := os.Stdin.Read(c[:]); n == 0 || c[0] == '\n' || c[0] == '\r' {
			return strings.TrimSpace(string(line))
		}
		line = append(line, c[0])
	}
}

func confirm(question string) bool {
	answer := strings.ToLower(prompt(question))
	return answer == "y" || answer == "yes"
}

// foreground runs a program on the terminal, whose interrupts are then that program's alone.
func foreground(command *exec.Cmd) (status int, err error) {
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	if err := command.Start(); err != nil {
		return 0, err
	}
	go func() {
		for received := range signals {
			if received == syscall.SIGHUP || received == syscall.SIGTERM {
				_ = command.Process.Signal(received)
			}
		}
	}()
	err = command.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if wait, _ := exit.Sys().(syscall.WaitStatus); wait.Signaled() {
			return 128 + int(wait.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	return 0, err
}
