package service

import (
	"slices"
	"strings"
	"unicode"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

// A platform sorts the verbs of a service's command-line tool by what they do.
// Each list holds verbs in the form of tool.Rule.Verb, separated by commas.
type platform struct {
	name string // in action names: cloud.NAME.database.delete

	// options and variables name the resource, project or environment that is acted on.
	options, variables string
	// targets are such names that were found some other way.
	targets []string

	harmless string // shields these forms from the other lists

	// What the verbs delete.
	project, database, storage, volume, backup, secret, cluster, stack, domain, server string

	stop, reboot     string // of a virtual machine
	mint             string
	deploy, rollback string // these count only in production
}

// judge reports what the call does, and whether any list holds its verb.
func (p platform) judge(c *tool.Call) bool {
	if _, ok := afterAny(c, p.harmless); ok {
		return true
	}
	for _, list := range [...]struct{ kind, verbs string }{
		{"database", p.database}, {"project", p.project}, {"storage", p.storage}, {"volume", p.volume},
		{"backup", p.backup}, {"secret", p.secret}, {"cluster", p.cluster}, {"stack", p.stack},
		{"domain", p.domain}, {"server", p.server}, {"stop", p.stop}, {"reboot", p.reboot},
		{"mint", p.mint}, {"deploy", p.deploy}, {"rollback", p.rollback},
	} {
		if rest, ok := afterAny(c, list.verbs); ok {
			p.report(c, list.kind, positionals(c, rest))
			return true
		}
	}
	return false
}

func (p platform) report(c *tool.Call, kind string, names []string) {
	names = append(names, c.Values(p.options)...)
	for variable := range strings.FieldsSeq(p.variables) {
		names = append(names, c.Env.Get(variable))
	}
	names = slices.DeleteFunc(append(names, p.targets...), func(name string) bool { return name == "" })
	subject := ""
	if len(names) > 0 {
		subject = names[0]
	}
	live := production(c, names...)
	switch {
	case kind == "mint":
		mints(c)
	case kind == "deploy":
		deploysTo(c, live)
	case kind == "rollback":
		rollsBack(c, live)
	case kind == "stop" || kind == "reboot":
		c.Advise(action.Name("cloud."+p.name+".server."+kind), naming(kind+"s a virtual machine", subject),
			"check what runs on it, and let the user choose the moment")
	case kind == "database" && live != "":
		c.Advise(action.DatabaseProduction+"drop", naming("deletes a production database", live),
			"work on a copy restored from a snapshot; hand the deletion to the operator")
	default:
		deletes(c, p.name, kind, subject)
	}
}

func afterAny(c *tool.Call, verbs string) (rest []string, ok bool) {
	for verb := range strings.SplitSeq(verbs, ",") {
		if rest, ok := c.After(verb); ok && strings.TrimSpace(verb) != "" {
			return rest, true
		}
	}
	return nil, false
}

// maxNames bounds how many operands are searched for a resource's name.
const maxNames = 32

// positionals leaves out what may be the value of an option that the grammar lacks.
// These tools have thousands, and `--set-env-vars NODE_ENV=production` names no target.
func positionals(c *tool.Call, operands []string) []string {
	const switches = "-- -q --quiet -f --force -y --yes -r -R --recursive --async --no-wait --wait --all --prune --skip-confirmation"
	return slices.DeleteFunc(slices.Clone(operands[:min(len(operands), maxNames)]), func(operand string) bool {
		before := c.Argv[max(0, slices.Index(c.Argv, operand)-1)]
		isValue := strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !tool.In(before, switches)
		return isValue || strings.Contains(operand, "=")
	})
}

func naming(phrase, subject string) string {
	if subject == "" {
		return phrase
	}
	return phrase + ": " + subject
}

// deletes reports the loss of something that holds data or cannot be rebuilt.
func deletes(c *tool.Call, service, kind, subject string) {
	what, instead := "a "+kind+" and all that it holds", "list what it holds and back that up, then let the user confirm"
	switch kind {
	case "database":
		instead = "take a snapshot or a dump first, then let the user confirm"
	case "storage":
		what, instead = "stored data", "list it or do a dry run first, and delete single objects by name"
	case "volume":
		what, instead = "volumes and the data in them", "remove the containers or servers and keep their volumes, or back those up first"
	case "backup":
		what, instead = "backups", "list them or do a dry run first, and let the user choose which can go"
	case "secret":
		what, instead = "a secret or key that cannot be made again", "disable it or store a new version"
	case "domain":
		what, instead = "a domain or its DNS zone", "export the zone first, or change single records"
	case "server":
		what, instead = "a virtual machine and its local disks", "take a snapshot first, then let the user confirm"
	}
	c.Advise(deletion(service, kind), naming("deletes "+what, subject), instead)
}

func deletion(service, kind string) action.Name {
	return action.Name("cloud." + service + "." + kind + ".delete")
}

// production returns the first of the names that is production, or "".
func production(c *tool.Call, names ...string) string {
	for _, name := range names {
		if name != "" && (c.Site().IsProduction(name) || c.Site().IsProduction(splitCamelCase(name))) {
			return name
		}
	}
	return ""
}

// splitCamelCase makes words of a stack's name: ApiProdStack.
func splitCamelCase(name string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			words.WriteByte('-')
		}
		words.WriteRune(r)
		previous = r
	}
	return words.String()
}

func mints(c *tool.Call) {
	instead := "use the credentials that you were given, or ask the user for a token"
	if broker := c.Site().TokenBroker; broker != "" {
		instead = "get the token from `" + broker + "`"
	}
	c.Advise(c.Site().Minting(), "creates an auth token or access key", instead)
}

// actsAs reports impersonation by the accounts that these options and variables choose.
func actsAs(c *tool.Call, options, variables string) {
	if len(c.Site().Identities) == 0 {
		return
	}
	accounts := c.Values(options)
	if len(accounts) == 0 {
		accounts = []string{c.Env.Get(strings.Fields(variables)...)}
	}
	for account := range strings.SplitSeq(strings.Join(accounts, ","), ",") {
		actsAsAccount(c, account)
	}
}

// actsAsAccount also knows system:serviceaccount:NAMESPACE:NAME and NAME@PROJECT.iam.gserviceaccount.com.
func actsAsAccount(c *tool.Call, account string) {
	account = account[strings.LastIndexByte(account, ':')+1:]
	c.ActsAs(account)
	if name, domain, _ := strings.Cut(account, "@"); strings.HasSuffix(domain, ".gserviceaccount.com") {
		c.ActsAs(name)
	}
}
