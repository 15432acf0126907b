package files

import (
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// readTools print their files' content in some form. In their grammars, the
// spelling "output" marks an option that names a file to write, and "input" one to read.
var readTools = []tool.Tool{
	{Names: "cat gcat", Run: func(c *tool.Call) {
		if c.Has("n b number number-nonblank") {
			reveal(c)
			return
		}
		concatenate(c)
	}},
	{Names: "less more most pg zless zmore bzless bzmore xzless xzmore zstdless moar ov", Options: `o|O|output|log-file|LOG-FILE=
		p|pattern= P|prompt= t|tag= T|tag-file= b= h= j= k= x= y= z=`, Run: concatenate},
	{Names: "bat batcat ccat", Options: "l|language= H|highlight-line= r|line-range= m|map-syntax= style= theme= file-name= pager=", Run: concatenate},
	{Names: "dos2unix unix2dos mac2unix unix2mac fromdos todos", Options: "n|newfile i|info=? c|convmode= O|to-stdout h|help", Safe: "i", Run: convertLineEnds},
	{Names: "iconv", Options: "f|from-code= t|to-code= o|output=", Run: concatenate},
	{Names: `tac nl od hexdump hd hexyl strings fold fmt pr expand unexpand column col colrm paste join comm look ul ptx tsort
		lolcat glow mdcat envsubst pbcopy wl-copy clip lp lpr enscript a2ps csvlook xsv qsv tailf multitail lnav figlet`, Run: reveal},
	{Names: "xclip", Style: tool.OneDash, Options: "selection|sel|se= t|target= d|display= l|loops=", Run: reveal},
	{Names: "qrencode", Options: "r|input|read-from= o|output= t|type= s|size= l|level= m|margin=", Run: func(c *tool.Call) {
		save(c, tool.Write, c.Value("output"), read(c, c.Values("input")...).Map(word.Obscure))
	}},
	{Names: "pygmentize highlight pandoc", Options: "o|output= f|from= t|to= l= O= P= S=", Run: reveal},
	{Names: "xmllint", Style: tool.OneDash, Options: "o|output= xpath= schema=", Run: reveal},
	{Names: "shuf gshuf", Options: "o|output= n|head-count= i|input-range= e|echo random-source=", Run: func(c *tool.Call) {
		if c.Has("e i") {
			save(c, tool.Write, c.Value("output"), c.Opaque())
			return
		}
		reveal(c)
	}},
	{Names: "diff gdiff colordiff sdiff diff3 wdiff icdiff difft delta zdiff bzdiff xzdiff", Options: `q|brief r|recursive x|exclude=
		X|exclude-from= I|ignore-matching-lines= F|show-function-line= L|label= U= C= W|width= S|starting-file= D|ifdef=
		o|output= from-file|to-file|input=`, Safe: "q", Run: diff},
	{Names: "cmp", Options: "l|verbose b|print-bytes i|ignore-initial= n|bytes=", Run: func(c *tool.Call) {
		if c.Has("l") {
			reveal(c)
		}
	}},
	{Names: "split gsplit", Options: `a|suffix-length= b|bytes= C|line-bytes= l|lines= n|number= t|separator= p= filter=
		additional-suffix=`, Run: func(c *tool.Call) {
		read(c, c.Operand(0))
		runShell(c, c.Value("filter"))
	}},
	{Names: "csplit", Options: "b|suffix-format= f|prefix= n|digits=", Run: func(c *tool.Call) { read(c, c.Operand(0)) }},
}

// concatenate is for tools that pass their files on unchanged.
func concatenate(c *tool.Call) {
	save(c, tool.Write, c.Value("output"), read(c, fileOperands(c)...))
}

// reveal is for tools that print their files in a form that is not modelled.
func reveal(c *tool.Call) {
	content := read(c, append(c.Values("input"), fileOperands(c)...)...)
	save(c, tool.Write, c.Value("output"), content.Map(word.Obscure))
}

// fileOperands leaves out the +COMMAND operands of pagers and editors.
func fileOperands(c *tool.Call) []string {
	names := make([]string, 0, len(c.Operands))
	for _, name := range c.Operands {
		if !strings.HasPrefix(name, "+") {
			names = append(names, name)
		}
	}
	return names
}

func diff(c *tool.Call) {
	if c.Has("r") {
		for _, name := range c.Operands {
			c.Affect(tool.Effect{Op: tool.Read, Location: c.At(name), Tree: true, Except: c.Values("x")})
		}
	}
	reveal(c)
}

func convertLineEnds(c *tool.Call) {
	switch {
	case len(c.Operands) == 0 || c.Has("O"):
		concatenate(c)
	case c.Has("n"):
		for i := 0; i+1 < len(c.Operands); i += 2 {
			save(c, tool.Write, c.Operands[i+1], read(c, c.Operands[i]))
		}
	default:
		for _, name := range c.Operands {
			save(c, tool.Edit, name, c.Content(name))
		}
	}
}
