package machine

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	imageOptions     = "a|add= d|domain= c|connect= m|mount|memsize= key= "
	customizeOptions = imageOptions + `n|dry-run o|output= append-line= chmod= commands-from-file= copy= copy-in= delete= edit= firstboot=
		firstboot-command= link= move= run= run-command= scrub= ssh-inject= truncate= truncate-recursive= uninstall= upload= write=
		enable|operation|operations=`
)

// The libguestfs tools work on a guest's files from outside.
var imageTools = []tool.Tool{
	{Names: "virt-customize virt-builder virt-sysprep", Options: customizeOptions, Safe: "n V list-operations", Owns: ownsDisks, Run: customize},
	{Names: "guestfish", Options: imageOptions + "f|file= N|new= r|ro h|cmd-help", Safe: "h V", Owns: ownsDisks, Run: guestfish, Instead: "add --ro to only look"},
	{Names: "virt-edit", Options: imageOptions + "e|edit|expr= b|backup=", Run: func(c *tool.Call) { imageCommand(c, "edit", c.Operands...) }},
	{Names: "virt-cat virt-tail", Options: imageOptions, Run: func(c *tool.Call) { imageCommand(c, "cat", c.Operands...) }},
	{Names: "virt-copy-in virt-copy-out virt-tar-in virt-tar-out", Options: imageOptions, Run: func(c *tool.Call) {
		imageCommand(c, strings.TrimPrefix(c.Name, "virt-"), c.Operands...)
	}},
	{Names: "virt-format", Instead: useAnImage, Options: imageOptions, Run: func(c *tool.Call) { formatting.on(c, c.Values("a")...) }},
	{Names: "virt-resize virt-make-fs", Options: "n|dry-run", Safe: "n", Run: func(c *tool.Call) { c.Touch(tool.Write, c.Operand(-1)) }},
}

// imageCommand judges one command in the language of guestfish.
func imageCommand(c *tool.Call, verb string, args ...string) {
	guest := c.Value("a d o")
	inside := func(file string) shell.Location { return inGuest(c, guest, file) }
	affect := func(op tool.Op, tree bool, files ...string) {
		for _, file := range files {
			c.Affect(tool.Effect{Op: op, Location: inside(file), Tree: tree})
		}
	}
	if len(args) == 0 {
		return
	}
	first, last := args[0], args[len(args)-1]
	switch verb = strings.ReplaceAll(verb, "_", "-"); {
	case verb == "glob" && first != "glob":
		imageCommand(c, first, strings.Fields(word.Glob(strings.Join(args[1:], " ")))...)
	case tool.In(verb, "cat less more head tail read-file"):
		affect(tool.Read, false, args...)
	case tool.In(verb, "download tar-out tgz-out base64-out"):
		affect(tool.Read, true, first)
	case verb == "copy-out":
		affect(tool.Read, true, args[:len(args)-1]...)
	case c.Has("ro"):
	case verb == "upload":
		c.Copy(c.At(first), inside(last), false, false)
	case verb == "copy-in":
		for _, file := range args[:len(args)-1] {
			c.Copy(c.At(file), inside(last), true, true)
		}
	case tool.In(verb, "write write-file truncate scrub-file"):
		affect(tool.Write, false, first)
	case verb == "write-append":
		affect(tool.Append, false, first)
	case tool.In(verb, "edit vi emacs"):
		affect(tool.Edit, false, args...)
	case tool.In(verb, "rm rm-f rm-rf"):
		affect(tool.Delete, verb == "rm-rf", args...)
	case tool.In(verb, "cp cp-a cp-r mv ln ln-f ln-s ln-sf chmod"):
		runIn(c, guest, append(strings.Fields(strings.Replace(verb, "-", " -", 1)), args...))
	case tool.In(verb, "sh sh-lines command command-lines"):
		runIn(c, guest, []string{"sh", "-c", strings.Join(args, " ")})
	case strings.HasPrefix(verb, "mkfs"), tool.In(verb, "part-disk part-init part-add part-del sfdisk mkswap wipefs zero zero-device pvcreate lvremove"):
		formatting.on(c, c.Values("a")...)
		if c.Has("d") {
			c.Does(formatting.does, formatting.why, "a disk of "+guest)
		}
	}
}

// guestfish takes commands as words with a colon between them, or one a line.
func guestfish(c *tool.Call) {
	run := func(words []string) {
		if len(words) > 0 {
			imageCommand(c, strings.TrimPrefix(words[0], "-"), words[1:]...)
		}
	}
	for words := c.Operands; len(words) > 0; {
		end := slices.Index(words, ":")
		if end < 0 {
			end = len(words)
		}
		run(words[:end])
		words = words[min(end+1, len(words)):]
	}
	if len(c.Operands) > 0 {
		return
	}
	for line := range strings.Lines(c.Content(append(c.Values("f"), "-")[0]).Text()) {
		if local, ok := strings.CutPrefix(strings.TrimSpace(line), "!"); ok {
			c.Run(c.Sh(local))
		} else {
			run(splitQuoted(line))
		}
	}
}

func customize(c *tool.Call) {
	c.Touch(tool.Write, c.Value("o"))
	// Preparing an image file as a template is what virt-sysprep is for.
	if chosen := c.Value("operations"); c.Name == "virt-sysprep" && (c.Has("d") || slices.ContainsFunc(c.Values("a"), c.IsDisk)) &&
		!strings.Contains(chosen, "-ssh-hostkeys") && (chosen == "" || anyIn(strings.Split(chosen, ","), "all defaults ssh-hostkeys ssh-userdir")) {
		c.Advise(action.SSHKeyDelete, "deletes the SSH keys of a guest", "prepare a copy of its image instead")
	}
	// Each step looks up the guest, so the steps must not stay among the options.
	steps, file := c.Options, c.Value("commands-from-file")
	c.Options = []tool.Option{{Spellings: "a", Value: c.Value("a d o")}}
	for _, option := range steps {
		customization(c, option.Spellings, option.Value)
	}
	for line := range strings.Lines(c.Content(file).Text()) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		customization(c, name, value)
	}
}

func customization(c *tool.Call, name, value string) {
	first, second, _ := strings.Cut(value, ":")
	switch name {
	case "upload", "copy-in", "chmod":
		imageCommand(c, name, first, second)
	case "write", "edit", "truncate":
		imageCommand(c, name, first)
	case "append-line":
		imageCommand(c, "write-append", first)
	case "ssh-inject":
		imageCommand(c, "write-append", "/home/"+first+"/.ssh/authorized_keys")
	case "delete", "scrub", "truncate-recursive":
		imageCommand(c, "glob", "rm-rf", value)
	case "copy":
		imageCommand(c, "cp-a", first, second)
	case "move":
		imageCommand(c, "mv", first, second)
	case "link":
		imageCommand(c, "ln-sf", first, second)
	case "run-command", "firstboot-command":
		imageCommand(c, "sh", value)
	case "run", "firstboot":
		imageCommand(c, "sh", c.Content(value).Text())
	case "uninstall":
		removePackages(c, strings.Split(value, ",")...)
	}
}
