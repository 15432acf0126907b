package windows

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// cmdlet says what some of PowerShell's commands do: an action, or an effect on their paths.
type cmdlet struct {
	names        string
	does         action.Name
	why, instead string
	op           tool.Op
}

var cmdlets = []cmdlet{
	{names: "clear-disk reset-physicaldisk", does: action.DiskErase, why: "erases a disk", instead: inspectDisks},
	{names: "format-volume new-volume", does: action.DiskFormat, why: "formats a volume", instead: inspectDisks},
	{names: "initialize-disk new-partition remove-partition resize-partition set-partition set-disk", does: action.DiskPartitionWrite,
		why: "changes a disk's partition table", instead: inspectDisks},
	{names: "remove-virtualdisk remove-storagepool remove-storagetier new-storagepool", does: action.StorageDestroy, why: "destroys what a storage space holds", instead: inspectDisks},
	{names: "repair-volume repair-fileintegrity", does: action.StorageRepair, why: "repairs a file system", instead: "check with `Repair-Volume -Scan`; hand the repair to the operator"},
	{names: `add-physicaldisk remove-physicaldisk set-physicaldisk new-virtualdisk resize-virtualdisk repair-virtualdisk set-virtualdisk set-storagepool
		optimize-storagepool optimize-volume set-volume new-storagetier resize-storagetier add-partitionaccesspath remove-partitionaccesspath
		disconnect-virtualdisk update-storagefirmware enable-bitlocker disable-bitlocker`, does: action.StorageChange, why: "changes the storage layout"},
	{names: "stop-computer", does: action.PowerOff, why: "turns the machine off", instead: leavePower},
	{names: "restart-computer", does: action.PowerReboot, why: "restarts the machine"},
	{names: "stop-vm restart-vm save-vm", does: action.PowerGuestStop, why: "stops a virtual machine"},
	{names: "remove-vm", does: action.PowerGuestDestroy, why: "deletes a virtual machine"},
	{names: "set-securebootuefi", does: action.BootEFIWrite, why: "writes an EFI variable", instead: leavePower},
	{names: "remove-item ri rm del erase rd rmdir", op: tool.Delete},
	{names: "set-content clear-content clc out-file tee-object tee export-csv export-clixml new-item ni", op: tool.Write},
	{names: "add-content ac", op: tool.Append},
	{names: "get-content gc cat type select-string sls", op: tool.Read},
	{names: "set-acl", op: tool.Chmod},
	{names: "copy-item cpi cp copy move-item mi mv move rename-item rni ren compress-archive invoke-command icm invoke-expression start-process set-location"},
}

func findCmdlet(name string) *cmdlet {
	for i := range cmdlets {
		if tool.In(name, cmdlets[i].names) {
			return &cmdlets[i]
		}
	}
	return nil
}

const (
	valueParameters = `path literalpath lp pspath destination destinationpath value newname name itemtype type encoding filter filepath include exclude
		erroraction ea computername cn cimsession hostname session vmname credential argumentlist args command verb workingdirectory windowstyle uri outfile
		pattern totalcount tail inputobject methodname classname class aclobject childpath driveletter scriptblock arguments`
	switchParameters = "force recurse whatif wi append scan analyze confirm wait ?"

	// harmlessVerbs start the names of cmdlets that are not programs, so their arguments need no look.
	harmlessVerbs = "get test format write select where sort measure out convertto convertfrom import resolve split new set start stop restart"
	keywords      = "if elseif else foreach for while do switch try catch finally function filter param throw exit begin process end % ? where select sort help man"
)

