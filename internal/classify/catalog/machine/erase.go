package machine

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const leaveErasing = "check the device with `lsblk -f`, and hand the erasing to the operator"

var eraseTools = []tool.Tool{
	{Names: "wipefs", Owns: ownsDisks, Safe: "n h V", Instead: "list the signatures with plain `wipefs DEVICE`; hand the erasing to the operator",
		Options: "a|all n|no-act noheadings o|offset= O|output= t|types= b|backup=? lock=? h|help V|version", Run: func(c *tool.Call) {
			if c.Has("a o") {
				erasing.on(c, c.Operands...)
			}
		}},
	{Names: "blkdiscard", Options: "o|offset= l|length= p|step= V|version", Safe: "h V", Run: eraseAll, Instead: leaveErasing},
	{Names: "trim", Options: "l= o= r=", Safe: "N", Instead: leaveErasing, Run: func(c *tool.Call) {
		// Other programs have this name, so only a target that is surely a disk counts.
		if disk := c.Operand(-1); c.Has("f") && (c.IsDisk(disk) || word.Known(disk) && disk != "" && isDevice(c, disk)) {
			erasing.on(c, disk)
		}
	}},
	{Names: "atactl", Rules: []tool.Rule{{Verb: "* secerase", Does: action.DiskErase, Why: "has a drive erase its data", Instead: leaveErasing}}},
	{Names: "blkzone", Options: "o|offset= l|length= c|count=", Safe: "h V", Instead: leaveErasing, Run: func(c *tool.Call) {
		if c.Verb("reset") {
			erasing.on(c, c.From(1)...)
		}
	}},
	{Names: "badblocks", Options: "b= c= d= e= i= o= p= t= h=", Instead: "leave out -w and -n for a read-only test", Run: func(c *tool.Call) {
		c.Touch(tool.Write, c.Value("o"))
		if c.Has("w") {
			erasing.onOperand(c, 0)
		} else if c.Has("n") {
			overwriting.onOperand(c, 0)
		}
	}},
	{Names: "nwipe", Options: "m|method= l|logfile= p|prng= r|rounds= e|exclude= V|version", Safe: "h V", Instead: leaveErasing, Rules: []tool.Rule{
		{Does: action.DiskErase, Why: "erases whole disks"},
	}},
	{Names: "scrub", Options: "p|pattern= b|blocksize= s|device-size= D|dirent= n|dry-run v|version X|freespace", Safe: "n v h X", Run: eraseAll, Instead: leaveErasing},
	{Names: "zerofree", Instead: useAnImage, Options: "f=", Safe: "n", Run: func(c *tool.Call) { overwriting.onOperand(c, 0) }},
	{Names: "f3probe f3fix f3brew", Instead: useAnImage, Options: "l|last-sec=", Run: func(c *tool.Call) { overwriting.onOperand(c, -1) }},
	{Names: "flash_erase flash_eraseall nandwrite nandtest ubiupdatevol mtd_debug", Safe: "h", Instead: leaveErasing, Run: func(c *tool.Call) {
		if !c.Verb("info|read") {
			erasing.onOperand(c, 0)
		}
	}},
	{Names: "flashcp", Instead: useAnImage, Safe: "h V", Run: func(c *tool.Call) { overwriting.on(c, c.Operand(1)) }},
	{Names: "mtd", Instead: useAnImage, Options: "e= d= j= s= p= l= o= c=", Rules: []tool.Rule{
		{Verb: "write|erase|jffs2write|fixtrx|fixseama", Does: action.DiskWrite, Why: "rewrites flash memory ({})"},
	}},
	{Names: "flashrom", Options: "w|write= E|erase r|read= v|verify= p|programmer= c|chip= l|layout= i|include= o|output=", Rules: []tool.Rule{
		{With: "w E", Does: action.DiskWrite, Why: "rewrites a firmware chip", Instead: "read it with `flashrom -r`; hand the write to the operator"},
	}},
	{Names: "mmc", Rules: []tool.Rule{{Verb: "erase|sanitize", Does: action.DiskErase, Why: "erases a flash card ({})", Instead: leaveErasing}}},
	{Names: "nvme", Owns: ownsDisks, Options: "n|namespace-id= o|output-format|opcode=", Safe: "h dry-run", Instead: "inspect with `nvme list` or `nvme smart-log`; hand the write to the operator", Rules: []tool.Rule{
		{Verb: "for*", Does: action.DiskFormat, Why: "formats an NVMe drive, which loses all that it holds"},
		{Verb: "sanitize|write-zeroes|write-uncor|dsm|delete-ns", Does: action.DiskErase, Why: "erases data on an NVMe drive"},
		{Verb: "zns|wdc|sed reset-zone|offline-zone|purge|revert|drive-resize|namespace-resize", Does: action.DiskErase, Why: "erases data on an NVMe drive"},
		{Verb: "write|copy", Does: action.DiskWrite, Why: "writes directly to an NVMe drive"},
		{Verb: "create-ns|attach-ns|detach-ns|fw-commit|fw-activate|fw-download|security-send|admin-passthru|io-passthru",
			Does: action.StorageChange, Why: "changes an NVMe drive's set-up"},
	}},
	{Names: "nvmecontrol", Rules: []tool.Rule{
		{Verb: "format|sanitize", Unless: "r reportonly", Does: action.DiskErase, Why: "erases an NVMe drive", Instead: leaveErasing},
		{Verb: "ns delete", Does: action.DiskErase, Why: "deletes an NVMe namespace", Instead: leaveErasing},
	}},
	{Names: "hdparm", Owns: ownsDisks, Style: tool.Exact, Options: "N=?", Run: hdparm, Instead: "inspect with `hdparm -I`; hand the write to the operator", Rules: []tool.Rule{
		{With: `security-erase security-erase-enhanced sanitize-block-erase sanitize-crypto-scramble sanitize-overwrite
			trim-sector-ranges trim-sector-ranges-stdin`, Does: action.DiskErase, Why: "has a drive erase its data"},
		{With: "write-sector repair-sector make-bad-sector dco-restore dco-setmax", Does: action.DiskWrite, Why: "overwrites sectors or the size of a drive"},
		{With: "security-set-pass fwdownload fwdownload-mode3 fwdownload-mode3-max fwdownload-mode7 fwdownload-modee fwdownload-modee-max set-sector-size",
			Does: action.StorageChange, Why: "changes a drive's password or firmware"},
	}},
	{Names: "camcontrol", Options: "a= P= U= s= e= h= d= k= T=", Instead: leaveErasing, Rules: []tool.Rule{
		{Verb: "format|sanitize", Unless: "r", Does: action.DiskErase, Why: "erases a drive"},
		{Verb: "security", With: "e h", Does: action.DiskErase, Why: "has a drive erase its data"},
		{Verb: "hpa|ama", With: "s", Does: action.DiskWrite, Why: "changes the size of a drive"},
		{Verb: "security", With: "s", Does: action.StorageChange, Why: "locks a drive with a password"},
	}},
	{Names: "sg_format", Owns: ownsDisks, Options: "F|format r|resize T|tape= E|preset= d|dry-run s|size= c|count= f|fmtpinfo=", Safe: "d h V", Instead: leaveErasing, Rules: []tool.Rule{
		{With: "F r T E", Does: action.DiskFormat, Why: "formats or resizes {}"},
	}},
	{Names: "sg_sanitize", Options: "D|dry-run p|pattern=", Safe: "D h V", Run: eraseBlocks, Instead: leaveErasing},
	{Names: "sg_unmap", Options: "d|dry-run I|in=", Safe: "d h V", Run: eraseBlocks, Instead: leaveErasing},
	{Names: "sg_write_same sg_write_long sg_write_x sg_write_verify sg_compare_and_write sg_reset_wp sg_reassign",
		Options: "i|in=", Safe: "dry-run h V", Run: eraseBlocks, Instead: leaveErasing},
	{Names: "sg_dd sgm_dd sgp_dd sg_xcopy ddpt", Run: func(c *tool.Call) { c.Exec(append([]string{"dd"}, c.Operands...)...) }},
	{Names: "sedutil-cli", Style: tool.Exact, Instead: leaveErasing, Rules: []tool.Rule{
		{With: "revertTPer reverttper PSIDrevert yesIreallywanttoERASEALLmydatausingthePSID eraseLockingRange", Does: action.DiskErase, Why: "erases a self-encrypting drive"},
	}},
	{Names: "ddrescue", Safe: "h V", Run: copyFirstToSecond,
		Options: `a|min-read-rate= b|sector-size= c|cluster-size= e|max-bad-areas= E|max-error-rate= F|fill-mode= H|test-mode= i|input-position=
			K|skip-size= m|domain-mapfile= o|output-position= r|retry-passes= s|size= T|timeout= x|extend-outfile= X|max-read-errors= Z|max-read-rate=`},
	{Names: "dd_rescue safecopy recoverdisk", Options: "b= B= s= S= m= e= l= o= y= r= w=", Run: copyFirstToSecond},
	{Names: "e2image", Instead: useAnImage, Options: "o= O= b= B=", Safe: "n", Run: func(c *tool.Call) {
		if c.Has("I") {
			overwriting.on(c, c.Operand(0))
		} else {
			copyFirstToSecond(c)
		}
	}},
	{Names: "partclone.* ntfsclone", Options: "o|output= O|overwrite=", Run: func(c *tool.Call) { c.Touch(tool.Write, c.Values("o O")...) }},
	{Names: "btrfs-image", Options: "c= t=", Run: copyFirstToSecond},
	{Names: "bmaptool", Options: "bmap= bmap-sig= o|output=", Run: func(c *tool.Call) {
		if c.Verb("copy") {
			c.Touch(tool.Write, c.Operand(2))
		}
	}},
	{Names: "qemu-img", Safe: "h", Run: qemuImg,
		Options: "f|format= O|target-format= o|options= b|backing= B= F|backing-format= t= T= l= S= m= r= s= object= output= w|write"},
	{Names: "fio", Style: tool.OneDash, Options: "filename= rw|readwrite= name= output=", Safe: "readonly parse-only showcmd", Run: fio},
}

