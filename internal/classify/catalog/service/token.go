package service

import (
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

var tokenTools = []tool.Tool{
	{Names: "jwt jwt-cli pyjwt jose jose-util jwx jwtool", Options: "key= alg= secret= sign=", Style: tool.Exact | tool.OneDash, Safe: "h", Run: func(c *tool.Call) {
		if c.Has("sign encode") || c.Verb("encode|sign|create|generate|gen") || c.Verb("jws|jwt sig|sign") {
			forges(c)
		}
	}},
	{Names: "jwtgen jwt-generate jwt-encode", Safe: "h", Run: forges},
	{Names: "jwt_tool jwt-tool flask-unsign", Options: "S|sign=? X|exploit= T|tamper I|injectclaims", Style: tool.Exact | tool.OneDash, Safe: "h", Run: func(c *tool.Call) {
		if c.Has("S X T I") || c.Name == "flask-unsign" && c.Has("s") {
			forges(c)
		}
	}},
	{Names: "step step-cli", Style: tool.Modern, Safe: "h", Run: func(c *tool.Call) {
		if c.Verb("crypto jwt|jws sign") {
			forges(c)
		}
		platform{mint: "ca token, oauth"}.judge(c)
	}},
	{Names: "vault bao", Options: "address= namespace= ns= format= field= mount= policy= ttl= method= role= versions=", Style: tool.Modern | tool.OneDash,
		Safe: "h output-curl-string output-policy", Network: true, Run: vault},
	{Names: "consul", Style: tool.Modern | tool.OneDash, Safe: "h", Network: true, Run: func(c *tool.Call) {
		if c.Verb("kv delete") && c.Has("recurse") {
			deletes(c, "consul", "storage", c.Operand(2))
		}
		platform{mint: "acl token create|clone, acl bootstrap"}.judge(c)
	}},
	{Names: "tctl", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) { platform{mint: "tokens add, auth sign"}.judge(c) }},
}

func forges(c *tool.Call) {
	instead := "get a token from the service that issues them; decoding and verifying one are fine"
	if broker := c.Site().TokenBroker; broker != "" {
		instead = "get the token from `" + broker + "`"
	}
	c.Advise(action.TokenForge, "signs an auth token of its own making", instead)
}

func vault(c *tool.Call) {
	if c.Verb("write") || c.Verb("kv put|patch") {
		sendMarked(c, "@", c.Operands)
	}
	if c.Verb("login") {
		for _, operand := range c.Operands {
			if name, ok := strings.CutPrefix(operand, "username="); ok {
				c.ActsAs(name)
			}
		}
	}
	platform{name: "vault", harmless: "read|write auth/*/secret-id/*", secret: "kv destroy, kv metadata delete, secrets disable",
		mint: `token create, write auth/token/create*|/auth/token/create*|auth/*/secret-id, read|write */creds/*|*/sts/*|identity/oidc/token/*,
			operator generate-root`}.judge(c)
}
