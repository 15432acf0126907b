package machine

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// Everything under access. asks. No name is a prefix of another, so each can be lifted alone.
const (
	accessSSHDStop      action.Name = "access.sshd.stop"
	accessSSHDRemove    action.Name = "access.sshd.remove"
	accessFirewallFlush action.Name = "access.firewall.flush"
	accessFirewallDeny  action.Name = "access.firewall.deny"
	accessNetworkDown   action.Name = "access.network.down"
	accessRescueMode    action.Name = "access.rescue_mode"
)

const (
	dropsToRescue = "drops to single-user mode, which ends the network and every login"
	keepSSHD      = "reload or restart it, which keeps the way in open"

	sshServices     = "ssh sshd openssh opensshd dropbear com.openssh.sshd"
	networkServices = "network networking NetworkManager network-manager systemd-networkd netif wicked tailscaled openvpn"
	guestServices   = "libvirt-guests pve-guests jail iocage bastille xendomains"
	systemdOptions  = `H|host= M|machine= t|type= p|property= P= s|signal= n|lines= o|output= state= job-mode= kill-whom|kill-who= kill-value=
		root= image= what= when= message= preset-mode= check-inhibitors= timestamp= drop-in= boot-loader-entry= boot-loader-menu=
		reboot-argument= legend= C|capsule= dry-run now user`
)

var unitTools = []tool.Tool{
	{Names: "systemctl", Owns: "launchd.", Options: systemdOptions, Safe: "h version", Run: systemctl},
	{Names: "service rc-service invoke-rc.d", Options: "j=", Run: func(c *tool.Call) { controlService(c, c.Operand(1), c.Operand(0)) }},
	{Names: "update-rc.d chkconfig", Options: "level=", Safe: "n list", Run: func(c *tool.Call) {
		if c.Has("del") {
			stopServices(c, "disables", c.Operands)
		}
		controlService(c, c.Operand(1), c.Operand(0))
	}},
	{Names: "rc-update rcctl sv svcadm initctl dinitctl deb-systemd-invoke supervisorctl", Options: "w=", Run: func(c *tool.Call) {
		if c.Verb("set * status off") {
			controlService(c, "disable", c.Operand(1))
		}
		controlService(c, c.Operand(0), c.From(1)...)
	}},
	{Names: "sysrc", Options: "f= j= R=", Safe: "c", Run: func(c *tool.Call) {
		removes := c.Has("x")
		if removes || strings.Contains(strings.Join(c.Operands, " "), "=") {
			c.Touch(tool.Edit, c.Value("f"))
		}
		for _, setting := range c.Operands {
			name, value, _ := strings.Cut(setting, "=")
			if service, ok := strings.CutSuffix(name, "_enable"); ok && (removes || tool.In(strings.ToLower(value), "no false off 0")) {
				stopServices(c, "disables", []string{service})
			}
		}
	}},
}

// reachSystemd follows the -H and -M of systemd's tools.
func reachSystemd(c *tool.Call) {
	host, container, _ := strings.Cut(c.Value("H"), "/")
	reach(c, host)
	if machine := c.Value("M"); machine != "" {
		container = machine[strings.LastIndexByte(machine, '@')+1:]
	}
	if container != "" && container != ".host" {
		enter(c, container)
	}
}

func systemctl(c *tool.Call) {
	reachSystemd(c)
	verb, units := c.Operand(0), c.From(1)
	if tool.In(verb, "enable reenable link edit") {
		installUnits(c, verb, units)
	}
	if c.Has("user") && !tool.In(verb, "poweroff halt reboot") {
		return
	}
	switch verb {
	case "start", "restart", "reload-or-restart":
		startUnits(c, units)
	case "enable":
		if c.Has("now") {
			startUnits(c, units)
		}
	case "isolate", "set-default":
		if unit := c.Operand(1); !strings.Contains(unit, ".") {
			units = []string{unit + ".target"}
		}
		startUnits(c, units)
	case "stop", "disable", "mask", "freeze":
		controlService(c, verb, units...)
	case "kill":
		if !isHarmlessSignal(c.Value("s")) {
			controlService(c, verb, units...)
		}
	default:
		if verb == "exit" {
			verb = "poweroff"
		}
		// Only these verbs honour --dry-run.
		if !c.Has("dry-run") && !tool.In(c.Value("when"), "cancel show") {
			changePower(c, verb)
		}
	}
}

