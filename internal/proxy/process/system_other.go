//go:build !linux

package process

import (
	"os/signal"
	"syscall"
)

const (
	signalCount = 32
	ioctlUnread = 0x4004667f // FIONREAD
)

// maskAsInherited does nothing: without cgo there is no call for it here.
func maskAsInherited() {}

func resetToDefault(sig syscall.Signal) { signal.Reset(sig) }

// ShrinkPipe reports that a pipe's size cannot be set here.
func ShrinkPipe(int) bool { return false }
