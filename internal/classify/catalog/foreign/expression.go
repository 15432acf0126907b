package foreign

import (
	"wardsh/internal/action"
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
