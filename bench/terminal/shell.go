package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
)

const prompt = "bench$ "

// pause lets all processes go back to sleep, as they do between a person's keys.
const pause = 2 * time.Millisecond

// shell is an interactive bash, reached through some program.
type shell struct {
	cmd      *exec.Cmd
	terminal *os.File
	fd       int
	buffer   []byte
	unread   []byte
}

func start(home string, argv ...string) *shell {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "TERM=xterm"}
	terminal := must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40}))
	s := &shell{cmd: cmd, terminal: terminal, fd: int(terminal.Fd()), buffer: make([]byte, 1<<16)}
	check(syscall.SetNonblock(s.fd, false))
	s.expect(prompt)
	return s
}

func (s *shell) close() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	s.terminal.Close()
	_ = s.cmd.Wait()
}

// timed returns how long after keys the answer is shown.
func (s *shell) timed(keys, answer string) time.Duration {
	time.Sleep(pause)
	begin := time.Now()
	must(syscall.Write(s.fd, []byte(keys)))
	s.expect(answer)
	return time.Since(begin)
}

func (s *shell) expect(text string) {
	for {
		if _, after, ok := bytes.Cut(s.unread, []byte(text)); ok {
			s.unread = after
			return
		}
		kept := copy(s.buffer, s.unread[max(0, len(s.unread)-len(text)):])
		s.unread = s.buffer[:kept+must(syscall.Read(s.fd, s.buffer[kept:]))]
	}
}

func (s *shell) run(command string) time.Duration { return s.timed(command+"\r", prompt) }

func (s *shell) bulk() time.Duration { return s.run("cat text") }

func (s *shell) echo() time.Duration {
	defer s.timed("\x7f", "\b")
	return s.timed("x", "x")
}

func (s *shell) enter() time.Duration {
	defer s.expect(prompt)
	s.timed("echo $((6*7))x", "x")
	return s.timed("\r", "42x")
}

// cpu returns the time that the program's own threads have run.
func (s *shell) cpu() (total time.Duration) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.cmd.Process.Pid))) {
		var running time.Duration
		must(fmt.Sscan(string(must(os.ReadFile(path))), &running))
		total += running
	}
	return total
}

func (s *shell) peakMemory() string {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))), "VmHWM:")
	var kibibytes float64
	must(fmt.Sscan(rest, &kibibytes))
	return fmt.Sprintf("%.1f MiB", kibibytes/1024)
}
