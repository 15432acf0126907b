package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"
)

// gdb starts a program with `$SHELL -c "exec PROGRAM ARGS"`, and takes the shell's first
// exec for the program. If that exec is of the real shell, no breakpoint can be set.

// stayTraceable keeps a call that may be gdb's on the first thread, the only one that gdb traces so far.
func stayTraceable(argv []string) {
	if len(argv) == 3 && strings.HasPrefix(argv[2], "exec ") {
		runtime.LockOSThread()
	}
}

// debuggee returns the exec command in text, if that is all of it and gdb waits for it.
func debuggee(text string) *syntax.Stmt {
	if !strings.HasPrefix(text, "exec ") {
		return nil
	}
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nTracerPid:\t")
	tracer, _, _ := strings.Cut(rest, "\n")
	if name, _ := os.ReadFile("/proc/" + tracer + "/comm"); !strings.Contains(string(name), "gdb") {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); !ok || len(call.Args) < 2 {
		return nil
	}
	return file.Stmts[0]
}

// becomeDebuggee does the exec itself, and leaves only the expanding of words to the real shell.
// It returns only if it fails.
func (l *launch) becomeDebuggee(text string, command *syntax.Stmt) error {
	expand := func(words ...*syntax.Word) ([]string, error) {
		script := `printf '%s\0'`
		for _, word := range words {
			script += " " + text[word.Pos().Offset():word.End().Offset()]
		}
		shell := exec.Command(l.shell.path, "-c", script)
		shell.Env, shell.Stderr = l.program.Env, os.Stderr
		output, err := shell.Output()
		return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"), err
	}
	program := l.program
	var err error
	if program.Argv, err = expand(command.Cmd.(*syntax.CallExpr).Args[1:]...); err != nil {
		return err
	}
	if program.Path, err = exec.LookPath(program.Argv[0]); err != nil {
		return err
	}
	for _, redirect := range command.Redirs {
		target, err := expand(redirect.Word)
		if err == nil {
			err = applyRedirect(redirect, target[0])
		}
		if err != nil {
			return fmt.Errorf("%s %q: %w", redirect.Op, target[0], err)
		}
	}
	return program.Become()
}

func applyRedirect(redirect *syntax.Redirect, target string) (err error) {
	const create = unix.O_WRONLY | unix.O_CREAT
	var from, to int
	switch redirect.Op {
	case syntax.RdrIn:
		from, err = unix.Open(target, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	case syntax.RdrOut, syntax.RdrAll:
		to = unix.Stdout
		from, err = unix.Open(target, create|unix.O_TRUNC|unix.O_CLOEXEC, 0o666)
	case syntax.AppOut, syntax.AppAll:
		to = unix.Stdout
		from, err = unix.Open(target, create|unix.O_APPEND|unix.O_CLOEXEC, 0o666)
	case syntax.DplOut:
		to = unix.Stdout
		from, err = strconv.Atoi(target)
	default:
		err = errors.New("for this redirect, start gdb with SHELL=/bin/bash")
	}
	if err == nil && redirect.N != nil {
		to, err = strconv.Atoi(redirect.N.Value)
	}
	if err != nil {
		return err
	}
	if redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll {
		err = unix.Dup2(from, unix.Stderr)
	}
	err = cmp.Or(err, unix.Dup2(from, to))
	_, kept := unix.FcntlInt(uintptr(to), unix.F_SETFD, 0) // open may have chosen that very number
	return cmp.Or(err, kept)
}
