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
	// stagesFile holds each stage's host and database, as Rails's database.yml does.
	stagesFile string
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
	url := cmp.Or(c.Value("url"), p.variable(p.urlVariables...))
	if p.settingsFile != "" && !c.Has("url") && (url == "" || c.Has("config")) {
		url = cmp.Or(setting(c, p.settingsFile, p.settingsKey), url)
	}
	stage := cmp.Or(p.stage, p.variable(p.stageNames...))
	if p.stagesFile != "" {
		own := p.stageSettings(cmp.Or(stage, "development"))
		url = cmp.Or(own["url"], url)
		t.host, t.database = cmp.Or(own["host"], t.host), cmp.Or(own["database"], t.database)
		if own["host"] == "" && own["database"] != "" {
			t.host = cmp.Or(t.host, "localhost")
		}
	}
	// In a development container these name the service next door.
	if tool.In(t.host, "db database mysql mariadb postgres pgsql") {
		t.host = "localhost"
	}
	t.address(url)
	t.label(stage, c.Value("database"), path.Base(c.Value("config")))
	// A shared stage keeps its server's name in settings that are not read here.
	if url == "" && t.host == "" && (word.HasHole(stage) || tool.HasWord(stage, "staging stage stg qa uat preprod demo")) {
		t.host = word.Unknown
	}
	return t
}

// stageSettings returns the values in one stage's section of the stages file, with those that it merges in.
func (p *project) stageSettings(stage string) map[string]string {
	text := strings.TrimPrefix(p.call.Content(p.stagesFile).Text(), "\uFEFF")
	p.call.World().Spend(len(text) / 8)
	sections, current := map[string]map[string]string{}, map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, ":")
		value, _, _ = strings.Cut(value, " #")
		switch value = strings.TrimSpace(value); {
		case isNameStart(line[0]):
			current = map[string]string{}
			sections[key], sections[strings.Replace(value, "&", "*", 1)] = current, current
		case strings.TrimSpace(key) == "<<":
			for name, merged := range sections[value] {
				current[name] = cmp.Or(current[name], merged)
			}
		case tool.In(strings.TrimSpace(key), "host database url"):
			current[strings.TrimSpace(key)] = p.embedded(strings.Trim(value, `"'`))
		}
	}
	return sections[stage]
}

func isNameStart(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

// embedded works out a value such as <%= ENV.fetch("DB_HOST") { "localhost" } %>: the variable, or else the fallback.
func (p *project) embedded(value string) string {
	before, code, ok := strings.Cut(value, "<%")
	if !ok {
		return value
	}
	code, after, _ := strings.Cut(code, "%>")
	parts := append(strings.Split(strings.ReplaceAll(code, "'", `"`), `"`), "", "", "")
	if !strings.Contains(parts[0], "ENV") {
		return before + word.Unknown + after
	}
	return before + cmp.Or(p.variable(parts[1]), parts[3]) + after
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
