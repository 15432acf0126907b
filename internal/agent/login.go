package agent

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/creack/pty"

	"wardsh/internal/paths"
	"wardsh/internal/plain"
)

// Login makes wardsh this account's login shell.
type Login struct {
	Self   string
	Shells string // the file that lists the permitted shells
	Chsh   string
	// Current returns the account's login shell.
	Current func() (string, error)
}

// SystemLogin returns the Login of this machine.
func SystemLogin(self string) Login {
	return Login{Self: self, Shells: "/etc/shells", Chsh: "chsh", Current: loginShell}
}

// loginShell asks the system, as an account need not be in /etc/passwd.
func loginShell() (string, error) {
	argv := []string{"getent", "passwd", strconv.Itoa(os.Getuid())}
	if runtime.GOOS == "darwin" {
		argv = []string{"id", "-P"}
	}
	entry, err := exec.Command(argv[0], argv[1:]...).Output()
	if err != nil {
		return "", fmt.Errorf("cannot look up this account with `%s`: %w", strings.Join(argv, " "), err)
	}
	fields := strings.Split(strings.TrimSpace(string(entry)), ":")
	return cmp.Or(fields[len(fields)-1], "/bin/sh"), nil
}

// What an undo needs is noted in these files of wardsh's state.
const (
	noteFormerShell = "former-login-shell"
	noteListed      = "listed-in-shells"
)

func note(name string) string { return filepath.Join(paths.State(), name) }

// Setup returns the changes that make wardsh the login shell, or with undo, bring the former one back.
func (l Login) Setup(undo bool) ([]Change, error) {
	if paths.State() == "" {
		return nil, errors.New("HOME is not set")
	}
	current, err := l.Current()
	if err != nil {
		return nil, err
	}
	shells, err := readFile(l.Shells)
	if err != nil {
		return nil, err
	}
	if undo {
		return l.undo(current, shells), nil
	}

	var changes []Change
	if !slices.Contains(strings.Fields(shells), l.Self) {
		listed := l.Self + "\n"
		if shells != "" && !strings.HasSuffix(shells, "\n") {
			listed = "\n" + listed
		}
		changes = append(changes, Change{describe(l.Shells, shells, shells+listed), func() error {
			return errors.Join(replaceFile(note(noteListed), l.Self), l.writeShells(shells+listed))
		}})
	}
	if current != l.Self {
		changes = append(changes, l.changeShell(current, l.Self, func() error {
			if l.isWardsh(current) {
				return nil
			}
			return replaceFile(note(noteFormerShell), current)
		}))
	}
	if len(changes) > 0 {
		if err := tryLogin(l.Self); err != nil {
			return nil, fmt.Errorf("a trial login failed, so nothing was changed: %w", err)
		}
	}
	return changes, nil
}

func (l Login) undo(current, shells string) (changes []Change) {
	if l.isWardsh(current) {
		former, _ := readFile(note(noteFormerShell))
		candidates := []string{former, "/bin/bash", "/bin/sh"}
		usable := slices.IndexFunc(candidates, func(shell string) bool { _, err := exec.LookPath(shell); return err == nil })
		changes = append(changes, l.changeShell(current, candidates[max(usable, 0)], func() error { return nil }))
	}
	// A line that a package added is the package's to remove.
	if listed, _ := readFile(note(noteListed)); slices.Contains(strings.Fields(shells), listed) && !sharedLoginShell(listed, current) {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(shells)), func(line string) bool { return strings.TrimSpace(line) == listed })
		rest := strings.Join(lines, "")
		changes = append(changes, Change{describe(l.Shells, shells, rest), func() error {
			if err := l.writeShells(rest); err != nil {
				return err
			}
			return os.Remove(note(noteListed))
		}})
	}
	return changes
}

// sharedLoginShell reports whether another local account has this shell, given our own.
func sharedLoginShell(shell, own string) bool {
	accounts, _ := readFile("/etc/passwd")
	users := strings.Count(accounts, ":"+shell+"\n")
	return users > 1 || users == 1 && own != shell
}

func (l Login) isWardsh(shell string) bool {
	return sameFile(shell, l.Self) || filepath.Base(shell) == "wardsh"
}

func (l Login) changeShell(from, to string, prepare func() error) Change {
	description := fmt.Sprintf("Change the login shell from %s to %s, with chsh\n", plain.Line(from), plain.Line(to))
	return Change{description, func() error {
		if err := prepare(); err != nil {
			return err
		}
		chsh := exec.Command(l.Chsh, "-s", to)
		chsh.Stdin, chsh.Stdout, chsh.Stderr = os.Stdin, os.Stdout, os.Stderr
		if err := chsh.Run(); err != nil {
			return fmt.Errorf("`chsh -s %s` failed: %w", quote(to), err)
		}
		return nil
	}}
}

// writeShells replaces the list of shells, through sudo if it must.
func (l Login) writeShells(text string) error {
	err := replaceFile(l.Shells, text)
	if !errors.Is(err, os.ErrPermission) {
		return err
	}
	tee := exec.Command("sudo", "tee", l.Shells)
	tee.Stdin, tee.Stderr = strings.NewReader(text), os.Stderr
	if err := tee.Run(); err != nil {
		return fmt.Errorf("cannot change %s through sudo (%w); have root make that change, and try again", l.Shells, err)
	}
	return nil
}

// tryLogin starts shell as sshd and login would: with a command, and on a terminal.
func tryLogin(shell string) error {
	const command, answer = `echo "login"-works`, "login-works"
	start := func(args ...string) (*exec.Cmd, func()) {
		cmd, cancel := probe(shell, args...)
		cmd.Args[0], cmd.Dir, cmd.Env = "-"+filepath.Base(shell), os.Getenv("HOME"), []string{"SHELL=" + shell, "TERM=dumb", "PATH=/usr/bin:/bin"}
		for _, name := range []string{"HOME", "USER", "LOGNAME"} {
			cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
		}
		return cmd, cancel
	}
	cmd, cancel := start("-c", command)
	defer cancel()
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), answer) {
		return fmt.Errorf("with -c, it printed %q", plain.Clip(string(output), 400))
	}

	cmd, cancel = start()
	defer cancel()
	terminal, err := pty.StartWithAttrs(cmd, &pty.Winsize{Rows: 24, Cols: 80}, &syscall.SysProcAttr{Setsid: true, Setctty: true})
	if err != nil {
		return err
	}
	defer func() { terminal.Close(); cancel(); _ = cmd.Wait() }()
	fmt.Fprint(terminal, " "+command+"; unset HISTFILE; exit\n")
	var screen strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(terminal, &screen)); lines.Scan(); {
		if strings.Contains(lines.Text(), answer) {
			return nil
		}
	}
	return fmt.Errorf("on a terminal, it printed %q", plain.Clip(screen.String(), 400))
}
