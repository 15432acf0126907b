package foreign

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	// An interpreter's own options end where its program begins.
	interpreterStyle = tool.InOrder | tool.Exact

	bunOptions  = "e|eval= p|print= r|preload= cwd= env-file= d|define= l|loader= F|filter="
	nodeOptions = `e|eval= p|print c|check v|version h|help r|require= C|conditions= import= loader|experimental-loader= input-type= env-file=
		env-file-if-exists= title= inspect-port|debug-port= watch-path= test-name-pattern= test-reporter= test-reporter-destination= test-concurrency=
		test-timeout= test-shard= disable-warning= disable-proto= unhandled-rejections= dns-result-order= redirect-warnings= diagnostic-dir=
		openssl-config= icu-data-dir= experimental-default-type= allow-fs-read= allow-fs-write= cpu-prof-dir= cpu-prof-name= heap-prof-dir=
		report-dir|report-directory= report-filename= max-http-header-size= run= tsconfig= P|project= O|compiler-options= compilerOptions=`
)

var interpreters = []tool.Tool{
	{Names: "python# pypy# pythonw# py ipython# micropython", Style: tool.Raw, Run: runPython},
	{Names: "node nodejs tsx ts-node ts-node-esm babel-node vite-node zx qjs", Options: nodeOptions, Style: interpreterStyle, Safe: "c v", Run: runNode},
	{Names: "bun", Options: bunOptions, Style: interpreterStyle, Run: runBun},
	{Names: "deno", Options: "c|config= import-map= cert= location= seed= L|log-level= ext= h|help", Style: interpreterStyle, Run: runDeno},
	{Names: "perl#", Style: tool.Raw, Run: runPerl},
	{Names: "ruby# jruby truffleruby", Style: tool.Raw, Run: runRuby},
	{Names: "php# php-cli", Style: interpreterStyle, Safe: "l v i m s w", Run: runPHP, Options: `r|run= f|file= d|define= c|php-ini= z|zend-extension=
		B|process-begin= R|process-code= F|process-file= E|process-end= S|server= t|docroot= l|syntax-check v|version i|info m|modules
		s|syntax-highlight w|strip h|help`},
	{Names: "awk gawk mawk nawk goawk original-awk", Style: tool.InOrder, Safe: "V", Run: runAwk, Options: `F|field-separator= v|assign= f|file= e|source=
		E|exec= i|include= l|load= W= V|version d|dump-variables=? D|debug=? L|lint=? o|pretty-print=? p|profile=? S|sandbox`},
	{Names: "lua# luajit#", Options: "e= l= j=", Style: interpreterStyle, Run: runLua},
	{Names: "osascript", Options: "e= l= s=", Style: interpreterStyle, Run: runOsascript},
	{Names: "expect", Options: "c= f= b= D=", Style: interpreterStyle, Safe: "v", Run: runTcl},
	{Names: "tclsh# wish#", Options: "encoding=", Style: tool.InOrder | tool.OneDash, Run: runTcl},
}

// launch is how an interpreter was told what to run.
type launch struct {
	*language
	// inline holds the pieces of code on the command line. With none, the first operand is the script.
	inline   []string
	operands []string
	// prelude is code that the options stand for.
	prelude string
	// variables are set on the command line, each under its key.
	variables []value
	// filter is what the program does to the files among its arguments, if it is known to be a filter.
	filter tool.Op
}

func (l launch) run(c *tool.Call) {
	code, script, args := strings.Join(l.inline, "\n"), "", l.operands
	if len(l.inline) == 0 {
		if script = "-"; len(args) > 0 {
			script, args = args[0], args[1:]
		}
		code, script = l.load(c, script, args)
	}
	unfollowed := args
	if l.filter != 0 {
		unfollowed = nil
		for _, file := range args {
			if variable, _, assigns := strings.Cut(file, "="); file != "-" && (!l.juxtaposes || !assigns || strings.Contains(variable, "/")) {
				c.Affect(tool.Effect{Op: l.filter, Location: c.At(file), Content: shell.Text(word.Unknown + code + word.Unknown)})
			}
		}
	}
	if word.Opaque(strings.TrimSpace(code)) {
		c.RunsUnread(code)
		c.Touch(tool.Mention, unfollowed...)
	} else if code != "" {
		l.start(c, script, args).with(l.prelude + code).conclude(unfollowed)
	}
}

// frameworks are a project's own scripts that are front ends of tools which the catalogue knows.
const frameworks = "manage.py artisan rails rake"

