package files

import (
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

var sedTools = []tool.Tool{
	{Names: "sed gsed ssed", Options: "e|expression= f|file= i|I|in-place=? n|quiet|silent E|r|regexp-extended l|line-length= help", Run: sed},
	{Names: "sd", Options: "p|preview f|flags= n|max-replacements= h|help", Run: func(c *tool.Call) {
		if c.Has("p") {
			read(c, c.From(2)...)
			return
		}
		for _, name := range c.From(2) {
			c.Affect(tool.Effect{Op: tool.Edit, Location: c.At(name), Content: shell.Text(c.Operand(1)), Removed: c.Operand(0)})
		}
	}},
}

func sed(c *tool.Call) {
	names := c.Operands
	suffix, inPlace := c.Lookup("i")
	// BSD's -i takes its suffix as the next argument.
	if first := c.Operand(0); inPlace && suffix == "" && len(names) > 1 && (first == "" || first[0] == '.' && !c.Has("e f")) {
		names = names[1:]
	}
	pieces := c.Values("e")
	for _, file := range c.Values("f") {
		pieces = append(pieces, c.Content(file).Text())
	}
	if pieces == nil && len(names) > 0 {
		pieces, names = names[:1], names[1:]
	}
	text := word.Plain(strings.Join(pieces, "\n"))
	script := parseSed(text, c.Has("E"))

	var output shell.Stream
	if inPlace {
		for _, name := range names {
			save(c, tool.Edit, name, shell.Text(text, c.Sources...))
		}
	} else {
		output = read(c, names...).Map(func(input string) string {
			spend(c, input)
			return script.apply(input, c.Has("n"))
		})
		show(c, output)
	}
	for _, command := range script {
		switch command.name {
		case 'r', 'R':
			c.Emit(read(c, command.argument).Map(word.Obscure))
		case 'w', 'W':
			save(c, tool.Write, command.argument, c.Opaque())
		case 'e':
			if command.argument == "" {
				command.argument = output.Text()
			}
			runShell(c, command.argument)
		}
	}
}

// sedCommand is one command of a script. The w and e flags of s become commands of their own.
type sedCommand struct {
	name                byte
	address             string
	argument            string // a file, a shell command, or the flags of s
	pattern, substitute string
}

type sedScript []sedCommand

func parseSed(text string, extended bool) sedScript {
	var script sedScript
	for {
		text = strings.TrimLeft(text, " \t\r\n;")
		rest := skipAddress(text)
		if rest == "" {
			return script
		}
		command := sedCommand{name: rest[0], address: strings.TrimSpace(text[:len(text)-len(rest)])}
		text = rest[1:]
		switch command.name {
		case 's', 'y':
			if text == "" {
				return script
			}
			delimiter := text[0]
			command.pattern, text = cutDelimited(text[1:], delimiter, command.name == 's')
			command.substitute, text = cutDelimited(text, delimiter, false)
			if !extended {
				command.pattern = fromBasic(command.pattern)
			}
			rest = strings.TrimLeft(text, "gpiImMe0123456789")
			command.argument, text = text[:len(text)-len(rest)], rest
			if strings.Contains(command.argument, "e") {
				script = append(script, command)
				command = sedCommand{name: 'e'}
			}
		case 'a', 'i', 'c':
			_, text = cutDelimited(text, '\n', false)
		case 'r', 'R', 'w', 'W', 'e', '#':
			command.argument, text, _ = strings.Cut(text, "\n")
			command.argument = strings.TrimSpace(command.argument)
		case ':', 'b', 't', 'T':
			text = strings.TrimLeftFunc(text, func(r rune) bool { return r != ';' && r != '\n' })
		}
		script = append(script, command)
	}
}

// skipAddress returns text from its command letter on. ed and ex spell addresses the same way.
func skipAddress(text string) string {
	for {
		text = strings.TrimLeft(text, "0123456789$,~+!%. \t")
		switch {
		case strings.HasPrefix(text, "/"):
			_, text = cutDelimited(text[1:], '/', true)
		case strings.HasPrefix(text, `\`) && len(text) > 1:
			_, text = cutDelimited(text[2:], text[1], true)
		default:
			return text
		}
		text = strings.TrimLeft(text, "IM")
	}
}

// cutDelimited splits text at the first delimiter that is not escaped, nor in a pattern's brackets.
func cutDelimited(text string, delimiter byte, isPattern bool) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == delimiter:
			return text[:i], text[i+1:]
		case b == '\\':
			i++
		case b == '[' && isPattern && i+2 < len(text):
			if end := strings.IndexByte(text[i+2:min(len(text), i+maxPattern)], ']'); end >= 0 {
				i += end + 2
			}
		}
	}
	return text, ""
}

// apply runs a script made only of substitutions. Any other gives a hole, and a long text passes as it is.
func (script sedScript) apply(text string, quiet bool) string {
	const maxCommands = 16
	if len(text) > maxMatchedText {
		return text
	}
	if quiet || word.IsGlob(text) || len(script) > maxCommands {
		return word.Obscure(text)
	}
	lines := splitLines(text)
	for _, command := range script {
		if command.name == 'e' || command.name == 'w' || command.name == '#' {
			continue
		}
		pattern := compile(command.pattern, strings.ContainsAny(command.argument, "iI"))
		if command.name != 's' || command.address != "" || pattern == nil || strings.Trim(command.argument, "giIe") != "" {
			return word.Obscure(text)
		}
		template, size := goTemplate(command.substitute), 0
		for i, line := range lines {
			// A hole could hold a match, or be cut in two by one.
			if word.HasHole(line) && pattern.MatchString(word.Unknown) && !pattern.MatchString("") || word.Opaque(line) {
				lines[i] = word.Obscure(line)
				continue
			}
			limit := 1
			if strings.Contains(command.argument, "g") {
				limit = maxMatches
			}
			var changed []byte
			done := 0
			for n, match := range pattern.FindAllStringSubmatchIndex(line, limit) {
				if n == maxMatches-1 || size+len(changed)+len(template)*(1+match[1]-match[0]) > shell.MaxText {
					return word.Obscure(text)
				}
				changed = pattern.ExpandString(append(changed, line[done:match[0]]...), template, line, match)
				done = match[1]
			}
			lines[i] = string(changed) + line[done:]
			if size += len(lines[i]); size > maxMatchedText {
				return word.Obscure(text)
			}
		}
	}
	return joinLines(lines)
}

// goTemplate turns the replacement of an s command into the form that package regexp expands.
func goTemplate(substitute string) string {
	var out strings.Builder
	for i := 0; i < len(substitute); i++ {
		escaped := substitute[i] == '\\' && i+1 < len(substitute)
		if escaped {
			i++
		}
		switch b := substitute[i]; {
		case b == '$':
			out.WriteString("$$")
		case b == '&' && !escaped:
			out.WriteString("${0}")
		case escaped && b >= '0' && b <= '9':
			out.WriteString("${" + string(b) + "}")
		case escaped && b == 'n':
			out.WriteByte('\n')
		case escaped && strings.IndexByte("ULul", b) >= 0:
			out.WriteString(word.Unknown)
		default:
			out.WriteByte(b)
		}
	}
	return out.String()
}
