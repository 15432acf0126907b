package database

import (
	"cmp"
	"path"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// maxNesting bounds files that include files, and SQL inside strings inside SQL.
const maxNesting = 8

// session is a SQL client at work: where it is connected, and how far it has read.
type session struct {
	call *tool.Call
	target
	lexer
	statement statement

	delimiter string // MySQL's stand-in for the semicolon
	inRows    bool   // between COPY FROM stdin and \.
	folder    string // of the file being read
	nesting   int
	refused   bool // production has been hit
}

func newSession(c *tool.Call, t target, d dialect) *session {
	return &session{call: c, target: t, lexer: lexer{dialect: d}}
}

// run judges a whole text, whose last statement needs no semicolon.
func (s *session) run(text string) {
	if s.nesting >= maxNesting {
		return
	}
	inner := newSession(s.call, s.target, s.dialect)
	inner.folder, inner.nesting = s.folder, s.nesting+1
	inner.feed(text)
	inner.end()
	s.target, s.refused = inner.target, s.refused || inner.refused
}

func (s *session) runFile(name string) {
	outer := s.folder
	s.folder = path.Dir(name)
	s.run(s.call.Content(s.call.ExpandHome(name)).Text())
	s.folder = outer
}

// runStdin judges what is piped in, or each line as it is typed.
func (s *session) runStdin() {
	if !s.call.Stdin.Inherited {
		s.run(s.call.Stdin.Text())
		return
	}
	s.call.Interpret(tool.SQL, func(text string) {
		if text == tool.Interrupt {
			s.lexer, s.statement, s.inRows = lexer{dialect: s.dialect}, statement{}, false
			return
		}
		before := *s
		s.feed(text)
		// The input may end here, which would run the statement. A WHERE may still come.
		if d, ok := s.statement.damage(); ok {
			d.bounded = d.kind == deletes
			s.report(d)
		}
		// A blocked line never reaches the client, so it must leave no trace here either.
		if s.refused {
			*s = before
		}
	})
}

func (s *session) report(d damage) { s.refused = s.suffers(s.call, d) || s.refused }

func (s *session) end() {
	if d, ok := s.statement.damage(); ok {
		s.report(d)
	}
	// A query may print statements, for another client to run.
	for _, text := range s.statement.strings {
		if verb, _, _ := strings.Cut(text, " "); s.statement.first == "SELECT" && tool.In(strings.ToUpper(verb), "DROP TRUNCATE DELETE") {
			s.call.Print(text + word.Unknown + ";\n")
		}
	}
	s.inRows, s.statement = s.statement.copies, statement{}
}

func (s *session) feed(text string) {
	s.call.World().Spend(1 + len(text)/bytesPerWork)
	s.text = strings.TrimPrefix(word.Plain(text), "\uFEFF")
	for {
		for s.inRows && s.text != "" {
			s.inRows = s.line() != `\.`
		}
		t, ok := s.next()
		switch {
		case !ok:
			return
		case t.kind == symbol && s.delimiter != "" && t.text == s.delimiter[:1] && s.take(s.delimiter[1:]):
			s.end()
		case t == token{symbol, ";"}:
			// With another delimiter, semicolons belong to the body of the routine being defined.
			if s.delimiter == "" || !s.statement.inert {
				s.end()
			}
		case t == token{symbol, `\`}:
			s.backslash()
		case t.kind == bare && s.dialect == standard && strings.EqualFold(t.text, "go"):
			s.end()
		case s.statement.first == "" && s.clientCommand(t):
		default:
			if d, ended := s.statement.add(t); ended {
				s.report(d)
			}
			if t.kind == literal && s.statement.dynamic {
				s.run(t.text)
			}
		}
	}
}

// clientCommand carries out a command that the client, not the server, would read.
func (s *session) clientCommand(t token) bool {
	name := strings.ToLower(t.text)
	if t.kind != bare && name != "." || s.dialect == postgres {
		return false
	}
	if name == "." { // SQLite
		name, argument, _ := strings.Cut(s.line(), " ")
		if tool.In(name, "shell system") {
			s.shell(argument)
		} else if name == "read" {
			s.runFile(strings.Trim(argument, ` '"`))
		}
		return true
	}
	switch name {
	case "use":
		s.database = s.argument()
	case "connect":
		database, host, _ := strings.Cut(s.argument(), " ")
		s.database, s.host = cmp.Or(database, s.database), cmp.Or(host, s.host)
	case "source":
		s.runFile(s.argument())
	case "system":
		s.shell(s.line())
	case "delimiter":
		if s.delimiter = s.line(); s.delimiter == ";" || len(s.delimiter) > maxTag {
			s.delimiter = ""
		}
	default:
		return false
	}
	return true
}

// backslash carries out a command of psql or mysql that starts with one.
func (s *session) backslash() {
	if s.take("!") {
		s.shell(s.line())
		return
	}
	if s.dialect != postgres {
		switch {
		case s.take("."):
			s.runFile(s.argument())
		case s.take("u"):
			s.database = s.argument()
		case s.take("g") || s.take("G"):
			s.end()
		case s.take("c"):
			s.statement = statement{}
		}
		return
	}
	if s.take(";") {
		s.end()
		return
	}
	// The arguments reach to the end of the line or the next backslash, and two of those lead back to SQL.
	line := strings.TrimRight(s.until("\\\n"), "; \t\r")
	s.take(`\\`)
	name, argument, _ := strings.Cut(line, " ")
	switch argument = strings.Trim(argument, ` '"`); name {
	case "c", "connect":
		s.connect(argument)
	case "i", "include":
		s.runFile(argument)
	case "ir", "include_relative":
		s.runFile(s.call.Resolve(shell.Join(cmp.Or(s.folder, "."), argument)))
	case "copy":
		s.inRows = strings.Contains(strings.ToLower(argument), "from stdin")
	case "r", "reset", "gdesc":
		s.statement = statement{}
	case "gexec":
		for _, text := range s.statement.strings {
			s.run(text)
		}
		s.end()
	case "g", "gx", "gset", "watch":
		s.end()
	}
}

// connect follows psql's \c, which takes a connection string or a database, user and host.
func (s *session) connect(argument string) {
	if strings.Contains(argument, "=") {
		s.address(argument)
		return
	}
	for i, field := range strings.Fields(argument) {
		if field = strings.Trim(field, `'"`); field != "-" && i == 0 {
			s.address(field)
		} else if field != "-" && i == 2 {
			s.host = field
		}
	}
}

func (s *session) shell(text string) {
	child := s.call.Sh(text)
	child.Stdin = shell.Text(word.Unknown)
	s.call.Run(child)
}
