package files

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/catalog/wrapper"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// remoteTools copy files to and from other machines.
var remoteTools = []tool.Tool{
	{Names: "scp pscp rcp", Options: "c= D= F= i= J= limit|l= o= P= S= X=", Style: tool.Exact, Network: true, Run: scp},
	{Names: "sftp", Options: "B= b= c= D= F= i= J= limit|l= o= P= R= S= s= X=", Network: true, Run: sftp},
	{Names: "ftp tnftp lftp ncftp tftp", Options: "c= e= f= u= P=", Network: true, Run: ftp},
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
	return shell.Location{Host: wrapper.Login(c, destination, ssh), Path: remotePath(file)}, file == "" || file == "~" || namesFolder(file)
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
	c.Offline = to.Host == c.Host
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
	far := shell.Location{Host: wrapper.Login(c, destination, connection(c)), Path: remotePath(file)}
	if file != "" && !namesFolder(file) && c.World().Stat(far) != tool.Folder && (c.Stdin.Inherited && !c.Has("b") || len(c.Operands) > 1) {
		c.Offline = true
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
	ftpCommands(c, shell.Location{Host: wrapper.Login(c, destination, tool.Args{}), Path: word.Unknown}, script)
}

// ftpCommands judges a batch for sftp or an FTP client, which starts in the folder far.
func ftpCommands(c *tool.Call, far shell.Location, script string) {
	spend(c, script)
	near := c.At(".")
	c.Offline = true
	at := func(dir shell.Location, name string) shell.Location {
		if strings.HasPrefix(name, "~") && dir.Host != c.Host {
			name = remotePath(name)
		}
		return shell.Location{Host: dir.Host, Path: shell.Join(dir.Path, word.Glob(c.ExpandHome(cmp.Or(name, "."))))}
	}
	for line := range strings.Lines(script) {
		spend(c, far.Path+near.Path)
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
		case "put", "mput", "reput", "send", "mirror":
			if verb != "mirror" || args.Has("R") {
				c.Offline = false
				transfer(c, at(near, first), at(far, second), how)
			}
		case "get", "mget", "reget", "recv":
			transfer(c, at(far, first), at(near, second), how)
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