// startUnits reports the units whose start is a change of power.
func startUnits(c *tool.Call, units []string) {
	for _, unit := range units {
		name, ok := strings.CutSuffix(unit, ".target")
		if !ok {
			if name, ok = strings.CutPrefix(strings.TrimSuffix(unit, ".service"), "systemd-"); !ok {
				continue
			}
		}
		switch name {
		case "runlevel0", "shutdown", "exit", "final":
			name = "poweroff"
		case "runlevel6", "ctrl-alt-del":
			name = "reboot"
		case "runlevel1":
			name = "rescue"
		}
		changePower(c, name)
	}
}

// installUnits matters only where the site lists its daemons.
func installUnits(c *tool.Call, verb string, units []string) {
	if c.Site().KnownDaemons == nil {
		return
	}
	for _, unit := range units {
		file := path.Base(unit)
		if _, unknown := c.Site().Daemon(file, false); unknown {
			label := file
			if tool.In(path.Ext(file), ".service .timer .socket .path") {
				label = strings.TrimSuffix(file, path.Ext(file))
			}
			setUpDaemon(c, label, verb == "edit")
		}
	}
}

func setUpDaemon(c *tool.Call, label string, exists bool) {
	if name, ok := c.Site().Daemon(label, exists); ok {
		c.Advise(name, "sets up or changes the background job "+label, "run the program in the foreground, or hand the job to the operator")
	}
}

// controlService reads the verbs of every init system.
func controlService(c *tool.Call, verb string, services ...string) {
	switch {
	case tool.In(verb, "stop onestop forcestop faststop force-stop down d exit shutdown force-shutdown kill freeze"):
		stopServices(c, "stops", services)
	case tool.In(verb, "disable mask off remove del delete"):
		stopServices(c, "disables", services)
	}
}

func stopServices(c *tool.Call, does string, services []string) {
	for _, service := range services {
		switch {
		case namesService(service, sshServices):
			c.Advise(accessSSHDStop, does+" the SSH server, which may be the only way in", keepSSHD)
		case namesService(service, "firewalld nftables iptables ip6tables netfilter-persistent ufw pf ipfw pve-firewall") && does == "stops":
			c.Advise(accessFirewallFlush, flushes, oneRule)
		case namesService(service, networkServices), strings.HasPrefix(service, "wg-quick@"):
			cutsNetwork(c, service)
		case namesService(service, guestServices) && does == "stops":
			c.Advise(action.PowerGuestStop, "stops guest machines through "+service, checkGuest)
		case service == "user.slice" && does == "stops":
			signalled(c, "TERM", everyProcess)
		}
	}
}

// namesService reports whether a unit name or pattern covers one of the services in list.
func namesService(unit, list string) bool {
	pattern := word.Glob(path.Base(unit))
	for service := range strings.FieldsSeq(list) {
		if slices.ContainsFunc([]string{"", ".service", ".socket"}, func(suffix string) bool { return word.Match(pattern, service+suffix) }) {
			return true
		}
	}
	return false
}

// cutsNetwork matters on a machine that is reached over the network.
func cutsNetwork(c *tool.Call, what string) {
	if !c.Host.Local() && !c.Host.Guest {
		c.Advise(accessNetworkDown, "takes "+what+" down on a machine that is reached over the network",
			"have the operator do it from a console, or schedule the undo first")
	}
}

// isHarmlessSignal reports whether a daemon lives through the signal.
func isHarmlessSignal(signal string) bool {
	return tool.In(strings.TrimPrefix(strings.ToUpper(signal), "SIG"), "0 1 HUP CONT WINCH CHLD URG")
}
