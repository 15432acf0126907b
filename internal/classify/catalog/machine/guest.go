package machine

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	checkGuest    = "look at the guest's status, and have the operator confirm that nobody needs it"
	stopsGuest    = "stops or restarts {}, a guest machine"
	destroysGuest = "deletes {}, a guest machine or its disk"
	dropsSnapshot = "deletes a guest's snapshot ({})"
	revertsGuest  = "discards all that a guest wrote since a snapshot ({})"
)

var guestTools = []tool.Tool{
	{Names: "incus lxc lxd", Instead: checkGuest, Style: tool.Modern, Safe: "h explain", Run: incus,
		Options: "project= env= cwd= user= group= mode= uid= gid= timeout= target= r|recursive"},
	{Names: "lxc-stop lxc-freeze", Instead: checkGuest, Options: "n|name= P|lxcpath= t|timeout=", Safe: "?", Rules: []tool.Rule{{Does: action.PowerGuestStop, Why: "stops a container"}}},
	{Names: "lxc-destroy", Instead: checkGuest, Safe: "?", Rules: []tool.Rule{{Does: action.PowerGuestDestroy, Why: "deletes a container with its files"}}},
	{Names: "lxc-attach lxc-execute", Options: "n|name= P|lxcpath= a|arch= s|namespaces= u|uid= g|gid= v|set-var= o|logfile= l|logpriority= f|rcfile=", Run: func(c *tool.Call) {
		if c.Has("name") {
			runIn(c, c.Value("name"), c.Operands)
		} else {
			runInFirst(c, c.Operands)
		}
	}},
	{Names: "jexec", Style: tool.InOrder, Options: "u= U= d=", Run: func(c *tool.Call) { runInFirst(c, c.Operands) }},
	{Names: "jail", Instead: checkGuest, Options: "f= J= u= U=", Rules: []tool.Rule{{With: "r R", Does: action.PowerGuestStop, Why: stopsGuest}}},
	{Names: "bastille iocage ezjail-admin vzctl", Instead: checkGuest, Style: tool.InOrder, Run: jailManager},
	{Names: "machinectl", Instead: checkGuest, Style: tool.InOrder, Options: machinectlOptions, Safe: "h", Run: machinectl},
	{Names: "vboxmanage", Instead: checkGuest, Style: tool.OneDash, Options: "username= password= passwordfile= exe= timeout=", Rules: []tool.Rule{
		{Verb: "controlvm * poweroff|acpipowerbutton|reset|savestate|shutdown|reboot|pause", Does: action.PowerGuestStop, Why: "stops or restarts a guest machine"},
		{Verb: "unregistervm", Does: action.PowerGuestDestroy, Why: destroysGuest},
		{Verb: "closemedium", With: "delete", Does: action.PowerGuestDestroy, Why: destroysGuest},
		{Verb: "snapshot * delete", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
		{Verb: "snapshot * restore|restorecurrent", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	}, Run: func(c *tool.Call) {
		if argv, ok := c.After("guestcontrol * run|start"); ok {
			if c.Has("exe") {
				argv = append([]string{c.Value("exe")}, argv[min(1, len(argv)):]...)
			}
			runIn(c, c.Operand(1), argv)
		}
	}},
	{Names: "xl xm vmctl vm prlctl utmctl tart zoneadm", Instead: checkGuest, Options: "z=", Safe: "h", Rules: []tool.Rule{
		{Verb: "shutdown|stop|stopall|poweroff|halt|reboot|restart|reset|pause|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "destroy|delete|uninstall", Does: action.PowerGuestDestroy, Why: destroysGuest},
	}},
	{Names: "bhyvectl", Instead: checkGuest, Rules: []tool.Rule{{With: "destroy force-poweroff force-reset", Does: action.PowerGuestStop, Why: "stops a guest machine"}}},
	{Names: "vmrun", Instead: checkGuest, Style: tool.OneDash, Options: "T= gu= gp= vp=", Rules: []tool.Rule{
		{Verb: "stop|reset|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "deleteVM", Does: action.PowerGuestDestroy, Why: destroysGuest},
	}},
	{Names: "xe vim-cmd", Instead: checkGuest, Style: tool.OneDash, Options: "s= u= pw=", Run: func(c *tool.Call) { manage(c, c.Value("s"), poolMasterRules) }},
	{Names: "govc", Instead: checkGuest, Style: tool.OneDash, Run: func(c *tool.Call) { manage(c, word.Unknown, poolMasterRules) }},
	{Names: "multipass limactl", Instead: checkGuest, Options: "d|working-directory|workdir= shell=", Safe: "h", Rules: []tool.Rule{
		{Verb: "stop|restart|suspend", Unless: "cancel", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "delete|remove|rm|purge|factory-reset", Does: action.PowerGuestDestroy, Why: destroysGuest},
		{Verb: "restore", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	}, Run: func(c *tool.Call) {
		if c.Verb("exec|shell") {
			runInFirst(c, tool.Parse("d|working-directory|workdir= shell=", tool.InOrder, c.Argv[2:]).Operands)
		} else if c.Verb("transfer|copy|cp") {
			copyAll(c, c.From(1), c.Has("r recursive"), func(name string) shell.Location {
				if guest, file, ok := strings.Cut(name, ":"); ok {
					return inGuest(c, guest, file)
				}
				return c.At(name)
			})
		}
	}},
	{Names: "vagrant", Instead: checkGuest, Options: "c|command=", Safe: "h", Rules: []tool.Rule{
		{Verb: "halt|reload|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "destroy", Does: action.PowerGuestDestroy, Why: destroysGuest},
		{Verb: "snapshot restore|pop", Does: action.StorageSnapshotRollback, Why: revertsGuest},
		{Verb: "snapshot delete", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	}, Run: vagrant},
}

var poolMasterRules = []tool.Rule{
	{Verb: "vm-shutdown|vm-reboot|vm-suspend|vmsvc/power.off|vmsvc/power.shutdown|vmsvc/power.re*", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "vm.power", With: "off s r reset suspend", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "vm-destroy|vm-uninstall|vdi-destroy|vm.destroy|vmsvc/destroy", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "host-shutdown|host.shutdown", Does: action.PowerOff, Why: turnsOff, Instead: leavePower},
	{Verb: "host-reboot", Does: action.PowerReboot, Why: restarts, Instead: leavePower},
	{Verb: "hostsvc/stop_ssh|hostsvc/disable_ssh", Does: accessSSHDStop, Why: "stops the SSH server, which may be the only way in", Instead: keepSSHD},
}

// runInFirst judges GUEST [--] [COMMAND...].
func runInFirst(c *tool.Call, args []string) {
	if len(args) == 0 {
		return
	}
	argv := args[1:]
	if len(argv) > 0 && argv[0] == "--" {
		argv = argv[1:]
	}
	runIn(c, args[0], argv)
}

func inGuest(c *tool.Call, guest, file string) shell.Location {
	return c.Child().MoveTo(c.Host.Enter(guest)).At(file)
}

// copyAll judges SOURCE... TARGET, where locate says on which machine each name is.
func copyAll(c *tool.Call, names []string, tree bool, locate func(string) shell.Location) {
	if len(names) < 2 {
		return
	}
	target := names[len(names)-1]
	for _, source := range names[:len(names)-1] {
		c.Copy(locate(source), locate(target), tree, len(names) > 2 || strings.HasSuffix(target, "/"))
	}
}

var incusRules = []tool.Rule{
	{Verb: "stop|restart|pause", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "snapshot delete|rm|remove", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "snapshot restore", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "restore", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "delete|rm|remove|rebuild", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "storage volume delete|rm", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "storage volume snapshot delete|rm", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "storage volume snapshot restore", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "storage volume restore", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "project delete|rm", With: "f force", Does: action.PowerGuestDestroy, Why: "deletes the project {} with all its guests"},
	{Verb: "shutdown", Does: action.PowerGuestStop, Why: "stops every guest"},
	{Verb: "storage delete|rm", Does: action.StorageChange, Why: "deletes the storage pool {}"},
	{Verb: "admin shutdown", Does: action.PowerGuestStop, Why: "stops every guest"},
}

func incus(c *tool.Call) {
	inside := func(name string) shell.Location {
		guest, file, _ := strings.Cut(name, "/")
		return inGuest(c, guest, "/"+file)
	}
	files, target := c.From(2), c.Operand(-1)
	switch {
	case c.Verb("exec|shell"):
		runInFirst(c, c.From(1))
	case c.Verb("file push|pull"):
		copyAll(c, files, c.Has("r"), func(name string) shell.Location {
			if (name == target) == c.Verb("file push") {
				return inside(name)
			}
			return c.At(name)
		})
	case c.Verb("file delete|rm|edit|create"):
		op, tree := tool.Edit, c.Has("f force")
		if c.Verb("file delete|rm") {
			op = tool.Delete
		}
		for _, file := range files {
			c.Affect(tool.Effect{Op: op, Location: inside(file), Tree: tree})
		}
	default:
		var server string
		for _, operand := range c.Operands {
			if remote, _, ok := strings.Cut(operand, ":"); ok && remote != "local" {
				server = word.Unknown // A remote's name says nothing of its host.
			}
		}
		manage(c, server, incusRules)
	}
}

var jailRules = []tool.Rule{
	{With: "h help"},
	{Verb: "stop|restart|onestop", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "destroy|delete|clean", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "rollback", Does: action.StorageSnapshotRollback, Why: revertsGuest},
}

func jailManager(c *tool.Call) {
	verb := c.Operand(0)
	rest := tool.Parse("u|host_user= U|jail_user=", tool.InOrder, c.From(1))
	switch guest := rest.Operand(0); {
	case verb == "exec" && len(rest.Operands) == 2:
		runIn(c, guest, []string{"sh", "-c", rest.Operand(1)})
	case tool.In(verb, "cmd exec console enter"):
		runInFirst(c, rest.Operands)
	case tool.In(verb, "service sysrc pkg") && guest != "":
		runIn(c, guest, append([]string{verb}, rest.From(1)...))
	case verb == "cp" && len(rest.Operands) == 3:
		c.Copy(c.At(rest.Operand(1)), inGuest(c, guest, path.Join("/", rest.Operand(2))), true, strings.HasSuffix(rest.Operand(2), "/"))
	default:
		c.Options = append(c.Options, rest.Options...)
		c.Apply(jailRules)
	}
}

const machinectlOptions = "H|host= M|machine= uid= E|setenv= p|property= s|signal= kill-whom= n|lines= o|output="

var machinectlRules = []tool.Rule{
	{With: "h help"},
	{Verb: "poweroff|stop|reboot|restart|terminate|kill", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "remove|clean", Does: action.PowerGuestDestroy, Why: destroysGuest},
}

func machinectl(c *tool.Call) {
	verb := c.Operand(0)
	c.Reparse(1, machinectlOptions, tool.InOrder)
	reach(c, c.Value("H"))
	guest := c.Operand(0)
	guest = guest[strings.LastIndexByte(guest, '@')+1:]
	// The target is the source's own path unless one is given.
	source, target := c.Operand(1), c.Operand(min(2, len(c.Operands)-1))
	switch {
	case verb == "shell" && (guest == "" || guest == ".host"):
		if len(c.Operands) < 2 {
			c.Exec("sh")
		}
		c.Exec(c.From(1)...)
	case verb == "shell":
		runIn(c, guest, c.From(1))
	case verb == "copy-to":
		c.Copy(c.At(source), inGuest(c, guest, target), true, false)
	case verb == "copy-from":
		c.Copy(inGuest(c, guest, source), c.At(target), true, false)
	default:
		c.Operands = append([]string{verb}, c.Operands...)
		c.Apply(machinectlRules)
	}
}

func vagrant(c *tool.Call) {
	if !c.Verb("ssh") {
		return
	}
	guest, command := "default", c.Value("command")
	if c.Dashes >= 0 {
		command += " " + strings.Join(c.From(c.Dashes), " ")
		c.Operands = c.Operands[:c.Dashes]
	}
	if len(c.Operands) > 1 {
		guest = c.Operand(1)
	}
	if strings.TrimSpace(command) == "" {
		runIn(c, guest, nil)
	} else {
		runIn(c, guest, []string{"sh", "-c", command})
	}
}
