package policy

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"wardsh/internal/action"
	"wardsh/internal/plain"
)

// The keys of each table.
const (
	topKeys = "block ask allow production known_daemons token_broker deploy_test shell watch syslog last_reviewed " +
		"identity protect command"
	identityKeys = "name addresses credentials"
	protectKeys  = "action paths reason instead examples counterexamples"
	commandKeys  = "action run reason instead examples counterexamples"
)

// A decoder walks go-toml's syntax tree. Unlike toml.Unmarshal it uses no
// reflection, which every command would pay for, and knows the line of a bad value.
type decoder struct {
	parser unstable.Parser
	file   *File
	err    error // the first fault
	top    table
	open   *table // the one that keys now belong to

	key string // the key being read,
	at  int    // and its offset
}

// A table is the top level, or one [[identity]], [[protect]] or [[command]].
type table struct {
	kind, keys string
	at         int
	seen       []string

	identity                action.Identity
	action, reason, instead string
	words                   []string // paths, or run
	examples, counter       []string
}

// Parse reads the text of the policy file at path. With an error, which is an
// *Error, it still returns all that it could read.
func Parse(path string, layer Layer, text []byte) (*File, error) {
	d := &decoder{file: &File{Path: path, Layer: layer}, top: table{keys: topKeys}}
	d.open = &d.top
	if bytes.IndexByte(text[:min(len(text), 4)], 0) >= 0 {
		return d.file, &Error{path, 1, errors.New("the file is UTF-16 or binary; save it as UTF-8")}
	}
	text = bytes.TrimPrefix(text, []byte(plain.BOM))
	d.parser.Reset(text)
	for d.parser.NextExpression() {
		if node := d.parser.Expression(); node.Kind == unstable.KeyValue {
			d.set(node)
		} else {
			d.header(node)
		}
	}
	if err := d.parser.Error(); err != nil {
		d.at = len(text)
		if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && len(syntax.Highlight) > 0 {
			d.at = cap(text) - cap(syntax.Highlight)
		}
		d.fail("not valid TOML: %s", plain.Line(err.Error()))
	}
	d.closeEntry()
	return d.file, d.err
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		text := bytes.TrimRight(d.parser.Data(), "\r\n")
		line := 1 + bytes.Count(text[:max(0, min(d.at, len(text)))], []byte("\n"))
		d.err = &Error{d.file.Path, line, fmt.Errorf(format, args...)}
	}
}

func (d *decoder) readKey(node *unstable.Node) {
	var parts []string
	for part := node.Key(); part.Next(); {
		parts = append(parts, string(part.Node().Data))
		d.at = int(part.Node().Raw.Offset)
	}
	d.key = plain.Clip(strings.Join(parts, "."), 80)
}

func (d *decoder) header(node *unstable.Node) {
	d.closeEntry()
	d.readKey(node)
	d.openEntry(d.key)
	switch {
	case d.open.keys == "":
		d.fail("unknown table %q; the tables are [[identity]], [[protect]] and [[command]]", d.key)
	case node.Kind != unstable.ArrayTable:
		d.fail("write [[%s]], with double brackets", d.key)
	case slices.Contains(d.top.seen, d.key):
		d.fail("%s is set twice", d.key)
	}
}

func (d *decoder) openEntry(kind string) {
	d.open = &table{kind: kind, at: d.at}
	switch kind {
	case "identity":
		d.open.keys = identityKeys
	case "protect":
		d.open.keys = protectKeys
	case "command":
		d.open.keys = commandKeys
	}
}

func hasKey(keys, key string) bool {
	for known := range strings.SplitSeq(keys, " ") {
		if known == key {
			return true
		}
	}
	return false
}

func (d *decoder) set(node *unstable.Node) {
	d.readKey(node)
	switch t := d.open; {
	case !hasKey(t.keys, d.key) && hasKey(topKeys, d.key):
		d.fail("%s belongs above the first table, not in [[%s]]", d.key, plain.Line(t.kind))
	case !hasKey(t.keys, d.key):
		d.fail("unknown key %q; the keys here are %s", d.key, strings.ReplaceAll(t.keys, " ", ", "))
	case slices.Contains(t.seen, d.key):
		d.fail("%s is set twice", d.key)
	default:
		t.seen = append(t.seen, d.key)
		d.setValue(node.Value())
	}
}

