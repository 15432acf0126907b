package database

import (
	"strings"

	"wardsh/internal/classify/tool"
)

// maxKept bounds the tokens and strings that are remembered of one statement.
const maxKept = 48

// maxQuoted is how many words of a statement a refusal quotes.
const maxQuoted = 8

// statement follows one SQL statement token by token, so that its length does not matter.
type statement struct {
	first, previous string // in upper case
	// inert says that the statement only defines, grants or explains what it mentions.
	inert bool
	// dynamic says that the next string is SQL to be run.
	dynamic bool
	// copies says that rows of data follow the statement.
	copies  bool
	strings []string

	verb    kind    // of the destructive command being read
	command []token // its first tokens
	bounded bool
}

// add takes the next token. It returns a command that has just ended, if another starts here.
func (s *statement) add(t token) (ended damage, ok bool) {
	upper := ""
	if t.kind == bare || t.kind == symbol {
		upper = strings.ToUpper(t.text)
	}
	if s.first == "" {
		s.first = upper
		s.inert = tool.In(upper, "CREATE EXPLAIN DESCRIBE DESC COMMENT SHOW HELP VACUUM")
		s.dynamic = upper == "DO"
	}
	switch upper {
	case "GRANT", "REVOKE":
		s.inert = true
	case "ANALYZE", "ANALYSE":
		s.inert = s.inert && s.first != "EXPLAIN"
	case "EXECUTE", "EXEC", "PREPARE", "DBLINK_EXEC":
		s.dynamic = !s.inert
	case "USING", "SELECT", "INSERT", "UPDATE":
		s.dynamic = false
	case "TABLE":
		if s.first == "CREATE" && s.previous == "REPLACE" {
			s.verb, s.command = drops, []token{{bare, "CREATE OR REPLACE"}}
		}
	case "STDIN":
		s.copies = s.first == "COPY"
	case "WHERE", "LIMIT":
		s.bounded = true
	case "DROP", "DELETE", "TRUNCATE":
		if s.startsCommand() {
			ended, ok = s.damage()
			s.verb, s.command, s.bounded = kind(strings.ToLower(upper)), nil, s.first == "MERGE"
		}
	}
	if t.kind == literal && len(s.strings) < maxKept {
		s.strings = append(s.strings, t.text)
	}
	if s.verb != "" && !s.bounded && len(s.command) < maxKept || s.verb != "" && s.command == nil {
		s.command = append(s.command, t)
	}
	if s.previous = upper; upper == "" {
		s.previous = "'"
	}
	return ended, ok
}

// startsCommand tells a command from the same word in ON DELETE CASCADE, a column's name or a list of privileges.
func (s *statement) startsCommand() bool {
	if s.first == "ALTER" {
		return !s.inert && s.previous != "." && s.previous != "ON"
	}
	return !s.inert && (s.previous == "" || tool.In(s.previous, "( ) BEGIN TRAN TRANSACTION THEN ELSE LOOP ANALYZE ANALYSE VERBOSE BATCH") ||
		s.previous == "AS" && s.first == "PREPARE")
}

// damage returns what the destructive command read so far would do.
func (s *statement) damage() (damage, bool) {
	if s.verb == "" {
		return damage{}, false
	}
	object := ""
	if len(s.command) > 1 {
		object = strings.ToUpper(s.command[1].text)
	}
	// TRUNCATE(x, 2) is a function, and the others lose nothing that is stored.
	if len(s.command) > 1 && s.command[1].kind == symbol && object != "$" && object != ":" && object != "%" && object != "[" ||
		s.verb == drops && tool.In(object, "TEMPORARY PREPARE DEFAULT NOT IDENTITY EXPRESSION") {
		return damage{}, false
	}
	d := damage{kind: s.verb, bounded: s.verb == deletes && s.bounded}
	wholeDatabase := tool.In(object, "DATABASE SCHEMA KEYSPACE")
	var words []string
	for i, t := range s.command {
		if t.kind == bare && tool.In(strings.ToUpper(t.text), "USING ON SELECT RETURNING WITH") || t.text == ")" {
			break
		}
		words = append(words, t.text)
		qualifies := i+1 < len(s.command) && s.command[i+1].text == "."
		if t.kind != symbol && (qualifies || wholeDatabase && i > 1) {
			d.databases = append(d.databases, t.text)
		}
	}
	if object != "DATABASE" {
		d.schemas, d.databases = d.databases, nil
	}
	d.what = strings.NewReplacer(" . ", ".", " ,", ",").Replace(strings.Join(words[:min(len(words), maxQuoted)], " "))
	return d, true
}