// command judges one command of a pipeline, and returns what it gives to the next.
func (ps *powerShell) command(elements []element, piped []string) []string {
	for i := 0; i+1 < len(elements); i++ {
		if operator := elements[i].text(); elements[i].bare && tool.In(strings.TrimLeft(operator, "2*"), "> >>") {
			output := ps.command(slices.Concat(elements[:i], elements[i+2:min(len(elements), i+8)], []element{{}}), piped)
			write(ps.Call, redirection(operator), elements[i+1].text(), strings.Join(output, "\n"))
			return nil
		}
	}
	elements = slices.DeleteFunc(elements, func(e element) bool { return e.values == nil })
	called := false
	for len(elements) > 0 && elements[0].bare && tool.In(strings.ToLower(elements[0].text()), "& . return") {
		called, elements = elements[0].text() != "return", elements[1:]
	}
	if len(elements) == 0 {
		return nil
	}
	head := elements[0].text()
	if elements[0].bare && word.Opaque(head) {
		ps.RunsUnread(head)
	}
	if target := ps.variables["alias:"+strings.ToLower(head)]; len(target) == 1 && (called || elements[0].bare) {
		head, elements[0].values = target[0], target
	}
	name := strings.ToLower(head)
	name = name[strings.LastIndexByte(name, '\\')+1:]
	args := readParameters(elements[1:])
	if i := slices.IndexFunc(args.Operands, func(arg string) bool { return strings.HasPrefix(arg, "@") }); i >= 0 {
		args.Operands = slices.Delete(args.Operands, i, i+1)
		for key := range strings.FieldsSeq("path literalpath filepath destination value recurse") {
			if values, ok := ps.variables["@"+key]; ok && !slices.Contains(values, "false") {
				args.Options = append(args.Options, tool.Option{Spellings: key, Value: strings.Join(values, "\n")})
			}
		}
	}
	if tool.In(name, "set-alias sal new-alias nal") {
		words := slices.Concat(args.Values("name"), args.Operands, args.Values("value"))
		if len(words) > 1 {
			ps.variables["alias:"+strings.ToLower(words[0])] = words[1:2]
		}
		return nil
	}
	if name == "sc" && strings.ContainsAny(args.Operand(0)+args.Value("path"), `\/`) {
		name = "set-content" // and not sc.exe
	}
	if tool.In(name, "invoke-command icm") && args.Has("computername cn hostname session vmname") {
		ps.remote(args, elements)
		return []string{word.Unknown}
	}
	ps.variables["_"] = piped
	for _, e := range elements {
		if e.to > 0 {
			ps.runBlock(e)
		}
	}
	if !called && !elements[0].bare || elements[0].to > 0 {
		return expression(elements)
	}
	if args.Has("whatif wi ?") {
		return nil
	}
	if output, known := ps.cmdlet(name, args, piped); known {
		return output
	}
	var argv []string
	for _, e := range elements {
		if e.text() != "--%" {
			argv = append(argv, e.values...)
		}
	}
	if output := start(ps.Call, argv, strings.Join(piped, "\n")); strings.Contains(output.Text(), word.Download) {
		return []string{word.Download}
	}
	return []string{word.Unknown}
}

// expression gives the value of strings that are joined by +.
func expression(elements []element) []string {
	values := elements[0].values
	for pair := range slices.Chunk(elements[1:], 2) {
		if len(pair) < 2 || pair[0].text() != "+" {
			return []string{word.Unknown}
		}
		first := strings.Join(values, " ")
		values = []string{first + bounded(pair[1].text(), len(first))}
	}
	return values
}

func readParameters(elements []element) tool.Args {
	var args tool.Args
	for i := 0; i < len(elements); i++ {
		text, isParameter := strings.CutPrefix(elements[i].text(), "-")
		if !isParameter || !elements[i].bare {
			// Each operand is a list, with a newline between its items.
			args.Operands = append(args.Operands, strings.Join(elements[i].values, "\n"))
			continue
		}
		given, attached, hasValue := strings.Cut(text, ":")
		given = strings.ToLower(given)
		name := fullName(given, valueParameters)
		switch {
		case name == "" || given == "f":
			if name = fullName(given, switchParameters); tool.In(given, "rf fr") {
				name = "recurse"
			}
		case !hasValue && i+1 < len(elements):
			i++
			attached = strings.Join(elements[i].values, "\n")
		}
		if attached != "false" {
			args.Options = append(args.Options, tool.Option{Spellings: name, Value: attached})
		}
	}
	return args
}

// take returns a parameter's value, given by name or else by position.
func take(args *tool.Args, names string) string {
	text, ok := args.Lookup(names)
	if !ok {
		text, args.Operands = args.Operand(0), args.From(1)
	}
	return text
}

func (ps *powerShell) remote(args tool.Args, elements []element) {
	code := args.Value("scriptblock command")
	if name, ok := args.Lookup("filepath"); ok {
		code = script(ps.Call, name)
	} else if i := slices.IndexFunc(elements, func(e element) bool { return e.to > 0 }); i >= 0 {
		code = elements[i].text()
	}
	for host := range strings.SplitSeq(args.Value("computername cn hostname session vmname"), "\n") {
		ps.World().Invoke(ps.Child("powershell", "-Command", code+"\n").MoveTo(ps.login(host)))
	}
}

func (ps *powerShell) login(host string) action.Host {
	if !word.Known(host) || strings.Contains(host, "\n") {
		host = ""
	}
	return ps.Host.Login(host)
}

