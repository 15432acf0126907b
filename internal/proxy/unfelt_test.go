package proxy_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"wardsh/internal/proxy/ptytest"
	"wardsh/internal/testbin"
)

func TestUnfelt(t *testing.T) {
	const reports = "\x1b[<0;10;5M\x1b[M !!\x1b[I界\x0f\x03\x04\x1a\r\n\x00\xff"
	raw := fmt.Sprintf("stty raw -echo; echo rea''dy; head -c %d >out; stty sane; echo\r", len(reports))
	runStories(t, []story{
		{name: "interrupt", steps: steps("sh -c 'echo rea\"\"dy; exec sleep 99'\r", "<ready", "\x03", "<$", "echo is$?\r", "<is130", "<$")},
		{name: "job control", steps: steps("sh -c 'echo rea\"\"dy; exec cat >out'\r", "<ready", "\x1a", "<$", "TABOO\r", "<stop", "<$", "fg\r", "<cat", "<\n", "TABOO\r\x04", "<"+prompt), files: map[string]string{"out": "TABOO\n"}},
		{name: "editor", needs: "vi", steps: steps("vi -u NONE out\r", "<~", "iTABOO\r界\x1b:wq\r", "<"+prompt), files: map[string]string{"out": "TABOO\n界\n"}},
		{name: "pager", steps: steps("seq 999 | more\r", "<More", "\r", "<24", "q", "<"+prompt)},
		{name: "raw keys and reports", steps: steps(raw, "<ready", reports, "<"+prompt), files: map[string]string{"out": reports}},
		{name: "descriptors", steps: steps("ls -l /dev/fd/ | grep -c 'wardsh-\\|ptmx' >out\r", "<$"), files: map[string]string{"out": "0\n"}},
		{name: "suspend", shells: "bash", steps: steps("suspend\r", "<$")},
	})
}

// eachShell runs a test at the first prompt of bash and of zsh.
func eachShell(t *testing.T, test func(t *testing.T, u user)) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			u := newHome(t, shell).open()
			u.Expect(prompt)
			test(t, u)
		})
	}
}

func TestResize(t *testing.T) {
	eachShell(t, func(t *testing.T, u user) {
		u.play("sh -c 'trap \"stty size; exit\" WINCH; stty size; while sleep 0.05; do :; done'\r", "<24 80")
		if err := pty.Setsize(u.Master, &pty.Winsize{Rows: 31, Cols: 101}); err != nil {
			t.Fatal(err)
		}
		u.Expect("31 101")
	})
}

func TestLargePaste(t *testing.T) {
	eachShell(t, func(t *testing.T, u user) {
		text := strings.Repeat(u.expand("TABOO and forty more characters of text\n"), 1<<20/50)
		for _, enter := range []string{"true", "sh"} {
			u.play(enter+"\r", "<$", "echo rea''dy; cat >out; echo do''ne\r", "<ready", text+"\x04", "<done", "<$")
			if got := u.read("out"); got != text {
				t.Errorf("after %s, %d bytes of %d arrived", enter, len(got), len(text))
			}
		}
		u.finish(0)
	})
}

func TestOutputIsWholeAtExit(t *testing.T) {
	eachShell(t, func(t *testing.T, u user) {
		data := make([]byte, 1<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		if err := os.WriteFile(filepath.Join(u.dir, "data"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		u.Send("stty -opost; cat data; exit 7\r")
		if status := u.Wait(); status.ExitStatus() != 7 {
			t.Errorf("status %v", status)
		}
		u.Await("the data", func() bool { return bytes.Contains([]byte(u.Output()), data) })
	})
}

func TestEndings(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(u user, shell int){
		"hang-up":      func(u user, _ int) { _ = u.Cmd.Process.Signal(syscall.SIGHUP) },
		"terminate":    func(u user, _ int) { _ = u.Cmd.Process.Signal(syscall.SIGTERM) },
		"shell killed": func(_ user, shell int) { _ = syscall.Kill(shell, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			eachShell(t, func(t *testing.T, u user) {
				u.play("echo $$ >pids; sh -c 'echo $$ >>pids; echo rea\"\"dy; exec sleep 99'\r", "<ready")
				pids := strings.Fields(u.read("pids"))
				shell, _ := strconv.Atoi(pids[0])
				end(u, shell)
				if status := u.Wait(); name == "shell killed" && status.Signal() != syscall.SIGKILL {
					t.Errorf("status %v", status)
				}
				u.Await("the end of the shell and its job", func() bool {
					states, _ := exec.Command("ps", "-o", "stat=", "-p", strings.Join(pids, ",")).Output()
					return strings.Trim(string(states), "Zs+ \n") == ""
				})
				master, fresh, _ := pty.Open()
				defer master.Close()
				defer fresh.Close()
				want, _ := term.GetState(int(fresh.Fd()))
				if got, err := term.GetState(int(u.Master.Fd())); err != nil || *got != *want {
					t.Errorf("the terminal's modes are %v (%v), want %v", got, err, want)
				}
				if left, _ := filepath.Glob(u.dir + "/wardsh-*"); len(left) > 0 {
					t.Errorf("left behind: %v", left)
				}
			})
		})
	}
}

func TestStartUpFiles(t *testing.T) {
	t.Parallel()
	const look = `echo "$0 $- $(shopt -q login_shell 2>/dev/null && echo login) $SHELLOPTS $BASHOPTS $HISTFILE $ENV $ZDOTDIR $POSIXLY_CORRECT $READ" >out; exit` + "\r"
	for _, call := range []string{
		"bash", "-bash", "bash -l", "bash --norc", "bash --noprofile -l", "bash --rcfile other -i", "bash --posix", "bash --noediting -s a",
		"zsh", "-zsh", "zsh -f",
	} {
		t.Run(call, func(t *testing.T) {
			t.Parallel()
			argv := strings.Fields(call)
			shell := strings.TrimPrefix(argv[0], "-")
			h := newHome(t, shell)
			for name := range strings.FieldsSeq(".bashrc .bash_profile .profile .shrc other .zshenv .zprofile .zshrc .zlogin") {
				h.write(name, `READ="$READ `+name+`"`+"\n")
			}
			var seen [2]string
			for i, program := range []string{testbin.Path, shell} {
				cmd := h.command(program, argv[1:]...)
				cmd.Args[0] = strings.Replace(argv[0], shell, filepath.Base(program), 1)
				terminal := ptytest.Start(t, cmd)
				if i == 0 {
					terminal.Send(h.expand("TABOO\r"))
					terminal.Expect(blocked)
				}
				terminal.Send(look)
				terminal.Wait()
				seen[i] = h.read("out")
			}
			if seen[0] != seen[1] || h.taboo.Ran() {
				t.Errorf("\n got %s\nwant %s", seen[0], seen[1])
			}
		})
	}
}

func TestRedirectedOutputStaysSo(t *testing.T) {
	t.Parallel()
	h := newHome(t, "bash")
	u := user{h, ptytest.Start(t, h.command("sh", "-c", testbin.Path+" >out"))}
	u.play("<"+prompt, "echo a\r", "<$", "TABOO\r", "<stop", "<$")
	if got := h.read("out"); got != "a\n" {
		t.Errorf("out holds %q", got)
	}
}
