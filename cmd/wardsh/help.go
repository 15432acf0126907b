package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/pflag"
)

// version is set by the Makefile.
var version = "devel"

func init() {
	subcommands = append(subcommands,
		subcommand{name: "help", summary: "Show this text.", define: printing(printHelp)},
		subcommand{name: "version", summary: "Show the version.", define: printing(func() {
			fmt.Printf("wardsh %s %s/%s\n", version, runtime.GOOS, runtime.GOARCH)
		})},
	)
}

func printing(show func()) func(*pflag.FlagSet) func([]string) (int, error) {
	return func(*pflag.FlagSet) func([]string) (int, error) {
		return func([]string) (int, error) {
			show()
			return 0, nil
		}
	}
}

func printHelp() {
	fmt.Print(`wardsh judges each command before the real shell runs it.

As a shell:
  wardsh                          interactive
  wardsh [flags] -c TEXT [ARG...] judge TEXT, then become the real shell
  wardsh [flags] FILE [ARG...]    the same for a script; with no FILE, for stdin

Subcommands:
`)
	for _, command := range subcommands {
		if command.summary != "" {
			fmt.Printf("  %-10s %s\n", command.name, command.summary)
		}
	}
	fmt.Print("\nRun `wardsh SUBCOMMAND --help` for its flags, or `man wardsh`.\n")
}
