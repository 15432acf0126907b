package approval

import (
	"os"
	"slices"
	"strconv"
	"time"

	"wardsh/internal/action"
)

// Bequests end with their process. The lifetime only clears their files away.
var bequests = shelf{"bequests", 7 * 24 * time.Hour}

// A Bequest is what a process passes down to those below it, so that what an
// operator let through is not stopped again by the watch, or by a shell further down.
type Bequest struct {
	Approved []action.Finding
	// Exception is the host of an operator's subshell.
	Exception string
}

// A process is told from a later one with the same number by its start time.
type process struct {
	pid, parent int
	started     string
}

func (p process) name() string { return strconv.Itoa(p.pid) + "-" + p.started }

// Bequeath leaves b to this process's descendants, until Revoke.
func Bequeath(b Bequest) {
	bequests.sweep()
	if self, ok := findProcess(os.Getpid()); ok {
		_ = bequests.put(self.name(), b)
	}
}

// Revoke takes back what this process has bequeathed.
func Revoke() {
	if self, ok := findProcess(os.Getpid()); ok {
		bequests.remove(self.name())
	}
}

// Inherited gathers the bequests of the process pid and its ancestors. The nearest exception counts.
func Inherited(pid int) (all Bequest) {
	names := bequests.names()
	for len(names) > 0 && pid > 0 {
		p, ok := findProcess(pid)
		if !ok {
			break
		}
		if slices.Contains(names, p.name()) {
			var b Bequest
			bequests.get(p.name(), &b)
			all.Approved = append(all.Approved, b.Approved...)
			if all.Exception == "" {
				all.Exception = b.Exception
			}
		}
		pid = p.parent
	}
	return all
}

// Covers reports whether exactly these asks were approved.
func (b Bequest) Covers(asks []action.Finding) bool { return covers(b.Approved, asks, keyOf) }
