package watch

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/paths"
	"wardsh/internal/plain"
)

func (s *supervisor) judgeExec(r *request) bool {
	given := r.name(argDir, argPath, true)
	file := s.executable(r, given)
	// execvp tries every folder of PATH. A program that lives only in memory has a path, but no file.
	if !file.is(unix.S_IFREG) && !strings.HasSuffix(file.path, " (deleted)") && (file.path != "" || r.err != nil) {
		return true
	}
	argv := r.list(r.pointer(argArgv))
	if r.err != nil {
		return true
	}
	if len(argv) == 0 {
		argv = []string{""}
	}
	s.noticeMaintainerScript(r.process, given.path, argv)

	for _, program := range programNames(given.path, file.path, argv[0]) {
		if findings := classify.Exec(s.sceneOf(r, program), program, argv).Findings; s.blocks(findings) {
			if !s.enforce(r, commandLine(program, argv[1:]), withoutOwned(r.process, findings)...) {
				return false
			}
			break // an exception has been logged, and once will do
		}
	}
	if file.stat.Mode&(unix.S_ISUID|unix.S_ISGID) != 0 {
		warnOfSetuid(r.process, file)
	}
	return true
}

// executable finds the file of an exec. Only a link at its end can change a program's name, so one look usually does.
func (s *supervisor) executable(r *request, n name) target {
	file := target{path: n.path}
	if path.IsAbs(n.path) && !s.remounted.Load() {
		file.exists = unix.Lstat(n.path, &file.stat) == nil
	}
	if file.is(unix.S_IFREG) {
		return file
	}
	return s.resolve(r, n)
}

// sceneOf returns where the process would run the program.
func (s *supervisor) sceneOf(r *request, program string) classify.Scene {
	scene := s.scene
	scene.Dir = ""
	if classify.NeedsScene(scene.Site, program) {
		scene.Dir, scene.Env = r.process.link("cwd"), s.withOwnSettings(r.list(r.pointer(argEnv)))
	}
	return scene
}

// withOwnSettings gives a process's environment the supervisor's idea of where home
// is, and of wardsh's variables: a process does not choose what is protected from it.
func (s *supervisor) withOwnSettings(env []string) []string {
	isSetting := func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "HOME" || name == "XDG_CONFIG_HOME" || name == "XDG_STATE_HOME" ||
			name == paths.VarException || strings.HasPrefix(name, paths.VarPrefix)
	}
	env = slices.DeleteFunc(env, isSetting)
	for _, pair := range s.scene.Env {
		if isSetting(pair) {
			env = append(env, pair)
		}
	}
	return env
}

// programNames returns each name under which an exec must be judged: the one
// that was given, and the one that a link leads to.
func programNames(given, resolved, argv0 string) []string {
	resolved = strings.TrimSuffix(resolved, " (deleted)")
	switch name := path.Base(resolved); {
	case isToolbox(name):
		return []string{calledAs(argv0)} // `echo poweroff` is not `busybox poweroff`
	case name == path.Base(given):
		return []string{resolved}
	}
	return slices.DeleteFunc([]string{given, resolved}, func(name string) bool { return name == "" })
}

// commandLine writes an exec as a shell would take it.
func commandLine(program string, args []string) string {
	words := append([]string{program}, args...)
	for i, word := range words {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // only NUL cannot be quoted
	}
	return strings.Join(words, " ")
}

// warnOfSetuid explains why a program is about to miss the rights that it counts on.
func warnOfSetuid(p process, file target) {
	status := p.status()
	effective := func(ids string, id uint32) bool {
		return slices.Index(status.numbers(ids), id) >= 0
	}
	gainsUser := file.stat.Mode&unix.S_ISUID != 0 && !effective("Uid", file.stat.Uid)
	// ssh-agent's group is only there to shield its memory.
	gainsGroup := file.stat.Mode&unix.S_ISGID != 0 && !effective("Gid", file.stat.Gid) && path.Base(file.path) != "ssh-agent"
	if status.number("NoNewPrivs") == 0 || effective("Uid", 0) || !gainsUser && !gainsGroup {
		return
	}
	p.tell(func(*os.File) string {
		return fmt.Sprintf("wardsh: %s is setuid or setgid, and under the watch the kernel gives it no extra rights.\n"+
			"  If it needs them, the user can start again with `wardsh run --sudo`, or with `wardsh run --no-watch`.\n", plain.Line(file.path))
	})
}

// judgeControl stops a signal, a debugger or a limit that is aimed at the supervisor.
func (s *supervisor) judgeControl(r *request) bool {
	const everyone = -1
	self, aim := process(os.Getpid()), process(r.integer(argPid))
	switch {
	case r.has(argPidFD):
		// Either a pidfd, or the process's folder in /proc.
		fd := strconv.Itoa(r.integer(argPidFD))
		if aim = status(r.process.read("fdinfo/" + fd)).process("Pid"); aim == 0 {
			pid, _ := strconv.Atoi(strings.TrimPrefix(r.process.link("fd/"+fd), "/proc/"))
			aim = process(pid)
		}
	case len(r.process.status().numbers("NSpid")) != len(self.status().numbers("NSpid")):
		return true // in a pid namespace of its own, it has no name for us
	case r.has(argMode) && r.pointer(argMode) == 0:
		return true // it only reads a limit
	}
	if hitsGroup := r.call.name == "kill" && (aim == everyone || aim == -self); !hitsGroup && aim.leader() != self {
		return true
	}
	return s.enforce(r, fmt.Sprintf("%s %d (%s)", r.call.name, aim, r.process.name()), action.Finding{
		Action:  action.GuardProcess,
		Reason:  "would stop the process that keeps wardsh's watch",
		Instead: "name only processes that you started; the watch ends by itself with the last of them",
	})
}
