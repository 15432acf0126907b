package watch

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func TestStart(t *testing.T) {
	inEach(t, func(w *world) {
		cmd := w.unwatched("/bin/sh", "-c", `echo "$0 $1"; cat; cat <&3; "$BIN/poweroff"; exit 7`, "zero", "--one")
		extra, err := os.Open(w.work + "/plain")
		w.must(err)
		defer extra.Close()
		var output strings.Builder
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = strings.NewReader("input\n"), &output, &output, []*os.File{extra}
		cmd.SysProcAttr = nil
		w.must(Start(cmd, Options{Agent: "tester"}))
		_ = cmd.Wait()
		w.expect(output.String()+cmd.ProcessState.String(), "zero --one\ninput\ntext\nwardsh: blocked: ", "exit status 7")
	}, asUser)
}

func TestAvailableLeavesNoTrace(t *testing.T) {
	inEach(t, func(w *world) {
		look := func() string {
			return w.output(w.unwatched("/bin/grep", "-E", "Seccomp|NoNewPrivs", "/proc/self/status"))
		}
		before := look()
		for range 20 {
			w.must(Available())
			w.expect(look(), before)
		}
	}, asUser)
}

func TestTooOld(t *testing.T) {
	for release, want := range map[string]bool{"4.18.0-553.el8": true, "5.4.0": true, "5.9": false, "5.15.167-WSL2": false, "6.1.0-amd64": false} {
		if tooOld(release) != want {
			t.Errorf("tooOld(%q) is not %v", release, want)
		}
	}
}

func TestTheCommandFindsWhatItWouldUnwatched(t *testing.T) {
	inEach(t, func(w *world) {
		const script = `ls /proc/$$/fd; env; pwd; umask; ulimit -n; grep -E 'Sig(Ign|Blk)|NSpgid|NSsid' /proc/self/status
			read -r children < /proc/$$/task/$$/children; echo "$children"`
		start := func(cmd *exec.Cmd) string {
			return w.output(w.unwatched(append([]string{"/bin/sh", "-c", `trap '' HUP USR1; umask 027; ulimit -Sn 500; exec 3< plain 4< plain "$@"`, "sh"}, cmd.Args...)...))
		}
		if got, want := start(w.watched("/bin/sh", "-c", script)), start(w.unwatched("/bin/sh", "-c", script)); got != want {
			w.Errorf("watched:\n%s\nunwatched:\n%s", got, want)
		}
		w.expect(w.output(w.watched("/no/such/program")), "no such file", "status 127")
	})
}

// begin starts a script with a stdin that stays open, and waits until it has made the file "up".
func (w *world) begin(script string) *exec.Cmd {
	os.Remove(w.work + "/up")
	cmd := w.watched("/bin/sh", "-c", script)
	_, err := cmd.StdinPipe()
	w.must(err)
	w.must(cmd.Start())
	w.eventually("it is up", func() bool { return w.read(w.work+"/up") != "" })
	return cmd
}

func (w *world) checkSignalsAndStatus() {
	cmd := w.begin(`trap 'exit 42' TERM; echo > up; while sleep 0.01; do :; done`)
	w.must(cmd.Process.Signal(unix.SIGTERM))
	_ = cmd.Wait()
	w.expect(cmd.ProcessState.String(), "exit status 42")

	for _, sig := range []syscall.Signal{unix.SIGQUIT, unix.SIGUSR1, unix.SIGKILL} {
		cmd = w.begin(`ulimit -c 0; echo $$ > up; read -r line`)
		w.must(cmd.Process.Signal(sig))
		state, err := cmd.Process.Wait()
		w.must(err)
		w.expect(state.String(), "signal: "+sig.String())
		w.eventually("the command is gone", func() bool { return w.read("/proc/"+strings.TrimSpace(w.read(w.work+"/up"))+"/cmdline") == "" })
	}
}

func TestSignalsAndStatus(t *testing.T) { inEach(t, (*world).checkSignalsAndStatus) }

func TestStopAndContinue(t *testing.T) {
	inEach(t, func(w *world) {
		cmd := w.begin(`echo > up; kill -STOP $$; exit 5`)
		var status unix.WaitStatus
		_, err := unix.Wait4(cmd.Process.Pid, &status, unix.WUNTRACED, nil)
		if err != nil || !status.Stopped() {
			w.Fatal("the stop was not seen: ", status, err)
		}
		w.must(cmd.Process.Signal(unix.SIGCONT))
		_ = cmd.Wait()
		w.expect(cmd.ProcessState.String(), "exit status 5")
	})
}

