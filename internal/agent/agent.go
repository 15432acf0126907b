// Package agent knows the coding agents' clients: how to start one guarded, what
// its hook sends and honours, and how to make the guard permanent.
//
// Each client has one file, which fills in a Client. The other files do one step for all of them.
package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Client is the program that runs an agent's tools.
type Client struct {
	Name    string // of its program, and in wardsh's subcommands
	Title   string
	npmName string

	tools []toolSpec
	// shell names the shell behind its shell tool, given the policy's; nil means bash.
	shell func(fromPolicy string) string
	// prepare, if set, readies the hook's process before it judges a call.
	prepare func() error
	// deny is the hook's answer that stops a call. Without one, the hook fails with the reason.
	deny func(reason string) []byte
	// ask is the answer that makes the client prompt, which is dependable only if prompts says so.
	ask     func(reason string) []byte
	prompts func(permissionMode string) bool

	// unguardable lists the flags, and a first argument, with which its tools would not reach the hook.
	unguardable []string
	// launch adds the guard to one run.
	launch func(l *Launch) error

	// parts returns what a permanent set-up consists of.
	parts func(self string) []part
	// nextStep is what the user must still do after a set-up.
	nextStep string
	// verify says why the client would not call a hook that is set up.
	verify func(program, self string) error
}

// Clients are the clients that wardsh can guard.
var Clients = []*Client{&openCode, &claude, &codex, &gemini}

// Named returns the client of that name.
func Named(name string) (*Client, error) {
	for _, client := range Clients {
		if client.Name == name {
			return client, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q: use opencode, claude, codex or gemini", name)
}

// recognise returns the client that argv starts, and how many of its words name the program.
func recognise(argv []string) (client *Client, words int) {
	if client := clientOf(argv[0]); client != nil {
		return client, 1
	}
	if !slices.Contains([]string{"npx", "bunx", "pnpx", "pnpm", "yarn", "node", "bun"}, filepath.Base(argv[0])) {
		return nil, 1
	}
	for i, arg := range argv[1:] {
		if client := clientOf(arg); client != nil {
			return client, i + 2
		}
	}
	return nil, 1
}

// clientOf returns the client that a program, a link to one, or an npm package stands for.
func clientOf(program string) *Client {
	names := []string{program}
	if path, err := exec.LookPath(program); err == nil {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			names = append(names, target)
		}
	}
	for _, name := range names {
		base, _, _ := strings.Cut(filepath.Base(name), "@")
		base = strings.TrimSuffix(strings.TrimSuffix(base, ".exe"), ".js")
		for _, client := range Clients {
			if base == client.Name || base == filepath.Base(client.npmName) {
				return client
			}
		}
	}
	return nil
}

// Self returns the absolute path of this program. It prefers the name by which it
// was started, since a package manager's link outlives the version that it points to.
func Self() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find wardsh's own program: %w", err)
	}
	if started, err := exec.LookPath(os.Args[0]); err == nil && sameFile(started, self) {
		return filepath.Abs(started)
	}
	return self, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// configDir returns the folder that variable names, or else the one under the home folder.
func configDir(variable, underHome string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(os.Getenv("HOME"), underHome)
}

func isZsh(shell string) bool { return strings.Contains(filepath.Base(shell), "zsh") }

// quote makes text one word for any Bourne-like shell.
func quote(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
