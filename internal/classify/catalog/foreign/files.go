package foreign

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
	"wardsh/internal/paths"
)

const guardVariable = paths.VarException

// affect reports what a call does to a file.
func (p *program) affect(effect tool.Effect, file string) {
	if file == "" || tool.In(file, "- /dev/stdin /dev/stdout /dev/stderr /dev/null /dev/tty") {
		return
	}
	p.touchesFiles = true
	effect.Location = p.base.At(p.ExpandHome(file))
	if word.Opaque(file) || p.script != "" && !isWide(effect.Path) && p.reportPlace(effect.Location) {
		return
	}
	if effect.Op&(tool.Write|tool.Append|tool.Edit) != 0 && effect.Content.IsZero() {
		effect.Content = p.written(word.Unknown)
	}
	// A plain finding says more than "cannot be shown to be read-only", so it goes first.
	p.Affect(effect)
	if p.script == "" && p.first("@"+effect.Path) {
		p.places = append(p.places, effect.Location)
	}
}

// written returns text as a file's content. Where it is not known, it may be the
// setting of the exception that the program has in it.
func (p *program) written(text string) shell.Stream {
	if p.setsGuard && word.HasHole(text) {
		text += "\n" + guardVariable + "=" + word.Unknown
	}
	return shell.Text(text)
}

// touch applies the builtin's effect to its first argument, and writes the second if that is text.
func touch(p *program, c call) value {
	file := c.arg(0).String()
	if strings.Contains(file, "://") && !strings.HasPrefix(file, "file:") {
		return download(p, c)
	}
	effect := tool.Effect{Op: c.op, Tree: c.tree || c.option("recursive").isTrue()}
	switch {
	case c.op == tool.Chmod:
		effect.Mode = octal(c.arg(1))
	case strings.Contains(c.arg(2).ref, "FILE_APPEND") || strings.HasPrefix(c.option("flag").text+c.option("mode").text, "a"):
		effect.Op = tool.Append
		fallthrough
	case c.op&(tool.Write|tool.Append) != 0:
		effect.Content = p.written(c.arg(1).String())
	}
	if file == "0" || file == "php://stdin" || file == "/dev/stdin" {
		file = "-"
	}
	p.affect(effect, strings.TrimPrefix(file, "file://"))
	if c.op == tool.Read {
		return value{file: file}
	}
	return value{}
}

func octal(mode value) string { return strings.TrimPrefix(mode.String(), "0o") }

// touchAll applies the builtin's effect to every argument. A mode or owner comes first.
func touchAll(p *program, c call) value {
	effect, files := tool.Effect{Op: c.op, Tree: c.tree}, flatten(nil, c.args, 2)
	if c.op == tool.Chmod && len(files) > 0 {
		effect.Mode, files = octal(files[0]), files[1:]
	}
	for _, file := range files {
		p.each([]value{file}, func(file []value) value {
			p.affect(effect, file[0].String())
			return value{}
		})
	}
	return value{}
}

// transfer copies, moves or links its first argument to its second.
func transfer(p *program, c call) value {
	tree := c.tree || c.op == tool.Move || c.option("recursive").isTrue()
	for _, source := range flatten(nil, []value{c.arg(0)}, 1) {
		from, to := source.String(), c.arg(1).String()
		if p.World().Stat(p.base.At(to)) == tool.Folder && !c.tree {
			to += "/" + path.Base(from)
		}
		effect := tool.Effect{Op: tool.Write, Tree: tree, From: p.base.At(from), Content: p.World().Content(p.base.At(from))}
		if c.op == tool.Create {
			effect = tool.Effect{Op: tool.Write, LinkTo: from}
		} else {
			p.affect(tool.Effect{Op: c.op, Tree: tree}, from)
		}
		p.affect(effect, to)
	}
	return value{}
}

// open takes a file and a mode in C's manner, or flags.
func open(p *program, c call) value {
	file, mode := c.arg(0).String(), c.option("mode")
	if len(c.args) > 1 {
		mode = c.args[1]
	}
	if command, ok := strings.CutPrefix(file, "|"); ok {
		return runCommand(p, call{args: []value{str(command)}})
	}
	switch c.op = tool.Read; {
	case !mode.isText() && len(c.args) > 1 && !strings.HasSuffix(mode.ref, "RDONLY") && mode.kind != list && mode.ref != p.lastDefined:
		c.op = tool.Edit
	case strings.HasPrefix(mode.text, "w"):
		c.op = tool.Write
	case strings.HasPrefix(mode.text, "a"):
		c.op = tool.Append
	case strings.HasPrefix(mode.text, "x"):
		c.op = tool.Create
	case strings.Contains(mode.text, "+") || strings.HasPrefix(mode.text, "c"):
		c.op = tool.Edit
	}
	if result := touch(p, call{builtin: c.builtin, args: []value{str(file), str(word.Unknown + "\n")}}); c.op == tool.Read {
		return result
	}
	return value{file: file}
}

// perlOpen takes a handle, and then a mode that may share a string with the file or command.
func perlOpen(p *program, c call) value {
	spec := strings.TrimSpace(c.arg(1).String())
	mode := spec[:len(spec)-len(strings.TrimLeft(spec, "+<>|-&"))]
	target := c.from(2)
	if len(target) == 0 {
		target = []value{str(strings.Trim(spec[len(mode):], " |"))}
	}
	switch {
	case strings.Contains(mode, "&"):
	case strings.Contains(mode, "|") || strings.HasSuffix(spec, "|"):
		runWords(p, call{args: target})
	default:
		modes := [...]string{">", "w", "+>", "w", ">>", "a", "+>>", "a", "+<", "r+"}
		access := "r"
		if i := slices.Index(modes[:], mode); i >= 0 {
			access = modes[i+1]
		}
		p.assign(c.arg(0), open(p, call{args: []value{target[0], str(access)}}))
	}
	return value{}
}

func sysopen(p *program, c call) value { return open(p, call{args: c.from(1)}) }

// write is the method of a handle, a stream or a command's stdin.
func write(p *program, c call) value {
	if file := c.arg(0).file; file != "" && file != "-" {
		p.affect(tool.Effect{Op: tool.Append, Content: p.written(c.arg(1).String())}, file)
	}
	return value{}
}

// tclFile is Tcl's file command.
func tclFile(p *program, c call) value {
	verb := c.arg(0).text
	c.args = slices.DeleteFunc(c.from(1), func(v value) bool {
		c.tree = c.tree || v.text == "-force" && verb == "delete"
		return strings.HasPrefix(v.text, "-")
	})
	switch verb {
	case "delete":
		c.op = tool.Delete
		return touchAll(p, c)
	case "rename":
		c.op = tool.Move
		return transfer(p, c)
	case "copy":
		c.op = tool.Read
		return transfer(p, c)
	case "join":
		return resolvePath(p, c)
	}
	return value{}
}
