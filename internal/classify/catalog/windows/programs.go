package windows

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	inspectDisks = "inspect with Get-Disk, Get-Partition or Get-Volume; hand the change to the operator"
	inspectBoot  = "inspect with `bcdedit /enum`; hand the change to the operator"
	leavePower   = "leave that to the operator"
)

var programs = []tool.Tool{
	{Names: "cmd", Style: tool.Raw, Run: runCmd},
	{Names: "powershell pwsh pwsh-preview", Style: tool.Raw, Run: runPowerShell},
	{Names: "wsl wslg", Style: tool.InOrder | tool.Exact, Run: runWSL, Instead: leavePower,
		Options: "d|distribution= distribution-id= u|user= cd= shell-type= t|terminate= unregister= e|exec l|list s|set-default="},
	{Names: "diskpart", Style: tool.Raw, Run: diskpart, Instead: inspectDisks},
	{Names: `mbr2gpt cipher bcdedit bcdboot bootrec bootsect chkdsk wslconfig wmic fsutil vssadmin manage-bde refsutil psshutdown
		xcopy robocopy icacls cacls takeown attrib findstr setx notepad runas schtasks`, Style: tool.Raw, Run: runSwitched},
	// On Unix, format is whatever a project calls its script. Only a drive tells the Windows tool.
	{Names: "format", Style: tool.Raw, Run: func(c *tool.Call) {
		if strings.EqualFold(path.Ext(c.Argv[0]), ".com") || slices.ContainsFunc(c.Operands, func(arg string) bool { return hasDrive(arg) && len(arg) <= 3 }) {
			runSwitched(c)
		}
	}},
}

// switchRules are by program. Their switches and operands are in lower case.
var switchRules = []struct {
	names string
	rules []tool.Rule
}{
	{"format", []tool.Rule{{Does: action.DiskFormat, Why: "formats {}", Instead: inspectDisks}}},
	{"mbr2gpt", []tool.Rule{{With: "convert", Does: action.DiskPartitionWrite, Why: "rewrites a disk's partition table", Instead: "check with `mbr2gpt /validate`"}}},
	{"cipher", []tool.Rule{{With: "w", Does: action.DiskErase, Why: "overwrites all the free space of a volume", Instead: inspectDisks}}},
	{"bcdboot bootsect", []tool.Rule{{With: "help"}, {Does: action.BootLoaderWrite, Why: "writes the boot loader", Instead: inspectBoot}}},
	{"bootrec", []tool.Rule{{With: "fixmbr fixboot rebuildbcd", Does: action.BootLoaderWrite, Why: "writes the boot loader", Instead: inspectBoot}}},
	{"chkdsk", []tool.Rule{{With: "f r x b spotfix offlinescanandfix forceofflinefix freeorphanedchains markclean", Does: action.StorageRepair,
		Why: "repairs the file system of {}", Instead: "check with `chkdsk {}` alone; hand the repair to the operator"}}},
	{"wslconfig", []tool.Rule{
		{With: "u unregister", Does: action.StorageDestroy, Why: "deletes the WSL distribution {} with all its files", Instead: leavePower},
		{With: "t terminate", Does: action.PowerOff, Why: "turns the WSL distribution {} off", Instead: leavePower},
	}},
	{"fsutil", []tool.Rule{{Verb: "repair initiate|set", Does: action.StorageRepair, Why: "repairs the file system of {}", Instead: inspectDisks},
		{Verb: "volume|dirty dismount|set", Does: action.StorageChange, Why: "changes the volume {}"}}},
	{"refsutil", []tool.Rule{{Verb: "fixboot|leak|triage", Does: action.StorageRepair, Why: "repairs the file system of {}", Instead: inspectDisks}}},
	{"vssadmin", []tool.Rule{{Verb: "delete|resize", Does: action.StorageSnapshotDestroy, Why: "deletes shadow copies"}}},
	{"manage-bde", []tool.Rule{{With: "w wipefreespace", Does: action.DiskErase, Why: "overwrites all the free space of {}", Instead: inspectDisks},
		{With: "on off delete lock forcerecovery fr", Does: action.StorageChange, Why: "changes the encryption of {}"}}},
	{"psshutdown", []tool.Rule{{With: "a l o"}, {With: "r", Does: action.PowerReboot, Why: "restarts the machine"},
		{Does: action.PowerOff, Why: "turns the machine off", Instead: leavePower}}},
}