func (d *decoder) setValue(value *unstable.Node) {
	f, t := d.file, d.open
	switch d.key {
	case "block":
		f.Block = d.list(value, CheckRule)
	case "ask":
		f.Ask = d.list(value, CheckRule)
	case "allow":
		f.Allow = d.list(value, CheckRule)
	case "production":
		f.Site.Production = d.list(value, checkGlob)
	case "known_daemons":
		f.Site.KnownDaemons = d.list(value, checkGlob)
	case "token_broker":
		f.Site.TokenBroker = d.text(value, anyText)
	case "deploy_test":
		f.Site.DeployTest = d.text(value, anyText)
	case "shell":
		f.Shell = d.text(value, expandHome)
	case "watch":
		f.Watch = new(d.flag(value))
	case "syslog":
		f.Syslog = d.socket(value)
	case "last_reviewed":
		f.LastReviewed = d.date(value)
	case "identity", "protect", "command":
		d.inlineEntries(d.key, value)
	case "name":
		t.identity.Name = d.text(value, checkName)
	case "addresses":
		t.identity.Addresses = d.list(value, checkName)
	case "credentials":
		t.identity.Credentials = d.list(value, f.checkCredential)
	case "action":
		t.action = d.text(value, checkAction)
	case "paths":
		t.words = d.list(value, f.checkPaths)
	case "run":
		if t.words = d.list(value, checkGlob); len(t.words) > 0 && strings.Contains(t.words[0], " ") && t.words[0][0] != '/' {
			d.fail(`run takes each word as a string of its own, as in ["treasury", "pay"]`)
		}
	case "reason":
		t.reason = d.text(value, anyText)
	case "instead":
		t.instead = d.text(value, anyText)
	case "examples":
		t.examples = d.list(value, anyText)
	case "counterexamples":
		t.counter = d.list(value, anyText)
	}
}

// inlineEntries reads TOML's other spelling of [[kind]]: kind = [{…}, {…}].
func (d *decoder) inlineEntries(kind string, value *unstable.Node) {
	wellFormed := value.Kind == unstable.Array
	for entries := value.Children(); wellFormed && entries.Next(); {
		if wellFormed = entries.Node().Kind == unstable.InlineTable; wellFormed {
			d.openEntry(kind)
			for pairs := entries.Node().Children(); pairs.Next(); {
				d.set(pairs.Node())
			}
			d.closeEntry()
		}
	}
	if !wellFormed {
		d.fail("%s is a table: write [[%s]]", kind, kind)
	}
}

func (d *decoder) closeEntry() {
	t, site := d.open, &d.file.Site
	d.open, d.at = &d.top, t.at
	name := action.Name(t.action)
	var actions []action.Name
	switch {
	case t.kind == "identity" && t.identity.Name != "":
		site.Identities = append(site.Identities, t.identity)
	case t.kind == "identity":
		d.fail("[[identity]] needs a name")
	case t.keys != protectKeys && t.keys != commandKeys:
	case name == "" || len(t.words) == 0:
		d.fail("[[%s]] needs action and %s", t.kind, strings.Fields(t.keys)[1])
	case t.kind == "protect":
		site.Protected = append(site.Protected, action.Protected{Action: name, Paths: t.words, Reason: t.reason, Instead: t.instead})
		actions = protectedActions(name)
	default:
		site.Commands = append(site.Commands, action.Command{Action: name, Run: t.words, Reason: t.reason, Instead: t.instead})
		actions = []action.Name{name}
	}
	for i, command := range slices.Concat(t.examples, t.counter) {
		d.file.Examples = append(d.file.Examples, Example{Command: command, Actions: actions, Matches: i < len(t.examples)})
	}
}

func (d *decoder) text(value *unstable.Node, check func(string) (string, error)) string {
	if value.Raw.Length > 0 {
		d.at = int(value.Raw.Offset)
	}
	if value.Kind != unstable.String || len(bytes.TrimSpace(value.Data)) == 0 {
		d.fail("%s takes text in quotes, and it may not be empty", d.key)
		return ""
	}
	text, err := check(string(value.Data))
	if err != nil {
		d.fail("%s: %q: %w", d.key, plain.Clip(string(value.Data), 80), err)
	}
	return text
}

func (d *decoder) list(value *unstable.Node, check func(string) (string, error)) []string {
	if value.Kind != unstable.Array {
		d.fail(`%s takes a list, as in %s = ["a", "b"]`, d.key, d.key)
		return nil
	}
	list := []string{}
	for items := value.Children(); items.Next(); {
		if text := d.text(items.Node(), check); text != "" {
			list = append(list, text)
		}
	}
	return list
}

func (d *decoder) flag(value *unstable.Node) bool {
	if value.Kind != unstable.Bool {
		d.fail("%s takes true or false, without quotes", d.key)
	}
	return string(value.Data) == "true"
}

func (d *decoder) socket(value *unstable.Node) string {
	switch text := string(value.Data); {
	case value.Kind == unstable.String && strings.HasPrefix(text, "/"):
		return text
	case value.Kind != unstable.Bool:
		d.fail("syslog takes true (for syslog and journald alike), false, or the absolute path of a socket")
	case text == "true":
		return localSyslog()
	}
	return ""
}

func (d *decoder) date(value *unstable.Node) time.Time {
	text := string(value.Data)
	if value.Kind == unstable.DateTime || value.Kind == unstable.LocalDateTime {
		text = text[:min(len(text), len(time.DateOnly))]
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		d.fail("%s takes a date as year-month-day, such as 2026-03-23", d.key)
	}
	return date
}
