package database

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
)

// migrationTools are frameworks and migration tools with tasks that empty a database.
// In their grammars, the spellings "env", "url" and "config" mark the options that say which one.
var migrationTools = []tool.Tool{
	{Names: "rails rake", Options: "e|env|environment= f|rakefile= C|directory= r|require= I=", Style: tool.Exact, Safe: "h T D P W n tasks dry-run", Run: rails},
	{Names: "artisan", Options: "env= database= execute= path= seeder=", Style: tool.Exact, Safe: "h pretend", Run: artisan},
	{Names: "prisma", Options: "schema= url= file= config=", Style: tool.Exact, Safe: "h", Run: prisma},
	{Names: "manage.py django-admin django-admin.py", Options: "env|settings= database= c|command= pythonpath= v|verbosity=", Safe: "h plan fake", Run: django},
	{Names: "sequelize sequelize-cli", Options: "env= url= config= options-path=", Style: tool.Exact, Safe: "h", Run: func(c *tool.Call) {
		node(c).tasks(task{"db:drop", drops}, task{"db:migrate:undo:all", wipes}, task{"db:seed:undo:all", deletes})
	}},
	{Names: "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm", Options: "d|config|dataSource=", Style: tool.Exact, Safe: "h dump", Run: func(c *tool.Call) {
		node(c).tasks(task{"schema:drop", drops}, task{"schema:fresh|migration:fresh", wipes})
		if c.Verb("query") {
			node(c).sql().run(c.Operand(1))
		}
	}},
	{Names: "knex", Options: "env= config|knexfile= url|connection= cwd= client=", Style: tool.Exact, Safe: "h", Run: func(c *tool.Call) {
		if c.Has("all") {
			node(c).tasks(task{"migrate:rollback", wipes})
		}
	}},
	{Names: "drizzle-kit", Options: "config= url= host= dialect= schema=", Style: tool.Exact, Safe: "h", Run: func(c *tool.Call) {
		if c.Has("force") { // accepts every statement that loses data
			node(c).tasks(task{"push|push:*", drops})
		}
	}},
	{Names: "alembic", Options: "c|config= n|env|name= x=", Safe: "h sql", Run: func(c *tool.Call) {
		newProject(c).withSettings("alembic.ini", "sqlalchemy.url").tasks(task{"downgrade base", wipes})
	}},
	{Names: "flask", Options: "A|app= e|env-file= d|directory=", Safe: "sql", Run: func(c *tool.Call) {
		p := newProject(c, "FLASK_ENV", "APP_ENV")
		p.envFiles = append(c.Values("env-file"), p.envFiles...)
		p.tasks(task{"db downgrade base", wipes})
	}},
	{Names: "flyway", Options: "url=? env|environment=? config|configFiles=?", Style: tool.OneDash, Run: func(c *tool.Call) {
		if slices.Contains(c.Operands, "clean") {
			newProject(c).withURL("FLYWAY_URL").withSettings("flyway.conf", "flyway.url").suffers(wipes, "flyway clean")
		}
	}},
	{Names: "liquibase", Options: "url= config|defaults-file|defaultsFile= username= password= changelog-file|changeLogFile= sql=", Style: tool.Exact, Run: func(c *tool.Call) {
		p := newProject(c).withURL("LIQUIBASE_COMMAND_URL").withSettings("liquibase.properties", "url")
		p.tasks(task{"drop-all|dropAll|dropall", wipes})
		if c.Has("sql") {
			p.sql().run(c.Value("sql"))
		}
	}},
	{Names: "mix", Style: tool.Exact, Options: "r|repo=", Run: func(c *tool.Call) {
		for _, name := range c.Operands {
			if name = strings.TrimSuffix(name, ","); !c.Verb("help") && (tool.In(name, "ecto.drop ecto.reset") || name == "ecto.rollback" && c.Has("all")) {
				newProject(c, "MIX_ENV").suffers(drops, name)
			}
		}
	}},
	{Names: "dbmate", Options: "u|url= e|variable|env= env-file= d|migrations-dir= s|schema-file=", Style: tool.Modern, Safe: "h", Run: func(c *tool.Call) {
		p := newProject(c)
		p.stage, p.envFiles = "", append(c.Values("env-file"), ".env")
		p.withURL(c.Value("variable")).tasks(task{"drop", drops})
	}},
	{Names: "goose", Options: "dir= table= env-file|env=", Style: tool.OneDash, Safe: "h", Run: goose},
	{Names: "migrate", Options: "url|database= path= source=", Style: tool.OneDash, Safe: "h", Run: func(c *tool.Call) {
		if c.Has("url") && len(c.Operands) == 1 {
			newProject(c).tasks(task{"drop|down", wipes})
		}
	}},
	{Names: "diesel sqlx cargo-sqlx sea-orm-cli", Options: "D|u|url|database-url= source= migration-dir=", Style: tool.Exact, Safe: "h", Run: func(c *tool.Call) {
		newProject(c).tasks(task{"database|db drop", drops}, task{"database|db reset", wipes}, task{"migrate fresh|refresh|reset", wipes})
		if c.Has("a all") {
			newProject(c).tasks(task{"migration revert|redo", wipes})
		}
	}},
	{Names: "console doctrine", Options: "e|env= c|connection= em=", Style: tool.Exact, Safe: "h dump-sql dry-run", Run: doctrine},
	{Names: "cargo symfony", Style: tool.Raw, Run: func(c *tool.Call) {
		if c.Verb("sqlx|console") {
			c.Exec(c.Operands...)
		}
	}},
	{Names: "dotnet dotnet-ef", Style: tool.Raw, Run: entityFramework},
}

