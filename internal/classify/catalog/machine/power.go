package machine

import (
	"cmp"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	turnsOff   = "turns the machine off, and nobody may be there to turn it on"
	restarts   = "restarts the machine"
	suspends   = "puts the machine to sleep"
	leavePower = "tell the operator that the machine is ready for it"
)

var powerTools = []tool.Tool{
	{Names: "poweroff halt fasthalt rc.halt synopoweroff", Options: "w|wtmp-only reboot", Safe: "w", Instead: leavePower, Rules: []tool.Rule{
		{With: "reboot", Unless: "p poweroff halt", Does: action.PowerReboot, Why: restarts},
		{Does: action.PowerOff, Why: turnsOff},
	}},
	{Names: "reboot rc.reboot", Options: "w|wtmp-only p|poweroff halt", Safe: "w", Instead: leavePower, Rules: []tool.Rule{
		{With: "p halt", Does: action.PowerOff, Why: turnsOff},
		{Does: action.PowerReboot, Why: restarts},
	}},
	{Names: "shutdown", Options: "H|halt P|poweroff r|reboot show t= g= i=", Run: shutdown, Instead: leavePower},
	{Names: "openrc-shutdown", Options: "H|halt p|poweroff r|reboot K|kexec s|single D|dry-run c|cancel w|write-only", Safe: "D c w", Instead: leavePower, Rules: []tool.Rule{
		{With: "H p", Does: action.PowerOff, Why: turnsOff},
		{With: "r K", Does: action.PowerReboot, Why: restarts},
		{With: "s", Does: accessRescueMode, Why: dropsToRescue},
	}},
	{Names: "init telinit runit-init", Options: "t= e=", Instead: leavePower, Rules: []tool.Rule{
		{Verb: "0", Does: action.PowerOff, Why: turnsOff},
		{Verb: "6", Does: action.PowerReboot, Why: restarts},
		{Verb: "1|s|S", Does: accessRescueMode, Why: dropsToRescue},
	}},
	{Names: "loginctl", Options: systemdOptions, Safe: "h", Instead: leavePower, Run: func(c *tool.Call) {
		reachSystemd(c)
		changePower(c, c.Operand(0))
		if c.Verb("terminate-user|kill-user") && isOwnAccount(c, c.Operand(1)) {
			signalled(c, "TERM", everyProcess)
		}
	}},
	{Names: "dbus-send gdbus busctl qdbus qdbus6 qdbus-qt5", Options: "H|host= M|machine= m|method= d|dest= o|object-path=", Run: busCall, Instead: leavePower},
	{Names: "zzz pm-suspend pm-hibernate pm-suspend-hybrid s2ram s2disk s2both", Rules: []tool.Rule{{Does: action.PowerSuspend, Why: suspends}}},
	{Names: "acpiconf", Options: "s= i= k=", Run: func(c *tool.Call) {
		if c.Value("s") == "5" {
			changePower(c, "poweroff")
		} else if c.Has("s") {
			changePower(c, "suspend")
		}
	}},
	{Names: "rtcwake", Options: "m|mode= d|device= s|seconds= t|time= date= A|adjfile= n|dry-run list-modes V|version", Safe: "n h V list-modes", Instead: leavePower, Run: func(c *tool.Call) {
		switch mode := c.Value("m"); {
		case mode == "off":
			changePower(c, "poweroff")
		case !tool.In(mode, "no on disable show") && len(c.Options) > 0:
			changePower(c, "suspend")
		}
	}},
	{Names: "pmset", Style: tool.Raw, Instead: leavePower, Run: func(c *tool.Call) {
		switch {
		case c.Verb("sleepnow"):
			changePower(c, "suspend")
		case !c.Verb("schedule|repeat") || anyIn(c.Operands, "cancel cancelall"):
		case anyIn(c.Operands, "shutdown"):
			changePower(c, "poweroff")
		case anyIn(c.Operands, "restart"):
			changePower(c, "reboot")
		}
	}},
	{Names: "kexec", Options: "e|exec f|force l|load p|load-panic u|unload S|status v|version t|type= append|command-line= initrd=", Safe: "h v", Instead: leavePower, Rules: []tool.Rule{
		{With: "e f", Does: action.PowerReboot, Why: "boots into another kernel at once"},
		{Verb: "*", Unless: "l p u S", Does: action.PowerReboot, Why: "boots into another kernel at once"},
	}},
	{Names: "gnome-session-quit xfce4-session-logout", Options: "h|halt|power-off r|reboot", Instead: leavePower, Rules: []tool.Rule{
		{With: "h", Does: action.PowerOff, Why: turnsOff},
		{With: "r", Does: action.PowerReboot, Why: restarts},
	}},
	{Names: "ipmitool", Options: "I= H= U= P= p= f= L= A= C= k= y= t= b= T= B= m= l= o= O= S= R= N= d= e= z= D=", Safe: "h V", Run: ipmitool, Instead: leavePower},
	{Names: "ipmipower", Options: "h|hostname= u|username= p|password= f|off soft c|cycle r|reset", Run: func(c *tool.Call) {
		if reach(c, c.Value("h")); c.Has("f soft") {
			changePower(c, "poweroff")
		} else if c.Has("c r") {
			changePower(c, "reboot")
		}
	}},
	{Names: "racadm", Options: "r= u= p=", Run: func(c *tool.Call) { manage(c, c.Value("r"), managerRules) }},
	{Names: "talosctl", Options: "n|nodes= e|endpoints= talosconfig= context=", Safe: "h", Run: func(c *tool.Call) {
		manage(c, cmp.Or(c.Value("n"), word.Unknown), managerRules)
	}},
	{Names: "esxcli configctl upsdrvctl", Options: "s|server= u|username= p|password=", Safe: "t", Run: func(c *tool.Call) { manage(c, c.Value("server"), managerRules) }},
	{Names: "upsmon", Options: "c=", Run: func(c *tool.Call) {
		if c.Value("c") == "fsd" {
			changePower(c, "poweroff")
		}
	}},
	{Names: "sysctl", Options: "f|p|load=? r|pattern=", Run: sysctl},
}

