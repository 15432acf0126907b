package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	ansibleOptions = `m|module-name= a|args= i|inventory|inventory-file= l|limit= e|extra-vars= u|user= c|connection= f|forks= T|timeout=
		t|tags|tree= M|module-path= B|background= P|poll= b|become become-user= become-method= private-key|key-file= vault-id=
		vault-password-file|vault-pass-file= become-password-file|become-pass-file= connection-password-file|conn-pass-file=
		task-timeout= scp-extra-args= sftp-extra-args= ssh-common-args= ssh-extra-args= skip-tags= start-at-task=
		playbook-dir= h|help version syntax-check list-hosts list-tasks list-tags`
	runsPlaybook = "runs a playbook, whose tasks cannot be judged from here"
	leavePlay    = "check it with --syntax-check or --list-tasks; running it is the operator's step"
	leaveApply   = "run `plan` and show it; applying it is the operator's step"
)

var configTools = []tool.Tool{
	{Names: "terraform# tofu opentofu tflocal", Style: tool.OneDash, Options: "chdir= var= var-file= target= state=", Safe: "h", Instead: leaveApply, Run: func(c *tool.Call) {
		applyInfrastructure(c, c.Operand(0))
	}},
	{Names: "terragrunt", Style: tool.OneDash, Safe: "h", Instead: leaveApply, Run: terragrunt,
		Options: `working-dir|terragrunt-working-dir= config|terragrunt-config= queue-include-dir|terragrunt-include-dir= filter=
			queue-exclude-dir|terragrunt-exclude-dir= source|terragrunt-source= download-dir= out-dir= json-out-dir=`},
	{Names: "terramate", Style: tool.InOrder, Options: "C|chdir= tags=", Run: func(c *tool.Call) {
		if c.Verb("run") {
			c.Exec(tool.Parse("C|chdir= tags= no-tags= j|parallel=", tool.InOrder, c.From(1)).Operands...)
		}
	}},
	{Names: "atmos tfenv tofuenv", Style: tool.OneDash, Safe: "h dry-run", Instead: leaveApply, Run: func(c *tool.Call) {
		if c.Verb("terraform|tf|exec") {
			applyInfrastructure(c, c.Operand(1))
		}
	}},
	{Names: "cdktf", Options: "a|app= o|output=", Safe: "h", Instead: leaveApply, Run: func(c *tool.Call) {
		applyInfrastructure(c, c.Operand(0))
	}},
	{Names: "ansible#", Options: ansibleOptions, Safe: "h version list-hosts", Run: ansible, Instead: "hand the change to the operator"},
	{Names: "ansible-playbook#", Options: ansibleOptions, Safe: "h version syntax-check list-hosts list-tasks list-tags", Rules: []tool.Rule{
		{Verb: "*", Does: action.ConfigToolAnsible, Why: runsPlaybook, Instead: leavePlay},
	}},
	{Names: "ansible-pull ansible-console", Options: ansibleOptions, Safe: "h version list-hosts", Rules: []tool.Rule{
		{Does: action.ConfigToolAnsible, Why: "runs tasks that cannot be judged from here", Instead: "hand the run to the operator"},
	}},
	{Names: "ansible-runner ansible-navigator", Safe: "h syntax-check list-hosts list-tasks list-tags", Rules: []tool.Rule{
		{Verb: "run|start", Does: action.ConfigToolAnsible, Why: runsPlaybook, Instead: leavePlay},
	}},
}

func applyInfrastructure(c *tool.Call, verb string) {
	switch {
	case tool.In(verb, "destroy tear-down") || verb == "apply" && c.Has("destroy"):
		c.Does(action.ConfigToolDestroy, "destroys the infrastructure in its state")
	case tool.In(verb, "apply deploy spin-up"):
		c.Does(action.ConfigToolApply, "changes real infrastructure")
	}
}

// terragrunt has many options and words of its own around terraform's verb: the first such verb counts.
func terragrunt(c *tool.Call) {
	if anyIn(c.Operands, "-help --help -h") {
		return
	}
	if c.Verb("exec") {
		c.Exec(c.From(max(1, c.Dashes))...)
		return
	}
	for _, operand := range c.Operands {
		if verb := strings.TrimSuffix(operand, "-all"); tool.In(verb, `apply destroy spin-up tear-down plan init validate output show state import
			fmt workspace help find list hcl dag`) {
			applyInfrastructure(c, verb)
			return
		}
	}
}

