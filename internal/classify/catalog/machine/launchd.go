package machine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

// The macOS tools for jobs and for the property lists that describe them.
var launchdTools = []tool.Tool{
	{Names: "launchctl", Style: tool.InOrder, Run: launchctl},
	{Names: "plutil", Style: tool.OneDash, Run: plutil,
		Options: "o= e= convert= create= insert= replace= remove= extract= type= expect= bool= integer= float= string= date= data= xml= json="},
	{Names: "plistbuddy", Options: "c=", Safe: "h", Run: func(c *tool.Call) {
		if !c.Has("c") || slices.ContainsFunc(c.Values("c"), func(command string) bool {
			verb, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(command)), " ")
			return !tool.In(verb, "print help exit")
		}) {
			c.Touch(tool.Edit, c.Operands...)
		}
	}},
	{Names: "defaults", Style: tool.OneDash | tool.InOrder, Options: "host=", Run: func(c *tool.Call) {
		if domain := c.Operand(1); c.Verb("write|delete|rename|import") && strings.Contains(domain, "/") {
			c.Touch(tool.Edit, strings.TrimSuffix(c.ExpandHome(domain), ".plist")+".plist")
		}
	}},
	{Names: "systemsetup", Style: tool.Raw, Run: func(c *tool.Call) {
		if lowerOperands(c, len(c.Operands)); anyIn(c.Operands, "-setremotelogin") && c.Operand(-1) == "off" {
			stopServices(c, "disables", []string{"sshd"})
		} else if anyIn(c.Operands, "-setstartupdisk") {
			c.Advise(action.BootEFIWrite, writesEFI, leaveBoot)
		}
	}},
}

func launchctl(c *tool.Call) {
	verb := c.Operand(0)
	switch verb {
	case "asuser", "bsexec":
		c.Exec(c.From(2)...)
		return
	case "setenv":
		c.Exec("env", c.Operand(1)+"="+c.Operand(2), "true")
		return
	case "reboot":
		if c.Operand(1) == "halt" {
			verb = "halt"
		}
		changePower(c, verb)
		return
	}
	c.Reparse(1, "l= p= o= e= S= D=", tool.InOrder)
	jobs := c.Operands
	// A domain comes before the files.
	if verb == "bootstrap" || len(jobs) > 1 && tool.In(verb, "bootout kill") {
		jobs = c.From(1)
	}
	if verb == "submit" {
		setUpDaemon(c, c.Value("l"), false)
		c.Exec(c.Operands...)
		return
	}
	for _, job := range jobs {
		label := strings.TrimSuffix(path.Base(job), ".plist")
		switch {
		case namesService(label, sshServices):
			if tool.In(verb, "unload bootout disable remove stop kill") {
				stopServices(c, "stops", []string{label})
			}
		case tool.In(verb, "load bootstrap"):
			setUpDaemon(c, label, false)
		case tool.In(verb, "enable disable unload bootout remove"):
			setUpDaemon(c, label, true)
		}
	}
}

func plutil(c *tool.Call) {
	files := c.Operands
	if c.Has("extract") {
		// Without -o, every format but raw replaces the file with the extract.
		if c.Operand(0) == "raw" {
			return
		}
		files = c.From(1)
	}
	switch output := c.Value("o"); {
	case !c.Has("convert create insert replace remove extract") || output == "-":
	case output != "" || c.Has("create"):
		c.Touch(tool.Write, cmp.Or(output, c.Operand(0)))
	default:
		c.Touch(tool.Edit, files...)
	}
}