func eraseAll(c *tool.Call) { erasing.on(c, c.Operands...) }

// eraseBlocks is for tools that speak only to drives, under whatever name.
func eraseBlocks(c *tool.Call) {
	if device := c.Operand(-1); device != "" {
		c.Does(action.DiskErase, "erases or overwrites blocks of %s", device)
	}
}

func copyFirstToSecond(c *tool.Call) {
	c.Touch(tool.Read, c.Operand(0))
	c.Touch(tool.Write, c.Operand(1))
}

// hdparm -N prints the number of visible sectors, or sets it when a number follows.
func hdparm(c *tool.Call) {
	isCount := func(s string) bool { return isNumber(strings.TrimPrefix(s, "p")) }
	if count, ok := c.Lookup("N"); ok && (isCount(count) || slices.ContainsFunc(c.Operands, isCount)) {
		overwriting.onOperand(c, -1)
	}
}

func qemuImg(c *tool.Call) {
	switch c.Operand(0) {
	case "create":
		c.Touch(tool.Write, c.Operand(1))
	case "convert":
		c.Touch(tool.Write, c.Operand(-1))
	case "resize", "amend", "rebase", "commit":
		c.Touch(tool.Edit, c.Operand(1))
	case "check", "bench":
		if c.Has("r w") {
			c.Touch(tool.Edit, c.Operand(1))
		}
	case "dd":
		c.Exec(append([]string{"dd"}, c.From(1)...)...)
	}
}

// fio writes to its files if any job, on the command line or in a job file, does more than read.
func fio(c *tool.Call) {
	files, modes := c.Values("filename"), c.Values("rw")
	for _, jobs := range c.Operands {
		for line := range strings.Lines(c.Content(jobs).Text()) {
			switch key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) {
			case "filename":
				files = append(files, strings.TrimSpace(value))
			case "rw", "readwrite":
				modes = append(modes, strings.TrimSpace(value))
			}
		}
	}
	if slices.ContainsFunc(modes, func(mode string) bool {
		mode, _, _ = strings.Cut(mode, ":")
		return !tool.In(mode, "read randread")
	}) {
		for _, list := range files {
			c.Touch(tool.Edit, strings.Split(list, ":")...)
		}
	}
}
