package foreign

import (
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// contentOf returns a value's text, which may be that of a file or of stdin.
func (p *program) contentOf(v value) string {
	if v.file != "" {
		return p.Content(v.file).Text()
	}
	return v.String()
}

// runCommand is for functions whose first argument is the command, as shell text or as a list.
func runCommand(p *program, c call) value {
	command := c.arg(0)
	if command.kind != list {
		return p.start(c, p.shell(command))
	}
	return p.each(flatten(nil, command.items, 2), func(argv []value) value {
		if len(argv) > 0 && c.option("shell").isTrue() {
			return p.start(c, p.shell(argv[0]))
		}
		return p.start(c, p.base.Child(wordsOf(argv)...))
	})
}

// runWords is for functions that take the words one by one, or shell text if there is only one.
func runWords(p *program, c call) value {
	if c.arg(1).kind == list {
		c.args = c.args[:2] // a callback may follow
	}
	words := flatten(nil, c.args, 2)
	if c.args = []value{listOf(words...)}; len(words) == 1 || c.option("shell").isTrue() {
		c.args[0] = p.concat(" ", words...)
	}
	return runCommand(p, c)
}

// runNamed is for the exec family, in which the word after the program is only its name.
func runNamed(p *program, c call) value {
	words := flatten(nil, c.args, 1)
	if len(words) > 0 && strings.Contains(words[0].ref, "P_") {
		words = words[1:] // os.spawnl's mode
	}
	if len(words) > 1 {
		words = slices.Delete(words, 1, 2)
	}
	c.args = []value{listOf(words...)}
	return runCommand(p, c)
}

// runPipeline is Tcl's exec and Expect's spawn.
func runPipeline(p *program, c call) value {
	words := wordsOf(flatten(nil, c.args, 1))
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		words = words[1:]
	}
	for i, w := range words {
		if !tool.In(w, "| |& > >> < 2> >& &") {
			words[i] = word.Quote(w)
		}
	}
	c.args = []value{str(strings.Join(words, " "))}
	return runCommand(p, c)
}

// runElsewhere is for the libraries that speak ssh.
func runElsewhere(p *program, c call) value {
	return p.start(c, p.shell(c.arg(0)).MoveTo(p.Host.Login("")))
}

func (p *program) shell(command value) *shell.Invocation {
	text := p.contentOf(command)
	if word.Opaque(strings.TrimSpace(text)) {
		p.runsUnknown = true
	} else if command.file == "" {
		text = word.Fill(text, word.Unknown) // a downloaded part is data
	}
	if fields := strings.Fields(text[:min(len(text), maxEmbedded)]); len(fields) > 0 {
		p.noteShell(slices.DeleteFunc(fields, func(field string) bool { return field == "exec" || strings.ContainsAny(field, "<>") }))
	}
	return p.base.Child("sh", "-c", "--", text)
}

// noteShell notices a shell that takes its commands from its stdin.
func (p *program) noteShell(argv []string) {
	if len(argv) > 0 && tool.In(path.Base(argv[0]), "sh bash zsh dash ash ksh cmd cmd.exe powershell powershell.exe") &&
		!slices.ContainsFunc(argv[1:], func(arg string) bool { return !tool.In(arg, "-i -l -p -il -li -s --login") }) {
		p.opensShell = true
	}
}

// start judges a command, with the options that the call gives it.
func (p *program) start(c call, child *shell.Invocation) value {
	if len(child.Argv) == 0 {
		return value{}
	}
	p.noteShell(child.Argv)
	if dir, ok := c.options.keyed("cwd"); ok {
		child.Chdir(dir.String())
	} else if dir, ok := c.options.keyed("chdir"); ok {
		child.Chdir(dir.String())
	}
	for _, pair := range append(slices.Clip(c.option("env").items), c.option(guardVariable)) {
		if pair.key != "" && word.Known(pair.key) {
			child.Setenv(pair.key, pair.String())
		}
	}
	if input, ok := c.options.keyed("input"); ok {
		child.Stdin = shell.Text(p.contentOf(input))
	} else if _, ok := c.options.keyed("stdin"); ok {
		child.Stdin = shell.Text(word.Unknown)
	}
	// A command that is not spelled out may do anything with the places that the program names.
	if !word.Known(strings.Join(child.Argv, "")) {
		p.touchesFiles = true
	}
	p.spawned, child.Captured = child, true
	output := p.World().Invoke(child)
	if p.Captured {
		p.printed = append(p.printed, output)
	}
	result := value{ref: "process"}
	if !slices.ContainsFunc(child.Argv, fetches) {
		return result
	}
	if strings.Contains(output.Text(), word.Download) {
		result.text = word.Download
	}
	return result
}

