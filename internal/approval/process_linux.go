package approval

import (
	"bytes"
	"os"
	"strconv"
)

func findProcess(pid int) (process, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// Places after the program's name, which may itself hold spaces and brackets; see proc(5).
	const ppid, starttime = 1, 19
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if err != nil || len(fields) <= starttime {
		return process{}, false
	}
	parent, err := strconv.Atoi(string(fields[ppid]))
	return process{pid, parent, string(fields[starttime])}, err == nil
}
