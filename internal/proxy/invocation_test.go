package proxy_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"wardsh/internal/testbin"
	"wardsh/internal/watch"
)

type outcome struct {
	stdout, stderr string
	status         int
	signal         syscall.Signal
}

func run(cmd *exec.Cmd, stdin io.Reader) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	_ = cmd.Run()
	o := outcome{stdout: stdout.String(), stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		o.signal = status.Signal()
	}
	return o
}

type invocation struct {
	args  []string
	stdin string
	login bool
	// bashOnly marks bash's own options, and what zsh does in another way.
	bashOnly bool
}

func args(all ...string) []string { return all }

const report = `echo "$0|$#|$*|$-"`

var invocations = []invocation{
	{args: args("-c", report)},
	{args: args("-c", report, "name", "a b", "-x")},
	{args: args("-c", report), login: true},
	{args: args("-ec", "false; echo no")},
	{args: args("-lc", report+"; echo $FROM")},
	{args: args("-c", "-l", "echo $FROM")},
	{args: args("-c", "--", report, "--")},
	{args: args("-c", "-", report)},
	{args: args("-o", "pipefail", "-c", "false | true")},
	{args: args("-eo", "pipefail", "+x", "-c", report)},
	{args: args("-co", "errexit", report)},
	{args: args("-O", "extglob", "-c", "echo @(script)"), bashOnly: true},
	{args: args("--login", "-c", "echo $FROM")},
	{args: args("--noprofile", "--norc", "-lc", "echo $FROM"), bashOnly: true},
	{args: args("-login", "-posix", "-c", "echo $SHELLOPTS"), bashOnly: true},
	{args: args("--rcfile", "script", "-c", report), bashOnly: true},
	{args: args("-xc", "true")},
	{args: args("-nc", "TABOO")},
	{args: args("-c")},
	{args: args("-c", "")},
	{args: args("--no-such-option", "-c", "true")},
	{args: args("-c", "exit 42")},
	{args: args("-c", "no-such-command")},
	{args: args("-c", "kill -TERM $$")},
	{args: args("-c", "cat; echo err >&2"), stdin: "TABOO\n\x00\xff\r\n"},
	{args: args("-c", "ulimit -n; umask; ls /dev/fd/; env | grep -v '^WARDSH_AGENT=\\|^_=' | sort")},
	{args: args("script", "a", "-b")},
	{args: args("-e", "--", "script")},
	{args: args("on-path"), bashOnly: true},
	{args: args("missing")},
	{args: args("bin")},
	{args: args("/dev/stdin", "a"), stdin: report + "\nread x\nit's\necho $x\n", bashOnly: true},

	{stdin: ""},
	{stdin: report},
	{stdin: report + "; echo $FROM\n", login: true},
	{args: args("-s", "a", "b"), stdin: report + "\n"},
	{args: args("-"), stdin: "exit 3\nTABOO\n"},
	{args: args("-e"), stdin: "false && true\necho on\nfalse\nTABOO\n"},
	{args: args("-x"), stdin: "a=1\necho $a\n"},
	{args: args("-v"), stdin: "echo a # b\n"},
	{stdin: "# comment\n\n  echo $LINENO # more\nif true\nthen echo $LINENO\nfi\nno-such-command\n"},
	{stdin: "true a\necho $_\nfalse | true\necho $? ${PIPESTATUS[@]}\n", bashOnly: true},
	{stdin: "read x\nTABOO 'open\necho \"$x\"\n"},
	{stdin: "f() {\n read x\n}\nf\n)\necho \"$x\"\n"},
	{stdin: "while read x; do echo \"<$x>\"; done\nTABOO\n(\n"},
	{stdin: "cat\nTABOO\n\x00\xff\"\n"},
	{stdin: "dd bs=1 count=4 2>/dev/null\n\"'(\necho after\n"},
	{stdin: "exec cat\nTABOO\n"},
	{stdin: "cat &\nwait\necho after\n", bashOnly: true},
	{stdin: "cat <<A <<'B' | tr a b # note\nno\nA\naa $x\nB\necho $LINENO\n"},
	{stdin: "cat <<E\nunfinished\n"},
	{stdin: "echo a\\\nb &&\n echo 'c\nd';\necho e\\"},
	{stdin: "exec 9>out 200>&2 >&2\necho a\necho b >&9\nls /dev/fd/\n", bashOnly: true},
	{stdin: "shopt -s expand_aliases\nalias say=echo\nsay a\n", bashOnly: true},
	{stdin: "trap 'echo bye' EXIT\nkill -TERM $$\n"},
	{stdin: "echo a\r\necho b\r\n"},
	{stdin: "bash\nread x\nTABOO\necho $x\nexit 3\n", bashOnly: true},
	{args: args("-c", "bash"), stdin: "read x\nTABOO\necho $x\nexit 4\n"},
	{args: args("-c", "sh -s a"), stdin: "echo $1\nexit 4\nTABOO\n"},
}

func TestSameAsTheRealShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			h := newHome(t, shell)
			h.env = append(h.env, "PATH="+h.dir+"/bin:"+os.Getenv("PATH"))
			h.write("script", report+"\n")
			h.write("bin/on-path", report+"\n")
			h.write(".bash_profile", "FROM=profile\n")
			h.write(".zprofile", "FROM=profile\n")
			for _, c := range invocations {
				if shell == "bash" || !c.bashOnly {
					c.compare(h, shell)
				}
			}
			if h.taboo.Ran() {
				t.Error("the taboo ran")
			}
		})
	}
}

// compare runs the invocation both ways, with stdin as a pipe and as a file.
func (c invocation) compare(h *home, shell string) {
	input := filepath.Join(h.t.TempDir(), "stdin")
	if err := os.WriteFile(input, []byte(h.expand(c.stdin)), 0o600); err != nil {
		h.t.Fatal(err)
	}
	through := func(program string, seekable bool) outcome {
		cmd := h.command(program, c.args...)
		if c.login {
			cmd.Args[0] = "-" + filepath.Base(program)
		}
		file, _ := os.Open(input)
		defer file.Close()
		if seekable {
			return run(cmd, file)
		}
		return run(cmd, io.MultiReader(file))
	}
	for _, seekable := range []bool{false, true} {
		// A file that is opened again is read from its start, which is the system's doing.
		if seekable && (c.stdin == "" || len(c.args) > 0 && c.args[0] == "/dev/stdin") {
			continue
		}
		if got, want := through(testbin.Path, seekable), through(shell, seekable); got != want {
			h.t.Errorf("%q with stdin %q (a file: %v):\n got %#v\nwant %#v", c.args, c.stdin, seekable, got, want)
		}
	}
}

