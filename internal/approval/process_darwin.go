package approval

import (
	"strconv"

	"golang.org/x/sys/unix"
)

func findProcess(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return process{pid, int(info.Eproc.Ppid), strconv.FormatInt(info.Proc.P_starttime.Nano(), 10)}, true
}
