package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/word"
)

// Everything that a subshell keeps to itself lives in one table, so that one
// mechanism undoes and merges it all. These keys cannot be the names of variables.
const (
	folderKey      = "\x00folder"
	folderStackKey = "\x00folders"
	paramsKey      = "@"
	functionPrefix = "\x00f"
	aliasPrefix    = "\x00a"
	hashPrefix     = "\x00h"
)

// A value is what a variable may hold: one of its states. Values are never changed in place.
type value struct {
	states   []state
	sources  []Source
	exported bool
	nameref  bool
	integer  bool
}

// A state is one thing that a variable may hold. The zero state is unset by the text.
type state struct {
	items    []string // a scalar has one
	keys     []string // beside items, in an associative array
	function *function
}

// maxStates bounds the alternatives of one variable; the rest become a hole.
const maxStates = 12

func scalar(text string, sources []Source) *value { return array([]string{text}, sources) }

func array(items []string, sources []Source) *value {
	return &value{states: []state{{items: items}}, sources: sources}
}

func unsetValue() *value { return &value{states: []state{{}}} }

func (st state) first() string {
	if len(st.items) == 0 {
		return ""
	}
	return st.items[0]
}

func (st state) equal(other state) bool {
	return st.function == other.function && slices.Equal(st.items, other.items) && slices.Equal(st.keys, other.keys)
}

// either returns the value that may be a or b.
func either(a, b *value) *value {
	if a == nil || a == b {
		return b
	}
	merged := *b
	merged.exported = a.exported || b.exported
	merged.sources = MergeSources(a.sources, b.sources)
	merged.states = slices.Clone(a.states)
	for _, st := range b.states {
		if !slices.ContainsFunc(merged.states, st.equal) {
			merged.states = append(merged.states, st)
		}
	}
	if excess := len(merged.states) - maxStates; excess > 0 {
		// Short paths are the ones that do harm, so they are the last to be forgotten.
		slices.SortStableFunc(merged.states, func(a, b state) int { return a.dullness() - b.dullness() })
		merged.states = append(merged.states[:maxStates-1], state{items: []string{word.Unknown}})
	}
	return &merged
}

func (st state) dullness() int {
	text := st.first()
	switch {
	case st.function != nil:
		return 0
	case !strings.HasPrefix(text, "/"):
		return 1000
	}
	return strings.Count(text, "/")
}

// variables is the table, with a trail of its changes by which they are undone.
type variables struct {
	table map[string]*value
	trail []assignment
	asked map[string]bool // names already put to Context.Definitions
}

// An assignment is a name and a value: on the trail the one that was replaced, elsewhere the new one.
type assignment struct {
	name  string
	value *value
}

func (v *variables) put(name string, to *value) {
	v.trail = append(v.trail, assignment{name, v.table[name]})
	v.table[name] = to
}

// rewind undoes the changes since mark.
func (v *variables) rewind(mark int) {
	for _, old := range slices.Backward(v.trail[mark:]) {
		v.table[old.name] = old.value
	}
	v.trail = v.trail[:mark]
}

// changesSince returns the changes since mark, in the order first made.
func (s *Shell) changesSince(mark int) []assignment {
	s.ctx.Spend((len(s.trail) - mark) / 4)
	var changes []assignment
	seen := map[string]bool{}
	for _, old := range s.trail[mark:] {
		if !seen[old.name] {
			seen[old.name] = true
			changes = append(changes, assignment{old.name, s.get(old.name)})
		}
	}
	return changes
}

// takeChanges undoes the changes since mark, and returns them.
func (s *Shell) takeChanges(mark int) []assignment {
	defer s.rewind(mark)
	return s.changesSince(mark)
}

func (v *variables) apply(changes []assignment) {
	for _, change := range changes {
		v.put(change.name, change.value)
	}
}

// merge makes each variable hold what any of the ways left in it.
func (s *Shell) merge(ways [][]assignment) {
	type tally struct {
		value *value
		ways  int
	}
	var names []string
	merged := map[string]tally{}
	for _, changes := range ways {
		for _, change := range changes {
			sofar := merged[change.name]
			if sofar.ways == 0 {
				names = append(names, change.name)
			}
			merged[change.name] = tally{either(sofar.value, change.value), sofar.ways + 1}
		}
	}
	for _, name := range names {
		result := merged[name]
		if result.ways < len(ways) {
			result.value = either(s.get(name), result.value)
		}
		s.ctx.Spend(len(result.value.states))
		s.put(name, result.value)
	}
}

// get returns a variable from the table, the live shell or the environment. It is never nil.
func (s *Shell) get(name string) *value {
	if held := s.table[name]; held != nil {
		return held
	}
	if name == "" || name[0] == 0 {
		return unsetValue()
	}
	if s.define(name) && s.table[name] != nil {
		return s.table[name]
	}
	if name == "_" {
		// After a branch, the last command that was read need not be the last that ran.
		return either(scalar(cmp.Or(s.lastWord, word.Unknown), nil), scalar(word.Unknown, nil))
	}
	if text, ok := s.start.Env.Lookup(name); ok && name != "IFS" && name != "PWD" {
		inherited := scalar(text, s.start.Sources)
		inherited.exported = true
		return inherited
	}
	return scalar(s.preset(name), nil)
}

