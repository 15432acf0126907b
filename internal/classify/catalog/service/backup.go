package service

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

var backupTools = []tool.Tool{
	{Names: "restic rustic", Style: tool.Modern, Safe: "h dry-run", Network: true,
		Options: `r|repo|repository= repository-file= p|password-file= password-command= cache-dir= cacert= tls-client-cert= key-hint= o|option=
		limit-upload= limit-download= compression= pack-size= retry-lock= n|dry-run e|exclude|iexclude= exclude-file|iexclude-file= files-from=
		exclude-if-present= exclude-larger-than= stdin-filename= parent= time= tag= H|host= t|target=`,
		Run: func(c *tool.Call) {
			for _, command := range c.Values("password-command") {
				runAside(c, c.Sh(command))
			}
			if c.Verb("backup") {
				backUp(c, c.From(1))
			}
			if c.Verb("rewrite") && c.Has("forget") {
				deletes(c, "restic", "backup", "")
			}
			platform{name: "restic", options: "repo", backup: "forget|prune", secret: "key remove"}.judge(c)
		}},
	{Names: "borg borgmatic", Safe: "h dry-run cache-only", Network: true,
		Options: `r|repo|repository= remote-path= rsh= lock-wait= umask= debug-topic= upload-ratelimit= n|dry-run e|exclude= exclude-from=
		C|compression= c|config= verbosity= a|glob-archives|match-archives=`,
		Run: func(c *tool.Call) {
			if c.Verb("create") {
				backUp(c, c.From(2))
			}
			platform{name: "borg", backup: "delete|prune|compact|recreate|rdelete|repo-delete"}.judge(c)
		}},
	{Names: "kopia", Options: "config-file= p|password= log-level= log-dir=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		switch {
		case c.Verb("snapshot|snap create"):
			backUp(c, c.From(2))
		// Without --delete, these only show what would go.
		case c.Verb("snapshot|snap delete|remove|rm|expire") && c.Has("delete unsafe-ignore-source"), c.Verb("blob|content|manifest delete|remove|rm"):
			deletes(c, "kopia", "backup", strings.Join(c.From(2), " "))
		}
	}},
	{Names: "duplicity", Safe: "h dry-run", Network: true, Run: func(c *tool.Call) {
		if c.Has("force") && slices.ContainsFunc(c.Operands, func(verb string) bool { return strings.HasPrefix(verb, "remove-") }) {
			deletes(c, "duplicity", "backup", c.Operand(-1))
		}
	}},
	{Names: "tarsnap", Options: "f= keyfile= cachedir=", Safe: "dry-run", Network: true, Rules: []tool.Rule{
		{With: "d nuke", Does: "cloud.tarsnap.backup.delete", Why: "deletes backups", Instead: "list them with --list-archives, and let the user choose"},
	}},
	{Names: "rclone", Style: tool.Modern, Safe: "h dry-run", Network: true, Run: rclone,
		Options: `n|dry-run config= exclude= include= f|filter= exclude-from= include-from= filter-from= files-from= min-age= max-age= min-size= max-size=
		max-depth= max-delete= transfers= checkers= bwlimit= log-file= log-level= stats= retries= timeout= backup-dir= suffix= buffer-size=
		cache-dir= tpslimit= header= header-upload= password-command= s3-acl= s3-storage-class= s3-chunk-size= drive-chunk-size= sftp-key-file=`},
	{Names: "s3cmd s5cmd", Style: tool.Exact, Safe: "h dry-run", Network: true,
		Options: "n|dry-run r|recursive c|config= access_key= secret_key= host= host-bucket= region= exclude= include= m|mime-type= add-header= endpoint-url= profile= numworkers= log=",
		Run:     func(c *tool.Call) { objectStore(c, "s3", isURL, c.Has("delete-removed delete")) }},
	// Midnight Commander shares the name, and has none of these verbs.
	{Names: "mc mcli", Options: "r|recursive C|config-dir= exclude= older-than= newer-than=", Style: tool.Modern, Safe: "h dry-run fake", Network: true, Run: func(c *tool.Call) {
		objectStore(c, "s3", func(operand string) bool {
			alias, _, _ := strings.Cut(operand, "/")
			return alias != "" && alias != operand && alias[0] != '.' && c.Stat(alias) != tool.Folder
		}, c.Has("remove"))
	}},
	{Names: "b2", Options: "r|recursive", Style: tool.Exact, Safe: "h dry-run", Network: true, Run: func(c *tool.Call) {
		if !(platform{name: "b2", storage: "delete-bucket, bucket delete", mint: "create-key, key create"}).judge(c) {
			objectStore(c, "b2", isURL, c.Has("delete"))
		}
	}},
}

// backUp reports what an encrypted backup takes. A home or a system is backed up with
// its keys as a matter of course; singling out a key or its folder is copying it away.
func backUp(c *tool.Call, names []string) {
	for _, name := range names {
		base := path.Base(c.Resolve(name))
		c.TouchTree(tool.Read, base == "ssh" || base != ".." && strings.HasPrefix(base, "."), name)
	}
}

func isRcloneRemote(operand string) bool {
	_, _, ok := cutPlace(operand)
	return ok
}

func rclone(c *tool.Call) {
	verb, paths := c.Operand(0), positionals(c, c.From(1))
	if len(paths) < 2 {
		paths = c.From(1)
	}
	c.Offline = verb != "serve" && !slices.ContainsFunc(paths, func(p string) bool { return isRcloneRemote(p) || word.HasHole(p) })
	switch verb {
	case "purge", "delete", "deletefile", "cleanup":
		for _, target := range paths {
			if !isRcloneRemote(target) && !word.Opaque(target) {
				c.TouchTree(tool.Delete, verb != "deletefile", target)
			} else if verb != "deletefile" {
				deletes(c, "rclone", "storage", target)
			}
		}
	case "copy", "copyto", "move", "moveto", "sync", "bisync":
		transfer{inStore: isRcloneRemote, tree: true, merge: true, move: strings.HasPrefix(verb, "move"), mirror: verb == "sync"}.judge(c, paths)
	case "cat":
		transfer{inStore: isRcloneRemote, tree: true}.judge(c, []string{c.Operand(1), "-"})
	case "rcat":
		transfer{inStore: isRcloneRemote}.judge(c, []string{"-", c.Operand(1)})
	case "serve":
		send(c, c.Operand(2))
	}
}
