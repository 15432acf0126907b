package files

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

const sshOptions = "B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w="

// syncTools copy files to and from other machines.
var syncTools = []tool.Tool{
	{Names: "scp pscp rcp", Options: "c= D= F= i= J= limit|l= o= P= S= X=", Style: tool.Exact, Network: true, Run: scp},
	{Names: "rsync openrsync", Options: `e|rsh= rsync-path= a|archive r|recursive d|dirs R|relative n|dry-run f|filter= exclude= exclude-from=
		include= include-from= files-from= B|block-size= @|modify-window= T|temp-dir= M|remote-option= backup-dir= suffix= chmod= chown=
		usermap= groupmap= max-delete= max-size= min-size= partial-dir= timeout= contimeout= compare-dest= copy-dest= link-dest=
		compress-choice= compress-level= skip-compress= checksum-choice= address= port= sockopts= out-format= log-format= log-file=
		log-file-format= password-file= bwlimit= stop-after= stop-at= write-batch= only-write-batch= read-batch= protocol= iconv= info= debug=
		delete|del|delete-before|delete-during|delete-delay|delete-after remove-source-files|remove-sent-files`,
		Style: tool.Exact, Network: true, Run: rsync},
	{Names: "sftp", Options: "B= b= c= D= F= i= J= limit|l= o= P= R= S= s= X=", Network: true, Run: sftp},
	{Names: "ftp tnftp lftp ncftp tftp", Options: "c= e= f= u= P=", Network: true, Run: ftp},
}

func login(c *tool.Call, destination string, _ tool.Args) action.Host {
	return c.Host.Login(destination[strings.LastIndexByte(destination, '@')+1:])
}