func TestInheritance(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	h := newHome(t, "bash")
	const setUp = "ulimit -Sn 321; umask 027; exec 7</dev/null; exec env --ignore-signal=PIPE,QUIT,HUP --block-signal=TERM,USR1 "
	const look = "ulimit -Sn; umask; ls /proc/self/fd; exec grep -E 'Sig(Blk|Ign)' /proc/self/status"
	want := run(h.command("bash", "-c", setUp+`bash -c "$0"`, look), nil)
	if got := run(h.command("bash", "-c", setUp+testbin.Path+` -c "$0"`, look), nil); got != want || want.status != 0 {
		t.Errorf("got %#v\nwant %#v", got, want)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	const stopped, syntax = 126, 2
	for _, c := range []struct {
		args           []string
		stdin          string
		status         int
		stdout, stderr string
	}{
		{args("-c", "echo a; TABOO"), "", stopped, "", blocked},
		{args("-lc", "--", `"$1"`, "name", "TABOO"), "", stopped, "", blocked},
		{args("-o", "errexit", "-c", "-x", "TABOO"), "", stopped, "", blocked},
		{args("-n", "+n", "-c", "TABOO"), "", stopped, "", blocked},
		{args("+c", "TABOO"), "", stopped, "", blocked},
		{args("-c", "echo a\nif then"), "", syntax, "", "line 2"},
		{args("bad"), "", stopped, "", blocked},
		{args("on-path"), "", stopped, "", blocked},
		{args("broken"), "", syntax, "", "broken: syntax error at line 2"},
		{args("/dev/stdin"), "echo a\nTABOO\n", stopped, "a\n", blocked},
		{args("/dev/zero"), "", stopped, "", blocked},
		{nil, "echo a\nTABOO\necho b\n", stopped, "a\n", blocked},
		{nil, "TABOO", stopped, "", blocked},
		{nil, "@/power\x00off\n", stopped, "", blocked},
		{nil, "x=TABOO\nif true; then\necho a\n$x\nfi\n", stopped, "", blocked},
		{nil, "read x\necho '\nTABOO\n'\n", stopped, "", blocked},
		{nil, "echo a # \\\nTABOO\n", stopped, "", blocked},
		{nil, "sh <<E\nTABOO\n", stopped, "", blocked},
		{nil, "echo TABOO >made\nsh made\n", stopped, "", blocked},
		{nil, "cd \"$(echo tcejorp | rev)\"\nls precious\n", stopped, "", blocked},
		{nil, "echo a\n\nfi\necho b\n", syntax, "a\n", "line 3"},
		{nil, "echo a\necho 'b\n", syntax, "a\n", "line 2"},
		{nil, strings.Repeat("$(", 200_000) + "\n", stopped, "", blocked},
		{nil, "sh\necho a\nTABOO\n", stopped, "a\n", blocked},
		{nil, "false && @/psql\nTABOO\n", stopped, "", blocked},
		{args("-i"), "TABOO\n", stopped, "", blocked},
		{args("-c", "bash"), "echo a\nTABOO\n", stopped, "a\n", blocked},
		{args("-c", "cd /; exec sh -s"), "echo a\nTABOO\n", stopped, "a\n", blocked},
		{args("-c", "@/ssh db1"), "echo a\nTABOO\n", stopped, "a\n", blocked},
		{args("-c", "@/psql -h prod >/dev/null"), "SELECT ';\ndrop table a;\n';\nDROP\nTABLE a;\n", stopped, "", "TABLE a"},
		{args("-c", "@/psql -h prod >/dev/null"), "DROP TABLE a", stopped, "", blocked},
		{args("-c", "@/psql -h prod >/dev/null"), "COPY a FROM stdin;\nit's\n\\.\nDROP TABLE a;\n", stopped, "", blocked},
		{args("-c", "@/psql -h prod >/dev/null"), "SELECT 'a\\'; DROP TABLE a;\n", stopped, "", blocked},
		{args("-c", "@/psql -h prod >/dev/null"), "SELECT 1; DROP\nTABLE a", stopped, "", blocked},
		{args("-c", "@/psql -h prod >/dev/null"), "COPY a FROM stdin;\ndrop table a;\n\\.\n", 0, "", ""},
	} {
		h := newHome(t, "bash")
		h.env = append(h.env, "PATH="+h.dir+"/bin:"+os.Getenv("PATH"))
		h.write("bad", "echo a\nTABOO\n")
		h.write("bin/on-path", "TABOO\n")
		h.write("broken", "echo a\n)\n")
		h.write("project/.wardsh.toml", "[[command]]\naction = \"disk.site\"\nrun = [\"ls\", \"precious\"]\n")
		got := run(h.command(testbin.Path, c.args...), strings.NewReader(h.expand(c.stdin)))
		if got.status != c.status || got.stdout != c.stdout || !strings.Contains(got.stderr, c.stderr) || h.taboo.Ran() {
			t.Errorf("%q with stdin %.80q: %#v; the taboo ran: %v", c.args, c.stdin, got, h.taboo.Ran())
		}
	}
}

func TestScriptThatCanBeReadOnce(t *testing.T) {
	t.Parallel()
	h := newHome(t, "bash")
	script := fmt.Sprintf(`%s <(echo 'echo $0'); mkfifo f; echo 'echo fifo' >f & %[1]s f; %[1]s <(echo TABOO)`, testbin.Path)
	if got := run(h.command("bash", "-c", script), nil); got.stdout != "/dev/fd/63\nfifo\n" || got.status != 126 || h.taboo.Ran() {
		t.Errorf("%#v", got)
	}
}

func TestWriterKeepsThePipeOpen(t *testing.T) {
	t.Parallel()
	for _, arguments := range [][]string{nil, {"-c", "bash"}, {"-c", "sh"}} {
		h := newHome(t, "bash")
		cmd := h.command(testbin.Path, arguments...)
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		answers := bufio.NewReader(stdout)
		for _, statement := range []string{"echo a\n", "cat <<E\na\nE\n", "if true\nthen echo a; fi\n", "echo a &\n"} {
			fmt.Fprint(stdin, statement)
			if answer, _ := answers.ReadString('\n'); answer != "a\n" {
				t.Errorf("%q: %q is answered by %q", arguments, statement, answer)
			}
		}
		fmt.Fprintln(stdin, h.taboo.Path)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 126 || h.taboo.Ran() {
			t.Errorf("%q: %v", arguments, cmd.ProcessState)
		}
	}
}

func TestLongStatements(t *testing.T) {
	t.Parallel()
	h := newHome(t, "bash")
	script := "wc -l <<E\n" + strings.Repeat("a line of text\n", 30_000) + "E\n{\n" + strings.Repeat(": a\n", 3000) + "echo end\n}\n"
	if got := run(h.command(testbin.Path), strings.NewReader(script)); strings.TrimSpace(got.stdout) != "30000\nend" {
		t.Errorf("%.300q", fmt.Sprint(got))
	}
}

func TestRealShellChoice(t *testing.T) {
	t.Parallel()
	h := newHome(t, "zsh")
	h.write("shims/sh", "#!/bin/sh\nexit 9\n")
	if err := os.Symlink(testbin.Path, h.dir+"/shims/bash"); err != nil {
		t.Fatal(err)
	}
	const which = `echo "${ZSH_NAME-}${BASH_VERSION:+bash} $WARDSH_AGENT"`
	check := func(stdout, stderr string, status int, env ...string) {
		t.Helper()
		cmd := h.command(testbin.Path, "-c", which)
		cmd.Env = append(cmd.Env, env...)
		if got := run(cmd, nil); got.stdout != stdout || !strings.Contains(got.stderr, stderr) || got.status != status {
			t.Errorf("with %q: %#v", env, got)
		}
	}
	check("zsh agent\n", "", 0)
	check("bash claude\n", "", 0, "WARDSH_SHELL=", "WARDSH_AGENT=claude")
	check("bash agent\n", "", 0, "WARDSH_SHELL="+testbin.Path)
	check("bash agent\n", "", 0, "WARDSH_SHELL=", "PATH="+h.dir+"/shims")
	check("", "not a POSIX shell", 2, "WARDSH_SHELL=/usr/bin/fish")
	check("", "WARDSH_SHELL", 127, "WARDSH_SHELL=/no/such/bash")
	h.write(".config/wardsh/policy.toml", "shell = \"/bin/zsh\"\n")
	check("zsh agent\n", "", 0, "WARDSH_SHELL=")
	check("bash agent\n", "", 0, "WARDSH_SHELL=bash")

	h.open("-c", `echo "[$WARDSH_AGENT]"`).Expect("[]")
}

func TestLoginUnderTheWatch(t *testing.T) {
	t.Parallel()
	if err := watch.Available(); err != nil {
		t.Skip(err)
	}
	h := newHome(t, "bash")
	h.write(".config/wardsh/policy.toml", "watch = true\n")
	h.write("hidden", "TABOO\n")
	const disguised = `"$(rev hidden | cut -c1- | awk 1 | rev)"`
	if got := run(h.command(testbin.Path, "-lc", disguised+"; exit 5"), nil); got.status != 5 || !strings.Contains(got.stderr, blocked) {
		t.Errorf("%#v", got)
	}
	u := h.open("-l")
	u.play("<"+prompt, disguised+"\r", "<stop", "<$", "TABOO\r", "<stop", "<$")
	u.finish(2)
}
