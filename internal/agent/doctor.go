package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"wardsh/internal/guard"
	"wardsh/internal/paths"
	"wardsh/internal/plain"
)

// Health is the outcome of a check.
type Health string

// The outcomes. Off is a guard that was not asked for, and Broken one that does not do what it should.
const (
	Working Health = "ok"
	Off     Health = "off"
	Broken  Health = "BROKEN"
)

// Check is one line of a diagnosis.
type Check struct {
	Subject string
	Health  Health
	Detail  string // for anything but Working, it says how to mend that
}

// NotJudged names what reaches past every door.
const NotJudged = `Not judged: the tools of MCP servers and of plugins, web fetches, files that you attach to a prompt,
what an agent types into a program that is already running, and what a daemon or another machine does
on its behalf. The watch, where it is on, still sees what local programs run and write.`

// probeTaboo is blocked, and harmless if it is not: there is no such program, and no such disk.
const probeTaboo = "/nonexistent/mkfs.ext4 /dev/sd-doctor-probe"

// probe returns a command that is ended, with its children, when it takes too long or is cancelled.
func probe(program string, args ...string) (*exec.Cmd, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd, cancel
}

// runProbe returns what argv prints, and its status. It keeps the probe out of the audit log.
func runProbe(stdin string, argv ...string) (output string, status int) {
	state, err := os.MkdirTemp("", "doctor")
	if err != nil {
		return err.Error(), -1
	}
	defer os.RemoveAll(state)
	cmd, cancel := probe(argv[0], argv[1:]...)
	defer cancel()
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), append(os.Environ(), "XDG_STATE_HOME="+state, paths.VarException+"=")
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		return err.Error(), -1
	}
	return strings.TrimSpace(string(printed)), cmd.ProcessState.ExitCode()
}

func outcome(subject string, err error, working string) Check {
	if err != nil {
		return Check{subject, Broken, err.Error()}
	}
	return Check{subject, Working, working}
}

// Diagnose probes wardsh as a shell, and as this account's login shell.
func (l Login) Diagnose() []Check {
	checks := []Check{outcome("shell", probeShell(l.Self), "runs a harmless command, and stops a taboo")}
	switch current, err := l.Current(); {
	case err != nil:
		return append(checks, Check{"login shell", Off, err.Error()})
	case !l.isWardsh(current):
		return append(checks, Check{"login shell", Off, "it is " + current + "; `wardsh setup login` changes that"})
	default:
		return append(checks, outcome("login shell", probeShell(current), "it is "+current))
	}
}

func probeShell(shell string) error {
	if output, status := runProbe("", shell, "-c", "true"); status != 0 {
		return fmt.Errorf("`%s -c true` fails: %s", shell, output)
	}
	if output, status := runProbe("", shell, "-c", probeTaboo); status != guard.ExitStopped {
		return fmt.Errorf("%s does not stop a taboo (%s); install wardsh again", shell, plain.Clip(output, 200))
	}
	return nil
}

// Diagnose probes the client under `wardsh run`, and when it is started directly.
// It returns nothing if the client is not installed.
func (c *Client) Diagnose(self string) []Check {
	program, err := exec.LookPath(c.Name)
	if err != nil {
		return nil
	}
	hookErr := c.probeHook(self)
	wrapped := outcome("wardsh run -- "+c.Name, errors.Join(hookErr, c.probeRun(program, self)), "its hook stops a taboo")

	subject, mend := c.Name+", started directly", "run `wardsh setup "+c.Name+"`"
	installed, err := c.Setup(self, true)
	if err != nil {
		return []Check{wrapped, {subject, Broken, err.Error()}}
	}
	if len(installed) == 0 {
		return []Check{wrapped, {subject, Off, "not guarded; " + mend}}
	}
	if missing, _ := c.Setup(self, false); len(missing) > 0 {
		return []Check{wrapped, {subject, Broken, "its set-up is incomplete, or is another wardsh's; " + mend}}
	}
	return []Check{wrapped, outcome(subject, errors.Join(hookErr, c.verify(program, self)), "set up, and its hook stops a taboo")}
}

// probeRun prepares a run, and asks the client what it makes of that, if it can tell.
func (c *Client) probeRun(program, self string) error {
	launch := NewLaunch([]string{program})
	cmd, err := launch.Command(os.Environ())
	if err == nil && c.Name == openCode.Name {
		err = probeOpenCode(program, self, cmd.Env)
	}
	return errors.Join(err, launch.Finish())
}

// probeHook calls the hook as the client would.
func (c *Client) probeHook(self string) error {
	shellTool := c.tools[slices.IndexFunc(c.tools, func(spec toolSpec) bool { return spec.kind == runs })]
	dir, _ := filepath.Abs(".")
	call := func(command string) (string, int) {
		input := fmt.Sprintf(`{"cwd":%s,"tool_name":%q,"tool_input":{%q:%q}}`, encode(dir), shellTool.name, shellTool.text, command)
		return runProbe(input, "/bin/sh", "-c", hookCommand(self, c.Name))
	}
	if output, status := call("true"); status != 0 || output != "" {
		return fmt.Errorf("its hook stops a harmless command: %s", output)
	}
	if output, _ := call(probeTaboo); !strings.Contains(output, "wardsh: blocked") {
		return errors.New("its hook does not stop a taboo; install wardsh again")
	}
	return nil
}
