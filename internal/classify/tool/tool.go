// Package tool is the language in which the catalogue says what a program does.
//
// A Tool is a table entry: names, an option grammar, and rules or a function.
// Through its Call it yields an action, a file effect, output, or another
// invocation, which goes round again.
package tool

import (
	"strings"

	"wardsh/internal/action"
)

// Tool describes one program, or several that behave alike. Tables of tools must
// stay static data (literals and named functions), so that they cost nothing at start-up.
type Tool struct {
	// Names are lower-case program names without .exe, separated by spaces.
	// A trailing * matches any ending, and a trailing # a version number or none.
	Names string
	// Options lists options, separated by spaces, with | between the spellings of
	// one. A trailing = takes a value, and =? a value only when it is attached:
	// "l|list t|type= color=?". A flag with a single spelling needs no entry.
	Options string
	Style   Style
	// Safe names the options, separated by spaces, with which the tool changes
	// nothing. --help is always among them, unless the style is NoHelp.
	Safe string
	// Rules are tried in order, and the first that fits decides. Run is called if none does.
	Rules []Rule
	Run   func(*Call)
	// Instead is the safe way, for findings that name none of their own.
	Instead string
	// Network says that the tool sends what it reads, and its arguments, to another machine.
	Network bool
	// Owns lists the prefixes of the actions that the tool's own file accesses amount to
	// when it works as it should: "account." for useradd. The watch lets those pass.
	Owns string
}

// Rule gives an action to one form of a command.
type Rule struct {
	// Verb matches the leading operands: words separated by spaces, each with
	// alternatives separated by |, in which * is a wildcard: "volume rm|remove".
	Verb string
	// With names options of which one must be given, and Unless options of which none may be.
	With, Unless string
	// Does is empty for a harmless form, which shields it from the rules below it.
	Does action.Name
	// Why is a verb phrase. In it and in Instead, {} stands for the operands after Verb.
	Why, Instead string
}

// Judge applies the tool's table entry to a call.
func (t *Tool) Judge(c *Call) {
	c.tool = t
	c.Args = Parse(t.Options, t.Style, c.Argv[1:])
	// A tool may look through its options once for each argument.
	c.world.Spend(len(c.Options) * len(c.Argv) / 64)
	asksForHelp := c.Has("help") || len(c.Argv) == 2 && c.Argv[1] == "--version"
	if asksForHelp && t.Style&NoHelp == 0 || c.Has(t.Safe) {
		return
	}
	if !c.Apply(t.Rules) && t.Run != nil {
		t.Run(c)
	}
}

// Apply carries out the first rule that fits the call, and reports whether one did.
func (c *Call) Apply(rules []Rule) bool {
	for i := range rules {
		rule := &rules[i]
		rest, ok := c.After(rule.Verb)
		if !ok || rule.With != "" && !c.Has(rule.With) || c.Has(rule.Unless) {
			continue
		}
		if rule.Does != "" {
			subject := strings.Join(rest, " ")
			if subject == "" {
				subject = "its target"
			}
			c.Advise(rule.Does, strings.ReplaceAll(rule.Why, "{}", subject), strings.ReplaceAll(rule.Instead, "{}", subject))
		}
		return true
	}
	return false
}
