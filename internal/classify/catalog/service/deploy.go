package service

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
)

var deployTools = []tool.Tool{
	{Names: "serverless sls osls sst", Options: "s|stage= r|region= c|config= aws-profile= f|function= p|package= param= t|timestamp=", Style: tool.Modern, Safe: "h noDeploy", Network: true,
		Run: func(c *tool.Call) {
			actsAs(c, "aws-profile", "AWS_PROFILE")
			stage := cmp.Or(c.Value("stage"), c.Env.Get("SST_STAGE", "SERVERLESS_STAGE"), setting(c, cmp.Or(c.Value("config"), "serverless.yml"), "stage"))
			platform{name: "serverless", targets: []string{stage}, harmless: "deploy list", stack: "remove", deploy: "deploy", rollback: "rollback"}.judge(c)
		}},
	{Names: "cap mina dep", Options: "n|dry-run|simulate T|tasks=? r|roles= z|hosts= f|file= branch= tag= revision= o|option=", Style: tool.Exact, Safe: "h n T plan", Network: true, Run: capistrano},
	{Names: "kamal", Options: "d|destination= c|config-file= h|hosts= r|roles= version=", Style: tool.Modern, Network: true, Run: func(c *tool.Call) {
		if c.Verb("app|server exec") {
			runOn(c, c.Host.Login(cmp.Or(c.Value("hosts"), c.Value("destination"))), c.From(2)...)
		}
		platform{name: "kamal", options: "destination", stack: "remove, accessory remove", deploy: "deploy|redeploy|setup", rollback: "rollback"}.judge(c)
	}},
	{Names: "pulumi", Options: "s|stack= C|cwd= color= m|message= c|config= t|target= v|verbose=", Style: tool.Modern, Safe: "h preview-only", Network: true, Run: func(c *tool.Call) {
		platform{name: "pulumi", options: "stack", variables: "PULUMI_STACK", stack: "destroy|down|dn, stack rm|remove", deploy: "up|update"}.judge(c)
	}},
	{Names: "cdk aws-cdk", Options: "a|app= c|context= profile= r|role-arn= o|output= require-approval= parameters=", Style: tool.Modern, Safe: "h no-execute", Network: true,
		Run: func(c *tool.Call) {
			actsAs(c, "profile", "AWS_PROFILE")
			targets := []string{cmp.Or(c.Value("profile"), c.Env.Get("AWS_PROFILE"))}
			for _, pair := range c.Values("context") {
				if key, value, _ := strings.Cut(pair, "="); tool.In(key, "env environment stage") {
					targets = append(targets, value)
				}
			}
			platform{name: "cdk", targets: targets, stack: "destroy", deploy: "deploy", rollback: "rollback"}.judge(c)
		}},
	{Names: "sam", Options: "stack-name= config-env= profile= region=", Style: tool.Modern, Safe: "h no-execute-changeset", Network: true, Run: func(c *tool.Call) {
		platform{name: "aws", options: "stack-name config-env profile", variables: "AWS_PROFILE", stack: "delete", deploy: "deploy|sync"}.judge(c)
	}},
	{Names: "eb copilot amplify zappa chalice", Options: "e|env|stage= n|name= profile= region= l|label= m|message=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		platform{name: "aws", options: "env", stack: "terminate|delete|undeploy, app|env|svc delete, env remove",
			deploy: "deploy|update|publish, svc|job deploy", rollback: "rollback"}.judge(c)
	}},
	{Names: "nomad", Options: "address= namespace= region= token= var= var-file= task=", Style: tool.Modern | tool.OneDash, Safe: "h output", Network: true, Run: func(c *tool.Call) {
		platform{name: "nomad", options: "namespace address", variables: "NOMAD_NAMESPACE NOMAD_ADDR", volume: "volume delete",
			mint: "acl token create, acl bootstrap", deploy: "run, job run", rollback: "job revert"}.judge(c)
	}},
	{Names: "deployctl", Style: tool.Modern, Safe: "h dry-run", Network: true, Run: func(c *tool.Call) {
		if c.Verb("deploy") && c.Has("prod") {
			deploysTo(c, "production")
		}
		platform{name: "deno", project: "projects delete"}.judge(c)
	}},
}

// capistrano takes a stage and tasks, in any order, as Mina and Deployer do too.
func capistrano(c *tool.Call) {
	stage := production(c, slices.DeleteFunc(slices.Clone(c.Operands), func(operand string) bool {
		key, _, assigns := strings.Cut(operand, "=")
		return assigns && !tool.In(strings.ToLower(key), "stage to on")
	})...)
	for _, task := range c.Operands {
		switch task {
		case "deploy", "deploy:migrations", "deploy:cold", "deploy:initial":
			deploysTo(c, stage)
		case "rollback", "deploy:rollback", "deploy:revert_release":
			rollsBack(c, stage)
		}
	}
}
