package database

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// project is an application, whose settings say which database its tasks reach.
type project struct {
	call *tool.Call
	// stage is its environment, such as development.
	stage        string
	stageNames   []string // the variables that name the stage
	envFiles     []string // the first that sets a variable wins
	urlVariables []string
	// settingsFile holds the URL under settingsKey, if nothing else gives one.
	settingsFile, settingsKey string
}

func newProject(c *tool.Call, stageNames ...string) *project {
	return &project{
		call: c, stage: cmp.Or(c.Value("env"), c.Env.Get(stageNames...)), stageNames: stageNames,
		envFiles: []string{".env"}, urlVariables: []string{"DATABASE_URL", "DB_URL", "SQLALCHEMY_DATABASE_URI"},
	}
}

func node(c *tool.Call) *project { return newProject(c, "NODE_ENV") }

func (p *project) withURL(variable string) *project {
	if variable != "" {
		p.urlVariables = []string{variable}
	}
	return p
}

func (p *project) withSettings(file, key string) *project {
	p.settingsFile, p.settingsKey = cmp.Or(p.call.Value("config"), file), key
	return p
}

// withLayers adds the env files of the stage, in the order that Rails and Symfony load them.
func (p *project) withLayers(usual string) *project {
	if !isTest(p.stage) {
		p.envFiles = []string{".env.local", ".env"}
	}
	own := ".env." + cmp.Or(p.stage, p.variable(p.stageNames...), usual)
	p.envFiles = slices.Insert(p.envFiles, len(p.envFiles)-1, own)
	p.envFiles = slices.Insert(p.envFiles, 0, own+".local")
	return p
}

// variable returns a value from the real environment, or else from the env files.
func (p *project) variable(names ...string) string {
	lookup := func(names ...string) string {
		value := p.call.Env.Get(names...)
		for _, file := range p.envFiles {
			for _, name := range names {
				value = cmp.Or(value, setting(p.call, file, name))
			}
		}
		return value
	}
	return os.Expand(lookup(names...), func(name string) string {
		p.call.World().Spend(len(p.envFiles))
		return cmp.Or(lookup(name), word.Unknown)
	})
}

func (p *project) target() target {
	c := p.call
	t := target{host: cmp.Or(c.Value("host"), p.variable("DB_HOST", "DATABASE_HOST")), database: p.variable("DB_DATABASE", "DB_NAME", "DATABASE_NAME")}
	// In a development container these name the service next door.
	if tool.In(t.host, "db database mysql mariadb postgres pgsql") {
		t.host = "localhost"
	}
	url := cmp.Or(c.Value("url"), p.variable(p.urlVariables...))
	if p.settingsFile != "" && !c.Has("url") && (url == "" || c.Has("config")) {
		url = cmp.Or(setting(c, p.settingsFile, p.settingsKey), url)
	}
	t.address(url)
	stage := cmp.Or(p.stage, p.variable(p.stageNames...))
	t.label(stage, c.Value("database"), path.Base(c.Value("config")))
	// A shared stage keeps its server's name in settings that are not read here.
	if url == "" && t.host == "" && (word.HasHole(stage) || hasWord(stage, "staging stage stg qa uat preprod demo")) {
		t.host = word.Unknown
	}
	return t
}

func (p *project) suffers(k kind, what string) {
	t := p.target()
	t.suffers(p.call, damage{kind: k, what: what})
}

func (p *project) sql() *session { return newSession(p.call, p.target(), postgres) }

func (p *project) script() *script { return &script{call: p.call, target: p.target(), models: true} }

// task is a verb, in the form of tool.Rule.Verb, and what it does.
type task struct {
	verb string
	does kind
}

func (p *project) tasks(tasks ...task) {
	for _, t := range tasks {
		if p.call.Verb(t.verb) {
			p.suffers(t.does, p.call.Name+" "+strings.Join(p.call.Operands, " "))
		}
	}
}
