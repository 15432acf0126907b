package foreign

import (
	"strings"

	"wardsh/internal/classify/word"
)

// environments are the names under which the languages keep the environment.
const environments = "os.environ process.env Bun.env Deno.env ENV $ENV $_ENV $_SERVER ENVIRON $env"

// scope holds the variables of the program, or of one function.
type scope struct {
	variables map[string]value
	outer     *scope
}

func (p *program) lookup(variable string) value {
	v := value{ref: variable}
	for s := p.scope; s != nil; s = s.outer {
		if found, ok := s.variables[variable]; ok {
			v = found
			break
		}
	}
	if v.kind == unknown && v.ref == "" && v.file == "" && v.text == "" {
		v.ref = variable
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
		// A branch may leave the earlier string in place. Not so for a path, which often starts out as "/".
		if branch := p.branchOf[target.variable]; branch != p.branches && v.isText() && (target.isText() || target.kind == choice) && !strings.HasPrefix(target.text, "/") {
			v = either(target, v)
		}
		p.branchOf[target.variable] = p.branches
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
	case t.is("if else elif elsif"):
		p.branches++
		return false
	case t.is("for foreach"):
		p.at++
		p.loop()
	case t.is("import from"):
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
	for p.peek(0).kind == name && p.peek(0).text != "qw" || p.peek(0).kind == bracket && len(targets) == 0 && !p.embedded && !p.peek(0).opens("(") {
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
