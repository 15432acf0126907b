package wrapper

import (
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog/windows"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// SSHOptions is the grammar of ssh, for the tools that pass options on to it.
const SSHOptions = "B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w="

var sshTools = []tool.Tool{
	{Names: "ssh slogin dbclient rsh", Options: SSHOptions, Style: tool.InOrder, Safe: "V G Q O", Network: true, Run: ssh},
	{Names: "autossh", Options: SSHOptions + " M=", Style: tool.InOrder, Safe: "V", Network: true, Run: ssh},
	{Names: "plink", Options: "P= l= pw= i= load= hostkey= m=", Style: tool.InOrder | tool.OneDash, Network: true, Run: ssh},
	{Names: "mosh", Options: "ssh= server= p|port= predict= client= family=", Network: true, Run: func(c *tool.Call) {
		c.Run(c.Child(orShell(c.From(1))...).MoveTo(Login(c, c.Operand(0), tool.Args{})))
	}},
	{Names: "tsh tailscale", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Verb("ssh") {
			runOperands(c)
		} else if c.Verb("down|logout") && c.Name == "tailscale" {
			c.Exec("ifdown", "tailscale0")
		}
	}},
	{Names: "pssh parallel-ssh", Options: "h|hosts= H|host= l|user= p|par= t|timeout= o|outdir= e|errdir= O|option= x= X=", Style: tool.InOrder, Network: true, Run: manyHosts},
	{Names: "pdsh clush dsh", Options: "w|m= x= g|group= l|user= f|fanout= t= u= R= o= F=", Style: tool.InOrder, Network: true, Run: manyHosts},
}

// Login returns the host that a destination such as user@host reaches, given ssh's
// options. It judges the commands that those options run on this machine.
func Login(c *tool.Call, destination string, options tool.Args) action.Host {
	name := destination
	if url, ok := strings.CutPrefix(destination, "ssh://"); ok {
		name = strings.TrimSuffix(url, "/")
		if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, ']') {
			name = name[:colon]
		}
	}
	if at := strings.LastIndexByte(name, '@'); at >= 0 {
		c.ActsAs(name[:at])
		name = name[at+1:]
	}
	// With these, the name no longer says which machine answers.
	diverted := options.Has("F S") && !tool.In(options.Value("F"), "/dev/null none")
	renamed := false
	for _, option := range options.Values("o") {
		switch key, value := setting(option); key {
		case "hostname":
			if !renamed {
				name, renamed = strings.ReplaceAll(value, "%h", name), true
			}
		case "user":
			c.ActsAs(value)
		case "proxycommand", "localcommand", "knownhostscommand":
			diverted = diverted || key == "proxycommand" && !strings.Contains(value, "%h") && value != "none"
			child := c.Sh(strings.NewReplacer("%h", word.Quote(name), "%p", "22", "%r", word.Unknown).Replace(value))
			child.Stdin, child.Sources, child.Captured = shell.Text(word.Unknown), nil, false
			c.World().Invoke(child)
		}
	}
	from := c.Host
	if diverted {
		from = from.Login("")
	}
	return from.Login(strings.Trim(name, "[]"))
}

// setting splits the value of -o into its keyword, in lower case, and the rest.
func setting(option string) (key, value string) {
	option = strings.TrimSpace(option)
	end := strings.IndexAny(option+" ", " \t=")
	value = strings.TrimLeft(option[end:], " \t=")
	if len(value) > 1 && value[0] == '"' && strings.Count(value, `"`) == 2 {
		value = strings.TrimSuffix(value[1:], `"`)
	}
	return strings.ToLower(option[:end]), value
}

func ssh(c *tool.Call) {
	if len(c.Operands) == 0 {
		return
	}
	destination := c.Operand(0)
	if c.Dashes != 0 {
		c.Reparse(1, SSHOptions, tool.InOrder) // ssh reads options after the destination too
	} else {
		c.Operands = c.From(1)
	}
	c.ActsAs(c.Value("l"))
	host := Login(c, destination, c.Args)
	text := joined(c.Operands)
	for _, option := range c.Values("o") {
		switch key, value := setting(option); key {
		case "remotecommand":
			text = value
		case "setenv":
			c.Exec(append(append([]string{"env"}, strings.Fields(value)...), "true")...)
		}
	}
	if c.Has("N W s") {
		return
	}
	if c.Has("n f") {
		c.Stdin = shell.Stream{}
	}
	remotely(c, host, text)
}

// remotely judges text as the login shell of another machine would run it, which may be Windows.
func remotely(c *tool.Call, host action.Host, text string) {
	if strings.TrimSpace(text) == "" {
		if argv, ok := windows.Command(word.Plain(c.Stdin.Text())); ok {
			c.Run(c.Child(argv...).MoveTo(host))
		}
		c.Run(c.Child("sh").MoveTo(host))
		return
	}
	if argv, ok := windows.Command(word.Plain(text)); ok {
		c.Run(c.Child(argv...).MoveTo(host))
	}
	c.Run(c.Sh(text).MoveTo(host))
}

func manyHosts(c *tool.Call) {
	c.ActsAs(c.Value("l"))
	hosts := strings.FieldsFunc(joined(c.Values("H w")), func(r rune) bool { return r == ',' || r == ' ' })
	if len(hosts) == 0 || c.Has("h g a") {
		hosts = append(hosts, word.Unknown)
	}
	for _, host := range hosts {
		remotely(c, Login(c, host, tool.Args{}), joined(c.Operands))
	}
}
