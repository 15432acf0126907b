//go:build !exactsignals

package process

import (
	"os/signal"
	"syscall"
	"unsafe"
)

// wasIgnored reports whether sig was ignored when this process began. The
// runtime tells that only of SIGHUP and SIGINT.
func wasIgnored(sig syscall.Signal) bool { return signal.Ignored(sig) }

// inheritedMask returns nil: the runtime does not tell.
func inheritedMask() unsafe.Pointer { return nil }
