package service

import (
	"cmp"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

var hostingTools = []tool.Tool{
	{Names: "vercel vc", Style: tool.Modern, Safe: "h dry", Network: true, Run: vercel,
		Options: `t|token= S|scope= T|team= cwd= A|local-config= Q|global-config= target= e|env= b|build-env= m|meta= regions= archive=
		environment= timeout= n|name= prod|production`},
	{Names: "netlify ntl", Options: "p|prod|prod-if-unlocked|prodIfUnlocked d|dir= s|site= auth= m|message= alias= f|functions= context= filter= cwd=", Style: tool.Modern, Safe: "h", Network: true,
		Run: func(c *tool.Call) {
			switch {
			case c.Verb("deploy") && c.Has("prod"):
				deploysFrom(c, c.Value("cwd"))
			case c.Verb("api restoreSiteDeploy|rollbackSiteDeploy"):
				rollsBack(c, "production")
			case c.Verb("env:import"):
				send(c, c.Operand(1))
			default:
				platform{name: "netlify", project: "sites:delete, api deleteSite", domain: "api deleteDnsZone"}.judge(c)
			}
		}},
	{Names: "fly flyctl", Options: "a|app= c|config= t|access-token= C|command= e|env= i|image= r|region= o|org= u|user=", Style: tool.Modern, Safe: "h build-only", Network: true, Run: fly},
	{Names: "heroku", Options: "a|app= r|remote= c|confirm|command= f|file= s|size= e|env= d|dyno= type= to=", Style: tool.Modern, Safe: "h", Network: true, Run: heroku},
	{Names: "railway", Options: "e|environment= s|service= p|project=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		switch {
		case c.Verb("run|local|ssh"):
			verb := c.Operand(0)
			c.Args = tool.Parse("e|environment= s|service= p|project=", tool.Modern|tool.InOrder, c.Argv[2:])
			if verb == "ssh" {
				runOn(c, c.Host.Enter(cmp.Or(c.Value("e"), c.Value("s"))), c.Operands...)
			} else {
				c.Exec(c.Operands...)
			}
		default:
			platform{name: "railway", options: "e", variables: "RAILWAY_ENVIRONMENT", project: "delete|rm|remove, project|environment|env|service delete|rm|remove",
				volume: "volume|volumes delete|rm|remove", deploy: "up|redeploy", rollback: "down"}.judge(c)
		}
	}},
	{Names: "wrangler", Options: "e|env= c|config= cwd= name= branch= project-name= command= f|file=", Style: tool.Modern, Safe: "h dry-run local", Network: true, Run: func(c *tool.Call) {
		switch {
		case c.Verb("d1 execute") && c.Has("remote"):
			runSQL(c, cmp.Or(production(c, c.Value("env")), c.Operand(2)), cmp.Or(c.Value("command"), c.Content(c.Value("file")).Text()))
		case c.Verb("r2 object put"):
			send(c, c.Value("file"))
		case c.Verb("secret bulk"):
			send(c, c.Operand(2))
		case c.Verb("deploy|publish"), c.Verb("pages|versions deploy|publish"):
			deploysTo(c, production(c, cmp.Or(c.Value("env"), c.Env.Get("CLOUDFLARE_ENV")), c.Value("name"), c.Value("branch"), c.Value("project-name")))
		default:
			platform{name: "cloudflare", options: "env name", variables: "CLOUDFLARE_ENV", project: "delete, pages project delete", database: "d1|vectorize delete",
				storage: "r2 bucket delete, kv namespace|bulk delete, kv:namespace|kv:bulk|queues delete", rollback: "rollback"}.judge(c)
		}
	}},
	{Names: "supabase", Options: "project-ref= db-url= workdir= profile= o|output= env-file= r|recursive", Style: tool.Modern, Safe: "h dry-run", Network: true, Run: func(c *tool.Call) {
		p := platform{name: "supabase", options: "project-ref db-url", project: "projects|branches delete", deploy: "functions deploy, db push"}
		switch {
		case c.Verb("secrets set"):
			send(c, c.Value("env-file"))
		case c.Has("linked") || c.Has("db-url") && !strings.Contains(c.Value("db-url"), "localhost") && !strings.Contains(c.Value("db-url"), "127.0.0.1"):
			p.database = "db reset"
		case c.Has("recursive") && !c.Has("local"):
			p.storage = "storage rm"
		}
		p.judge(c)
	}},
	{Names: "firebase", Options: "P|project= account= token= c|config= only= except= m|message= instance= database= r|recursive", Style: tool.Modern, Safe: "h dry-run", Network: true,
		Run: func(c *tool.Call) {
			actsAs(c, "account", "")
			p := platform{name: "firebase", options: "project instance database", database: "firestore:databases:delete, database:remove /",
				storage: "database:remove", project: "hosting:sites:delete|apphosting:backends:delete", secret: "functions:secrets:destroy",
				mint: "login:ci", deploy: "deploy"}
			if c.Has("all-collections recursive") {
				p.database += ", firestore:delete"
			}
			if c.Verb("emulators:exec") {
				c.Run(c.Sh(c.Operand(1)))
			}
			p.judge(c)
		}},
	{Names: "pscale", Options: "org= f|format=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		platform{name: "planetscale", database: "database|db delete|rm", storage: "branch delete|rm", backup: "backup delete|rm", mint: "service-token|password create"}.judge(c)
	}},
	{Names: "neon neonctl", Options: "project-id= branch= api-key= o|output=", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		platform{name: "neon", options: "branch project-id", project: "projects|project delete", database: "databases|database|db|branches|branch delete"}.judge(c)
	}},
	{Names: "turso", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		if c.Verb("db shell") {
			runSQL(c, c.Operand(2), c.From(3)...)
		}
		platform{name: "turso", database: "db|group destroy", mint: "db|group tokens create, auth api-tokens mint"}.judge(c)
	}},
	{Names: "atlas", Options: "P|profile= projectId= u|url= env=", Style: tool.Modern, Safe: "h dry-run", Network: true, Run: func(c *tool.Call) {
		// The schema tool of the same name.
		if c.Verb("schema clean") {
			c.Exec("psql", "-d", cmp.Or(c.Value("url env"), word.Unknown), "-c", "DROP SCHEMA public")
		}
		platform{name: "atlas", options: "profile", database: "clusters|cluster delete|rm", project: "projects|project delete|rm", backup: "backups|backup snapshots delete|rm"}.judge(c)
	}},
	{Names: "dokku", Style: tool.Modern, Safe: "h", Run: func(c *tool.Call) {
		platform{name: "dokku", project: "apps:destroy", database: "postgres:destroy|mysql:destroy|mariadb:destroy|mongo:destroy|redis:destroy"}.judge(c)
	}},
	{Names: "cf", Style: tool.Modern, Safe: "h", Network: true, Run: func(c *tool.Call) {
		platform{name: "cloudfoundry", project: "delete-org|delete-space", storage: "delete-service|ds", deploy: "push", rollback: "rollback"}.judge(c)
	}},
}

