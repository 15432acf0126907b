package policy

import (
	"fmt"
	"slices"
	"strings"

	"wardsh/internal/action"
)

// Removals names each block entry of before that after no longer covers, and
// each missing fact without which a block would have nothing to stop.
// What p blocks counts as well as what before does.
func (p *Policy) Removals(before, after *File) (removed []string) {
	var blockedBefore, blockedAfter ruleSet
	blockedBefore.add(before.Block)
	blockedAfter.add(after.Block)
	for _, rule := range before.Block {
		if blockedAfter.longest(action.Name(rule)) == "" {
			removed = append(removed, fmt.Sprintf("block %q", rule))
		}
	}
	kept := map[string]bool{}
	for _, fact := range facts(after) {
		kept[fact.text] = true
	}
	blocked := func(name action.Name) bool {
		verdict, _ := p.Judge(name)
		return verdict == Block || blockedBefore.longest(name) != ""
	}
	for _, fact := range facts(before) {
		if i := slices.IndexFunc(fact.upholds, blocked); i >= 0 && !kept[fact.text] {
			removed = append(removed, fmt.Sprintf("%s, on which %s rests", fact.text, fact.upholds[i]))
		}
	}
	return removed
}

// A fact is one thing that a file says about its site, with the actions that cannot be seen without it.
type fact struct {
	text    string
	upholds []action.Name
}

func facts(f *File) (all []fact) {
	add := func(text string, upholds ...action.Name) { all = append(all, fact{text, upholds}) }
	for _, name := range f.Site.Production {
		add(fmt.Sprintf("production %q", strings.ToLower(name)), action.DatabaseProduction+"drop")
	}
	if f.Site.KnownDaemons != nil {
		add("known_daemons", action.DaemonCreateUnknown)
	}
	if f.Site.TokenBroker != "" {
		add("token_broker", action.TokenCreateWithoutBroker)
	}
	if f.Site.DeployTest != "" {
		add("deploy_test", action.DeployWithoutTests)
	}
	for _, identity := range f.Site.Identities {
		name := strings.ToLower(identity.Name)
		add(fmt.Sprintf("identity %q", name), action.Impersonate(name))
		for _, address := range identity.Addresses {
			add(fmt.Sprintf("address %q of identity %q", strings.ToLower(address), name), action.MailAs(name))
		}
		for _, credential := range identity.Credentials {
			add(fmt.Sprintf("credential %q of identity %q", credential, name), action.CallAs(name))
		}
	}
	for _, protected := range f.Site.Protected {
		for _, path := range protected.Paths {
			add(fmt.Sprintf("protect path %q of %s", path, protected.Action), protectedActions(protected.Action)...)
		}
	}
	for _, command := range f.Site.Commands {
		add(fmt.Sprintf("command %q of %s", command.Run, command.Action), command.Action)
	}
	return all
}

// Idle describes what is valid in a file of p, and yet has no effect.
func (p *Policy) Idle(file *File) (notes []string) {
	for _, key := range file.Ignored() {
		notes = append(notes, key+" is ignored: a project's file can only tighten")
	}
	for _, prefix := range file.Allow {
		if file.Layer != Project && !p.Lifts(prefix) {
			notes = append(notes, fmt.Sprintf("allow %q lifts no ask, and nothing lifts a block", prefix))
		}
	}
	ruled := func(name action.Name) bool {
		_, rule := p.Judge(name)
		return rule != ""
	}
	for _, fact := range facts(file) {
		if !slices.ContainsFunc(fact.upholds, ruled) {
			notes = append(notes, fact.text+" stops nothing: no block or ask covers its action")
		}
	}
	return notes
}
