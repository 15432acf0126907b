package foreign

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/word"
)

// concat joins strings, or appends to a list.
func (p *program) concat(separator string, parts ...value) value {
	if len(parts) > 0 && parts[0].kind == list {
		items := parts[0].items
		return listOf(flatten(slices.Clone(items[:min(len(items), maxItems)]), parts[1:], 1)...)
	}
	return p.each(parts, func(parts []value) value {
		var joined strings.Builder
		for i, part := range parts {
			if i > 0 {
				joined.WriteString(separator)
			}
			if text := part.String(); len(parts) == 1 || joined.Len()+len(text) <= maxLength {
				joined.WriteString(text)
			} else {
				joined.WriteString(word.Unknown)
			}
		}
		p.World().Spend(joined.Len() >> 12)
		if word.Opaque(joined.String()) {
			return value{text: joined.String()[:len(word.Unknown)]}
		}
		return str(joined.String())
	})
}

// joinPath joins as most languages do, where a later absolute part is simply added.
func joinPath(p *program, c call) value {
	joined := p.concat("/", flatten(nil, c.args, 1)...)
	if joined.isText() && c.kind == pathObject {
		joined.kind = pathObject
	}
	return joined
}

// resolvePath joins as Python does, where an absolute part starts afresh.
func resolvePath(p *program, c call) value {
	for i := len(c.args) - 1; i > 0; i-- {
		if strings.HasPrefix(c.args[i].text, "/") {
			c.args = c.args[i:]
			break
		}
	}
	if joined := joinPath(p, c); joined.kind != unknown || c.kind != pathObject {
		return joined
	}
	return value{kind: pathObject, text: word.Unknown}
}

func home(p *program, c call) value { return value{kind: max(plain, c.kind), text: p.Home()} }

func expandHome(p *program, c call) value {
	v := c.arg(0)
	if v.isText() {
		v.text = p.ExpandHome(v.text)
	}
	if v.isText() && strings.HasPrefix(v.text, "~") {
		v.text = "/home/" + v.text[1:]
	}
	for _, variable := range [...]string{"$HOME", "${HOME}"} {
		v.text = strings.Replace(v.text, variable, p.Home(), 1)
	}
	return v
}

func parent(_ *program, c call) value {
	if v := c.arg(0); word.Known(v.String()) {
		return value{kind: v.kind, text: path.Dir(v.text)}
	}
	return value{}
}

func same(_ *program, c call) value { return c.arg(0) }

func allOf(_ *program, c call) value { return listOf(flatten(nil, c.args, 1)...) }

func glob(p *program, c call) value {
	c.args = slices.DeleteFunc(c.args, func(v value) bool { return v.ref != "" })
	v := expandHome(p, call{args: []value{joinPath(p, c)}})
	if v.text = word.Glob(v.text); word.IsGlob(v.text) {
		return v
	}
	return listOf(v)
}

// split serves shlex.split too, whose quotes a shell will take off in the same way.
func split(_ *program, c call) value {
	v, separator := c.arg(0), c.arg(1)
	switch {
	case !v.isText() || len(v.text) > maxLength:
		return value{}
	case separator.isText() && separator.text != "":
		return strs(strings.Split(v.text, separator.text)...)
	case strings.ContainsAny(v.text, `'"`):
		return v
	}
	return strs(strings.Fields(v.text)...)
}

// join takes a separator and a list in either order.
func join(p *program, c call) value {
	separator, items := c.arg(0), c.from(1)
	if separator.kind == list {
		separator, items = c.arg(1), c.args[:1]
		if len(c.args) == 1 {
			separator = str("")
		}
	}
	if !separator.isText() {
		return value{}
	}
	return p.concat(separator.text, flatten(nil, items, 2)...)
}

func push(p *program, c call) value {
	if target := c.arg(0); target.kind == list {
		p.assign(target, p.concat("", c.args...))
	}
	return value{}
}

func replace(_ *program, c call) value {
	v, old, with := c.arg(0), c.arg(1), c.arg(2).String()
	if !v.isText() || !old.isText() || len(v.text)*len(with) > maxLength {
		return value{}
	}
	return str(strings.ReplaceAll(v.text, old.text, with))
}

// printf fills in %s and its kin.
func printf(p *program, c call) value { return p.fill(c, "%", "sdifxXrqvgeuoc%") }

// format fills in Python's {} and {name}.
func format(p *program, c call) value { return p.fill(c, "{", "}") }

func (p *program) fill(c call, open, closers string) value {
	if !c.arg(0).isText() {
		return value{}
	}
	rest, args := c.arg(0).text, flatten(nil, c.from(1), 1)
	var parts []value
	for next := 0; ; next++ {
		before, after, _ := strings.Cut(rest, open)
		end := strings.IndexAny(after, closers)
		if end < 0 {
			return p.concat("", append(parts, str(rest))...)
		}
		field := after[:end]
		arg, named := c.options.keyed(field)
		switch {
		case after[end] == '%':
			arg, next = str("%"), next-1
		case open == "{" && len(field) == 1 && isDigit(field[0]):
			arg = call{args: args}.arg(int(field[0] - '0'))
		case !named:
			arg = call{args: args}.arg(next)
		}
		parts, rest = append(parts, str(before), arg), after[end+1:]
	}
}