// cmdlet judges a command of PowerShell's own, and reports whether name is one.
func (ps *powerShell) cmdlet(name string, args tool.Args, piped []string) (output []string, known bool) {
	c, entry := ps.Call, findCmdlet(name)
	if entry != nil && entry.does != "" {
		finding := action.Finding{Action: entry.does, Reason: entry.why, Instead: entry.instead, Host: c.Host}
		if host, ok := args.Lookup("computername cn cimsession"); ok {
			finding.Host = ps.login(host)
		}
		if !args.Has("scan analyze") {
			c.World().Report(finding)
		}
		return nil, true
	}
	if tool.In(name, "select-string sls") {
		take(&args, "pattern")
	}
	first := take(&args, "path literalpath lp pspath filepath command uri classname class inputobject")
	paths := strings.Split(first, "\n")
	if first == "" {
		paths = piped
	}
	switch name {
	case "echo", "write", "write-output":
		return append(paths, args.Operands...), true
	case "get-item", "gi", "resolve-path", "out-string":
		return paths, true
	case "get-childitem", "gci", "ls", "dir":
		if !strings.Contains(first, "*") {
			first = cmp.Or(first, ".") + `\` + cmp.Or(args.Value("filter include"), args.Operand(0), "*")
		}
		return []string{first}, true
	case "join-path":
		return []string{first + `\` + take(&args, "childpath")}, true
	case "set-location", "cd", "chdir", "sl", "push-location", "pushd":
		c.Chdir(file(c, first))
	case "invoke-expression", "iex":
		c.World().Invoke(c.Child("powershell", "-Command", strings.Join(paths, "\n")+"\n"))
	case "start-process", "saps", "start":
		start(c, append([]string{first}, splitWords(strings.ReplaceAll(take(&args, "argumentlist args"), "\n", " "))...), "")
	case "invoke-webrequest", "iwr", "invoke-restmethod", "irm":
		c.Affect(tool.Effect{Op: tool.Write, Location: c.At(file(c, args.Value("outfile"))), Content: shell.Text(word.Download)})
		return []string{word.Download}, true
	case "get-wmiobject", "gwmi", "get-ciminstance", "gcim":
		ps.classes = strings.ToLower(first)
	case "invoke-cimmethod", "invoke-wmimethod", "icim", "iwmi":
		_, flags, _ := strings.Cut(args.Value("arguments"), "=")
		managementMethod(c, ps.classes+strings.ToLower(first), args.Value("methodname name"), strings.TrimSpace(flags+args.Value("argumentlist args")))
	case "copy-item", "cpi", "cp", "copy", "compress-archive", "move-item", "mi", "mv", "move":
		op, to := tool.Read, take(&args, "destination destinationpath")
		if name[0] == 'm' {
			op = tool.Move
		}
		for _, from := range paths {
			transfer(c, op, args.Has("recurse") || name == "compress-archive", from, cmp.Or(to, "."))
		}
	case "rename-item", "rni", "ren":
		rename(c, strings.Join(paths, ""), take(&args, "newname"))
	default:
		if entry != nil {
			return ps.affect(entry.op, name, args, paths, piped), true
		}
		verb, _, hyphenated := strings.Cut(name, "-")
		return []string{word.Unknown}, tool.In(name, keywords) || hyphenated && tool.In(verb, harmlessVerbs) && path.Ext(name) == ""
	}
	return []string{word.Unknown}, true
}

func (ps *powerShell) affect(op tool.Op, name string, args tool.Args, paths, piped []string) []string {
	switch {
	case tool.In(name, "new-item ni") && !args.Has("force value"), abbreviates(strings.ToLower(args.Value("itemtype type")), "directory"):
		op = tool.Create
	case args.Has("append"):
		op = tool.Append
	case op == tool.Delete:
		paths = append(paths, args.Operands...) // on Unix, rm is the program
	}
	content := cmp.Or(take(&args, "value"), strings.Join(piped, "\n"), word.Unknown)
	for _, name := range paths {
		if child, ok := args.Lookup("name filter include"); ok {
			name += `\` + child
		}
		if variable, ok := strings.CutPrefix(strings.ToLower(name), "env:"); ok {
			setenv(ps.Call, strings.TrimPrefix(variable, `\`), content)
		} else if op == tool.Write || op == tool.Append {
			write(ps.Call, op, name, content)
		} else {
			touch(ps.Call, op, args.Has("recurse"), name)
		}
	}
	return []string{word.Unknown}
}

// method judges a call of .NET's or of a WMI object's. callee is all that stands before the bracket.
func (ps *powerShell) method(callee string, values []string) []string {
	callee = strings.ToLower(callee)
	method, args := callee[strings.LastIndexAny(callee, ".:")+1:], tool.Args{Operands: values}
	switch onFile := strings.Contains(callee, "io.file") || strings.Contains(callee, "io.directory"); {
	case method == "downloadstring":
		return []string{word.Download}
	case method == "setenvironmentvariable":
		setenv(ps.Call, args.Operand(0), args.Operand(1))
	case strings.HasSuffix(callee, "[scriptblock]::create"):
		ps.World().Invoke(ps.Child("powershell", "-Command", args.Operand(0)+"\n"))
	case !onFile:
		managementMethod(ps.Call, ps.classes, method, args.Operand(0))
	case strings.HasPrefix(method, "read") || method == "openread":
		touch(ps.Call, tool.Read, false, args.Operand(0))
	case strings.HasPrefix(method, "append"):
		write(ps.Call, tool.Append, args.Operand(0), args.Operand(1))
	case strings.HasPrefix(method, "write") || tool.In(method, "open openwrite create createtext new"):
		write(ps.Call, tool.Write, args.Operand(0), args.Operand(1))
	case method == "delete":
		touch(ps.Call, tool.Delete, len(values) > 1, args.Operand(0))
	case method == "move":
		transfer(ps.Call, tool.Move, true, args.Operand(0), args.Operand(1))
	case method == "copy":
		transfer(ps.Call, tool.Read, false, args.Operand(0), args.Operand(1))
	}
	return nil
}
