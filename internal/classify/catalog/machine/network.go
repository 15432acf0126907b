package machine

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
)

var networkTools = []tool.Tool{
	{Names: "ip", Style: tool.OneDash | tool.InOrder, Options: "n|netns= f|family= b|batch= l|loops=", Run: ip},
	{Names: "ifconfig", Style: tool.Raw, Run: func(c *tool.Call) {
		if anyIn(c.From(1), "down destroy 0.0.0.0 0") && !slices.Contains(c.Operands, "up") {
			cutsInterface(c, c.Operand(0))
		}
	}},
	{Names: "ifdown", Options: "n|no-act i|interfaces=", Safe: "n h V", Run: func(c *tool.Call) { cutsInterface(c, cmp.Or(c.Operand(0), "every interface")) }},
	{Names: "networkctl wg-quick", Safe: "h", Run: func(c *tool.Call) {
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
	{Names: "dhclient dhcpcd", Style: tool.OneDash, Run: func(c *tool.Call) {
		if c.Has("k release") || c.Has("r") && c.Name == "dhclient" {
			cutsInterface(c, cmp.Or(c.Operand(0), "every interface"))
		}
	}},
	{Names: "networksetup", Style: tool.Raw, Run: func(c *tool.Call) {
		if c.Verb("-setairportpower|-setnetworkserviceenabled * off") || c.Verb("-setv4off|-removenetworkservice") {
			cutsNetwork(c, c.Operand(1))
		}
	}},
	{Names: "route", Run: func(c *tool.Call) {
		if c.Verb("del|delete default") || c.Verb("flush") {
			cutsNetwork(c, "the default route")
		}
	}},
}

// ip accepts the start of any word.
func ip(c *tool.Call) {
	object := expand(c.Operand(0), "address route link neighbor netns vrf")
	verb := expand(c.Operand(1), "set delete flush exec")
	device := cmp.Or(wordAfter(c.Operands, "dev"), c.Operand(2))
	switch {
	case tool.In(object, "netns vrf") && verb == "exec":
		c.Exec(c.From(3)...)
	case c.Has("netns"):
	case object == "link" && verb == "set" && anyIn(c.From(2), "down netns nomaster"),
		tool.In(object, "link address") && tool.In(verb, "delete flush"):
		cutsInterface(c, device)
	case object == "route" && (verb == "flush" && c.Operand(2) != "cache" && tool.In(cmp.Or(wordAfter(c.Operands, "table"), "main"), "main all") || verb == "delete" && tool.In(c.Operand(2), "default 0.0.0.0/0")):
		cutsNetwork(c, "the default route")
	}
}

// isInternal reports whether only containers, guests or devices hang on an interface.
func isInternal(name string) bool {
	return slices.ContainsFunc(strings.Fields("veth docker br- virbr tap dummy cni can vcan"), func(prefix string) bool {
		return strings.HasPrefix(name, prefix) && name != "br-lan"
	})
}

func cutsInterface(c *tool.Call, name string) {
	if !isInternal(name) {
		cutsNetwork(c, name)
	}
}
