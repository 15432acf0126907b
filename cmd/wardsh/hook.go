package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"wardsh/internal/agent"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name: "hook", usage: "opencode|claude|codex|gemini",
		summary: "Judge one tool call on stdin, for an agent's client.",
		define:  func(*pflag.FlagSet) func([]string) (int, error) { return runHook },
	})
}

// runHook's errors exit with exitUsage, which a client takes for a denial.
func runHook(operands []string) (int, error) {
	if len(operands) != 1 {
		return 0, errors.New("name one agent: opencode, claude, codex or gemini")
	}
	client, err := agent.Named(operands[0])
	if err != nil {
		return 0, err
	}
	answer := client.Hook(os.Stdin)
	if len(answer.Stdout) > 0 {
		if _, err := os.Stdout.Write(answer.Stdout); err != nil {
			return 0, err
		}
	}
	if answer.Stderr != "" {
		fmt.Fprint(os.Stderr, answer.Stderr)
	}
	return answer.Status, nil
}
