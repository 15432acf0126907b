package windows

import (
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// maxValue bounds a variable's value; what is longer is unknown.
const maxValue = 32 << 10

// cmd is one running cmd.exe.
type cmd struct {
	*tool.Call
	variables map[string]string
	echoed    string // what the commands before a pipe have printed
}

func runCmd(c *tool.Call) {
	text := ""
	c.Operands = slices.Clone(c.Operands)
	for i, arg := range c.Operands {
		if len(arg) == 3 && strings.HasPrefix(arg, "//") {
			c.Operands[i] = arg[1:] // Git Bash's way to write a switch
		}
	}
	i := slices.IndexFunc(c.Operands, func(arg string) bool { return len(arg) > 1 && tool.In(strings.ToLower(arg[:2]), "/c /k /r") })
	if i < 0 {
		text = c.Stdin.Text()
		c.RunsUnread(text)
	} else if words := slices.DeleteFunc(append([]string{c.Operands[i][2:]}, c.From(i+1)...), isEmpty); len(words) == 1 {
		// Quotes around the whole line are dropped, unless they are a program's.
		if text = words[0]; len(text) > 2 && text[0] == '"' && text[len(text)-1] == '"' && !hasDrive(text[1:]) {
			text = text[1 : len(text)-1]
		}
	} else {
		// The arguments become one line again, in which those with spaces are quoted.
		for _, w := range words {
			if strings.Contains(w, " ") && !strings.Contains(w, `"`) {
				w = `"` + w + `"`
			}
			text += w + " "
		}
	}
	c.Invocation = c.Child(c.Argv...)
	c.World().Spend(len(text) >> 3)
	sh := cmd{Call: c, variables: map[string]string{}, echoed: c.Stdin.Text()}
	if i < 0 || word.Opaque(sh.echoed) {
		sh.echoed = ""
	}
	for _, line := range splitCommands(word.Plain(text), "&|\n") {
		sh.command(line)
	}
}

func isEmpty(s string) bool { return s == "" }

// splitCommands cuts text at the separators that are outside double quotes, and takes out the carets.
func splitCommands(text, separators string) []string {
	var commands []string
	var current []byte
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '^' && !quoted && i+1 < len(text):
			if i++; !strings.ContainsRune("\r\n<>", rune(text[i])) {
				current = append(current, text[i])
			}
		case c == '\n' || !quoted && strings.IndexByte(separators, c) >= 0 && (c != '&' || i == 0 || text[i-1] != '>'):
			commands, current, quoted = append(commands, string(current)), current[:0], false
		default:
			quoted = quoted != (c == '"')
			current = append(current, c)
		}
	}
	return append(commands, string(current))
}

// splitWords cuts a command at blanks, and around the redirections.
func splitWords(line string) []string {
	var words []string
	start, quoted := 0, false
	for i := 0; i <= len(line); i++ {
		if i < len(line) && (quoted || !strings.ContainsRune(" \t\r<>", rune(line[i]))) {
			quoted = quoted != (line[i] == '"')
			continue
		}
		redirects := i < len(line) && line[i] > ' '
		if w := line[start:i]; w != "" && (!redirects || !tool.In(w, "1 2")) {
			words = append(words, strings.ReplaceAll(w, `"`, ""))
		}
		if redirects && i > 0 && line[i-1:i+1] == ">>" {
			words[len(words)-1] = ">>"
		} else if redirects {
			words = append(words, line[i:i+1])
		}
		start = i + 1
	}
	return words
}

func (sh *cmd) expand(line string) string {
	parts := strings.Split(line, "%")
	var expanded strings.Builder
	expanded.WriteString(parts[0])
	for i := 1; i < len(parts); i++ {
		if i+1 == len(parts) || parts[i] == "" || strings.ContainsAny(parts[i], ` \"`) {
			expanded.WriteString(word.Unknown + parts[i][min(1, len(parts[i])):]) // %1, or the variable of a loop
			continue
		}
		text, ok := sh.variables[strings.ToLower(parts[i])]
		if !ok || expanded.Len() > maxValue {
			text = environment(parts[i])
		}
		i++
		expanded.WriteString(text + parts[i])
	}
	sh.World().Spend(expanded.Len() >> 6)
	return expanded.String()
}

