package machine

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

const (
	testFirst  = "preview it with --test; hand the real run to the operator"
	lvmOptions = `t|test h|help L|size= l|extents= n|name= f|force y|yes S|select= A|autobackup= i|stripes= I|stripesize= m|mirrors=
		V|virtualsize= c|chunksize= R|regionsize= p|permission= thinpool= cachepool= poolmetadata=
		config= devices= devicesfile= reportformat= type= fs= fsmode= addtag= deltag= syncaction= poolmetadatasize= repair merge mergesnapshot
		removemissing updatemetadata longhelp version`
	lvmSafe = "t h longhelp version"
)

var volumeTools = []tool.Tool{
	{Names: "mdadm", Owns: ownsDisks, Safe: "h V help-options", Run: mdadm, Instead: "inspect with `mdadm --detail` or `--examine`; hand the change to the operator",
		Options: `A|assemble B|build C|create F|follow|monitor G|grow I|incremental D|detail E|examine Q|query X|examine-bitmap S|stop R|run
			a|add r|remove f|force fail o|readonly w|readwrite W|wait h|help V|version s|scan t|test v|verbose b|brief Y|export U|update=
			c|config|chunk= e|metadata= n|raid-devices= x|spare-devices= z|size= Z|array-size= l|level= p|layout|parity= N|name= u|uuid=
			m|super-minor= k|consistency-policy= action= bitmap= backup-file= homehost= dump= restore= zero-superblock kill-subarray=
			re-add add-spare add-journal replace set-faulty update-subarray= really-force`,
		Rules: []tool.Rule{
			{With: "C B", Does: action.StorageDestroy, Why: "makes a new array over whatever its disks hold"},
			{With: "G", Does: action.StorageDestroy, Why: "reshapes the array {}"},
			{With: "zero-superblock kill-subarray", Does: action.StorageDestroy, Why: "erases the RAID metadata of {}"},
			{With: "U restore", Does: action.StorageRepair, Why: "rewrites the RAID metadata of {}"},
		}},

	{Names: "lvm lvm.static", Options: "config= devices= devicesfile=", Style: tool.InOrder, Safe: "h", Owns: "disk. storage.", Run: func(c *tool.Call) {
		run := func(argv []string) {
			if len(argv) > 0 && (strings.HasPrefix(argv[0], "lv") || strings.HasPrefix(argv[0], "vg") || strings.HasPrefix(argv[0], "pv")) {
				c.Exec(argv...)
			}
		}
		if len(c.Operands) > 0 {
			run(c.Operands)
			return
		}
		for line := range strings.Lines(c.Stdin.Text()) {
			run(strings.Fields(line))
		}
	}},
	{Names: "lvs vgs pvs lvdisplay vgdisplay pvdisplay lvscan vgscan pvscan vgcfgbackup vgmknodes lvmconfig lvmdevices lvmdump", Owns: ownsDisks},
	{Names: "pvcreate pvremove", Options: lvmOptions, Safe: lvmSafe, Instead: testFirst, Rules: []tool.Rule{
		{Verb: "*", Does: action.StorageDestroy, Why: "overwrites the label of a physical volume, and with it what the disk held"},
	}},
	{Names: "lvremove vgremove", Options: lvmOptions, Safe: lvmSafe, Instead: testFirst, Rules: []tool.Rule{
		{With: "S", Does: action.StorageDestroy, Why: "removes the selected volumes with all their data"},
		{Verb: "*", Does: action.StorageDestroy, Why: "removes volumes with all their data"},
	}},
	{Names: "lvreduce", Options: lvmOptions, Safe: lvmSafe, Instead: testFirst, Rules: []tool.Rule{
		{Verb: "*", Does: action.StorageDestroy, Why: "shrinks {}, which cuts off the data at its end"},
	}},
	{Names: "lvresize", Options: lvmOptions, Safe: lvmSafe, Owns: ownsDisks, Instead: "to grow it, use lvextend or a size that starts with +", Run: func(c *tool.Call) {
		if slices.ContainsFunc(c.Values("L l"), func(size string) bool { return !strings.HasPrefix(size, "+") }) {
			c.Does(action.StorageDestroy, "may shrink %s, which cuts off the data at its end", c.Operand(0))
		} else {
			c.Does(action.StorageChange, "grows %s", c.Operand(0))
		}
	}},
	{Names: "vgcfgrestore", Options: "l|list t|test f|file= h|help", Safe: "l " + lvmSafe, Instead: testFirst, Rules: []tool.Rule{
		{Does: action.StorageRepair, Why: "replaces the metadata of {} with an older copy"},
	}},
	{Names: "vgck pvck", Options: lvmOptions, Safe: lvmSafe, Instead: testFirst, Rules: []tool.Rule{
		{With: "updatemetadata repair repairtype", Does: action.StorageRepair, Why: "rewrites the LVM metadata of {}"},
	}},
	{Names: `lvcreate lvextend lvrename lvchange lvconvert vgcreate vgextend vgreduce vgrename vgchange vgconvert vgexport vgimport vgimportclone
		vgimportdevices		vgmerge vgsplit pvmove pvresize pvchange`, Options: lvmOptions, Safe: lvmSafe, Owns: ownsDisks, Instead: testFirst, Run: changeLVM},
	{Names: "thin_repair thin_restore cache_repair cache_restore", Instead: backUpFirst, Options: "i|input= o|output=", Run: func(c *tool.Call) { repairing.on(c, c.Value("o")) }},
	{Names: "dmsetup", Instead: backUpFirst, Options: "o|options= table= u|uuid= j|major= m|minor= target=", Safe: "h", Owns: ownsDisks, Rules: []tool.Rule{
		{Verb: "wipe_table|remove_all", Does: action.StorageDestroy, Why: "cuts mapped devices off from their data", Instead: "inspect with `dmsetup table`"},
		{Verb: "create|remove|load|reload|rename|suspend|clear|message", Does: action.StorageChange, Why: "changes the mapped device {}"},
	}},
	{Names: "gmirror gstripe graid graid3 gconcat gjournal gmultipath glabel", Instead: backUpFirst, Options: "b= s=", Rules: []tool.Rule{
		{Verb: "label|destroy|clear|delete", Does: action.StorageDestroy, Why: "overwrites the GEOM metadata of {}"},
		{Verb: "insert|remove|rebuild|forget|configure|resize|stop|deactivate|add", Does: action.StorageChange, Why: "changes the GEOM device {}"},
	}},
	{Names: "ceph-volume pveceph", Safe: "h report", Owns: ownsDisks, Instead: leaveErasing, Rules: []tool.Rule{
		{Verb: "lvm|raw|osd zap|create|prepare|batch|destroy", Does: action.DiskErase, Why: "erases the disk of a Ceph OSD ({})"},
		{Verb: "pool|fs destroy", Does: action.StorageDestroy, Why: "destroys {} with all that it holds"},
	}},
	{Names: "ceph rbd", Options: "c|conf= p|pool= n|name= id= cluster= k|keyring=", Safe: "h", Instead: backUpFirst, Rules: []tool.Rule{
		{Verb: "osd pool delete|rm", Does: action.StorageDestroy, Why: "destroys the pool {}"},
		{Verb: "rm|remove", Does: action.PowerGuestDestroy, Why: "deletes the disk image {}"},
		{Verb: "osd purge|destroy|rm|out", Does: action.StorageChange, Why: "takes the OSD {} out of the cluster"},
		{Verb: "snap rm|remove|purge", Does: action.StorageSnapshotDestroy, Why: "destroys the snapshot {}"},
		{Verb: "snap rollback|revert", Does: action.StorageSnapshotRollback, Why: "discards all that was written since {}"},
	}},
	{Names: "storcli storcli64 perccli perccli64 megacli megacli64", Style: tool.Raw, Owns: ownsDisks, Instead: backUpFirst, Run: func(c *tool.Call) {
		if lowerOperands(c, len(c.Operands)); anyIn(c.Operands, "-cfgclr -cfglddel -ldinit") || c.Verb("*/v* del|delete") || c.Verb("* delete config") ||
			c.Verb("* start init|initialization|erase") {
			c.Does(action.StorageDestroy, "deletes or erases the volumes of a RAID controller")
		}
	}},
	{Names: "geom", Style: tool.Raw, Run: func(c *tool.Call) {
		if c.Verb("part|eli|mirror|stripe|raid|raid3|concat|journal|multipath|label") {
			c.Exec(append([]string{"g" + c.Operand(0)}, c.From(1)...)...)
		}
	}},
}

