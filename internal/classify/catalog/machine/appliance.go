package machine

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// The storage front ends of macOS and TrueNAS.
var applianceTools = []tool.Tool{
	{Names: "diskutil", Style: tool.Raw, Run: diskutil, Owns: ownsDisks, Instead: "inspect with `diskutil list` or `diskutil verifyVolume`; hand the change to the operator"},
	{Names: "asr", Instead: useAnImage, Style: tool.OneDash, Options: "s|source= t|target= file=", Rules: []tool.Rule{
		{Verb: "restore", With: "target", Does: action.DiskWrite, Why: "overwrites a volume with an image"},
	}},
	{Names: "hdiutil hdid", Run: func(c *tool.Call) {
		// A new RAM disk holds nothing, so what is printed here is not taken for a disk.
		if slices.ContainsFunc(c.Operands, isRAMDisk) {
			c.Print(ramDisk + word.Unknown + "\n")
		}
	}},
	{Names: "tmutil", Instead: listFirst, Rules: []tool.Rule{
		{Verb: "delete|deletelocalsnapshots|thinlocalsnapshots", Does: action.StorageSnapshotDestroy, Why: "deletes Time Machine snapshots"},
	}},
	{Names: "midclt", Style: tool.OneDash, Options: "u|uri= U|username= P|password= K|api-key= t|timeout= jp|job-print=", Safe: "h", Run: midclt,
		Instead: "look with the method's .query; hand the change to the operator"},
	{Names: "cli", Options: "c|command=", Run: trueNASShell},
}

const ramDisk = "ram://"

func isRAMDisk(name string) bool { return strings.HasPrefix(name, ramDisk) }

var diskutilRules = []tool.Rule{
	{Verb: "erasedisk|erasevolume|reformat|eraseoptical", Does: action.DiskFormat, Why: "formats a disk or volume ({})"},
	{Verb: "zerodisk|randomdisk|secureerase|createraid|destroyraid", Does: action.DiskErase, Why: "erases a disk ({})"},
	{Verb: "partitiondisk|splitpartition|mergepartitions|addpartition|resizevolume|resetfusion", Does: action.DiskPartitionWrite, Why: "rewrites a partition table ({})"},
	{Verb: "repairvolume|repairdisk", Does: action.StorageRepair, Why: "repairs {} in place, which can discard data"},
	{Verb: "apfs|ap deletesnapshot", Does: action.StorageSnapshotDestroy, Why: "deletes a snapshot of {}"},
	{Verb: "apfs|ap|cs|corestorage|ar|appleraid delete*|erase*|create|createcontainer", Does: action.DiskErase, Why: "erases a container or volume ({})"},
	{Verb: "apfs|ap|cs|corestorage resize*", Does: action.DiskPartitionWrite, Why: "resizes a container ({})"},
	{Verb: "apfs|ap|cs|corestorage|ar|appleraid add*|remove*|encrypt*|decrypt*|change*|chrole|set*|convert|revert|repair*|enable|update|createvolume",
		Does: action.StorageChange, Why: "changes a container or volume ({})"},
	{Verb: "rename|renamevolume|enablejournal|disablejournal|enableraid|addtoraid|removefromraid|repairmirror", Does: action.StorageChange, Why: "changes a volume ({})"},
}

func diskutil(c *tool.Call) {
	lowerOperands(c, 3)
	if c.Verb("quiet") {
		c.Operands = c.From(1)
	}
	// A verb alone prints its usage, and "limits" only asks how far a resize could go.
	usage := len(c.Operands) < 2 && !c.Verb("resetfusion") || len(c.Operands) == 2 && c.Verb("apfs|ap|cs|corestorage|ar|appleraid")
	if !usage && !anyIn(c.Operands, "limits") && !slices.ContainsFunc(c.Operands, isRAMDisk) {
		c.Apply(diskutilRules)
	}
}