// readSwitches reads /name, /name:value and -name, in any case. Several may stand together: /s/q.
func readSwitches(words []string) tool.Args {
	var args tool.Args
	for _, w := range words {
		if len(w) < 2 || w[0] != '/' && w[0] != '-' {
			args.Operands = append(args.Operands, w)
			continue
		}
		for option := range strings.SplitSeq(w[1:], "/") {
			name, text, _ := strings.Cut(word.Plain(option), ":")
			args.Options = append(args.Options, tool.Option{Spellings: strings.ToLower(name), Value: text})
		}
	}
	return args
}

func runSwitched(c *tool.Call) {
	words := c.Operands
	if c.Args = readSwitches(words); c.Has("?") {
		return
	}
	switch c.Name {
	case "xcopy":
		transfer(c, tool.Read, c.Has("s e"), c.Operand(0), destination(c.Args))
	case "robocopy":
		robocopy(c)
	case "icacls", "cacls", "takeown", "attrib":
		if c.Name == "takeown" || c.Has("grant deny remove reset setowner inheritance restore g p r d") || slices.Contains(c.Operands, "+r") {
			touch(c, tool.Chmod, c.Has("t s") || c.Name == "takeown" && c.Has("r"), c.Operands...)
		}
	case "findstr":
		touch(c, tool.Read, c.Has("s"), c.Operand(-1))
	case "notepad":
		touch(c, tool.Edit, false, c.Operands...)
	case "runas":
		c.Exec("cmd", "/c", c.Operand(-1))
	case "schtasks":
		if i := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, "/tr") }); i >= 0 && i+1 < len(words) {
			c.Exec("cmd", "/c", words[i+1])
		}
	case "setx":
		setenv(c, c.Operand(0), c.Operand(1))
	case "wmic":
		wmic(c)
	case "bcdedit":
		if slices.ContainsFunc(c.Options, func(option tool.Option) bool { return !option.Is("enum v store") }) {
			c.Advise(action.BootLoaderWrite, "can change the boot configuration", inspectBoot)
		}
	}
	for _, program := range switchRules {
		if tool.In(c.Name, program.names) {
			c.Operands = strings.Fields(strings.ToLower(strings.Join(c.Operands, " ")))
			c.Apply(program.rules)
		}
	}
}