// moduleArgs holds the arguments of an ad-hoc Ansible task.
type moduleArgs map[string]string

func parseModuleArgs(text string) moduleArgs {
	args := moduleArgs{}
	var object map[string]any
	if json.Unmarshal([]byte(text), &object) == nil {
		for key, value := range object {
			args[key] = fmt.Sprint(value)
		}
		if argv, ok := object["argv"].([]any); ok {
			for _, arg := range argv {
				args["cmd"] += word.Quote(fmt.Sprint(arg)) + " "
			}
		}
		return args
	}
	for _, pair := range splitQuoted(text) {
		key, value, _ := strings.Cut(pair, "=")
		args[key] = value
	}
	return args
}

func (a moduleArgs) isOn(key string) bool { return tool.In(strings.ToLower(a[key]), "yes true on 1") }

// command returns the command line in the arguments of shell, command or raw.
func (a moduleArgs) command(text string) string {
	if strings.HasPrefix(text, "{") && a["cmd"] != "" {
		return a["cmd"]
	}
	for key := range strings.FieldsSeq("chdir creates removes executable warn") {
		if value, ok := a[key]; ok {
			text = strings.Replace(text, key+"="+value, "", 1)
		}
	}
	if strings.HasPrefix(strings.TrimSpace(text), "cmd=") {
		return a["cmd"]
	}
	return text
}

// untemplated puts a hole in the place of each {{ expression }}.
func untemplated(text string) string {
	pieces := strings.Split(text, "{{")
	for i, piece := range pieces[1:] {
		if _, rest, closed := strings.Cut(piece, "}}"); closed {
			pieces[i+1] = word.Unknown + rest
		} else {
			pieces[i+1] = "{{" + piece
		}
	}
	return strings.Join(pieces, "")
}