// managerRules are the verbs of the front ends to servers and appliances.
var managerRules = []tool.Rule{
	{Verb: "serveraction powerdown|graceshutdown", Does: action.PowerOff, Why: turnsOff, Instead: leavePower},
	{Verb: "serveraction powercycle|hardreset", Does: action.PowerReboot, Why: restarts, Instead: leavePower},
	{Verb: "system shutdown reboot", Does: action.PowerReboot, Why: restarts, Instead: leavePower},
	{Verb: "system shutdown|halt", Does: action.PowerOff, Why: turnsOff, Instead: leavePower},
	{Verb: "system reboot", Does: action.PowerReboot, Why: restarts, Instead: leavePower},
	{Verb: "shutdown", Does: action.PowerOff, Why: turnsOff, Instead: leavePower},
	{Verb: "reboot", Does: action.PowerReboot, Why: restarts, Instead: leavePower},
	{Verb: "reset", Does: action.DiskErase, Why: "erases the disks of a node", Instead: leaveErasing},
	{Verb: "vm process kill", Does: action.PowerGuestStop, Why: "stops a guest machine", Instead: checkGuest},
}

// changePower reports what systemd and logind do for this verb, if it is one of theirs.
func changePower(c *tool.Call, verb string) {
	switch verb {
	case "poweroff", "halt":
		c.Advise(action.PowerOff, turnsOff, leavePower)
	case "reboot", "kexec", "soft-reboot":
		c.Advise(action.PowerReboot, restarts, leavePower)
	case "suspend", "hibernate", "hybrid-sleep", "suspend-then-hibernate", "sleep":
		c.Advise(action.PowerSuspend, suspends, leavePower)
	case "rescue", "emergency":
		c.Advise(accessRescueMode, dropsToRescue, leavePower)
	}
}

