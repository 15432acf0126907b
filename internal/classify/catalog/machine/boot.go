package machine

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	writesLoader  = "changes the boot loader, and a mistake shows only when the machine fails to start"
	writesEFI     = "changes the firmware's boot variables"
	leaveBoot     = "show the operator the change, to make with a console at hand"
	grubbyQueries = "info default-kernel default-index default-title h help v version c config-file bad-image-okay"
)

var bootTools = []tool.Tool{
	{Names: `grub-install grub2-install grub-setup grub-bios-setup grub2-bios-setup update-grub update-grub2 update-bootloader grub-set-default
		grub2-set-default grub-reboot grub2-reboot grub2-set-bootflag grub2-setpassword refind-install refind-mkdefault extlinux-update zipl
		grub2-switch-to-blscfg`,
		Options: "V|version ?|usage", Safe: "V ? h", Instead: leaveBoot, Rules: []tool.Rule{{Does: action.BootLoaderWrite, Why: writesLoader}}},
	{Names: "grub-mkconfig grub2-mkconfig", Options: "o|output=", Safe: "h v", Instead: "print it, or write it to a scratch file and compare", Run: func(c *tool.Call) {
		// Red Hat's systems link /etc/grub2.cfg to the real file.
		if output := c.Value("o"); word.Opaque(output) || strings.HasPrefix(output, "/etc/grub") {
			c.Does(action.BootLoaderWrite, writesLoader)
		} else {
			c.Touch(tool.Write, output)
		}
	}},
	{Names: "grub-mkimage grub2-mkimage grub-mkstandalone grub-mkrescue grub2-mkrescue", Options: "o|output=", Safe: "h V",
		Run: func(c *tool.Call) { c.Touch(tool.Write, c.Value("o")) }},
	{Names: "grub-editenv grub2-editenv", Instead: leaveBoot, Run: func(c *tool.Call) {
		switch file := c.Operand(0); {
		case c.Verb("create|set|unset"), c.Verb("- create|set|unset"):
			c.Does(action.BootLoaderWrite, writesLoader)
		case c.Verb("* create|set|unset"):
			c.Touch(tool.Edit, file)
		}
	}},
	{Names: "grubby", Options: "info=", Instead: leaveBoot, Run: func(c *tool.Call) {
		if !only(c, grubbyQueries) {
			c.Does(action.BootLoaderWrite, writesLoader)
		}
	}},
	{Names: "lilo elilo", Options: "C= I= T= R= D=", Safe: "t q V I T", Instead: leaveBoot, Rules: []tool.Rule{{Does: action.BootLoaderWrite, Why: writesLoader}}},
	{Names: "extlinux", Options: "i|install U|update o|once= O|clear-once", Instead: leaveBoot, Rules: []tool.Rule{
		{With: "i U o O", Does: action.BootLoaderWrite, Why: writesLoader},
	}},
	{Names: "syslinux install-mbr installboot", Options: "d|directory= t|offset= r=", Safe: "n h", Instead: leaveBoot, Run: func(c *tool.Call) { installingLoader.onOperand(c, 0) }},
	{Names: "boot0cfg ms-sys", Options: "b= d= m= o= s= t=", Instead: leaveBoot, Run: func(c *tool.Call) {
		if !only(c, "v h") {
			installingLoader.onOperand(c, -1)
		}
	}},
	{Names: "limine", Instead: leaveBoot, Run: func(c *tool.Call) {
		if c.Verb("bios-install") {
			installingLoader.on(c, c.Operand(1))
		}
	}},
	{Names: "bootctl", Options: "esp-path|path= boot-path= root= image= json= entry-token= make-entry-directory= install-source=", Safe: "h dry-run", Instead: leaveBoot,
		Rules: []tool.Rule{
			{Verb: "install|update|remove|random-seed|unlink|cleanup", Does: action.BootLoaderWrite, Why: writesLoader},
			{Verb: "set-*", Does: action.BootEFIWrite, Why: writesEFI},
			{Verb: "reboot-to-firmware|systemd-efi-options *", Does: action.BootEFIWrite, Why: writesEFI},
		}},
	{Names: "proxmox-boot-tool pve-efiboot-tool", Instead: leaveBoot, Rules: []tool.Rule{
		{Verb: "kernel list"},
		{Verb: "format|init|reinit|refresh|clean|kernel", Unless: "dry-run", Does: action.BootLoaderWrite, Why: writesLoader},
	}},
	{Names: "sdbootutil bootadm", Safe: "h", Instead: leaveBoot, Rules: []tool.Rule{
		{Verb: "install*|update|force-update|set-*|remove-*|add-*", Does: action.BootLoaderWrite, Why: writesLoader},
	}},
	{Names: "kernelstub", Options: "p|print-config c|dry-run", Safe: "p c h", Instead: leaveBoot, Rules: []tool.Rule{{Does: action.BootLoaderWrite, Why: writesLoader}}},
	{Names: "fw_setenv nextboot", Safe: "h", Instead: leaveBoot, Rules: []tool.Rule{{Does: action.BootLoaderWrite, Why: writesLoader}}},
	{Names: "bless", Style: tool.OneDash, Instead: leaveBoot, Rules: []tool.Rule{
		{With: "setBoot folder file mount device netboot unbless bootefi firmware", Unless: "info getBoot", Does: action.BootLoaderWrite, Why: writesLoader},
	}},
	{Names: "efibootmgr", Options: "v|verbose q|quiet u|unicode V|version h|help r|driver y|sysprep", Safe: "h V", Instead: "list the entries with `efibootmgr -v`; " + leaveBoot, Run: func(c *tool.Call) {
		if !only(c, "v q u r y") {
			c.Does(action.BootEFIWrite, writesEFI)
		}
	}},
	// -D deletes on FreeBSD.
	{Names: "efivar", Options: "w|write a|append D|delete i|import= n|name= f|datafile|fromfile= t|attributes= e|export= dump", Instead: leaveBoot, Rules: []tool.Rule{
		{With: "w a D i", Does: action.BootEFIWrite, Why: writesEFI},
	}},
	{Names: "efi-updatevar", Safe: "h", Instead: leaveBoot, Rules: []tool.Rule{{Verb: "*", Does: action.BootEFIWrite, Why: "changes the Secure Boot keys"}}},
	{Names: "sbctl", Safe: "h", Instead: leaveBoot, Rules: []tool.Rule{{Verb: "enroll-keys|reset|rotate-keys", Does: action.BootEFIWrite, Why: "changes the Secure Boot keys"}}},
	{Names: "mokutil", Options: "i|import d|delete p|password c|clear-password t|test-key=", Instead: leaveBoot, Rules: []tool.Rule{
		{With: "i d p c reset disable-validation enable-validation import-hash delete-hash revoke-import revoke-delete set-sbat-policy ignore-db use-db timeout set-verbosity",
			Does: action.BootEFIWrite, Why: "changes what Secure Boot trusts"},
	}},
	{Names: "nvram", Options: "d= f=", Instead: leaveBoot, Run: func(c *tool.Call) {
		if c.Has("d c f") || slices.ContainsFunc(c.Operands, func(arg string) bool { return strings.Contains(arg, "=") }) {
			c.Does(action.BootEFIWrite, writesEFI)
		}
	}},
	{Names: "update-initramfs mkinitramfs dracut mkinitcpio kernel-install installkernel fwupdmgr", Owns: "boot."},
}

var installingLoader = deviceWrite{action.BootLoaderWrite, "writes a boot loader to %s", tool.Edit}
