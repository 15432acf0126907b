package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/pflag"

	"wardsh/internal/agent"
	"wardsh/internal/guard"
	"wardsh/internal/proxy"
	"wardsh/internal/proxy/process"
	"wardsh/internal/watch"
)

// exitNotFound is a shell's status for a program that is not there.
const exitNotFound = 127

func init() {
	subcommands = append(subcommands, subcommand{
		name: "run", usage: "[flags] -- AGENT [ARG...]",
		summary: "Start an agent, with its shell, file tools and subagents guarded.",
		define: func(flags *pflag.FlagSet) func([]string) (int, error) {
			var options runOptions
			flags.SetInterspersed(false)
			flags.StringArrayVar(&options.allow, "allow", nil, "for this run, lift the asks whose action starts with `PREFIX`; may be repeated")
			flags.BoolVar(&options.sudo, "sudo", false, "gain root only to start the watch, so that sudo works under it")
			flags.BoolVar(&options.noWatch, "no-watch", false, "do not watch what programs run and write")
			return options.run
		},
	})
}

type runOptions struct {
	allow         []string
	sudo, noWatch bool
}

func (o *runOptions) run(argv []string) (int, error) {
	if len(argv) == 0 {
		return 0, errors.New("name the agent to start, as in `wardsh run -- opencode`")
	}
	if o.sudo && o.noWatch {
		return 0, errors.New("--sudo serves only the watch, so it cannot go with --no-watch")
	}
	launch := agent.NewLaunch(argv)
	g, err := guard.Open(guard.Config{Door: guard.DoorSubcommand, Agent: launch.Name()})
	if err != nil {
		return 0, err
	}
	if launch.Shell, err = proxy.RealShell(g.Policy.Shell); err != nil {
		return 0, err
	}
	env, runID, err := g.RunEnv(o.allow)
	if err != nil {
		return 0, err
	}

	var ending process.Ending
	cmd, err := launch.Command(append(os.Environ(), env...))
	if err == nil {
		if client := launch.Hidden(); client != nil {
			fmt.Fprintf(os.Stderr, "wardsh: if this starts %s, its hooks are not set; name %s right after `--`\n", client.Title, client.Name)
		}
		ending, err = agent.Supervise(cmd, func() error { return o.start(cmd, launch.Name()) })
	}
	err = errors.Join(err, launch.Finish())
	fmt.Fprint(os.Stderr, guard.RunSummary(runID))
	switch {
	case errors.Is(err, agent.ErrNoProgram):
		return exitNotFound, err
	case err != nil:
		return guard.ExitStopped, err
	}
	return ending.Imitate(), nil
}

// start starts cmd under the watch, or says that the watch is off.
func (o *runOptions) start(cmd *exec.Cmd, name string) error {
	if o.noWatch {
		return cmd.Start()
	}
	if !o.sudo { // root may be able to watch where this user cannot
		if err := watch.Available(); err != nil {
			fmt.Fprintf(os.Stderr, "wardsh: the watch is off, as %v; commands and tool calls are still judged\n", err)
			return cmd.Start()
		}
	}
	if err := watch.Start(cmd, watch.Options{Sudo: o.sudo, Agent: name}); err != nil {
		return fmt.Errorf("cannot start the watch (--no-watch does without): %w", err)
	}
	return nil
}