// deploysFrom reports a deploy to production of the tree in dir.
func deploysFrom(c *tool.Call, dir string) {
	detach(c)
	c.Chdir(cmp.Or(dir, "."))
	deploysTo(c, "production")
}

func vercel(c *tool.Call) {
	// Anything that is not a command is the folder to deploy.
	const commands = `alias aliases api bisect blob build cache cert certs curl dev dns domain domains env git help init inspect install
		integration link list ls log logs login logout mcp open project projects pull remove rm rollback secret secrets switch target
		team teams telemetry whoami`
	live := c.Has("prod") || production(c, c.Value("target")) != ""
	switch verb := c.Operand(0); {
	case c.Verb("rollback|promote status"):
	case c.Verb("env pull"):
		c.Touch(tool.Write, cmp.Or(c.Operand(2), ".env.local"))
	case verb == "rollback":
		rollsBack(c, "production")
	case verb == "promote", verb == "redeploy" && live:
		deploysFrom(c, c.Value("cwd"))
	case verb == "deploy" && live:
		deploysFrom(c, cmp.Or(c.Operand(1), c.Value("cwd")))
	case !tool.In(verb, commands) && live:
		deploysFrom(c, cmp.Or(verb, c.Value("cwd")))
	case c.Verb("remove|rm") && (c.Has("s safe") || strings.HasSuffix(c.Operand(1), ".vercel.app")):
		// Single deployments can be built again.
	default:
		platform{name: "vercel", project: "remove|rm, project|projects rm|remove", domain: "domains|domain rm|remove", storage: "blob store rm|remove"}.judge(c)
	}
}