func robocopy(c *tool.Call) {
	if c.Has("l") {
		return
	}
	from, to, names := c.Operand(0), c.Operand(1), c.From(2)
	if len(names) == 0 || c.Has("xf xd") {
		names = []string{"*"}
	}
	for _, name := range names {
		touch(c, tool.Read, c.Has("s e mir"), from+`\`+name)
		if c.Has("mov move") {
			touch(c, tool.Move, true, from+`\`+name)
		}
		if touch(c, tool.Write, false, to+`\`+name); c.Has("mir purge") {
			touch(c, tool.Delete, true, to+`\`+name)
		}
	}
}

func wmic(c *tool.Call) {
	if node, ok := c.Lookup("node"); ok {
		c.Invocation = c.Child(c.Argv...).MoveTo(c.Host.Login(strings.Trim(node, `"`)))
	}
	lower := strings.Fields(strings.ToLower(strings.Join(c.Operands, " ")))
	i := slices.IndexFunc(c.Operands, func(w string) bool { return strings.EqualFold(w, "call") })
	switch {
	case i >= 0 && strings.EqualFold(c.Operand(i+1), "create") && lower[0] == "process":
		c.Exec("cmd", "/c", c.Operand(i+2))
	case i >= 0:
		managementMethod(c, strings.Join(lower, " "), c.Operand(i+1), c.Operand(i+2))
	case slices.Contains(lower, "delete") && lower[0] == "shadowcopy":
		c.Does(action.StorageSnapshotDestroy, "deletes shadow copies")
	case slices.Contains(lower, "delete") && tool.In(lower[0], "partition volume logicaldisk"):
		c.Advise(action.DiskPartitionWrite, "deletes a partition", inspectDisks)
	}
}

// managementMethod judges a method of a WMI object. context is lower-case text that may name its class.
func managementMethod(c *tool.Call, context, method, flags string) {
	method = strings.ToLower(method)
	system := strings.Contains(context, "operatingsystem") || strings.HasPrefix(context, "os ")
	switch {
	case strings.HasPrefix(method, "win32shutdown") && tool.In(flags, "0 4"): // logs off
	case strings.HasPrefix(method, "win32shutdown") && tool.In(flags, "2 6"), method == "reboot" && system:
		c.Does(action.PowerReboot, "restarts the machine")
	case strings.HasPrefix(method, "win32shutdown"), method == "shutdown" && system:
		c.Advise(action.PowerOff, "turns the machine off", leavePower)
	case method == "format" && strings.Contains(context, "volume"):
		c.Advise(action.DiskFormat, "formats a volume", inspectDisks)
	case method == "chkdsk":
		c.Advise(action.StorageRepair, "repairs a file system", inspectDisks)
	}
}

// diskpart passes only with a script that can be read and that only looks.
func diskpart(c *tool.Call) {
	commands := c.Stdin.Text()
	if readSwitches(c.Operands).Has("?") {
		return
	} else if len(c.Operands) > 0 {
		commands = c.Content(file(c, c.Operands[len(c.Operands)-1])).Text()
	}
	writes := strings.TrimSpace(commands) == ""
	for line := range strings.Lines(strings.ToLower(strings.TrimPrefix(commands, "\uFEFF"))) {
		verb, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		writes = writes || verb != "" && !tool.In(verb, "list lis select sel detail det rem exit help rescan")
	}
	if writes {
		c.Does(action.DiskPartitionWrite, "can rewrite any disk's partition table")
	}
}

func runWSL(c *tool.Call) {
	switch {
	case c.Has("unregister"):
		c.Does(action.StorageDestroy, "deletes the WSL distribution %s with all its files", c.Value("unregister"))
	case c.Has("shutdown t"):
		c.Does(action.PowerOff, "turns WSL off, with all that runs in it")
	case c.Has("mount unmount manage uninstall"):
		c.Does(action.StorageChange, "changes the disks of WSL")
	case c.Has("l s status version v update install export import import-in-place set-version set-default-version"):
	case c.Operand(0) == "~":
		c.Reparse(1, "d|distribution= u|user= cd= shell-type= e|exec", tool.InOrder|tool.Exact)
		runWSL(c)
	default:
		child := c.Child("sh")
		if c.Has("e") {
			child.Argv = c.Operands
		} else if len(c.Operands) > 0 {
			// The words go to a shell as one line, in which only those with spaces are quoted.
			words := slices.Clone(c.Operands)
			for i, w := range words {
				if strings.ContainsAny(w, " \t\n") && len(words) > 1 {
					words[i] = word.Quote(w)
				}
			}
			child = c.Sh(strings.Join(words, " "))
		}
		if c.Has("d distribution-id") {
			child.MoveTo(c.Host.Enter(c.Value("d distribution-id")))
			child.Dir = shell.RemoteHome
		}
		if dir, ok := c.Lookup("cd"); ok {
			child.Chdir(child.ExpandHome(dir))
		}
		c.Run(child)
	}
}
