package foreign

import (
	"strconv"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

// maxDepth bounds nesting. Bundled JavaScript goes far deeper than shell text does.
const maxDepth = 400

// separators end an expression.
const separators = "\n ; , ) else elif elsif and unless while until for foreach do then end return with import from lambda def function sub"

const comparisons = "== === != !== =~ !~ ~ eq ne"

// cursor is the place being read, and what holds there.
type cursor struct {
	tokens  []token
	at, end int
	// inside is the innermost bracket.
	inside string
	// quiet says that strings here are printed or otherwise accounted for, so they name no place.
	quiet bool
	// printing says that > and | are awk's redirections.
	printing bool
}

func (c *cursor) peek(ahead int) token {
	if i := c.at + ahead; i >= 0 && i < c.end {
		return c.tokens[i]
	}
	return token{}
}

func (c *cursor) accept(operators string) bool {
	found := c.peek(0).is(operators)
	if found {
		c.at++
	}
	return found
}

// sequence evaluates the expressions up to end, once each and in order, whatever
// branches and loops lie between them. What it cannot read, it passes over.
func (p *program) sequence(end int, inside string) []value {
	outer := p.cursor
	p.end, p.inside, p.printing = min(end, p.end), inside, false
	var values []value
	for p.at < p.end {
		start := p.at
		if p.statement() {
			continue
		}
		if v := p.expression(); p.at == start {
			p.at++
		} else if inside != "" {
			values = append(values, v)
		}
	}
	p.cursor, p.at = outer, p.end
	return values
}

// group evaluates what the bracket at the cursor holds.
func (p *program) group() []value {
	opener := p.peek(0)
	p.at++
	values := p.sequence(int(opener.close), opener.text)
	p.at++
	return values
}

// deeper counts a level of nesting and a step of work, and reports whether it may be read.
func (p *program) deeper() bool {
	p.World().Spend(1)
	if p.depth++; p.depth == maxDepth {
		p.Does(action.GuardLimit, "holds code that is nested too deeply to judge")
		p.depth = 2 * maxDepth
	}
	return p.depth < maxDepth
}

func (p *program) expression() value {
	defer func() { p.depth-- }()
	if !p.deeper() {
		p.at = p.end
		return value{}
	}
	start := p.at
	left := p.joined()
	for p.at > start {
		t := p.peek(0)
		if t.kind != operator || t.is(separators) || p.printing && t.is("< > >> | |&") {
			break
		}
		p.at++
		switch {
		case t.is(": =>") || t.is("=") && p.keywordArguments && p.inside != "":
			return p.keyed(left, start)
		case t.is("= := to ||="):
			return p.assignment(left, start)
		case t.is("+= .= <<"):
			left = p.assign(left, p.concat("", left, p.joined()))
		case t.is("as") && p.embedded:
			p.assign(p.operand(), left.element())
		case t.is("as"):
			p.assign(p.operand(), left)
		case t.is("|| or ??"):
			left = either(left, p.joined())
		case t.is("?"):
			if left = p.joined(); p.accept(":") {
				left = either(left, p.joined())
			}
		case t.is("if"):
			if p.expression(); p.keywordArguments && p.accept("else") {
				left = either(left, p.joined())
			}
		case t.is("| |&") && p.peek(0).text == "getline":
			runCommand(p, call{args: []value{left}})
		default:
			if t.is("/= -= *=") {
				p.assign(left, value{})
			}
			p.joined()
			left = value{}
		}
	}
	return left
}

// keyed reads the value after "key:", or passes over the type in "name: Type = value".
func (p *program) keyed(left value, start int) value {
	if p.inside != "(" && p.at == start+2 && p.peek(0).kind == name && p.peek(1).is("=") && !p.peek(-3).is("if elif while in ? == not or and") {
		p.at += 2
		return p.assignment(left, start)
	}
	key := left.text
	if first := p.tokens[start]; first.kind == name && first.text[0] != '$' {
		key = first.text
	}
	if p.statement() {
		return value{}
	}
	v := p.expression()
	if v.key = key; key == "" {
		v.key = "?"
	}
	return v
}

// joined reads operands that are joined into one string, list or path.
func (p *program) joined() value {
	compared := p.peek(-1).is(comparisons)
	left := p.operand()
	for {
		t := p.peek(0)
		adjacent := t.kind == literal || t.opens(`"`)
		switch {
		case p.juxtaposes && (adjacent || t.kind == name && t.text != "getline" || t.kind == hole || t.opens("(")),
			adjacent && p.stringPrefixes && left.isText(), p.accept(p.concatenation):
			left = p.concat("", left, p.operand())
		case (p.stringPrefixes || left.kind == pathObject) && p.accept("/"):
			if right := p.operand(); left.kind == pathObject || right.isText() && right.text != "" && !isDigit(right.text[0]) {
				left = p.apply(&builtin{do: resolvePath, kind: pathObject}, []value{left, right})
			} else {
				left = value{}
			}
		case left.isText() && p.accept("%"):
			left = p.apply(&builtin{do: printf}, []value{left, p.operand()})
		default:
			if !compared && !t.is(comparisons) && !t.is("in") {
				p.note(left)
			}
			return left
		}
	}
}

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
