package machine

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

const inspectTable = "inspect with `fdisk -l` or `lsblk`; hand the write to the operator"

var partitionTools = []tool.Tool{
	{Names: "fdisk gnu-fdisk", Owns: ownsDisks, Run: fdisk, Instead: inspectTable,
		Options: `l|list x|list-details s|getsz V|version h|help b|sector-size= c|compatibility=? L|color=? lock=? o|output=
			t|type= u|units=? C|cylinders= H|heads= S|sectors= w|wipe= W|wipe-partitions= f=`},
	{Names: "cfdisk", Options: "L|color=? lock=? r|read-only V|version h|help b|sector-size= P=", Safe: "r V h P", Instead: inspectTable,
		Run: func(c *tool.Call) { partitioning.on(c, cmp.Or(c.Operand(0), "/dev/sda")) }},
	{Names: "sfdisk", Owns: ownsDisks, Safe: "d J l F g G s V T v n h B", Run: sfdisk, Instead: "inspect with `sfdisk --dump`; hand the write to the operator",
		Options: `d|dump J|json l|list F|list-free g|show-geometry G|show-pt-geometry s|show-size V|verify T|list-types v|version
			n|no-act h|help b|backup B|backup-pt-sectors O|backup-file= A|activate N|partno= o|output= u|unit= X|label= Y|label-nested=
			w|wipe= W|wipe-partitions= color=? lock=? move-data=? sector-size= delete relocate= c|id|part-type print-id part-label part-uuid part-attrs disk-id`},
	{Names: "gdisk cgdisk fixparts mac-fdisk pdisk amiga-fdisk atari-fdisk gptsync fdasd", Owns: ownsDisks, Options: "l|list p|table", Safe: "l h p", Run: partitionDisk, Instead: inspectTable},
	{Names: "sgdisk", Owns: ownsDisks, Style: tool.Exact, Safe: "P V ? usage", Run: sgdisk, Instead: "inspect with `sgdisk -p`; hand the write to the operator",
		Options: `a|set-alignment= A|attributes= b|backup= B|byte-swap-name= c|change-name= d|delete= D|display-alignment E|end-of-largest
			f|first-in-largest F|first-aligned-in-largest h|hybrid= i|info= I|align-end j|move-main-table= k|move-backup-table= l|load-backup=
			L|list-types m|gpttombr= n|new= N|largest-new= O|print-mbr p|print P|pretend r|transpose= R|replicate= S|resize-table=
			t|typecode= T|transform-bsd= u|partition-guid= U|disk-guid= v|verify V|version`},
	{Names: "parted", Owns: ownsDisks, Options: "l|list h|help v|version a|align= s|script f|fix", Safe: "l h v", Run: parted,
		Instead: "inspect with `parted -l`; hand the write to the operator"},
	{Names: "gparted partitionmanager sade", Safe: "h", Instead: inspectTable, Rules: []tool.Rule{
		{Does: action.DiskPartitionWrite, Why: "opens a partition editor"},
	}},
	{Names: "growpart", Owns: ownsDisks, Options: "N|dry-run h|help u|update= fudge= free-percent=", Safe: "N h", Run: partitionDisk,
		Instead: "preview with `growpart -N`; hand the write to the operator"},
	{Names: "gpart", Options: "W= b= i= t= s= a= f= n= k= K= C=", Run: gpart, Instead: "inspect with `gpart show`; hand the write to the operator", Rules: []tool.Rule{
		{Verb: "add|bootcode|commit|create|delete|destroy|modify|recover|resize|restore|set|unset|undo",
			Does: action.DiskPartitionWrite, Why: "rewrites the partition table of {}"},
	}},
	{Names: "gpt", Options: "p= m= i= b= s= t= T= a=", Instead: "inspect with `gpt show`; hand the write to the operator", Run: func(c *tool.Call) {
		if anyIn(c.Operands, "add biosboot create destroy label migrate recover remove resize resizedisk restore set type unset uuid boot init expand") {
			partitioning.onOperand(c, -1)
		}
	}},
	{Names: "cgpt", Instead: inspectTable, Options: "i= b= s= t= u= l= D= S= T= P= A=", Run: func(c *tool.Call) {
		if c.Verb("create|add|repair|boot|prioritize|legacy|edit") {
			partitioning.on(c, c.Operand(1))
		}
	}},
	{Names: "disklabel bsdlabel disklabel64 sunlabel", Options: "b= m= p= f= F= T=", Safe: "n", Instead: "print the label by naming only the disk", Run: func(c *tool.Call) {
		if c.Has("w e E R B i I D") {
			partitioning.onOperand(c, 0)
		}
	}},
	{Names: "systemd-repart", Options: "dry-run= empty= definitions= root= image= size= seed= h|help", Safe: "h", Run: repart, Instead: "leave out --dry-run=no to see the plan"},
	{Names: "isohybrid", Instead: inspectTable, Run: func(c *tool.Call) { partitioning.onOperand(c, -1) }},
	{Names: "addpart delpart resizepart", Safe: "h V", Rules: []tool.Rule{
		{Verb: "*", Does: action.DiskPartitionWrite, Why: "changes the kernel's partition table", Instead: inspectTable},
	}},
}

