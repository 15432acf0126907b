package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// expansion is one string, and where its value came from.
type expansion struct {
	text    string
	sources []Source
}

// fields is a list of words, and where their values came from.
type fields struct {
	words   []string
	sources []Source
}

// mode says which steps of expansion apply.
type mode uint8

const (
	splitting mode = 1 << iota // unquoted results are split into fields
	globbing                   // unquoted glob characters are wildcards
)

// quoting is the kind of quotes that a part stands in.
type quoting uint8

const (
	unquoted quoting = iota
	inDoubleQuotes
	inDocument
)

// An expander builds fields from the parts of words.
type expander struct {
	*Shell
	fields
	mode    mode
	current strings.Builder
	started bool // the current field exists, even if it is empty
}

func (e *expander) add(text string) {
	e.current.WriteString(text)
	e.started = true
	if e.current.Len() > MaxText {
		panic(TooLong)
	}
}

func (e *expander) endField() {
	if !e.started {
		return
	}
	field := e.current.String()
	// Whether a [ opens a class is known only once the whole field is.
	if at := strings.LastIndex(field, word.Bracket); at >= 0 && !strings.Contains(field[at:], "]") {
		last := strings.LastIndexByte(field, ']') + 1
		field = field[:last] + strings.ReplaceAll(field[last:], word.Bracket, "[")
	}
	e.ctx.Spend(1 + len(field)/64)
	e.words = append(e.words, field)
	e.current.Reset()
	e.started = false
}

// fields expands words as a command's arguments are. Globs stay patterns.
func (s *Shell) fields(words []*syntax.Word) fields {
	e := expander{Shell: s, mode: splitting | globbing}
	e.words = make([]string, 0, len(words))
	for _, w := range words {
		if literal, ok := w.Parts[0].(*syntax.Lit); ok && len(w.Parts) == 1 && isPlain(literal.Value) {
			e.words = append(e.words, literal.Value)
			continue
		}
		for _, parts := range s.braces(w) {
			e.parts(parts, unquoted)
			e.endField()
		}
	}
	s.ctx.Spend(len(words) / 4)
	return e.fields
}

func isPlain(literal string) bool {
	for i := range len(literal) {
		switch literal[i] {
		case '\\', '*', '?', '[', '{', '~', carriageReturn[0]:
			return false
		}
	}
	return literal == "" || literal[0] != '='
}

func (s *Shell) single(w *syntax.Word, mode mode, quotes quoting) expansion {
	if w == nil {
		return expansion{}
	}
	e := expander{Shell: s, mode: mode}
	e.parts(w.Parts, quotes)
	e.endField()
	return expansion{strings.Join(e.words, " "), e.sources}
}

// scalar expands a word as the value of an assignment is.
func (s *Shell) scalar(w *syntax.Word) expansion { return s.single(w, 0, unquoted) }

// pattern expands a word as a pattern of case is.
func (s *Shell) pattern(w *syntax.Word) string { return s.single(w, globbing, unquoted).text }

// document expands the body of a here-document.
func (s *Shell) document(w *syntax.Word) expansion { return s.single(w, 0, inDocument) }

// expandText expands text that the parser left as a literal, where bash does not.
func (s *Shell) expandText(text string) expansion {
	if !strings.ContainsAny(text, "$`") {
		return expansion{text: text}
	}
	s.ctx.Descend()
	defer s.ctx.Ascend()
	text = normalise(text)
	w, err := s.ctx.parser(s.dialect).Document(s.ctx.reader(text))
	if err != nil || strings.Contains(text, "\\\n") || strings.Contains(text, "<<") {
		// As a here-document it gets all the care that a program does.
		s.nested(": <<" + word.Unset + "\n" + text + " \n" + word.Unset)
		return expansion{text: word.Unknown}
	}
	defer func(outer *source) { s.source = outer }(s.source)
	s.source = &source{text: text}
	return s.document(w)
}

