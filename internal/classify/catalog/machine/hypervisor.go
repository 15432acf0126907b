package machine

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

var hypervisorTools = []tool.Tool{
	{Names: "qm pct", Instead: checkGuest, Style: tool.Raw, Run: proxmox, Owns: ownsDisks},
	{Names: "pvesh", Instead: checkGuest, Style: tool.OneDash, Options: "command= output-format=", Run: pvesh},
	{Names: "pvesm", Instead: checkGuest, Rules: []tool.Rule{{Verb: "free", Does: action.PowerGuestDestroy, Why: destroysGuest}}},
	{Names: "pvenode", Instead: checkGuest, Rules: []tool.Rule{{Verb: "stopall|suspendall", Does: action.PowerGuestStop, Why: "stops every guest"}}},
	{Names: "virt-edit virt-copy-in", Options: "a|add= d|domain= e|edit|expr= c|connect= m|mount= b|backup=", Run: func(c *tool.Call) {
		guest := c.Value("a d")
		for i, file := range c.Operands {
			if c.Name == "virt-edit" {
				c.Affect(tool.Effect{Op: tool.Edit, Location: inGuest(c, guest, file)})
			} else if i < len(c.Operands)-1 {
				c.Copy(c.At(file), inGuest(c, guest, c.Operand(-1)), true, true)
			}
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
