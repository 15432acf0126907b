package machine

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const replacesGuest = "replaces a guest machine and its disks"

var hypervisorTools = []tool.Tool{
	{Names: "qm pct", Instead: checkGuest, Style: tool.Raw, Run: proxmox, Owns: ownsDisks},
	{Names: "pvesh", Instead: checkGuest, Style: tool.OneDash, Options: "command= output-format= file=", Run: pvesh},
	{Names: "pvesm", Instead: checkGuest, Style: tool.OneDash, Safe: "dry-run", Rules: []tool.Rule{
		{Verb: "free", Does: action.PowerGuestDestroy, Why: destroysGuest},
		{Verb: "prune-backups", Does: action.StorageSnapshotDestroy, Why: "deletes old backups of guests"},
	}},
	{Names: "pvenode", Instead: checkGuest, Rules: []tool.Rule{{Verb: "stopall|suspendall", Does: action.PowerGuestStop, Why: "stops every guest"}}},
	{Names: "qmrestore", Instead: checkGuest, Style: tool.OneDash, Rules: []tool.Rule{{With: "force", Does: action.PowerGuestDestroy, Why: replacesGuest}}},
	{Names: "ha-manager vzdump", Instead: checkGuest, Style: tool.OneDash, Options: "state|mode=", Run: func(c *tool.Call) {
		if tool.In(c.Value("state"), "stop stopped disabled") {
			c.Does(action.PowerGuestStop, "stops a guest machine")
		}
	}},
	{Names: "virsh", Instead: checkGuest, Style: tool.InOrder, Options: "c|connect= d|debug= e|escape= l|log= k|keepalive-interval= K|keepalive-count= r|readonly",
		Safe: "r h v V", Run: virsh},
}

var proxmoxRules = []tool.Rule{
	{Verb: "stop|shutdown|reboot|reset|suspend", Does: action.PowerGuestStop, Why: stopsGuest},
	{Verb: "guest cmd * shutdown|suspend-*", Does: action.PowerGuestStop, Why: "stops a guest machine"},
	{Verb: "agent * shutdown|suspend-*", Does: action.PowerGuestStop, Why: "stops a guest machine"},
	{Verb: "destroy|unlink", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "disk unlink", Does: action.PowerGuestDestroy, Why: destroysGuest},
	{Verb: "create|restore", With: "force", Does: action.PowerGuestDestroy, Why: replacesGuest},
	{Verb: "resize", Does: action.StorageChange, Why: "resizes a guest's disk ({})"},
	{Verb: "disk resize", Does: action.StorageChange, Why: "resizes a guest's disk ({})"},
	{Verb: "delsnapshot", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "rollback", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "fsck", Does: action.StorageRepair, Why: "repairs the file system of the container {}", Instead: "hand the repair to the operator"},
}

func proxmox(c *tool.Call) {
	c.Args = tool.Parse("timeout= synchronous= pass-stdin= keep-env= perms= user= group= delete=", tool.OneDash, c.Operands)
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
	// A disk that is taken off a guest is kept as unusedN, unless that is forced.
	case c.Verb("set") && c.Has("delete") && (c.Has("force") || strings.Contains(c.Value("delete"), "unused")):
		c.Does(action.PowerGuestDestroy, "deletes a disk of the guest %s", guest)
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
	// Any node of the cluster can be named.
	if own, _, _ := strings.Cut(c.Host.Name, "."); c.Verb("* nodes *") && c.Operand(2) != "localhost" && c.Operand(2) != own {
		reach(c, c.Operand(2))
	}
	switch {
	case c.Verb("create nodes * services * stop"):
		stopServices(c, "stops", []string{c.Operand(4)})
	case c.Verb("create nodes * qemu * agent file-write"):
		c.Affect(tool.Effect{Op: tool.Write, Location: inGuest(c, c.Operand(4), c.Value("file"))})
	case c.Verb("get nodes * qemu * agent file-read"):
		c.Affect(tool.Effect{Op: tool.Read, Location: inGuest(c, c.Operand(4), c.Value("file"))})
	case c.Verb("create nodes * status"):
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
	{Verb: "vol-upload|vol-resize|blockresize", Does: action.StorageChange, Why: "overwrites or resizes a guest's disk ({})"},
	{Verb: "pool-build|pool-start|pool-create|pool-create-as", With: "overwrite", Does: action.DiskFormat, Why: "formats the disks of the pool {}", Instead: leaveErasing},
	{Verb: "set-user-sshkeys", With: "reset remove", Does: action.SSHKeyOverwrite, Why: "removes keys from a guest's authorized_keys", Instead: leaveKeys},
	{Verb: "set-user-sshkeys", Does: action.SSHKeyAuthorize, Why: "lets a key log in to a guest", Instead: leaveKeys},
	{Verb: "qemu-monitor-command * *system_powerdown*|*system_reset*|quit", Does: action.PowerGuestStop, Why: "stops or restarts a guest machine"},
	{Verb: "snapshot-delete", Does: action.StorageSnapshotDestroy, Why: dropsSnapshot},
	{Verb: "snapshot-revert", Does: action.StorageSnapshotRollback, Why: revertsGuest},
	{Verb: "nodesuspend", Does: action.PowerSuspend, Why: suspends},
}

// virsh takes one command as words, or several as one argument or on stdin.
func virsh(c *tool.Call) {
	reach(c, hostOfURL(cmp.Or(c.Value("connect"), c.Env.Get("VIRSH_DEFAULT_CONNECT_URI", "LIBVIRT_DEFAULT_URI"))))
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
	case "guest-ssh-add-authorized-keys":
		c.Advise(action.SSHKeyAuthorize, "lets a key log in to "+guest, leaveKeys)
	case "guest-ssh-remove-authorized-keys":
		c.Advise(action.SSHKeyOverwrite, "removes keys from the authorized_keys of "+guest, leaveKeys)
	case "guest-shutdown":
		c.Does(action.PowerGuestStop, "stops the guest machine %s", guest)
	}
}
