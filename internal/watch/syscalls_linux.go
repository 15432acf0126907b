package watch

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// An abi is one way of making system calls.
type abi struct {
	arch    uint32 // as seccomp names it
	column  int    // of sysCall.numbers
	pointer int    // its size in bytes
}

// abis returns this machine's own ABI, and then its 32-bit one.
func abis() []abi {
	switch runtime.GOARCH {
	case "amd64":
		return []abi{{unix.AUDIT_ARCH_X86_64, 0, 8}, {unix.AUDIT_ARCH_I386, 1, 4}}
	case "arm64":
		return []abi{{unix.AUDIT_ARCH_AARCH64, 2, 8}, {unix.AUDIT_ARCH_ARM, 3, 4}}
	}
	return nil
}

// kind is what a system call does.
type kind uint8

const (
	opens kind = iota
	opensHow
	execs
	truncates
	deletes
	renames
	links
	creates
	makesFolder
	chmods
	chowns
	setsAttribute
	reboots
	signals       // a process, by the id of any of its threads
	signalsThread // within a thread group
	controls      // another process
	remounts      // after it, paths may mean something else to the process than to us
	unsupported   // it would go around the filter; programs fall back to the plain calls
	probes
)

// A sysCall is a system call that the filter does not simply allow.
type sysCall struct {
	name    string
	numbers [4]int // on amd64, i386, arm64 and arm
	kind    kind
	// args has a letter for each argument, from the constants below.
	args string
	// flags stands in for a flags argument that the call does not have.
	flags uint32
}

const (
	argDir     = 'd' // the folder that argPath starts from; with no argPath, the file itself
	argPath    = 'p'
	argNewDir  = 'D'
	argNewPath = 'P'
	argFlags   = 'f'
	argMode    = 'm'
	argOwner   = 'u'
	argGroup   = 'g'
	argName    = 'n' // of an attribute
	argHow     = 'h' // struct open_how
	argArgv    = 'a'
	argEnv     = 'e'
	argCommand = 'c'
	argPid     = 't'
	argPidFD   = 'T'
	argSignal  = 's'
)

const (
	none     = -1
	noFollow = unix.AT_SYMLINK_NOFOLLOW
)

