package tool

import (
	"slices"
	"strings"
	"unicode/utf8"

	"wardsh/internal/classify/word"
)

// Style says how a tool's option reader differs from GNU getopt_long.
type Style uint8

const (
	// InOrder ends the options at the first operand, as wrappers do.
	InOrder Style = 1 << iota
	// Exact accepts no abbreviated long options.
	Exact
	// OneDash reads -name as a long option and has no clusters, like Go's flag package.
	OneDash
	// Booleans reads --flag=false as if the flag were not given.
	Booleans
	// Raw reads no options at all: every argument is an operand.
	Raw
	// NoHelp is for a tool that does its work even when given --help.
	NoHelp

	// Modern is how the command-line libraries of Go, Rust and Node read options.
	Modern = Exact | Booleans
)

// Option is one option as it was given.
type Option struct {
	Spellings string // all its names, separated by |
	Value     string
}

// Is reports whether the option has one of these names, which are separated by spaces.
func (o Option) Is(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if Among(name, o.Spellings, '|') {
			return true
		}
	}
	return false
}

// Args is a command line, sorted into options and operands. Wherever a method
// takes names, they are separated by spaces, and any spelling of an option will do.
type Args struct {
	Options  []Option
	Operands []string
	// Dashes is how many operands came before "--", or -1 if there was none.
	Dashes int
}

// Parse reads args by a grammar in the form of Tool.Options.
// An option that the grammar lacks is a flag, or has the value after its =.
func Parse(grammar string, style Style, args []string) Args {
	parsed := Args{Dashes: -1}
	if style&Raw != 0 {
		parsed.Operands = args
		return parsed
	}
	for len(args) > 0 {
		arg, unread := args[0], args
		args = args[1:]
		switch {
		case arg == "--":
			parsed.Dashes = len(parsed.Operands)
			parsed.Operands = append(parsed.Operands, args...)
			return parsed
		case len(arg) < 2 || arg[0] != '-':
			if style&InOrder != 0 {
				parsed.Operands = slices.Clip(unread)
				return parsed
			}
			if parsed.Operands == nil {
				parsed.Operands = make([]string, 0, len(unread))
			}
			parsed.Operands = append(parsed.Operands, arg)
		case arg[1] == '-' || style&OneDash != 0:
			args = parsed.readLong(grammar, style, strings.TrimPrefix(arg[1:], "-"), args)
		default:
			args = parsed.readCluster(grammar, style, arg[1:], args)
		}
	}
	return parsed
}

type arity uint8

const (
	flag arity = iota
	required
	optional
)

func (a *Args) readLong(grammar string, style Style, arg string, rest []string) []string {
	name, value, attached := strings.Cut(arg, "=")
	spellings, takes := lookup(grammar, name, style&(Exact|OneDash) == 0)
	switch {
	case takes == required && !attached && len(rest) > 0:
		value, rest = rest[0], rest[1:]
	case takes == flag && style&Booleans != 0 && (strings.EqualFold(value, "false") || value == "0"):
		return rest
	}
	a.Options = append(a.Options, Option{spellings, value})
	return rest
}

func (a *Args) readCluster(grammar string, style Style, cluster string, rest []string) []string {
	for cluster != "" {
		_, size := utf8.DecodeRuneInString(cluster)
		spellings, takes := lookup(grammar, cluster[:size], false)
		cluster = cluster[size:]
		option := Option{Spellings: spellings}
		if takes != flag {
			option.Value, cluster = cluster, ""
			if option.Value == "" && takes == required && len(rest) > 0 {
				option.Value, rest = rest[0], rest[1:]
			} else if style&Booleans != 0 {
				option.Value = strings.TrimPrefix(option.Value, "=")
			}
		}
		a.Options = append(a.Options, option)
	}
	return rest
}

