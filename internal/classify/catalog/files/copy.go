package files

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const targetOptions = "t|target-directory= T|no-target-directory S|suffix= backup=? n|no-clobber update=? context=? help "

// copyTools give content a new name or place.
var copyTools = []tool.Tool{
	{Names: "cp gcp xcp", Options: targetOptions + `r|R|recursive a|archive s|symbolic-link l|link parents attributes-only
		preserve=? no-preserve= reflink=? sparse= remove-destination`, Run: cp},
	{Names: "mv gmv", Options: targetOptions + "exchange", Run: mv},
	{Names: "ln gln link", Options: targetOptions + "s|symbolic f|force r|relative no-dereference h", Run: ln},
	{Names: "install ginstall", Options: targetOptions + "d|directory m|mode= o|owner= g|group= strip strip-program= B= f=", Run: install},
	{Names: "ditto", Options: "arch= bom=", Run: func(c *tool.Call) {
		for _, name := range sources(c) {
			copyTo(c, c.At(name), c.At(c.Operand(-1)), copying{tree: true, onto: c.Stat(name) != tool.Regular})
		}
	}},
	{Names: "rename prename file-rename perl-rename rename.ul", Options: "n|nono|no-act|dry-run|just-print e|E= h|help", Safe: "n", Run: rename},
	{Names: "tee gtee sponge", Options: "a|append output-error=?", Run: tee},
	{Names: "dd gdd dcfldd dc3dd sdd", Run: dd},
	{Names: "pv", Options: `o|output= s|size= i|interval= w|width= H|height= N|name= F|format= L|rate-limit= B|buffer-size=
		D|delay-start= A|last-written= P|pidfile= d|watchfd= R|remote= m|average-rate-window= h|help`, Run: concatenate},
	{Names: "mbuffer", Options: "i|input= o|output= m= s= b= P= p= r= R= l= I= O=", Run: func(c *tool.Call) {
		save(c, tool.Write, c.Value("output"), read(c, c.Values("input")...))
	}},
}

// copying says how a copy or a move reaches its destination.
type copying struct {
	tree   bool
	into   bool // the destination is certainly a folder, and the source goes inside it
	onto   bool // the destination is the new name itself, even if it is a folder
	keep   bool // a file that exists is left alone
	except []string
}

// target returns the location that the source ends up at.
func (how copying) target(c *tool.Call, from, to shell.Location) shell.Location {
	if !how.onto && (how.into || c.World().Stat(to) == tool.Folder) {
		return below(to, path.Base(from.Path))
	}
	return to
}

// spares reports whether a copy that replaces nothing is harmless here: the file
// exists, or, as with an env file, only replacing it would matter.
func (how copying) spares(c *tool.Call, to shell.Location) bool {
	if !how.keep {
		return false
	}
	if c.World().Stat(to) == tool.Regular {
		return true
	}
	findings := c.World().Probe(tool.Effect{Op: tool.Write, Location: to})
	return len(findings) == 1 && (findings[0].Action == action.EnvProductionOverwrite || findings[0].Action == action.EnvFileModify)
}

// put is the writing half of a copy or a move.
func put(c *tool.Call, from, to shell.Location, how copying) {
	to = how.target(c, from, to)
	if to.Path == "" || how.spares(c, to) {
		return
	}
	c.Affect(tool.Effect{Op: tool.Write, Location: to, Tree: how.tree, From: from, Except: how.except, Content: c.World().Content(from)})
}

func copyTo(c *tool.Call, from, to shell.Location, how copying) {
	c.Affect(tool.Effect{Op: tool.Read, Location: from, Tree: how.tree, Except: how.except})
	put(c, from, to, how)
}

// namesFolder reports whether the spelling of a destination shows it to be a folder.
func namesFolder(name string) bool {
	return strings.HasSuffix(name, "/") || path.Base(name) == "." || path.Base(name) == ".."
}

// sources returns all operands but the last.
func sources(c *tool.Call) []string { return c.Operands[:max(0, len(c.Operands)-1)] }

// destination sorts the operands of cp, mv, ln and install.
func destination(c *tool.Call) (from []string, to string, how copying) {
	how.keep = c.Has("n") || strings.HasPrefix(c.Value("update"), "none")
	if dir, ok := c.Lookup("t"); ok {
		how.into = true
		return c.Operands, c.ExpandHome(dir), how
	}
	from, to = sources(c), c.Operand(-1)
	how.onto = c.Has("T")
	how.into = len(from) > 1 || namesFolder(to)
	return from, to, how
}

func cp(c *tool.Call) {
	from, to, how := destination(c)
	how.tree = c.Has("r a")
	for _, name := range from {
		each, target := how, c.At(to)
		switch {
		case c.Has("parents"):
			each.onto, target = true, below(target, name)
		case path.Base(name) == "." || path.Base(name) == "..":
			each.onto = true
		}
		switch {
		case c.Has("attributes-only"):
			c.Affect(tool.Effect{Op: tool.Chmod, Location: each.target(c, c.At(name), target), Tree: how.tree, Mode: word.Unknown})
		case c.Has("s"):
			c.Affect(tool.Effect{Op: tool.Write, Location: each.target(c, c.At(name), target), LinkTo: c.Resolve(name)})
		default:
			copyFile(c, name, target, each)
		}
	}
}

