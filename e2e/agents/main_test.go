//go:build e2e && linux

// Package agents runs real agent clients under wardsh, offline, against a scripted model.
//
// OpenCode and Claude Code always run; E2E_ALL_AGENTS=1 adds Codex and Gemini CLI.
// Every taboo in a script is harmless if it runs.
package agents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"wardsh/internal/testbin"
)

const isolatedVar = "E2E_ISOLATED"

func TestMain(m *testing.M) {
	if os.Getenv(isolatedVar) != "" {
		check(raiseLoopback())
		testbin.Main(m)
		return
	}
	for _, c := range clients() {
		check(c.install())
	}
	check(runIsolated())
}

func check(err error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(max(exit.ExitCode(), 1))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated runs these tests again, in a network of their own.
func runIsolated() error {
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolatedVar+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return cmd.Run()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func (c client) installDir() string {
	dir, _ := filepath.Abs(filepath.Join("..", "..", ".cache", "agents", c.name+"-"+c.version))
	return dir
}

func (c client) binDir() string { return filepath.Join(c.installDir(), "node_modules", ".bin") }

func (c client) install() error {
	done := filepath.Join(c.installDir(), "installed")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	if err := os.MkdirAll(c.installDir(), 0o755); err != nil {
		return err
	}
	npm := exec.Command("npm", "install", "--prefix", c.installDir(), "--no-save", "--no-package-lock", "--no-audit", "--no-fund", c.npmName+"@"+c.version)
	if output, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("installing %s: %s\n%s", c.name, err.Error(), output)
	}
	return os.WriteFile(done, nil, 0o644)
}
