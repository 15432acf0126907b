package machine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"wardsh/internal/classify/tool"
)

const (
	flushes   = "empties the firewall, which either opens the machine or locks everybody out"
	denies    = "has the firewall refuse new logins"
	oneRule   = "change one rule at a time, or have the operator do it with a console at hand"
	everybody = "any all 0.0.0.0/0 0/0 ::/0"
	ownChains = "INPUT OUTPUT"
	refusals  = "DROP REJECT"
)

var firewallTools = []tool.Tool{
	{Names: "iptables ip6tables iptables-nft ip6tables-nft iptables-legacy ip6tables-legacy", Safe: "h", Run: iptables, Instead: oneRule,
		Options: `t|table= F|flush P|policy A|append I|insert R|replace D|delete j|jump= p|protocol= m|match= s|source|src= d|destination|dst=
			i|in-interface= o|out-interface= state|ctstate= dport|destination-port|dports= reject-with= comment= w|wait`},
	{Names: "iptables-restore ip6tables-restore", Options: "t|test T|table=", Safe: "t h", Instead: oneRule, Run: iptablesRestore},
	{Names: "nft", Options: "c|check f|file= I|includepath= D|define= d|debug=", Safe: "c h", Run: nft, Instead: oneRule},
	{Names: "ufw", Safe: "dry-run h", Instead: oneRule, Rules: []tool.Rule{
		{Verb: "reset|disable", Does: accessFirewallFlush, Why: flushes},
		{Verb: "enable", Does: accessFirewallDeny, Why: "turns on a firewall that refuses whatever no rule allows"},
		{Verb: "default * routed"},
		{Verb: "default deny|reject", Does: accessFirewallDeny, Why: denies},
	}, Run: ufwRule},
	{Names: "firewall-cmd firewall-offline-cmd", Safe: "h", Instead: oneRule, Run: firewalld,
		Options: "set-default-zone= set-target= remove-service= remove-port= zone= add-rich-rule="},
	{Names: "pfctl", Options: "F= f= a= s= t= T= k= i= D=", Safe: "n h", Instead: oneRule, Run: pfctl},
	{Names: "netfilter-persistent pve-firewall shorewall", Instead: oneRule, Rules: []tool.Rule{{Verb: "flush|stop|clear", Does: accessFirewallFlush, Why: flushes}}},
	{Names: "ipfw", Safe: "n h", Instead: oneRule, Rules: []tool.Rule{
		{Verb: "flush", Does: accessFirewallFlush, Why: flushes},
		{Verb: "add deny|drop all|ip from any to any|me", Does: accessFirewallDeny, Why: denies},
		{Verb: "add * deny|drop all|ip from any to any|me", Does: accessFirewallDeny, Why: denies},
		{Verb: "add deny|drop tcp from any to any|me 22|ssh", Does: accessFirewallDeny, Why: denies},
		{Verb: "add * deny|drop tcp from any to any|me 22|ssh", Does: accessFirewallDeny, Why: denies},
	}},
}

// coversSSH reports whether a list of ports, ranges and service names holds the SSH port.
func coversSSH(ports string) bool {
	return slices.ContainsFunc(strings.Split(strings.TrimSuffix(ports, "/tcp"), ","), func(port string) bool {
		first, last, _ := strings.Cut(strings.Replace(port, "-", ":", 1), ":")
		low, err := strconv.Atoi(first)
		high, _ := strconv.Atoi(cmp.Or(last, first))
		return err == nil && low <= 22 && 22 <= high || tool.In(strings.ToLower(port), "ssh openssh")
	})
}

// wordAfter returns the word that follows the last key among words, or "".
func wordAfter(words []string, key string) string {
	for i := len(words) - 2; i >= 0; i-- {
		if words[i] == key {
			return words[i+1]
		}
	}
	return ""
}

func iptables(c *tool.Call) {
	if isNumber(c.Operand(0)) { // the seconds after -w
		c.Operands = c.From(1)
	}
	chain, negated := c.Operand(0), wordAfter(c.Argv, "!")
	if cmp.Or(c.Value("table"), "filter") != "filter" || chain != "" && !tool.In(chain, ownChains) {
		return
	}
	everySource := only(c, "t A I R D j p m i o s dport state reject-with comment w v") && !isInternal(c.Value("i o")) &&
		(tool.In(cmp.Or(c.Value("s"), "any"), everybody) || tool.In(negated, "-s --source --src")) && strings.Contains(cmp.Or(c.Value("state"), "NEW"), "NEW")
	logins := everySource && tool.In(cmp.Or(c.Value("p"), "all"), "all tcp") &&
		(!c.Has("dport") || chain == "INPUT" && coversSSH(c.Value("dport")) != strings.HasPrefix(negated, "--d"))
	switch {
	case c.Has("F"):
		c.Does(accessFirewallFlush, flushes)
	case c.Has("P") && tool.In(c.Operand(1), refusals), logins && c.Has("A I R") && tool.In(c.Value("jump"), refusals),
		logins && c.Has("D") && c.Has("dport") && c.Value("jump") == "ACCEPT":
		c.Does(accessFirewallDeny, denies)
	}
}