func fly(c *tool.Call) {
	if c.Verb("deploy") && c.Stat(c.Operand(1)+"/fly.toml") == tool.Regular {
		detach(c)
		c.Chdir(c.Operand(1))
	}
	config := cmp.Or(c.Value("config"), "fly.toml")
	app := cmp.Or(c.Value("app"), c.Env.Get("FLY_APP"))
	if app == "" {
		app = cmp.Or(setting(c, config, "app"), c.Value("config"))
	}
	switch {
	case c.Verb("ssh console"), c.Verb("console"):
		runOn(c, c.Host.Enter(app), c.Values("command")...)
	case c.Verb("postgres|pg|mpg connect"):
		runSQL(c, app)
	case c.Verb("machine|machines|m exec"):
		runOn(c, c.Host.Enter(app), c.Operand(-1))
	default:
		const destroy = " destroy|delete|remove|rm"
		platform{name: "fly", targets: []string{app}, project: "destroy, apps|app|orgs" + destroy, volume: "volumes|volume|vol|v" + destroy,
			database: "mpg|redis" + destroy, storage: "storage" + destroy, server: "machine|machines|m" + destroy,
			stop: "machine|machines|m stop|kill", mint: "tokens create", deploy: "deploy"}.judge(c)
	}
}

func heroku(c *tool.Call) {
	app := cmp.Or(c.Value("app remote"), c.Env.Get("HEROKU_APP"))
	// A space may stand for the colon between a topic and its command.
	for len(c.Operands) > 1 && (c.Verb("apps|pg|pg:backups|addons|spaces|authorizations|container|pipelines|builds|releases|redis|ps") || c.Verb("run detached|inside")) {
		c.Operands = append([]string{c.Operand(0) + ":" + c.Operand(1)}, c.From(2)...)
	}
	switch {
	case c.Verb("run:inside"):
		runOn(c, c.Host.Enter(app), c.From(2)...)
	case c.Verb("redis:cli"):
		c.Exec("redis-cli", "-h", cmp.Or(app, word.Unknown))
	case c.Verb("run|run:detached|ps:exec"):
		runOn(c, c.Host.Enter(app), c.From(1)...)
	case c.Verb("pg:psql|psql") && c.Has("file"):
		runSQL(c, app, c.Content(c.Value("file")).Text())
	case c.Verb("pg:psql|psql"):
		runSQL(c, app, c.Values("command")...)
	default:
		platform{name: "heroku", options: "to", targets: []string{app}, project: "apps:destroy|apps:delete|destroy|spaces:destroy",
			database: "pg:reset|pg:backups:restore|pg:copy, addons:destroy|addons:remove *postgres*|*redis*|DATABASE*|*POSTGRES*",
			storage:  "addons:destroy|addons:remove", backup: "pg:backups:delete", mint: "authorizations:create|authorizations:rotate",
			deploy: "container:release|pipelines:promote|builds:create", rollback: "rollback|releases:rollback"}.judge(c)
	}
}
