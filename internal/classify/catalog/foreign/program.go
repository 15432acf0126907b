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
	// element is what the callback about to be read will be given.
	element value
	tables  [2][]builtin
	found   map[string]*builtin
	seen    map[string]bool

	evidence
}

// evidence is what is weighed once all the code has been read.
type evidence struct {
	places       []shell.Location // named, or acted on
	touchesFiles bool
	setsGuard    bool // the text holds the name of the exception's variable
	connects     bool
	opensShell   bool
	spawned      *shell.Invocation // the latest command
	printed      []shell.Stream
}

// builtin says what some of a language's functions do.
type builtin struct {
	// names are qualified by their module, or start with a dot for a method of anything.
	names string
	do    func(*program, call) value
	op    tool.Op
	kind  valueKind // pathObject for those that give one
	tree  bool
	// builds says that the arguments only go into the result.
	builds bool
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
		if b != nil && tool.In(v.key, "args cmd command file path name filename src dst target") && !b.builds {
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
	}
	if script != "" && c.Stdin.Inherited {
		p.base.Stdin = shell.Text(word.Unknown)
	}
	argv := strs(args...)
	for _, variable := range strings.Fields(l.arguments) {
		p.set(variable, listOf(append(make([]value, l.firstArgument), argv.items...)...))
	}
	if script != "" && l.language == &javascript {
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
	p.unknownCall(callee, args)
	return value{ref: callee.ref}
}

func (p *program) apply(b *builtin, args []value) value {
	p.World().Spend(len(args) / 4)
	return p.each(args, func(args []value) value { return b.do(p, newCall(b, args)) })
}

// fileVerbs are parts of the names of functions that reach files.
const fileVerbs = "open read write file load save dump remove delete unlink rename copy move trunc chmod chown link device disk mmap ioctl"

func (p *program) unknownCall(callee value, args []value) {
	if !slices.ContainsFunc(args, func(v value) bool { return v.kind != unknown }) {
		return
	}
	receiver, method, qualified := strings.Cut(callee.ref, ".")
	if !qualified {
		method = receiver
	}
	if !qualified || tool.In(receiver, "self this $self $this cls") {
		p.deferred = append(p.deferred, deferredCall{method, args})
	}
	for _, arg := range args {
		if arg.variable != "" && arg.kind != list {
			p.name(arg)
		}
	}
	named := slices.ContainsFunc(args, func(v value) bool { return v.kind == choice || strings.Contains(v.text, "/") })
	if named && !p.touchesFiles && !p.juxtaposes {
		spelled := strings.ToLower(callee.ref)
		for verb := range strings.FieldsSeq(fileVerbs) {
			p.touchesFiles = p.touchesFiles || strings.Contains(spelled, verb)
		}
	}
}

// note keeps a string that the program holds, unless it is only printed or handed to a known function.
func (p *program) note(v value) {
	if !p.quiet && v.variable == "" {
		p.name(v)
	}
}

// name keeps a string that reads as a path of its own.
func (p *program) name(v value) {
	if v.kind == choice {
		for _, item := range v.items {
			p.name(item)
		}
	}
	text := strings.TrimPrefix(v.text, "file://")
	if !v.isText() || len(text) < 3 || len(text) > maxEmbedded || strings.ContainsAny(text, "\n\t ") {
		return
	}
	rooted := oneOf(text[0], `/~\`) || text[1] == ':' || word.Prefix(text) == "" && strings.Contains(text, "/")
	if (rooted || strings.HasPrefix(text, ".ssh")) && p.first("@"+text) {
		p.places = append(p.places, p.base.At(p.ExpandHome(text)))
	}
}

// conclude weighs the evidence. args are those of the program's arguments whose use is not known.
func (p *program) conclude(args []string) {
	if p.connects && p.opensShell {
		p.Advise(action.ExecSocketShell, "connects a shell to the network", "log in with ssh")
	}
	if p.Captured && len(p.printed) > 0 {
		p.Emit(shell.Concat(append(p.printed, p.Opaque())...))
	}
	if !p.touchesFiles && p.script == "" {
		return
	}
	p.Touch(tool.Mention, args...)
	for _, place := range p.places {
		if p.touchesFiles {
			p.reportPlace(place)
		}
	}
}

// reportPlace applies the rule for code that can touch files, and reports whether place is taboo.
func (p *program) reportPlace(place shell.Location) bool {
	findings := p.World().Probe(tool.Effect{Op: tool.Mention, Location: place})
	for _, finding := range findings {
		shown := word.Show(place.Path)
		finding.Reason = "runs " + p.title + " code that can touch files and names " + shown + ", so it cannot be shown to be read-only"
		finding.Instead = "use a plain command such as cat, grep or ls on " + shown + ", which can be judged"
		if p.script != "" {
			finding.Action = action.ExecForeignScript
			finding.Reason = "runs " + p.script + ", which can touch files and names " + shown
			finding.Instead = "have the operator read the script and approve it"
		}
		p.World().Report(finding)
	}
	return len(findings) > 0
}

// forksForever reports whether a fork stands in an endless loop, in code that never waits or leaves.
func forksForever(tokens []token) bool {
	forks, loops := false, false
	c := cursor{tokens: tokens, end: len(tokens)}
	for ; c.at < c.end; c.at++ {
		t, condition := c.peek(0), c.peek(1)
		if condition.opens("(") {
			condition = c.peek(2)
		}
		switch {
		case t.kind == name && tool.In(t.text, "wait waitpid pcntl_wait pcntl_waitpid exit _exit exec break last accept"):
			return false
		case t.kind == name && tool.In(t.text, "fork pcntl_fork"):
			forks = true
		case t.is("while for") && tool.In(condition.text, "1 True true fork pcntl_fork os ;"), t.kind == name && tool.In(t.text, "loop iter"):
			loops = true
		}
	}
	return forks && loops
}
