package foreign

import (
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// environments are the names under which the languages keep the environment.
const environments = "os.environ process.env Bun.env Deno.env ENV $ENV $_ENV $_SERVER ENVIRON $env"

// scope holds the variables of the program, or of one function.
type scope struct {
	variables map[string]value
	outer     *scope
}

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

func (p *program) lookup(variable string) value {
	v := value{ref: variable}
	for s := p.scope; s != nil; s = s.outer {
		if found, ok := s.variables[variable]; ok {
			v = found
			break
		}
	}
	v.variable = variable
	return v
}

func (p *program) set(variable string, v value) {
	v.key = ""
	p.scope.variables[variable] = v
}

// assign sets a variable, a part of the environment, or each name in a pattern such as {a, b: c}.
func (p *program) assign(target, v value) value {
	switch {
	case target.environment != "" && target.variable == "":
		p.setenv(target.environment, v.String())
	case target.variable != "":
		p.set(target.variable, v)
	case target.kind == list:
		for i, part := range target.items[:min(len(target.items), maxItems)] {
			switch {
			case part.variable == "":
			case target.ref == "{" && part.key != "":
				p.set(part.variable, p.member(v, part.key))
			case target.ref == "{":
				p.set(part.variable, p.member(v, part.variable))
			case v.kind == list:
				p.set(part.variable, call{args: v.items}.arg(i))
			default:
				p.set(part.variable, value{})
			}
		}
	}
	v.variable = ""
	return v
}

// assignment reads what follows the = sign. The target began at start.
func (p *program) assignment(target value, start int) value {
	targets := []value{target}
	for i := start; p.tuples && p.inside == "" && i >= 2 && p.tokens[i-1].is(",") && p.tokens[i-2].kind == name && len(targets) < 16; i -= 2 {
		targets = append([]value{{variable: p.tokens[i-2].text}}, targets...)
	}
	listed := p.tokens[start].opens("(")
	v := p.expression()
	if len(targets) == 1 {
		if listed && target.kind != list && v.kind == list {
			v = call{args: v.items}.arg(0)
		}
		return p.assign(target, v)
	}
	if p.peek(0).is(",") {
		for v = listOf(v); p.accept(","); {
			v.items = append(v.items, p.expression())
		}
	}
	return p.assign(listOf(targets...), v)
}

// statement reads a form that binds names without an = sign, if one starts here.
func (p *program) statement() bool {
	switch t := p.peek(0); {
	case t.kind != operator:
		return false
	case t.is("for foreach"):
		p.at++
		p.loop()
	case t.is("import from") && !p.peek(1).opens("("):
		p.imports()
	case t.is("lambda"), t.is("|") && p.peek(-1).text != ")":
		p.at++
		for p.peek(0).kind == name || p.peek(0).is(",") {
			p.set(p.peek(0).text, p.takeElement())
			p.at++
		}
		p.accept("| :")
	default:
		return false
	}
	return true
}

func (p *program) takeElement() value {
	element := p.element
	p.element = value{}
	return element
}

func (p *program) loop() {
	if t := p.peek(0); t.opens("(") && p.punctuationVariables {
		p.set("$_", listOf(flatten(nil, p.group(), 1)...).element())
		return
	} else if t.opens("(") && (p.peek(2).is("of in") || p.peek(1).kind == bracket) {
		p.at++
	}
	var targets []value
	for p.peek(0).kind == name || p.peek(0).kind == bracket && len(targets) == 0 && !p.embedded && !p.peek(0).opens("(") {
		target, _ := p.primary()
		if targets = append(targets, target); !p.accept(",") {
			break
		}
	}
	if len(targets) == 0 || !p.accept("in of") && !p.peek(0).opens("(") {
		return
	}
	element := listOf(flatten(nil, []value{p.joined()}, 1)...).element()
	for _, target := range targets {
		p.assign(target, value{})
	}
	if len(targets) == 1 || p.longStrings {
		p.assign(targets[len(targets)-1], element)
	}
}

// imports reads Python's and JavaScript's import statements.
func (p *program) imports() {
	type binding struct{ local, original string }
	var bindings []binding
	module, braced := "", false
	for ; p.at < p.end && !p.peek(0).is("\n ;") || braced && p.peek(0).is("\n"); p.at++ {
		switch t, previous := p.peek(0), p.peek(-1); {
		case t.kind == bracket || t.is(")"):
			braced = t.kind == bracket
		case t.kind == literal || t.kind == name && previous.is("from"):
			module = moduleName(t.text)
		case t.kind == name && previous.is(".") && len(bindings) == 0:
			module = t.text
		case t.kind == name && previous.is("as") && len(bindings) > 0:
			bindings[len(bindings)-1].local = t.text
		case t.kind == name && previous.is(".") && len(bindings) > 0:
			bindings[len(bindings)-1] = binding{"", bindings[len(bindings)-1].original + "." + t.text}
		case t.kind == name && (braced || p.stringPrefixes):
			bindings = append(bindings, binding{t.text, t.text})
		case t.kind == name || t.is("*"):
			bindings = append(bindings, binding{t.text, ""})
		}
	}
	for _, b := range bindings {
		switch {
		case b.local == "*":
			p.starImports = append(p.starImports[:min(len(p.starImports), 8)], module)
			clear(p.found)
		case module == "" || b.original == "":
			p.set(b.local, value{ref: module + b.original})
		default:
			p.set(b.local, p.lookup(module+"."+b.original))
		}
	}
}

func moduleName(spelled string) string {
	return strings.TrimSuffix(strings.TrimPrefix(spelled, "node:"), "/promises")
}

func require(_ *program, c call) value { return value{ref: moduleName(c.arg(0).text)} }

// definition reads a function's definition, if one starts here.
func (p *program) definition() bool {
	t, parameters := p.peek(0), 0
	arrow := p.interpolation == "${" && (t.kind == name && p.peek(1).is("=>") || t.opens("(") && p.peek(int(t.close)-p.at+1).is("=>"))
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
	if parameters = p.at; p.peek(0).opens("(") {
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
	if p.interpolation != "${" || p.peek(-1).kind != name || !p.peek(after-p.at).opens("{") {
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
	for i := 0; i < len(p.deferred); i++ {
		f, ok := p.functions[p.deferred[i].function]
		if size := f.body.end - f.body.at + 1; ok && size <= budget {
			budget -= size
			p.enter(f, p.deferred[i].args)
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

func setVariable(p *program, c call) value {
	p.set("$"+c.arg(0).text, c.arg(1))
	return value{}
}

func (p *program) getenv(variable string) value {
	v := value{environment: variable}
	if text, ok := p.base.Env.Lookup(variable); ok && !word.Opaque(text) {
		v.kind, v.text = plain, text
	}
	return v
}

func getenv(p *program, c call) value {
	v := p.getenv(c.arg(0).String())
	if v.kind == unknown && c.arg(1).isText() {
		return c.arg(1)
	}
	return v
}

// setenv also shows the change to the checks that every command goes through.
func (p *program) setenv(variable, text string) {
	if word.Known(variable) && p.first("="+variable) {
		child := p.base.Child("true")
		child.Setenv(variable, text)
		p.World().Invoke(child)
		p.base.Env = child.Env
	}
}

func putenv(p *program, c call) value {
	for _, pair := range c.options.items {
		p.setenv(pair.key, pair.String())
	}
	if variable, text, ok := strings.Cut(c.arg(0).text, "="); ok {
		p.setenv(variable, text)
	} else if len(c.args) > 1 {
		p.setenv(variable, c.arg(1).String())
	}
	return value{}
}
