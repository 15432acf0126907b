package wrapper

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// findTools walk a tree. What they find is judged as a pattern, never by walking it.
var findTools = []tool.Tool{
	{Names: "find gfind bfs", Style: tool.Raw, Run: find},
	{Names: "fd fdfind", Style: tool.Raw, Run: fd},
}

// A filter is what one alternative of a find expression lets through.
type filter struct {
	names []string // patterns of which one must match; none for any name
	// narrow says that it picks files by something other than their names and age.
	narrow    bool
	filesOnly bool
	spared    []string
}

type finder struct {
	*tool.Call
	starts             []string
	minDepth, maxDepth int
	filter
	acted bool
}

const (
	// narrowing tests take one value, and pick few files out of a tree.
	narrowing = `-user -group -uid -gid -inum -samefile -size -perm -newer -anewer -cnewer -regex -iregex -lname -ilname -links -fstype -context -xtype`
	// Tests of age are not among them: in a home or a system tree, nearly everything is old.
	valuedTests = `-mtime -atime -ctime -mmin -amin -cmin -used -newermt -newerat -newerct -regextype -printf -maxdepth -mindepth -D`
)

func find(c *tool.Call) {
	args := c.Operands
	for len(args) > 0 && (tool.In(args[0], "-H -L -P -E -X -d -s -x -f --") || strings.HasPrefix(args[0], "-O")) {
		args = args[1:]
	}
	f := finder{Call: c, maxDepth: -1}
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!" {
		f.starts, args = append(f.starts, args[0]), args[1:]
	}
	if len(f.starts) == 0 {
		f.starts = []string{"."}
	}
	for i, arg := range args[:max(0, len(args)-1)] {
		if depth, err := strconv.Atoi(args[i+1]); err == nil && arg == "-maxdepth" {
			f.maxDepth = depth
		} else if err == nil && arg == "-mindepth" {
			f.minDepth = depth
		}
	}
	if slices.Contains(args, "--help") || slices.Contains(args, "-help") {
		return
	}
	if f.expression(args); !f.acted {
		f.list("\n")
	}
}

func (f *finder) expression(args []string) {
	nesting, negatedFrom, negated := 0, -1, false
	for len(args) > 0 {
		token, value := args[0], ""
		if args = args[1:]; len(args) > 0 {
			value = word.Plain(args[0])
		}
		not := negated || negatedFrom >= 0
		negated = false
		switch {
		case token == "!" || token == "-not":
			negated = !not
		case token == "(":
			if nesting++; not && negatedFrom < 0 {
				negatedFrom = nesting
			}
		case token == ")":
			if nesting--; nesting < negatedFrom {
				negatedFrom = -1
			}
		case (token == "-o" || token == "-or" || token == ",") && nesting == 0:
			if !f.acted && !slices.ContainsFunc(args, isFindAction) {
				f.list("\n")
			}
			f.filter = filter{spared: f.spared}
		case token == "-prune":
			f.spared = append(f.spared, f.names...)
		case tool.In(token, "-exec -execdir -ok -okdir"):
			args = f.execute(args)
		case isFindAction(token):
			f.act(token, value)
		default:
			args = args[min(len(args), f.test(token, value, not)):]
		}
	}
}

func isFindAction(token string) bool {
	return tool.In(token, "-delete -print -print0 -printf -ls -fprint -fprint0 -fprintf -fls -exec -execdir -ok -okdir")
}

// test applies a test to the filter, and returns how many values it takes.
func (f *finder) test(token, value string, negated bool) int {
	switch {
	case tool.In(token, "-name -iname -path -ipath -wholename -iwholename"):
		name := path.Base(value)
		if folder := path.Base(path.Dir(value)); name == "*" && strings.Trim(folder, "*./") != "" {
			name = folder + "/" + name
		}
		if negated {
			f.spared = append(f.spared, strings.TrimSuffix(name, "/*"))
		} else {
			f.names = append(f.names, word.Glob(name))
		}
	case token == "-type":
		f.narrow = f.narrow || !negated && !strings.ContainsAny(value, "fdb")
		f.filesOnly = value == "f" && !negated
	case tool.In(token, narrowing):
		f.narrow = f.narrow || !negated
	case tool.In(token, "-empty -nouser -nogroup"):
		f.narrow = f.narrow || !negated
		return 0
	case !tool.In(token, valuedTests):
		return 0
	}
	return 1
}

