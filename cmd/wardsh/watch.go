package main

import "wardsh/internal/watch"

// With no summary, help leaves it out: only wardsh itself runs it.
func init() {
	subcommands = append(subcommands, subcommand{name: watch.Subcommand, usage: "-- FILE ARGV...", define: watch.Define})
}
