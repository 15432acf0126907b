package machine

import (
	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

const useAnImage = "try it on an image file; hand the real device to the operator"

var formatTools = []tool.Tool{
	{Names: "mkfs", Style: tool.Raw, Run: mkfs, Instead: useAnImage},
	{Names: "mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.ext4dev", Safe: "n V", Run: formatFirst, Instead: useAnImage,
		Options: "b= C= d= e= E= g= G= i= I= J= l= L= m= M= N= o= O= r= t= T= U= z="},
	{Names: "mkfs.xfs", Options: "b= c= d= i= l= L= m= n= p= r= s=", Safe: "N V", Run: formatFirst, Instead: useAnImage},
	{Names: "mkfs.btrfs", Safe: "V", Run: formatAll, Instead: useAnImage,
		Options: `b|byte-count= csum|checksum= d|data= m|metadata= l|leafsize= n|nodesize= s|sectorsize= L|label= r|rootdir= u|subvol=
			O|features= R|runtime-features= U|uuid= compress= V|version`},
	{Names: "mkfs.fat mkfs.vfat mkfs.msdos mkdosfs", Run: formatFirst, Instead: useAnImage,
		Options: "b= D= f= F= g= h= i= l= m= M= n= r= R= s= S= codepage= offset= variant="},
	{Names: "mkntfs mkfs.ntfs", Safe: "n V h l", Run: formatFirst, Instead: useAnImage,
		Options: "n|no-action V|version L|label= c|cluster-size= s|sector-size= p|partition-start= H|heads= S|sectors-per-track= z|mft-zone-multiplier="},
	{Names: "mkfs.exfat mkexfatfs", Options: "L|volume-label= n= c|cluster-size= b|boundary-align= s= i= p= U=", Safe: "V h", Run: formatFirst, Instead: useAnImage},
	{Names: "mkfs.f2fs make_f2fs", Options: "a= c= C= d= e= E= g= l= o= O= R= s= t= T= U= w= z=", Safe: "V", Run: formatFirst, Instead: useAnImage},
	{Names: "mkswap", Safe: "V h", Run: formatFirst, Instead: "use a swap file; hand the real device to the operator",
		Options: "L|label= p|pagesize= U|uuid= v|swapversion= e|endianness= o|offset= s|size= lock=? V|version"},
	{Names: "newfs newfs_*", Options: "L= v=", Safe: "N", Run: formatLast, Instead: useAnImage},
	{Names: "mkfs.erofs", Instead: useAnImage, Options: "b= C= d= E= L= T= U= x= z=", Run: func(c *tool.Call) { formatting.on(c, c.Operand(0)) }},
	{Names: "mkfs.jffs2 mkfs.ubifs", Instead: useAnImage, Options: "o|output= r|d|root= e= m= c= x= D=", Run: func(c *tool.Call) { formatting.on(c, c.Value("o"), c.Operand(0)) }},
	{Names: "mksquashfs", Style: tool.Raw, Run: mksquashfs},
	{Names: `mkfs.* mkreiserfs mkreiser4 jfs_mkfs gfs2_mkfs mkudffs mkudfs mkocfs2 mkapfs hformat make-bcache make_ext4fs
		dasdfmt fdformat ufiformat superformat ubiformat`, Safe: "V", Run: formatLast, Instead: useAnImage},
	{Names: "bcachefs", Instead: useAnImage, Run: func(c *tool.Call) {
		switch {
		case c.Verb("format"):
			formatLast(c)
		case c.Verb("fsck") && !c.Has("n"):
			repairing.onVolumes(c, c.From(1)...)
		}
	}},
	{Names: "cryptsetup", Safe: "test-args test-passphrase ? usage V", Run: cryptsetup, Owns: ownsDisks, Instead: "inspect with `cryptsetup luksDump`; hand the write to the operator",
		Options: `c|cipher= h|hash= d|key-file= s|key-size= l|keyfile-size= S|key-slot= b|size= o|offset= p|skip= i|iter-time= t|timeout= T|tries=
			M|type= I|integrity= header= header-backup-file= label= subsystem= uuid= pbkdf= pbkdf-memory= pbkdf-parallel= pbkdf-force-iterations=
			sector-size= keyfile-offset= new-keyfile= new-key-slot= volume-key-file|master-key-file= align-payload= reduce-device-size= device-size=
			token-id= json-file= priority= resilience= luks2-metadata-size= luks2-keyslots-size= V|version`},
	{Names: "systemd-cryptenroll", Safe: "h", Owns: ownsDisks, Instead: backUpFirst, Run: func(c *tool.Call) {
		if len(c.Options) > 0 {
			changing.onOperand(c, -1)
		}
	}},
	{Names: "cryptsetup-reencrypt", Instead: useAnImage, Run: func(c *tool.Call) { overwriting.onOperand(c, -1) }},
	{Names: "integritysetup veritysetup", Options: "hash= I|integrity= t|tag-size= s|salt= root-hash-file= hash-offset=", Instead: useAnImage, Run: func(c *tool.Call) {
		if c.Verb("format") {
			formatting.on(c, c.Operand(-1))
		}
	}},
	{Names: "geli", Instead: useAnImage, Safe: "h", Rules: []tool.Rule{
		{Verb: "init|label|onetime", Does: action.DiskFormat, Why: "sets up new encryption on a disk, which loses all that it holds"},
		{Verb: "kill|clear|delkey|restore", Does: action.DiskErase, Why: "destroys the keys that unlock a disk"},
		{Verb: "setkey|resize|configure", Does: action.StorageChange, Why: "changes a disk's encryption"},
	}},
	{Names: "makefs", Options: "t= o= s= M= m= B= b= f= F= N= S= T=", Run: func(c *tool.Call) { c.Touch(tool.Write, c.Operand(0)) }},
	{Names: "bioctl", Options: "c= l= k= p= r= R= O= H=", Instead: backUpFirst, Rules: []tool.Rule{
		{With: "c d R O H P", Does: action.StorageChange, Why: "changes the RAID or crypto volume {}"},
	}},
	{Names: "createinstallmedia", Options: "volume=", Instead: leaveErasing, Rules: []tool.Rule{
		{With: "volume", Does: action.DiskFormat, Why: "erases a volume to make an installer of it"},
	}},
	{Names: "coreos-installer flatcar-install rpi-imager ventoy2disk.sh woeusb mkimg", Options: "o=", Safe: "h l", Instead: useAnImage, Run: func(c *tool.Call) {
		for _, target := range append(c.Values("o"), c.Operands...) {
			if c.IsDisk(target) {
				overwriting.on(c, target)
			}
		}
	}},
}

func formatFirst(c *tool.Call) { formatting.onOperand(c, 0) }
func formatAll(c *tool.Call)   { formatting.on(c, c.Operands...) }

// formatLast is for formatters whose options are not listed: the target comes last, or before a size.
func formatLast(c *tool.Call) {
	if isNumber(c.Operand(-1)) {
		formatting.onOperand(c, -2)
	} else {
		formatting.onOperand(c, -1)
	}
}

// mkfs hands all but its own -t and -V to the formatter for that type.
func mkfs(c *tool.Call) {
	kind, args := "ext2", c.Operands
	for len(args) > 0 {
		own := tool.Parse("t|type= V|verbose", tool.Exact, args[:1])
		if len(own.Options) != 1 || !own.Has("t V") {
			break
		}
		args = args[1:]
		if own.Has("t") {
			if kind = own.Value("t"); kind == "" && len(args) > 0 {
				kind, args = args[0], args[1:]
			}
		}
	}
	if !tool.In(kind, "ext2 ext3 ext4 xfs btrfs fat vfat msdos ntfs exfat f2fs") {
		kind = "other"
	}
	c.Exec(append([]string{"mkfs." + kind}, args...)...)
}

// mksquashfs takes sources, then the image, then options.
func mksquashfs(c *tool.Call) {
	files := c.Operands
	for i, arg := range files {
		if len(arg) > 1 && arg[0] == '-' {
			files = files[:i]
			break
		}
	}
	if last := len(files) - 1; last > 0 {
		c.Touch(tool.Write, files[last])
	}
}

func cryptsetup(c *tool.Call) {
	device := c.Operand(1)
	switch c.Operand(0) {
	case "luksFormat":
		formatting.on(c, device)
	case "erase", "luksErase", "luksHeaderRestore":
		unlocking.on(c, device)
	case "reencrypt":
		overwriting.on(c, device)
	case "repair":
		repairing.on(c, device)
	case "luksKillSlot", "luksRemoveKey", "luksChangeKey", "luksAddKey", "luksConvertKey", "convert", "config":
		changing.on(c, device)
	case "resize":
		c.Does(action.StorageChange, "resizes the encrypted volume %s", device)
	case "luksHeaderBackup":
		c.Touch(tool.Write, c.Value("header-backup-file"))
	}
}
