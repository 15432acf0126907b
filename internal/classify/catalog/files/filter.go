package files

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// filterTools change text in ways that are plain enough to follow.
var filterTools = []tool.Tool{
	{Names: "head ghead tail gtail", Options: "n|lines= c|bytes= s|sleep-interval= pid= follow=?", Run: headOrTail},
	{Names: "sort gsort", Options: `o|output= k|key= t|field-separator= S|buffer-size= T|temporary-directory= parallel= batch-size=
		compress-program= files0-from= random-source= sort= r|reverse u|unique c|C check=?`, Safe: "c check", Run: sortLines},
	{Names: "uniq guniq", Options: "f|skip-fields= s|skip-chars= w|check-chars=", Run: uniq},
	{Names: "cut gcut", Options: "b|bytes= c|characters= d|delimiter= f|fields= output-delimiter=", Run: cut},
	{Names: "tr gtr", Options: "d|delete c|C|complement s|squeeze-repeats", Run: tr},
	{Names: "rev", Run: func(c *tool.Call) {
		c.Emit(transform(c, read(c, c.Operands...), eachLine(func(line string) string {
			runes := []rune(line)
			slices.Reverse(runes)
			return string(runes)
		})))
	}},
}

func eachLine(change func(string) string) func(string) string {
	return func(text string) string {
		lines := splitLines(text)
		for i, line := range lines {
			lines[i] = change(line)
		}
		return joinLines(lines)
	}
}

// someOf returns what is left of a line when a filter keeps only some of the names
// that it stands for: a choice among all files is no longer all files.
func someOf(line string) string {
	if word.IsGlob(line) && (strings.TrimFunc(strings.TrimPrefix(path.Base(line), "."), word.IsWildcard) == "" || strings.Contains(line, word.Deep)) {
		return word.Unknown
	}
	return line
}

func headOrTail(c *tool.Call) {
	count := c.Value("n c")
	for _, option := range c.Options {
		if len(option.Spellings) == 1 && strings.ContainsAny(option.Spellings, "0123456789") { // head -20
			count += option.Spellings
		}
	}
	if strings.HasPrefix(c.Operand(0), "+") {
		count = c.Operand(0)
	}
	show(c, read(c, fileOperands(c)...).Map(func(text string) string {
		spend(c, text)
		n, err := strconv.Atoi(cmp.Or(count, "10"))
		switch {
		case !word.Known(text):
			return eachLine(someOf)(text)
		case err != nil || c.Has("f F follow"):
			return word.Unknown
		case c.Has("c"):
			return string(ends([]byte(text), n, count, c.Name))
		}
		return joinLines(ends(splitLines(text), n, count, c.Name))
	}))
}

// ends returns the items that head or tail keeps, given the count n and how it was spelled.
func ends[T any](items []T, n int, spelled, program string) []T {
	size := len(items)
	n = max(-size, min(n, size+1))
	switch head := strings.HasSuffix(program, "head"); {
	case head && n < 0:
		return items[:size+n]
	case head:
		return items[:min(n, size)]
	case strings.HasPrefix(spelled, "+"):
		return items[max(n-1, 0):]
	}
	return items[max(0, size-max(n, -n)):]
}

func sortLines(c *tool.Call) {
	save(c, tool.Write, c.Value("output"), read(c, c.Operands...).Map(func(text string) string {
		// Another order is not modelled, and a hole says that the first and last lines are not known.
		if c.Has("k n g h M R V f sort numeric-sort version-sort random-sort") {
			return text + word.Unknown
		}
		spend(c, text)
		lines := splitLines(text)
		slices.Sort(lines)
		if c.Has("r") {
			slices.Reverse(lines)
		}
		if c.Has("u") {
			lines = slices.Compact(lines)
		}
		return joinLines(lines)
	}))
}

func uniq(c *tool.Call) {
	save(c, tool.Write, c.Operand(1), read(c, cmp.Or(c.Operand(0), "-")).Map(func(text string) string {
		if len(c.Options) > 0 {
			return word.Obscure(text)
		}
		spend(c, text)
		return joinLines(slices.Compact(splitLines(text)))
	}))
}

func cut(c *tool.Call) {
	c.Emit(transform(c, read(c, c.Operands...), func(text string) string {
		list, delimiter := c.Value("f b c"), ""
		if c.Has("f") {
			delimiter = cmp.Or(c.Value("d"), "\t")
		}
		if !word.Known(list+delimiter) || len(list) > maxPattern || c.Has("complement output-delimiter s z") {
			return word.Unknown
		}
		return eachLine(func(line string) string {
			if !strings.Contains(line, delimiter) {
				return line
			}
			var kept []string
			for i, field := range strings.Split(line, delimiter) {
				if inRanges(i+1, list) {
					kept = append(kept, field)
				}
			}
			return strings.Join(kept, delimiter)
		})(text)
	}))
}

// inRanges reports whether a list such as 1,3-5,7- covers n.
func inRanges(n int, list string) bool {
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, "-")
		low, _ := strconv.Atoi(first)
		high, err := strconv.Atoi(last)
		if n == low || isRange && n > low && (err != nil || n <= high) {
			return true
		}
	}
	return false
}

func tr(c *tool.Call) {
	c.Emit(c.Stdin.Map(func(text string) string {
		from, to, deletes := expandSet(c.Operand(0)), expandSet(c.Operand(1)), c.Has("d")
		if c.Has("c") || from == "" || to == "" && !deletes {
			return word.Obscure(text)
		}
		spend(c, text)
		return strings.Map(func(r rune) rune {
			switch i := strings.IndexRune(from, r); {
			case i < 0:
				return r
			case deletes:
				return -1
			default:
				return rune(to[min(i, len(to)-1)])
			}
		}, text)
	}))
}

// expandSet spells out one of tr's sets of ASCII characters. It returns "" for any other.
func expandSet(set string) string {
	set = strings.NewReplacer("[:lower:]", "a-z", "[:upper:]", "A-Z", "[:digit:]", "0-9", "[:alpha:]", "A-Za-z", "[:blank:]", " \t",
		"[:space:]", " \t\n\r\v\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\000`, "\x00", `\012`, "\n", `\0`, "\x00", `\\`, `\`).Replace(word.Plain(set))
	if len(set) > maxPattern || strings.Contains(set, "[:") || strings.ContainsFunc(set, func(r rune) bool { return r > '~' }) {
		return ""
	}
	var all []byte
	for i := 0; i < len(set); i++ {
		low, high := set[i], set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			high, i = set[i+2], i+2
		}
		for b := low; b <= high; b++ {
			all = append(all, b)
		}
	}
	return string(all)
}
