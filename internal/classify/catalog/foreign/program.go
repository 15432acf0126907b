package foreign

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// program is one piece of foreign code being read.
type program struct {
	*tool.Call
	*language
	cursor
	depth int
	// script is the file that the code is in; it is empty for inline code.
	script string
	// base is how the code would run a command: its folder and environment by now.
	base *shell.Invocation

	scope       *scope
	functions   map[string]function
	lastDefined string
	deferred    []deferredCall
	starImports []string
	// branches counts the ifs and elses so far, and branchOf how many there were when a variable was set.
	branches int
	branchOf map[string]int
	// element is what the callback about to be read will be given.
	element value
	tables  [2][]builtin
	found   map[string]*builtin
	seen    map[string]bool

	evidence
}

// builtin says what some of a language's functions do.
type builtin struct {
	// names are qualified by their module, or start with a dot for a method of anything.
	names string
	do    func(*program, call) value
	op    tool.Op
	kind  valueKind // pathObject for those that give one
	tree  bool
}

// call is one call of a builtin.
type call struct {
	builtin
	args    []value
	options value // the keyword arguments, and the items of dictionaries among the rest
}

func newCall(b *builtin, values []value) call {
	c := call{options: listOf()}
	if b != nil {
		c.builtin = *b
	}
	for _, v := range values {
		switch {
		case v.key == "" && v.ref == "{" && b != nil:
			c.options.items = append(c.options.items, v.items...)
		case v.key == "":
			c.args = append(c.args, v)
		default:
			c.options.items = append(c.options.items, v)
		}
	}
	for _, v := range c.options.items {
		if b != nil && tool.In(v.key, "args cmd command file path name filename src dst target") {
			v.key = ""
			c.args = append(c.args, v)
		}
	}
	return c
}

func (c call) arg(i int) value {
	if i < len(c.args) {
		return c.args[i]
	}
	return value{}
}

func (c call) from(i int) []value { return c.args[min(i, len(c.args)):] }

func (c call) option(key string) value {
	v, _ := c.options.keyed(key)
	return v
}

// start sets a program up. script is its file, or "" if it is inline.
func (l launch) start(c *tool.Call, script string, args []string) *program {
	p := &program{
		Call: c, language: l.language, script: script, base: c.Child(), tables: [...][]builtin{l.builtins, common},
		scope: &scope{variables: map[string]value{}}, functions: map[string]function{}, found: map[string]*builtin{}, seen: map[string]bool{},
		branchOf: map[string]int{},
	}
	if script != "" && c.Stdin.Inherited {
		p.base.Stdin = shell.Text(word.Unknown)
	}
	argv := strs(args...)
	for _, variable := range strings.Fields(l.arguments) {
		p.set(variable, listOf(append(make([]value, l.firstArgument), argv.items...)...))
	}
	if script != "" && l.arrows {
		p.set("process.argv", listOf(append(make([]value, 2), argv.items...)...))
	}
	for _, variable := range strings.Fields(l.input) {
		p.set(variable, value{file: "-"})
	}
	for _, v := range l.variables {
		p.set(v.key, v)
	}
	return p
}

// with reads code as part of the program.
func (p *program) with(code string) *program {
	p.setsGuard = p.setsGuard || strings.Contains(code, guardVariable)
	p.World().Spend(len(code) >> 4)
	outer := p.cursor
	tokens := tokenize(p.language, strings.TrimPrefix(word.Plain(code), "\uFEFF"))
	p.cursor = cursor{tokens: tokens, end: len(tokens)}
	p.sequence(len(tokens), "")
	if p.cursor = outer; outer.tokens == nil && (p.touchesFiles || p.spawned != nil) {
		p.followCalls(len(tokens) + 20_000)
	}
	if p.script == "" && forksForever(tokens) {
		p.Advise(action.FSForkBomb, "forks without end", "start a fixed number of processes")
	}
	return p
}

// first reports whether this is the first time that the program does something.
func (p *program) first(what string) bool {
	seen := p.seen[what]
	p.seen[what] = true
	return !seen
}

// find returns the builtin that a reference names, or nil.
func (p *program) find(ref string) *builtin {
	b, ok := p.found[ref]
	if ok {
		return b
	}
	p.World().Spend(2)
	spellings := []string{ref}
	if dot := strings.LastIndexByte(ref, '.'); dot >= 0 {
		spellings = append(spellings, ref[dot:])
	} else {
		spellings = append(spellings, "."+ref)
		for _, module := range p.starImports {
			spellings = append(spellings, module+"."+ref)
		}
	}
	for _, spelling := range spellings {
		for _, table := range p.tables {
			for i := 0; i < len(table) && b == nil; i++ {
				if tool.In(spelling, table[i].names) {
					b = &table[i]
				}
			}
		}
	}
	p.found[ref] = b
	return b
}

// call evaluates a call, whose arguments are read by the function given.
func (p *program) call(callee value, arguments func() []value) value {
	ref := callee.ref
	if p.embedded {
		ref = strings.ToLower(ref)
	}
	b := p.find(ref)
	if _, own := p.functions[callee.ref]; own && callee.ref != "" {
		b = nil
	}
	if callee.self != nil && tool.In(ref, "str.forEach str.each str.map") {
		p.element = callee.self.element()
	}
	quiet := p.quiet
	p.quiet = b != nil
	args := arguments()
	if p.quiet = quiet; !p.peek(0).opens("{") && !p.peek(0).is("do") {
		p.element = value{}
	}
	if callee.self != nil {
		args = append([]value{*callee.self}, args...)
	}
	if b != nil {
		return p.apply(b, args)
	}
	// Python's sh module has a function for every program.
	if program, ok := strings.CutPrefix(ref, "sh."); ok && p.keywordArguments && p.lookup("sh").ref == "sh" {
		words := slices.DeleteFunc(slices.Clone(args), func(arg value) bool { return arg.key != "" })
		return runWords(p, call{args: []value{str(program), listOf(words...)}})
	}
	p.unknownCall(callee, args)
	return value{ref: callee.ref}
}

func (p *program) apply(b *builtin, args []value) value {
	p.World().Spend(len(args) / 4)
	return p.each(args, func(args []value) value { return b.do(p, newCall(b, args)) })
}

// unknownCall notes a call of one of the program's own functions, or of a library's.
func (p *program) unknownCall(callee value, args []value) {
	method := callee.ref[strings.LastIndexByte(callee.ref, '.')+1:]
	_, own := p.functions[method]
	if slices.ContainsFunc(args, func(v value) bool { return v.kind != unknown }) && callee.self == nil &&
		(method == callee.ref || tool.In(strings.TrimSuffix(callee.ref, "."+method), "self this $self $this cls")) {
		p.deferred = append(p.deferred, deferredCall{method, args})
	}
	for _, arg := range args {
		if arg.kind == unknown && tool.In(arg.ref, "os.system os.popen subprocess.run subprocess.call") {
			p.runsUnknown = true
		}
		// Whatever takes a taboo place as an argument is taken to be a way to touch it.
		if at, ok := p.placeOf(arg); ok && !own && callee.self == nil && !p.juxtaposes && (arg.key == "" || tool.In(arg.key, "path file filename device")) {
			p.touchesFiles = p.touchesFiles || len(p.World().Probe(tool.Effect{Op: tool.Mention, Location: at})) > 0
			p.name(arg)
		}
	}
}
