package watch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"

	"wardsh/internal/guard"
)

// Start starts cmd under the watch; under an outer watch, it just starts cmd. The caller
// waits for cmd and signals cmd.Process as usual. If the watch is not Available, Start
// returns that error and leaves cmd as it was. Should the watch fail later in its
// set-up, the command does not run: the process says why and exits with 126.
//
// The policy and the exception are those of cmd's folder and environment.
func Start(cmd *exec.Cmd, options Options) error {
	if cmd.Err != nil || watched() {
		return cmd.Start()
	}
	if err := available(options.Sudo); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	p := plan{Options: options, self: self, command: append([]string{cmd.Path}, cmd.Args...)}
	if len(cmd.Args) == 0 {
		p.command = append(p.command, cmd.Path)
	}
	p.operator = options.Agent == "" && guard.TerminalActor() == guard.Operator

	defer func(path string, args []string) { cmd.Path, cmd.Args = path, args }(cmd.Path, cmd.Args)
	cmd.Path, cmd.Args = self, p.argv(roleStart)
	return cmd.Start()
}

// A role is the part that one process plays in setting up the watch.
type role string

const (
	roleStart     role = "start" // picks one of the others
	roleRelay     role = "relay"
	roleLaunch    role = "launch"
	roleSupervise role = "supervise"
)

// plan is what each process passes on to the next, as arguments.
type plan struct {
	Options
	operator bool // the command is an operator's login shell
	relay    int  // after sudo, the relay's pid
	// link is a socket to the relay, and control one between launcher and supervisor; 0 for none.
	link, control int

	self    string   // wardsh's own file
	command []string // the file to run, then its argv
}

func (p plan) argv(next role) []string {
	return append([]string{
		p.self, Subcommand, "--role=" + string(next), "--agent=" + p.Agent,
		"--sudo=" + strconv.FormatBool(p.Sudo), "--operator=" + strconv.FormatBool(p.operator),
		"--relay=" + strconv.Itoa(p.relay), "--link=" + strconv.Itoa(p.link), "--control=" + strconv.Itoa(p.control), "--",
	}, p.command...)
}

// Define declares the flags of the hidden subcommand, and returns the function that runs it.
func Define(flags *pflag.FlagSet) func(operands []string) (status int, err error) {
	var p plan
	part := flags.String("role", string(roleStart), "the part to play")
	flags.StringVar(&p.Agent, "agent", "", "the agent's name")
	flags.BoolVar(&p.Sudo, "sudo", false, "gain root to install the filter")
	flags.BoolVar(&p.operator, "operator", false, "the command is an operator's shell")
	flags.IntVar(&p.relay, "relay", 0, "the relay's pid")
	flags.IntVar(&p.link, "link", 0, "the socket to the relay")
	flags.IntVar(&p.control, "control", 0, "the socket between launcher and supervisor")
	return func(operands []string) (status int, err error) {
		p.command = operands
		if p.self, err = os.Executable(); err == nil {
			status, err = p.play(role(*part))
		}
		if err != nil && status == 0 {
			return guard.ExitStopped, fmt.Errorf("cannot start the watch: %w", err)
		}
		return status, err
	}
}

func (p plan) play(part role) (int, error) {
	if part == roleSupervise && p.control != 0 {
		p.supervise()
		return 0, nil
	}
	if len(p.command) < 2 {
		return 0, errors.New("no command: use `wardsh run`")
	}
	switch part {
	case roleStart:
		p.Sudo = p.Sudo && os.Geteuid() != 0
		switch {
		case watched():
			return p.become()
		case p.Sudo, ptraceScope() > 0 && !capable(unix.CAP_SYS_PTRACE):
			return p.standIn()
		}
		return p.launch()
	case roleRelay:
		return p.standIn()
	case roleLaunch:
		return p.launch()
	case roleSupervise:
		return 0, p.superviseAsAncestor()
	}
	return 0, fmt.Errorf("unknown role %q", part)
}

// socketPair returns two connected sockets, of which children inherit the second.
// It goes under its own number, so that it displaces no file that the command should inherit.
func socketPair() (ours, theirs int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET, 0)
	if err != nil {
		return 0, 0, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(pair[0])
	return pair[0], pair[1], nil
}
