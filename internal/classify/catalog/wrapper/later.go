package wrapper

import (
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// laterTools run a command at another time, or in another terminal.
var laterTools = []tool.Tool{
	{Names: "at batch", Options: "f= q= t=", Safe: "l r d c V", Run: func(c *tool.Call) {
		if file := c.Value("f"); file != "" {
			c.Run(detached(c.Child("sh", file)))
		} else {
			c.Exec("sh")
		}
	}},
	{Names: "crontab", Options: "u=", Safe: "r e T n", Run: crontab},
	{Names: "tmux byobu", Options: "L= S= f= c= T=", Style: tool.InOrder, Run: tmux},
	{Names: "screen", Style: tool.Raw, Run: screen},
	{Names: "xterm uxterm konsole gnome-terminal alacritty kitty x-terminal-emulator", Style: tool.Raw, Run: func(c *tool.Call) {
		for i, arg := range c.Operands {
			if tool.In(arg, "-e -x -- --command") {
				runWords(c, c.From(i+1), "")
				return
			}
		}
	}},
}

func crontab(c *tool.Call) {
	if c.Has("l") {
		return
	}
	c.ActsAs(c.Value("u"))
	table := c.Stdin
	if file := c.Operand(0); file != "" {
		table = c.Content(file)
	}
	for line := range strings.Lines(word.Plain(table.Text())) {
		line = strings.TrimSpace(line)
		schedule := 5
		if strings.HasPrefix(line, "@") {
			schedule = 1
		} else if line == "" || !strings.ContainsAny(line[:1], "0123456789*") {
			continue
		}
		for range schedule {
			line = strings.TrimLeft(line[strings.IndexAny(line+" ", " \t"):], " \t")
		}
		child := detached(c.Sh(strings.ReplaceAll(line, `\%`, "%")))
		child.Dir = c.Home()
		c.Run(child)
	}
}

// runWords runs one word as shell text, and several as a command.
func runWords(c *tool.Call, words []string, dir string) {
	child := c.Child(words...)
	if len(words) == 1 {
		child = c.Sh(words[0])
	}
	if dir != "" {
		child.Chdir(dir)
	}
	c.Run(detached(child))
}

// typed judges keystrokes that are sent to a terminal whose folder and program are not known.
func typed(c *tool.Call, text string) {
	child := c.Sh(text)
	child.Stdin = shell.Text(word.Unknown)
	c.Run(child)
}

func tmux(c *tool.Call) {
	if text, ok := c.Lookup("c"); ok {
		c.Run(c.Sh(text))
	}
	var command []string
	for _, arg := range append(c.Operands[:len(c.Operands):len(c.Operands)], ";") {
		last, ends := strings.CutSuffix(arg, ";")
		if last != "" {
			command = append(command, last)
		}
		if ends && len(command) > 0 {
			tmuxCommand(c, command[0], command[1:])
			command = nil
		}
	}
}

func tmuxCommand(c *tool.Call, name string, words []string) {
	is := func(full, short string) bool { return name == short || len(name) > 4 && strings.HasPrefix(full, name) }
	switch {
	case is("send-keys", "send"):
		args := tool.Parse("t= N= c=", tool.InOrder, words)
		if !args.Has("X") {
			typed(c, keystrokes(args.Operands, args.Has("l")))
		}
	case is("set-buffer", "setb"):
		typed(c, tool.Parse("b= n= t=", tool.InOrder, words).Operand(0))
	case is("new-session", "new"), is("new-window", "neww"), is("split-window", "splitw"), is("respawn-pane", "respawnp"),
		is("respawn-window", "respawnw"), is("display-popup", "popup"):
		args := tool.Parse("c= e= F= f= n= s= t= x= y= l= p= w= T=", tool.InOrder, words)
		runWords(c, args.Operands, args.Value("c"))
	case is("run-shell", "run"), is("if-shell", "if"), is("pipe-pane", "pipep"):
		args := tool.Parse("t= d= c=", tool.InOrder, words)
		runWords(c, args.Operands[:min(1, len(args.Operands))], "")
	case is("set-environment", "setenv"):
		if args := tool.Parse("t=", tool.InOrder, words); len(args.Operands) > 1 {
			c.Exec("env", args.Operand(0)+"="+args.Operand(1), "true")
		}
	}
}

// keystrokes returns the text that tmux types for these key names.
func keystrokes(keys []string, literal bool) string {
	var text strings.Builder
	for _, key := range keys {
		switch lower := strings.ToLower(key); {
		case literal:
			text.WriteString(key)
		case tool.In(lower, "enter kpenter c-m c-j ^m ^j c-c c-u c-d escape"):
			text.WriteByte('\n')
		case lower == "space" || lower == "tab":
			text.WriteByte(' ')
		default:
			text.WriteString(key)
		}
	}
	return strings.ReplaceAll(text.String(), "\r", "\n")
}

func screen(c *tool.Call) {
	args := c.Operands
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option := args[0]
		if args = args[1:]; attaches(option, args) && !slices.Contains(c.Operands, "-X") && !slices.Contains(c.Operands, "-m") {
			return
		}
		if len(args) > 0 && (strings.ContainsAny(option[len(option)-1:], "SpctehTrx") || option == "-Logfile") {
			args = args[1:]
		}
		if option == "-X" {
			if len(args) > 1 && args[0] == "stuff" {
				typed(c, strings.NewReplacer("^M", "\n", "^J", "\n", "\r", "\n").Replace(shell.Escapes(args[1], false)))
			} else if len(args) > 1 && tool.In(args[0], "screen exec") {
				c.Run(detached(c.Child(args[1:]...)))
			}
			return
		}
	}
	c.Run(detached(c.Child(args...)))
}

// attaches reports whether an option of screen's makes the operand the name of a session.
func attaches(option string, rest []string) bool {
	return tool.In(option, "-ls -list -wipe -r -x -v -dr") || tool.In(option, "-d -D -R -RR -DR") && len(rest) == 1 && !strings.HasPrefix(rest[0], "/")
}