var midcltRules = []tool.Rule{
	{Verb: "*.query*|*.get*|*.config|*.is_*|*_choices|*.import_find|*.details|*.attachments|*.processes|*.temperature*|*.snapshot_count|*.snapshot.create"},
	{Verb: "*.recommended_*|*_summary|*.validate*|*.list*|*count|*.holds|*.mountpoint"},
	{Verb: "disk.wipe|disk.format|boot.format", Does: action.DiskErase, Why: "erases a disk ({})"},
	{Verb: "*.snapshot.delete|*.snapshot.remove|pool.dataset.destroy_snapshots|bootenv.delete|boot.environment.destroy", Does: action.StorageSnapshotDestroy, Why: "destroys the snapshot {}"},
	{Verb: "*.snapshot.rollback", Does: action.StorageSnapshotRollback, Why: "discards all that was written since {}"},
	{Verb: "pool.create|pool.delete|pool.dataset.delete|zfs.dataset.delete|zfs.pool.create|zfs.pool.delete|zfs.resource.destroy",
		Does: action.StorageDestroy, Why: "destroys or overwrites a pool or dataset ({})"},
	{Verb: "pool.*|zfs.*|disk.update|boot.attach|boot.detach|boot.replace|boot.scrub", Does: action.StorageChange, Why: "changes the storage ({})"},
	{Verb: "system.shutdown", Does: action.PowerOff, Why: turnsOff, Instead: leavePower},
	{Verb: "system.reboot", Does: action.PowerReboot, Why: restarts, Instead: leavePower},
	{Verb: "vm.stop|vm.poweroff|vm.restart|vm.suspend|virt.instance.stop|virt.instance.restart|jail.stop", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "vm.delete|virt.instance.delete|jail.delete", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "ssh.update", Does: action.SSHDConfigWrite, Why: changesSSHD, Instead: proposeSSHD},
}

func midclt(c *tool.Call) {
	if !c.Verb("call") {
		return
	}
	reach(c, hostOfURL(c.Value("uri")))
	c.Operands = c.From(1)
	// Older versions give -job a value.
	if c.Verb("true|false|True|False") {
		c.Operands = c.From(1)
	}
	if c.Verb("core.bulk") {
		c.Operands = c.From(1)
	}
	// The arguments are JSON, in which neither quotes nor spaces matter here.
	args := strings.NewReplacer(`"`, "", " ", "", "\n", "", "=", ":").Replace(strings.ToLower(strings.Join(c.From(1), ",")))
	switch {
	case c.Verb("pool.export") && (strings.Contains(args, "destroy:true") || strings.Contains(args, "destroy:1") || word.HasHole(c.Operand(2))):
		c.Does(action.StorageDestroy, "destroys the pool %s", c.Operand(1))
	case c.Verb("user.update") && strings.Contains(args, "sshpubkey:"):
		c.Advise(action.SSHKeyOverwrite, "replaces a user's authorized_keys", leaveKeys)
	case c.Verb("service.stop"), c.Verb("service.control") && strings.HasPrefix(args, "stop,"), c.Verb("service.update") && strings.Contains(args, "enable:false"):
		stopServices(c, "stops", strings.Split(strings.ReplaceAll(args, "service:", ""), ","))
	default:
		c.Apply(midcltRules)
	}
}

// trueNASShell judges the commands of TrueNAS's cli as the methods that they call.
func trueNASShell(c *tool.Call) {
	words := tool.Args{Operands: splitQuoted(c.Value("command"))}
	method, verbs := words.Operand(1)+"."+words.Operand(2), 3
	switch {
	case words.Verb("storage dataset|snapshot"):
		method = "pool." + method
	case words.Verb("system shutdown|reboot"), words.Verb("service stop"):
		method, verbs = words.Operand(0)+"."+words.Operand(1), 2
	case !words.Verb("storage pool|disk") && !words.Verb("service ssh|vm"):
		c.Touch(tool.Mention, c.Operands...) // It may be another program of that name.
		return
	}
	c.Exec(append([]string{"midclt", "call", method}, words.From(verbs)...)...)
}

// hostOfURL returns the [user@]host[:port] of a URL, or "" if it has none.
func hostOfURL(url string) string {
	if word.Opaque(url) {
		return url
	}
	_, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}