func mdadm(c *tool.Call) {
	array := c.Operand(0)
	switch {
	case c.Has("A") && c.Has("force really-force"):
		c.Does(action.StorageRepair, "forces disks that disagree into one array")
	case c.Has("action") && !tool.In(c.Value("action"), "check idle frozen"):
		c.Does(action.StorageRepair, "rewrites the blocks of %s that disagree", array)
	case c.Has("F"):
	case c.Has("A I S R a r f fail o w re-add add-spare add-journal replace set-faulty update-subarray auto-detect"):
		c.Does(action.StorageChange, "changes the members or state of an array")
	}
}

func changeLVM(c *tool.Call) {
	subject := strings.Join(c.Operands, " ")
	switch {
	case c.Has("repair") || c.Value("syncaction") == "repair":
		c.Does(action.StorageRepair, "repairs %s in place", subject)
	case c.Has("removemissing") && c.Has("force"):
		c.Does(action.StorageDestroy, "removes every volume of %s that lacks a disk", subject)
	case c.Has("merge mergesnapshot"):
		c.Does(action.StorageSnapshotRollback, "rolls a volume back to the snapshot %s", subject)
	case c.Value("syncaction") != "check" && len(c.Argv) > 1:
		c.Does(action.StorageChange, "changes the LVM layout (%s)", strings.TrimSpace(c.Name+" "+subject))
	}
}
