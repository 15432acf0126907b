package windows

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	maxDepth  = 64
	maxValues = 64
)

func runPowerShell(c *tool.Call) {
	text, args := "", c.Operands
	for ; len(args) > 0 && text == ""; args = args[1:] {
		option := strings.ToLower(strings.TrimLeft(args[0], "-/"))
		rest := append(slices.Clip(args[1:]), "")
		switch {
		case strings.HasSuffix(option, ".ps1"):
			text = script(c, args[0]) + "\n"
		case option == "" || args[0][0] != '-' && (args[0][0] != '/' || strings.Contains(option, "/")):
			text = strings.Join(args, " ") + script(c, args[0])
		case abbreviates(option, "command commandwithargs cwa"):
			text = strings.Join(rest, " ")
		case abbreviates(option, "file") && rest[0] != "-":
			text = script(c, rest[0]) + "\n"
		case abbreviates(option, "encodedcommand ec"):
			text = word.Decoded
			if encoded, err := base64.StdEncoding.DecodeString(rest[0]); err == nil {
				text = fromUTF16(encoded)
			}
		case abbreviates(option, "help ?"), len(args) == 1 && abbreviates(option, "version"):
			return
		case len(args) > 1 && option != "i" && abbreviates(option, `executionpolicy ep windowstyle workingdirectory wd inputformat if outputformat of
			configurationname configurationfile psconsolefile settingsfile custompipename encodedarguments ea version`):
			args = args[1:]
		}
	}
	if trimmed := strings.TrimSpace(text); text == "" || trimmed == "-" {
		text = c.Stdin.Text()
	}
	c.Invocation = c.Child(c.Argv...)
	c.World().Spend(len(text) >> 3)
	ps := powerShell{Call: c, src: word.Plain(text), variables: map[string][]string{"home": {c.Home()}, "null": {"$null"}, "false": {"false"}}}
	ps.block(0)
}

// abbreviates reports whether given is the start of one of the names.
func abbreviates(given, names string) bool { return fullName(given, names) != "" }

func fullName(given, names string) string {
	if tool.In(given, names) {
		return given
	}
	for name := range strings.FieldsSeq(names) {
		if given != "" && strings.HasPrefix(name, given) {
			return name
		}
	}
	return ""
}

// powerShell reads a script and judges it as it goes.
type powerShell struct {
	*tool.Call
	src       string
	at, depth int
	// skipping says that the text is only being passed over, to find where a script block ends.
	skipping  bool
	variables map[string][]string
	// classes are the WMI classes that have been named, in lower case.
	classes string
}

// element is one word of a command. A list has several values.
type element struct {
	values []string
	bare   bool // it starts with no quote, bracket or variable
	// variable is the name, if that is all there is.
	variable string
	// from and to bound the text of a script block.
	from, to int
}

func (e element) text() string { return strings.Join(e.values, " ") }

func (ps *powerShell) skip(prefix string) bool {
	found := strings.HasPrefix(ps.src[ps.at:], prefix)
	if found {
		ps.at += len(prefix)
	}
	return found
}

func (ps *powerShell) skipTo(marker string) string {
	passed, _, _ := strings.Cut(ps.src[ps.at:], marker)
	ps.at += len(passed)
	return passed
}

// block reads statements up to closer, and returns what they give.
func (ps *powerShell) block(closer byte) (output []string) {
	if ps.depth++; ps.depth > maxDepth {
		ps.Does(action.GuardLimit, "holds PowerShell code that is nested too deeply to judge")
		ps.at = len(ps.src)
	}
	var command []element
	var piped []string
	target := ""
	for done := false; !done; {
		c := closer
		if ps.at < len(ps.src) {
			c = ps.src[ps.at]
		}
		switch {
		case c != closer && strings.IndexByte(" \t\r)}", c) >= 0:
			ps.at++
		case ps.skip("`\n") || ps.skip("`\r\n") || len(command) == 0 && len(piped) > 0 && ps.skip("\n"):
		case ps.skip("<#"):
			ps.skipTo("#>")
			ps.skip("#>")
		case c == '#':
			ps.skipTo("\n")
		case len(command) == 1 && (ps.skip("=") || ps.skip("+=") || command[0].variable != "" && ps.skip("in ")):
			// A key of a hash table is kept under its name, for a command that is given the table.
			target, command = cmp.Or(command[0].variable, "@"+strings.ToLower(command[0].text())), nil
		case c == closer || strings.IndexByte("\n;|", c) >= 0 || ps.skip("&&"):
			done, ps.at = c == closer, min(ps.at+1, len(ps.src))
			if c == '&' {
				ps.at--
			}
			if !ps.skipping && len(command) > 0 {
				piped = ps.command(command, piped)
			}
			if command = nil; c == '|' && !ps.skip("|") {
				continue
			}
			if target != "" {
				ps.assign(target, piped)
			} else if len(output) < maxValues {
				output = append(output, piped...)
			}
			piped, target = nil, ""
		default:
			command = append(command, ps.element())
		}
	}
	ps.depth--
	return output
}

