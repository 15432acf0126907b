package database

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	postgresOptions = "h|host= p|port= U|username|user= d|dbname= W|password ?|help V|version "
	mysqlOptions    = `h|host= P|port= u|user= D|database= p|password=? S|socket= protocol= defaults-file|defaults-extra-file= login-path=
		default-character-set= ssl ssl-ca= ssl-cert= ssl-key= ssl-mode= connect-timeout=
		ssl-capath= ssl-cipher= ssl-crl= ssl-crlpath= default-auth= plugin-dir= character-sets-dir= max-allowed-packet|max_allowed_packet= net-buffer-length=
		?|I|help V|version `
)

// sqlTools are the clients of SQL servers.
var sqlTools = []tool.Tool{
	{Names: "psql pgcli usql", Options: postgresOptions + `c|command= f|file= v|set|variable= o|output= L|log-file= F|field-separator=
		R|record-separator= P|pset= T|table-attr= l|list D|dsn=`, Safe: "l V", Run: psql},
	{Names: "dropdb", Options: postgresOptions + "maintenance-db=", Run: func(c *tool.Call) {
		t := postgresTarget(c, c.Value("maintenance-db"))
		t.suffers(c, damage{kind: drops, what: "DROP DATABASE " + c.Operand(0), databases: c.Operands})
	}},
	{Names: "pg_dropcluster", Run: func(c *tool.Call) {
		new(target).suffers(c, damage{kind: wipes, what: "pg_dropcluster", databases: c.From(1)})
	}},
	{Names: "pg_restore", Options: postgresOptions + "c|clean f|file= F|format= j|jobs= n|schema= N= t|table= L|use-list= l|list S= I= P= T= role=",
		Safe: "l", Run: func(c *tool.Call) {
			if !c.Has("d") {
				printDump(c, c.Has("c"))
			} else if t := postgresTarget(c, c.Value("d")); c.Has("c") {
				t.suffers(c, damage{kind: drops, what: "pg_restore --clean, which drops each table first,"})
			}
		}},
	{Names: "pg_dump pg_dumpall", Options: postgresOptions + "c|clean f|file= F|format= j|jobs= n|schema= N= t|table= T= E= S= Z=", Run: func(c *tool.Call) {
		printDump(c, c.Has("c"))
	}},
	{Names: "mysqldump mariadb-dump", Options: mysqlOptions + "t|no-create-info r|file|result-file= w|where= T|tab= ignore-table=", Run: func(c *tool.Call) {
		printDump(c, !c.Has("t compact skip-opt skip-add-drop-table"))
	}},
	{Names: "mysql mariadb mycli mysqlsh", Options: mysqlOptions + "e|execute= init-command= file= uri= tee= prompt= delimiter=", Safe: "V", Run: func(c *tool.Call) {
		s := newSession(c, mysqlTarget(c, cmp.Or(c.Value("D uri"), c.Operand(0))), mysql)
		s.run(c.Value("init-command"))
		s.runOptions("e", "file")
	}},
	{Names: "mysqladmin mariadb-admin", Options: mysqlOptions + "i|sleep= c|count=", Run: func(c *tool.Call) {
		for i, operand := range c.Operands {
			if strings.EqualFold(operand, "drop") {
				t := mysqlTarget(c, "")
				t.suffers(c, damage{kind: drops, what: "DROP DATABASE " + c.Operand(i+1), databases: []string{c.Operand(i + 1)}})
			}
		}
	}},
	{Names: "mysqlimport mariadb-import", Options: mysqlOptions + "d|delete c|columns=", Run: func(c *tool.Call) {
		if t := mysqlTarget(c, c.Operand(0)); c.Has("d") {
			t.suffers(c, damage{kind: truncates, what: "an import that empties the table first"})
		}
	}},
	{Names: "sqlite# litecli duckdb", Style: tool.OneDash, Options: "cmd= c|e= init= separator= newline= nullvalue= vfs=", Safe: "readonly", Run: func(c *tool.Call) {
		s := newSession(c, target{database: path.Base(c.Operand(0))}, standard)
		for _, text := range append(c.Values("cmd c"), c.From(1)...) {
			s.run(text)
		}
		if len(c.Operands) < 2 && !c.Has("c") {
			s.runStdin()
		}
	}},
	{Names: "sqlcmd", Options: "S|server= d|database-name= Q|q|query= i|input-file= U= P= o= v=", Run: func(c *tool.Call) {
		host, _, _ := strings.Cut(cmp.Or(c.Value("S"), c.Env.Get("SQLCMDSERVER")), ",")
		newSession(c, target{host: host, database: c.Value("d")}, standard).runOptions("Q", "i")
	}},
	{Names: "clickhouse-client", Options: "h|host= d|database= q|query= queries-file= u|user= port= password=", Run: func(c *tool.Call) {
		newSession(c, target{host: c.Value("h"), database: c.Value("d")}, mysql).runOptions("q", "queries-file")
	}},
	{Names: "cockroach", Options: "h|host= p|port= u|user= d|database= url= e|execute= f|file= certs-dir=", Style: tool.Modern, Run: func(c *tool.Call) {
		if c.Verb("sql") {
			t := target{host: cmp.Or(c.Value("host"), c.Env.Get("COCKROACH_HOST")), database: c.Value("d")}
			t.address(cmp.Or(c.Value("url"), c.Env.Get("COCKROACH_URL")))
			newSession(c, t, postgres).runOptions("e", "f")
		}
	}},
	{Names: "cqlsh", Options: "e|execute= f|file= k|keyspace= u|username= p|password=", Run: func(c *tool.Call) {
		newSession(c, target{host: cmp.Or(c.Operand(0), c.Env.Get("CQLSH_HOST")), database: c.Value("k")}, standard).runOptions("e", "f")
	}},
}

