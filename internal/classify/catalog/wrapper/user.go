package wrapper

import (
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

// userTools run a command as somebody else.
var userTools = []tool.Tool{
	{Names: "sudo sudo-rs", Style: tool.InOrder, Safe: "l v V K", Run: sudo,
		Options: `u|user= g|group= C|close-from= D|chdir= h|host= p|prompt= R|chroot= r|role= t|type= T|command-timeout= U|other-user= a|auth-type=
			c|login-class= e|edit i|login s|shell l|list v|validate V|version K|remove-timestamp k|reset-timestamp preserve-env=? help`},
	{Names: "doas", Options: "u= a= C=", Style: tool.InOrder, Safe: "C L", Run: sudo},
	{Names: "pkexec", Options: "u|user=", Style: tool.InOrder, Run: sudoOrShell},
	{Names: "run0", Options: "u|user= g|group= D|chdir= setenv= unit= property= description= slice= nice= machine= background=", Style: tool.InOrder, Run: sudoOrShell},
	{Names: "su runuser", Run: su,
		Options: "c|command|session-command= u|user= g|group= G|supp-group= s|shell= w|whitelist-environment= l|login"},
	{Names: "sg newgrp", Options: "c=", Run: func(c *tool.Call) {
		if text := c.Value("c") + joined(slices.DeleteFunc(c.From(1), func(s string) bool { return s == "-" })); text != "" {
			c.Run(c.Sh(text))
		} else {
			c.Exec("sh")
		}
	}},
	{Names: "gosu su-exec setuidgid s6-setuidgid", Style: tool.InOrder, Run: func(c *tool.Call) {
		user, _, _ := strings.Cut(c.Operand(0), ":")
		c.ActsAs(user)
		runAfterOne(c)
	}},
	{Names: "setpriv chpst", Style: tool.InOrder, Run: sudo,
		Options: `u|reuid|ruid|euid= regid= rgid= egid= groups= inh-caps= ambient-caps= bounding-set= securebits= pdeathsig= selinux-label=
			apparmor-profile= U= b= e= n= l= L= m= o=`},
}

func sudoOrShell(c *tool.Call) {
	c.Operands = orShell(c.Operands)
	sudo(c)
}

func sudo(c *tool.Call) {
	c.ActsAs(c.Value("u"))
	if c.Has("edit") {
		c.Touch(tool.Edit, c.Operands...)
		return
	}
	child := withAssignments(c, c.Operands)
	assign(child, c.Values("setenv"))
	if c.Name != "setpriv" && c.Has("i s") {
		// The words are escaped for that shell, apart from their dollar signs.
		if len(child.Argv) == 1 {
			child.Argv = c.Sh(child.Argv[0]).Argv
		}
		child.Argv = orShell(child.Argv)
	}
	if c.Has("login") {
		logIn(child, c.Value("u"))
	}
	if dir := c.Value("chdir"); dir != "" {
		child.Chdir(dir)
	}
	c.Run(child)
}

// logIn moves a child to the home of a user.
func logIn(child *shell.Invocation, user string) {
	child.Dir = "/home/" + user
	if user == "" || user == "root" {
		child.Dir = "/root"
	}
	child.Env = child.Env.With("HOME", child.Dir)
}

func su(c *tool.Call) {
	if user, ok := c.Lookup("u"); ok {
		c.ActsAs(user)
		runOperands(c)
		return
	}
	args, login := c.Operands, c.Has("l")
	if len(args) > 0 && args[0] == "-" {
		args, login = args[1:], true
	}
	user := ""
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		user, args = args[0], args[1:]
	}
	c.ActsAs(user)
	argv := []string{"sh"}
	if program := c.Value("s"); program != "" {
		argv[0] = program
	}
	if text, ok := c.Lookup("c"); ok {
		argv = append(argv, "-c", text)
	}
	child := c.Child(append(argv, args...)...)
	if login {
		logIn(child, user)
	}
	c.Run(child)
}
