package machine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog/wrapper"
	"wardsh/internal/classify/tool"
)

// sshKeyRewrite asks: the key stays the same, but a slip can lock it or leave it unprotected.
const sshKeyRewrite action.Name = "ssh.key.rewrite"

const (
	leaveKeys   = "use the keys as they are, or hand the change to the operator"
	changesSSHD = "changes the SSH server's configuration, and a mistake locks everybody out"
	proposeSSHD = "show the operator the change"
)

var keyTools = []tool.Tool{
	{Names: "ssh-keygen", Instead: leaveKeys, Options: "C= D= E= F= I= M= N= O= P= R= V= Y= Z= a= b= f= m= n= r= s= t= w= z=", Safe: "?", Run: sshKeygen, Owns: "ssh.key."},
	{Names: "ssh-add ssh-keyscan ssh-keysign keychain ssh-audit sshfs sshuttle", Owns: "ssh.key.export"},
	{Names: "sshd sshd-session dropbear", Owns: "ssh.key.export"},
	{Names: "ssh-copy-id", Instead: leaveKeys, Options: "i=? p= o= F= t=", Safe: "n h ?", Owns: "ssh.key.export", Run: func(c *tool.Call) {
		if host := c.Operand(-1); host != "" {
			c.Invocation = c.Child(c.Argv...).MoveTo(wrapper.Login(c, host, c.Args))
			c.Does(action.SSHKeyAuthorize, "lets a key log in to %s", host)
		}
	}},
	{Names: "ssh-import-id ssh-import-id-gh ssh-import-id-lp", Options: "o|output= r|remove", Safe: "h", Owns: "ssh.key.", Run: func(c *tool.Call) {
		op := tool.Append
		if c.Has("r") {
			op = tool.Edit
		}
		c.Touch(op, cmp.Or(c.Value("o"), c.Home()+"/.ssh/authorized_keys"))
	}},
	{Names: "puttygen", Instead: leaveKeys, Options: "t= b= C= O= o= E= old-passphrase= new-passphrase= ppk-param= random-device=", Safe: "h V", Run: puttygen, Owns: "ssh.key."},
	{Names: "dropbearkey", Options: "t= f= s= C=", Safe: "y h", Owns: "ssh.key.", Run: func(c *tool.Call) { createKey(c, c.Value("f")) }},
	{Names: "dropbearconvert", Run: func(c *tool.Call) {
		c.Touch(tool.Read, c.Operand(2))
		c.Touch(tool.Write, c.Operand(3))
	}},
	{Names: "augtool", Options: "r|root= I|include= t|transform= l|load-file= f|file=", Safe: "n new", Run: augtool},
	{Names: "uci", Options: "c= d= f= p= P= t=", Run: uci, Instead: proposeSSHD},
}

func sshKeygen(c *tool.Call) {
	file := c.ExpandHome(c.Value("f"))
	switch {
	case c.Has("k") && c.Has("u"):
		c.Touch(tool.Append, file)
	case c.Has("k"):
		c.Touch(tool.Write, file)
	case c.Has("R H"):
		c.Touch(tool.Edit, file)
	case c.Has("B D e F i L l M Q r s y Y"):
	case c.Has("p c"):
		c.Does(sshKeyRewrite, "rewrites %s with another passphrase or comment", cmp.Or(file, "a private key"))
	case c.Has("A K"):
		c.Does(action.SSHKeyCreate, "creates SSH keys")
	case len(c.Operands) > 0, only(c, "h") && c.Has("h"): // It prints its usage.
	case file != "":
		createKey(c, file)
	default:
		kind := strings.ReplaceAll(c.Value("t"), "-", "_")
		if kind == "" {
			// The default type depends on the version.
			if kind = "ed25519"; c.Stat(c.Home()+"/.ssh/id_rsa") == tool.Regular {
				kind = "rsa"
			}
		}
		createKey(c, c.Home()+"/.ssh/id_"+kind)
	}
}

// createKey tells a new key from one that takes the place of another.
func createKey(c *tool.Call, file string) {
	if file == "" {
		return
	}
	findings := c.World().Probe(tool.Effect{Op: tool.Write, Location: c.At(file)})
	isKeyPlace := slices.ContainsFunc(findings, func(f action.Finding) bool { return f.Action == action.SSHKeyOverwrite })
	name := path.Base(file)
	var replaces bool
	switch {
	case isKeyPlace && (strings.HasPrefix(name, "ssh_host_") || strings.HasPrefix(name, "dropbear_") || strings.HasPrefix(name, "authorized_keys")):
		replaces = true
	case !c.Host.Local():
		replaces = isKeyPlace && tool.In(name, "id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk id_dropbear identity")
	case c.Stat(file) == tool.Regular:
		replaces = isKeyPlace || strings.Contains(c.Content(file).Text(), "PRIVATE KEY-----")
	}
	if !isKeyPlace {
		c.Touch(tool.Write, file)
	}
	if replaces {
		c.Advise(action.SSHKeyOverwrite, "replaces the key "+file+", and whatever trusts it stops working", "give the new key a file name of its own")
	} else {
		c.Advise(action.SSHKeyCreate, "creates the SSH key "+file, "use a key that exists, or have the operator approve a new one")
	}
}

func puttygen(c *tool.Call) {
	output := c.Value("o")
	switch {
	case c.Has("t"):
		createKey(c, output)
	case c.Has("l L p") || strings.HasPrefix(c.Value("O"), "public") || c.Value("O") == "fingerprint":
		c.Touch(tool.Write, output)
	case output == "" && c.Has("P C") && !c.Has("O dump"):
		c.Does(sshKeyRewrite, "rewrites %s with another passphrase or comment", c.Operand(0))
	default:
		c.Touch(tool.Read, c.Operand(0))
		c.Touch(tool.Write, output)
	}
}

// augtool names a setting by its file's path, between /files and the keys.
func augtool(c *tool.Call) {
	script := strings.Join(c.Operands, " ")
	if script == "" {
		script = c.Content(cmp.Or(c.Value("f"), "-")).Text()
	}
	for line := range strings.Lines(script) {
		if words := splitQuoted(line); len(words) > 1 && tool.In(words[0], "set setm rm clear mv") {
			const longestPath = 6
			elements := strings.Split(strings.TrimPrefix(words[1], "/files/"), "/")
			for depth := 2; depth <= min(len(elements), longestPath); depth++ {
				c.Touch(tool.Edit, "/"+strings.Join(elements[:depth], "/"))
			}
		}
	}
}

func uci(c *tool.Call) {
	commands := [][]string{c.Operands}
	if c.Verb("batch|import") {
		for line := range strings.Lines(c.Content(cmp.Or(c.Value("f"), "-")).Text()) {
			commands = append(commands, splitQuoted(line))
		}
	}
	if slices.ContainsFunc(commands, func(words []string) bool {
		if len(words) < 2 || !tool.In(words[0], "set add add_list del_list delete del rename reorder commit import package") {
			return false
		}
		config, _, _ := strings.Cut(words[1], ".")
		return tool.In(config, "dropbear sshd")
	}) {
		c.Does(action.SSHDConfigWrite, changesSSHD)
	}
}
