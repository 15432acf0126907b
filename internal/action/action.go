// Package action is the vocabulary that classify speaks and policy listens to:
// the names of things that a command would do, and where it would do them.
package action

import (
	"cmp"
	"strings"
)

// Name is a dotted action name, such as disk.partition.write.
type Name string

// HasPrefix reports whether the rule prefix covers n. Case does not count.
func (n Name) HasPrefix(prefix string) bool {
	return len(n) >= len(prefix) && strings.EqualFold(string(n[:len(prefix)]), prefix)
}

// Finding is one action that a command would perform.
type Finding struct {
	Action  Name
	Reason  string // what would happen, as a verb phrase: "erases /dev/sdb"
	Instead string // the safe way, if there is one
	Host    Host

	Command string // the statement responsible, as it was written
	Line    int    // its line in the judged text; for a nested command, the line that leads to it
	Script  string // "path:line" when the statement is in a script that the text runs
}

// Host is the machine on which something happens. The zero value is this one.
type Host struct {
	Name  string // as the command names it; empty when it cannot be read
	Hops  int    // how many logins or guest boundaries lie between here and there
	Guest bool   // the last hop entered a container or virtual machine
	// Outer names the machine or cluster that a guest runs on; empty for this machine.
	Outer string
}

// Local reports whether h is this machine, reached without any hop.
func (h Host) Local() bool { return h.Hops == 0 }

// Login returns the host that a remote login from h reaches.
func (h Host) Login(name string) Host {
	return Host{Name: strings.ToLower(strings.TrimSuffix(name, ".")), Hops: h.Hops + 1}
}

// Enter returns the container or virtual machine of that name on h.
func (h Host) Enter(guest string) Host {
	return Host{Name: guest, Hops: h.Hops + 1, Guest: true, Outer: cmp.Or(h.Outer, h.Name)}
}
