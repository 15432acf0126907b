package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// parameter is the value of a parameter on its way through the operators.
type parameter struct {
	items   []string // none when it is unset
	list    byte     // '@' or '*' when it is a whole array, else 0
	sources []Source
}

func (e *expander) parameter(exp *syntax.ParamExp, quotes quoting) {
	e.ctx.Descend()
	defer e.ctx.Ascend()
	p := e.fetch(exp)
	if exp.Exp != nil && isConditional(exp.Exp.Op) && e.conditional(exp, &p, quotes) {
		return
	}
	if len(p.items) == 1 && p.items[0] == word.Unset && e.table[noUnsetKey] != nil && e.text(noUnsetKey) == "-" {
		p.items = []string{word.Unknown} // The shell stops rather than go on with nothing.
	}
	e.transform(exp, &p)
	e.sources = MergeSources(e.sources, p.sources)
	if e.dialect == Zsh && p.list == 0 && exp.Split != syntax.OptOn && exp.Flags == nil && quotes == unquoted {
		if len(p.items) > 0 && p.items[0] != "" {
			e.add(p.items[0]) // zsh does not split a parameter
		}
		return
	}
	if p.list == 0 || p.list == '*' && quotes != unquoted {
		separator := e.separators()
		e.result(strings.Join(p.items, separator[:min(1, len(separator))]), quotes)
		return
	}
	for i, item := range p.items {
		if i > 0 {
			e.endField()
		}
		e.result(item, quotes)
	}
}

// fetch returns the parameter that exp names, indexed if it says so.
func (s *Shell) fetch(exp *syntax.ParamExp) parameter {
	if exp.Param == nil {
		inner := s.scalar(&syntax.Word{Parts: []syntax.WordPart{exp.NestedParam}})
		return parameter{items: []string{inner.text}, sources: inner.sources}
	}
	name, index := exp.Param.Value, ""
	if exp.Index != nil {
		index = s.index(exp.Index)
	}
	if !exp.Excl {
		return s.lookup(name, index)
	}
	if index == "@" || index == "*" {
		return parameter{items: s.pick(name, s.get(name)).indexes(), list: index[0]}
	}
	indirect := strings.Join(s.lookup(name, index).items, " ")
	s.subscripts(indirect)
	name, index, _ = strings.Cut(strings.TrimSuffix(indirect, "]"), "[")
	if exp.Names != 0 || name == "" || !word.Known(name) {
		return parameter{items: []string{word.Unknown}}
	}
	return s.lookup(name, index)
}

func (st state) indexes() []string {
	if st.keys != nil {
		return st.keys
	}
	indexes := make([]string, len(st.items))
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	return indexes
}

// open reports whether the list may hold more items than it shows.
func (st state) open() bool { return slices.ContainsFunc(st.items, isIndefinite) }

func isIndefinite(item string) bool { return word.Opaque(item) || word.IsGlob(item) }

func (s *Shell) lookup(name, index string) parameter {
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		name, index = paramsKey, strconv.Itoa(position-1)
	} else if name == "@" || name == "*" {
		name, index = paramsKey, name
	} else if name == "#" {
		return parameter{items: []string{s.pick(paramsKey, s.get(paramsKey)).count()}}
	}
	name = s.target(name)
	held := s.get(name)
	st := s.pick(name, held)
	p := parameter{sources: held.sources}
	if name != paramsKey {
		p.sources = append(slices.Clip(p.sources), Source{Variable: name})
	}
	if s.dialect == Zsh && name != paramsKey && st.keys == nil {
		if position, err := strconv.Atoi(index); err == nil && position > 0 {
			index = strconv.Itoa(position - 1)
		} else if index == "" && len(st.items) > 1 {
			index = "@"
		}
	}
	if index == "@" || index == "*" {
		p.items, p.list = st.items, index[0]
	} else {
		p.items = s.element(name, st, index)
	}
	if s.lenient && (len(p.items) == 0 || p.items[0] == "" || p.items[0] == word.Unset) {
		p.items = []string{word.Unknown}
	}
	return p
}

func (st state) count() string {
	if st.open() {
		return word.Unknown
	}
	return strconv.Itoa(len(st.items))
}

// element returns the item at index, or any of them if that is not known.
func (s *Shell) element(name string, st state, index string) []string {
	if index == "" {
		return st.items[:min(1, len(st.items))]
	}
	position := slices.Index(st.keys, index)
	if st.keys == nil && word.Known(index) {
		var err error
		if position, err = strconv.Atoi(s.number(index)); err != nil {
			index = word.Unknown
		} else if position < 0 {
			position += len(st.items)
		}
	}
	switch {
	case !word.Known(index) && len(st.items) > 0:
		position = s.choose(name+"[]", min(len(st.items), maxCombinations))
	case position < 0 || position >= len(st.items):
		if st.open() || slices.ContainsFunc(st.keys, word.HasHole) {
			return []string{word.Unknown}
		}
		return nil
	}
	return st.items[position : position+1]
}

