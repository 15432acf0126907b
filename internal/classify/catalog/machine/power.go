package machine

import (
	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

var powerTools = []tool.Tool{
	{Names: "poweroff halt", Options: "w|wtmp-only", Safe: "w", Rules: []tool.Rule{
		{Does: action.PowerOff, Why: "turns the machine off"},
	}},
	{Names: "reboot", Options: "w|wtmp-only p|poweroff halt", Safe: "w", Rules: []tool.Rule{
		{With: "p halt", Does: action.PowerOff, Why: "turns the machine off"},
		{Does: action.PowerReboot, Why: "restarts the machine"},
	}},
}
