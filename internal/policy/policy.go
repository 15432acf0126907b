// Package policy turns actions into verdicts, and loads and verifies policy files.
package policy

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/action"
)

// Verdict is what becomes of a request. A stricter one is greater.
type Verdict uint8

// The verdicts.
const (
	Allow Verdict = iota
	Ask
	Block
)

func (v Verdict) String() string { return [...]string{"allow", "ask", "block"}[v] }

// Policy is the built-in rules, with every layer of files added. The zero value is the built-in policy.
type Policy struct {
	Site   action.Site
	Shell  string   // the real shell, if a file names one
	Watch  bool     // whether login shells run under the watch
	Syslog []string // the sockets that get a copy of each record

	Files   []*File
	Foreign []string // project files that were passed over because somebody else owns them

	blocks, asks, allows ruleSet
}

// Add lays a file over the policy.
func (p *Policy) Add(file *File) {
	p.Files = append(p.Files, file)
	p.blocks.add(file.Block)
	p.asks.add(file.Ask)
	site := &p.Site
	site.Production = append(site.Production, file.Site.Production...)
	site.Identities = append(site.Identities, file.Site.Identities...)
	site.Protected = append(site.Protected, file.Site.Protected...)
	site.Commands = append(site.Commands, file.Site.Commands...)
	site.TokenBroker = cmp.Or(site.TokenBroker, file.Site.TokenBroker)
	if file.sendsSyslog() && !slices.Contains(p.Syslog, file.Syslog) {
		p.Syslog = append(p.Syslog, file.Syslog)
	}
	if file.Layer == Project {
		return
	}
	p.allows.add(file.Allow)
	p.Shell = cmp.Or(file.Shell, p.Shell)
	site.DeployTest = cmp.Or(file.Site.DeployTest, site.DeployTest)
	if file.Watch != nil {
		p.Watch = *file.Watch
	}
	if file.Site.KnownDaemons != nil {
		site.KnownDaemons = append(append([]string{}, site.KnownDaemons...), file.Site.KnownDaemons...)
	}
}

// Lift adds allow prefixes that come from no file.
func (p *Policy) Lift(prefixes []string) { p.allows.add(prefixes) }

// Judge returns the verdict on an action, and the longest rule of the strictest
// tier. An Allow has a rule only when that rule lifted an ask.
func (p *Policy) Judge(name action.Name) (verdict Verdict, rule string) {
	if rule := longer(longest(builtinBlocks, name), p.blocks.longest(name)); rule != "" {
		return Block, rule
	}
	if rule = longer(longest(builtinAsks, name), p.asks.longest(name)); rule == "" {
		return Allow, ""
	}
	if lift := p.allows.longest(name); lift != "" && !p.Pinned(name) {
		return Allow, lift
	}
	return Ask, rule
}

// Pinned reports whether a policy file blocks the action, or blocks doing it
// without approval. Neither allow, the exception nor the operator's step lifts it then.
func (p *Policy) Pinned(name action.Name) bool { return p.blocks.longest(name.Unapproved()) != "" }

// HostTaboo reports whether the exception lifts the action.
func (p *Policy) HostTaboo(name action.Name) bool {
	return longest(hostTaboos, name) != "" && !name.HasPrefix(string(action.SSHKeyExport)) && !p.Pinned(name)
}

// Lifts reports whether there is any ask that prefix would lift.
func (p *Policy) Lifts(prefix string) bool {
	liftable := func(name action.Name) bool {
		return longest(builtinBlocks, name) == "" && !p.Pinned(name)
	}
	if name := action.Name(prefix); longest(builtinAsks, name) != "" || p.asks.longest(name) != "" {
		return liftable(name)
	}
	for _, file := range append([]*File{Builtin()}, p.Files...) {
		for _, ask := range file.Ask {
			if action.Name(ask).HasPrefix(prefix) && liftable(action.Name(ask)) {
				return true
			}
		}
	}
	return false
}

// A ruleSet finds a name's rules in time that does not grow with their number.
type ruleSet struct {
	written   map[string]string // from lower case to the file's spelling
	maxLength int
}

func (s *ruleSet) add(rules []string) {
	if s.written == nil && len(rules) > 0 {
		s.written = make(map[string]string, len(rules))
	}
	for _, rule := range rules {
		lower := strings.ToLower(rule)
		s.written[lower] = rule
		s.maxLength = max(s.maxLength, len(lower))
	}
}

func (s *ruleSet) longest(name action.Name) string {
	lower := strings.ToLower(string(name))
	for length := min(len(lower), s.maxLength); length > 0; length-- {
		if rule, ok := s.written[lower[:length]]; ok {
			return rule
		}
	}
	return ""
}

func longest(rules []string, name action.Name) (found string) {
	for _, rule := range rules {
		if len(rule) > len(found) && name.HasPrefix(rule) {
			found = rule
		}
	}
	return found
}

func longer(a, b string) string {
	if len(b) > len(a) {
		return b
	}
	return a
}
