package database

import (
	"cmp"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const mongoOptions = "h|host= port= u|username= p|password= authenticationDatabase= authenticationMechanism= tlsCAFile= tlsCertificateKeyFile= " +
	"tlsCertificateKeyFilePassword= tlsCRLFile= sslCAFile= sslPEMKeyFile= sslPEMKeyPassword= awsIamSessionToken= gssapiServiceName= locale= "

// storeTools are the clients of MongoDB and Redis.
var storeTools = []tool.Tool{
	{Names: "mongosh mongo", Options: mongoOptions + "eval= f|file= apiVersion=", Style: tool.Exact, Run: mongosh},
	{Names: "mongorestore mongoimport", Options: mongoOptions + "uri= d|db= c|collection= nsInclude= nsFrom= nsTo= dir= file= mode= archive=?",
		Style: tool.Exact, Safe: "dryRun", Run: func(c *tool.Call) {
			t := target{host: mongoHost(c), database: cmp.Or(c.Value("d"), c.Value("nsTo"), c.Value("nsInclude"))}
			for _, address := range append(c.Values("uri"), c.Operands...) {
				if strings.HasPrefix(address, "mongodb") || word.Opaque(address) && (c.Has("uri") || len(c.Operands) > 1) {
					t.address(address)
				}
			}
			if c.Has("drop") {
				t.suffers(c, damage{kind: drops, what: c.Name + " --drop"})
			} else if c.Value("mode") == "delete" {
				t.suffers(c, damage{kind: deletes, what: c.Name + " --mode delete", bounded: true})
			}
		}},
	{Names: "redis-cli valkey-cli keydb-cli iredis", Style: tool.InOrder | tool.Exact, Options: `h= p= s= a|pass= u|url= n= r= i= d= D= t= X= user=
		sni= cacert= cacertdir= cert= key= eval= pattern= count= rdb= cluster= pipe-timeout= show-pushes=
		tls-ciphers= tls-ciphersuites= quoted-pattern= memkeys-samples=`,
		Safe: "scan bigkeys memkeys hotkeys stat latency rdb", Run: redis},
}

// mongoHost leaves out the name of a replica set.
func mongoHost(c *tool.Call) string {
	c.ActsAs(c.Value("username"))
	host := c.Value("host")
	return host[strings.LastIndexByte(host, '/')+1:]
}

func mongosh(c *tool.Call) {
	s := &script{call: c, target: target{host: mongoHost(c)}}
	files := c.Values("f")
	for _, operand := range c.Operands {
		switch {
		case strings.HasSuffix(operand, ".js") || strings.HasSuffix(operand, ".mongodb"):
			files = append(files, operand)
		case !strings.Contains(operand, "://") && strings.ContainsAny(operand, "/:."):
			s.address("mongodb://" + operand)
		default:
			s.address(operand)
		}
	}
	for _, code := range c.Values("eval") {
		s.run(code)
	}
	for _, file := range files {
		s.run(c.Content(file).Text())
	}
	if len(files) == 0 && !c.Has("eval") || c.Has("shell") {
		c.Interpret(tool.Lines, s.run)
	}
}

// script follows code that works on a database through method calls: MongoDB's shell, or a framework's console.
type script struct {
	call *tool.Call
	target
	loads int
	// models says that a bare delete() is a model's, where in MongoDB's shell it is a Map's.
	models bool
}

func (s *script) run(code string) {
	s.call.World().Spend(1 + len(code)/bytesPerWork)
	l := lexer{dialect: javascript, text: word.Plain(code)}
	var twoBack, oneBack token
	commands := false // a runCommand or bulkWrite names its operations as keys
	for t, ok := l.next(); ok; t, ok = l.next() {
		called := twoBack.text
		switch {
		case t == token{bare, "use"} && !strings.HasPrefix(l.text, "(") && oneBack.text != ".":
			s.database = l.argument()
		case t.kind == literal && oneBack.text == "(" && tool.In(called, "use getSiblingDB getDB"):
			s.database = t.text
		case t.kind == literal && oneBack.text == "(" && tool.In(called, "connect Mongo"):
			s.address("mongodb://" + strings.TrimPrefix(strings.TrimPrefix(t.text, "mongodb://"), "mongodb+srv://"))
		case t.kind == literal && oneBack.text == "(" && called == "load" && s.loads < maxNesting:
			s.loads++
			s.run(s.call.Content(t.text).Text())
			s.loads--
		case t.kind == literal && oneBack.text == "(" && tool.In(called, "execute statement unprepared"):
			newSession(s.call, s.target, postgres).run(t.text)
		case tool.In(t.text, "runCommand adminCommand bulkWrite"):
			commands = true
		case t.text == "delete" && !commands && !s.models:
		case t.kind == bare && tool.In(oneBack.text, ". > :") && (strings.HasPrefix(strings.TrimLeft(l.text, " "), "(") || strings.Contains(t.text, "_")),
			t.kind == literal && oneBack.text == "[" && strings.HasPrefix(l.text, "]("),
			commands && oneBack.text == "{" && strings.HasPrefix(strings.TrimLeft(l.text, " "), ":"):
			s.method(t.text, l.text)
		}
		twoBack, oneBack = oneBack, t
	}
}

// method judges a call, given the text that follows its name.
func (s *script) method(name, after string) {
	d := damage{what: name + "()"}
	switch name {
	case "dropDatabase", "drop", "dropIndex", "dropIndexes", "dropIfExists", "dropAllTables", "drop_table":
		d.kind = drops
	case "truncate":
		d.kind = truncates
	case "deleteMany", "remove", "delete_all", "destroy_all":
		filter := strings.ReplaceAll(after[:min(len(after), maxTag)], " ", "")
		d.kind, d.bounded = deletes, strings.HasPrefix(filter, "({") && !strings.HasPrefix(filter, "({}")
	case "deleteOne", "findOneAndDelete", "delete":
		d.kind, d.bounded = deletes, true
	default:
		return
	}
	s.suffers(s.call, d)
}

func redis(c *tool.Call) {
	t := target{host: c.Value("h")}
	t.address(c.Value("u"))
	words := c.Operands
	switch {
	case c.Value("cluster") == "call":
		t.host, words = c.Operand(0), c.From(1)
	case c.Has("cluster"):
		return
	case c.Has("eval"):
		words = []string{"eval", c.Content(c.Value("eval")).Text()}
	}
	if len(words) > 0 {
		redisCommand(c, &t, words)
		return
	}
	c.Interpret(tool.Lines, func(text string) {
		c.World().Spend(len(text) / bytesPerWork)
		for line := range strings.Lines(text) {
			// A number before a command repeats it.
			if words := strings.Fields(strings.TrimLeft(line, "0123456789 ")); len(words) > 0 {
				redisCommand(c, &t, words)
			}
		}
	})
}

func redisCommand(c *tool.Call, t *target, words []string) {
	switch name := strings.ToUpper(strings.Trim(words[0], `"'`)); name {
	case "FLUSHALL", "FLUSHDB":
		t.suffers(c, damage{kind: wipes, what: name})
	case "FT.DROPINDEX", "GRAPH.DELETE":
		t.suffers(c, damage{kind: drops, what: name})
	case "DEL", "UNLINK", "GETDEL", "HDEL", "SREM", "LREM", "ZREM", "ZREMRANGEBYSCORE", "ZREMRANGEBYRANK", "ZREMRANGEBYLEX", "XDEL", "JSON.DEL":
		t.suffers(c, damage{kind: deletes, what: name, bounded: true})
	case "CONNECT":
		if len(words) > 1 {
			t.host = words[1]
		}
	case "EVAL":
		for _, call := range strings.Split(strings.Join(words[1:], " "), "call(")[1:] {
			if end := strings.IndexAny(call, ",)"); end > 0 {
				redisCommand(c, t, []string{strings.Trim(call[:end], ` \"'`)})
			}
		}
	}
}