// found returns patterns for what passes the filter.
func (f *finder) found() (paths []string) {
	names := f.names
	if len(names) == 0 {
		names = []string{word.Star}
	}
	for _, start := range f.starts {
		if start == word.Unset {
			start = word.Unknown // If it is empty, find does not start at the root.
		}
		whole := len(f.names) == 0 || slices.ContainsFunc(names, func(name string) bool { return word.Match(name, path.Base(start)) })
		if whole && f.minDepth == 0 && !f.narrow && (!f.filesOnly || f.Stat(start) == tool.Regular) && (len(f.spared) == 0 || f.maxDepth == 0) {
			paths = append(paths, start)
		}
		if f.maxDepth == 0 || f.Stat(start) == tool.Regular {
			continue
		}
		below := strings.TrimSuffix(start, "/") + "/"
		if f.maxDepth != 1 {
			below += word.Deep + "/"
		}
		for _, name := range names {
			if f.narrow && !word.Known(name) && len(word.Prefix(name)) < 3 {
				name = word.Unknown
			}
			paths = append(paths, below+name)
		}
	}
	return paths
}

func (f *finder) list(end string) {
	if f.Captured {
		f.Print(strings.Join(f.found(), end) + end)
	}
}

func (f *finder) act(token, value string) {
	f.acted = true
	switch token {
	case "-delete":
		for _, found := range f.found() {
			// It removes a folder only once that is empty, so a name stands for itself alone.
			f.Affect(tool.Effect{Op: tool.Delete, Location: f.At(found), Except: f.spared})
		}
	case "-print":
		f.list("\n")
	case "-print0":
		f.list("\x00")
	case "-printf", "-ls":
		f.Print(word.Unknown)
	default:
		f.Touch(tool.Write, value)
	}
}

// execute judges the command of -exec, and returns the rest of the expression.
func (f *finder) execute(args []string) []string {
	f.acted = true
	end := 0
	for end < len(args) && args[end] != ";" && (args[end] != "+" || end == 0 || args[end-1] != "{}") {
		end++
	}
	for _, found := range f.found() {
		f.Run(detached(f.Child(substituted(args[:end], "{}", found)...)))
	}
	// What follows applies only to the files for which the command succeeds.
	if end > 0 && tool.In(args[0], "grep egrep fgrep test [ cmp") {
		f.narrow = true
	}
	return args[min(end+1, len(args)):]
}

func substituted(words []string, placeholder, value string) []string {
	words = slices.Clone(words)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], placeholder, value)
	}
	return words
}

func fd(c *tool.Call) {
	own, command := c.Operands, []string(nil)
	if i := slices.IndexFunc(own, func(arg string) bool { return tool.In(arg, "-x -X --exec --exec-batch") }); i >= 0 {
		own, command = own[:i], slices.DeleteFunc(slices.Clone(own[i+1:]), func(arg string) bool { return arg == ";" })
	}
	args := tool.Parse("e|extension= t|type= E|exclude= d|max-depth= S|size= o|owner= j|threads= c|color= changed-within= changed-before= g|glob", tool.Exact, own)
	f := finder{Call: c, starts: args.From(1), minDepth: 1, maxDepth: -1}
	if len(f.starts) == 0 {
		f.starts = []string{"."}
	}
	switch pattern := word.Plain(args.Operand(0)); {
	case args.Has("e"):
		f.names = []string{word.Star + "." + args.Value("e")}
	case args.Has("g"):
		f.names = []string{word.Glob(pattern)}
	case !tool.In(pattern, ". .* ^") && pattern != "":
		f.names = []string{strings.NewReplacer("^", "", "$", "", `\`, "").Replace(pattern)}
	}
	f.narrow = args.Has("S o")
	if len(command) == 0 {
		f.list("\n")
		return
	}
	if !strings.Contains(joined(command), "{") {
		command = append(command, "{}")
	}
	f.execute(command)
}