func (ps *powerShell) assign(variable string, values []string) {
	if ps.skipping {
		return
	}
	ps.variables[variable] = values[:min(len(values), maxValues)]
	if name, ok := strings.CutPrefix(variable, "env:"); ok {
		setenv(ps.Call, name, strings.Join(values, " "))
	}
}

// element reads one word, or a list of them with commas between.
func (ps *powerShell) element() element {
	start := ps.at
	if ps.skip("{") || ps.skip("@{") {
		from, skipping := ps.at, ps.skipping
		ps.skipping = true
		ps.block('}')
		ps.skipping = skipping
		return element{values: []string{ps.src[from:max(from, ps.at-1)]}, from: from, to: ps.at}
	}
	for _, operator := range [...]string{"2>&1", "*>&1", "&", ">>", ">", "2>>", "2>", "*>>", "*>"} {
		if ps.skip(operator) {
			return element{values: []string{operator}, bare: true}
		}
	}
	e := element{bare: strings.IndexByte(`'"($@[`, ps.src[start]) < 0}
	for more := true; more; more = ps.skip(",") || ps.skip(" ,") {
		for ps.skip(" ") {
		}
		if values := ps.word(); len(e.values) < maxValues {
			e.values = append(e.values, values...)
		}
	}
	ps.at = max(ps.at, start+1)
	if spelled := strings.ToLower(ps.src[start:ps.at]); strings.Contains(spelled, "$") {
		e.variable = strings.Trim(spelled[strings.IndexByte(spelled, '$'):], "${}")
	}
	return e
}

func (ps *powerShell) word() []string {
	var text []byte
	var whole []string // the value of the only part so far, which may be a list
	add := func(values ...string) {
		if len(values) == 0 {
			values = []string{word.Unknown}
		}
		if whole = nil; len(text) == 0 {
			whole = values
		}
		text = append(text, bounded(strings.Join(values, " "), len(text))...)
	}
	for start := ps.at; ps.at < len(ps.src); {
		c := ps.src[ps.at]
		if strings.IndexByte(" \t\r\n;|,){}>&", c) >= 0 || c == '=' && ps.at > start && ps.src[start] != '-' && ps.src[start] != '/' {
			break
		}
		switch {
		case ps.skip("@'\n") || ps.skip("@'\r\n"):
			add(ps.skipTo("\n'@"))
			ps.skip("\n'@")
		case ps.skip("@\"\n") || ps.skip("@\"\r\n"):
			add(ps.expandable("\n\"@"))
		case ps.skip("'"):
			add(ps.skipTo("'"))
			ps.skip("'")
		case ps.skip(`"`):
			add(ps.expandable(`"`))
		case ps.skip("(") || ps.skip("@(") || ps.skip("$("):
			values := ps.block(')')
			if callee := string(text); callee != "" && !ps.skipping {
				values, text = ps.method(callee, values), nil
			}
			add(values...)
		case c == '+' && strings.IndexByte(`'"($`, ps.src[start]) >= 0:
			ps.at++
		case c == '$':
			add(ps.variable()...)
		default:
			if ps.skip("`"); ps.at < len(ps.src) {
				text, whole = append(text, ps.src[ps.at]), nil
				ps.at++
			}
		}
	}
	if whole != nil {
		return whole
	}
	return []string{string(text)}
}

// bounded returns text, or a hole if it would make a value too long.
func bounded(text string, before int) string {
	if before+len(text) > maxValue {
		return word.Unknown
	}
	return text
}

func (ps *powerShell) expandable(closer string) string {
	var text []byte
	for ps.at < len(ps.src) && !ps.skip(closer) {
		switch {
		case ps.skip("$("):
			text = append(text, bounded(strings.Join(ps.block(')'), " "), len(text))...)
		case ps.src[ps.at] == '$':
			text = append(text, bounded(strings.Join(ps.variable(), " "), len(text))...)
		case ps.skip("`n"):
			text = append(text, '\n')
		default:
			if ps.skip("`"); ps.at < len(ps.src) {
				text = append(text, ps.src[ps.at])
				ps.at++
			}
		}
	}
	return string(text)
}

func (ps *powerShell) variable() []string {
	ps.at++
	braced := ps.skip("{")
	rest := ps.src[ps.at:]
	name := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"))]
	ps.at += len(name)
	if name = strings.ToLower(name); braced {
		ps.skipTo("}")
		ps.skip("}")
	}
	if values := ps.variables[strings.TrimPrefix(name, "using:")]; len(values) > 0 {
		ps.World().Spend(len(values) + len(values[0])>>8)
		return values
	}
	if name, ok := strings.CutPrefix(name, "env:"); ok {
		return []string{environment(name)}
	}
	return []string{word.Unknown}
}

// runBlock judges a script block that has been passed over.
func (ps *powerShell) runBlock(e element) []string {
	at := ps.at
	ps.World().Spend((e.to - e.from) >> 3)
	ps.at = e.from
	output := ps.block('}')
	ps.at = at
	return output
}
