package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/pflag"

	"wardsh/internal/guard"
	"wardsh/internal/review"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name:    "attest",
		summary: "Run the site's test command, and note a pass for this tree.",
		define:  func(*pflag.FlagSet) func([]string) (int, error) { return attest },
	})
}

func attest(operands []string) (int, error) {
	if len(operands) > 0 {
		return 0, errors.New("attest takes no arguments: it runs the policy's deploy_test")
	}
	g, err := guard.Open(guard.Config{Door: guard.DoorCheck})
	if err != nil {
		return 0, err
	}
	command := g.Policy.Site.DeployTest
	if command == "" {
		return 0, errors.New(`there is no test to attest: the system's or the user's policy sets no deploy_test (such as deploy_test = "make test")`)
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	var failed *exec.ExitError
	tree, err := review.Attest(g.Scene().Dir, command, func(top string) error {
		fmt.Fprintf(os.Stderr, "wardsh: running %q in %q\n", command, top)
		test := exec.Command(self, "-c", "--", command)
		test.Dir, test.Stdin, test.Stdout, test.Stderr = top, os.Stdin, os.Stdout, os.Stderr
		err := test.Run()
		errors.As(err, &failed)
		return err
	})
	if failed != nil {
		fmt.Fprintf(os.Stderr, "wardsh: %q failed (%v); no pass was noted\n", command, err)
		return max(1, failed.ExitCode()), nil
	}
	if err != nil {
		return 0, err
	}
	fmt.Printf("wardsh: %q passed on tree %.12s\n", command, tree)
	return 0, nil
}