// The commonest come first, since the filter tries them in order.
var sysCalls = [...]sysCall{
	{"openat", [4]int{257, 295, 56, 322}, opens, "dpf", 0},
	{"open", [4]int{2, 5, none, 5}, opens, "pf", 0},
	{"creat", [4]int{85, 8, none, 8}, opens, "p", unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC},
	{"openat2", [4]int{437, 437, 437, 437}, opensHow, "dph", 0},
	{"execve", [4]int{59, 11, 221, 11}, execs, "pae", 0},
	{"execveat", [4]int{322, 358, 281, 387}, execs, "dpaef", 0},

	{"unlinkat", [4]int{263, 301, 35, 328}, deletes, "dp", 0},
	{"unlink", [4]int{87, 10, none, 10}, deletes, "p", 0},
	{"rmdir", [4]int{84, 40, none, 40}, deletes, "p", 0},
	{"rename", [4]int{82, 38, none, 38}, renames, "pP", 0},
	{"renameat", [4]int{264, 302, 38, 329}, renames, "dpDP", 0},
	{"renameat2", [4]int{316, 353, 276, 382}, renames, "dpDPf", 0},
	{"link", [4]int{86, 9, none, 9}, links, "pP", 0},
	{"linkat", [4]int{265, 303, 37, 330}, links, "dpDPf", 0},
	{"symlink", [4]int{88, 83, none, 83}, creates, "-p", 0},
	{"symlinkat", [4]int{266, 304, 36, 331}, creates, "-dp", 0},
	{"mknod", [4]int{133, 14, none, 14}, creates, "p", 0},
	{"mknodat", [4]int{259, 297, 33, 324}, creates, "dp", 0},
	{"mkdir", [4]int{83, 39, none, 39}, makesFolder, "p", 0},
	{"mkdirat", [4]int{258, 296, 34, 323}, makesFolder, "dp", 0},
	{"truncate", [4]int{76, 92, 45, 92}, truncates, "p", 0},
	{"truncate64", [4]int{none, 193, none, 193}, truncates, "p", 0},
	{"ftruncate", [4]int{77, 93, 46, 93}, truncates, "d", 0},
	{"ftruncate64", [4]int{none, 194, none, 194}, truncates, "d", 0},

	{"chmod", [4]int{90, 15, none, 15}, chmods, "pm", 0},
	{"fchmod", [4]int{91, 94, 52, 94}, chmods, "dm", 0},
	{"fchmodat", [4]int{268, 306, 53, 333}, chmods, "dpm", 0},
	{"fchmodat2", [4]int{452, 452, 452, 452}, chmods, "dpmf", 0},
	{"chown", [4]int{92, 182, none, 182}, chowns, "pug", 0},
	{"chown32", [4]int{none, 212, none, 212}, chowns, "pug", 0},
	{"lchown", [4]int{94, 16, none, 16}, chowns, "pug", noFollow},
	{"lchown32", [4]int{none, 198, none, 198}, chowns, "pug", noFollow},
	{"fchown", [4]int{93, 95, 55, 95}, chowns, "dug", 0},
	{"fchown32", [4]int{none, 207, none, 207}, chowns, "dug", 0},
	{"fchownat", [4]int{260, 298, 54, 325}, chowns, "dpugf", 0},
	{"setxattr", [4]int{188, 226, 5, 226}, setsAttribute, "pn", 0},
	{"lsetxattr", [4]int{189, 227, 6, 227}, setsAttribute, "pn", noFollow},
	{"fsetxattr", [4]int{190, 228, 7, 228}, setsAttribute, "dn", 0},
	{"setxattrat", [4]int{463, 463, 463, 463}, setsAttribute, "dpfn", 0},
	{"removexattr", [4]int{197, 235, 14, 235}, setsAttribute, "pn", 0},
	{"lremovexattr", [4]int{198, 236, 15, 236}, setsAttribute, "pn", noFollow},
	{"fremovexattr", [4]int{199, 237, 16, 237}, setsAttribute, "dn", 0},
	{"removexattrat", [4]int{466, 466, 466, 466}, setsAttribute, "dpfn", 0},

	{"reboot", [4]int{169, 88, 142, 88}, reboots, "--c", 0},
	{"kill", [4]int{62, 37, 129, 37}, signals, "ts", 0},
	{"tkill", [4]int{200, 238, 130, 238}, signals, "ts", 0},
	{"rt_sigqueueinfo", [4]int{129, 178, 138, 178}, signals, "ts", 0},
	{"pidfd_send_signal", [4]int{424, 424, 424, 424}, signals, "Ts", 0},
	{"tgkill", [4]int{234, 270, 131, 268}, signalsThread, "t-s", 0},
	{"rt_tgsigqueueinfo", [4]int{297, 335, 240, 363}, signalsThread, "t-s", 0},
	{"ptrace", [4]int{101, 26, 117, 26}, controls, "ct", 0},
	{"process_vm_writev", [4]int{311, 348, 271, 377}, controls, "t", 0},
	{"prlimit64", [4]int{302, 340, 261, 369}, controls, "t-m", 0},

	{"chroot", [4]int{161, 61, 51, 61}, remounts, "", 0},
	{"pivot_root", [4]int{155, 217, 41, 218}, remounts, "", 0},
	{"setns", [4]int{308, 346, 268, 375}, remounts, "", 0},
	{"mount", [4]int{165, 21, 40, 21}, remounts, "", 0},
	{"move_mount", [4]int{429, 429, 429, 429}, remounts, "", 0},
	{"io_uring_setup", [4]int{425, 425, 425, 425}, unsupported, "", 0},
	{"open_by_handle_at", [4]int{304, 342, 265, 371}, unsupported, "--f", 0},
	{"prctl", [4]int{157, 172, 167, 172}, probes, "c", 0},
}

// find returns the call that has this number.
func (a abi) find(number int) *sysCall {
	for i := range sysCalls {
		if sysCalls[i].numbers[a.column] == number {
			return &sysCalls[i]
		}
	}
	return nil
}