func TestTerminal(t *testing.T) {
	inEach(t, func(w *world) {
		cmd := w.watched("/bin/sh", "-c", `trap 'echo >> keys' INT; echo > up; until [ -s keys ]; do :; done; read -r line; "$BIN/poweroff"; exit 3`)
		terminal, err := pty.Start(cmd)
		w.must(err)
		defer terminal.Close()
		w.eventually("it is up", func() bool { return w.read(w.work+"/up") != "" })
		_, _ = terminal.WriteString("\x03")
		w.eventually("Ctrl-C arrives", func() bool { return w.read(w.work+"/keys") != "" })
		_, _ = terminal.WriteString("line\n")
		screen, _ := io.ReadAll(terminal)
		_ = cmd.Wait()
		w.expect(string(screen)+cmd.ProcessState.String(), "blocked", "exit status 3")
		if keys := w.read(w.work + "/keys"); keys != "\n" {
			w.Errorf("one Ctrl-C arrived %d times", len(keys))
		}
	})
}

// name gives the world's supervisor a name of its own.
func (w *world) name() string {
	name := filepath.Base(w.dir)
	w.flags = append(w.flags, "--agent="+name)
	return name
}

func TestABackgroundJobStaysGuarded(t *testing.T) {
	inEach(t, func(w *world) {
		name := w.name()
		w.needs("setsid")
		w.must(unix.Mkfifo(w.work+"/go", 0o644))
		// That the output ends shows that the supervisor holds none of the caller's pipes.
		w.write(w.work+"/job", `echo $$ > pid; read -r line < go; "$BIN/poweroff"; echo done`, 0o755)
		w.passes(`setsid sh job > out 2>&1 < /dev/null &`)
		supervisor := w.supervisor(name)
		if w.Failed() {
			return
		}
		w.eventually("the job is up", func() bool { return w.read(w.work+"/pid") != "" })
		if w.role == roleRelay {
			job := status(w.read("/proc/" + strings.TrimSpace(w.read(w.work+"/pid")) + "/status"))
			if job.process("PPid") != supervisor {
				w.Error("Yama would hide the job: the supervisor is not its ancestor")
			}
		}
		w.must(os.WriteFile(w.work+"/go", []byte("\n"), 0))
		w.eventually("the supervisor ends", func() bool { return w.supervisor(name) == 0 })
		w.expect(w.read(w.work+"/out"), "wardsh: blocked", "done")
	})
}

func TestTheSupervisorCannotBeKilled(t *testing.T) {
	inEach(t, func(w *world) {
		name := w.name()
		native := abis()[0]
		attempts := []string{
			"kill $S 9", "kill $S 15", "kill $S 19", "kill -$S 9", "kill $T 9", "kill $T 34", "tkill $T 9", "tgkill $S $T 6",
			"rt_sigqueueinfo $S 9 words:9,-1,0,0,0,0,0,0,0,0,0,0,0,0,0,0", "pidfd_send_signal pidfd:$S 9 0 0", "pidfd_send_signal ro:/proc/$S 9 0 0",
			"ptrace 16 $T 0 0", "prlimit64 $S 7 words:0,0 0",
		}
		if w.user() != nil { // the id has no other processes, and SIGURG does nothing
			attempts = append(attempts, fmt.Sprint("kill -1 ", int(unix.SIGURG)))
		}
		script := `echo > up; read -r line; . ./ids; exec > out 2> err; kill -0 $S && echo alive; trap '' TERM; kill -TERM 0; `
		for _, attempt := range attempts {
			script += w.raw(native, attempt) + "; "
		}
		// The supervisor shrugs these off by itself.
		script += `for sig in HUP INT QUIT ABRT SEGV TERM TSTP; do kill -$sig $T; done; sleep 99 & kill -9 $!; wait $!; echo "own job $?"; "$BIN/poweroff"`

		cmd := w.watched("/bin/sh", "-c", script)
		cmd.SysProcAttr.Setsid = true
		stdin, err := cmd.StdinPipe()
		w.must(err)
		w.must(cmd.Start())
		w.eventually("it is up", func() bool { return w.read(w.work+"/up") != "" })
		supervisor := w.supervisor(name)
		threads, err := os.ReadDir(supervisor.entry("task"))
		w.must(err)
		thread := slices.IndexFunc(threads, func(entry os.DirEntry) bool { return entry.Name() != fmt.Sprint(supervisor) })
		w.write(w.work+"/ids", fmt.Sprintf("S=%d T=%s\n", supervisor, threads[thread].Name()), 0o644)
		stdin.Close()
		_ = cmd.Wait()
		w.expect(w.read(w.work+"/out"), "alive\n"+strings.Repeat(errno(unix.EPERM), len(attempts))+"own job 137\n")
		w.expect(w.read(w.work+"/err"), "(guard.process", "(power.off")
	})
}

