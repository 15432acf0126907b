package proxy_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"wardsh/internal/proxy/ptytest"
	"wardsh/internal/testbin"
)

// Through links, the test binary also stands in for ssh, docker, su and database clients.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "ssh", "docker", "kubectl", "su", "sudo":
		relayToShell()
	case "psql":
		playClient("shop=# ")
	case "mysql":
		playClient("mysql> ")
	case "redis-cli", "mongosh":
		playClient("prod> ")
	default:
		testbin.Main(m)
	}
}

// relayToShell is a local shell that can only be seen through a relay, which delays its output by $LAG.
func relayToShell() {
	shell := exec.Command("/bin/sh", "-c", "exec ${FAR_SHELL:-bash}")
	if !term.IsTerminal(0) {
		shell.Stdin, shell.Stdout, shell.Stderr = io.MultiReader(os.Stdin), os.Stdout, os.Stderr
		_ = shell.Run()
		return
	}
	size, _ := pty.GetsizeFull(os.Stdin)
	shell.Env = append(os.Environ(), "PROMPT_TEXT="+farPrompt)
	far, err := pty.StartWithSize(shell, size)
	if err != nil {
		panic(err)
	}
	modes, _ := term.MakeRaw(0)
	defer func() { _ = term.Restore(0, modes) }()
	go func() { _, _ = io.Copy(far, os.Stdin) }()
	lag, _ := time.ParseDuration(os.Getenv("LAG"))
	for buffer := make([]byte, 1<<16); ; {
		n, err := far.Read(buffer)
		if err != nil {
			return
		}
		time.Sleep(lag)
		os.Stdout.Write(buffer[:n])
	}
}

// playClient notes the lines that reach it in ~/received.
func playClient(prompt string) {
	received, _ := os.Create(filepath.Join(os.Getenv("HOME"), "received"))
	fmt.Print(prompt)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan() && lines.Text() != "quit"; fmt.Print(prompt) {
		fmt.Fprintln(received, lines.Text())
	}
}

const (
	prompt    = "me@near$ "
	farPrompt = "me@far$ "
	blocked   = "wardsh: blocked"
)

// home is a scratch HOME, with a stand-in for a taboo.
type home struct {
	t     *testing.T
	dir   string
	env   []string
	taboo testbin.StandIn
}

func newHome(t *testing.T, shell string) *home {
	t.Helper()
	if _, err := exec.LookPath(shell); err != nil {
		t.Skip(err)
	}
	dir, err := os.MkdirTemp("", "h") // short, so that lines wrap only where a test means them to
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	h := &home{t: t, dir: dir, taboo: testbin.StandIn{Path: dir + "/poweroff"}}
	h.env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "TERM=xterm", "LANG=C.UTF-8", "NO_COLOR=1", "WARDSH_SHELL=" + shell, "TMPDIR=" + dir}
	for _, name := range []string{"poweroff", "reboot"} {
		if err := os.Rename(testbin.NewStandIn(t, name).Path, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	self, _ := os.Executable()
	for _, name := range strings.Fields("ssh docker kubectl su sudo psql mysql redis-cli mongosh") {
		if err := os.Symlink(self, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	setPrompt := "PS1=${PROMPT_TEXT:-'" + prompt + "'}\n"
	h.write(".bashrc", setPrompt)
	h.write(".bash_profile", ". ~/.bashrc\n")
	h.write(".shrc", setPrompt)
	h.write(".zshenv", "unsetopt global_rcs\n")
	h.write(".zshrc", setPrompt+"bindkey -e; HISTSIZE=99\n")
	h.env = append(h.env, "ENV="+dir+"/.shrc")
	return h
}

// expand replaces TABOO by the stand-in's path, and @/ by the home's.
func (h *home) expand(text string) string {
	return strings.NewReplacer("TABOO", h.taboo.Path, "@/", h.dir+"/").Replace(text)
}

// write appends to a file in the home.
func (h *home) write(name, text string) {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		h.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(h.read(name)+h.expand(text)), 0o644); err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(h.dir, name))
	return string(text)
}

func (h *home) log() string { return h.read(".local/state/wardsh/audit.jsonl") }

func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, h.expand(arg))
	}
	cmd.Dir, cmd.Env = h.dir, h.env
	return cmd
}

// user is somebody at a terminal.
type user struct {
	*home
	*ptytest.Terminal
}

func (h *home) open(args ...string) user {
	return user{h, ptytest.Start(h.t, h.command(testbin.Path, args...))}
}

// play acts out a script. A step that starts with < waits for that text, and one with ? for that file; any other is typed.
// "<$" waits for the prompt, "<far" for the far shell's, and "<stop" for a refusal.
func (u user) play(steps ...string) {
	u.t.Helper()
	for _, step := range steps {
		switch text, isWait := strings.CutPrefix(u.expand(step), "<"); {
		case strings.HasPrefix(step, "?"):
			u.Await(step, func() bool { return u.read(step[1:]) != "" })
		case !isWait:
			u.Send(text)
		case text == "$":
			u.Expect("\n", prompt)
		case text == "far":
			u.Expect("\n", farPrompt)
		case text == "stop":
			u.Expect(blocked)
		default:
			u.Expect(text)
		}
	}
}

// finish checks that the shell lives on, that the taboo never ran, and that there were so many refusals.
func (u user) finish(refusals int) {
	u.t.Helper()
	u.play("echo al''ive\r", "<alive")
	if got := strings.Count(u.Output(), blocked); u.taboo.Ran() || got != refusals {
		u.t.Errorf("taboo ran: %v; %d refusals, want %d; the terminal:\n%q", u.taboo.Ran(), got, refusals, u.Output())
	}
}

// story is a session at a terminal. It starts at the first prompt.
type story struct {
	name   string
	shells string // by default, bash and zsh
	needs  string // a program without which it is skipped
	rc     string
	env    []string
	steps  []string
	// files holds what files of the home must hold in the end, and unlogged what the log must not.
	files    map[string]string
	unlogged string
}

func runStories(t *testing.T, stories []story) {
	t.Parallel()
	for _, s := range stories {
		if s.shells == "" {
			s.shells = "bash zsh"
		}
		for shell := range strings.FieldsSeq(s.shells) {
			t.Run(s.name+"/"+shell, func(t *testing.T) {
				t.Parallel()
				if _, err := exec.LookPath(s.needs); s.needs != "" && err != nil {
					t.Skip(err)
				}
				s.run(newHome(t, shell), shell)
			})
		}
	}
}

func (s story) run(h *home, shell string) {
	h.write("."+shell+"rc", s.rc+"\n")
	for _, pair := range s.env {
		h.env = append(h.env, h.expand(pair))
	}
	u := h.open()
	u.Expect(prompt)
	u.play(s.steps...)
	refusals := 0
	for _, step := range s.steps {
		if step == "<stop" {
			refusals++
		}
	}
	u.finish(refusals)
	if strings.Contains(strings.ReplaceAll(u.Output(), "trap -- '{ __wardsh", ""), "__wardsh") {
		h.t.Errorf("the hook shows:\n%q", u.Output())
	}
	for name, want := range s.files {
		if got := h.read(name); got != h.expand(want) {
			h.t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if s.unlogged != "" && strings.Contains(h.log(), s.unlogged) {
		h.t.Errorf("the log holds %q:\n%s", s.unlogged, h.log())
	}
}

func steps(all ...string) []string { return all }
