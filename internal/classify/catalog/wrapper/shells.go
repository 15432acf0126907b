package wrapper

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

var shellTools = []tool.Tool{
	// Shells of other grammars are read as bash too, since their simple commands look the same.
	{Names: "sh bash# rbash dash ash hush ksh# mksh lksh pdksh oksh posh yash osh zsh# csh tcsh fish -sh -bash -zsh", Style: tool.Raw, Run: runShell},
	{Names: "busybox toybox coreutils", Style: tool.InOrder, Run: runOperands},
}

// shellCall is a shell's command line, which no getopt reads: + turns an option
// off, and -c is a flag that makes the first operand the text.
type shellCall struct {
	letters  string
	operands []string
	startup  []string // files read first
	exits    bool     // it only prints something
}

func readShellCall(args []string) (call shellCall) {
	for len(args) > 0 {
		arg := args[0]
		if len(arg) == 0 || arg[0] != '-' && arg[0] != '+' {
			break
		}
		args = args[1:]
		name, value, attached := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case arg == "--" || arg == "-":
			call.operands = args
			return call
		case tool.In(name, "rcfile init-file") && len(args) > 0:
			call.startup, args = append(call.startup, args[0]), args[1:]
		case name == "command" && attached:
			call.letters, args = call.letters+"c", slices.Concat([]string{value}, args)
		case name == "command" || name == "login":
			call.letters += name[:1]
		case strings.HasPrefix(arg, "--"):
			call.exits = call.exits || tool.In(name, "help version pretty-print dump-strings dump-po-strings")
		default:
			values := min(len(args), strings.Count(arg, "o")+strings.Count(arg, "O"))
			if slices.Contains(args[:values], "noexec") {
				arg += "n"
			}
			if args = args[values:]; arg[0] == '-' {
				call.letters += arg[1:]
			} else if strings.Contains(arg, "c") {
				call.letters += "c"
			} else if strings.Contains(arg, "n") {
				call.letters = strings.ReplaceAll(call.letters, "n", "")
			}
		}
	}
	call.operands = args
	return call
}

func (call shellCall) has(letter string) bool { return strings.Contains(call.letters, letter) }

func runShell(c *tool.Call) {
	call := readShellCall(c.Operands)
	if call.exits || call.has("n") && !call.has("i") {
		return
	}
	dialect := shell.Bash
	if strings.Contains(c.Name, "zsh") {
		dialect = shell.Zsh
	}
	fromStdin := !call.has("c") && (call.has("s") || len(call.operands) == 0)
	args := call.operands
	switch {
	case fromStdin:
		args = slices.Concat([]string{c.Name}, args)
	case call.has("c") && len(args) == 0:
		return
	case call.has("c") && len(args) == 1:
		args = []string{c.Name}
	case call.has("c"):
		args = args[1:]
	default:
		fromStdin = tool.In(args[0], "/dev/stdin /dev/fd/0 /proc/self/fd/0")
	}
	inv := c.Child()
	if fromStdin && !c.Stdin.Inherited {
		inv.Stdin = shell.Text(word.Unknown)
	}
	sh := c.World().NewShell(inv, dialect, args)
	if sh == nil {
		return
	}
	if call.has("l") || call.has("i") {
		sh.Unsettle()
	}
	for _, file := range append(call.startup, c.Env.Get("BASH_ENV")) {
		if text, ok := script(c, file); ok {
			sh.Run(shell.Program{Text: text, File: c.Resolve(file), Partial: true})
		}
	}
	switch {
	case fromStdin:
		readStdin(c, sh, call.has("i"))
	case call.has("c"):
		c.Emit(sh.Run(shell.Program{Text: word.Plain(call.operands[0])}))
	default:
		if text, ok := script(c, args[0]); ok {
			c.Emit(sh.Run(shell.Program{Text: text, File: c.Resolve(args[0])}))
		} else if word.Known(args[0]) && strings.HasPrefix(c.Resolve(args[0]), "/usr/") {
			c.Exec(args...) // a system script, judged by its name
		} else {
			c.Touch(tool.Mention, args[1:]...)
		}
	}
}

func script(c *tool.Call, name string) (string, bool) {
	if name == "" {
		return "", false
	}
	return c.World().Script(c.At(name))
}

func readStdin(c *tool.Call, sh *shell.Shell, interactive bool) {
	if c.Socket {
		c.Advise(action.ExecSocketShell, "attaches a shell to a network connection", "log in with ssh")
	}
	// Commands that cannot be seen, with their output sent on, may be a loop through a pipe and a socket.
	if c.Captured && !c.Stdin.Inherited && (interactive || word.Opaque(strings.TrimSpace(c.Stdin.Text()))) {
		c.Emit(shell.Text(word.Unknown, shell.Source{Shell: true}))
	}
	typed := c.Stdin.Inherited
	c.Interpret(tool.Shell, func(text string) {
		program := shell.Program{Text: word.Plain(text), Submitted: typed, Partial: typed}
		if c.Stdin.Opened != nil {
			program.File = c.Stdin.Opened.Path
		}
		if typed && c.Host.Local() {
			c.World().Resumes(sh)
		}
		if output := sh.Run(program); !typed {
			c.Emit(output)
		}
	})
}
