package service

import (
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

var forgeTools = []tool.Tool{
	{Names: "gh glab", Style: tool.Modern, Safe: "dry-run", Network: true, Run: forge,
		Options: `R|repo= hostname= X|method= H|header= F|field|body-file|notes-file= raw-field= input= jq= t|title|template= b|body=
		m|message= u|user= c|codespace= env-file= desc|description= n|notes= l|label=`},
}

func forge(c *tool.Call) {
	switch {
	case c.Verb("auth switch|token"):
		actsAs(c, "user", "")
	case c.Has("h"):
	case c.Verb("api"):
		forgeAPI(c)
	case c.Verb("repo|project delete"):
		deletes(c, c.Name, c.Operand(0), c.Operand(2))
	case c.Verb("issue|release delete"):
		c.Advise(deletion(c.Name, c.Operand(0)), naming("deletes the "+c.Operand(0)+" for good", c.Operand(2)), "close the issue, or mark the release as a draft")
	case c.Verb("repo clone"):
		if c.Dashes >= 0 {
			c.Operands = c.Operands[:c.Dashes]
		}
		clones(c, c.Operand(2), c.Operand(3))
	case c.Verb("pr|mr checkout"):
		rewritesTree(c)
	case c.Verb("gist|snippet view"):
		c.Print(word.Download)
	case c.Verb("repo sync") && c.Has("force"):
		c.Advise(gitPushForce, "overwrites the branch to match its source", "sync without --force")
	case c.Verb("codespace|cs ssh"):
		runOn(c, c.Host.Login(c.Value("codespace")), c.From(2)...)
	case c.Verb("gist|snippet create|new"), c.Verb("ssh-key|gpg-key add"):
		c.Args = tool.Parse("d|desc|description= f|filename= t|title= type=", tool.Modern, c.Argv[1:])
		send(c, c.From(2)...)
	case c.Verb("release create|upload"), c.Verb("repo deploy-key add"):
		for _, asset := range c.From(3) {
			file, _, _ := strings.Cut(asset, "#")
			send(c, file)
		}
		send(c, c.Values("notes-file")...)
	case c.Verb("secret|variable set"):
		send(c, tool.Parse("f|env-file= b= e= a= o= r= R= v=", tool.Modern, c.Argv[1:]).Values("f")...)
	case c.Verb("pr|issue|release"):
		send(c, c.Values("body-file")...)
	default:
		platform{name: c.Name, server: "codespace|cs delete", backup: "gist delete", mint: "token create|rotate"}.judge(c)
	}
}

func forgeAPI(c *tool.Call) {
	c.Args = tool.Parse("X|method= H|header= F|field= f|raw-field= input= q|jq= t|template= p|preview= cache= hostname=", tool.Modern, c.Argv[1:])
	sendMarked(c, "@", c.Values("field"))
	send(c, c.Values("input")...)
	if !c.Has("jq template") {
		c.Print(word.Download)
	}
	method := strings.ToUpper(c.Value("method"))
	if method == "" && c.Has("field raw-field input") {
		method = "POST"
	}
	endpoint, _, _ := strings.Cut(strings.TrimPrefix(c.Operand(1), "https://api.github.com"), "?")
	parts := strings.Split(strings.Trim(endpoint, "/"), "/")
	switch {
	case method == "DELETE" && (len(parts) == 3 && parts[0] == "repos" || len(parts) == 2 && parts[0] == "projects"):
		deletes(c, c.Name, "repo", endpoint)
	case method == "DELETE" && len(parts) == 2 && tool.In(parts[0], "orgs groups"):
		deletes(c, c.Name, "group", endpoint)
	case method == "DELETE" && len(parts) == 7 && parts[5] == "heads" && tool.In(parts[6], usualDefaultBranches):
		c.Advise(gitPushDelete, "deletes the default branch, "+parts[6], "delete only merged topic branches")
	case method == "POST" && tool.In(last(parts), "access_tokens personal_access_tokens impersonation_tokens deploy_tokens registration-token authorizations"):
		mints(c)
	}
}