func rails(c *tool.Call) {
	c.Invocation = c.Child(c.Argv...)
	for _, operand := range c.Operands {
		if name, value, ok := strings.Cut(operand, "="); ok {
			c.Env = c.Env.With(name, value)
		}
	}
	load := func() *project {
		p := newProject(c, "RAILS_ENV", "RACK_ENV").withLayers("development")
		p.stagesFile = "config/database.yml"
		return p
	}
	switch c.Operand(0) {
	case "runner", "r":
		load().script().run(c.Operand(1) + "\n" + c.Content(c.Operand(1)).Text())
		return
	case "console", "c":
		if !c.Stdin.Inherited && !c.Has("s sandbox") {
			load().script().run(c.Stdin.Text())
		}
		return
	case "dbconsole", "db":
		load().sql().runStdin()
		return
	}
	for _, name := range c.Operands {
		// A task may end in the name of one database, or in :all.
		is := func(task string) bool { return strings.HasPrefix(name+":", "db:"+task+":") }
		switch {
		case is("drop"):
			load().suffers(drops, name)
		case is("truncate_all") || is("seed:replant"):
			load().suffers(truncates, name)
		case is("reset") || is("purge") || is("migrate:reset") || is("schema:load") || is("structure:load") || is("setup"),
			name == "db:migrate" && c.Env.Get("VERSION") == "0":
			load().suffers(wipes, name)
		}
	}
}

func artisan(c *tool.Call) {
	p := newProject(c, "APP_ENV")
	if own := ".env." + p.stage; p.stage != "" && c.Stat(own) == tool.Regular {
		p.envFiles = []string{own}
	}
	p.tasks(task{"migrate:fresh|migrate:refresh|migrate:reset|db:wipe", wipes})
	switch {
	case c.Verb("tinker") && c.Has("execute"):
		p.script().run(c.Value("execute"))
	case c.Verb("db"):
		p.sql().runStdin()
	}
}

func prisma(c *tool.Call) {
	if !c.Verb("migrate|db") {
		return
	}
	p := node(c)
	schema := cmp.Or(c.Value("schema"), "prisma/schema.prisma")
	p.envFiles = append(p.envFiles, path.Dir(schema)+"/.env")
	if variable, ok := strings.CutPrefix(setting(c, schema, "url"), `env("`); ok {
		p.withURL(strings.TrimSuffix(variable, `")`))
	} else {
		p.settingsFile, p.settingsKey = schema, "url"
	}
	p.tasks(task{"migrate reset", wipes})
	switch {
	case c.Has("force-reset"):
		p.tasks(task{"db push", wipes})
	case c.Has("accept-data-loss"):
		p.tasks(task{"db push", drops})
	case c.Verb("db execute"):
		p.sql().runOptions("", "file")
	}
}

func django(c *tool.Call) {
	p := newProject(c, "DJANGO_SETTINGS_MODULE", "DJANGO_ENV")
	p.tasks(task{"flush", truncates}, task{"reset_db|reset_schema", wipes}, task{"migrate * zero", drops})
	switch {
	case c.Verb("dbshell") && len(c.Operands) > 1:
		p.sql().run(c.Operand(-1))
	case c.Verb("dbshell"):
		p.sql().runStdin()
	case c.Verb("shell|shell_plus") && c.Has("c"):
		p.script().run(c.Value("c"))
	case c.Verb("shell|shell_plus") && !c.Stdin.Inherited:
		p.script().run(c.Stdin.Text())
	}
}

// goose takes its driver and connection string before the verb, or from the environment.
func goose(c *tool.Call) {
	p := newProject(c).withURL("GOOSE_DBSTRING")
	p.stage, p.envFiles = "", append(c.Values("env-file"), ".env")
	if len(c.Operands) >= 3 {
		c.Options = append(c.Options, tool.Option{Spellings: "url", Value: c.Operand(1)})
		c.Operands = c.From(2)
	}
	p.tasks(task{"reset", wipes}, task{"down-to 0", wipes})
}

// doctrine is Symfony's console, which takes any unambiguous start of each part of a name.
func doctrine(c *tool.Call) {
	given := strings.Split(c.Operand(0), ":")
	is := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.EqualFunc(strings.Split(name, ":"), given, strings.HasPrefix)
		})
	}
	load := func() *project { return newProject(c, "APP_ENV").withLayers("dev") }
	switch {
	case is("doctrine:database:drop", "doctrine:schema:drop", "orm:schema-tool:drop") && c.Has("f force"):
		load().suffers(drops, c.Operand(0))
	case is("doctrine:fixtures:load") && !c.Has("append"), is("doctrine:migrations:migrate") && c.Operand(1) == "first":
		load().suffers(wipes, c.Operand(0))
	case is("doctrine:query:sql", "dbal:run-sql"):
		load().sql().run(c.Operand(1))
	}
}

func entityFramework(c *tool.Call) {
	if c.Name == "dotnet" && !c.Verb("ef|dotnet-ef") {
		return
	}
	// The options after -- are the application's, and choose its environment.
	args := slices.DeleteFunc(slices.Clone(c.Operands), func(arg string) bool { return tool.In(arg, "-- ef dotnet-ef") })
	c.Args = tool.Parse("url|connection= env|environment= p|project= s|startup-project= c|context= h|help", tool.Exact, args)
	if !c.Has("help dry-run") {
		newProject(c, "ASPNETCORE_ENVIRONMENT", "DOTNET_ENVIRONMENT").tasks(task{"database drop", drops}, task{"database update 0", wipes})
	}
}