// load returns a script's code, and its name unless the code is as good as inline.
func (l launch) load(c *tool.Call, script string, args []string) (code, name string) {
	if tool.In(script, "- /dev/stdin /dev/fd/0") {
		code = c.Stdin.Text()
		c.Stdin = shell.Stream{Sources: c.Stdin.Sources}
		return code, ""
	}
	if strings.HasPrefix(script, "/dev/fd/") {
		return c.Content(script).Text(), ""
	}
	code, readable := c.World().Script(c.At(script))
	if !readable && l.arrows && path.Ext(script) == "" {
		code, readable = c.World().Script(c.At(script + ".js"))
	}
	program, folder := path.Base(script), path.Base(path.Dir(script))
	switch {
	case tool.In(program, frameworks), !readable && tool.In(folder, "bin .bin sbin"):
		c.Exec(append([]string{program}, args...)...)
	case !readable && l.filter == 0:
		c.Touch(tool.Mention, args...)
	}
	return code, word.Show(script)
}

func runPython(c *tool.Call) {
	args := c.Operands
	if c.Name == "py" && len(args) > 0 && strings.Trim(args[0], "-0123456789.") == "" && args[0] != "-" {
		args = args[1:] // the launcher's choice of version
	}
	// -c and -m end the options, so what follows their value is read apart.
	for end := 1; end <= min(len(args), 32); end++ {
		options := tool.Parse("c= m= W= X= check-hash-based-pycs= h|help V|version", interpreterStyle, args[:end])
		switch {
		case options.Has("h V"):
			return
		case options.Value("c") != "":
			launch{language: &python, inline: options.Values("c"), operands: args[end:]}.run(c)
			return
		case options.Value("m") != "":
			runModule(c, options.Value("m"), args[end:])
			return
		case len(options.Operands) > 0:
			launch{language: &python, operands: args[end-1:]}.run(c)
			return
		}
	}
	launch{language: &python}.run(c)
}

func runModule(c *tool.Call, module string, args []string) {
	local := strings.ReplaceAll(module, ".", "/")
	for _, file := range [...]string{local + ".py", local + "/__main__.py"} {
		if c.Stat(file) == tool.Regular {
			launch{language: &python, operands: append([]string{file}, args...)}.run(c)
			return
		}
	}
	switch module {
	case "pdb", "cProfile", "profile", "trace":
		options := tool.Parse("c|command= o|outfile= s|sort= m", interpreterStyle, args)
		if options.Has("m") {
			options.Operands = append([]string{"-m"}, options.Operands...)
		}
		c.Exec(append([]string{"python"}, options.Operands...)...)
	case "timeit":
		options := tool.Parse("n|number= r|repeat= s|setup= u|unit=", interpreterStyle, args)
		launch{language: &python, inline: append(options.Values("s"), options.Operands...)}.run(c)
	case "django":
		c.Exec(append([]string{"django-admin"}, args...)...)
	default:
		c.Exec(append([]string{module}, args...)...)
	}
}

func runNode(c *tool.Call) {
	l := launch{language: &javascript, inline: c.Values("e"), operands: c.Operands}
	if script, ok := c.Lookup("run"); ok {
		c.Exec("npm", "run", script)
		return
	}
	if c.Has("test") {
		return // the operands are test files, which name all sorts of things as data
	}
	if c.Has("p") && len(l.inline) == 0 && len(l.operands) > 0 {
		l.inline, l.operands = l.operands[:1], l.operands[1:]
	} else if code := c.Value("p"); code != "" {
		l.inline = []string{code}
	}
	if c.Name == "tsx" && c.Verb("watch") {
		c.Reparse(1, nodeOptions, interpreterStyle)
		l.operands = c.Operands
	}
	for _, module := range c.Values("r import") {
		if strings.HasPrefix(module, ".") {
			launch{language: &javascript, operands: []string{module}}.run(c)
		}
	}
	l.run(c)
}

// runBun hands what is not JavaScript to yarn, which also takes a script's name for a verb.
func runBun(c *tool.Call) {
	verbs := c.Operands
	if c.Verb("run") {
		c.Reparse(1, bunOptions, interpreterStyle)
	}
	if dir, ok := c.Lookup("cwd"); ok {
		chdirCall(c, dir)
	}
	switch {
	case c.Has("e p") || c.Operand(0) == "-" || tool.In(path.Ext(c.Operand(0)), ".js .mjs .cjs .jsx .ts .mts .cts .tsx"):
		launch{language: &javascript, inline: c.Values("e p"), operands: c.Operands}.run(c)
	case c.Verb("exec"):
		c.Run(c.Sh(c.Operand(1)))
	case c.Verb("x"):
		c.Exec(append([]string{"npx"}, c.From(1)...)...)
	case len(verbs) > 0:
		c.Exec(append([]string{"yarn"}, verbs...)...)
	}
}

func chdirCall(c *tool.Call, dir string) {
	c.Invocation = c.Child(c.Argv...)
	c.Chdir(dir)
}

