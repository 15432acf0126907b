package main

import "wardsh/internal/proxy"

// runShell does what a shell would do with argv.
func runShell(argv []string) int {
	status, err := proxy.Run(argv)
	if err != nil {
		fail(err)
	}
	return status
}
