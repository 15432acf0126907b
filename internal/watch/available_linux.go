package watch

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Available returns nil if Start can watch a command here, and otherwise why not.
func Available() error {
	if watched() {
		return nil
	}
	return available(false)
}

// watched reports whether this process is under a watch already.
func watched() bool { return errors.Is(unix.Prctl(probeOption, 0, 0, 0, 0), probeAnswer) }

func available(sudo bool) error {
	if abis() == nil {
		return fmt.Errorf("it is built for amd64 and arm64, not %s", runtime.GOARCH)
	}
	var name unix.Utsname
	_ = unix.Uname(&name)
	if release := unix.ByteSliceToString(name.Release[:]); tooOld(release) {
		return fmt.Errorf("it needs Linux 5.9 or later, and this is %s", release)
	}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc does not show this process")
	}
	switch scope := ptraceScope(); {
	case scope > 2:
		return errors.New("kernel.yama.ptrace_scope is 3, so no process may read another's arguments")
	case scope == 2 && !sudo && !capable(unix.CAP_SYS_PTRACE):
		return errors.New("kernel.yama.ptrace_scope is 2, so only root may read another process's arguments; try --sudo")
	}
	// Reading at address 0 gets as far as EFAULT only where the call is permitted.
	if err := readMemory(os.Getpid(), 0, make([]byte, 1)); !errors.Is(err, unix.EFAULT) {
		return fmt.Errorf("this kernel or container forbids process_vm_readv: %w", err)
	}
	answer := make(chan error)
	go tryFilter(answer)
	switch err := <-answer; {
	case errors.Is(err, unix.EBUSY):
		return errors.New("another seccomp supervisor, such as a container's or WSL's, watches this process already")
	case err != nil:
		return fmt.Errorf("this kernel or container does not offer seccomp user notification: %w", err)
	}
	return nil
}

// tooOld reports whether a kernel fails to tell a listener that its last process is gone.
func tooOld(release string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(release, "%d.%d", &major, &minor)
	return major < 5 || major == 5 && minor < 9
}

// tryFilter installs an empty filter on a thread that ends with the goroutine.
func tryFilter(answer chan<- error) {
	runtime.LockOSThread()
	if unix.Gettid() == unix.Getpid() {
		// The main thread never ends. While it is held here, the next try gets another.
		other := make(chan error)
		go tryFilter(other)
		answer <- <-other
		runtime.UnlockOSThread()
		return
	}
	listener, err := install(program{}.answer(unix.SECCOMP_RET_ALLOW))
	if err == nil {
		unix.Close(listener)
	}
	answer <- err
}

// ptraceScope returns Yama's setting: 1 shows memory to ancestors only, 2 to root only, 3 to nobody.
func ptraceScope() int {
	text, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	scope, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return scope
}

func capable(capability uint) bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<capability) != 0
}