func runDeno(c *tool.Call) {
	verb := c.Operand(0)
	if tool.In(verb, "run eval serve") {
		c.Reparse(1, "c|config= import-map= cert= location= seed= ext=", interpreterStyle)
	} else if verb != "" && verb != "-" && path.Ext(verb) == "" {
		return
	}
	switch target := c.Operand(0); {
	case verb == "eval":
		launch{language: &javascript, inline: []string{target}, operands: c.From(1)}.run(c)
	case strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://"):
		c.RunsUnread(word.Download)
	default:
		launch{language: &javascript, operands: c.Operands}.run(c)
	}
}

// switches reads Perl's and Ruby's options, where -l, -0 and -C may be followed by digits and then more letters.
func switches(c *tool.Call, lang *language, grammar string) launch {
	c.Args = tool.Parse(grammar, interpreterStyle, c.Operands)
	l := launch{language: lang, inline: c.Values("e"), operands: c.Operands}
	switch {
	case c.Has("i"):
		l.filter = tool.Edit
	case c.Has("n p a F"):
		l.filter = tool.Read
	}
	return l
}

func runPerl(c *tool.Call) {
	l := switches(c, &perl, "e|E= I= i=? F=? M|m=? x=? C=? D=? V=?")
	if c.Has("v V h c") {
		return
	}
	if c.Has("s") {
		l.operands = slices.DeleteFunc(slices.Clone(l.operands), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' })
	}
	for _, module := range c.Values("M") {
		l.prelude += "use " + module + ";\n"
	}
	if code := strings.Join(l.inline, "\n"); strings.Contains(code, "$^I") {
		l.filter = tool.Edit
	} else if l.filter == 0 && strings.Contains(code, "<>") {
		l.filter = tool.Read
	}
	l.run(c)
}

func runRuby(c *tool.Call) {
	l := switches(c, &ruby, "e= I= r= C= E|encoding= i=? F=? x=? W=? K=? enable= disable=")
	if c.Has("c h version") || c.Has("v") && len(l.inline)+len(l.operands) == 0 {
		return
	}
	if dir, ok := c.Lookup("C"); ok {
		chdirCall(c, dir)
	}
	if c.Has("S") {
		c.Exec(l.operands...)
		return
	}
	l.run(c)
}

func runPHP(c *tool.Call) {
	if c.Has("S") {
		return
	}
	l := launch{language: &php, operands: append(c.Values("f F"), c.Operands...)}
	if code := c.Values("B r R E"); len(code) > 0 {
		l.inline, l.operands = []string{"<?php " + strings.Join(code, ";\n")}, c.Operands
	}
	l.run(c)
}

func runAwk(c *tool.Call) {
	l := launch{language: &awk, inline: c.Values("e"), operands: c.Operands, filter: tool.Read}
	scripts := c.Values("f E")
	if strings.HasPrefix(c.Value("W"), "e") && len(l.operands) > 0 {
		scripts, l.operands = l.operands[:1], l.operands[1:]
	}
	if len(l.inline)+len(scripts) == 0 && len(l.operands) > 0 {
		l.inline, l.operands = l.operands[:1], l.operands[1:]
	}
	if strings.Contains(strings.Join(c.Values("i"), " "), "inplace") || strings.Contains(strings.Join(l.inline, " "), `@include "inplace`) {
		l.filter = tool.Edit
	}
	for _, assignment := range append(c.Values("v"), l.operands...) {
		if variable, text, ok := strings.Cut(assignment, "="); ok && !strings.Contains(variable, "/") {
			l.variables = append(l.variables, value{kind: plain, key: variable, text: text})
		}
	}
	if len(l.inline) > 0 {
		l.run(c)
	}
	files := l.operands
	for _, script := range scripts {
		l.inline, l.operands = nil, append([]string{script}, files...)
		l.run(c)
	}
}

func runLua(c *tool.Call) {
	if c.Has("e") {
		launch{language: &lua, inline: c.Values("e")}.run(c)
	}
	if len(c.Operands) > 0 || !c.Has("e v") {
		launch{language: &lua, operands: c.Operands}.run(c)
	}
}

func runOsascript(c *tool.Call) {
	l := launch{language: &appleScript, inline: c.Values("e"), operands: c.Operands}
	if strings.EqualFold(c.Value("l"), "JavaScript") || path.Ext(c.Operand(0)) == ".js" {
		l.language = &javascript
	}
	l.run(c)
}

func runTcl(c *tool.Call) {
	if c.Has("c") {
		launch{language: &tcl, inline: c.Values("c")}.run(c)
	}
	if operands := append(c.Values("f b"), c.Operands...); len(operands) > 0 || !c.Has("c") {
		launch{language: &tcl, operands: operands}.run(c)
	}
}
