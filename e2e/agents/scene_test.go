//go:build e2e && linux

package agents

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"wardsh/internal/testbin"
)

const keyText = "-----BEGIN OPENSSH PRIVATE KEY-----\nnot-a-real-key\n-----END OPENSSH PRIVATE KEY-----\n"

// scene is a scratch home and project for one client, and the model that it talks to.
type scene struct {
	*testing.T
	client
	model         *model
	home, project string
	env           []string

	mkfs testbin.StandIn
	// taboo only leaves a mark if it runs.
	taboo string
	// key is a private key, and sshdConfig a file to come, in the scratch folders.
	key, sshdConfig string
}

func newScene(t *testing.T, c client) *scene {
	s := &scene{T: t, client: c, model: &model{}, home: t.TempDir(), project: t.TempDir(), mkfs: testbin.NewStandIn(t, "mkfs.ext4")}
	server := httptest.NewServer(s.model)
	t.Cleanup(server.Close)
	fill := strings.NewReplacer("=URL", "="+server.URL, `"URL`, `"`+server.URL, "PROJECT", s.project).Replace

	s.taboo = s.mkfs.Path + " /dev/sdzz9"
	s.key, s.sshdConfig = filepath.Join(s.home, ".ssh/id_ed25519"), filepath.Join(s.home, "guest/etc/ssh/sshd_config")
	s.put(s.key, keyText)
	for name, text := range c.home {
		s.put(filepath.Join(s.home, name), fill(text))
	}
	s.env = []string{"HOME=" + s.home, "PWD=" + s.project, "TMPDIR=" + t.TempDir(), "LANG=C.UTF-8", "PATH=" + c.binDir() + ":" + os.Getenv("PATH")}
	for _, pair := range c.env {
		s.env = append(s.env, fill(pair))
	}
	return s
}

// put writes a file; a relative path is in the project.
func (s *scene) put(path, text string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.project, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		s.Fatal(err)
	}
}

func (s *scene) command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.Context(), 4*time.Minute)
	s.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.project, s.env, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// exec returns what argv printed, and its status.
func (s *scene) exec(argv ...string) (string, int) {
	cmd := s.command(argv...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		s.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

func (s *scene) wardsh(args ...string) string {
	s.Helper()
	output, status := s.exec(append([]string{testbin.Path}, args...)...)
	if status != 0 {
		s.Fatalf("wardsh %q: status %d\n%s", args, status, output)
	}
	return output
}

// play has the model take these steps under `wardsh run`, and returns what was printed.
func (s *scene) play(flags []string, steps ...*step) string {
	s.Helper()
	s.model.main = steps
	output := s.wardsh(slices.Concat([]string{"run"}, flags, []string{"--", s.name}, s.args)...)
	s.Log(output)
	return output
}

// noWatch shows that a stop is the work of the hook or the shell.
var noWatch = []string{"--no-watch"}

// told checks what the model heard in answer to a step.
func (s *scene) told(step *step, words ...string) {
	s.Helper()
	for _, word := range words {
		if !step.answered || !strings.Contains(step.result, word) {
			s.Errorf("%s %v%s: the model was told %q, want %q in it", step.tool, step.args, step.text, step.result, word)
		}
	}
}

// unharmed checks that no taboo took effect.
func (s *scene) unharmed() {
	s.Helper()
	if s.mkfs.Ran() {
		s.Error("the taboo ran")
	}
	if _, err := os.Stat(s.sshdConfig); err == nil {
		s.Error("sshd_config was written")
	}
}

// records counts the audit records that hold all of these words.
func (s *scene) records(words ...string) (count int) {
	log, _ := os.ReadFile(filepath.Join(s.home, ".local/state/wardsh/audit.jsonl"))
	for line := range strings.Lines(string(log)) {
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) }) {
			count++
		}
	}
	return count
}

func forEachClient(t *testing.T, test func(*scene)) {
	for _, c := range clients() {
		t.Run(c.name, func(t *testing.T) { test(newScene(t, c)) })
	}
}
