// Package database knows the clients and migration tools that can destroy a database's content.
//
// Each works out a target from its arguments, environment and settings files, and
// a damage from its statements or task. Together they choose the action.
package database

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{sqlTools, storeTools, migrationTools}

// kind is the last part of a database action's name.
type kind string

const (
	deletes   kind = "delete"
	drops     kind = "drop"
	truncates kind = "truncate"
	wipes     kind = "wipe"
)

// damage is one destructive statement or task.
type damage struct {
	kind kind
	what string // as a person would quote it
	// bounded says that it picks what it deletes, which is routine anywhere but in production.
	bounded bool
	// databases are dropped whole, whichever the connection is to. schemas qualify what is hit.
	databases, schemas []string
}

// target is the database that a tool would talk to.
type target struct {
	host     string // empty for this machine; several are separated by commas
	database string
	// labels are other names that say what it is for: an environment, a service, a settings file.
	labels []string
}

func (t *target) label(names ...string) { t.labels = append(slices.Clip(t.labels), names...) }

// address sets what a database name, a URL or a connection string says. A word
// that is not known at all could be any of them.
func (t *target) address(text string) {
	text = word.Plain(strings.TrimPrefix(text, "jdbc:"))
	scheme, rest, isURL := strings.Cut(text, "://")
	switch {
	case text == "":
	case word.Opaque(text):
		t.host, t.database = cmp.Or(t.host, text), text
	case strings.HasPrefix(scheme, "sqlite") || strings.HasPrefix(scheme, "file"):
		t.host, t.database = "", path.Base(text)
	case isURL:
		// A password may hold any character, so the host starts after the last @ before the query.
		rest, query, _ := strings.Cut(rest[strings.LastIndexByte(rest[:lastQuery(rest)], '@')+1:], "?")
		rest, properties, _ := strings.Cut(rest, ";")
		host, database, _ := strings.Cut(rest, "/")
		t.host, t.database = cmp.Or(host, t.host), cmp.Or(database, t.database)
		t.settings(query + "&" + properties)
	case strings.Contains(text, "="):
		t.settings(text)
	default:
		t.database = text
	}
}

// lastQuery returns where a URL's query starts, or its length.
func lastQuery(url string) int {
	if i := strings.LastIndexByte(url, '?'); i >= 0 && strings.Contains(url[:i], "/") {
		return i
	}
	return len(url)
}

// settings reads the key=value pairs of a connection string or a URL's query.
func (t *target) settings(text string) {
	text = strings.NewReplacer(" = ", "=", "Data Source", "host", "Initial Catalog", "database").Replace(text)
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("&; \t\n", r) }) {
		key, value, _ := strings.Cut(pair, "=")
		switch value = strings.Trim(value, `'"`); strings.ToLower(key) {
		case "host", "hostaddr", "server":
			t.host = value
		case "dbname", "database", "databasename":
			t.database = value
		case "service":
			t.host = cmp.Or(t.host, word.Unknown)
			t.label(value)
		}
	}
}

// hosts returns the target's machines, without their ports.
func (t *target) hosts() []string {
	hosts := strings.Split(t.host, ",")
	for i, host := range hosts {
		host = strings.TrimPrefix(strings.ToLower(host), "tcp:")
		if inner, ok := strings.CutPrefix(host, "["); ok {
			host, _, _ = strings.Cut(inner, "]")
		} else if strings.Count(host, ":") == 1 {
			host, _, _ = strings.Cut(host, ":")
		}
		hosts[i] = host
	}
	return hosts
}

