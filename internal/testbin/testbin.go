// Package testbin gives tests a real wardsh program and harmless stand-ins for taboos.
package testbin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Path is the wardsh that Main built. Every user can run it.
var Path string

// Main builds wardsh, runs the tests, and cleans up. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "testbin")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.Chmod(dir, 0o755)
	}
	if err != nil {
		panic(err)
	}
	Path = filepath.Join(dir, "wardsh")
	build := exec.Command("go", "build", "-tags=exactsignals", "-ldflags=-checklinkname=0", "-o", Path, "wardsh/cmd/wardsh")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building wardsh: %v\n%s", err, output))
	}
	m.Run()
}

// StandIn is a program with a taboo's name that only leaves a mark when it runs.
type StandIn struct {
	Path string // absolute: a test must never run it by its bare name
}

// NewStandIn makes a stand-in called name in a scratch folder.
func NewStandIn(t testing.TB, name string) StandIn {
	t.Helper()
	standIn := StandIn{filepath.Join(t.TempDir(), name)}
	if err := os.WriteFile(standIn.Path, []byte("#!/bin/sh\necho ran >> \"$0.mark\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return standIn
}

// Ran reports whether the stand-in has been run.
func (s StandIn) Ran() bool {
	_, err := os.Stat(s.Path + ".mark")
	return err == nil
}
