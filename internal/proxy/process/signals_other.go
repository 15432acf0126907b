//go:build !linux

package process

import (
	"os/signal"
	"syscall"
)

const signalCount = 32

// maskAsInherited does nothing: without cgo there is no call for it here.
func maskAsInherited() {}

func resetToDefault(sig syscall.Signal) { signal.Reset(sig) }
