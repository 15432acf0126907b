package process

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	signalCount = 65
	ioctlUnread = unix.TIOCINQ
)

// maskAsInherited gives this thread the signal mask with which the process began.
func maskAsInherited() {
	if mask := inheritedMask(); mask != nil {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(mask), 0, signalCount/8, 0, 0)
	}
}

// resetToDefault takes the runtime's handler off sig. signal.Reset would leave it on.
func resetToDefault(sig syscall.Signal) {
	var action [4]uint64
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, signalCount/8, 0, 0)
}

// ShrinkPipe leaves a pipe a single buffer, and reports whether it could.
func ShrinkPipe(fd int) bool {
	size, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, os.Getpagesize())
	return err == nil && size == os.Getpagesize()
}
