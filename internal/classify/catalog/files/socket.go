package files

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// socketTools join a connection to their stdin and stdout, a file or a program.
var socketTools = []tool.Tool{
	{Names: "nc ncat netcat nc.traditional nc.openbsd cryptcat", Options: `e|exec= c|sh-exec= o|output= p|source-port= s|source= w|wait=
		i|idle-timeout= q= x= X= I= O= P= T= proxy= h|help`, Network: true, Run: func(c *tool.Call) {
		for _, command := range c.Values("e c") {
			attach(c, command)
		}
		c.Touch(tool.Write, c.Values("output")...)
		c.Emit(download())
	}},
	{Names: "telnet", Network: true, Run: func(c *tool.Call) { c.Emit(download()) }},
	{Names: "socat", Style: tool.OneDash, Options: "b= t= T= L= W= r= R= lf= lp=", Network: true, Run: socat},
}

// attach judges a command whose stdin and stdout are a connection.
func attach(c *tool.Call, command string) {
	words := splitWords(command)
	isShell := func(w string) bool {
		return tool.In(strings.TrimSuffix(path.Base(w), ".exe"), "sh bash dash ash zsh ksh csh tcsh fish wardsh cmd powershell pwsh")
	}
	i := slices.IndexFunc(words, isShell)
	if word.Opaque(command) || i >= 0 && !slices.ContainsFunc(words[i+1:], func(w string) bool { return !strings.ContainsAny(w, "-<>") }) {
		c.Advise(action.ExecSocketShell, "gives a shell to whoever is at the other end of a connection", "log in with ssh")
		return
	}
	child := c.Sh(command)
	child.Socket, child.Stdin = true, download()
	c.Run(child)
}

func socat(c *tool.Call) {
	connects := slices.ContainsFunc(c.Operands, func(address string) bool {
		return slices.ContainsFunc([]string{"tcp", "udp", "sctp", "openssl", "ssl", "socks", "proxy", "vsock"}, func(kind string) bool {
			return strings.HasPrefix(strings.ToLower(address), kind)
		})
	})
	for i, address := range c.Operands {
		address, options, _ := strings.Cut(address, ",")
		kind, target, typed := strings.Cut(address, ":")
		if !typed && strings.Contains(address, "/") {
			kind, target = "gopen", address
		}
		// Without -u or -U data flows both ways, but a file that is named first is as good as always the source.
		isSource := (i == 0) != c.Has("U")
		switch kind = strings.ToLower(kind); kind {
		case "exec", "system", "shell":
			if target = strings.Trim(target, `"'`); target == "" {
				target = "sh"
			}
			if connects {
				attach(c, target)
			} else {
				runShell(c, target)
			}
		case "file", "open", "gopen", "create", "creat":
			if !isSource && !strings.Contains(options, "rdonly") {
				save(c, writeOrAppend(strings.Contains(options, "append")), target, download())
			}
			if isSource || !c.Has("u U") {
				read(c, c.ExpandHome(target))
			}
		}
	}
	if connects {
		c.Emit(download())
	}
}