// cutRemote splits [user@]host:path, or a URL, into its destination and its path.
func cutRemote(name string) (destination, file string, ok bool) {
	name = word.Plain(name)
	if scheme, rest, ok := strings.Cut(name, "://"); ok && tool.In(scheme, "scp sftp ssh rsync ftp ftps") {
		destination, file, _ = strings.Cut(rest, "/")
		if i := strings.LastIndexByte(destination, ':'); i > strings.LastIndexAny(destination, "]@") {
			destination = destination[:i]
		}
		if scheme == "rsync" {
			file = ":" + file
		}
		return destination, file, true
	}
	colon := strings.IndexByte(name, ':')
	if end := strings.Index(name, "]:"); end > colon && strings.Contains(name[:colon], "[") {
		colon = end + 1
	}
	if colon <= 0 || strings.Contains(name[:colon], "/") || strings.HasPrefix(name[1:], `:\`) {
		return "", "", false
	}
	return name[:colon], name[colon+1:], true
}

// remotePath resolves a path as the far side's shell would, from the home folder.
func remotePath(file string) string {
	file = strings.Trim(file, `"'`)
	if strings.HasPrefix(file, ":") { // a module of an rsync daemon, which may be anywhere
		return word.Unknown + "/" + file[1:]
	}
	first, rest, _ := strings.Cut(file, "/")
	switch {
	case first == "~" || first == "$HOME" || first == "${HOME}":
		file = "./" + rest
	case first == "~root":
		file = "/root/" + rest
	case strings.HasPrefix(first, "~"):
		file = "/home/" + file[1:]
	case len(file) > 3 && file[0] == '/' && file[2] == ':': // /C:/Users
		return shell.Join("/", file[1:])
	case strings.HasPrefix(file[min(1, len(file)):], `:\`):
		return shell.Join("/", file)
	}
	return shell.Join(shell.RemoteHome, word.Glob(cmp.Or(file, ".")))
}

// locate returns where an operand of scp or rsync is, and whether its spelling shows a folder.
func locate(c *tool.Call, name string, ssh tool.Args) (at shell.Location, folder bool) {
	destination, file, remote := cutRemote(name)
	if !remote {
		return c.At(name), namesFolder(name)
	}
	return shell.Location{Host: login(c, destination, ssh), Path: remotePath(file)}, file == "" || file == "~" || namesFolder(file)
}

// connection returns the options of scp or sftp that ssh would get. Their -l is not ssh's.
func connection(c *tool.Call) tool.Args {
	if program, ok := c.Lookup("S"); ok && path.Base(program) != "ssh" {
		c.Exec(program)
	}
	return tool.Args{Options: slices.DeleteFunc(slices.Clone(c.Options), func(o tool.Option) bool { return !o.Is("o F J") })}
}

func scp(c *tool.Call) {
	if c.Has("f t") {
		serve(c, c.Operands, c.Has("f"), c.Has("r"))
		return
	}
	ssh := connection(c)
	to, folder := locate(c, c.Operand(-1), ssh)
	for _, name := range sources(c) {
		from, _ := locate(c, name, ssh)
		how := copying{tree: c.Has("r"), into: folder || len(c.Operands) > 2 || word.IsGlob(from.Path), onto: path.Base(name) == "."}
		transfer(c, from, to, how)
	}
}

// transfer copies between any two machines.
func transfer(c *tool.Call, from, to shell.Location, how copying) {
	if to.Path == "/dev/stdout" {
		c.Affect(tool.Effect{Op: tool.Read, Location: from})
		return
	}
	copyTo(c, from, to, how)
}

// serve is the far end of a transfer, as sshd starts it. The names that it receives are not on its command line.
func serve(c *tool.Call, names []string, sends, tree bool) {
	for _, name := range names {
		switch name = c.ExpandHome(name); {
		case sends:
			c.TouchTree(tool.Read, tree, name)
		case namesFolder(name) || c.Stat(name) == tool.Folder:
			c.Touch(tool.Write, name+"/"+word.Unknown)
		default:
			c.Touch(tool.Write, name)
		}
	}
}

func rsync(c *tool.Call) {
	harmless := c.Has("n list-only only-write-batch")
	how := copying{tree: c.Has("a r"), keep: c.Has("ignore-existing")}
	var only []string
	how.except, only = rsyncFilters(c)
	deletes := func(at shell.Location) {
		if c.Has("delete-excluded") {
			c.Affect(tool.Effect{Op: tool.Delete, Location: at, Tree: true})
		} else if c.Has("delete") && c.Has("a r d") {
			c.Affect(tool.Effect{Op: tool.Delete, Location: at, Tree: true, Except: how.except})
		}
	}
	if c.Has("server") {
		if harmless {
			return
		}
		if !c.Has("sender") {
			deletes(c.At(c.ExpandHome(cmp.Or(c.Operand(1), "."))))
		} else if c.Has("remove-source-files") {
			deleteTrees(c, c.From(1), how.tree, nil)
		}
		serve(c, c.From(1), c.Has("sender"), how.tree)
		return
	}

	ssh := remoteShell(c)
	to, folder := locate(c, c.Operand(-1), ssh)
	far := to.Host
	for _, name := range sources(c) {
		from, contents := locate(c, name, ssh)
		if from.Host != c.Host {
			far = from.Host
		}
		if harmless {
			continue
		}
		each, target := how, to
		each.into = folder || len(c.Operands) > 2 || word.IsGlob(from.Path) || how.tree && c.World().Stat(from) == tool.Folder
		each.onto = contents
		if c.Has("R") {
			_, file, _ := strings.Cut(name, ":")
			relative := cmp.Or(file, name)
			each.onto, target = true, below(to, relative[strings.Index(relative, "/./")+1:])
		}
		if list, ok := c.Lookup("files-from"); ok {
			for _, file := range listed(c, list) {
				transfer(c, below(from, file), below(to, file), copying{onto: true, tree: c.Has("r")})
			}
			continue
		}
		// A folder that is named without a slash goes inside the destination, which is made if need be.
		deletes(copying{onto: each.onto, into: true}.target(c, from, target))
		if c.Has("remove-source-files") {
			c.Affect(tool.Effect{Op: tool.Delete, Location: from, Tree: how.tree, Except: how.except})
		}
		for _, pattern := range only {
			c.Affect(tool.Effect{Op: tool.Read, Location: below(from, word.Deep+"/"+word.Glob(path.Base(pattern)))})
		}
		transfer(c, from, target, each)
	}
	if program, ok := c.Lookup("rsync-path"); ok && far != c.Host {
		child := c.Sh(program).MoveTo(far)
		child.Stdin = shell.Text(word.Unknown)
		c.Run(child)
	}
}

// rsyncFilters returns the patterns that are left out, and those that are taken when all else is left out.
func rsyncFilters(c *tool.Call) (except, only []string) {
	except, only = c.Values("exclude"), c.Values("include")
	for _, list := range c.Values("exclude-from") {
		except = append(except, listed(c, list)...)
	}
	for _, rule := range c.Values("f") {
		switch kind, pattern, _ := strings.Cut(rule, " "); kind {
		case "-", "exclude":
			except = append(except, pattern)
		case "+", "include":
			only = append(only, pattern)
		}
	}
	if c.Has("C cvs-exclude") {
		except = append(except, ".git")
	}
	if !slices.ContainsFunc(except, func(pattern string) bool { return word.Plain(pattern) == "*" }) {
		return except, nil
	}
	return except, slices.DeleteFunc(only, namesFolder)
}

// remoteShell judges the program that rsync logs in with, and returns its options if it is ssh.
func remoteShell(c *tool.Call) tool.Args {
	argv := splitWords(cmp.Or(c.Value("e"), c.Env.Get("RSYNC_RSH")))
	if len(argv) == 0 {
		return tool.Args{}
	}
	if path.Base(argv[0]) == "ssh" {
		return tool.Parse(sshOptions, tool.Exact, argv[1:])
	}
	c.Exec(append(argv, word.Unknown, "true")...)
	return tool.Args{}
}

// splitWords splits a command at white space outside quotes, as rsync and sftp do.
func splitWords(text string) []string {
	var words []string
	var current []byte
	var quote byte
	for _, b := range []byte(text + " ") {
		switch {
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		case quote != 0 || b > ' ':
			current = append(current, b)
		case len(current) > 0:
			words, current = append(words, string(current)), current[:0]
		}
	}
	return words
}

func sftp(c *tool.Call) {
	destination, file, ok := cutRemote(c.Operand(0))
	if !ok {
		destination = c.Operand(0)
	}
	far := shell.Location{Host: login(c, destination, connection(c)), Path: remotePath(file)}
	if file != "" && !namesFolder(file) && c.World().Stat(far) != tool.Folder && (c.Stdin.Inherited && !c.Has("b") || len(c.Operands) > 1) {
		transfer(c, far, c.At(cmp.Or(c.Operand(1), ".")), copying{tree: c.Has("r")})
		return
	}
	ftpCommands(c, far, c.Content(cmp.Or(c.Value("b"), "-")).Text())
}

func ftp(c *tool.Call) {
	destination, _, ok := cutRemote(c.Operand(0))
	if !ok {
		destination = c.Operand(0)
	}
	script := strings.NewReplacer(";", "\n", "&&", "\n").Replace(c.Value("c e")) + "\n" + c.Content(cmp.Or(c.Value("f"), "-")).Text()
	// An FTP server shows a tree of its own, whose root may be anywhere.
	ftpCommands(c, shell.Location{Host: login(c, destination, tool.Args{}), Path: word.Unknown}, script)
}

// ftpCommands judges a batch for sftp or an FTP client, which starts in the folder far.
func ftpCommands(c *tool.Call, far shell.Location, script string) {
	spend(c, script)
	near := c.At(".")
	at := func(dir shell.Location, name string) shell.Location {
		if strings.HasPrefix(name, "~") && dir.Host != c.Host {
			name = remotePath(name)
		}
		return shell.Location{Host: dir.Host, Path: shell.Join(dir.Path, word.Glob(c.ExpandHome(cmp.Or(name, "."))))}
	}
	for line := range strings.Lines(script) {
		line = strings.TrimLeft(line, "-@ \t")
		if command, ok := strings.CutPrefix(line, "!"); ok {
			runShell(c, command)
			continue
		}
		args := tool.Parse("r|R|reverse", 0, splitWords(line))
		first, second := args.Operand(1), args.Operand(2)
		how := copying{tree: args.Has("r"), into: second == "" || namesFolder(second)}
		switch verb := strings.ToLower(args.Operand(0)); verb {
		case "cd":
			far = at(far, first)
		case "lcd":
			near = at(near, first)
		case "put", "mput", "reput", "send":
			transfer(c, at(near, first), at(far, second), how)
		case "get", "mget", "reget", "recv":
			transfer(c, at(far, first), at(near, second), how)
		case "mirror":
			if args.Has("R") {
				transfer(c, at(near, first), at(far, second), how)
			}
		case "rm", "delete", "mdelete", "mrm":
			c.Affect(tool.Effect{Op: tool.Delete, Location: at(far, first), Tree: how.tree})
		case "rename", "mv":
			put(c, at(far, first), at(far, second), copying{onto: true})
			c.Affect(tool.Effect{Op: tool.Move, Location: at(far, first), Tree: true})
		case "chmod", "chown", "chgrp":
			c.Affect(tool.Effect{Op: tool.Chmod, Location: at(far, second), Mode: first})
		}
	}
}
