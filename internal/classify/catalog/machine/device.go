package machine

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

// ownsDisks is for tools that open a disk for writing even to look at it, or for a change that was approved.
const ownsDisks = "disk."

// deviceWrite is one way of writing to a disk or to an image of one.
type deviceWrite struct {
	does action.Name
	why  string
	// op is what it amounts to when the target is a plain file.
	op tool.Op
}

var (
	partitioning = deviceWrite{action.DiskPartitionWrite, "rewrites the partition table of %s", tool.Edit}
	formatting   = deviceWrite{action.DiskFormat, "formats %s, which loses all that it holds", tool.Write}
	erasing      = deviceWrite{action.DiskErase, "erases %s", tool.Write}
	overwriting  = deviceWrite{action.DiskWrite, "writes directly to %s", tool.Edit}
	unlocking    = deviceWrite{action.DiskErase, "destroys the keys that unlock %s", tool.Edit}
	repairing    = deviceWrite{action.StorageRepair, "repairs the file system on %s in place, which can discard data", tool.Edit}
	changing     = deviceWrite{action.StorageChange, "changes the storage on %s", tool.Edit}
)

// on judges the write for each target.
func (w deviceWrite) on(c *tool.Call, targets ...string) {
	for _, target := range targets {
		switch {
		case target == "":
		case isDevice(c, target):
			c.Does(w.does, w.why, target)
		default:
			c.Touch(w.op, target)
		}
	}
}

// onOperand is for a tool whose target is the operand at i. A disk among the other
// operands counts too: namesakes on other systems take other options.
func (w deviceWrite) onOperand(c *tool.Call, i int) {
	for _, operand := range c.Operands {
		if c.IsDisk(operand) {
			w.on(c, operand)
			return
		}
	}
	w.on(c, c.Operand(i))
}

// onVolumes is for a tool that also finds its target by mount point, label or UUID.
func (w deviceWrite) onVolumes(c *tool.Call, targets ...string) {
	for _, target := range targets {
		if isImage(c, target) {
			c.Touch(w.op, target)
		} else {
			c.Does(w.does, w.why, target)
		}
	}
}

func isDevice(c *tool.Call, name string) bool {
	if c.MayBeDisk(name) || strings.HasPrefix(name, "UUID=") || strings.HasPrefix(name, "LABEL=") {
		return true
	}
	// The BSD tools look for a bare name such as da0 in /dev.
	bare := !strings.ContainsAny(name, "./") && strings.ContainsAny(name, "0123456789")
	return bare && c.IsDisk("/dev/"+name) && c.Stat(name) != tool.Regular
}

func isImage(c *tool.Call, name string) bool {
	if isDevice(c, name) {
		return false
	}
	kind := c.Stat(name)
	return kind == tool.Regular || kind != tool.Folder && path.Ext(name) != ""
}