func (sh *cmd) command(line string) {
	line = strings.TrimLeft(line, " \t@()")
	if strings.HasPrefix(line, ":") || strings.HasPrefix(strings.ToLower(line), "rem ") {
		return
	}
	all := splitWords(sh.expand(strings.TrimRight(line, " \r)")))
	var words, targets []string
	for i := 0; i < len(all); i++ {
		if !tool.In(all[i], "< > >>") || i+1 == len(all) {
			words = append(words, all[i])
		} else if i++; all[i-1] == "<" {
			sh.echoed = sh.Content(file(sh.Call, all[i])).Text()
		} else if !strings.HasPrefix(all[i], "&") {
			targets = append(targets, all[i-1], all[i])
		}
	}
	printed := word.Unknown
	if words = commandAfterKeywords(words); len(words) > 0 {
		printed = sh.builtin(words)
	}
	for pair := range slices.Chunk(targets, 2) {
		write(sh.Call, redirection(pair[0]), pair[1], printed)
	}
}

func redirection(operator string) tool.Op {
	if strings.HasSuffix(operator, ">>") {
		return tool.Append
	}
	return tool.Write
}

// commandAfterKeywords passes over the if, for, call and start that lead to a command.
func commandAfterKeywords(words []string) []string {
	for len(words) > 0 {
		words[0] = strings.TrimLeft(words[0], "(@")
		skip := 1
		switch strings.ToLower(words[0]) {
		case "", "call", "else":
		case "for":
			if skip = slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, "do") }) + 1; skip == 0 {
				return nil
			}
		case "if":
			for skip < len(words) && tool.In(strings.ToLower(words[skip]), "/i not exist defined errorlevel") {
				skip++
			}
			if skip++; skip < len(words) && tool.In(strings.ToLower(words[skip]), "== equ neq lss leq gtr geq") {
				skip += 2
			}
		case "start":
			for skip < len(words) && (words[skip] == "" || words[skip][0] == '/' || strings.Contains(words[skip], " ") && !hasDrive(words[skip])) {
				skip++
			}
		default:
			return words
		}
		words = words[min(skip, len(words)):]
	}
	return nil
}

// builtin judges a command, and returns what it prints.
func (sh *cmd) builtin(words []string) string {
	// A switch needs no space before it: rd/s/q.
	if name, attached, ok := strings.Cut(words[0], "/"); ok && len(name) > 1 && !hasDrive(name) && len(attached) < 8 {
		words = append([]string{name, "/" + attached}, words[1:]...)
	}
	c, args := sh.Call, readSwitches(words[1:])
	switch strings.ToLower(words[0]) {
	case "echo", "echo.":
		text := strings.Join(words[1:], " ")
		sh.echoed = sh.echoed[max(0, len(sh.echoed)-maxValue):] + text + "\n"
		return text
	case "set":
		name, text, _ := strings.Cut(strings.Join(args.Operands, " "), "=")
		if args.Has("p a") || len(text) > maxValue {
			text = word.Unknown
		}
		sh.variables[strings.ToLower(name)] = text
		setenv(c, name, text)
	case "cd", "chdir", "pushd":
		if len(args.Operands) > 0 {
			c.Chdir(file(c, strings.Join(args.Operands, " ")))
		}
	case "del", "erase":
		for _, name := range args.Operands {
			touch(c, tool.Delete, args.Has("s") || c.Stat(file(c, name)) == tool.Folder, name)
		}
	case "rd", "rmdir":
		touch(c, tool.Delete, args.Has("s"), args.Operands...)
	case "type", "more":
		touch(c, tool.Read, false, args.Operands...)
		sh.echoed = word.Unknown
	case "copy":
		transfer(c, tool.Read, false, args.Operand(0), destination(args))
	case "move":
		transfer(c, tool.Move, true, args.Operand(0), destination(args))
	case "ren", "rename":
		rename(c, args.Operand(0), args.Operand(1))
	case "md", "mkdir":
		touch(c, tool.Create, false, args.Operands...)
	case "mklink":
		touch(c, tool.Write, false, args.Operand(0))
	case "dir", "find", "where", "help", "title", "pause", "goto", "exit", "timeout", "time", "date":
	default:
		c.Emit(start(c, words, sh.echoed))
		sh.echoed = word.Unknown
	}
	return word.Unknown
}

func destination(args tool.Args) string {
	if len(args.Operands) < 2 {
		return "."
	}
	return args.Operand(-1)
}

// setenv shows a change of the environment to the checks that every command goes through.
func setenv(c *tool.Call, name, text string) {
	child := c.Child("true")
	child.Setenv(strings.ToUpper(name), text)
	c.World().Invoke(child)
}
