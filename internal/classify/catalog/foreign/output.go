package foreign

import (
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

// output is for functions that print a line.
func output(p *program, c call) value {
	separator := ""
	if p.juxtaposes || p.stringPrefixes || p.arrows {
		separator = " "
	}
	if len(c.args) == 0 {
		c.args = []value{{}} // the current line
	}
	return p.print(c, p.concat(separator, flatten(nil, c.args, 1)...), "\n")
}

func outputFormatted(p *program, c call) value { return p.print(c, printf(p, c), "") }

// print sends text to stdout, to a handle, or where awk's redirection says.
func (p *program) print(c call, text value, end string) value {
	for _, arg := range c.args {
		if arg.environment != "" && p.first("$"+arg.environment) {
			p.World().Invoke(p.base.Child("printenv", arg.environment))
		}
	}
	switch handle := c.option("file"); {
	case p.juxtaposes && p.accept("> >> | |&"):
		redirection := p.peek(-1).text
		p.apply(&builtin{do: redirect}, []value{str(redirection), p.joined(), str(text.String() + end)})
	case handle.file != "":
		p.affect(tool.Effect{Op: tool.Append, Content: p.written(text.String() + end)}, handle.file)
	case p.Captured && text.isText():
		p.printed = append(p.printed, shell.Text(text.text+end))
	}
	return value{}
}

func redirect(p *program, c call) value {
	how, target, text := c.arg(0).text, c.arg(1), c.arg(2)
	p.connects = p.connects || strings.HasPrefix(target.text, "/inet")
	switch how {
	case ">":
		p.affect(tool.Effect{Op: tool.Write, Content: p.written(text.text)}, target.String())
	case ">>":
		p.affect(tool.Effect{Op: tool.Append, Content: p.written(text.text)}, target.String())
	default:
		text.key = "input"
		runCommand(p, call{args: []value{target}, options: listOf(text)})
	}
	return value{}
}

// getline reads awk's "getline variable < file".
func getline(p *program, c call) value {
	p.assign(c.arg(0), value{})
	if p.accept("<") {
		p.affect(tool.Effect{Op: tool.Read}, p.operand().String())
	}
	return value{}
}