// ansible judges an ad-hoc task by what its module does on the target hosts.
func ansible(c *tool.Call) {
	hosts, text := c.Operand(0), untemplated(c.Value("args"))
	if hosts == "" {
		return
	}
	// This is how "python -m ansible" names its other programs.
	if c.Verb("playbook *") || c.Verb("pull|console") && !c.Has("m a") {
		c.Exec(append([]string{"ansible-" + hosts}, c.Argv[2:]...)...)
		return
	}
	module := cmp.Or(c.Value("module-name"), "command")
	module = module[strings.LastIndexByte(module, '.')+1:]
	args, controller := parseModuleArgs(text), c.Invocation
	renamed := strings.Contains(strings.Join(c.Values("e"), " "), "ansible_host")
	if (renamed || !tool.In(hosts, "localhost 127.0.0.1")) && c.Value("connection") != "local" {
		// A variable or an inventory file may give the name another address.
		if renamed || c.Has("i") && !strings.Contains(c.Value("i"), ",") {
			reach(c, word.Unknown)
		}
		reach(c, hosts)
	}
	c.Invocation = c.Child(c.Argv...)
	c.Stdin = shell.Stream{}
	if dir := args["chdir"]; dir != "" {
		c.Chdir(c.ExpandHome(dir))
	}
	absent := tool.In(args["state"], "absent removed")
	switch module {
	case "command", "shell", "raw":
		c.Run(c.Sh(args.command(text)))
	case "win_shell":
		c.Exec("powershell", "-Command", args.command(text))
	case "win_command":
		c.Exec("cmd", "/c", args.command(text))
	case "expect", "cron", "at":
		c.Run(c.Sh(cmp.Or(args["command"], args["job"])))
	case "script", "include_role", "import_role", "include_tasks", "import_tasks":
		c.Does(action.ConfigToolAnsible, "runs a local script or role on %s", hosts)
	case "parted":
		if cmp.Or(args["state"], "info") != "info" || text == "" {
			c.Does(action.ConfigToolAnsible, "partitions disks on %s", hosts)
		}
	case "filesystem", "luks_device", "win_format", "win_partition", "win_initialize_disk":
		c.Does(action.ConfigToolAnsible, "formats disks on %s", hosts)
	case "ipmi_power":
		if tool.In(args["state"], "off shutdown") {
			c.Does(action.ConfigToolAnsible, "turns off %s", args["name"])
		}
	case "shutdown":
		c.Does(action.ConfigToolAnsible, "turns off %s", hosts)
	case "authorized_key", "openssh_keypair":
		c.Does(action.ConfigToolAnsible, "writes SSH keys on %s", hosts)
	case "user":
		if args.isOn("generate_ssh_key") {
			c.Does(action.ConfigToolAnsible, "writes SSH keys on %s", hosts)
		} else if absent && args.isOn("remove") {
			deleteHome(c, args["name"])
		} else if name := args["name"]; args["shell"] != "" && !isOtherUser(c, name) { // Another name may be a new account.
			setShell(c, name, args["shell"])
		}
	case "reboot", "win_reboot":
		changePower(c, "reboot")
	case "lvol", "lvg", "zfs", "zpool", "btrfs_subvolume":
		if absent && !strings.Contains(args["name"], "@") || args.isOn("force") {
			c.Does(action.StorageDestroy, "removes or shrinks volumes on %s", hosts)
		} else {
			c.Does(action.StorageChange, "changes the storage on %s", hosts)
		}
	case "service", "systemd", "systemd_service", "sysvinit":
		if args["state"] == "stopped" || args.isOn("masked") || args["enabled"] != "" && !args.isOn("enabled") {
			stopServices(c, "stops", []string{args["name"]})
		} else if args["state"] != "" {
			startUnits(c, []string{args["name"]})
		}
	case "package", "apt", "dnf", "yum", "apk", "pacman", "zypper", "pkgng":
		if absent {
			removePackages(c, strings.Split(cmp.Or(args["name"], args["pkg"]), ",")...)
		}
	case "virt", "proxmox", "proxmox_kvm", "lxd_container", "vmware_guest":
		if absent || args["command"] == "undefine" {
			c.Advise(action.PowerGuestDestroy, "deletes a guest machine", checkGuest)
		} else if tool.In(cmp.Or(args["state"], args["command"]), "destroy destroyed shutdown stopped restarted poweredoff") {
			c.Advise(action.PowerGuestStop, "stops or restarts a guest machine", checkGuest)
		}
	case "firewalld":
		if args["state"] == "disabled" && coversSSH(cmp.Or(args["service"], args["port"])) {
			c.Advise(accessFirewallDeny, denies, oneRule)
		}
	case "iptables", "ufw":
		if args["chain"] == "FORWARD" {
			return
		}
		if args.isOn("flush") || tool.In(args["state"], "reset disabled") {
			c.Advise(accessFirewallFlush, flushes, oneRule)
		} else if args["state"] == "enabled" || tool.In(cmp.Or(args["policy"], args["default"]), "DROP deny reject") ||
			tool.In(args["jump"], refusals) && args["source"] == "" && coversSSH(cmp.Or(args["destination_port"], "ssh")) {
			c.Advise(accessFirewallDeny, denies, oneRule)
		}
	default:
		fileModule(c, module, args, controller)
	}
}

func fileModule(c *tool.Call, module string, args moduleArgs, controller *shell.Invocation) {
	target := c.ExpandHome(cmp.Or(args["dest"], args["path"], args["name"], args["destfile"]))
	switch source := args["src"]; strings.TrimPrefix(module, "win_") {
	case "copy", "template", "synchronize", "assemble":
		from := controller.At(controller.ExpandHome(source))
		if args.isOn("remote_src") {
			from = c.At(c.ExpandHome(source))
		}
		if source == "" {
			c.Affect(tool.Effect{Op: tool.Write, Location: c.At(target), Content: shell.Text(args["content"])})
		} else if target != "" {
			c.Copy(from, c.At(target), true, strings.HasSuffix(target, "/"))
		}
	case "get_url", "uri":
		c.Touch(tool.Write, c.ExpandHome(args["dest"]))
	case "lineinfile", "blockinfile", "replace", "ini_file", "patch":
		c.Affect(tool.Effect{Op: tool.Edit, Location: c.At(target), Content: shell.Text(args["line"] + args["block"] + args["replace"])})
	case "fetch", "slurp":
		c.Touch(tool.Read, c.ExpandHome(cmp.Or(source, args["path"])))
	case "file":
		switch mode := cmp.Or(args["mode"], args["owner"], args["group"]); {
		case args["state"] == "absent":
			c.TouchTree(tool.Delete, true, target)
		case tool.In(args["state"], "link hard"):
			c.Touch(tool.Write, target)
		case mode != "":
			c.Affect(tool.Effect{Op: tool.Chmod, Location: c.At(target), Mode: mode, Tree: args.isOn("recurse")})
		}
	}
}
