package wrapper

import (
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

// prefixTools run the command that follows their own options, here and now.
var prefixTools = []tool.Tool{
	{Names: "env genv", Options: "u|unset= C|chdir= S|split-string= P= a|argv0= i|ignore-environment", Style: tool.InOrder, Run: env},
	{Names: "cross-env cross-env-shell", Style: tool.InOrder, Run: func(c *tool.Call) { c.Run(withAssignments(c, c.Operands)) }},
	{Names: `nohup gnohup setsid unbuffer chronic ifne eatmydata catchsegv nocache gamemoderun optirun tsocks torify noglob pfexec
		dumb-init tini stdoutisatty dbus-launch`, Style: tool.InOrder, Run: runOperands},
	{Names: "command", Style: tool.InOrder, Safe: "v V", Run: runOperands},
	{Names: "exec", Options: "a=", Style: tool.InOrder, Run: runOperands},
	{Names: "nice gnice", Options: "n|adjustment=", Style: tool.InOrder, Run: runOperands},
	{Names: "ionice", Options: "c|class= n|classdata= p|pid P|pgid u|uid", Style: tool.InOrder, Safe: "p P u", Run: runOperands},
	{Names: "time gtime", Options: "o|output= f|format=", Style: tool.InOrder, Run: runWithOutput},
	{Names: "stdbuf gstdbuf", Options: "i|input= o|output= e|error=", Style: tool.InOrder, Run: runOperands},
	{Names: "timeout gtimeout", Options: "s|signal= k|kill-after=", Style: tool.InOrder, Run: runAfterOne},
	{Names: "chrt", Options: "T|sched-runtime= P|sched-period= D|sched-deadline= p|pid", Style: tool.InOrder, Safe: "p", Run: runAfterOne},
	{Names: "taskset", Options: "p|pid", Style: tool.InOrder, Safe: "p", Run: runAfterOne},
	{Names: "faketime envdir s6-envdir setlock lockf lckdo", Options: "t=", Style: tool.InOrder, Run: runAfterOne},
	{Names: "runcon", Options: "t|type= u|user= r|role= l|range=", Style: tool.InOrder, Run: func(c *tool.Call) {
		if len(c.Options) == 0 {
			c.Operands = c.From(1) // a whole context
		}
		runOperands(c)
	}},
	{Names: "setarch linux32 linux64", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Name == "setarch" && len(c.Argv) > 1 && !strings.HasPrefix(c.Argv[1], "-") {
			c.Reparse(1, "", tool.InOrder)
		}
		runOperands(c)
	}},
	{Names: "numactl", Options: "N|cpunodebind= m|membind= C|physcpubind= i|interleave= p|preferred= P|preferred-many= w|weighted-interleave=", Style: tool.InOrder, Run: runOperands},
	{Names: "prlimit", Options: "p|pid= o|output=", Style: tool.InOrder, Run: runOperands},
	{Names: "choom cpulimit caffeinate trickle", Options: "n|adjust= l|limit= p|pid= e|exe= t= w= d= u=", Style: tool.InOrder, Run: runOperands},
	{Names: "ld.so ld-linux* ld-musl-* ld64.so# ld-elf.so#", Style: tool.InOrder | tool.Exact, Safe: "list verify", Run: runOperands,
		Options: "library-path= preload= audit= argv0= inhibit-rpath= glibc-hwcaps-prepend= glibc-hwcaps-mask="},
	{Names: "cgexec", Options: "g=", Style: tool.InOrder, Run: runOperands},
	{Names: "strace dtruss truss", Style: tool.InOrder, Run: runWithOutput,
		Options: `o|output= e|trace= p|attach= s|string-limit= u|user= E|env= P|trace-path= a|columns= b|detach-on= I|interruptible= O= S|summary-sort-by=
			U|summary-columns= X|const-print-style= abbrev= verbose= raw= signal= status= read= write= fault= inject= kvm= decode-pids=`},
	{Names: "ltrace", Options: "o|output= e= p= s= u= a|align= A= D|debug= F|config= l|library= n|indent= w|where= x=", Style: tool.InOrder, Run: runWithOutput},
	{Names: "xcrun", Options: "sdk= toolchain= f|find", Style: tool.InOrder | tool.OneDash, Safe: "f", Run: runOperands},
	{Names: "arch", Options: "arch= d= e=", Style: tool.InOrder | tool.OneDash, Run: runOperands},
	{Names: "valgrind", Style: tool.InOrder | tool.Exact, Run: runOperands},
	{Names: "gdb lldb", Style: tool.Raw, Run: func(c *tool.Call) {
		if i := slices.IndexFunc(c.Operands, func(arg string) bool { return tool.In(arg, "--args -args --") }); i >= 0 {
			c.Exec(c.From(i + 1)...)
		}
	}},
	{Names: "perf", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Verb("stat|record|trace") {
			c.Reparse(1, "e|event= o|output= p|pid= r|repeat= F|freq= C|cpu= c|count= x= I=", tool.InOrder|tool.Exact)
			runOperands(c)
		}
	}},
	{Names: "fakeroot fakechroot", Options: "l|lib= i= s= b|fd-base= faked=", Style: tool.InOrder, Run: func(c *tool.Call) { c.Exec(orShell(c.Operands)...) }},
	{Names: "proxychains# torsocks", Options: "f= u|user= p|pass= a|address= P|port=", Style: tool.InOrder, Run: runOperands},
	{Names: "xvfb-run", Options: "e|error-file= f|auth-file= n|server-num= p|xauth-protocol= s|server-args= w|wait=", Style: tool.InOrder, Run: runOperands},
	{Names: "dbus-run-session", Options: "config-file= dbus-daemon=", Style: tool.InOrder, Run: runOperands},
	{Names: "ssh-agent", Options: "a= E= O= P= t=", Style: tool.InOrder, Run: runOperands},
	{Names: "sshpass", Options: "p= f= d= P=", Style: tool.InOrder, Run: runOperands},
	{Names: "rlwrap", Options: "a=? b= C= D= e= f= g= H= l= M= O= P= q= s= S= t= w= z=", Style: tool.InOrder, Run: runOperands},
	{Names: "systemd-inhibit systemd-cat", Options: "what= who= why= mode= t|identifier= p|priority= stderr-priority= level-prefix= namespace=", Style: tool.InOrder, Run: runOperands},
	{Names: "daemon daemonize", Options: "p= P= u= o= e= c= E= l= t= n|name=", Style: tool.InOrder, Run: runOperands},
	{Names: "start-stop-daemon", Options: "x|exec= a|startas= p|pidfile= n|name= u|user= c|chuid= d|chdir= S|start t|test", Safe: "t", Run: func(c *tool.Call) {
		if program := c.Value("x a"); program != "" && c.Has("S") {
			c.Exec(append([]string{program}, c.Operands...)...)
		}
	}},
	{Names: "flock", Options: "w|wait|timeout= E|conflict-exit-code= c|command=", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Reparse(1, "c|command=", tool.InOrder); c.Has("c") {
			c.Run(c.Sh(c.Value("c")))
		}
		runOperands(c)
	}},
	{Names: "watch viddy", Options: "n|interval= d|differences=? q|equexit= x|exec", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Has("x") {
			runOperands(c)
		} else {
			c.Run(detached(c.Sh(joined(c.Operands))))
		}
	}},
	{Names: "entr watchexec", Options: "e|exts= w|watch= i|ignore= f|filter=", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Has("s") || c.Name == "watchexec" {
			c.Operands = c.Sh(joined(c.Operands)).Argv
		}
		c.Run(detached(c.Child(c.Operands...)))
	}},
	{Names: "script", Options: "c|command= O|log-out= I|log-in= B|log-io= T|log-timing= t|timing=? E|echo= m|logging-format= o|output-limit=", Run: func(c *tool.Call) {
		c.Touch(tool.Write, c.Operand(0))
		if text, ok := c.Lookup("c"); ok {
			c.Run(c.Sh(text))
		} else {
			c.Exec(orShell(tool.Parse("t=", tool.InOrder, c.Argv[1:]).From(1))...)
		}
	}},
	{Names: "hyperfine", Style: tool.Modern, Run: runEachOperand,
		Options: "w|warmup= r|runs= m|min-runs= M|max-runs= p|prepare|setup|s|cleanup|c|conclude= n|command-name= S|shell= export-json= export-markdown= export-csv="},
	{Names: "concurrently", Options: "n|names= c|prefix-colors= p|prefix= s|success= m|max-processes=", Style: tool.Modern, Run: runEachOperand},
}

func runWithOutput(c *tool.Call) {
	c.Touch(tool.Write, c.Value("o"))
	runOperands(c)
}

func runEachOperand(c *tool.Call) {
	for _, text := range slices.Concat(c.Values("prepare"), c.Operands) {
		if manager, name, ok := strings.Cut(text, ":"); ok && tool.In(manager, "npm pnpm yarn bun") {
			runScripts(c, name)
		} else {
			c.Run(detached(c.Sh(text)))
		}
	}
}

func env(c *tool.Call) {
	args := c.Operands
	child := c.Child()
	if len(args) > 0 && args[0] == "-" {
		args, child.Env = args[1:], shell.Env{}
	} else if c.Has("i") {
		child.Env = shell.Env{}
	}
	for _, name := range c.Values("u") {
		child.Unsetenv(name)
	}
	if dir := c.Value("C"); dir != "" {
		child.Chdir(dir)
	}
	if text, ok := c.Lookup("S"); ok {
		child.Argv = c.Sh("env " + strings.ReplaceAll(text, `\_`, " ") + quoted(args)).Argv
	} else if child.Argv = assign(child, args); len(child.Argv) == 0 {
		child.Argv = []string{"printenv"}
	}
	c.Run(child)
}
