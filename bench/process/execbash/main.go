// Execbash is the yardstick for -c: a Go program that only becomes bash.
package main

import (
	"os"
	"syscall"
)

func main() { panic(syscall.Exec("/bin/bash", os.Args, os.Environ())) }
