package wrapper

import (
	"strconv"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// These run nothing, but what they print is often run by the next command.
var printTools = []tool.Tool{
	{Names: "echo gecho", Style: tool.Raw, Run: echo},
	{Names: "printf gprintf", Style: tool.Raw, Run: printf},
	{Names: "print", Options: "u= f= C=", Style: tool.InOrder, Run: func(c *tool.Call) { // zsh's and ksh's
		if c.Has("l") {
			c.Print(strings.Join(c.Operands, "\n") + "\n")
		} else {
			c.Print(joined(c.Operands) + "\n")
		}
	}},
	{Names: "getopt", Options: "o|options= l|longoptions= n|name= s|shell= u|unquoted a|alternative T|test", Style: tool.InOrder | tool.NoHelp, Run: getopt},
	{Names: "pwd", Run: func(c *tool.Call) { c.Print(c.Dir + "\n") }},
	{Names: "printenv", Run: printenv},
	{Names: "test [ true false logger"},
}

func echo(c *tool.Call) {
	if !c.Captured {
		return
	}
	words, end, escapes := c.Operands, "\n", false
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && strings.Trim(words[0][1:], "neE") == "" {
		if strings.Contains(words[0], "n") {
			end = ""
		}
		escapes, words = escapes || strings.Contains(words[0], "e"), words[1:]
	}
	text := joined(words)
	if escapes {
		text = shell.Escapes(text, true)
	}
	c.Print(text + end)
}

// maxWidth bounds the padding that printf is taken to make.
const maxWidth = 256

func printf(c *tool.Call) {
	args := c.Operands
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if !c.Captured || len(args) == 0 {
		return
	}
	format, args := word.Plain(args[0]), args[1:]
	var out strings.Builder
	for out.Len() <= shell.MaxText {
		c.World().Spend(1 + len(format)/16)
		rest := printOnce(&out, format, args)
		if len(rest) == 0 || len(rest) == len(args) {
			break
		}
		args = rest
	}
	c.Print(out.String())
}

// printOnce goes through a format once, and returns the arguments that are left.
func printOnce(out *strings.Builder, format string, args []string) []string {
	for {
		text, directive, found := strings.Cut(format, "%")
		out.WriteString(shell.Escapes(text, false))
		end := len(directive) - len(strings.TrimLeft(directive, "-+ #0123456789.*"))
		if !found || end == len(directive) {
			return args
		}
		flags, verb := directive[:end], directive[end]
		if format = directive[end+1:]; verb == '%' {
			out.WriteByte('%')
			continue
		}
		args = args[min(len(args), strings.Count(flags, "*")):]
		arg := ""
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		out.WriteString(formatted(flags, verb, arg))
	}
}

func formatted(flags string, verb byte, arg string) string {
	switch verb {
	case 's':
	case 'b':
		arg = shell.Escapes(arg, true)
	case 'q':
		arg = word.Quote(arg)
	case 'c':
		flags = ".1"
	case 'd', 'i':
		if _, err := strconv.Atoi(arg); err != nil || flags != "" {
			return word.Unknown
		}
	default:
		return word.Unknown
	}
	width, precision, cut := strings.Cut(strings.TrimLeft(flags, "-+ #0"), ".")
	if most, err := strconv.Atoi("0" + precision); cut && err == nil && word.Known(arg) {
		arg = arg[:min(len(arg), most)]
	}
	least, _ := strconv.Atoi(width)
	padding := strings.Repeat(" ", max(0, min(least, maxWidth)-len(arg)))
	if strings.Contains(flags, "-") {
		return arg + padding
	}
	return padding + arg
}

func printenv(c *tool.Call) {
	if len(c.Operands) == 0 {
		c.Emit(shell.Text(word.Unknown, shell.Source{Variable: shell.AllVariables}))
	}
	for _, name := range c.Operands {
		c.Sources = shell.MergeSources(c.Sources, []shell.Source{{Variable: name}})
		value, ok := c.Env.Lookup(name)
		if !ok {
			value = word.Unset
		}
		c.Print(value + "\n")
	}
}

// getopt prints a script's arguments in order, by which the script's verb stays known.
func getopt(c *tool.Call) {
	letters, enhanced := c.Lookup("o")
	if !enhanced || c.Has("a T u") || !word.Known(joined(c.Argv)) {
		return
	}
	style, grammar := tool.Style(0), ""
	if strings.HasPrefix(letters, "+") {
		style = tool.InOrder
	}
	for _, letter := range letters {
		if letter != ':' {
			grammar += " "
		}
		grammar += string(letter)
	}
	grammar = strings.NewReplacer("::", "=?", ":", "=", ",", " ").Replace(grammar + " " + joined(c.Values("l")))
	c.World().Spend(len(grammar) * len(c.Operands) / 64)
	args := tool.Parse(grammar, style, c.Operands)
	var words []string
	for _, option := range args.Options {
		name := option.Spellings
		words = append(words, "--"[:min(2, len(name))]+name)
		if tool.In(name+"=", grammar) || tool.In(name+"=?", grammar) {
			words = append(words, option.Value)
		}
	}
	c.Print(quoted(words) + " --" + quoted(args.Operands) + "\n")
}
