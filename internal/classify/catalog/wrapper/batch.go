package wrapper

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// batchTools build commands from a list.
var batchTools = []tool.Tool{
	{Names: "xargs gxargs", Style: tool.InOrder, Run: xargs,
		Options: `a|arg-file= d|delimiter= E= e|eof=? I|J= i|replace=? L= l|max-lines=? n|max-args= P|max-procs= s|max-chars= R= S=
			process-slot-var= 0|null`},
	{Names: "parallel sem", Style: tool.InOrder | tool.Exact, Safe: "dry-run dryrun", Run: parallel,
		Options: `j|jobs|P|max-procs= S|sshlogin= slf|sshloginfile= a|arg-file= I= n|max-args= N= L= d|delimiter= C|colsep= joblog= results= timeout=
			delay= halt= retries= tagstring= env= workdir|wd= block= load= memfree= tmpdir= nice= termseq|term-seq= header= trim= return= basefile|bf= max-chars|s= q|quote 0|null`},
}

// maxItems is how many items are judged one by one. The rest are judged together, in one command.
const maxItems = 64

// items splits a list at a separator, or as xargs does by default: at blanks, minding quotes.
func items(list, separator string) (found []string) {
	if separator != "" {
		return slices.DeleteFunc(strings.Split(list, separator), func(item string) bool { return item == "" || item == "\n" })
	}
	var item strings.Builder
	quote := byte(0)
	for i := 0; i <= len(list); i++ {
		switch {
		case i == len(list) || list[i] == '\n' || list[i] == 0 || quote == 0 && (list[i] == ' ' || list[i] == '\t'):
			if quote = 0; item.Len() > 0 {
				found = append(found, item.String())
			}
			item.Reset()
		case list[i] == quote:
			quote = 0
		case quote == 0 && (list[i] == '\'' || list[i] == '"'):
			quote = list[i]
		case quote == 0 && list[i] == '\\' && i+1 < len(list):
			i++
			item.WriteByte(list[i])
		default:
			item.WriteByte(list[i])
		}
	}
	return found
}

// maxList is how much of a list that comes from a file is read.
const maxList = 64 << 10

// listed returns the items that a call is given on stdin or in a file.
func listed(c *tool.Call, separator string) []string {
	input := c.Stdin
	if file := c.Value("a"); file != "" {
		c.Touch(tool.Read, file)
		input = c.Content(file)
	}
	c.World().Consume(c.Invocation, input)
	if c.Has("0") {
		separator = "\x00"
	} else if delimiter := c.Value("d"); delimiter != "" {
		separator = shell.Escapes(delimiter, false)
	}
	list := input.Text()
	if len(list) > maxList && slices.ContainsFunc(input.Sources, func(s shell.Source) bool { return s.File.Path != "" }) {
		list = list[:maxList] + word.Unknown
	}
	c.World().Spend(len(list) / 16)
	c.Sources = shell.MergeSources(c.Sources, input.Sources)
	return items(list, separator)
}

func xargs(c *tool.Call) {
	command := c.Operands
	if len(command) == 0 {
		command = []string{"echo"}
	}
	placeholder, replacing := c.Lookup("I i")
	if replacing {
		if placeholder == "" {
			placeholder = "{}"
		}
		for _, item := range listed(c, "\n") {
			c.Run(detached(c.Child(substituted(command, placeholder, strings.Trim(item, " \t\n'\""))...)))
		}
		return
	}
	list := listed(c, "")
	size, err := strconv.Atoi(c.Value("n L"))
	if err != nil || size < 1 {
		size = max(1, len(list))
	}
	for runs := 0; runs == 0 || len(list) > 0; runs++ {
		if size = min(size, len(list)); runs == maxItems {
			size = len(list)
		}
		c.Run(detached(c.Child(slices.Concat(command, list[:size])...)))
		list = list[size:]
	}
}

func parallel(c *tool.Call) {
	command, lists := c.Operands, [][]string(nil)
	if first := slices.IndexFunc(command, func(arg string) bool { return strings.HasPrefix(arg, ":::") }); first >= 0 {
		fromFiles := false
		for _, arg := range command[first:] {
			if strings.HasPrefix(arg, ":::") {
				lists, fromFiles = append(lists, nil), strings.HasPrefix(arg, "::::")
			} else if last := &lists[len(lists)-1]; fromFiles {
				*last = append(*last, items(c.Content(arg).Text(), "\n")...)
			} else {
				*last = append(*last, arg)
			}
		}
		command = command[:first]
	} else if c.Has("nonall pipe") || c.Name == "sem" {
		lists = [][]string{{""}}
	} else {
		lists = [][]string{listed(c, "\n")}
	}
	text := joined(command)
	if c.Has("q") {
		text = quoted(command)
	} else if end := slices.Index(command, "--"); end >= 0 && len(lists[0]) == 1 && word.Opaque(lists[0][0]) {
		text, lists = joined(command[:end]), [][]string{command[end+1:]} // the parallel of moreutils
	}
	if placeholder := c.Value("I"); placeholder != "" {
		text = strings.ReplaceAll(text, placeholder, "{}")
	}
	longest := 0
	for _, list := range lists {
		longest = max(longest, len(list))
	}
	// Each item is tried, though not in every combination with those of the other lists.
	for i := range longest {
		var row []string
		for _, list := range lists {
			if len(list) > 0 {
				row = append(row, list[i%len(list)])
			}
		}
		runJob(c, filled(text, row))
	}
}

// filled puts one row of items into parallel's command.
func filled(text string, row []string) string {
	if text == "" {
		return joined(row)
	}
	all := strings.TrimSpace(quoted(row))
	pairs := []string{
		"{}", all, "{/}", word.Quote(path.Base(row[0])), "{//}", word.Quote(path.Dir(row[0])),
		"{.}", word.Unknown, "{/.}", word.Unknown, "{#}", "1", "{%}", "1",
	}
	for i, item := range row {
		pairs = append(pairs, "{"+strconv.Itoa(i+1)+"}", word.Quote(item))
	}
	if replaced := strings.NewReplacer(pairs...).Replace(text); replaced != text || row[0] == "" {
		return replaced
	}
	return text + " " + all
}

func runJob(c *tool.Call, text string) {
	hosts := items(strings.Join(c.Values("S"), ","), ",")
	if c.Has("slf") {
		hosts = append(hosts, word.Unknown)
	}
	for _, host := range hosts {
		c.Run(detached(c.Sh(text).MoveTo(Login(c, host, tool.Args{}))))
	}
	if len(hosts) == 0 {
		c.Run(detached(c.Sh(text)))
	}
}