// lookup finds name in the grammar, or else the first long option that it abbreviates.
func lookup(grammar, name string, abbreviate bool) (spellings string, takes arity) {
	entry := findEntry(grammar, name, true)
	if entry == "" && abbreviate {
		entry = findEntry(grammar, name, false)
	}
	if entry == "" {
		return name, flag
	}
	if spellings, ok := strings.CutSuffix(entry, "=?"); ok {
		return spellings, optional
	}
	if spellings, ok := strings.CutSuffix(entry, "="); ok {
		return spellings, required
	}
	return entry, flag
}

const blanks = " \t\n"

func findEntry(grammar, name string, whole bool) string {
	if name == "" || strings.ContainsAny(name, blanks+"|=") {
		return ""
	}
	for from := 0; ; {
		i := strings.Index(grammar[from:], name)
		if i < 0 {
			return ""
		}
		start := from + i
		from = start + len(name)
		starts := start == 0 || strings.IndexByte(blanks+"|", grammar[start-1]) >= 0
		ends := from == len(grammar) || strings.IndexByte(blanks+"|=", grammar[from]) >= 0
		if starts && (ends || !whole) {
			entry := grammar[strings.LastIndexAny(grammar[:start], blanks)+1:]
			if end := strings.IndexAny(entry, blanks); end >= 0 {
				entry = entry[:end]
			}
			return entry
		}
	}
}

// Among reports whether name is one of the items in list. With a space as the
// separator, tabs and newlines separate too.
func Among(name, list string, separator byte) bool {
	separates := func(c byte) bool { return c == separator || separator == ' ' && (c == '\n' || c == '\t') }
	if name == "" || strings.IndexByte(name, separator) >= 0 {
		return false
	}
	for from := 0; ; {
		i := strings.Index(list[from:], name)
		if i < 0 {
			return false
		}
		start := from + i
		from = start + len(name)
		if (start == 0 || separates(list[start-1])) && (from == len(list) || separates(list[from])) {
			return true
		}
	}
}

// In reports whether name is in a list whose items are separated by white space.
func In(name, list string) bool { return Among(name, list, ' ') }

// HasWord reports whether any run of letters in text, in lower case, is in the list of words.
func HasWord(text, words string) bool {
	for part := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if In(part, words) {
			return true
		}
	}
	return false
}

// Has reports whether any of the options was given.
func (a Args) Has(names string) bool {
	_, ok := a.Lookup(names)
	return ok
}

// Lookup returns the last value given to any of the options.
func (a Args) Lookup(names string) (value string, ok bool) {
	for i := len(a.Options) - 1; i >= 0; i-- {
		if a.Options[i].Is(names) {
			return a.Options[i].Value, true
		}
	}
	return "", false
}

// Value returns the last value given to any of the options, or "".
func (a Args) Value(names string) string {
	value, _ := a.Lookup(names)
	return value
}

// Values returns every value given to the options, in order.
func (a Args) Values(names string) []string {
	var values []string
	for _, option := range a.Options {
		if option.Is(names) {
			values = append(values, option.Value)
		}
	}
	return values
}

// Operand returns the operand at i, counting from the end when i is negative, or "".
func (a Args) Operand(i int) string {
	if i < 0 {
		i += len(a.Operands)
	}
	if i < 0 || i >= len(a.Operands) {
		return ""
	}
	return a.Operands[i]
}

// From returns the operands from i on.
func (a Args) From(i int) []string { return a.Operands[min(i, len(a.Operands)):] }

// After returns the operands that follow verb, which has the form of Rule.Verb.
func (a Args) After(verb string) (rest []string, ok bool) {
	rest = a.Operands
	for choices := range strings.FieldsSeq(verb) {
		if len(rest) == 0 || !fits(rest[0], choices) {
			return nil, false
		}
		rest = rest[1:]
	}
	return rest, true
}

// Verb reports whether the operands start with verb, which has the form of Rule.Verb.
func (a Args) Verb(verb string) bool {
	_, ok := a.After(verb)
	return ok
}

func fits(operand, choices string) bool {
	if !strings.Contains(choices, "*") {
		return Among(operand, choices, '|')
	}
	for choice := range strings.SplitSeq(choices, "|") {
		if word.Match(word.Glob(choice), operand) {
			return true
		}
	}
	return false
}