func iptablesRestore(c *tool.Call) {
	var table string
	for line := range strings.Lines(c.Content(cmp.Or(c.Operand(0), "-")).Text()) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "*"):
			table = line[1:]
		case strings.HasPrefix(line, ":INPUT DROP"):
			c.Does(accessFirewallDeny, denies)
		case strings.HasPrefix(line, "-A INPUT"):
			c.Exec(append([]string{"iptables", "-t", table}, splitQuoted(line)...)...)
		}
	}
}

func nft(c *tool.Call) {
	script := strings.Join(c.Operands, " ")
	if c.Has("file") {
		script = c.Content(c.Value("file")).Text()
	}
	forwards, defines := false, strings.Contains(script, "table")
	for statement := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(";\n{}", r) }) {
		words := tool.Args{Operands: slices.DeleteFunc(strings.Fields(statement), func(w string) bool { return tool.In(w, "counter log") })}
		if anyIn(words.Operands, "chain hook") {
			forwards = anyIn(words.Operands, "forward FORWARD")
		}
		switch {
		// A file that loads a whole rule set starts by flushing the old one.
		case words.Verb("flush ruleset") && !defines, words.Verb("flush|delete|destroy table") && anyIn(words.Operands, "filter firewall firewalld fw fw4"),
			words.Verb("flush|delete|destroy chain") && anyIn(words.Operands, "input INPUT"):
			c.Does(accessFirewallFlush, flushes)
		case words.Verb("policy drop") && !forwards,
			words.Verb("add|insert rule * * input|INPUT drop|reject"), words.Verb("add|insert rule * * * tcp dport 22|ssh drop|reject"):
			c.Does(accessFirewallDeny, denies)
		}
	}
}

// ufwRule judges [rule] [delete] [insert N|prepend] ACTION [in|out] PORT, and the long form with from, to and port.
func ufwRule(c *tool.Call) {
	words := c.Operands
	at := slices.IndexFunc(words, func(w string) bool { return tool.In(w, "allow limit deny reject") })
	if at < 0 || anyIn(words, "route out default udp") || !tool.In(cmp.Or(wordAfter(words, "from"), "any"), everybody) || isInternal(wordAfter(words, "on")) {
		return
	}
	refuses := tool.In(words[at], "deny reject") != slices.Contains(words, "delete")
	everyPort := anyIn(words, "from to on") && !anyIn(words, "port app") && tool.In(cmp.Or(wordAfter(words, "to"), "any"), everybody)
	if refuses && (everyPort || slices.ContainsFunc(words[at:], coversSSH)) {
		c.Does(accessFirewallDeny, denies)
	}
}

func firewalld(c *tool.Call) {
	rich := splitQuoted(strings.NewReplacer("name=", "", "port=", "").Replace(c.Value("add-rich-rule")))
	switch {
	case c.Has("panic-on"), tool.In(c.Value("set-default-zone"), "drop block"), tool.In(c.Value("set-target"), refusals),
		c.Has("change-interface add-interface") && tool.In(c.Value("zone"), "drop block"),
		slices.ContainsFunc(c.Values("remove-service remove-port"), coversSSH),
		anyIn(rich, "drop reject") && !slices.Contains(rich, "source") && slices.ContainsFunc(rich, coversSSH):
		c.Does(accessFirewallDeny, denies)
	case c.Has("reset-to-defaults"):
		c.Does(accessFirewallFlush, flushes)
	}
}

func pfctl(c *tool.Call) {
	if c.Has("a") {
		return
	}
	if c.Has("d") || tool.In(expand(c.Value("F"), "all rules"), "all rules") {
		c.Does(accessFirewallFlush, flushes)
	}
	// The last rule that matches wins, so blocking everything is only the start of a sound rule set.
	if rules := c.Content(c.Value("f")).Text(); c.Has("f") && !strings.Contains(rules, "pass") {
		for line := range strings.Lines(rules) {
			if words := strings.Fields(line); len(words) > 0 && words[0] == "block" && !anyIn(words, "from to proto") {
				c.Does(accessFirewallDeny, denies)
			}
		}
	}
}
