package foreign

import (
	"strconv"
	"strings"

	"wardsh/internal/classify/tool"
)

// operand reads a value with the members, subscripts and calls that follow it.
func (p *program) operand() value {
	v, named := p.primary()
	for {
		t := p.peek(0)
		switch {
		case t.opens("(") && !p.words && (named || !t.spaced && !p.juxtaposes) && !p.definesMethod(v):
			v, named = p.call(v, p.group), false
		case named && p.callsBare(v):
			v, named = p.call(v, p.bareArguments), false
		case t.is(p.members) && p.peek(1).kind == name:
			p.at += 2
			v, named = p.member(v, p.peek(-1).text), true
		case t.is(p.members) && p.peek(1).kind == bracket:
			p.at++
		case !t.spaced && (t.opens("[") || t.opens("{") && p.subscripts != "" && !p.embedded && (v.variable != "" || p.peek(-1).is("-> )"))):
			v, named = p.index(v), false
		default:
			return v
		}
	}
}

// primary also reports whether it read a name, which may be a function's.
func (p *program) primary() (v value, named bool) {
	sign := ""
	for !p.peek(0).is(separators) && p.accept("* ... \\ & :: ! not - ~ @ % ++ --") {
		sign = p.peek(-1).text
	}
	if p.definition() {
		return value{ref: p.lastDefined}, false
	}
	switch t := p.peek(0); {
	case t.kind == literal:
		p.at++
		if sign == "-" {
			return str(sign + t.text), false
		}
		return str(t.text), false
	case t.kind == hole:
		if alone := p.peek(-1).kind == nothing || p.peek(-1).is("\n ;"); alone {
			p.RunsUnread(t.text)
		}
		p.at++
		return value{text: t.text}, false
	case t.kind == pattern:
		p.at++
	case t.kind == name, t.is(":") && p.quoteOperators == "%" && p.peek(1).kind == name:
		if p.at++; t.kind != name { // a symbol of Ruby's
			p.at++
			return str(p.peek(-1).text), false
		}
		return p.lookup(t.text), t.text[0] != '$' || !p.juxtaposes && p.peek(0).opens("(")
	case t.opens(`"`):
		return p.interpolated(), false
	case t.kind == bracket:
		items := p.group()
		if len(items) == 1 && items[0].key == "" && (t.text == "(" || p.words) {
			return items[0], false
		}
		return value{kind: list, items: items, ref: t.text}, false
	}
	return value{}, false
}

func (p *program) interpolated() value {
	end, quiet := int(p.peek(0).close), p.quiet
	p.quiet = true
	var parts []value
	for p.at++; p.at < min(end, p.end); {
		start := p.at
		part, _ := p.primary()
		if part.kind == list && part.ref != "(" {
			part = p.concat(" ", flatten(nil, part.items, 1)...)
		}
		parts, p.at = append(parts, part), max(p.at, start+1)
	}
	p.at, p.quiet = end+1, quiet
	whole := p.concat("", parts...)
	if len(parts) == 3 && parts[0].text+parts[2].text == "" && parts[1].kind != list {
		return parts[1]
	}
	return whole
}

func (p *program) member(of value, member string) value {
	switch {
	case tool.In(of.ref, environments) && !p.peek(0).opens("(") && !tool.In(member, "fetch delete"):
		return p.getenv(member)
	case of.kind == list:
		if item, ok := of.keyed(member); ok {
			return item
		}
		fallthrough
	case of.kind != unknown || of.file != "" || of.text != "":
		receiver := "str."
		if of.kind == pathObject || of.kind == choice && of.items[0].kind == pathObject {
			receiver = "Path."
		}
		return value{ref: receiver + member, self: &of}
	}
	// The last two names tell every function that matters.
	v := p.lookup(of.ref[strings.LastIndexByte(of.ref, '.')+1:] + "." + member)
	if of.ref == "" {
		v.variable = ""
	}
	return v
}

func (p *program) index(of value) value {
	bareword := p.peek(0).opens("{") && p.peek(1).kind == name && p.peek(1).text[0] != '$'
	key := p.peek(1).text
	sliced := p.peek(2).is(":") && p.peek(3).is(")")
	if inner := p.group(); !bareword {
		if len(inner) != 1 {
			return value{}
		}
		if key = inner[0].text; sliced {
			key = inner[0].key
		} else if !inner[0].isText() || inner[0].key != "" {
			return value{}
		}
	}
	i, err := strconv.Atoi(key)
	switch {
	case err != nil && (of.kind == list || of.kind == unknown):
		return p.member(of, key)
	case err != nil:
		return value{}
	}
	return p.each([]value{of}, func(of []value) value {
		items := of[0].items
		if at := (i + len(items)) % max(1, len(items)); at >= 0 && i < len(items) && len(items) > 0 {
			if sliced {
				return listOf(items[at:]...)
			}
			return items[at]
		}
		return value{}
	})
}

// callsBare reports whether the name just read is called without brackets.
func (p *program) callsBare(v value) bool {
	next := p.peek(0)
	switch {
	case v.kind != unknown || v.ref == "" || next.opens("(") && !p.words || next.is("= => to"):
		return false
	case v.self != nil:
		return p.bareCalls == everything || tool.In(v.ref, "Path.parent str.text str.content str.body str.stdout")
	case p.bareCalls != everything:
		return tool.In(v.ref, p.bareCalls) || next.opens(`"`) && !next.spaced || next.kind == literal && !p.juxtaposes && !p.stringPrefixes
	case next.is(p.members):
		return false
	}
	fileHandle := v.ref == strings.ToUpper(v.ref)
	return p.find(v.ref) != nil || !fileHandle && p.startsOperand()
}

func (p *program) startsOperand() bool {
	t := p.peek(0)
	if t.kind == bracket {
		return t.text == `"` || t.spaced && (t.text == "[" || p.words) || t.text == "(" && p.juxtaposes
	}
	return t.kind != operator && t.kind != nothing || t.is("- * :") && t.spaced && !p.peek(1).spaced
}

func (p *program) bareArguments() []value {
	if p.bareCalls != everything && !tool.In(p.peek(-1).text, p.bareCalls) {
		if p.peek(0).kind != literal && !p.peek(0).opens(`"`) {
			return nil
		}
		v, _ := p.primary()
		return []value{v}
	}
	outer := p.printing
	p.printing = p.juxtaposes
	var args []value
	for last := -1; p.at > last && (p.startsOperand() || len(args) > 0 && p.accept(",")); {
		last = p.at
		args = append(args, p.expression())
	}
	p.printing = outer
	return args
}