func isConditional(op syntax.ParExpOperator) bool {
	return op >= syntax.AlternateUnset && op <= syntax.AssignUnsetOrNull
}

// conditional applies ${x-word} and its kin, and reports whether it has added the result.
func (e *expander) conditional(exp *syntax.ParamExp, p *parameter, quotes quoting) (done bool) {
	op := exp.Exp.Op.String()
	text := strings.Join(p.items, " ")
	missing := truthOf(len(p.items) == 0 || text == "" && op[0] == ':' || text == word.Unset)
	if text == word.Unset && e.murky || missing == no && word.Opaque(text) {
		missing = maybe
	}
	op = strings.TrimPrefix(op, ":")
	operand := func() outcome { e.single(exp.Exp.Word, 0, quotes); return outcome{} }
	if missing != no && op != "+" {
		p.items = []string{strings.ReplaceAll(text, word.Unset, word.Unknown)}
		if text == "" {
			p.items[0] = word.Unknown
		}
	}
	if op == "?" {
		// The shell stops here rather than go on with nothing.
		e.unreached(operand)
		e.vouchFor(exp)
		return false
	}
	if missing == maybe {
		missing = truthOf(e.choose(positionKey(exp), 2) == 0)
	}
	if (missing == yes) == (op == "+") {
		e.skip(operand)
		if op == "+" {
			*p = parameter{}
		}
		return false
	}
	if op == "=" && exp.Param != nil {
		assigned := e.single(exp.Exp.Word, 0, quotes)
		e.set(exp.Param.Value, scalar(assigned.text, assigned.sources))
		*p = parameter{items: []string{assigned.text}, sources: assigned.sources}
		return false
	}
	if quotes != unquoted {
		e.add("")
	}
	if quotes != unquoted && e.expandsQuoted(exp.Exp.Word) {
		e.add(word.Unknown)
	} else if exp.Exp.Word != nil {
		e.operand(exp.Exp.Word.Parts, quotes)
	}
	return true
}

// operand expands the word of ${x-word}, in which even the literal blanks split fields.
func (e *expander) operand(parts []syntax.WordPart, quotes quoting) {
	for i, part := range parts {
		literal, ok := part.(*syntax.Lit)
		if !ok || quotes != unquoted || e.mode&splitting == 0 || !strings.ContainsAny(literal.Value, " \t(") {
			e.parts(parts[i:i+1], quotes)
			continue
		}
		if strings.Contains(literal.Value, "<(") || strings.Contains(literal.Value, ">(") {
			e.salvage(source{}, literal.Value)
		}
		e.result(unescape(literal.Value, ""), quotes)
	}
}

// vouchFor notes that the text has checked a variable, so it is not feared to be empty from here on.
func (s *Shell) vouchFor(exp *syntax.ParamExp) {
	if exp.Param == nil || !syntax.ValidName(exp.Param.Value) {
		return
	}
	held := *s.get(exp.Param.Value)
	held.states = slices.Clone(held.states)
	changed := false
	for i, st := range held.states {
		if text := st.first(); text == word.Unset || text == "" && len(st.items) < 2 && (!s.source.pruned || len(held.states) > 1) {
			held.states[i], changed = state{items: []string{word.Unknown}}, true
		}
	}
	if changed {
		s.put(exp.Param.Value, &held)
	}
}

// transform applies the operators that compute a new value from the old.
func (s *Shell) transform(exp *syntax.ParamExp, p *parameter) {
	var change func(string) string
	switch {
	case exp.Length || exp.IsSet || exp.Width:
		length := state{items: p.items}.count()
		if text := strings.Join(p.items, ""); p.list == 0 && word.Known(text) {
			length = strconv.Itoa(len([]rune(text)))
		} else if p.list == 0 {
			length = word.Unknown
		}
		*p = parameter{items: []string{length}}
	case exp.Slice != nil:
		change = s.slicer(exp, p)
	case exp.Repl != nil:
		change = s.replacer(exp.Repl)
	case exp.Exp != nil && !isConditional(exp.Exp.Op):
		change = s.operator(exp.Exp)
	case len(exp.Modifiers) > 0 || exp.Flags != nil:
		change = func(text string) string { return s.zshModified(exp, text) }
	}
	if change != nil {
		p.items = slices.Clone(p.items)
		for i, item := range p.items {
			p.items[i] = change(item)
		}
	}
}
