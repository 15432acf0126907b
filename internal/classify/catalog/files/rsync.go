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

var rsyncTools = []tool.Tool{
	{Names: "rsync openrsync", Options: `e|rsh= rsync-path= a|archive r|recursive d|dirs R|relative n|dry-run f|filter= exclude= exclude-from=
		include= include-from= files-from= B|block-size= @|modify-window= T|temp-dir= M|remote-option= backup-dir= suffix= chmod= chown=
		usermap= groupmap= max-delete= max-size= min-size= partial-dir= timeout= contimeout= compare-dest= copy-dest= link-dest=
		compress-choice= compress-level= skip-compress= checksum-choice= address= port= sockopts= out-format= log-format= log-file=
		log-file-format= password-file= bwlimit= stop-after= stop-at= write-batch= only-write-batch= read-batch= protocol= iconv= info= debug=
		delete|del|delete-before|delete-during|delete-delay|delete-after remove-source-files|remove-sent-files`,
		Style: tool.Exact, Network: true, Run: rsync},
}

func rsync(c *tool.Call) {
	harmless := c.Has("n list-only only-write-batch")
	how := copying{tree: c.Has("a r"), keep: c.Has("ignore-existing")}
	var only []string
	how.except, only = rsyncFilters(c)
	if c.Has("server") {
		if harmless {
			return
		}
		if !c.Has("sender") {
			prune(c, shell.Location{}, c.At(c.ExpandHome(cmp.Or(c.Operand(1), "."))), how.except)
		} else if c.Has("remove-source-files") {
			deleteTrees(c, c.From(1), how.tree, nil)
		}
		serve(c, c.From(1), c.Has("sender"), how.tree)
		return
	}

	ssh := remoteShell(c)
	to, folder := locate(c, c.Operand(-1), ssh)
	far := to.Host
	c.Offline = to.Host == c.Host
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
		prune(c, from, copying{onto: each.onto, into: true}.target(c, from, target), how.except)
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

// prune reports what --delete takes from the copy of a folder: all that the original lacks.
func prune(c *tool.Call, original, copied shell.Location, except []string) {
	if !c.Has("delete delete-excluded") || !c.Has("a r d") {
		return
	}
	if c.Has("delete-excluded") {
		except = nil
	}
	c.Affect(tool.Effect{Op: tool.Delete, Location: copied, Tree: true, Except: except})
	// Deleting a project is everyday work, but a sync onto one is not meant to take its history.
	history := below(copied, ".git")
	spared := slices.ContainsFunc(except, func(pattern string) bool { return word.Match(word.Glob(path.Base(pattern)), ".git") })
	if !spared && c.World().Stat(below(original, ".git")) == tool.Missing && c.World().Stat(history) == tool.Folder && history.Host.Local() {
		c.Affect(tool.Effect{Op: tool.Delete, Location: history, Tree: true})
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
		return tool.Parse(wrapper.SSHOptions, tool.Exact, argv[1:])
	}
	c.Exec(append(argv, word.Unknown, "true")...)
	return tool.Args{}
}
