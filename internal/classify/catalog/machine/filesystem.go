package machine

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

const (
	backUpFirst = "show the operator the change, and check first that there is a backup"
	checkOnly   = "check without changing anything with -n; hand the repair to the operator"
	repairsAll  = "repairs every file system in fstab"
)

var fileSystemTools = []tool.Tool{
	{Names: "fsck", Options: "t= T=? C=? b= B= E=", Safe: "n N ? h", Instead: checkOnly, Run: func(c *tool.Call) {
		// What follows -- goes to the checker itself.
		if c.Dashes >= 0 {
			if tool.Parse("", 0, c.From(c.Dashes)).Has("n") {
				return
			}
			c.Operands = c.Operands[:c.Dashes]
		}
		if len(c.Operands) == 0 {
			c.Does(action.StorageRepair, repairsAll)
		}
		repairVolumes(c)
	}},
	{Names: "e2fsck fsck.ext2 fsck.ext3 fsck.ext4", Options: "b= B= C= E= j= l= L= z=", Safe: "n V", Run: repairVolumes, Instead: checkOnly},
	{Names: "fsck.fat fsck.vfat fsck.msdos dosfsck", Options: "c= d= u= F= variant=", Safe: "n", Run: repairVolumes, Instead: checkOnly},
	{Names: "fsck.* fsck_* exfatfsck jfs_fsck reiserfsck ntfsfix e2undo", Options: "n|no-action|repair-no|dry-run", Safe: "n check", Instead: checkOnly, Run: func(c *tool.Call) {
		if len(c.Operands) == 0 && c.Has("p") {
			c.Does(action.StorageRepair, repairsAll)
		}
		repairVolumes(c)
	}},
	{Names: "fsck_hfs fsck_apfs", Options: "b= B= c= D= m= R=", Safe: "n q", Run: repairVolumes, Instead: checkOnly},
	{Names: "xfs_repair", Options: "l= r= m= c= o= t=", Safe: "n V", Run: repairVolumes, Instead: checkOnly},
	{Names: "xfs_scrub", Instead: backUpFirst, Owns: ownsDisks, Options: "a= e= m=", Safe: "n V", Run: changeVolumes},
	{Names: "xfs_db", Options: "c= l= p=", Safe: "r V", Instead: "leave out -x to only look", Run: func(c *tool.Call) {
		if c.Has("x") {
			repairVolumes(c)
		}
	}},
	{Names: "fsdb", Safe: "r", Run: repairVolumes, Instead: "add -r to only look"},
	{Names: "debugfs", Options: "b= s= f= R= d= z=", Safe: "V", Instead: "leave out -w to only look", Run: debugfs},
	{Names: "testdisk", Style: tool.Raw, Instead: inspectTable, Run: func(c *tool.Call) {
		if !anyIn(c.Operands, "/list -list /version -version /help -help --help -h") {
			targets := slices.DeleteFunc(slices.Clone(c.Operands), func(arg string) bool { return tool.In(arg, "/log /debug /dump /cmd") })
			partitioning.on(c, append(targets, "/dev/sda")[0])
		}
	}},

	{Names: "resize2fs", Instead: backUpFirst, Owns: ownsDisks, Options: "d= S= z=", Safe: "P", Run: changeFirstVolume},
	{Names: "xfs_growfs", Instead: backUpFirst, Options: "D= L= R= m= e= t=", Safe: "n V", Run: changeVolumes},
	{Names: "growfs", Instead: backUpFirst, Options: "s=", Safe: "N", Run: changeVolumes},
	{Names: "ntfsresize fatresize", Instead: backUpFirst, Owns: ownsDisks, Options: "s|size= i|info m|info-mb-only c|check n|no-action", Safe: "i m c n h V", Run: changeVolumes},
	{Names: "resize.f2fs resize_reiserfs btrfs-convert", Instead: backUpFirst, Owns: ownsDisks, Options: "t= s= l= O=", Safe: "V", Run: changeFirstVolume},
	{Names: "tune2fs", Instead: backUpFirst, Owns: ownsDisks, Options: "c= C= e= E= g= i= I= J= L= m= M= o= O= Q= r= T= u= U= z=", Run: func(c *tool.Call) { tune(c, "l") }},
	{Names: "xfs_admin", Instead: backUpFirst, Owns: ownsDisks, Options: "c= L= O= U= r=", Run: func(c *tool.Call) { tune(c, "l u f V") }},
	{Names: "tunefs", Instead: backUpFirst, Options: "a= e= f= j= J= k= L= l= m= N= n= o= s= S= t=", Run: func(c *tool.Call) { tune(c, "p") }},
	{Names: "swaplabel", Instead: backUpFirst, Owns: ownsDisks, Options: "L|label= U|uuid=", Run: func(c *tool.Call) { tune(c, "h V") }},
	{Names: "e2label fatlabel dosfslabel exfatlabel ntfslabel", Instead: backUpFirst, Owns: ownsDisks, Run: func(c *tool.Call) {
		if len(c.Operands) > 1 {
			changeFirstVolume(c)
		}
	}},
	{Names: "xfs_mdrestore", Instead: backUpFirst, Run: func(c *tool.Call) { overwriting.on(c, c.Operand(1)) }},
}

func repairVolumes(c *tool.Call)     { repairing.onVolumes(c, c.Operands...) }
func changeVolumes(c *tool.Call)     { changing.onVolumes(c, c.Operands...) }
func changeFirstVolume(c *tool.Call) { changing.onVolumes(c, c.Operands[:min(1, len(c.Operands))]...) }

// tune is for tools that print a file system's settings with some options and change them with all others.
func tune(c *tool.Call, printing string) {
	if !only(c, printing) {
		changeVolumes(c)
	}
}

func debugfs(c *tool.Call) {
	if request := tool.Parse("", 0, strings.Fields(c.Value("R"))); request.Verb("open|open_filesys") && request.Has("w") {
		repairing.onVolumes(c, request.From(1)...)
	}
	if c.Has("w") {
		if len(c.Operands) == 0 {
			c.Does(action.StorageRepair, "opens a file system for raw changes")
		}
		repairVolumes(c)
	}
}
