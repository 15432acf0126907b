package files

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// pathTools print names, which a substitution or xargs then hands to another tool.
var pathTools = []tool.Tool{
	{Names: "ls gls", Options: "d|directory a|all A|almost-all I|ignore= w|width= color=? sort= hide= time-style= format=", Run: ls},
	{Names: "which", Run: func(c *tool.Call) { printEach(c, c.Operands, which) }},
	{Names: "dirname gdirname", Run: func(c *tool.Call) { printEach(c, c.Operands, dirname) }},
	{Names: "basename gbasename", Options: "a|multiple s|suffix=", Run: basename},
	{Names: "realpath grealpath", Options: "relative-to= relative-base= s|strip|no-symlinks", Run: func(c *tool.Call) {
		printEach(c, c.Operands, realpath)
	}},
	{Names: "readlink greadlink", Options: "f|e|m|canonicalize|canonicalize-existing|canonicalize-missing", Run: func(c *tool.Call) {
		printEach(c, c.Operands, readlink)
	}},
	{Names: "mktemp gmktemp", Options: "d|directory p= tmpdir=? suffix= u|dry-run", Run: mktemp},
	{Names: "whoami logname", Run: func(c *tool.Call) { c.Print(cmp.Or(c.Env.Get("USER", "LOGNAME"), path.Base(c.Home())) + "\n") }},
	{Names: "seq gseq", Style: tool.Raw, Run: seq},
	{Names: "yes", Run: func(c *tool.Call) { c.Print(cmp.Or(strings.Join(c.Operands, " "), "y") + "\n" + word.Unknown) }},
}

func printEach(c *tool.Call, names []string, answer func(*tool.Call, string) string) {
	if c.Captured {
		for _, name := range names {
			c.Print(answer(c, name) + "\n")
		}
	}
}

func ls(c *tool.Call) {
	if c.Has("l g o n s i m R F Q I hide format") || !c.Captured {
		return
	}
	names := c.Operands
	if len(names) == 0 {
		names = []string{"."}
	}
	printEach(c, names, func(c *tool.Call, name string) string {
		switch {
		case c.Has("d"):
			return name
		case c.Stat(name) == tool.Folder && c.Has("a A"):
			return word.Star + "\n." + word.Star
		case c.Stat(name) == tool.Folder:
			return word.Star
		case word.IsGlob(name) || c.Stat(name) == tool.Regular || c.IsDisk(name):
			return name
		}
		return word.Unknown
	})
}

func which(c *tool.Call, name string) string {
	if strings.Contains(name, "/") || word.Opaque(name) {
		return name
	}
	for _, dir := range filepath.SplitList(c.Env.Get("PATH")) {
		if c.Stat(dir+"/"+name) == tool.Regular {
			return dir + "/" + name
		}
	}
	return "/usr/bin/" + name
}

func dirname(_ *tool.Call, name string) string {
	// A hole in the last element may hold slashes of its own.
	if word.HasHole(path.Base(name)) {
		return word.Unknown
	}
	if name = strings.TrimRight(name, "/"); name == "" {
		return "/"
	}
	dir, _ := path.Split(name)
	if dir == "" {
		return "."
	}
	return cmp.Or(strings.TrimRight(dir, "/"), "/")
}

func basename(c *tool.Call) {
	names, suffix := c.Operands, c.Value("s")
	if !c.Has("a s") {
		names, suffix = []string{c.Operand(0)}, c.Operand(1)
	}
	printEach(c, names, func(_ *tool.Call, name string) string {
		return cmp.Or(strings.TrimSuffix(path.Base(name), suffix), suffix)
	})
}

func realpath(c *tool.Call, name string) string {
	full := c.Resolve(name)
	if c.Has("relative-to relative-base") {
		return word.Unknown
	}
	if c.Host.Local() && word.Known(full) && !c.Has("s") {
		if resolved, err := filepath.EvalSymlinks(full); err == nil {
			return word.Clean(resolved)
		}
	}
	return full
}

func readlink(c *tool.Call, name string) string {
	if c.Has("f") {
		return realpath(c, name)
	}
	if c.Host.Local() {
		if target, err := os.Readlink(c.Resolve(name)); err == nil {
			return word.Clean(target)
		}
	}
	return word.Unknown
}

// temporaries numbers the names that mktemp stands in for, so that no two are the same file.
var temporaries atomic.Uint64

func mktemp(c *tool.Call) {
	name := cmp.Or(c.Operand(0), "tmp")
	if len(c.Operands) == 0 || c.Has("p t tmpdir") {
		name = cmp.Or(c.Value("p tmpdir"), c.Env.Get("TMPDIR"), "/tmp") + "/" + name
	}
	name = fmt.Sprintf("%s.XXXXXX%d%s", strings.TrimRight(name, "X."), temporaries.Add(1), c.Value("suffix"))
	if !c.Has("u") {
		c.TouchTree(tool.Create, c.Has("d"), name)
	}
	c.Print(name + "\n")
}

// maxSequence is the longest run of numbers that is spelled out.
const maxSequence = 16

func seq(c *tool.Call) {
	var numbers []int
	for _, operand := range c.Operands {
		n, err := strconv.ParseInt(operand, 10, 32)
		if err != nil {
			return
		}
		numbers = append(numbers, int(n))
	}
	first, step := 1, 1
	switch len(numbers) {
	case 1:
	case 2:
		first = numbers[0]
	case 3:
		first, step = numbers[0], numbers[1]
	default:
		return
	}
	last := numbers[len(numbers)-1]
	if step == 0 || (last-first)/step >= maxSequence {
		return
	}
	var lines []string
	for n := first; step > 0 && n <= last || step < 0 && n >= last; n += step {
		lines = append(lines, strconv.Itoa(n))
	}
	c.Emit(shell.Text(joinLines(lines)))
}
