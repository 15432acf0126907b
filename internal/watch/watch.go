// Package watch stops at run time what no reading of the text can see. On Linux,
// a seccomp filter holds each exec and each change to a file until a supervisor has
// judged it, by the same classifier and policy as text. It enforces blocks only.
//
// Start runs a command through a hidden subcommand of wardsh, in which a process
// plays one of three parts:
//
//   - The launcher installs the filter, hands its listener over, and becomes the command.
//   - The supervisor answers the filter, in a session of its own, until the last watched process is gone.
//   - The relay stands in for the command where that cannot be the caller's own child.
//
// They line up in one of three ways:
//
//	usually:     caller ─► launcher, and the supervisor beside it
//	under Yama:  caller ─► relay ─► supervisor ─► launcher
//	with Sudo:   caller ─► relay ─► sudo ─► launcher, and the supervisor beside it
//
// Yama, on by default in Ubuntu, shows a process's memory only to its ancestors.
package watch

// Subcommand is the hidden subcommand that must be bound to Define.
const Subcommand = "_watch"

// Options says how to start the watch.
type Options struct {
	// Sudo gains root to install the filter, so that setuid programs work under it.
	Sudo bool
	// Agent is the agent's name for the log; empty for a login shell.
	Agent string
}