// expandsQuoted is for a word in which single quotes are only characters. If they hide a
// substitution from the parser, it expands the word's text, and reports that it has.
func (s *Shell) expandsQuoted(w *syntax.Word) bool {
	hides := w != nil && slices.ContainsFunc(w.Parts, func(part syntax.WordPart) bool {
		quoted, ok := part.(*syntax.SglQuoted)
		return ok && (strings.Contains(quoted.Value, "$(") || strings.Contains(quoted.Value, "`"))
	})
	if hides {
		s.expandText(s.source.slice(w))
	}
	return hides
}

func (e *expander) parts(parts []syntax.WordPart, quotes quoting) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			e.literal(restore(part.Value), quotes, i == 0, i == len(parts)-1)
		case *syntax.SglQuoted:
			e.singleQuoted(part, quotes)
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				e.add("")
			}
			e.parts(part.Parts, inDoubleQuotes)
		case *syntax.ParamExp:
			e.parameter(part, quotes)
		case *syntax.CmdSubst:
			output := e.substitute(part)
			e.sources = MergeSources(e.sources, output.sources)
			e.result(output.text, quotes)
		case *syntax.ArithmExp:
			e.add(e.arithmetic(part.X))
		case *syntax.ProcSubst:
			e.add(e.processSubstitution(part))
		case *syntax.ExtGlob:
			e.extendedGlob(part)
		default:
			e.add(word.Unknown)
		}
	}
}

func (e *expander) singleQuoted(part *syntax.SglQuoted, quotes quoting) {
	switch text := restore(part.Value); {
	case part.Dollar:
		e.add(ansiC(text))
	case quotes != unquoted:
		// As in "${x:-'$(cmd)'}", where the single quotes are only characters.
		e.add("'" + e.expandText(text).text + "'")
	default:
		e.add(text)
	}
}

func (e *expander) literal(text string, quotes quoting, first, last bool) {
	switch quotes {
	case inDoubleQuotes:
		e.add(unescape(text, "$`\"\\"))
		return
	case inDocument:
		e.add(unescape(text, "$`\\"))
		return
	}
	if first {
		text = e.tilde(text, last)
	}
	if e.dialect == Zsh && last && !first && e.mode&splitting != 0 {
		text = withoutQualifiers(text)
	}
	for text != "" {
		special := strings.IndexAny(text, `\*?[`)
		if special < 0 || special == len(text)-1 && text[special] == '\\' {
			e.add(text)
			return
		}
		e.add(text[:special])
		if text[special] == '\\' {
			special++
			e.add(text[special : special+1])
		} else {
			e.add(e.wildcard(text[special]))
		}
		text = text[special+1:]
	}
}

func (e *expander) wildcard(character byte) string {
	if e.mode&globbing == 0 {
		return string(character)
	}
	return [...]string{word.Star, word.One, word.Bracket}[strings.IndexByte("*?[", character)]
}

// tilde expands a ~ at the start of a word, or after the = of one that looks like
// an assignment. It returns the text that is left.
func (e *expander) tilde(text string, last bool) string {
	if e.dialect == Zsh && len(text) > 1 && text[0] == '=' && e.mode&splitting != 0 && text[1] != '=' {
		e.add("/usr/bin/") // zsh's =command
		return text[1:]
	}
	if name, after, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		e.add(name + "=")
		text = "~" + after
	}
	if !strings.HasPrefix(text, "~") {
		return text
	}
	end := strings.IndexAny(text, "/:")
	if end < 0 && last {
		end = len(text)
	}
	if end < 0 || strings.ContainsAny(text[:end], `\*?[`) {
		return text
	}
	switch user := text[1:end]; user {
	case "", e.start.Env.Get("USER"):
		e.add(e.text("HOME"))
	case "+":
		e.add(e.folder())
	case "-":
		e.add(e.text("OLDPWD"))
	case "root":
		e.add("/root")
	default:
		e.add("/home/" + user)
	}
	return text[end:]
}

