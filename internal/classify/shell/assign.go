package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// assigned returns the value that an assignment gives its variable.
func (s *Shell) assigned(assign *syntax.Assign) *value {
	name := s.target(assign.Name.Value)
	var old state
	var sources []Source
	if assign.Append || assign.Index != nil {
		held := s.get(name)
		old, sources = s.pick(name, held), held.sources
		if old.first() == word.Unset {
			old = state{}
		}
		s.ctx.Spend(len(old.items) / 16)
		old.items, old.keys = slices.Clone(old.items), slices.Clone(old.keys)
	}
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			if element.Index != nil {
				text := s.scalar(element.Value)
				old, sources = old.with(s.index(element.Index), text.text), MergeSources(sources, text.sources)
			} else if element.Value != nil {
				list := s.fields([]*syntax.Word{element.Value})
				old.items, old.keys, sources = append(old.items, list.words...), nil, MergeSources(sources, list.sources)
			}
		}
		return &value{states: []state{old}, sources: sources}
	}
	text := s.scalar(assign.Value)
	index := "0"
	if assign.Index != nil {
		index = s.index(assign.Index)
		if old.keys == nil && syntax.ValidName(index) && s.table[index] != nil {
			index = s.number(index) // a[i], which is no key
		}
	}
	if held := s.table[name]; assign.Append && held != nil && held.integer {
		s.subscripts(text.text)
		text.text = word.Unknown
	} else if assign.Append {
		text.text = strings.Join(s.element(name, old, index), "") + text.text
	}
	return &value{states: []state{old.with(index, text.text)}, sources: MergeSources(sources, text.sources)}
}

// with sets one item of an array that the caller owns.
func (st state) with(index, text string) state {
	position, err := strconv.Atoi(index)
	if st.keys == nil && err == nil && position >= 0 && position <= len(st.items) {
		st.items = append(st.items[:position], append([]string{text}, st.items[min(position+1, len(st.items)):]...)...)
		return st
	}
	st.keys = st.indexes()
	if position = slices.Index(st.keys, index); position >= 0 && word.Known(index) {
		st.items[position] = text
		return st
	}
	st.keys, st.items = append(st.keys, index), append(st.items, text)
	return st
}

// declaration runs declare, local, export, readonly and typeset as the parser knows them.
func (s *Shell) declaration(clause *syntax.DeclClause) outcome {
	d := declarer{Shell: s, command: clause.Variant.Value}
	for _, arg := range clause.Args {
		switch {
		case arg.Name == nil:
			list := s.fields([]*syntax.Word{arg.Value})
			for _, text := range list.words {
				d.word(text)
			}
		case arg.Naked:
			d.declare(arg.Name.Value, nil)
		default:
			d.declare(arg.Name.Value, s.assigned(arg))
		}
	}
	return outcome{}
}

// A declarer is a declaration command, with the options that it has met.
type declarer struct {
	*Shell
	command string
	on, off string
}

// word takes an argument that became an option, a name or an assignment only by expansion.
func (d *declarer) word(text string) {
	name, content, assigns := strings.Cut(text, "=")
	switch {
	case strings.HasPrefix(text, "-"):
		d.on += text
	case strings.HasPrefix(text, "+"):
		d.off += text
	case text == "" || !word.Known(name) && !strings.Contains(name, word.Bracket):
		d.murky = true
	case !assigns:
		d.declare(name, nil)
	case strings.HasPrefix(content, "(") && strings.ContainsAny(d.on, "aA"):
		d.nested(word.Plain(text))
	default:
		d.subscripts(word.Plain(name))
		d.declare(strings.TrimSuffix(name, "+"), scalar(word.Plain(content), nil))
	}
}

func (d *declarer) declare(name string, to *value) {
	exporting := d.command == "export" || strings.Contains(d.on, "x")
	switch {
	case name == "":
		return
	case strings.ContainsAny(d.on, "fF"):
		if fn := d.table[functionPrefix+name]; fn != nil && exporting {
			exported := *fn
			exported.exported = true
			d.put(functionPrefix+name, &exported)
		}
		d.print(unknownText())
		return
	case strings.Contains(d.on, "p"):
		d.print(d.ctx.World.Invoke(d.invocation([]string{"printenv", name}, nil)).Map(word.Obscure))
		return
	}
	if d.frame != nil && d.command != "export" && d.command != "readonly" && !strings.Contains(d.on, "g") {
		if d.frame.hide(name, d.table[name]) {
			d.put(name, unsetValue())
		}
	}
	if to == nil {
		to = d.get(name)
		if to.states[0].first() == word.Unset && !exporting {
			to = unsetValue()
		}
	}
	declared := *to
	declared.exported = declared.exported || exporting
	declared.integer = strings.Contains(d.on, "i")
	unexporting := strings.Contains(d.off, "x") || d.command == "export" && strings.Contains(d.on, "n")
	switch {
	case unexporting:
		d.ctx.World.Change(Change{Name: name, Unset: true})
		declared.exported = false
		d.put(name, &declared)
	case strings.Contains(d.on, "n") || d.command == "nameref":
		d.subscripts(declared.states[0].first())
		declared.nameref = true
		d.put(name, &declared)
	default:
		d.set(name, &declared)
	}
}