// copyFile copies a file of the call's own host, which may be its stdin, to a place that may be its stdout.
func copyFile(c *tool.Call, name string, to shell.Location, how copying) {
	if name == "/dev/stdin" || to.Path == "/dev/stdout" {
		save(c, tool.Write, to.Path, read(c, name))
		return
	}
	copyTo(c, c.At(name), to, how)
}

func mv(c *tool.Call) {
	from, to, how := destination(c)
	for _, name := range from {
		move(c, name, to, how)
	}
	if c.Has("exchange") {
		c.TouchTree(tool.Move, true, to)
	}
}

func move(c *tool.Call, from, to string, how copying) {
	how.tree = c.Stat(from) != tool.Regular
	// The new name comes first, while the content can still be found under the old one.
	put(c, c.At(from), c.At(to), how)
	c.TouchTree(tool.Move, true, from)
}

func ln(c *tool.Call) {
	from, to, how := destination(c)
	if len(c.Operands) == 1 && !c.Has("t") {
		from, to, how.into = c.Operands, ".", true
	}
	// Here -n says not to follow a link to a folder, and only -f or a backup replaces a file.
	how.keep = !c.Has("f b backup i")
	for _, name := range from {
		if !c.Has("s") {
			copyTo(c, c.At(name), c.At(to), how)
			continue
		}
		link := how.target(c, c.At(name), c.At(to))
		if c.Has("r") {
			name = c.Resolve(name)
		}
		// A link made under a disk's name leaves the disk as it is.
		if !c.World().IsDisk(link) && !how.spares(c, link) {
			c.Affect(tool.Effect{Op: tool.Write, Location: link, LinkTo: name})
		}
	}
}

func install(c *tool.Call) {
	if c.Has("d") {
		c.TouchTree(tool.Create, true, c.Operands...)
		return
	}
	from, to, how := destination(c)
	for _, name := range from {
		copyFile(c, name, c.At(to), how)
	}
}

// rename serves both programs of that name: Perl's takes an expression, util-linux's two strings.
func rename(c *tool.Call) {
	expression, names := c.Operand(0), c.From(1)
	if given, ok := c.Lookup("e"); ok {
		expression, names = given, c.Operands
	}
	script := parseSed(expression, true)
	change := func(name string) string { return strings.TrimSuffix(script.apply(name, false), "\n") }
	if !strings.ContainsAny(expression, "/$|#") {
		names = c.From(2)
		change = func(name string) string { return strings.Replace(name, c.Operand(0), c.Operand(1), 1) }
	}
	for _, name := range names {
		if !word.Known(name) {
			c.TouchTree(tool.Move, true, name)
		} else if changed := change(name); changed != name {
			move(c, name, changed, copying{onto: true})
		}
	}
}

func tee(c *tool.Call) {
	for _, name := range c.Operands {
		save(c, writeOrAppend(c.Has("a")), name, c.Stdin)
	}
	if c.Name != "sponge" || len(c.Operands) == 0 {
		c.Emit(c.Stdin)
	}
}

func dd(c *tool.Call) {
	var inputs, outputs []string
	appends, keeps, whole := false, false, true
	for _, operand := range c.Operands {
		switch key, value, _ := strings.Cut(operand, "="); key {
		case "if", "ifs":
			inputs = []string{c.ExpandHome(value)}
		case "of", "ofs", "hof", "wipe", "hwipe":
			outputs = append(outputs, c.ExpandHome(value))
		case "oflag", "conv":
			appends = appends || strings.Contains(value, "append")
			keeps = keeps || strings.Contains(value, "notrunc")
		case "count", "skip", "iseek", "seek", "oseek":
			whole = false
		}
	}
	content := read(c, inputs...)
	if !whole {
		content = content.Map(word.Obscure)
	}
	if outputs == nil {
		c.Emit(content)
	}
	for _, name := range outputs {
		if word.HasHole(name) && !c.IsDisk(name) && c.MayBeDisk(name) && aimsAtDisk(c, inputs, whole) {
			c.Advise(action.DiskWrite, "writes over a target that cannot be read, in the way that a disk is written", "write out the target's path")
		}
		save(c, writeOrAppend(appends && keeps), name, content)
	}
}

// aimsAtDisk weighs the evidence on a dd whose target is unknown. Only a disk
// ends an endless source; and an image, or a variable's name, says what is meant.
func aimsAtDisk(c *tool.Call, inputs []string, whole bool) bool {
	if whole && slices.ContainsFunc(inputs, func(input string) bool {
		return tool.In(input, "/dev/zero /dev/urandom /dev/random") || tool.In(path.Ext(input), ".iso .img .raw .wic")
	}) {
		return true
	}
	output := func(source shell.Source) bool {
		names := strings.Split(strings.ToLower(source.Variable), "_")
		return tool.In(names[len(names)-1], "disk dev device drive blockdev partition usb sdcard")
	}
	return !slices.ContainsFunc(inputs, word.HasHole) && slices.ContainsFunc(c.Sources, output)
}