// result adds the value of a parameter or substitution, which is split and globbed unless it is quoted.
func (e *expander) result(text string, quotes quoting) {
	if quotes != unquoted || e.mode == 0 {
		e.add(text)
		return
	}
	if e.mode&splitting == 0 {
		e.add(word.Glob(text))
		return
	}
	separators := e.separators()
	for text != "" {
		end := strings.IndexAny(text, separators)
		if end < 0 {
			e.add(word.Glob(text))
			return
		}
		if end > 0 {
			e.add(word.Glob(text[:end]))
		}
		e.endField()
		text = text[end+1:]
	}
}

func (s *Shell) separators() string {
	if held := s.table["IFS"]; held != nil {
		if st := s.pick("IFS", held); len(st.items) > 0 && word.Known(st.first()) {
			return st.first()
		}
	}
	return " \t\n"
}

// extendedGlob reads @(a|b) as each of its choices, and the other forms as a star.
func (e *expander) extendedGlob(glob *syntax.ExtGlob) {
	inner := e.expandText(restore(glob.Pattern.Value)).text
	if strings.Contains(inner, "<(") || strings.Contains(inner, ">(") {
		e.salvage(source{}, inner)
	}
	switch {
	case e.mode&splitting == 0:
		e.add(word.Unknown)
	case glob.Op == syntax.GlobExcept || strings.Contains(inner, "("):
		e.add(word.Star)
	default:
		choices := strings.Split(inner, "|")
		e.add(word.Glob(choices[e.choose(positionKey(glob), len(choices))]))
	}
}

// positionKey names the choice that is made at a node.
func positionKey(node syntax.Node) string { return "\x00" + strconv.Itoa(int(node.Pos().Offset())) }

// substitute runs a command substitution.
func (s *Shell) substitute(substitution *syntax.CmdSubst) expansion {
	s.ctx.Descend()
	defer s.ctx.Ascend()
	stmts := substitution.Stmts
	if len(stmts) == 1 && stmts[0].Cmd == nil && len(stmts[0].Redirs) == 1 && stmts[0].Redirs[0].Op == syntax.RdrIn {
		content := s.ctx.World.Open(s.at(s.scalar(stmts[0].Redirs[0].Word).text))
		s.ctx.World.Consume(s.invocation(nil, nil), content)
		return expansion{strings.TrimRight(content.Text(), "\n"), content.Sources}
	}
	outer := s.blurred
	s.blurred = false
	output := s.capture(func() { s.subshell(func() outcome { return s.block(stmts) }) })
	text := strings.TrimRight(output.Text(), "\n")
	if len(text) > MaxText && len(output.Sources) > 0 && strings.HasSuffix(text, word.Decoded) {
		text = word.Decoded // a large file: fine as data, but not to be run unread
	}
	s.ctx.spendOn(text)
	if _, unread := Unread(text); s.blurred && !unread {
		// The output is that of several ways, one after another. Any line may be all of it.
		choices := append([]string{word.Unknown}, strings.SplitN(text, "\n", maxStates-1)...)
		text = choices[s.choose(positionKey(substitution), len(choices))]
	}
	s.blurred = outer
	return expansion{text, output.Sources}
}

// processSubstitution runs <( ) or queues >( ), and returns the name of its pipe.
func (s *Shell) processSubstitution(substitution *syntax.ProcSubst) string {
	s.ctx.Descend()
	defer s.ctx.Ascend()
	s.ctx.pipes++
	path := "/dev/fd/" + strconv.Itoa(1000+s.ctx.pipes)
	if substitution.Op == syntax.CmdOut {
		s.listeners = append(s.listeners, listener{path, substitution.Stmts})
		return path
	}
	blurred := s.blurred
	output := s.capture(func() { s.subshell(func() outcome { return s.block(substitution.Stmts) }) })
	s.blurred = blurred
	s.ctx.World.Redirect(s.invocation(nil, nil), s.at(path), false, output)
	return path
}
