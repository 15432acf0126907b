package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/action"
	"wardsh/internal/classify/word"
)

// exportedFunctionPrefix starts the name of the variable in which bash hands a function down.
const exportedFunctionPrefix = "BASH_FUNC_"

type function struct {
	name   string
	body   *syntax.Stmt
	source *source
	called bool

	// variables are those that the body names, and seen the calls already read; both only once work runs short.
	variables []string
	seen      map[string]bool
}

func (fn *function) text() string { return "() " + restore(fn.source.slice(fn.body)) }

// A frame is one call of a function.
type frame struct {
	function          *function
	args              []string
	outer             *frame
	hidden            []assignment // what its locals replaced
	conditions, forks int          // the shell's counts when it was called

	// copies is how often it surely calls itself: forked if ever in a new process, endless if ever with the same arguments.
	copies          int
	forked, endless bool
}

// hide notes the variable that a local replaces, and reports whether it is new.
func (f *frame) hide(name string, old *value) bool {
	if slices.ContainsFunc(f.hidden, func(a assignment) bool { return a.name == name }) {
		return false
	}
	f.hidden = append(f.hidden, assignment{name, old})
	return true
}

func (s *Shell) declareFunction(declaration *syntax.FuncDecl) {
	names := declaration.Names
	if declaration.Name != nil {
		names = []*syntax.Lit{declaration.Name}
	}
	if len(names) == 0 {
		s.call(&function{body: declaration.Body, source: s.source}, []string{word.Unknown}, nil) // zsh runs an anonymous function at once
	}
	for _, name := range names {
		fn := &function{name: name.Value, body: declaration.Body, source: s.source}
		if s.source.outermost && s.frame == nil {
			s.defined = append(s.defined, fn)
		}
		s.put(functionPrefix+name.Value, &value{states: []state{{function: fn}}})
		if name.Value == "command_not_found_handle" {
			s.someday(func() { s.call(fn, []string{word.Unknown}, nil) })
		}
	}
}

// function returns the function of that name, or nil.
func (s *Shell) function(name string) *function {
	key := functionPrefix + name
	if s.table[key] == nil {
		body, inherited := s.start.Env.Lookup(exportedFunctionPrefix + name + "%%")
		if !inherited || s.expanding[key] {
			return nil
		}
		defer s.enter(key)()
		if s.adopt(name + " " + body); s.table[key] == nil {
			return nil
		}
		s.table[key].exported = true
	}
	return s.pick(key, s.table[key]).function
}

// maxRecursion is how many calls of one function are read inside one another.
const maxRecursion = 2

func (s *Shell) call(fn *function, args []string, sources []Source) outcome {
	fn.called = true
	if s.recursesTooFar(fn, args) || s.repeats(fn, args) {
		s.print(unknownText())
		return outcome{}
	}
	s.ctx.Descend()
	defer s.ctx.Ascend()
	source, picks, loops := s.source, s.picker, s.loops
	s.frame = &frame{function: fn, args: args, outer: s.frame, conditions: s.conditions, forks: s.forks}
	s.frame.hide(paramsKey, s.table[paramsKey])
	s.put(paramsKey, array(args, sources))
	s.source, s.picker, s.loops = fn.source, nil, min(loops, 1)

	result := s.landing(returnJump, func() outcome { return s.statement(fn.body) })

	for _, old := range s.frame.hidden {
		s.put(old.name, old.value)
	}
	s.frame, s.source, s.picker, s.loops = s.frame.outer, source, picks, loops
	return result
}

// recursesTooFar ends recursion, and reports the kind that forks without end.
func (s *Shell) recursesTooFar(fn *function, args []string) bool {
	depth := 0
	for f := s.frame; f != nil; f = f.outer {
		if f.function != fn {
			continue
		}
		if depth == 0 && s.conditions == f.conditions {
			f.copies++
			f.forked, f.endless = f.forked || s.forks > f.forks, f.endless || slices.Equal(args, f.args)
		}
		// One copy in the background only takes over from this one.
		if depth == 0 && f.forked && f.endless && (f.copies > 1 || s.stdout != nil || s.loops > 0) {
			s.ctx.World.Report(action.Finding{
				Action: action.FSForkBomb, Host: s.start.Host,
				Reason: "starts copies of itself without end, until the machine stops answering",
			})
			return true
		}
		depth++
	}
	return depth >= maxRecursion || depth > 0 && s.ctx.thrifty()
}

// repeats reports, once work runs short, whether the same call has been read
// before: the same arguments, and the same values in the variables that the body names.
func (s *Shell) repeats(fn *function, args []string) bool {
	if !s.ctx.thrifty() {
		return false
	}
	if fn.seen == nil {
		fn.seen, fn.variables = map[string]bool{}, namedVariables(fn.source.slice(fn.body))
	}
	var key strings.Builder
	frugal := s.ctx.frugal()
	for _, arg := range args {
		// Reading frugally, only the paths among the arguments make a call new.
		if !frugal || strings.HasPrefix(arg, "/") {
			key.WriteString(arg + "\x00")
		}
	}
	for _, name := range fn.variables {
		if held := s.table[name]; held != nil && !frugal {
			for _, st := range held.states {
				key.WriteString("\x01" + strings.Join(st.items, "\x00"))
			}
		}
	}
	s.ctx.Spend(1 + len(fn.variables)/4 + key.Len()/64)
	seen := fn.seen[key.String()]
	fn.seen[key.String()] = true
	return seen
}

// namedVariables returns the variables that a function's text expands, apart from its locals.
func namedVariables(text string) []string {
	names := []string{folderKey}
	for after := range strings.SplitSeq(text, "$") {
		after = strings.TrimLeft(after, "{!#")
		end := strings.IndexFunc(after, func(r rune) bool { return !syntax.ValidName("_" + string(r)) })
		if end < 0 {
			end = len(after)
		}
		if name := after[:end]; syntax.ValidName(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return strings.Contains(text, "local "+name+"\n") || strings.Contains(text, "local "+name+"=")
	})
}
