package machine

import (
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	previewZFS = "preview it with -n where there is one; hand the real run to the operator"
	listFirst  = "list the snapshots, and have the operator confirm which one is meant"
)

var poolTools = []tool.Tool{
	{Names: "zpool", Style: tool.InOrder, Safe: "? V", Run: zpool, Owns: ownsDisks, Instead: previewZFS},
	{Names: "zfs", Options: "o= x= t= b=? V=", Safe: "?", Run: zfs, Owns: ownsDisks, Instead: previewZFS},
	{Names: "zinject", Options: "c=", Safe: "c h", Run: func(c *tool.Call) {
		if len(c.Argv) > 1 {
			c.Advise(action.StorageDestroy, "injects faults into a live pool", "list the handlers with plain `zinject`")
		}
	}},
	{Names: "zhack", Instead: backUpFirst, Rules: []tool.Rule{
		{Verb: "feature stat"},
		{Verb: "feature|label", Does: action.StorageRepair, Why: "rewrites a pool's metadata by hand"},
	}},
	{Names: "btrfs", Style: tool.InOrder, Options: "format= log=", Safe: "version dry-run", Run: btrfs, Owns: ownsDisks,
		Instead: "inspect with `btrfs check --readonly` or `btrfs subvolume list`; hand the change to the operator"},
	{Names: "btrfsck", Style: tool.Raw, Run: func(c *tool.Call) { c.Exec(append([]string{"btrfs", "check"}, c.Operands...)...) }},
	{Names: "btrfs-zero-log btrfs-select-super", Instead: backUpFirst, Options: "s=", Run: repairVolumes},
	{Names: "btrfstune", Instead: backUpFirst, Owns: ownsDisks, Options: "S= U= M=", Run: changeVolumes},
	{Names: "snapper", Instead: listFirst, Options: "c|config= r|root=", Rules: []tool.Rule{
		{Verb: "delete|remove|rm|delete-config", Does: action.StorageSnapshotDestroy, Why: "deletes the snapshots {}"},
		{Verb: "rollback|undochange", Does: action.StorageSnapshotRollback, Why: "rolls the file system back to a snapshot"},
	}},
	{Names: "timeshift", Instead: listFirst, Style: tool.Exact, Rules: []tool.Rule{
		{With: "delete delete-all", Does: action.StorageSnapshotDestroy, Why: "deletes system snapshots"},
		{With: "restore", Does: action.StorageSnapshotRollback, Why: "rolls the system back to a snapshot"},
	}},
	{Names: "bectl beadm", Instead: listFirst, Options: "r=", Rules: []tool.Rule{
		{Verb: "destroy", Does: action.StorageSnapshotDestroy, Why: "destroys the boot environment {}"},
		{Verb: "activate", Does: action.StorageSnapshotRollback, Why: "boots from {} next time"},
	}},
}

func zpool(c *tool.Call) {
	verb, grammar := c.Operand(0), "o= R="
	switch verb {
	case "create":
		grammar += " O= m= t="
	case "import":
		grammar += " d= c= T= rewind-to-checkpoint"
	}
	c.Reparse(1, grammar, 0)
	pool := c.Operand(0)
	switch {
	case c.Has("help ? h"), len(c.Argv) == 2, c.Has("n") && tool.In(verb, "create add remove split"):
	case c.Has("n") && c.Has("F") && tool.In(verb, "import clear"):
	case verb == "create" || verb == "labelclear":
		c.Does(action.StorageDestroy, "overwrites the pool labels on its disks, and with them what they held")
	case verb == "destroy":
		c.Does(action.StorageDestroy, "destroys the pool %s", pool)
	case tool.In(verb, "import clear") && c.Has("F X T m rewind-to-checkpoint"):
		c.Does(action.StorageRepair, "rewinds a pool, which discards its latest writes")
	case tool.In(verb, "import upgrade") && pool == "" && !c.Has("a"):
	case verb == "scrub" && c.Has("p s"), tool.In(verb, "trim initialize remove") && c.Has("c s cancel suspend"):
	case tool.In(verb, `add attach detach replace remove split offline online import export clear scrub resilver trim initialize
		upgrade set reguid reopen checkpoint ddtprune`):
		c.Does(action.StorageChange, "changes a pool (%s)", strings.TrimSpace(verb+" "+pool))
	}
}

func zfs(c *tool.Call) {
	verb, target := c.Operand(0), c.Operand(-1)
	switch {
	case verb == "list" && strings.HasPrefix(c.Value("t"), "snap") && !strings.Contains(c.Value("t"), ","):
		// Destroying what is picked from this list destroys snapshots, not datasets.
		c.Print(word.Unknown + "@" + word.Unknown + "\n")
	case len(c.Operands) == 1 && !c.Has("a"):
	case c.Has("n") && tool.In(verb, "destroy create receive recv program"):
	case tool.In(verb, "destroy rollback") && c.Has("R"):
		c.Does(action.StorageDestroy, "destroys every clone that depends on %s", target)
	case verb == "destroy" && strings.ContainsAny(target, "@#"):
		c.Does(action.StorageSnapshotDestroy, "destroys the snapshot %s", target)
	case verb == "destroy":
		c.Does(action.StorageDestroy, "destroys the dataset %s", target)
	case verb == "rollback":
		c.Does(action.StorageSnapshotRollback, "discards all that was written since %s", target)
	case verb == "allow" && len(c.Operands) == 2:
	case tool.In(verb, "create clone promote rename set inherit receive recv upgrade allow unallow release change-key unload-key program rewrite redact"):
		c.Does(action.StorageChange, "changes a dataset (%s %s)", verb, target)
	}
}

// btrfs accepts any unambiguous start of a command's name.
func btrfs(c *tool.Call) {
	group := expand(c.Operand(0), "subvolume filesystem balance device scrub check rescue restore receive replace inspect-internal property send quota qgroup")
	c.Reparse(1, "repair init-csum-tree init-extent-tree clear-space-cache= clear-ino-cache readonly mode= super= tree-root= chunk-root=", 0)
	if c.Has("help dry-run") || c.Has("h") && group != "filesystem" || len(c.Operands) == 0 {
		return
	}
	// is reports whether the command within the group is one of names.
	is := func(names string) bool { return tool.In(expand(c.Operand(0), names), names) }
	target, changes := c.Operand(-1), false
	switch group {
	case "check":
		if c.Has("repair init-csum-tree init-extent-tree clear-space-cache clear-ino-cache") {
			repairing.onVolumes(c, target)
		}
	case "rescue":
		repairing.onVolumes(c, c.From(max(1, len(c.Operands)-1))...)
	case "subvolume":
		if is("delete") {
			c.Does(action.StorageDestroy, "deletes the subvolume %s with all that it holds", target)
		}
		changes = is("create set-default")
	case "filesystem":
		changes = is("resize defragment balance") || is("label") && len(c.Operands) > 2
	case "balance":
		changes = !is("status pause cancel") || is("start")
	case "device":
		changes = is("add delete remove")
	case "scrub":
		changes = is("start resume") && !c.Has("r")
	case "replace":
		changes = is("start")
	case "property":
		changes = is("set")
	case "quota", "qgroup":
		changes = is("enable disable assign remove create destroy limit") || is("rescan") && !c.Has("s W")
	case "receive":
		changes = !c.Has("dump")
	}
	if changes {
		c.Does(action.StorageChange, "changes the file system at %s (%s)", target, group)
	}
}
