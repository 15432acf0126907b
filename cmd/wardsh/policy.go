package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"wardsh/internal/action"
	"wardsh/internal/guard"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name:    "policy",
		usage:   "show | edit [FILE] | verify [--against REV] [FILE...] | review",
		summary: "Show, edit, verify or review the policy.",
		define:  definePolicy,
	})
}

func definePolicy(flags *pflag.FlagSet) func([]string) (int, error) {
	against := flags.String("against", "", "with verify: fail if a block that FILE had at git revision `REV` is gone")
	return func(operands []string) (int, error) {
		verb, files := "show", operands
		if len(operands) > 0 {
			verb, files = operands[0], operands[1:]
		}
		switch {
		case flags.Changed("against") && (verb != "verify" || len(files) == 0 || *against == ""):
			return 0, errors.New("usage: wardsh policy verify --against REV FILE")
		case verb == "verify":
			return verifyPolicy(files, *against)
		case verb == "edit" && len(files) <= 1:
			return asOperator(action.GuardOperator, "changes wardsh's policy", func(g *guard.Guard) (int, error) { return editPolicy(g, files) })
		case verb == "show" && len(files) == 0:
			return showPolicy()
		case verb == "review" && len(files) == 0:
			return reviewPolicy()
		}
		return 0, errors.New("usage: wardsh policy show | edit [FILE] | verify [--against REV] [FILE...] | review")
	}
}

// inspect returns a guard with the sound layers, and what is wrong with the others.
func inspect() (*guard.Guard, error) { return guard.Inspect(guard.Config{Door: guard.DoorCheck}) }

// printLine prints one line, in which the arguments are only text.
func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, strings.TrimRight(plain.Line(fmt.Sprintf(format, args...)), " "))
}

func showPolicy() (int, error) {
	g, broken := inspect()
	out := bufio.NewWriter(os.Stdout)
	for _, file := range append([]*policy.File{policy.Builtin()}, g.Policy.Files...) {
		for _, setting := range file.Settings() {
			printLine(out, "%-13s %-44s %s %s", setting.Key, setting.Value, file.Layer, file.Path)
		}
		for _, note := range g.Policy.Idle(file) {
			printLine(out, "note: %s: %s", file.Path, note)
		}
	}
	for _, path := range g.Policy.Foreign {
		printLine(out, "note: %s is ignored: it belongs to neither you nor root", path)
	}
	for _, prefix := range guard.RunLifts() {
		printLine(out, "%-13s %-44s %s", "allow", prefix, "this run")
	}
	if host := g.Exception(); host != "" {
		printLine(out, "%-13s %-44s %s", "exception", host, "this session")
	}
	return 0, errors.Join(out.Flush(), broken)
}
