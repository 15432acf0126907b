package machine

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
)

const (
	flushes   = "empties the firewall, which either opens the machine or locks everybody out"
	denies    = "has the firewall refuse new logins"
	oneRule   = "change one rule at a time, or have the operator do it with a console at hand"
	sshPorts  = "22 22/tcp ssh SSH OpenSSH openssh"
	ownChains = "INPUT OUTPUT"
	refusals  = "DROP REJECT"
)

var networkTools = []tool.Tool{
	{Names: "iptables ip6tables iptables-nft ip6tables-nft iptables-legacy ip6tables-legacy", Safe: "h", Run: iptables, Instead: oneRule,
		Options: `t|table= F|flush P|policy A|append I|insert D|delete j|jump= p|protocol= m|match= s|source|src= d|destination|dst=
			i|in-interface= dport|destination-port|dports= reject-with= comment= w|wait`},
	{Names: "iptables-restore ip6tables-restore", Options: "t|test T|table=", Safe: "t h", Instead: oneRule, Run: func(c *tool.Call) {
		if rules := c.Content(cmp.Or(c.Operand(0), "-")).Text(); strings.Contains(rules, ":INPUT DROP") {
			c.Does(accessFirewallDeny, denies)
		}
	}},
	{Names: "nft", Options: "c|check f|file= I|includepath= D|define=", Safe: "c h", Run: nft, Instead: oneRule},
	{Names: "ufw", Safe: "dry-run h", Instead: oneRule, Rules: []tool.Rule{
		{Verb: "reset|disable", Does: accessFirewallFlush, Why: flushes},
		{Verb: "enable", Does: accessFirewallDeny, Why: "turns on a firewall that refuses whatever no rule allows"},
		{Verb: "default * routed"},
		{Verb: "default deny|reject", Does: accessFirewallDeny, Why: denies},
	}, Run: func(c *tool.Call) {
		fromOne := slices.Contains(c.Operands, "from") && !strings.Contains(strings.Join(c.Operands, " "), "from any")
		if (c.Verb("deny|reject") || c.Verb("insert * deny|reject") || c.Verb("delete allow|limit")) && anyIn(c.Operands, sshPorts) && !fromOne {
			c.Does(accessFirewallDeny, denies)
		}
	}},
	{Names: "firewall-cmd firewall-offline-cmd", Options: "set-default-zone= set-target= remove-service= remove-port= zone=", Safe: "h", Instead: oneRule, Run: func(c *tool.Call) {
		if c.Has("panic-on") || tool.In(c.Value("set-default-zone"), "drop block") || tool.In(c.Value("set-target"), refusals) ||
			anyIn(c.Values("remove-service remove-port"), sshPorts) {
			c.Does(accessFirewallDeny, denies)
		} else if c.Has("reset-to-defaults") {
			c.Does(accessFirewallFlush, flushes)
		}
	}},
	{Names: "pfctl", Options: "F= f= a= s= t= T= k= i= D=", Safe: "n h", Instead: oneRule, Run: func(c *tool.Call) {
		if what := expand(c.Value("F"), "all rules"); c.Has("d") || tool.In(what, "all rules") && !c.Has("a") {
			c.Does(accessFirewallFlush, flushes)
		}
	}},
	{Names: "ipfw", Safe: "n h", Instead: oneRule, Rules: []tool.Rule{
		{Verb: "flush", Does: accessFirewallFlush, Why: flushes},
		{Verb: "add deny|drop all|ip from any to any|me", Does: accessFirewallDeny, Why: denies},
		{Verb: "add * deny|drop all|ip from any to any|me", Does: accessFirewallDeny, Why: denies},
	}},

	{Names: "ip", Style: tool.OneDash | tool.InOrder, Options: "n|netns= f|family= b|batch= l|loops=", Run: ip},
	{Names: "ifconfig", Style: tool.Raw, Run: func(c *tool.Call) {
		if anyIn(c.From(1), "down destroy 0.0.0.0 0") && !slices.Contains(c.Operands, "up") {
			cutsInterface(c, c.Operand(0))
		}
	}},
	{Names: "ifdown", Options: "n|no-act i|interfaces=", Safe: "n h V", Run: func(c *tool.Call) { cutsInterface(c, cmp.Or(c.Operand(0), "every interface")) }},
	{Names: "networkctl", Safe: "h", Run: func(c *tool.Call) {
		if c.Verb("down|delete") {
			cutsInterface(c, c.Operand(1))
		}
	}},
	{Names: "nmcli", Style: tool.OneDash, Options: "f|fields= g|get-values= w|wait= m|mode= c|colors=", Safe: "h", Run: func(c *tool.Call) {
		switch object, verb := expand(c.Operand(0), "networking connection device radio"), expand(c.Operand(1), "down disconnect delete off"); {
		case object == "networking" && verb == "off", object == "radio" && c.Operand(2) == "off":
			cutsNetwork(c, "the network")
		case tool.In(object, "connection device") && tool.In(verb, "down disconnect delete"):
			cutsInterface(c, c.Operand(-1))
		}
	}},
	{Names: "route", Run: func(c *tool.Call) {
		if c.Verb("del|delete default") || c.Verb("flush") {
			cutsNetwork(c, "the default route")
		}
	}},
}

