package machine

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	ownsAccounts = "account."
	// The tools that move or remove a home take its keys along.
	ownsHomes = "account. ssh.key. fs.tree."
)

var accountTools = []tool.Tool{
	{Names: "vipw vigr", Safe: "h", Rules: []tool.Rule{
		{Does: action.AccountFileWrite, Why: "edits the account files by hand", Instead: "use useradd, usermod, groupmod or passwd"},
	}},
	{Names: "useradd adduser newusers systemd-sysusers", Owns: ownsHomes},
	{Names: `groupadd groupmod groupdel groupmems addgroup delgroup passwd gpasswd chpasswd chgpasswd chage chfn
		pwck grpck pwconv pwunconv grpconv grpunconv update-passwd unix_chkpwd getent`, Owns: ownsAccounts},
	{Names: "pwd_mkdb", Options: "d= s= u=", Safe: "C c", Owns: ownsAccounts, Run: func(c *tool.Call) {
		// It installs the file that it is given as the master file.
		if master := cmp.Or(c.Value("d"), "/etc") + "/master.passwd"; c.Operand(0) != "" && c.Resolve(c.Operand(0)) != c.Resolve(master) {
			c.Touch(tool.Write, master)
		}
	}},
	{Names: "usermod", Safe: "h", Owns: ownsHomes, Run: changeShell,
		Options: "s|shell= c|comment= d|home= e|expiredate= f|inactive= g|gid= G|groups= l|login= p|password= R|root= P|prefix= u|uid= Z|selinux-user="},
	{Names: "chsh chpass lchsh ypchsh", Options: "s|shell= l|list-shells R|root= a= p= e= u=?", Safe: "l h v", Owns: ownsAccounts, Run: func(c *tool.Call) {
		if c.Has("s") || !c.Has("p e") {
			setShell(c, c.Operand(0), c.Value("s"))
		}
	}},
	{Names: "userdel deluser", Options: "r|remove remove-home remove-all-files R|root= P|prefix= backup-to= conf=", Safe: "h", Owns: ownsAccounts, Run: func(c *tool.Call) {
		if c.Has("r remove-home remove-all-files") {
			deleteHome(c, c.Operand(0))
		}
	}},
	{Names: "rmuser", Options: "f=", Owns: ownsAccounts, Run: func(c *tool.Call) { deleteHome(c, c.Operand(0)) }},
	{Names: "pw", Options: "V= R= n= u= c= d= e= p= g= G= s= L= h= H= l= k= w= C= M=", Owns: ownsHomes, Run: pw},
	{Names: "dscl", Style: tool.Raw, Owns: ownsAccounts, Run: dscl},
	{Names: "sysadminctl", Style: tool.OneDash, Options: "deleteUser=", Owns: ownsAccounts, Run: func(c *tool.Call) {
		if c.Has("deleteUser") && !c.Has("keepHome") {
			c.TouchTree(tool.Delete, true, "/Users/"+c.Value("deleteUser"))
		}
	}},
	{Names: "homectl", Options: "shell=", Run: func(c *tool.Call) {
		if c.Verb("remove") {
			deleteHome(c, c.Operand(1))
		} else if c.Verb("update") && c.Has("shell") {
			setShell(c, c.Operand(1), c.Value("shell"))
		}
	}},
}

func changeShell(c *tool.Call) {
	if c.Has("s") {
		setShell(c, c.Operand(-1), c.Value("s"))
	}
}

// setShell passes only the administration of a service account, which nobody works in.
func setShell(c *tool.Call, user, shell string) {
	if isOtherUser(c, user) {
		uid, _ := lookUpUser(c, user)
		const firstPerson = 1000
		if tool.In(path.Base(shell), "nologin false true git-shell") || 0 < uid && uid < firstPerson {
			return
		}
	}
	c.Advise(action.GuardLoginShell, "changes the login shell of "+cmp.Or(user, "this account")+", which is how wardsh stands guard",
		"ask the operator to change it")
}

// isOtherUser reports whether user is known to be neither root nor whoever runs the call.
func isOtherUser(c *tool.Call, user string) bool {
	return user != "" && word.Known(user) && !tool.In(user, "root 0") &&
		user != c.Env.Get("USER", "LOGNAME") && user != c.Env.Get("SUDO_USER") && user != path.Base(c.Home())
}

// lookUpUser returns what the account file says of user, or the usual home and no ID.
func lookUpUser(c *tool.Call, user string) (uid int, home string) {
	for line := range strings.Lines(c.Content("/etc/passwd").Text()) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[0] == user {
			uid, _ = strconv.Atoi(fields[2])
			return uid, fields[5]
		}
	}
	return 0, "/home/" + user
}

func deleteHome(c *tool.Call, user string) {
	if user != "" {
		_, home := lookUpUser(c, user)
		c.TouchTree(tool.Delete, true, home)
	}
}

// pw takes its command as one word or two, in either order.
func pw(c *tool.Call) {
	command, name := c.Operand(0), c.Operand(1)
	if c.Verb("user|mod|del") {
		command, name = command+name, c.Operand(2)
	}
	name = cmp.Or(c.Value("n"), name)
	switch {
	case tool.In(command, "usermod moduser") && c.Has("s"):
		setShell(c, name, c.Value("s"))
	case tool.In(command, "userdel deluser") && c.Has("r"):
		deleteHome(c, name)
	}
}

// dscl takes SOURCE COMMAND /Users/NAME KEY VALUE..., and the command's dash is optional.
func dscl(c *tool.Call) {
	for i, arg := range c.Operands {
		if i >= 2 && arg == "UserShell" && tool.In(strings.TrimPrefix(c.Operand(i-2), "-"), "create change changei append merge delete") {
			setShell(c, path.Base(c.Operand(i-1)), c.Operand(-1))
		}
	}
}
