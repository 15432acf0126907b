package foreign

import (
	"strings"

	"wardsh/internal/classify/tool"
)

// function is one that the program defines.
type function struct {
	body       cursor
	parameters []string
	outer      *scope
}

// deferredCall is a call of a function that the program may define further on.
type deferredCall struct {
	function string
	args     []value
}

// definition reads a function's definition, if one starts here.
func (p *program) definition() bool {
	t := p.peek(0)
	arrow := p.arrows && (t.kind == name && p.peek(1).is("=>") || t.opens("(") && p.peek(int(t.close)-p.at+1).is("=>"))
	if !arrow && !t.is("def function sub") {
		return false
	}
	called := ""
	if p.peek(-1).is("= :") {
		called = p.peek(-2).text
	}
	if !arrow {
		for p.at++; p.peek(0).kind == name && !p.peek(-1).is(")") && (p.peek(-1).kind != name) || p.peek(0).is(". *"); p.at++ {
			called = p.peek(0).text
		}
	}
	parameters := p.at
	if p.peek(0).opens("(") {
		p.at = int(p.peek(0).close) + 1
	} else if arrow {
		p.at++
	}
	p.define(called, p.tokens[parameters:p.at], t.indent, p.accept("=>"))
	return true
}

// definesMethod reads JavaScript's "name(parameters) {", which looks like a call.
func (p *program) definesMethod(v value) bool {
	parameters, after := p.at, int(p.peek(0).close)+1
	if !p.arrows || p.peek(-1).kind != name || !p.peek(after-p.at).opens("{") {
		return false
	}
	p.at = after
	p.define(v.variable, p.tokens[parameters:after], 0, false)
	return true
}

// define notes a function and reads its body, with nothing known of its parameters.
func (p *program) define(called string, parameters []token, indent uint16, arrow bool) {
	f := function{outer: p.scope}
	for i, t := range parameters {
		if t.kind == name && (i == 0 || parameters[i-1].kind == bracket || parameters[i-1].is(", * ...")) && !tool.In(t.text, "self cls") {
			if i > 0 && parameters[i-1].is("* ...") {
				t.text = "*" + t.text
			}
			f.parameters = append(f.parameters, t.text)
		}
	}
	// A return type may stand before the brace.
	for ahead := 0; !p.tuples && !arrow && ahead < 8 && !p.peek(ahead).is("; )"); ahead++ {
		if p.peek(ahead).opens("{") {
			p.at += ahead
			break
		}
	}
	f.body = cursor{tokens: p.tokens, at: p.at, end: p.at}
	switch t := p.peek(0); {
	case t.opens("{"):
		f.body.end = int(t.close) + 1
	case arrow || p.tuples:
		for end := &f.body.end; *end < p.end; *end = max(*end, int(p.tokens[*end].close)) + 1 {
			if t := p.tokens[*end]; arrow && t.is("\n , ;") || t.is("\n") && p.peek(*end+1-p.at).indent <= indent ||
				t.is("end") && t.indent <= indent {
				break
			}
		}
	}
	p.World().Spend((f.body.end - p.at) >> 6)
	p.functions[called] = f
	p.enter(f, []value{p.takeElement()})
	p.at, p.lastDefined = f.body.end, called
}

// enter reads a function's body with these arguments.
func (p *program) enter(f function, args []value) {
	outer, scopeOutside, dir := p.cursor, p.scope, p.base.Dir
	p.cursor, p.scope = f.body, &scope{map[string]value{"$_": listOf(args...)}, f.outer}
	c := newCall(nil, args)
	for i, parameter := range f.parameters {
		v, named := c.options.keyed(parameter)
		if rest, ok := strings.CutPrefix(parameter, "*"); ok {
			parameter, v = rest, listOf(c.from(i)...)
		} else if !named {
			v = c.arg(i)
		}
		p.set(parameter, v)
	}
	p.sequence(p.end, "")
	p.cursor, p.scope, p.base.Dir = outer, scopeOutside, dir
}

// followCalls reads functions again with the strings that they were called with,
// for as long as that takes no more than a few times the first reading.
func (p *program) followCalls(budget int) {
	for ; len(p.deferred) > 0; p.deferred = p.deferred[1:] {
		f, ok := p.functions[p.deferred[0].function]
		if size := f.body.end - f.body.at + 1; ok && size <= budget {
			budget -= size
			p.enter(f, p.deferred[0].args)
		}
	}
}

// shift is Perl's way to take the next argument.
func shift(p *program, c call) value {
	from := c.arg(0)
	if len(c.args) == 0 {
		if from = p.lookup("$_"); p.scope.outer == nil {
			from = p.lookup("$ARGV")
		}
	}
	if from.kind != list || len(from.items) == 0 {
		return value{}
	}
	p.set(from.variable, listOf(from.items[1:]...))
	return from.items[0]
}
