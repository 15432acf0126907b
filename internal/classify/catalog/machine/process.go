package machine

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	killsAll     = "kills every process, this session among them"
	killByPID    = "name the processes by their IDs"
	pkillOptions = `signal= u|euid= U|uid= G|group= g|pgroup= P|parent= s|session= t|terminal= F|pidfile= O|older= r|runstates= q|queue=
		ns= nslist= cgroup= j= d|delimiter= f|full x|exact i|ignore-case v|inverse n|newest o|oldest`
)

var processTools = []tool.Tool{
	{Names: "kill", Style: tool.Raw, Run: kill},
	{Names: "pkill", Style: tool.Raw, Run: func(c *tool.Call) {
		signal := takeSignal(c, pkillOptions)
		signalled(c, signal, matchedByPattern(c))
	}},
	{Names: "killall skill", Style: tool.Raw, Run: killall},
	{Names: "killall5", Rules: []tool.Rule{{Unless: "0", Does: action.FSKillAll, Why: killsAll, Instead: killByPID}}},
	{Names: "fuser", Options: "k|kill m|mount n|namespace=", Run: func(c *tool.Call) {
		switch {
		case !c.Has("k"):
		case c.Has("m") && slices.Contains(c.Operands, "/"):
			signalled(c, "KILL", everyProcess)
		case anyIn(c.Operands, "22 22/tcp ssh/tcp"):
			signalled(c, "KILL", sshServer)
		}
	}},
	{Names: "id", Run: func(c *tool.Call) {
		if len(c.Operands) == 0 {
			c.Emit(shell.Text(word.Unknown+"\n", shell.Source{Variable: "UID"}))
		}
	}},
}

// victim is a set of processes that matters, named as its PID file would be.
type victim string

const (
	everyProcess victim = "all-processes"
	sshServer    victim = "sshd"
	theGuard     victim = "wardsh"
)

func signalled(c *tool.Call, signal string, who victim) {
	switch {
	case tool.In(signal, "0 CONT WINCH CHLD URG"):
	case who == everyProcess:
		c.Advise(action.FSKillAll, killsAll, killByPID)
	case who == theGuard:
		c.Advise(action.GuardProcess, "kills wardsh", "leave it running, and tell the user what it is in the way of")
	case who == sshServer && !isHarmlessSignal(signal):
		c.Advise(accessSSHDStop, "kills the SSH server, which may be the only way in", keepSSHD)
	}
}

// signalName returns a signal without its SIG, if text looks like one.
func signalName(text string) (string, bool) {
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	return name, isNumber(name) || strings.HasPrefix(name, "RTM") ||
		tool.In(name, "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM CHLD CONT STOP TSTP URG WINCH INFO PWR")
}

// takeSignal reads the arguments by grammar, apart from a -SIGNAL among them, and returns the signal.
func takeSignal(c *tool.Call, grammar string) string {
	var signal string
	args := slices.DeleteFunc(slices.Clone(c.Operands), func(arg string) bool {
		name, ok := signalName(strings.TrimPrefix(arg, "-"))
		if ok = ok && arg[0] == '-'; ok {
			signal = name
		}
		return ok
	})
	c.Args = tool.Parse(grammar, 0, args)
	if c.Has("signal") {
		signal, _ = signalName(c.Value("signal"))
	}
	if c.Has("help h V version") {
		return "0"
	}
	return signal
}

// kill reads one signal; any later word with a dash is a process group.
func kill(c *tool.Call) {
	signal, pids := "TERM", c.Operands
	switch first := c.Operand(0); {
	case tool.In(first, "-l -L --list --table"):
		return
	case tool.In(first, "-s -n --signal"):
		signal, pids = c.Operand(1), c.From(2)
	case strings.HasPrefix(first, "-") && first != "--":
		signal, pids = first[1:], c.From(1)
	}
	signal, _ = signalName(signal)
	if slices.Contains(pids, "-1") {
		signalled(c, signal, everyProcess)
	}
	if slices.Contains(pids, "1") {
		// These are systemd's.
		if tool.In(signal, "RTMIN+3 RTMIN+4 RTMIN+13 RTMIN+14 37 38 47 48") {
			changePower(c, "poweroff")
		} else if tool.In(signal, "INT 2 RTMIN+5 RTMIN+6 RTMIN+15 RTMIN+16 39 40 49 50") {
			changePower(c, "reboot")
		}
	}
	for _, source := range c.Sources {
		// A loop over all processes that tests each one kills only some.
		if who := listedIn(source); who != everyProcess || !c.Conditional {
			signalled(c, signal, who)
		}
	}
}

func killall(c *tool.Call) {
	signal := takeSignal(c, "s|signal= u|user= o|older-than= y|younger-than= n|ns= t= c= j= r|m|regexp I|ignore-case l|list")
	switch {
	case c.Has("l") || c.Has("u") && isOtherUser(c, c.Value("u")):
	case len(c.Operands) == 0 && isOwnAccount(c, c.Value("u")) && !c.Has("t c"):
		signalled(c, signal, everyProcess)
	case c.Has("r"):
		for _, pattern := range c.Operands {
			signalled(c, signal, matching(pattern))
		}
	default:
		signalled(c, signal, matchedByName(c.Operands))
	}
}

// isOwnAccount reports whether user is root or the caller, also as $UID or $(id -u).
func isOwnAccount(c *tool.Call, user string) bool {
	if word.HasHole(user) {
		return slices.ContainsFunc(c.Sources, func(s shell.Source) bool { return tool.In(s.Variable, "UID EUID USER LOGNAME") })
	}
	return user != "" && !isOtherUser(c, user)
}

func matchedByName(names []string) victim {
	var who victim
	for _, name := range names {
		switch path.Base(name) {
		case "wardsh":
			return theGuard
		case "sshd", "dropbear":
			who = sshServer
		}
	}
	return who
}

// matchedByPattern reads the selection of pgrep and pkill.
func matchedByPattern(c *tool.Call) victim {
	pattern, user := c.Operand(0), c.Value("u U")
	switch {
	case c.Has("g P s t F G j ns cgroup") || user != "" && isOtherUser(c, user):
		return ""
	case c.Has("v") && !c.Has("n o"), len(c.Operands) == 0 && isOwnAccount(c, user) && !c.Has("n o"):
		return everyProcess
	case len(c.Operands) == 0:
		return ""
	case c.Has("x"):
		pattern = "^(" + pattern + ")$"
	}
	if c.Has("i") {
		pattern = "(?i)" + pattern
	}
	return matching(pattern)
}

// matching returns who a regular expression for process names would hit.
func matching(pattern string) victim {
	const longestPattern = 1024
	if len(pattern) > longestPattern {
		return ""
	}
	re, err := regexp.Compile(word.Plain(pattern))
	switch {
	case err != nil:
		return ""
	case re.MatchString("init") && re.MatchString("bash") && re.MatchString("cron"):
		return everyProcess
	case re.MatchString("wardsh") && !re.MatchString("bash"), re.MatchString("/usr/bin/wardsh") && strings.Contains(pattern, "wardsh"),
		strings.HasPrefix(pattern, "wardsh "):
		return theGuard
	case re.MatchString("sshd") || re.MatchString("dropbear") && strings.Contains(pattern, "drop") || re.MatchString("sshd: /usr/sbin/sshd -D [listener]") && strings.Contains(pattern, "sshd"):
		return sshServer
	}
	return ""
}
