package watch

import (
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The filter answers a prctl of probeOption, which the kernel does not know, with probeAnswer.
const (
	probeOption = 0x77617264 // "ward"
	probeAnswer = unix.EALREADY
)

// writeFlags are those with which an open can change a file.
const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// firstRealtimeSignal and the two after it belong to C libraries, and Go cannot catch them.
const firstRealtimeSignal = 32

// Offsets in struct seccomp_data.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

const (
	allow  = unix.SECCOMP_RET_ALLOW
	notify = unix.SECCOMP_RET_USER_NOTIF
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// A program is classic BPF.
type program []unix.SockFilter

func (p program) load(offset int) program {
	return append(p, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)})
}

func (p program) answer(action uint32) program {
	return append(p, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action})
}

// when runs body, which must end in an answer, if the loaded value passes the test.
func (p program) when(test uint16, value uint32, body program) program {
	p = append(p,
		unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: 1},
		unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(len(body))})
	return append(p, body...)
}

// answerIf answers if the loaded value passes the test, against any of the values.
func (p program) answerIf(action uint32, test uint16, values ...int) program {
	for _, value := range values {
		p = p.when(test, uint32(value), program{}.answer(action))
	}
	return p
}

// filter returns the program for processes that the supervisor of this pid watches.
// It looks at arguments only for the calls in the table, so the kernel skips it for all others.
func filter(supervisor int) program {
	p := program{}.load(offsetArch)
	for _, abi := range abis() {
		const x32 = 0x40000000
		calls := program{}.load(offsetNumber)
		for i := range sysCalls {
			if number := sysCalls[i].numbers[abi.column]; number != none {
				calls = calls.when(unix.BPF_JEQ, uint32(number), sysCalls[i].filter(supervisor))
			}
		}
		if abi.arch == unix.AUDIT_ARCH_X86_64 {
			// A tracer skips a call by giving it the number -1.
			calls = calls.answerIf(allow, unix.BPF_JEQ, -1).answerIf(absent, unix.BPF_JSET, x32)
		}
		p = p.when(unix.BPF_JEQ, abi.arch, calls.answer(allow))
	}
	return p.answer(absent)
}

func (c *sysCall) filter(supervisor int) program {
	has := func(arg rune) bool { return strings.ContainsRune(c.args, arg) }
	offset := func(arg rune) int { return offsetArgs + 8*strings.IndexRune(c.args, arg) }
	var p program
	switch {
	case c.kind == opens && has(argFlags):
		p = p.load(offset(argFlags)).answerIf(notify, unix.BPF_JSET, writeFlags)
	case c.kind == unsupported && has(argFlags):
		p = p.load(offset(argFlags)).answerIf(absent, unix.BPF_JSET, writeFlags)
	case c.kind == unsupported:
		return p.answer(absent)
	case c.kind == probes:
		p = p.load(offset(argCommand)).answerIf(unix.SECCOMP_RET_ERRNO|uint32(probeAnswer), unix.BPF_JEQ, probeOption)
	case c.kind == signals:
		// Any signal that names the supervisor, and those that it could not survive, whoever they name.
		p = p.load(offset(argSignal)).answerIf(allow, unix.BPF_JEQ, 0).
			answerIf(notify, unix.BPF_JEQ, int(unix.SIGKILL), int(unix.SIGSTOP)).
			answerIf(notify, unix.BPF_JGE, firstRealtimeSignal)
		if has(argPid) {
			p = p.load(offset(argPid)).answerIf(notify, unix.BPF_JEQ, supervisor, -supervisor, -1)
		}
	case c.kind == controls && has(argCommand):
		p = p.load(offset(argCommand)).answerIf(notify, unix.BPF_JEQ, unix.PTRACE_ATTACH, unix.PTRACE_SEIZE)
	case c.kind == controls:
		p = p.load(offset(argPid)).answerIf(notify, unix.BPF_JGT, 0)
	case c.kind == signalsThread:
		p = p.load(offset(argPid)).answerIf(notify, unix.BPF_JEQ, supervisor)
	default:
		return p.answer(notify)
	}
	return p.answer(allow)
}

// install puts the filter on the calling thread, which must be locked, and returns its listener.
func install(p program) (int, error) {
	if !capable(unix.CAP_SYS_ADMIN) {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return 0, os.NewSyscallError("prctl", err)
		}
	}
	header := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	try := func(flags uintptr) (uintptr, unix.Errno) {
		// Without SPEC_ALLOW, older kernels slow a filtered process down with mitigations meant for sandboxes.
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
		return listener, errno
	}
	// From Linux 5.19, a signal need not restart a call that is being judged.
	listener, errno := try(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		listener, errno = try(0)
	}
	if errno != 0 {
		return 0, os.NewSyscallError("seccomp", errno)
	}
	return int(listener), nil
}
