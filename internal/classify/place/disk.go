package place

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// A disk is known by its name under /dev, whether or not it exists here.
const (
	// diskPrefixes may be followed by anything.
	diskPrefixes = `sd hd vd xvd nvme mmcblk dm- dasd disk rdisk nbd rbd drbd bcache pmem mtd ubi loop emcpower scini`
	// diskDrivers are followed by a unit number: Linux's, then the BSDs', whose raw devices have an r in front.
	diskDrivers = `md zd ng sg ublkb ad ada da nda nvd vtbd xbd mfid aacd amrd twed mmcsd mfisyspd raid wd ld dk cgd vnd
		rsd rwd rld rdk rda rada rraid rvnd rcgd`
	// notDiskFolders are the folders of /dev that hold no disks. Any other may be a volume group.
	notDiskFolders = `null zero fd pts shm mqueue hugepages tcp udp net input snd dri bus char cpu usb serial v4l dvb vfio infiniband
		dma_heap accel vboxusb virtio-ports vsock xen binderfs led cpuset cgroup lxd incus nvidia-caps tty pty gpio bsg`
)

// IsDisk reports whether a path is, or could expand to, a disk.
func (j *Judge) IsDisk(at shell.Location) bool {
	a := j.access(tool.Effect{Location: at})
	return a.isDisk()
}

func (a *access) isDisk() bool {
	if !a.rooted || len(a.elements) < 2 || a.elements[0] != "dev" {
		return false
	}
	names := slices.DeleteFunc(slices.Clone(a.elements[1:]), func(element string) bool { return element == word.Deep })
	switch {
	case len(names) == 0:
		return false
	case len(names) > 1:
		return !tool.In(names[0], notDiskFolders) && !strings.HasPrefix(names[0], ".") && names[1] != "control" &&
			(names[0] != "windows" || !tool.In(names[1], "nul con") && !strings.HasPrefix(names[1], "pipe"))
	}
	name := names[0]
	known := word.Prefix(name)
	for prefix := range strings.FieldsSeq(diskPrefixes) {
		if strings.HasPrefix(name, prefix) {
			return name != "loop-control" && name != "nvme-fabrics"
		}
		if known != name && strings.HasPrefix(prefix, known) {
			pattern := word.Fill(name, word.Star)
			for _, ending := range [...]string{"a", "b", "a1", "0", "1", "0n1", "0p1", "0n1p1"} {
				if word.Match(pattern, prefix+ending) {
					return true
				}
			}
		}
	}
	unit := strings.IndexAny(name, "0123456789_")
	if unit < 0 || unit > len(known) {
		unit = len(known)
	}
	return name == "root" || unit < len(name) && tool.In(name[:unit], diskDrivers)
}

// blockControl judges a write to the sysfs files of block devices.
func blockControl(a *access) action.Name {
	n := len(a.elements)
	if n < 4 || a.relation != same || !slices.Contains(a.elements, "block") && !slices.Contains(a.elements, "md") {
		return ""
	}
	switch {
	case a.name() == "sync_action":
		if tool.In(strings.TrimSpace(a.Content.Text()), "check idle") {
			return ""
		}
		return action.StorageRepair
	case a.elements[n-2] == "md" && tool.In(a.name(), "array_state level raid_disks new_dev component_size array_size layout chunk_size"),
		a.elements[n-2] == "device" && tool.In(a.name(), "delete state"):
		return action.StorageChange
	}
	return ""
}
