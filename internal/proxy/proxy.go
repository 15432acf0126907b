// Package proxy stands where the shell stands. It reads a shell's argv, has what
// is about to run judged, and leaves the running to the real shell.
//
// Text that is known beforehand (-c, a script file) is judged whole, and then this
// process becomes the shell. Otherwise wardsh stays between the caller and the
// shell: package feed serves commands that arrive on stdin, and package terminal
// those that are typed.
package proxy

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/term"

	"wardsh/internal/classify"
	"wardsh/internal/guard"
	"wardsh/internal/paths"
	"wardsh/internal/proxy/process"
	"wardsh/internal/watch"
)

const (
	exitUsage    = 2
	exitNotFound = 127
)

// launch is one call of wardsh as a shell.
type launch struct {
	call
	shell   realShell
	guard   *guard.Guard
	program process.Program
}

// Run does what a shell would do with argv. It returns, with the status to exit
// with, only if this process did not become the real shell.
func Run(argv []string) (status int, err error) {
	stayTraceable(argv)
	// The policy names the shell, and the shell's grammar names the door: a first reading goes by bash's.
	c := readArgv(argv, bash)
	config := c.config()
	g, err := guard.Open(config)
	if err != nil {
		return exitUsage, err
	}
	real, err := chooseShell(os.Getenv(paths.VarShell), g.Policy.Shell)
	if errors.Is(err, errNoShell) && config.Actor == guard.Operator {
		fmt.Fprintf(os.Stderr, "wardsh: %v; using the default shell\n", err)
		real, err = chooseShell("", "")
	}
	switch {
	case errors.Is(err, errNoShell):
		return exitNotFound, err
	case err != nil:
		return exitUsage, err
	}
	if real.family != bash {
		if c = readArgv(argv, real.family); c.config().Door != config.Door {
			config = c.config()
			if g, err = guard.Open(config); err != nil {
				return exitUsage, err
			}
		}
	}

	l := &launch{call: c, shell: real, guard: g, program: process.Program{Path: real.path, Argv: slices.Clone(argv), Env: environment()}}
	l.program.Argv[0] = real.argv0(argv[0])
	// sshd runs a remote command in a shell that has no dash, but is the first of a login all the same.
	if g.Policy.Watch && (c.login || c.command && os.Getenv("SSH_CONNECTION") != "" && os.Getenv("SHLVL") == "") {
		l.program.Starter = startWatched
	}
	switch {
	case c.exits || c.noExec && !c.interactive && config.Door != guard.DoorPrompt:
		return l.become()
	case config.Door == guard.DoorCommand:
		return l.runCommand()
	case config.Door == guard.DoorScript:
		return l.runScript()
	case config.Door == guard.DoorStdin:
		return l.runStdin()
	}
	return l.runInteractive()
}

// config says through which door the call's commands come, and from whom.
func (c *call) config() guard.Config {
	switch {
	case c.command:
		return guard.Config{Door: guard.DoorCommand}
	case !c.fromStdin && len(c.operands()) > 0 && !isStdin(c.operands()[0]):
		return guard.Config{Door: guard.DoorScript}
	case term.IsTerminal(0):
		return guard.Config{Door: guard.DoorPrompt, Actor: guard.TerminalActor()}
	}
	return guard.Config{Door: guard.DoorStdin}
}

// environment is wardsh's own, with the agent's marker added when there is no terminal.
func environment() []string {
	if os.Getenv(paths.VarAgent) == "" && !term.IsTerminal(0) && !term.IsTerminal(1) && !term.IsTerminal(2) {
		return process.WithVariable(os.Environ(), paths.VarAgent, "agent")
	}
	return os.Environ()
}

// scene is where the shell starts, with these as $0 and the positional parameters.
func (l *launch) scene(args []string) classify.Scene {
	scene := l.guard.Scene()
	scene.Dialect, scene.Args = l.shell.dialect(), args
	return scene
}

// become hands over to the shell for good.
func (l *launch) become() (int, error) {
	if l.program.Starter == nil {
		return guard.ExitStopped, l.program.Become()
	}
	ending, err := l.program.Run(os.Stdin)
	if err != nil {
		return guard.ExitStopped, err
	}
	return ending.Imitate(), nil
}

// startWatched starts a login shell under the watch, where there can be one.
func startWatched(cmd *exec.Cmd) error {
	if watch.Available() != nil {
		return cmd.Start() // `wardsh doctor` says why; a word here would break scp
	}
	return watch.Start(cmd, watch.Options{})
}