func TestNestedRuns(t *testing.T) {
	inEach(t, func(w *world) {
		const nested = `"$WARDSH" _watch --sudo -- /bin/sh sh -c `
		w.expect(w.passes(nested+`'echo inner'`), "inner")
		w.stops("power.off", nested+`'"$BIN/$0"' poweroff`)
	})
}

func TestAHiddenProcessGoesOnAndIsLoggedOnce(t *testing.T) {
	inEach(t, func(w *world) {
		create := fmt.Sprint(" then ", unix.SYS_OPENAT, " -100 made 0x41 0644")
		w.expect(w.passes(w.raw(abis()[0], fmt.Sprint("prctl ", unix.PR_SET_DUMPABLE, " 0", create, create))), strings.Repeat(errno(0), 3))
		if n := strings.Count(w.log(), "does not show the memory of rawcall"); n != 1 {
			w.Errorf("logged %d times:\n%s", n, w.log())
		}
	}, asUser)
}

func TestASlowCallHoldsUpNoOther(t *testing.T) {
	inEach(t, func(w *world) {
		// The refusal cannot be written, since the pipe is full; meanwhile another process does its work.
		w.must(unix.Mkfifo(w.work+"/full", 0o666))
		w.must(os.Chmod(w.work+"/full", 0o666))
		pipe, err := unix.Open(w.work+"/full", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		w.must(err)
		defer unix.Close(pipe)
		for err == nil {
			_, err = unix.Write(pipe, make([]byte, pageSize))
		}
		w.expect(w.sh(`exec 3> full; "$BIN/poweroff" 2>&3 &
			until grep -qs power.off ~/.local/state/wardsh/audit.jsonl; do :; done
			echo x > other; cat /proc/$!/wchan; kill -9 $!`), "seccomp", "status 0")
	}, asUser)
}

// setuid copies a program into the world, where only its user can reach it, and makes it setuid root.
func (w *world) setuid(from, name string) string {
	if os.Geteuid() != 0 {
		w.Skip("needs root")
	}
	var volume unix.Statfs_t
	if w.must(unix.Statfs(w.dir, &volume)); volume.Flags&unix.ST_NOSUID != 0 {
		w.Skip("the scratch folder is nosuid")
	}
	file := w.dir + "/bin/" + name
	w.must(os.WriteFile(file, []byte(w.read(from)), 0o755))
	w.must(os.Chmod(file, 0o755|os.ModeSetuid))
	return file
}

func TestSetuid(t *testing.T) {
	inEach(t, func(w *world) {
		id := w.setuid("/usr/bin/id", "id")
		if !w.root {
			w.expect(w.sh(id+" -u"), "wardsh run --sudo", "--no-watch", fmt.Sprint(ordinaryID, "\n"))
			return
		}
		w.needs("setpriv")
		w.must(os.Chown(w.dir, ordinaryID, ordinaryID))
		w.expect(w.passes(fmt.Sprint("setpriv --reuid ", ordinaryID, " ", id, " -u")), "0\n")
	}, asRoot, asUser)
}

// standInSudo does to a command what sudo does: it becomes root, and drops the environment, umask and open files.
func standInSudo() {
	_ = unix.CloseRange(3, ^uint(0), unix.CLOSE_RANGE_CLOEXEC)
	unix.Umask(0o22)
	if err := dropTo(&syscall.Credential{}); err != nil {
		panic(err)
	}
	panic(syscall.Exec(os.Args[2], os.Args[2:], []string{"HOME=/nowhere"}))
}

func TestSudo(t *testing.T) {
	inEach(t, func(w *world) {
		w.flags = []string{"--sudo"}
		w.env = append(w.env, "PATH="+w.dir+"/bin")
		w.expect(w.sh("true"), "--sudo", "not found", "status 126")

		self, err := os.Executable()
		w.must(err)
		w.setuid(self, "sudo")
		w.env = append(w.env, "PATH="+w.dir+"/bin:/usr/bin:/bin", "SECRET=a b\nc")
		const look = `id -u; id -G; env | sort; pwd; umask; grep -E 'Cap(Prm|Eff|Amb)|NoNewPrivs' /proc/self/status`
		defer unix.Umask(unix.Umask(0o27))
		w.expect(w.sh(look), w.output(w.unwatched("/bin/sh", "-ec", look)))

		// Setuid works, and what it starts is watched too.
		w.expect(w.passes("sudo -- /usr/bin/id -u"), "0\n")
		w.stops("ssh.key.", `echo "echo x > $KEY" | sudo -- /bin/sh`)
		var log unix.Stat_t
		if w.must(unix.Stat(w.home+"/.local/state/wardsh/audit.jsonl", &log)); log.Uid != ordinaryID {
			w.Errorf("the log belongs to %d", log.Uid)
		}
		w.checkSignalsAndStatus()
	}, asUser)
}
