//go:build !linux

package watch

import (
	"errors"
	"os/exec"

	"github.com/spf13/pflag"
)

// Available says why there is no watch on this system.
func Available() error { return errors.New("it needs seccomp, which only Linux has") }

// Start fails, and leaves the command as it was.
func Start(*exec.Cmd, Options) error { return Available() }

// Define is the hidden subcommand, which only fails.
func Define(*pflag.FlagSet) func([]string) (int, error) {
	return func([]string) (int, error) { return 0, Available() }
}
