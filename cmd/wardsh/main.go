// Wardsh is a login-shell replacement that judges each command before the real
// shell runs it, and prints the reason instead of running a taboo.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// exitUsage is the status for a usage, policy or syntax error.
const exitUsage = 2

// A subcommand is one of wardsh's own modes. Any other argv is a shell's.
type subcommand struct {
	name    string
	usage   string // what follows the name
	summary string
	// define declares the flags, and returns the function that runs with the operands.
	define func(flags *pflag.FlagSet) func(operands []string) (status int, err error)
}

// subcommands is filled by the file of each.
var subcommands []subcommand

func main() { os.Exit(dispatch(os.Args)) }

func dispatch(argv []string) int {
	if len(argv) > 1 && !strings.HasPrefix(argv[0], "-") {
		name := argv[1]
		if name == "--help" || name == "--version" {
			name = name[2:]
		}
		for _, command := range subcommands {
			if command.name == name {
				return command.run(argv[2:])
			}
		}
	}
	return runShell(argv)
}

func (s subcommand) run(args []string) int {
	flags := pflag.NewFlagSet(s.name, pflag.ContinueOnError)
	flags.Usage = func() {}
	run := s.define(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Printf("usage: wardsh %s %s\n\n%s\n\n%s", s.name, s.usage, s.summary, strings.ReplaceAll(flags.FlagUsages(), "[=true|false]", "             "))
		return 0
	case err != nil:
		return fail(fmt.Errorf("%w\nusage: wardsh %s %s", err, s.name, s.usage))
	}
	status, err := run(flags.Args())
	if err != nil {
		return max(status, fail(err))
	}
	return status
}

// fail reports err, and returns the status for it.
func fail(err error) int {
	fmt.Fprintln(os.Stderr, "wardsh:", err)
	return exitUsage
}
