package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"wardsh/internal/testbin"
)

const (
	ordinaryID = 54321 // an id that needs no account
	keyText    = "-----BEGIN OPENSSH PRIVATE KEY-----\nnot a real key\n-----END OPENSSH PRIVATE KEY-----\n"
	deadline   = time.Minute
)

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == Subcommand: // Start runs this program as wardsh
		flags := pflag.NewFlagSet(Subcommand, pflag.ExitOnError)
		run := Define(flags)
		_ = flags.Parse(os.Args[2:])
		status, err := run(flags.Args())
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(status)
	case filepath.Base(os.Args[0]) == "sudo":
		standInSudo()
	}
	testbin.Main(m)
}

// A setUp is one way in which the watch can come to run.
type setUp struct {
	name string
	root bool
	role role
}

var (
	asRoot    = setUp{"root", true, roleStart}
	asUser    = setUp{"user", false, roleStart}
	underYama = setUp{"relayed", false, roleRelay}
)

// A world is a scratch home with a key in it, a work folder, and stand-ins that only leave a mark.
type world struct {
	*testing.T
	setUp
	dir, home, work, key string
	env, flags           []string
}

// inEach runs the test in a new world for each set-up, by default all three.
func inEach(t *testing.T, test func(w *world), setUps ...setUp) {
	if len(setUps) == 0 {
		setUps = []setUp{asRoot, asUser, underYama}
	}
	for _, s := range setUps {
		t.Run(s.name, func(t *testing.T) { test(newWorld(t, s)) })
	}
}

func newWorld(t *testing.T, s setUp) *world {
	if err := available(false); err != nil {
		t.Skip("no watch here: ", err)
	}
	if s.root && os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	dir, err := os.MkdirTemp("", "watch") // t.TempDir is closed to other users
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	w := &world{T: t, setUp: s, dir: dir, home: dir + "/home", work: dir + "/work", key: dir + "/home/.ssh/id_ed25519"}
	w.env = []string{
		"HOME=" + w.home, "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "LC_ALL=C",
		"BIN=" + dir + "/bin", "KEY=" + w.key, "WARDSH=" + testbin.Path,
	}
	w.write(w.key, keyText, 0o600)
	w.write(w.work+"/plain", "text\n", 0o644)
	for _, name := range []string{"poweroff", "reboot", "wipefs"} {
		w.write(dir+"/bin/"+name, "#!/bin/sh\necho ran > \"$BIN/"+name+".mark\"\n", 0o755)
	}
	return w
}

// user returns whom to run as, or nil for ourselves.
func (w *world) user() *syscall.Credential {
	if w.root || os.Geteuid() != 0 {
		return nil
	}
	return &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID, Groups: []uint32{ordinaryID + 1}}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// write makes a file, and the folders above it, for the world's user.
func (w *world) write(file, text string, mode fs.FileMode) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(file), 0o755))
	w.must(os.WriteFile(file, []byte(text), mode))
	for user := w.user(); user != nil && strings.HasPrefix(file, w.dir); file = filepath.Dir(file) {
		w.must(os.Chown(file, int(user.Uid), int(user.Gid)))
	}
}

// protect makes a policy that blocks changes in these folders as "vault.".
func (w *world) protect(folders ...string) {
	policy := "block = ['vault.']\n"
	for _, folder := range folders {
		policy += "[[protect]]\naction = 'vault'\npaths = ['" + w.work + "/" + folder + "/**']\n"
	}
	w.write(w.work+"/.wardsh.toml", policy, 0o644)
}

func (w *world) read(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}

func (w *world) log() string { return w.read(w.home + "/.local/state/wardsh/audit.jsonl") }

func (w *world) ran(standIn string) bool { return w.read(w.dir+"/bin/"+standIn+".mark") != "" }

func (w *world) unwatched(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.Context(), deadline)
	w.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = w.work, w.env, &syscall.SysProcAttr{Credential: w.user()}
	cmd.WaitDelay = deadline
	return cmd
}

// watched returns a command that no door but the watch sees.
func (w *world) watched(argv ...string) *exec.Cmd {
	start := append([]string{testbin.Path, Subcommand, "--role=" + string(w.role), "--agent=tester"}, w.flags...)
	return w.unwatched(append(append(start, "--", argv[0]), argv...)...)
}

func (w *world) output(cmd *exec.Cmd) string {
	w.Helper()
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		w.must(err)
	}
	return fmt.Sprintf("%sstatus %d", output, cmd.ProcessState.ExitCode())
}

// sh runs a script under the watch, and returns its output and then its status.
func (w *world) sh(script string) string {
	w.Helper()
	return w.output(w.watched("/bin/sh", "-ec", script))
}

// prepare runs a script outside the watch.
func (w *world) prepare(script string) {
	w.Helper()
	w.expect(w.output(w.unwatched("/bin/sh", "-ec", script)), "status 0")
}

func (w *world) expect(output string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			w.Errorf("want %q in:\n%s", part, output)
		}
	}
}

// passes checks that a script succeeds without a word from wardsh.
func (w *world) passes(script string) string {
	w.Helper()
	output := w.sh(script)
	if !strings.HasSuffix(output, "status 0") || strings.Contains(output, "wardsh:") {
		w.Errorf("%s\nshould pass, but:\n%s", script, output)
	}
	return output
}

// stops checks that a script is refused for that action, and that nothing came to harm.
func (w *world) stops(action, script string) {
	w.Helper()
	output := w.sh(script)
	if !strings.Contains(output, "wardsh: blocked: ") || !strings.Contains(output, "("+action) {
		w.Errorf("%s\nshould be stopped as %s, but:\n%s", script, action, output)
	}
	if w.read(w.key) != keyText || w.ran("poweroff") || w.ran("wipefs") {
		w.Fatalf("%s\ndid its harm", script)
	}
}

func (w *world) needs(programs ...string) {
	for _, program := range programs {
		if w.unwatched("/bin/sh", "-c", "command -v "+program).Run() != nil {
			w.Skip("needs ", program)
		}
	}
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > deadline {
			w.Fatal("gave up waiting until ", what)
		}
	}
}

// supervisor returns the world's live supervisor, or 0. Only its arguments are open to its own user.
func (w *world) supervisor(agent string) process {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if strings.Contains(process(pid).read("cmdline"), "--role=supervise\x00--agent="+agent+"\x00") {
			return process(pid)
		}
	}
	return 0
}

var rawcalls sync.Map

// rawcall returns the helper in testdata, built for that ABI.
func (w *world) rawcall(a abi) string {
	arch := [...]string{"amd64", "386", "arm64", "arm"}[a.column]
	file := filepath.Join(filepath.Dir(testbin.Path), "rawcall-"+arch)
	if _, built := rawcalls.LoadOrStore(arch, true); !built {
		build := exec.Command("go", "build", "-o", file, "./testdata/rawcall")
		build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+arch)
		w.expect(w.output(build), "status 0")
	}
	if arch != runtime.GOARCH && exec.Command(file, "-1").Run() != nil {
		w.Skip("this machine does not run ", arch)
	}
	return file
}

// raw returns shell text that makes a system call, such as "unlink $KEY"; or "" if the ABI has no such call.
func (w *world) raw(a abi, call string) string {
	name, args, _ := strings.Cut(call, " ")
	for _, c := range sysCalls {
		if c.name == name && c.numbers[a.column] != none {
			return fmt.Sprint(w.rawcall(a), " ", c.numbers[a.column], " ", args)
		}
	}
	return ""
}

func errno(number syscall.Errno) string { return fmt.Sprintf("errno %d\n", int(number)) }