// fetches spares reading the output of commands that cannot have downloaded it.
func fetches(arg string) bool { return strings.Contains(arg, "curl") || strings.Contains(arg, "wget") }

// send types text at the latest command, such as a shell or an ssh login.
func send(p *program, c call) value {
	text := c.arg(len(c.args) - min(1, len(c.args)))
	if input, ok := c.options.keyed("input"); ok {
		text = input
	}
	if p.spawned != nil && text.isText() {
		child := *p.spawned
		child.Stdin = shell.Text(strings.ReplaceAll(text.text, "\r", "\n") + "\n")
		p.World().Invoke(&child)
	}
	return value{}
}

func evaluate(p *program, c call) value {
	code := p.contentOf(c.arg(0))
	p.touchesFiles = p.touchesFiles || len(c.args) > 0 && word.Opaque(code)
	if p.embedded {
		code = "<?php " + code
	}
	if c.arg(0).kind != list && (len(code) < maxEmbedded || p.first("!"+code)) {
		p.depth += maxDepth / 16
		p.with(code)
		p.depth -= maxDepth / 16
	}
	return value{}
}

func download(*program, call) value { return value{text: word.Download} }

func decode(_ *program, c call) value {
	return decoded(base64.StdEncoding.DecodeString(c.arg(0).String()))
}

func decodeHex(_ *program, c call) value { return decoded(hex.DecodeString(c.arg(0).String())) }

func decoded(text []byte, err error) value {
	if err != nil {
		return value{text: word.Decoded}
	}
	return str(word.Clean(string(text)))
}

func buffer(p *program, c call) value {
	switch c.arg(1).text {
	case "base64":
		return decode(p, c)
	case "hex":
		return decodeHex(p, c)
	}
	return c.arg(0)
}

func connect(p *program, _ call) value {
	p.connects = true
	return value{ref: "socket"}
}

func kill(p *program, c call) value {
	signal, target := c.arg(1), c.arg(0)
	if p.quoteOperators != "" {
		signal, target = target, signal // Perl and Ruby name the signal first
	}
	if target.isText() && signal.text != "0" {
		p.World().Invoke(p.base.Child("kill", "-KILL", "--", target.text))
	}
	return value{}
}

func powerOff(p *program, _ call) value {
	p.Advise(action.PowerOff, "turns the machine off", "leave that to the operator")
	return value{}
}

func restart(p *program, _ call) value {
	p.Advise(action.PowerReboot, "restarts the machine", "")
	return value{}
}

func suspend(p *program, _ call) value {
	p.Advise(action.PowerSuspend, "puts the machine to sleep", "")
	return value{}
}

// rebootCall is reboot(2), whose argument says what to do.
func rebootCall(p *program, c call) value {
	for _, arg := range c.args {
		if tool.In(strings.ToLower(arg.text), "0x1234567 0x01234567 19088743") {
			return restart(p, c)
		}
	}
	return powerOff(p, c)
}

// systemCall knows reboot(2) by the magic number that it must be given.
func systemCall(p *program, c call) value {
	if tool.In(strings.ToLower(c.arg(1).text), "0xfee1dead 4276215469") {
		return rebootCall(p, c)
	}
	return value{}
}

func chdir(p *program, c call) value {
	p.base.Chdir(c.arg(0).String())
	return value{}
}

// member is Python's getattr.
func member(p *program, c call) value {
	if !c.arg(1).isText() {
		return value{}
	}
	return p.member(c.arg(0), c.arg(1).text)
}
