package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// A command is a simple command with its words expanded.
type command struct {
	fields
	changes []Change // its own variables
	syntax  *syntax.CallExpr
}

func (c command) args() []string { return c.words[1:] }

// shifted returns the command that is left after its first n words.
func (c command) shifted(n int) command {
	c.words, c.syntax = c.words[min(n, len(c.words)):], nil
	return c
}

// startsWithSudo reports whether the command word is a variable that is named for holding sudo, or nothing.
func (c command) startsWithSudo() bool {
	return c.syntax != nil && strings.Contains(strings.ToLower(soleVariable(c.syntax.Args[0])), "sudo")
}

func (s *Shell) simple(call *syntax.CallExpr) outcome {
	c := command{fields: s.fields(call.Args), syntax: call}
	if len(c.words) == 0 {
		for _, assign := range call.Assigns {
			s.set(assign.Name.Value, s.assigned(assign))
		}
		return outcome{}
	}
	// A script with Windows line ends means the same harm, and through a terminal it does it.
	c.words[len(c.words)-1] = strings.TrimSuffix(c.words[len(c.words)-1], "\r")
	var hidden []assignment
	for _, assign := range call.Assigns {
		name, to := assign.Name.Value, s.assigned(assign)
		to.exported = true
		c.sources = MergeSources(c.sources, to.sources)
		c.changes = append(c.changes, Change{Name: name, Value: to.states[0].first()})
		hidden = append(hidden, assignment{name, s.table[name]})
		s.put(name, to)
	}
	s.define(c.words[0])
	if call.Args[0].Lit() == c.words[0] {
		s.alias(c)
	}
	result := s.dispatch(c)
	s.lastWord = c.words[len(c.words)-1]
	for _, old := range slices.Backward(hidden) {
		s.put(old.name, old.value)
	}
	return result
}

// alias judges what a command would be if aliases are on. Whether they are is
// seldom known, so the command is judged as it stands too.
func (s *Shell) alias(c command) {
	name := c.words[0]
	held := s.table[aliasPrefix+name]
	if held == nil || s.expanding[aliasPrefix+name] {
		return
	}
	defer s.enter(aliasPrefix + name)()
	for _, st := range held.states {
		if len(st.items) == 0 {
			continue
		}
		text, args := st.first(), c.args()
		// An alias that ends in a blank lets the next word be one too.
		if strings.HasSuffix(text, " ") && len(args) > 0 {
			s.define(args[0])
			if next := s.table[aliasPrefix+args[0]]; next != nil {
				text, args = text+next.states[len(next.states)-1].first(), args[1:]
			}
		}
		for _, arg := range args {
			text += " " + word.Quote(arg)
		}
		s.perhaps(func() outcome { return s.nested(text) })
	}
}

// enter marks an alias or file as being read, and returns the function that ends that.
func (s *Shell) enter(key string) (leave func()) {
	if s.expanding == nil {
		s.expanding = map[string]bool{}
	}
	s.expanding[key] = true
	return func() { delete(s.expanding, key) }
}

// dispatch runs a command as a function, a builtin or a program.
func (s *Shell) dispatch(c command) outcome {
	name := c.words[0]
	if fn := s.function(name); fn != nil {
		s.announce(c)
		return s.call(fn, c.args(), c.sources)
	}
	if word.Opaque(name) {
		s.guessed = true
		// A variable that is not set may well be empty, like $SUDO for root.
		if len(c.words) > 1 && (name == word.Unset || s.lenient && name == word.Unknown || c.startsWithSudo()) {
			s.ctx.Descend()
			defer s.ctx.Ascend()
			s.perhaps(func() outcome { return s.dispatch(c.shifted(1)) })
		}
	}
	return s.builtinOrProgram(c)
}

// announce tells the world of the variables that are set for a command which is not a program.
func (s *Shell) announce(c command) {
	for _, change := range c.changes {
		s.ctx.World.Change(change)
	}
}

func (s *Shell) builtinOrProgram(c command) outcome {
	if len(c.words) == 0 {
		return outcome{}
	}
	if result, ok := s.builtin(c); ok {
		s.announce(c)
		return result
	}
	s.program(c)
	return outcome{}
}

func (s *Shell) program(c command) {
	if hashed := s.table[hashPrefix+c.words[0]]; hashed != nil {
		c.words = slices.Concat([]string{hashed.states[len(hashed.states)-1].first()}, c.args())
	}
	inv := s.invocation(c.words, c.sources)
	inv.Changes = c.changes
	s.print(s.ctx.World.Invoke(inv))
	s.acted = true
}
