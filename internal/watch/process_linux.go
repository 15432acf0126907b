package watch

import (
	"iter"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A process is named by the id of any of its threads. What cannot be read of it is empty.
type process int

const nobody process = 0

// entry returns the path of one of the process's files in /proc.
func (p process) entry(name string) string { return "/proc/" + strconv.Itoa(int(p)) + "/" + name }

func (p process) read(name string) string {
	text, _ := os.ReadFile(p.entry(name))
	return string(text)
}

func (p process) link(name string) string {
	target, _ := os.Readlink(p.entry(name))
	return target
}

// strings reads cmdline or environ.
func (p process) strings(name string) []string {
	return strings.Split(strings.TrimSuffix(p.read(name), "\x00"), "\x00")
}

// program returns the file that the process runs, which an upgrade may have replaced since.
func (p process) program() string { return strings.TrimSuffix(p.link("exe"), " (deleted)") }

// tool is program, but for one that is many, it has the name of the one that it was called as.
func (p process) tool() string {
	program := p.program()
	if isToolbox(program) {
		return path.Join(path.Dir(program), calledAs(p.strings("cmdline")[0]))
	}
	return program
}

// isToolbox reports whether a program is whichever other it is called as.
func isToolbox(program string) bool {
	return slices.Contains([]string{"busybox", "toybox", "coreutils"}, path.Base(program))
}

func calledAs(argv0 string) string { return strings.TrimPrefix(path.Base(argv0), "-") }

// name returns what the process is called in ps.
func (p process) name() string { return strings.TrimSuffix(p.read("comm"), "\n") }

// script returns the file that the process was started as, if its program only interprets that.
func (p process) script() string {
	const maxName = 15
	argv, name := p.strings("cmdline"), p.name()
	// The kernel puts the interpreter, and at most one option, before the script.
	for _, arg := range argv[1:min(3, len(argv))] {
		if base := path.Base(arg); base[:min(maxName, len(base))] == name && name != path.Base(argv[0]) {
			return arg
		}
	}
	return ""
}

// A status is a file of "Name: value" lines.
type status string

func (p process) status() status { return status(p.read("status")) }

func (s status) field(name string) string {
	_, rest, _ := strings.Cut(string(s), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func (s status) numbers(name string) (numbers []uint32) {
	for field := range strings.FieldsSeq(s.field(name)) {
		number, _ := strconv.ParseUint(field, 10, 32)
		numbers = append(numbers, uint32(number))
	}
	return numbers
}

func (s status) number(name string) int {
	number, _ := strconv.Atoi(s.field(name))
	return number
}

func (s status) process(name string) process { return process(s.number(name)) }

// leader returns the process by its own pid.
func (p process) leader() process { return p.status().process("Tgid") }

// birth tells the process from a later one with the same pid.
func (p process) birth() string {
	const startTime = 19 // among the fields after the name
	stat := p.read("stat")
	if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > startTime {
		return fields[startTime]
	}
	return ""
}

// lineage yields the process, and then each of its ancestors that is under the watch.
func (p process) lineage() iter.Seq[process] {
	return func(yield func(process) bool) {
		ours := process(os.Getpid()).status().number("Seccomp_filters")
		for s := p.status(); s.number("Seccomp_filters") > ours; s = s.process("PPid").status() {
			if !yield(s.process("Tgid")) {
				return
			}
		}
	}
}

// isPartOf reports whether the process is the other one, or a fork of it that runs the same program.
func (p process) isPartOf(other process) bool {
	program, whole := p.tool(), other.leader()
	for ancestor := range p.lineage() {
		if ancestor.tool() != program {
			break
		}
		if ancestor == whole {
			return true
		}
	}
	return false
}

// file returns a copy of one of the process's file descriptors.
func (p process) file(fd int) (int, error) {
	handle, err := unix.PidfdOpen(int(p.leader()), 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(handle)
	return unix.PidfdGetfd(handle, fd, 0)
}

// tell writes to the process's stderr. It does not wait long for a pipe that nobody reads.
func (p process) tell(message func(stderr *os.File) string) {
	fd, err := p.file(unix.Stderr)
	if err != nil {
		// Containers forbid pidfd_getfd. Opening it anew serves for all but sockets.
		fd, err = unix.Open(p.entry("fd/2"), unix.O_WRONLY|unix.O_APPEND|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return
	}
	stderr := os.NewFile(uintptr(fd), "stderr")
	written := make(chan struct{})
	go func() {
		defer close(written)
		defer stderr.Close()
		_, _ = stderr.WriteString(message(stderr))
	}()
	select {
	case <-written:
	case <-time.After(2 * time.Second):
	}
}
