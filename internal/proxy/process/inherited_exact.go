//go:build exactsignals

package process

import (
	"syscall"
	"unsafe"
)

// The runtime notes what it inherited before it installs its own handlers and
// mask, and offers no way to ask. Naming its variables needs -ldflags=-checklinkname=0.

//go:linkname inheritedHandlers runtime.fwdSig
var inheritedHandlers [signalCount]uintptr

//go:linkname initialMask runtime.initSigmask
var initialMask [2]uint32

// wasIgnored reports whether sig was ignored when this process began.
func wasIgnored(sig syscall.Signal) bool {
	const sigIgn = 1
	return inheritedHandlers[sig] == sigIgn
}

// inheritedMask returns the signal mask with which this process began.
func inheritedMask() unsafe.Pointer { return unsafe.Pointer(&initialMask) }
