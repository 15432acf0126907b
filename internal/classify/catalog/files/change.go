package files

import (
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const ownerOptions = "R|recursive reference= from= no-dereference no-preserve-root preserve-root verbose changes silent quiet help"

// changeTools delete and make files, and change their attributes.
var changeTools = []tool.Tool{
	{Names: "rm grm safe-rm srm", Options: "r|R|recursive force dir verbose interactive=? preserve-root=? help", Run: remove,
		Owns: "env.production. guard.files guard.settings sshd. boot."},
	{Names: "rmdir grmdir unlink gunlink", Run: func(c *tool.Call) { c.Touch(tool.Delete, c.Operands...) }},
	{Names: "trash trash-put rmtrash gvfs-trash rip gomi rimraf del-cli", Options: "trash-dir= graveyard=", Safe: "dry-run", Run: removeTrees},
	{Names: "gio", Run: gio},
	{Names: "shred gshred", Options: "n|iterations= s|size= random-source= u remove=? help", Run: shred},
	{Names: "wipe", Options: "r|R Q= S= l= o= P= T= M=", Safe: "h", Run: func(c *tool.Call) {
		c.Touch(tool.Write, c.Operands...)
		remove(c)
	}},
	{Names: "mkdir gmkdir", Options: "m|mode= context=?", Run: func(c *tool.Call) { c.TouchTree(tool.Create, true, c.Operands...) }},
	{Names: "touch gtouch", Options: "d|date= r|reference= t= A= time= c|no-create", Safe: "c", Run: create},
	{Names: "mkfifo", Options: "m|mode=", Run: create},
	{Names: "mknod", Options: "m|mode=", Run: mknod},
	{Names: "truncate gtruncate", Options: "s|size= r|reference=", Run: truncate},
	{Names: "fallocate", Options: "l|length= o|offset=", Run: func(c *tool.Call) { c.Touch(tool.Edit, c.Operands...) }},
	{Names: "mkfile", Run: func(c *tool.Call) { c.Touch(tool.Write, c.From(1)...) }},
	{Names: "chmod gchmod", Style: tool.Raw, Run: chmod},
	{Names: "chown gchown chgrp gchgrp chflags", Options: ownerOptions, Run: setMode},
	{Names: "chcon", Options: ownerOptions + " u|user= r|role= t|type= l|range=", Run: func(c *tool.Call) {
		changeMode(c, c.Value("t"), c.Has("R"), c.Operands)
	}},
	{Names: "chattr", Style: tool.Raw, Run: chattr},
	{Names: "setfacl", Options: "R|recursive m|modify= M|modify-file= x|remove= X|remove-file= set= set-file= restore= test",
		Safe: "test", Run: func(c *tool.Call) { changeMode(c, c.Value("m x set"), c.Has("R"), c.Operands) }},
	{Names: "setfattr", Options: "n|name= v|value= x|remove= restore=", Run: func(c *tool.Call) {
		changeMode(c, c.Value("n x"), false, c.Operands)
	}},
}

func remove(c *tool.Call) { c.TouchTree(tool.Delete, c.Has("r"), c.Operands...) }

func removeTrees(c *tool.Call) { c.TouchTree(tool.Delete, true, c.Operands...) }

func create(c *tool.Call) { c.Touch(tool.Create, c.Operands...) }

func gio(c *tool.Call) {
	switch c.Operand(0) {
	case "trash", "remove":
		c.TouchTree(tool.Delete, c.Verb("trash"), c.From(1)...)
	case "move":
		c.Exec(append([]string{"mv", "--"}, c.From(1)...)...)
	case "copy":
		c.Exec(append([]string{"cp", "--"}, c.From(1)...)...)
	case "cat":
		c.Emit(read(c, c.From(1)...))
	case "save":
		save(c, tool.Write, c.Operand(1), c.Stdin)
	}
}

func shred(c *tool.Call) {
	if c.Has("u remove") {
		c.Touch(tool.Delete, slices.DeleteFunc(slices.Clone(c.Operands), c.IsDisk)...)
	}
	c.Touch(tool.Write, c.Operands...)
}

// mknod treats a new block device as another name for a disk, since its numbers choose one.
func mknod(c *tool.Call) {
	if c.Operand(1) == "b" && !c.IsDisk(c.Operand(0)) {
		c.Affect(tool.Effect{Op: tool.Write, Location: c.At(c.Operand(0)), LinkTo: "/dev/block/" + strings.Join(c.From(2), ":")})
		return
	}
	c.Touch(tool.Create, c.Operand(0))
}

func truncate(c *tool.Call) {
	content := shell.Later(func() string { return "" })
	if c.Value("s") != "0" {
		content = shell.Text(word.Unknown)
	}
	for _, name := range c.Operands {
		save(c, tool.Write, name, content)
	}
}

// chmod sets aside a mode that looks like an option, such as -w, before it reads the rest.
func chmod(c *tool.Call) {
	args := c.Operands
	i := slices.IndexFunc(args, func(arg string) bool {
		return arg == "--" || len(arg) > 1 && arg[0] == '-' && strings.ContainsAny(arg[1:2], "rwxXstugoa01234567")
	})
	if i >= 0 && args[i] != "--" {
		c.Args = tool.Parse(ownerOptions, 0, slices.Delete(slices.Clone(args), i, i+1))
		c.Operands = append([]string{args[i]}, c.Operands...)
	} else {
		c.Args = tool.Parse(ownerOptions, 0, args)
	}
	if !c.Has("help") {
		setMode(c)
	}
}

// setMode is for the tools whose first operand is the new mode or owner.
func setMode(c *tool.Call) {
	if c.Has("reference") {
		changeMode(c, word.Unknown, c.Has("R"), c.Operands)
		return
	}
	changeMode(c, c.Operand(0), c.Has("R"), c.From(1))
}

func chattr(c *tool.Call) {
	var mode string
	var names []string
	tree := false
	for _, arg := range c.Operands {
		switch {
		case arg == "--help":
			return
		case arg == "" || !strings.ContainsAny(arg[:1], "+-="):
			names = append(names, arg)
		case arg[0] == '-' && strings.Trim(arg, "-RVf") == "":
			tree = tree || strings.Contains(arg, "R")
		default:
			tree = tree || arg[0] == '-' && strings.Contains(arg, "R")
			mode += arg
		}
	}
	changeMode(c, mode, tree, names)
}

func changeMode(c *tool.Call, mode string, tree bool, names []string) {
	for _, name := range names {
		c.Affect(tool.Effect{Op: tool.Chmod, Location: c.At(name), Tree: tree, Mode: mode})
	}
}
