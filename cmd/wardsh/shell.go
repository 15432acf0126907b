package main

import "errors"

// runShell does what a shell would do with argv.
func runShell(argv []string) int { return fail(errors.New("no shell door yet")) }
