package files

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const tarOptions = `c|create r|append u|update A|catenate|concatenate x|extract|get t|list O|to-stdout P|absolute-names k|keep-old-files
	f|file= C|directory|cd= T|files-from= X|exclude-from= exclude= add-file= I|use-compress-program= F|info-script|new-volume-script=
	to-command= checkpoint=? checkpoint-action= rsh-command= g|listed-incremental= b|blocking-factor= H|format= K|starting-file=
	L|tape-length= N|newer|after-date= V|label= newer-mtime= strip-components= transform|xform= owner= group= mode= mtime= sort=
	warning= exclude-tag= remove-files recursive-unlink no-recursion exclude-vcs skip-old-files help`

// archiveTools pack and unpack many files.
var archiveTools = []tool.Tool{
	{Names: "tar gtar bsdtar gnutar star", Style: tool.Raw, Run: tar},
	{Names: "zip", Style: tool.Raw, Run: zip},
	{Names: "unzip", Options: "d= P= x=", Safe: "l t v Z z h", Run: func(c *tool.Call) {
		unpacking{archive: c.Operand(0), dir: c.Value("d"), members: c.From(1), prints: c.Has("p c"), flat: c.Has("j")}.report(c)
	}},
	{Names: "7z 7za 7zr 7zz rar unrar", Options: "o=? p=? x=? t=? m=? i=? v=? w=? s=?", Run: sevenZip},
	{Names: "cpio bsdcpio", Options: `o|create i|extract p|pass-through t|list F|O|I|file= D|directory= H|format= R|owner= E|pattern-file=
		C|io-size= to-stdout`, Safe: "t", Run: cpio},
	{Names: "pax", Options: "f= s= x= b= o= p=", Run: func(c *tool.Call) {
		switch {
		case c.Has("w") && c.Has("r"):
			c.Exec(append([]string{"cp", "-r", "--parents", "--"}, c.Operands...)...)
		case c.Has("w"):
			pack(c, c.Value("f"), c.Operands, true, nil)
		case c.Has("r"):
			unpacking{archive: c.Value("f"), members: c.Operands}.report(c)
		}
	}},
}

// pack reports that the named files go into an archive.
func pack(c *tool.Call, archive string, names []string, tree bool, except []string) {
	for _, name := range names {
		c.Affect(tool.Effect{Op: tool.Read, Location: c.At(name), Tree: tree, Except: except})
	}
	save(c, tool.Write, archive, c.Opaque())
}

func deleteTrees(c *tool.Call, names []string, tree bool, except []string) {
	for _, name := range names {
		c.Affect(tool.Effect{Op: tool.Delete, Location: c.At(name), Tree: tree, Except: except})
	}
}

// unpacking is an extraction. An archive is never opened, so only the members that are named are known.
type unpacking struct {
	archive, dir string
	members      []string
	prints, flat bool
}

func (u unpacking) report(c *tool.Call) {
	archive := c.Content(cmp.Or(u.archive, "-"))
	if u.prints {
		c.Emit(decode(c, archive, nil))
		return
	}
	dir := c.At(cmp.Or(u.dir, "."))
	if len(u.members) == 0 {
		c.Affect(tool.Effect{Op: tool.Write, Location: below(dir, word.Unknown), Content: archive.Map(word.Obscure)})
	}
	for _, member := range u.members {
		if u.flat {
			member = path.Base(member)
		}
		c.Affect(tool.Effect{Op: tool.Write, Location: below(dir, word.Glob(member)), Tree: true, Content: archive.Map(word.Obscure)})
	}
}

// listed returns the names in a file that has one on each line.
func listed(c *tool.Call, file string) []string {
	text := c.Content(file).Text()
	spend(c, text)
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == 0 })
}

// withDashes spells tar's first argument, a bundle of letters whose values follow in order, as options.
func withDashes(args []string) []string {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	var options []string
	rest := args[1:]
	for _, letter := range args[0] {
		options = append(options, "-"+string(letter))
		if strings.ContainsRune("fCTXIFgbHKLNV", letter) && len(rest) > 0 {
			options, rest = append(options, rest[0]), rest[1:]
		}
	}
	return append(options, rest...)
}