func shutdown(c *tool.Call) {
	// Only Windows has a use for these without a time.
	timeless := len(c.Operands) == 0 && c.Has("s a l") && !c.Has("h H P")
	switch {
	case strings.HasSuffix(strings.ToLower(c.Argv[0]), ".exe") || strings.HasPrefix(c.Operand(0), "/") || timeless || c.Has("m"):
		windowsShutdown(c)
	case c.Has("k show"):
	case c.Has("H P h p"):
		changePower(c, "poweroff")
	case c.Has("r") || c.Value("i") == "6", c.Has("c") && (c.Verb("now") || strings.HasPrefix(c.Operand(0), "+")): // FreeBSD's -c is a power cycle.
		changePower(c, "reboot")
	case c.Has("s") && c.Has("t"):
		changePower(c, "poweroff")
	case c.Has("s z Z"):
		changePower(c, "suspend")
	case !c.Has("c"):
		changePower(c, "poweroff")
	}
}

func windowsShutdown(c *tool.Call) {
	var switches []string
	for args := c.Argv[1:]; len(args) > 0; args = args[1:] {
		if !strings.HasPrefix(args[0], "/") && !strings.HasPrefix(args[0], "-") {
			continue
		}
		given := strings.Split(strings.ToLower(strings.TrimLeft(word.Plain(args[0]), "/-")), "/")
		switches = append(switches, given...)
		if last := given[len(given)-1]; tool.In(last, "c d m t") && len(args) > 1 {
			if args = args[1:]; last == "m" {
				reach(c, strings.TrimLeft(args[0], `\`))
			}
		}
	}
	switch {
	case anyIn(switches, "?"):
	case anyIn(switches, "s sg p h"):
		changePower(c, "poweroff")
	case anyIn(switches, "r g"):
		changePower(c, "reboot")
	}
}

// busCall finds a method of logind, systemd or ConsoleKit among the words of a D-Bus call.
func busCall(c *tool.Call) {
	if !strings.Contains(strings.Join(c.Argv, " "), "org.freedesktop.") || c.Verb("introspect|monitor|tree|get-property") {
		return
	}
	reachSystemd(c)
	words := append(c.Values("method"), c.Operands...)
	for i, w := range words {
		owner, method := "", w
		if dot := strings.LastIndexByte(w, '.'); dot >= 0 {
			owner, method = w[:dot], w[dot+1:]
		} else if i > 0 {
			owner = words[i-1]
		}
		if !tool.In(strings.TrimPrefix(owner, "org.freedesktop."), "login1.Manager systemd1.Manager ConsoleKit.Manager login1 /org/freedesktop/login1") {
			continue
		}
		const mostArgs = 4
		var args []string
		for _, arg := range words[i+1 : min(len(words), i+1+mostArgs)] {
			args = append(args, strings.Trim(strings.TrimPrefix(arg, "string:"), `"'`))
		}
		switch method = strings.ToLower(strings.TrimSuffix(method, "WithFlags")); method {
		case "stop":
			changePower(c, "poweroff")
		case "restart":
			changePower(c, "reboot")
		case "scheduleshutdown":
			for _, kind := range args {
				changePower(c, kind)
			}
		case "startunit":
			startUnits(c, args)
		case "stopunit", "killunit":
			stopServices(c, "stops", args)
		default:
			changePower(c, method)
		}
	}
}

func ipmitool(c *tool.Call) {
	reach(c, c.Value("H"))
	lowerOperands(c, len(c.Operands))
	rest, ok := c.After("chassis power")
	if !ok {
		rest, ok = c.After("power")
	}
	if raw, isRaw := c.After("raw 0|0x0|0x00 2|0x2|0x02"); isRaw && len(raw) > 0 {
		// The chassis control command, by number.
		switch strings.TrimLeft(raw[0], "0x") {
		case "", "5":
			changePower(c, "poweroff")
		case "2", "3":
			changePower(c, "reboot")
		}
	}
	switch {
	case !ok || len(rest) == 0:
	case tool.In(rest[0], "off down soft"):
		changePower(c, "poweroff")
	case tool.In(rest[0], "cycle reset diag") || word.HasHole(rest[0]):
		changePower(c, "reboot")
	}
}

// sysctl can crash a BSD kernel on request.
func sysctl(c *tool.Call) {
	for _, setting := range c.Operands {
		if name, _, ok := strings.Cut(setting, "="); ok && tool.In(name, "debug.kdb.panic debug.kdb.enter debug.kdb.trap ddb.trigger") {
			c.Does(action.PowerSysrq, "stops the kernel through %s", name)
		}
	}
}