func partitionDisk(c *tool.Call) { partitioning.onOperand(c, 0) }

func fdisk(c *tool.Call) {
	switch {
	// These write on the BSDs, where -l and -s give the disk's geometry.
	case c.Has("i e g A R B"):
		partitioning.onOperand(c, -1)
	case c.Has("l x s V h d p"):
	// In older versions -c and -u take no value, and -cul is a cluster.
	case strings.Trim(c.Value("c u"), "cu") == "l":
	// Only the BSDs take a bare name such as sd0, and with no option they print the table.
	case only(c, "v") && !c.MayBeDisk(c.Operand(0)) && isDevice(c, c.Operand(0)):
	default:
		partitionDisk(c)
	}
}

func sfdisk(c *tool.Call) {
	// These print the value unless they are given a new one.
	prints := c.Has("part-type part-label part-uuid part-attrs print-id") && len(c.Operands) < 3 ||
		c.Has("disk-id activate") && len(c.Operands) < 2
	if !prints {
		partitionDisk(c)
	}
}

func sgdisk(c *tool.Call) {
	c.Touch(tool.Write, c.Values("backup")...)
	for _, disk := range c.Values("replicate") {
		partitioning.on(c, strings.TrimPrefix(disk, "="))
	}
	if slices.ContainsFunc(c.Options, func(o tool.Option) bool {
		if o.Is("attributes") {
			return o.Value != "list" && !strings.Contains(o.Value, ":show") && !strings.Contains(o.Value, ":get:")
		}
		return !o.Is("a b D E f F i I L O p v R")
	}) {
		partitionDisk(c)
	}
}

func parted(c *tool.Call) {
	device := cmp.Or(c.Operand(0), "/dev/sda")
	script := strings.Join(c.From(1), " ")
	if script == "" {
		script = c.Stdin.Text()
	}
	words := strings.Fields(script)
	writes := len(words) == 0 || c.Has("fix")
	for i := 0; i < len(words); i++ {
		switch expand(words[i], "print unit help quit version align-check select") {
		case "unit", "help":
			i++
		case "align-check":
			i += 2
		case "select":
			if i++; i < len(words) {
				if writes {
					partitioning.on(c, device)
				}
				device = words[i]
			}
		case "print", "quit", "version", "free", "all", "list", "devices":
		default:
			writes = writes || !isNumber(words[i])
		}
	}
	if writes {
		partitioning.on(c, device)
	}
}

// gpart is here the Linux program of that name, which guesses a lost table and writes it with -W.
func gpart(c *tool.Call) { partitioning.on(c, c.Value("W")) }

func repart(c *tool.Call) {
	if tool.In(c.Value("dry-run"), "no false 0 off n f") {
		partitioning.on(c, cmp.Or(c.Operand(0), c.Value("image"), "/dev/root"))
	}
}
