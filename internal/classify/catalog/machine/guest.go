package machine

import (
	"encoding/base64"
	"encoding/json"
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	stopsGuest    = "stops or restarts a guest machine ({})"
	destroysGuest = "deletes a guest machine or its disk ({})"
	dropsSnapshot = "deletes a guest's snapshot ({})"
	revertsGuest  = "discards all that a guest wrote since a snapshot ({})"
)

var guestTools = []tool.Tool{
	{Names: "qm pct", Style: tool.Raw, Run: proxmox, Owns: "disk."},
	{Names: "pvesh", Style: tool.OneDash, Options: "command= output-format=", Run: pvesh},
	{Names: "pvesm", Rules: []tool.Rule{{Verb: "free", Does: action.PowerGuestDestroy, Why: destroysGuest}}},
	{Names: "pvenode", Rules: []tool.Rule{{Verb: "stopall|suspendall", Does: action.PowerGuestStop, Why: "stops every guest"}}},
	{Names: "virsh", Style: tool.InOrder, Options: "c|connect= d|debug= e|escape= l|log= k|keepalive-interval= K|keepalive-count= r|readonly",
		Safe: "r h v V", Run: virsh},
	{Names: "incus lxc", Style: tool.Modern, Safe: "h", Run: incus,
		Options: "project= env= cwd= user= group= mode= uid= gid= timeout= target= r|recursive"},
	{Names: "lxc-stop lxc-freeze", Options: "n|name= P|lxcpath= t|timeout=", Safe: "?", Rules: []tool.Rule{{Does: action.PowerGuestStop, Why: "stops a container"}}},
	{Names: "lxc-destroy", Safe: "?", Rules: []tool.Rule{{Does: action.PowerGuestDestroy, Why: "deletes a container with its files"}}},
	{Names: "lxc-attach lxc-execute", Options: "n|name= P|lxcpath= a|arch= s|namespaces= u|uid= g|gid= v|set-var= o|logfile= l|logpriority= f|rcfile=", Run: func(c *tool.Call) {
		if c.Has("name") {
			runIn(c, c.Value("name"), c.Operands)
		} else {
			runInFirst(c, c.Operands)
		}
	}},
	{Names: "jexec", Style: tool.InOrder, Options: "u= U= d=", Run: func(c *tool.Call) { runInFirst(c, c.Operands) }},
	{Names: "jail", Options: "f= J= u= U=", Rules: []tool.Rule{{With: "r R", Does: action.PowerGuestStop, Why: stopsGuest}}},
	{Names: "bastille iocage ezjail-admin vzctl", Style: tool.InOrder, Run: jailManager},
	{Names: "machinectl", Style: tool.InOrder, Options: machinectlOptions, Safe: "h", Run: machinectl},
	{Names: "vboxmanage", Style: tool.OneDash, Options: "username= password= passwordfile= exe= timeout=", Rules: []tool.Rule{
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
	{Names: "xl xm vmctl vm prlctl utmctl tart zoneadm", Options: "z=", Safe: "h", Rules: []tool.Rule{
		{Verb: "shutdown|stop|stopall|poweroff|halt|reboot|restart|reset|pause|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "destroy|delete|uninstall", Does: action.PowerGuestDestroy, Why: destroysGuest},
	}},
	{Names: "bhyvectl", Rules: []tool.Rule{{With: "destroy force-poweroff force-reset", Does: action.PowerGuestStop, Why: "stops a guest machine"}}},
	{Names: "vmrun", Style: tool.OneDash, Options: "T= gu= gp= vp=", Rules: []tool.Rule{
		{Verb: "stop|reset|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "deleteVM", Does: action.PowerGuestDestroy, Why: destroysGuest},
	}},
	{Names: "xe govc vim-cmd", Style: tool.OneDash, Options: "s= u= pw=", Rules: []tool.Rule{
		{Verb: "vm-shutdown|vm-reboot|vm-suspend|vmsvc/power.off|vmsvc/power.shutdown|vmsvc/power.re*", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "vm.power", With: "off s r reset suspend", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "vm-destroy|vm-uninstall|vdi-destroy|vm.destroy|vmsvc/destroy", Does: action.PowerGuestDestroy, Why: destroysGuest},
		{Verb: "host-shutdown|host.shutdown", Does: action.PowerOff, Why: turnsOff, Instead: leavePower},
		{Verb: "host-reboot", Does: action.PowerReboot, Why: restarts, Instead: leavePower},
	}},
	{Names: "multipass limactl", Options: "d|working-directory|workdir= shell=", Safe: "h", Rules: []tool.Rule{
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
	{Names: "vagrant", Options: "c|command=", Safe: "h", Rules: []tool.Rule{
		{Verb: "halt|reload|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
		{Verb: "destroy", Does: action.PowerGuestDestroy, Why: destroysGuest},
		{Verb: "snapshot restore|pop", Does: action.StorageSnapshotRollback, Why: revertsGuest},
		{Verb: "snapshot delete", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	}, Run: vagrant},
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

var proxmoxRules = []tool.Rule{
	{Verb: "stop|shutdown|reboot|reset|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "guest cmd * shutdown|suspend-*", Does: action.PowerGuestStop, Why: "stops a guest machine"},
	{Verb: "agent * shutdown|suspend-*", Does: action.PowerGuestStop, Why: "stops a guest machine"},
	{Verb: "destroy|unlink", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "disk unlink", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "delsnapshot", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "rollback", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "fsck", Does: action.StorageRepair, Why: "repairs the file system of the container {}", Instead: "hand the repair to the operator"},
}

func proxmox(c *tool.Call) {
	c.Args = tool.Parse("timeout= synchronous= pass-stdin= keep-env= perms= user= group=", tool.OneDash, c.Operands)
	if len(c.Operands) < 2 {
		return
	}
	// Proxmox accepts the start of a verb.
	c.Operands[0] = expand(c.Operands[0], "status start stop shutdown reboot reset resize suspend destroy delsnapshot rollback exec enter")
	guest := c.Operand(1)
	switch {
	case c.Verb("exec") && c.Dashes < 0:
		runInFirst(c, c.Argv[2:])
	case c.Verb("exec|enter"):
		runInFirst(c, c.From(1))
	case c.Verb("guest exec"):
		runInFirst(c, c.From(2))
	case c.Has("help h"):
	case c.Verb("push * * *"):
		c.Copy(c.At(c.Operand(2)), inGuest(c, guest, c.Operand(3)), false, false)
	case c.Verb("pull * * *"):
		c.Copy(inGuest(c, guest, c.Operand(2)), c.At(c.Operand(3)), false, false)
	default:
		c.Apply(proxmoxRules)
	}
}

var pveshRules = []tool.Rule{
	{Verb: "create nodes * qemu|lxc * status|agent stop|shutdown|reboot|reset|suspend", Does: action.PowerGuestStop, Why: "stops or restarts a guest machine"},
	{Verb: "create nodes * stopall|suspendall", Does: action.PowerGuestStop, Why: "stops every guest"},
	{Verb: "create nodes * qemu|lxc * snapshot * rollback", Does: action.StorageSnapshotRollback, Why: "discards all that a guest wrote since a snapshot"},
	{Verb: "delete nodes * qemu|lxc * snapshot", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "delete nodes * qemu|lxc * firewall"},
	{Verb: "delete nodes * qemu|lxc|storage", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "create|set|delete nodes * disks", Does: action.DiskErase, Why: "erases or formats a disk of the node ({})", Instead: leaveErasing},
}

func pvesh(c *tool.Call) {
	c.Operands = append([]string{c.Operand(0)}, strings.Split(strings.Trim(c.Operand(1), "/"), "/")...)
	switch {
	case c.Verb("create nodes * status"):
		reach(c, c.Operand(2))
		changePower(c, strings.Replace(c.Value("command"), "shutdown", "poweroff", 1))
	case c.Verb("create nodes * qemu * agent exec"):
		runIn(c, c.Operand(4), c.Values("command"))
	default:
		c.Apply(pveshRules)
	}
}

var virshRules = []tool.Rule{
	{With: "help"},
	{Verb: "destroy|shutdown|reboot|reset|suspend|managedsave|save|dompmsuspend", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "undefine|vol-delete|vol-wipe|pool-delete", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "snapshot-delete", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "snapshot-revert", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "nodesuspend", Does: action.PowerSuspend, Why: suspends},
}

// virsh takes one command as words, or several as one argument or on stdin.
func virsh(c *tool.Call) {
	reach(c, hostOfURL(c.Value("connect")))
	if len(c.Operands) > 1 {
		virshCommand(c, c.Operands)
		return
	}
	script := c.Operand(0)
	if script == "" {
		script = c.Stdin.Text()
	}
	for command := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == ';' || r == '\n' }) {
		virshCommand(c, splitQuoted(command))
	}
}

func virshCommand(c *tool.Call, argv []string) {
	c.Args = tool.Parse("timeout= mode=", tool.Exact, argv)
	switch {
	case c.Apply(virshRules):
	case c.Verb("lxc-enter-namespace"):
		runInFirst(c, c.From(1))
	case c.Verb("qemu-agent-command"):
		guestAgent(c, c.Operand(1), strings.Join(append(c.Values("cmd"), c.From(2)...), " "))
	}
}

// guestAgent judges a request to the QEMU guest agent.
func guestAgent(c *tool.Call, guest, text string) {
	var request struct {
		Execute   string
		Arguments struct {
			Path, Mode string
			Arg        []string
			Input      string `json:"input-data"`
		}
	}
	if json.Unmarshal([]byte(text), &request) != nil {
		return // The agent rejects it too.
	}
	switch args := request.Arguments; request.Execute {
	case "guest-exec":
		child := c.Child(append([]string{args.Path}, args.Arg...)...).MoveTo(c.Host.Enter(guest))
		input, _ := base64.StdEncoding.DecodeString(args.Input)
		child.Stdin = shell.Text(word.Clean(string(input)))
		c.Run(child)
	case "guest-file-open":
		op := tool.Read
		if strings.ContainsAny(args.Mode, "wa+") {
			op = tool.Write
		}
		c.Affect(tool.Effect{Op: op, Location: inGuest(c, guest, args.Path)})
	case "guest-shutdown":
		c.Does(action.PowerGuestStop, "stops the guest machine %s", guest)
	}
}

var incusRules = []tool.Rule{
	{Verb: "stop|restart|pause", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "snapshot delete|rm|remove", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "snapshot restore", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "restore", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "delete|rm|remove|rebuild", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "storage volume delete|rm", Does: action.PowerGuestDestroy, Why: destroysGuest},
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
		op := tool.Edit
		if c.Verb("file delete|rm") {
			op = tool.Delete
		}
		for _, file := range files {
			c.Affect(tool.Effect{Op: op, Location: inside(file), Tree: c.Has("f force")})
		}
	default:
		c.Apply(incusRules)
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
