package machine

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// A package may hold a kernel, a service account, a daemon or the SSH server.
const ownsPackages = "boot. account. sshd. ssh.key. launchd. fs.tree."

var packageTools = []tool.Tool{
	{Names: "apt apt-get aptitude nala", Safe: "s h", Owns: ownsPackages, Run: apt,
		Options: "s|simulate|just-print|dry-run|recon|no-act o|option= c|config-file= t|target-release= a|host-architecture="},
	{Names: "dpkg", Options: "r|remove P|purge no-act|dry-run|simulate root= admindir=", Safe: "no-act", Owns: ownsPackages, Run: removeWith},
	{Names: "rpm", Options: "r|root= dbpath= e|erase", Safe: "test", Owns: ownsPackages, Run: removeWith},
	{Names: "pacman yay paru", Options: "R|remove p|print r|root= b|dbpath= config=", Safe: "p h", Owns: ownsPackages, Run: removeWith},
	{Names: "emerge", Options: "C|unmerge|c|depclean p|pretend", Safe: "p h", Owns: ownsPackages, Run: removeWith},
	{Names: "dnf dnf5 yum microdnf tdnf zypper apk opkg pkg snap port", Safe: "h assumeno dry-run simulate noaction", Owns: ownsPackages, Run: removeByVerb,
		Options: "c|config= x|exclude= installroot= enablerepo= disablerepo= setopt= releasever= root= X|repository="},
	{Names: "brew", Safe: "h dry-run", Owns: ownsPackages, Run: func(c *tool.Call) {
		if c.Verb("services start") && c.Site().KnownDaemons != nil {
			setUpDaemon(c, "homebrew.mxcl."+c.Operand(2), false)
		}
		removeByVerb(c)
	}},
	{Names: "xbps-remove pkg_delete", Safe: "n h", Owns: ownsPackages, Run: func(c *tool.Call) { removePackages(c, c.Operands...) }},
	{Names: "unattended-upgrade unattended-upgrades dpkg-reconfigure ucf xbps-install pkg_add freebsd-update", Owns: ownsPackages},
}

func removeWith(c *tool.Call) {
	if c.Has("remove purge erase unmerge") {
		removePackages(c, c.Operands...)
	}
}

func removeByVerb(c *tool.Call) {
	if c.Verb("remove|rm|erase|del|delete|uninstall|purge|autoremove|autopurge|unlink") {
		removePackages(c, c.From(1)...)
	}
}

func apt(c *tool.Call) {
	removeByVerb(c)
	if c.Verb("install") {
		// A minus after its name removes a package.
		for _, name := range c.From(1) {
			if name, ok := strings.CutSuffix(name, "-"); ok {
				removePackages(c, name)
			}
		}
	}
}

func removePackages(c *tool.Call, names ...string) {
	for _, name := range names {
		// Leave out the category, architecture and version.
		if end := strings.IndexAny(name, ":=@"); end >= 0 {
			name = name[:end]
		}
		pattern := word.Glob(strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".x86_64"), ".aarch64"))
		if word.Match(pattern, "wardsh") {
			c.Advise(action.GuardFiles, "removes wardsh", "ask the operator to remove it")
		}
		for server := range strings.FieldsSeq("openssh-server openssh openssh-portable dropbear dropbear-bin") {
			if word.Match(pattern, server) && c.Name != "brew" {
				c.Advise(accessSSHDRemove, "removes the SSH server, which may be the only way in", "have the operator do it from a console")
				break
			}
		}
	}
}