// readTar reads tar's arguments one at a time, since each -C applies to the names after it.
// It returns the last folder, and leaves each operand both as typed and resolved.
func readTar(c *tool.Call) (dir string, resolved []string) {
	args := withDashes(c.Operands)
	c.Args, dir = tool.Args{}, c.Dir
	add := func(names ...string) {
		for _, name := range names {
			c.Operands, resolved = append(c.Operands, name), append(resolved, shell.Join(dir, name))
		}
	}
	for ; len(args) > 0; args = args[1:] {
		if args[0] == "--" {
			add(args[1:]...)
			break
		}
		if len(args[0]) < 2 || args[0][0] != '-' {
			add(args[0])
			continue
		}
		step := tool.Parse(tarOptions, 0, []string{args[0], "next"})
		if len(step.Operands) == 0 && len(args) > 1 {
			step.Options[len(step.Options)-1].Value, args = args[1], args[1:]
		}
		c.Options = append(c.Options, step.Options...)
		if next, ok := step.Lookup("C"); ok {
			dir = shell.Join(dir, c.ExpandHome(next))
		}
		add(step.Values("add-file")...)
		if list, ok := step.Lookup("T"); ok {
			add(listed(c, list)...)
		}
	}
	return dir, resolved
}

func tar(c *tool.Call) {
	dir, names := readTar(c)
	if c.Has("help") {
		return
	}
	for _, command := range c.Values("I F to-command rsh-command") {
		runShell(c, command)
	}
	for _, action := range c.Values("checkpoint-action") {
		if command, ok := strings.CutPrefix(action, "exec="); ok {
			runShell(c, command)
		}
	}
	switch {
	case c.Has("c r u A"):
		except := c.Values("exclude")
		for _, list := range c.Values("X") {
			except = append(except, listed(c, list)...)
		}
		if c.Has("exclude-vcs") {
			except = append(except, ".git")
		}
		if c.Has("remove-files") {
			deleteTrees(c, names, !c.Has("no-recursion"), except)
		}
		pack(c, c.Value("f"), names, !c.Has("no-recursion"), except)
	case c.Has("x"):
		members := c.Operands
		if c.Has("P") && len(members) > 0 {
			dir, members = "/", names
		}
		if c.Has("strip-components transform") {
			members = nil
		}
		unpacking{archive: c.Value("f"), dir: dir, members: members, prints: c.Has("O to-command")}.report(c)
	}
}

func zip(c *tool.Call) {
	// -x and -i take every argument up to the next option.
	var args, except, only []string
	list := &args
	for _, arg := range c.Operands {
		switch {
		case arg == "-x" || arg == "--exclude":
			list = &except
		case arg == "-i" || arg == "--include":
			list = &only
		case strings.HasPrefix(arg, "-"):
			list = &args
			fallthrough
		default:
			*list = append(*list, arg)
		}
	}
	c.Args = tool.Parse("r|R|recurse-paths m|move d|delete P|password= b|temp-path= n|suffixes= t= Z= s= O|out= x|exclude= h|help", 0, args)
	if c.Has("help d") {
		return
	}
	names, except := c.From(1), append(except, c.Values("x")...)
	if c.Has("@") {
		names = slices.Concat(names, listed(c, "-"))
	}
	if only != nil {
		folders := names
		names = nil
		for _, folder := range folders {
			c.World().Spend(len(only))
			for _, pattern := range only {
				names = append(names, folder+"/"+word.Deep+"/"+word.Glob(path.Base(pattern)))
			}
		}
	}
	tree := c.Has("r") && only == nil
	if c.Has("m") {
		deleteTrees(c, names, tree, except)
	}
	pack(c, c.Operand(0), names, tree, except)
}

func sevenZip(c *tool.Call) {
	switch switches := c.Values("s"); c.Operand(0) {
	case "a", "u", "m":
		var except []string
		for _, value := range c.Values("x") {
			except = append(except, value[strings.IndexByte(value, '!')+1:])
		}
		names := c.From(2)
		if len(names) == 0 && !slices.Contains(switches, "i") {
			names = []string{"."}
		}
		if c.Verb("m") || slices.Contains(switches, "del") {
			deleteTrees(c, names, true, except)
		}
		pack(c, c.Operand(1), names, true, except)
	case "x", "e":
		u := unpacking{archive: c.Operand(1), members: c.From(2), flat: c.Verb("e"), prints: slices.Contains(switches, "o")}
		if !strings.HasSuffix(c.Name, "rar") {
			u.dir = c.ExpandHome(c.Value("o"))
		} else if len(u.members) > 0 && namesFolder(c.Operand(-1)) {
			u.dir, u.members = c.Operand(-1), u.members[:len(u.members)-1]
		}
		u.report(c)
	}
}

func cpio(c *tool.Call) {
	switch {
	case c.Has("o"):
		pack(c, c.Value("F"), listed(c, "-"), false, nil)
	case c.Has("p"):
		for _, name := range listed(c, "-") {
			copyTo(c, c.At(name), below(c.At(c.Operand(0)), name), copying{onto: true})
		}
	case c.Has("i"):
		unpacking{archive: c.Value("F"), dir: c.Value("D"), members: c.Operands, prints: c.Has("to-stdout")}.report(c)
	}
}
