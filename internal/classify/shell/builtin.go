package shell

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/word"
)

// builtin runs the commands that act on the shell itself, and reports whether c is one.
// Those that are programs too, such as echo and kill, are left to the catalogue.
func (s *Shell) builtin(c command) (result outcome, ok bool) {
	args := c.args()
	switch name := c.words[0]; name {
	case ":", "true":
		result.status = yes
	case "false":
		result.status = no
	case "test", "[":
		if result.status = s.testCommand(c); name == "[" && len(args) > 0 {
			args = args[:len(args)-1]
		}
		result.implies = s.absence(args)
	case "cd", "chdir", "pushd", "popd":
		result.status = s.changeFolder(c)
	case "exit", "logout", "return", "break", "continue":
		result = s.leave(name, args)
	case "eval":
		result = s.nested(strings.Join(skipDashes(args), " "))
	case "source", ".":
		result = s.sourceFile(skipDashes(args))
	case "exec":
		result = s.exec(c)
	case "command", "builtin", "noglob", "nocorrect", "coproc", "-":
		result = s.bypass(c)
	case "declare", "typeset", "local", "export", "readonly":
		d := declarer{Shell: s, command: name}
		for _, arg := range args {
			d.word(arg)
		}
	case "unset":
		s.unsetCommand(args)
	case "set":
		s.setCommand(args)
	case "shift":
		s.shift(args)
	case "read":
		result.status = s.readCommand(args)
	case "mapfile", "readarray":
		s.mapfile(args)
	case "getopts":
		result.status = s.getopts(args)
	case "printf":
		return result, s.printfToVariable(c)
	case "let":
		for _, arg := range args {
			s.subscripts(word.Plain(arg))
			s.set(arg[:strings.IndexAny(arg+"=", "=+-*/")], scalar(word.Unknown, nil))
		}
	case "type", "whence":
		s.locate(c)
	default:
		return result, s.setting(name, args)
	}
	return result, true
}

// setting runs the builtins that only change how later text is read.
func (s *Shell) setting(name string, args []string) bool {
	switch name {
	case "trap":
		if args = skipDashes(args); len(args) > 1 && !strings.HasPrefix(args[0], "-") {
			s.trap(args[0], len(args) > 2 || args[1] != "EXIT" && args[1] != "0")
		}
	case "alias":
		for _, arg := range args {
			if alias, text, ok := strings.Cut(arg, "="); ok {
				s.put(aliasPrefix+alias, scalar(text, nil))
			}
		}
	case "unalias":
		for _, alias := range args {
			s.put(aliasPrefix+alias, unsetValue())
		}
	case "hash":
		if len(args) > 2 && args[0] == "-p" {
			s.put(hashPrefix+args[2], scalar(args[1], nil))
		}
	case "shopt":
		for _, key := range [...]string{lastPipeKey, noCaseKey} {
			if slices.Contains(args, key[1:]) {
				s.put(key, unsetValue())
			}
		}
	case "bind":
		if len(args) > 1 && args[0] == "-x" {
			_, text, _ := strings.Cut(args[1], ":")
			s.someday(func() { s.nested(strings.Trim(text, `" `)) })
		}
	case "repeat":
		if s.dialect != Zsh || len(args) < 2 {
			return false
		}
		s.perhaps(func() outcome { return s.dispatch(command{fields: fields{words: args[1:]}}) })
	case "wait", "jobs", "fg", "bg", "disown", "umask", "ulimit", "times", "dirs", "help", "complete", "compopt",
		"compgen", "history", "enable", "caller", "setopt", "unsetopt", "emulate":
		s.print(unknownText())
	default:
		return false
	}
	return true
}

func skipDashes(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}

// options splits a builtin's leading options from its operands. Those in valued take a value.
func options(args []string, valued string) (given map[byte]string, operands []string) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		cluster := args[0][1:]
		if args = args[1:]; cluster == "-" {
			break
		}
		if given == nil {
			given = map[byte]string{}
		}
		for i := range len(cluster) {
			if strings.IndexByte(valued, cluster[i]) < 0 {
				given[cluster[i]] = "on"
				continue
			}
			if given[cluster[i]] = cluster[i+1:]; i == len(cluster)-1 && len(args) > 0 {
				given[cluster[i]], args = args[0], args[1:]
			}
			break
		}
	}
	return given, args
}

func (s *Shell) exec(c command) outcome {
	given, argv := options(c.args(), "a")
	if len(argv) == 0 {
		return outcome{}
	}
	c.words = argv
	if name := given['a']; name != "" {
		// A program with many names, such as busybox, goes by this one.
		s.program(command{fields: fields{words: slices.Concat([]string{strings.TrimPrefix(name, "-")}, argv[1:])}})
	}
	if given['c'] != "" {
		c.words = slices.Concat([]string{"env", "-i"}, argv)
	}
	s.program(c)
	s.escapes++
	return outcome{jump: exitJump}
}

// bypass is `command` and its kin, which run a command without looking for a function.
func (s *Shell) bypass(c command) outcome {
	s.ctx.Descend()
	defer s.ctx.Ascend()
	given, argv := options(c.args(), "")
	if given['v'] != "" || given['V'] != "" {
		s.locate(c)
		return outcome{}
	}
	c.words = argv
	if len(argv) > 0 && s.dialect == Zsh {
		s.perhaps(func() outcome { return s.dispatch(c) })
	}
	return s.builtinOrProgram(c)
}

// locate prints where a command is, for `command -v` and `type`.
func (s *Shell) locate(c command) {
	given, names := options(c.args(), "")
	if given['v'] == "" && given['p'] == "" && given['P'] == "" {
		s.print(unknownText())
	} else if s.stdout != nil {
		c.words = slices.Concat([]string{"which"}, names)
		s.program(c)
	}
}

func (s *Shell) sourceFile(args []string) outcome {
	if len(args) == 0 {
		return outcome{}
	}
	at := s.at(args[0])
	if !strings.Contains(args[0], "/") {
		if found := s.ctx.World.Which(s.invocation(nil, nil), args[0]); found != "" {
			at.Path = found
		}
	}
	text, ok := s.ctx.World.Script(at)
	if args[0] == "/dev/stdin" || args[0] == "/dev/fd/0" {
		text, ok = s.stdin.rest().Text(), true
	}
	if !ok || word.HasHole(text) {
		s.murky = true
	}
	if at.Path = path.Clean(at.Path); !ok || s.expanding[at.Path] {
		return outcome{}
	}
	defer s.enter(at.Path)()
	if len(args) > 1 {
		defer s.put(paramsKey, s.get(paramsKey))
		s.put(paramsKey, array(args[1:], nil))
	}
	program := Program{Text: text, File: at.Path}
	if s.ctx.rereads(program, args[1:]) && s.ctx.frugal() {
		return outcome{}
	}
	return outcome{jump: s.landing(returnJump, func() outcome {
		result, _ := s.read(program)
		return result
	}).jump}
}