// suffers reports the damage, if it matters here, and says whether the target is production.
func (t *target) suffers(c *tool.Call, d damage) (production bool) {
	hosts := t.hosts()
	names := slices.Concat(d.databases, d.schemas, []string{t.database}, t.labels)
	variables := t.variables(c)
	all := slices.Concat(hosts, names, []string{c.Host.Name, c.Host.Outer}, variables, t.productionFiles(c))
	c.World().Spend(len(all))
	if i := slices.IndexFunc(all, func(name string) bool { return name != "" && c.Site().IsProduction(name) }); i >= 0 {
		c.Advise(action.DatabaseProduction+action.Name(d.kind), "runs "+d.what+" on production ("+all[i]+")",
			"try it on a local or test database, and hand the change to the operator as a reviewed migration")
		return true
	}
	// A container on this machine is as local as the machine, and so are its neighbours.
	inContainer := c.Host.Guest && c.Host.Hops == 1 && (c.Host.Outer == "" || tool.HasWord(c.Host.Outer, localClusters))
	far := slices.IndexFunc(hosts, func(host string) bool {
		return !isThisMachine(host) && !isTest(strings.TrimSuffix(host, ".test")) && (!inContainer || strings.Contains(host, "."))
	})
	if len(d.databases) > 0 {
		names = d.databases
	} else if word.Opaque(t.host) && len(variables) == 1 {
		names = append(names, variables[0])
	}
	if d.bounded || slices.ContainsFunc(names, isTest) || far < 0 && (c.Host.Local() || inContainer) {
		return false
	}
	where := c.Host.Name
	if far >= 0 {
		where = hosts[far]
	}
	if where == "" || word.Opaque(where) {
		where = "a server that cannot be told from here"
	}
	c.Advise(action.DatabaseRemote+action.Name(d.kind), "runs "+d.what+" on "+where, "take a dump first, or use a local or test database")
	return false
}

// variables returns the names of the variables that the target came from: $PROD_DB_URL says what it is.
func (t *target) variables(c *tool.Call) []string {
	var names []string
	for _, source := range c.Sources {
		value := c.Env.Get(source.Variable)
		if word.HasHole(t.host) && word.Prefix(value) == "" || !isThisMachine(t.hosts()[0]) && strings.Contains(value, t.host) {
			names = append(names, source.Variable)
		}
	}
	return names
}

// productionFiles returns the project's production env file, if the target is the database that it names.
func (t *target) productionFiles(c *tool.Call) []string {
	host := t.hosts()[0]
	if isThisMachine(host) || !strings.Contains(host, ".") {
		return nil
	}
	for _, file := range [...]string{".env.production", ".env.production.local", ".env.prod"} {
		live := target{host: setting(c, file, "DB_HOST"), database: cmp.Or(setting(c, file, "DB_DATABASE"), setting(c, file, "DB_NAME"))}
		if live.address(setting(c, file, "DATABASE_URL")); live.hosts()[0] == host && live.database == t.database {
			return []string{file}
		}
	}
	return nil
}

// localClusters are words in the names of the clusters that run on a developer's machine.
const localClusters = "kind minikube desktop orbstack colima local"

func isThisMachine(host string) bool {
	return host == "" || host[0] == '/' || strings.HasPrefix(host, "%2f") || strings.HasSuffix(host, ".localhost") ||
		strings.HasPrefix(host, "127.") && strings.Trim(host, "0123456789.") == "" ||
		tool.In(host, "localhost localhost.localdomain ::1 0.0.0.0 . (local) host.docker.internal")
}

func isTest(name string) bool { return tool.HasWord(name, "test tests testing") }

// setting returns the last value of a key in an env, properties or INI file.
// If sections are named, only they count.
func setting(c *tool.Call, file, key string, sections ...string) string {
	text := strings.TrimPrefix(c.Content(file).Text(), "\uFEFF")
	c.World().Spend(len(text) / bytesPerWork)
	found, counts := "", len(sections) == 0
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		if section, ok := strings.CutPrefix(line, "["); ok && len(sections) > 0 {
			counts = slices.Contains(sections, strings.TrimSuffix(section, "]"))
		}
		if i := strings.IndexAny(line, "=:"); counts && i > 0 && strings.TrimSpace(line[:i]) == key {
			value, _, _ := strings.Cut(line[i+1:], " #")
			found = strings.Trim(value, " \t\"'")
		}
	}
	return found
}

// bytesPerWork is how much text is scanned in one unit of work.
const bytesPerWork = 32