func iptables(c *tool.Call) {
	chain := c.Operand(0)
	if isNumber(chain) { // the seconds after -w
		c.Operands = c.From(1)
		chain = c.Operand(0)
	}
	if cmp.Or(c.Value("table"), "filter") != "filter" || chain != "" && !tool.In(chain, ownChains) {
		return
	}
	everySource := only(c, "t A I j p m i dport reject-with comment w")
	coversSSH := tool.In(cmp.Or(c.Value("p"), "all"), "all tcp") &&
		(!c.Has("dport") || chain == "INPUT" && anyIn(strings.Split(c.Value("dport"), ","), sshPorts))
	switch {
	case c.Has("F"):
		c.Does(accessFirewallFlush, flushes)
	case c.Has("P") && tool.In(c.Operand(1), refusals),
		c.Has("A I") && tool.In(c.Value("jump"), refusals) && everySource && coversSSH:
		c.Does(accessFirewallDeny, denies)
	}
}

func nft(c *tool.Call) {
	script := strings.Join(c.Operands, " ")
	if c.Has("file") {
		script = c.Content(c.Value("file")).Text()
	}
	hook, defines := "", strings.Contains(script, "table")
	for statement := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(";\n{}", r) }) {
		words := tool.Args{Operands: strings.Fields(statement)}
		if words.Verb("type * hook") {
			hook = words.Operand(3)
		}
		switch {
		// A file that loads a whole rule set starts by flushing the old one.
		case words.Verb("flush ruleset") && !defines, words.Verb("flush|delete|destroy table|chain") && anyIn(words.Operands, "filter"):
			c.Does(accessFirewallFlush, flushes)
		case words.Verb("policy drop") && hook != "forward",
			words.Verb("add|insert rule * * input|INPUT drop|reject"), words.Verb("add|insert rule * * * tcp dport 22|ssh drop|reject"):
			c.Does(accessFirewallDeny, denies)
		}
	}
}

// ip accepts the start of any word.
func ip(c *tool.Call) {
	object := expand(c.Operand(0), "address route link neighbor netns vrf")
	verb := expand(c.Operand(1), "set delete flush exec")
	device := c.Operand(2)
	if i := slices.Index(c.Operands, "dev"); i >= 0 {
		device = c.Operand(i + 1)
	}
	switch {
	case tool.In(object, "netns vrf") && verb == "exec":
		c.Exec(c.From(3)...)
	case c.Has("netns"):
	case object == "link" && verb == "set" && slices.Contains(c.From(2), "down"),
		tool.In(object, "link address") && tool.In(verb, "delete flush"):
		cutsInterface(c, device)
	case object == "route" && (verb == "flush" && c.Operand(2) != "cache" || verb == "delete" && tool.In(c.Operand(2), "default 0.0.0.0/0")):
		cutsNetwork(c, "the default route")
	}
}

// cutsInterface leaves out the interfaces that only containers and guests hang on.
func cutsInterface(c *tool.Call, name string) {
	for prefix := range strings.FieldsSeq("veth docker virbr tap dummy cni") {
		if strings.HasPrefix(name, prefix) {
			return
		}
	}
	cutsNetwork(c, name)
}
