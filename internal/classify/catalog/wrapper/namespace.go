package wrapper

import (
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
)

// namespaceTools run a command under another root or in other namespaces of the
// same machine. Its paths are judged as they are written: a guest's /etc/ssh is protected too.
var namespaceTools = []tool.Tool{
	{Names: "chroot arch-chroot", Options: "userspec= groups= u= g= G=", Style: tool.InOrder, Run: func(c *tool.Call) {
		if len(c.Operands) > 0 {
			child := c.Child(orShell(c.From(1))...)
			// From a container, this is the usual way onto the host.
			if c.Mounts != nil && c.Mounts.Binds[strings.TrimSuffix(c.Operand(0), "/")] == "/" {
				child.MoveTo(c.Mounts.Host)
			}
			child.Dir = "/"
			c.Run(child)
		}
	}},
	{Names: "nsenter", Style: tool.InOrder, Run: runOrShell,
		Options: "t|target= S|setuid= G|setgid= W|wdns= m|mount=? u|uts=? i|ipc=? n|net=? p|pid=? U|user=? C|cgroup=? T|time=? r|root=? w|wd=?"},
	{Names: "unshare", Style: tool.InOrder, Run: runOrShell,
		Options: "R|root= w|wd= S|setuid= G|setgid= map-user= map-group= map-users= map-groups= propagation= setgroups= monotonic= boottime= mount=? mount-proc=?"},
	{Names: "systemd-nspawn", Style: tool.InOrder, Safe: "b", Run: runOrShell,
		Options: `D|directory= i|image= M|machine= u|user= E|setenv= bind= bind-ro= chdir= b|boot template= hostname= uuid= S|slice= property= tmpfs= overlay=
			network-bridge= network-interface= network-zone= p|port= capability= drop-capability= resolv-conf= timezone= register= console= settings=`},
	{Names: "proot", Options: "r|rootfs= R= S= b|bind= m|mount= w|pwd|cwd= q|qemu= k= i=", Style: tool.InOrder, Run: runOrShell},
	{Names: "schroot", Options: "c|chroot= u|user= d|directory=", Style: tool.InOrder, Safe: "l i", Run: runOrShell},
	{Names: "firejail", Style: tool.InOrder | tool.Exact, Safe: "list tree top", Run: runOrShell},
	{Names: "sandbox-exec", Options: "f= n= p= D=", Style: tool.InOrder, Run: runOperands},
	{Names: "bwrap", Style: tool.Raw, Run: bwrap},
	{Names: "systemd-run", Style: tool.InOrder, Run: systemdRun,
		Options: `H|host= M|machine= u|unit= p|property= description= slice= uid= gid= nice= E|setenv= working-directory= service-type= S|shell
			on-active= on-boot= on-startup= on-unit-active= on-unit-inactive= on-calendar= timer-property= path-property= socket-property= user
			expand-environment= C|capsule= job-mode= background= json=`},
}

func runOrShell(c *tool.Call) { c.Exec(orShell(c.Operands)...) }

func bwrap(c *tool.Call) {
	const (
		takeOne = `--proc --dev --tmpfs --dir --mqueue --chdir --uid --gid --hostname --unsetenv --remount-ro --cap-add --cap-drop
			--perms --size --seccomp --args --argv0 --lock-file --sync-fd --info-fd --userns --pidns`
		takeTwo = `--bind --bind-try --ro-bind --ro-bind-try --dev-bind --dev-bind-try --symlink --setenv --file --bind-data --ro-bind-data --chmod`
	)
	args := c.Operands
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		skip := 1
		if tool.In(args[0], takeOne) {
			skip = 2
		} else if tool.In(args[0], takeTwo) {
			skip = 3
		}
		args = args[min(skip, len(args)):]
	}
	c.Exec(args...)
}

func systemdRun(c *tool.Call) {
	c.ActsAs(c.Value("uid"))
	child := c.Child(slices.Clone(c.Operands)...)
	if c.Has("S") {
		child.Argv = []string{"sh"}
	}
	if destination := c.Value("H"); destination != "" {
		child.MoveTo(Login(c, destination, tool.Args{}))
	}
	if guest := c.Value("M"); guest != "" {
		child.MoveTo(child.Host.Enter(guest))
	}
	assign(child, c.Values("E"))
	if dir := c.Value("working-directory"); dir != "" {
		child.Chdir(dir)
	} else if !c.Has("user scope d same-dir S") {
		child.Dir = "/"
	}
	c.Run(child)
}