// runOptions judges the statements and files that options give, in order, or else stdin.
func (s *session) runOptions(statement, file string) {
	for _, option := range s.call.Options {
		switch {
		case option.Is(statement):
			s.run(option.Value)
		case option.Is(file) && option.Value == "-":
			s.runStdin()
		case option.Is(file):
			s.runFile(option.Value)
		}
	}
	if !s.call.Has(statement + " " + file) {
		s.runStdin()
	}
}

func psql(c *tool.Call) {
	t := postgresTarget(c, cmp.Or(c.Value("d"), c.Operand(0)))
	if alias, ok := c.Lookup("dsn"); ok {
		t.settings("service=" + alias)
	}
	newSession(c, t, postgres).runOptions("c", "f")
}

func postgresTarget(c *tool.Call, address string) target {
	c.ActsAs(cmp.Or(c.Value("user"), c.Env.Get("PGUSER")))
	t := target{host: cmp.Or(c.Value("h"), c.Env.Get("PGHOST", "PGHOSTADDR")), database: c.Env.Get("PGDATABASE")}
	// An unknown word could be a URL, unless its variable says that it is a name.
	if word.Opaque(address) && slices.ContainsFunc(c.Sources, func(source shell.Source) bool {
		return tool.In(strings.ToUpper(source.Variable), "DB_NAME DBNAME DATABASE_NAME DB_DATABASE POSTGRES_DB PGDATABASE")
	}) {
		address = ""
	}
	if service := c.Env.Get("PGSERVICE"); service != "" {
		t.settings("service=" + service)
	}
	t.address(address)
	// So far the only labels are services.
	for _, service := range t.labels {
		file := cmp.Or(c.Env.Get("PGSERVICEFILE"), c.Home()+"/.pg_service.conf")
		t.database = cmp.Or(t.database, setting(c, file, "dbname", service))
		if t.host == word.Unknown {
			t.host = cmp.Or(setting(c, file, "host", service), t.host)
		}
	}
	return t
}

func mysqlTarget(c *tool.Call, address string) target {
	c.ActsAs(c.Value("user"))
	var t target
	if !c.Has("no-defaults") {
		file := c.ExpandHome(cmp.Or(c.Value("defaults-file"), "~/.my.cnf"))
		t.host, t.database = setting(c, file, "host", "client", "mysql"), setting(c, file, "database", "client", "mysql")
	}
	if profile, ok := c.Lookup("login-path defaults-file"); ok && t.host == "" && !c.Has("h") {
		t.label(path.Base(profile))
		if c.Has("login-path") { // its file is encrypted
			t.host = word.Unknown
		}
	}
	t.host = cmp.Or(c.Value("h"), t.host, c.Env.Get("MYSQL_HOST"))
	if strings.Contains(address, "://") {
		t.address(address)
	} else {
		t.database = cmp.Or(address, t.database)
	}
	return t
}

// printDump stands in for a dump, which matters when it is piped into a client and starts by dropping.
func printDump(c *tool.Call, dropsFirst bool) {
	if file := c.Value("file"); file != "" && file != "-" {
		c.Touch(tool.Write, file)
	} else if dropsFirst {
		c.Print("DROP TABLE " + word.Unknown + ";\n" + word.Unknown)
	}
}