// preset returns what the shell itself puts in a variable.
func (s *Shell) preset(name string) string {
	switch name {
	case "IFS":
		return " \t\n"
	case "PWD":
		return s.folder()
	case "HOME":
		return RemoteHome
	case "OPTIND":
		return "1"
	case "BASH", "SHELL":
		return "/bin/bash"
	case "BASH_VERSION":
		return "5" + word.Unknown
	case "BASH_SOURCE":
		if s.source != nil && s.source.file != "" {
			// A script compares this with $0 to learn whether it is run or sourced.
			if invoked := s.text("0"); path.Clean(s.start.Resolve(invoked)) == path.Clean(s.source.file) {
				return invoked
			}
			return s.source.file
		}
	case "RANDOM", "SRANDOM", "UID", "EUID", "PPID", "BASHPID", "SECONDS", "LINENO", "HOSTNAME", "OSTYPE", "HOSTTYPE",
		"MACHTYPE", "REPLY", "OPTARG", "BASH_REMATCH", "PIPESTATUS", "FUNCNAME", "EPOCHSECONDS", "USER", "LOGNAME",
		"?", "$", "!", "-":
		return word.Unknown
	}
	return word.Unset
}

// define takes in the live shell's definitions of name, once, and reports whether there were any.
func (s *Shell) define(name string) bool {
	if s.asked == nil || s.asked[name] {
		return false
	}
	s.asked[name] = true
	text := s.ctx.Definitions(name)
	if text == "" {
		return false
	}
	s.adopt(word.Clean(text))
	return true
}

// adopt runs definitions that were made before the text began, so no branch undoes them.
func (s *Shell) adopt(definitions string) {
	mark, defined := len(s.trail), len(s.defined)
	s.ctx.Allow(len(definitions))
	s.nested(definitions)
	s.trail, s.defined = s.trail[:mark], s.defined[:defined]
}

// Live makes this the shell that Context.Definitions speaks of.
func (s *Shell) Live() { s.asked = map[string]bool{} }

// target follows namerefs to the variable that name stands for.
func (s *Shell) target(name string) string {
	for range 8 {
		held := s.table[name]
		if held == nil || !held.nameref || held.states[0].first() == "" {
			break
		}
		name = held.states[0].first()
	}
	return name
}

// set assigns to a variable, which keeps its attributes.
func (s *Shell) set(name string, to *value) {
	if name = s.target(name); !word.Known(name) {
		return
	}
	old := s.table[name]
	if old == nil {
		_, inherited := s.start.Env.Lookup(name)
		old = &value{exported: inherited}
	}
	assigned := *to
	// A value remembers only the origins that matter, or a long script would drag them all along.
	mundane := func(source Source) bool { return source.Variable != "" && !s.ctx.World.Secret(source.Variable) }
	if slices.ContainsFunc(to.sources, mundane) {
		assigned.sources = slices.DeleteFunc(slices.Clone(to.sources), mundane)
	}
	assigned.exported, assigned.integer = to.exported || old.exported || s.table[allExportKey] != nil, to.integer || old.integer
	for _, st := range assigned.states {
		s.ctx.spendOn(st.first())
		change := Change{Name: name, Value: st.first()}
		if assigned.exported {
			change.Exported = assigned.sources
		}
		s.ctx.World.Change(change)
		s.deferred(name, st.first(), assigned.integer)
	}
	s.put(name, &assigned)
}

// allExportKey is present after set -a.
const allExportKey = "\x00allexport"

// deferred judges the values that the shell will run or expand by itself.
func (s *Shell) deferred(name, text string, integer bool) {
	switch name {
	case "PROMPT_COMMAND":
		s.someday(func() { s.nested(text) })
	case "PS0", "PS1", "PS2", "PS4":
		s.someday(func() { s.expandText(text) })
	}
	if integer {
		s.subscripts(text)
	}
}

func (s *Shell) unset(name string) {
	s.ctx.World.Change(Change{Name: name, Unset: true})
	s.put(name, unsetValue())
}

// exported is the environment that the shell hands down.
func (s *Shell) exported(name string) (string, bool) {
	if function, ok := strings.CutPrefix(name, exportedFunctionPrefix); ok {
		if held := s.table[functionPrefix+strings.TrimSuffix(function, "%%")]; held != nil && held.exported {
			if fn := held.states[len(held.states)-1].function; fn != nil {
				return fn.text(), true
			}
		}
	}
	held := s.table[name]
	if held == nil {
		return s.start.Env.Lookup(name)
	}
	if !held.exported {
		return "", false
	}
	st := s.pick(name, held)
	return st.first(), len(st.items) > 0
}

// text returns a variable's scalar value.
func (s *Shell) text(name string) string { return s.pick(name, s.get(name)).first() }
