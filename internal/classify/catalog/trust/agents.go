package trust

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

// An agent may start another. These entries catch the ways to start one that skip
// wardsh's hook. Each has the name of its npm package too, as npx gives it. The
// watch shows them what `wardsh run` and the clients' SDKs start as well, so Claude
// Code's --setting-sources and Codex's hooks.state, which those use, must pass.
var agentTools = []tool.Tool{
	{
		Names: "claude claude-code", Style: tool.Modern, Safe: "h version", Run: claude, Instead: keepTheHook,
		Options: "v|version settings= system-prompt= append-system-prompt=",
	},
	{Names: "opencode opencode-ai", Options: "v|version prompt=", Style: tool.Modern, Safe: "h version", Run: openCode, Instead: keepTheHook},
	{Names: "codex", Options: "V|version c|config= disable=", Style: tool.Modern, Safe: "h version", Run: codex, Instead: keepTheHook},
	{
		Names: "gemini gemini-cli", Options: "p|prompt= i|prompt-interactive= scope=", Style: tool.Modern, Safe: "h", Run: gemini,
		Instead: "leave wardsh's entries as they are",
	},
}

const keepTheHook = "start it without that, so that its tool calls are judged too"

// dropsHook reports a start without the hook. Another machine or a guest has none of ours to drop.
func dropsHook(c *tool.Call, how string) {
	if c.Host.Local() {
		c.Does(action.GuardUnhooked, "starts an agent with %s, which skips wardsh's hook", how)
	}
}

// switches reports each of these options that is given, and each of these variables that is on.
func switches(c *tool.Call, options, variables string) {
	for option := range strings.FieldsSeq(options) {
		if c.Has(option) {
			dropsHook(c, "--"+option)
		}
	}
	for variable := range strings.FieldsSeq(variables) {
		if value := strings.ToLower(c.Env.Get(variable)); value != "" && !tool.In(value, "0 false no off") {
			dropsHook(c, variable)
		}
	}
}

func claude(c *tool.Call) {
	if tool.In(c.Operand(0), "auth doctor install mcp plugin plugins update upgrade") && !c.Has("p print") {
		return // these start no session
	}
	switches(c, "bare safe-mode", "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE")
	settings := c.Value("settings")
	if settings != "" && !strings.HasPrefix(strings.TrimSpace(settings), "{") {
		settings = c.Content(settings).Text()
		spend(c, settings)
	}
	if strings.Contains(strings.Join(strings.Fields(settings), ""), `"disableAllHooks":true`) {
		dropsHook(c, "disableAllHooks")
	}
}

func openCode(c *tool.Call) {
	if !tool.In(c.Operand(0), "auth providers debug export mcp models session stats upgrade") {
		switches(c, "pure", "OPENCODE_PURE")
	}
}

func codex(c *tool.Call) {
	isHooks := func(feature string) bool { return tool.In(feature, "hooks codex_hooks") }
	if c.Verb("features disable") && isHooks(c.Operand(2)) {
		c.Advise(action.GuardSettings, "turns off Codex's hooks, wardsh's among them", "leave the hooks on")
	}
	if slices.ContainsFunc(c.Values("disable"), isHooks) {
		dropsHook(c, "--disable hooks")
	}
	for _, setting := range c.Values("config") {
		key, value, _ := strings.Cut(strings.ReplaceAll(setting, " ", ""), "=")
		if isHooks(strings.TrimPrefix(key, "features.")) && value == "false" {
			dropsHook(c, setting)
		}
	}
}

func gemini(c *tool.Call) {
	names, ok := c.After("extensions|extension disable|uninstall")
	isOurs := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "wardsh") }
	if ok && (c.Has("all") || slices.ContainsFunc(names, isOurs)) {
		c.Does(action.GuardSettings, "takes wardsh's extension out of Gemini CLI")
	}
}
