package agent

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"wardsh/internal/paths"
)

// ErrNoProgram means that the agent is not installed.
var ErrNoProgram = errors.New("command not found")

// Launch is an agent's command with the guard added.
type Launch struct {
	Client *Client // nil for any other program, which only gets SHELL
	// Shell is the path of the real shell that wardsh will become.
	Shell string

	self          string
	program, args []string
	env           []string
	// finish holds what Finish has to do.
	finish []func() error
}

// NewLaunch recognises the agent that argv starts.
func NewLaunch(argv []string) *Launch {
	client, words := recognise(argv)
	return &Launch{Client: client, program: slices.Clone(argv[:words]), args: slices.Clone(argv[words:])}
}

// Name is the agent's name for the log.
func (l *Launch) Name() string {
	if l.Client != nil {
		return l.Client.Name
	}
	return filepath.Base(l.program[0])
}

// Hidden returns a client that an unknown program seems about to start, as in `timeout 60 claude`.
func (l *Launch) Hidden() *Client {
	for _, arg := range l.args {
		if client, _ := Named(filepath.Base(arg)); client != nil && l.Client == nil {
			return client
		}
	}
	return nil
}

// Command returns the guarded command, or the reason why the agent cannot be
// guarded. Call Finish afterwards in either case.
func (l *Launch) Command(env []string) (*exec.Cmd, error) {
	_, err := exec.LookPath(l.program[0])
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%q: %w", l.program[0], ErrNoProgram)
	} else if err != nil {
		return nil, err
	}
	if l.self, err = Self(); err != nil {
		return nil, err
	}
	l.env = slices.Clone(env)
	l.setenv("SHELL", l.self)
	if l.Client != nil {
		if err = l.refuseFlags(); err == nil {
			err = l.Client.launch(l)
		}
		if err != nil {
			return nil, fmt.Errorf("%s was not started, as it would not be fully guarded: %w", l.Client.Title, err)
		}
	}
	argv := slices.Concat(l.program, l.args)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = l.env, os.Stdin, os.Stdout, os.Stderr
	return cmd, nil
}

// Finish removes what the run needed. It fails if the agent was ended for being unguarded.
func (l *Launch) Finish() (err error) {
	for _, finish := range l.finish {
		err = errors.Join(err, finish())
	}
	return err
}

func (l *Launch) removeAtEnd(path string) {
	l.finish = append(l.finish, func() error { return os.RemoveAll(path) })
}

func (l *Launch) refuseFlags() error {
	for i, arg := range l.options() {
		flag, value, _ := strings.Cut(arg, "=")
		if (i == 0 || strings.HasPrefix(flag, "-")) && value != "false" && slices.Contains(l.Client.unguardable, flag) {
			return fmt.Errorf("with %s its tools do not reach wardsh's hook; leave that out", flag)
		}
	}
	return nil
}

// options returns the arguments before any "--".
func (l *Launch) options() []string {
	if end := slices.Index(l.args, "--"); end >= 0 {
		return l.args[:end]
	}
	return l.args
}

// values returns what the arguments give to an option with these spellings.
func (l *Launch) values(spellings ...string) []string {
	values, _ := l.split(spellings...)
	return values
}

// split parts the arguments into the values of one option, and the rest.
func (l *Launch) split(spellings ...string) (values, rest []string) {
	options := l.options()
	for i := 0; i < len(options); i++ {
		arg := options[i]
		switch flag, value, attached := strings.Cut(arg, "="); {
		case slices.Contains(spellings, arg) && i+1 < len(options):
			i++
			values = append(values, options[i])
		case attached && slices.Contains(spellings, flag):
			values = append(values, value)
		case len(arg) > 2 && slices.Contains(spellings, arg[:2]):
			values = append(values, arg[2:])
		default:
			rest = append(rest, arg)
		}
	}
	return values, append(rest, l.args[len(options):]...)
}

func (l *Launch) getenv(name string) string {
	for _, pair := range slices.Backward(l.env) {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return ""
}

func (l *Launch) setenv(name, value string) {
	l.env = slices.DeleteFunc(l.env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	l.env = append(l.env, name+"="+value)
}

// steering returns the variables that steer wardsh as they are now, empty if
// unset, so that a project's configuration can be kept from changing them.
func (l *Launch) steering() map[string]string {
	variables := map[string]string{paths.VarException: "", paths.VarPolicy: "", paths.VarShell: ""}
	for _, pair := range l.env {
		if name, value, _ := strings.Cut(pair, "="); name == paths.VarException || strings.HasPrefix(name, paths.VarPrefix) {
			variables[name] = value
		}
	}
	return variables
}

// supportDir makes the folder for the files that a client loads from wardsh. It is
// in wardsh's state, which agents may not change, and each installed wardsh has its own.
func (l *Launch) supportDir() (string, error) {
	state := paths.State()
	if state == "" {
		return "", errors.New("neither HOME nor XDG_STATE_HOME is set, so there is no place for wardsh's files")
	}
	hash := fnv.New32a()
	hash.Write([]byte(l.self))
	dir := filepath.Join(state, "agents", fmt.Sprintf("%08x", hash.Sum32()))
	return dir, os.MkdirAll(dir, 0o700)
}
