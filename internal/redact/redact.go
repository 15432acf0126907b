// Package redact takes secrets out of command text. It reads the text as a row
// of names and values, not as shell, so that it also works inside quotes, JSON and SQL.
package redact

import (
	"os"
	"strings"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

const (
	// maxLookahead bounds each search that may come to nothing, which keeps the work linear.
	maxLookahead = 512
	// A secret is looked for in other text only if it is too long to be there by chance.
	minDistinct   = 6
	maxRemembered = 64
)

// Secrets remembers what it has hidden.
type Secrets struct{ found []string }

// Hide returns text with its secrets masked.
func Hide(text string) string { return new(Secrets).Hide(text) }

// Hide returns text with its secrets masked.
func (s *Secrets) Hide(text string) string {
	sc := scanner{text: text, secrets: s}
	for sc.at < len(text) {
		sc.step()
	}
	if sc.copied == 0 {
		return text
	}
	return sc.out.String() + text[sc.copied:]
}

// HideDerived is Hide for text that was worked out from a command, where a
// secret of the command or the environment may stand without what gave it away.
func (s *Secrets) HideDerived(text string) string {
	if text == "" {
		return ""
	}
	known := s.found
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); len(value) >= minDistinct && value[0] != '/' && secretName(name) {
			known = append(known[:len(known):len(known)], value)
		}
	}
	text = s.Hide(text)
	for _, secret := range known {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	return text
}

type scanner struct {
	text    string
	at      int
	out     strings.Builder
	copied  int // how much of text is in out
	secrets *Secrets

	previous string // the last name
	flags    string // the current program's short options that take a secret
}

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c == '.'
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// byteAt is 0 outside the text.
func (s *scanner) byteAt(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *scanner) ahead(from int) string { return s.text[from:min(len(s.text), from+maxLookahead)] }

// until returns the position of the first of stops from a position on, or the end.
func (s *scanner) until(from int, stops string) int {
	if i := strings.IndexAny(s.text[from:], stops); i >= 0 {
		return from + i
	}
	return len(s.text)
}

func (s *scanner) skip(from int, set string) int {
	return from + len(s.ahead(from)) - len(strings.TrimLeft(s.ahead(from), set))
}

func (s *scanner) mask(from, to int) {
	if from >= to {
		return
	}
	s.out.WriteString(s.text[s.copied:from])
	s.out.WriteString(Mask)
	s.copied, s.at = to, to
	if secret := strings.Trim(s.text[from:to], `"'`); len(secret) >= minDistinct && len(s.secrets.found) < maxRemembered {
		s.secrets.found = append(s.secrets.found, secret)
	}
}

func (s *scanner) step() {
	start := s.at
	for isNameByte(s.byteAt(s.at)) {
		s.at++
	}
	if s.at == start {
		if c := s.text[start]; c == ';' || c == '|' || c == '&' || c == '\n' && s.byteAt(start-1) != '\\' {
			s.flags = ""
		}
		s.at++
		return
	}
	name, next := s.text[start:s.at], s.byteAt(s.at)
	switch from, to := secretOperand(name, s.ahead(s.at)); {
	case from < to && next == ' ':
		s.literal(s.at+from, s.at+to)
	case name == "-----BEGIN":
		s.privateKey()
	case tokenShape(name):
		s.mask(start, s.at)
	case strings.HasPrefix(s.text[s.at:], "://"):
		s.url(s.at + len("://"))
	case len(name) >= 2 && name[0] == '-' && s.flags != "" && s.option(start, name):
	case (name == "echo" || name == "printf") && feedsSecret(s.ahead(s.at)):
		s.mask(s.skip(s.at, " "), s.at+len(strings.TrimRight(s.text[s.at:s.until(s.at, "|")], " ")))
	case name == "--from-literal" && s.flags == secretCommand: // NAME=VALUE, under any name
		from := s.skip(s.at, " =")
		if end := s.until(from, "= \n"); s.byteAt(end) == '=' {
			s.valueIn(end+1, s.byteAt(from))
		}
	case next == ' ' && introduces(s.previous, name, s.byteAt(s.at+1)):
		s.operand(s.at)
	case secretFlags(s.previous, name) != "":
		s.flags = secretFlags(s.previous, name)
	case secretName(name) && !strings.HasSuffix(s.text[:start], "$") && !strings.HasSuffix(s.text[:start], "${"):
		s.pair(start, name)
	}
	s.previous = name
}

func (s *scanner) privateKey() {
	if label, _, ok := strings.Cut(s.ahead(s.at), "-----"); ok && strings.Contains(label, "PRIVATE KEY") {
		from := s.at + len(label) + len("-----")
		body, _, _ := strings.Cut(s.text[from:], "-----END")
		s.mask(from, from+len(body))
	}
}

// url hides a password, a token that stands for the user, or the path of a webhook.
func (s *scanner) url(from int) {
	rest := s.ahead(from)
	if end := strings.IndexAny(rest, " \t\n\"'"); end >= 0 {
		rest = rest[:end]
	}
	if prefix := webhook(rest); prefix != "" {
		s.mask(from+len(prefix), from+len(rest))
		return
	}
	authority, _, _ := strings.Cut(rest, "/")
	user, password, paired := strings.Cut(authority, ":")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 && paired && strings.Trim(password, "0123456789") != "" && !strings.HasPrefix(user, "[") {
		at = strings.LastIndexByte(rest, '@') // a password with a slash in it
	}
	const minToken = 20
	switch {
	case paired && at > len(user) && len(user) < minToken:
		s.literal(from+len(user)+1, from+at)
	case at >= minToken:
		s.literal(from, from+at)
	}
}

// option handles a short option of a program that takes secrets by them.
func (s *scanner) option(start int, name string) bool {
	letter := name[1]
	switch name {
	case "--user", "--proxy-user":
		letter = 'u'
	case "--cookie", "--body":
		letter = 'b'
	}
	i := strings.IndexByte(s.flags, letter)
	if last := name[len(name)-1]; i < 0 && last == 'u' && name[1] != '-' && len(name) <= len("-fsSLu") {
		i = strings.IndexByte(s.flags, last) // the end of a cluster
	} else if i >= 0 && name[1] != '-' {
		s.at = start + 2
	}
	if i < 0 || !isNameByte(s.flags[i]) {
		return false
	}
	switch from := s.skip(s.at, " ="); s.flags[i+1] {
	case attachedOnly:
		s.value(s.at)
	case afterUser:
		if cut := strings.IndexAny(s.ahead(from), ":% \t\n"); cut >= 0 && s.text[from+cut] > ' ' {
			s.valueIn(from+cut+1, s.byteAt(from))
		}
	default:
		s.operand(s.at)
	}
	return true
}

// pair handles what follows a name that promises a secret.
func (s *scanner) pair(start int, name string) {
	opener, after := s.byteAt(start-1), s.skip(s.at, `\"']`)
	if after > s.at {
		opener = 0
	}
	separator := s.skip(after, " ")
	from := s.skip(min(separator+1, len(s.text)), " ")
	switch sign := s.byteAt(separator); {
	case sign == '=' && separator == after:
		s.valueIn(separator+1, opener)
	case sign == '=' && s.byteAt(from) != '=':
		s.value(from)
	case sign == ':' && opener != '/' && (after > s.at || !strings.Contains(name, ".")): // not a path or a host
		if scheme, _, ok := strings.Cut(s.ahead(from), " "); ok && authScheme(scheme) {
			from += len(scheme) + 1
		}
		if isQuote(opener) { // a header, which runs to the closing quote
			s.literal(from, s.until(from, string(opener)+"\n"))
		} else {
			s.value(from)
		}
	case separator > s.at && after == s.at && (name[0] == '-' || s.previous == "set" || s.previous == "setenv" || name == "_authToken"):
		s.operand(s.at)
	}
}

// operand hides the next word, unless it is an option.
func (s *scanner) operand(from int) {
	if from = s.skip(from, " "); s.byteAt(from) != '-' {
		s.value(from)
	}
}

// valueIn hides a value that started inside quotes. Where they hold spaces, what
// follows may be a command, which the log must keep.
func (s *scanner) valueIn(from int, opener byte) {
	if isQuote(opener) {
		if end := strings.IndexAny(s.ahead(from), string(opener)+" \n"); end >= 0 && s.text[from+end] == opener {
			s.literal(from, from+end)
			return
		}
	}
	s.value(from)
}

// value hides the word at a position, quoted or not.
func (s *scanner) value(from int) {
	quote := ""
	if isQuote(s.byteAt(from)) {
		quote = s.text[from : from+1]
	} else if s.byteAt(from) == '\\' && isQuote(s.byteAt(from+1)) {
		quote = s.text[from : from+2]
	}
	from += len(quote)
	if s.substitutes(from) && quote != "'" || s.byteAt(from) <= ' ' { // before a space, the quote closed something else
		return
	}
	if !strings.Contains(s.text[from:], quote) {
		quote = ""
	}
	end := from
	for ; end < len(s.text); end++ {
		c := s.text[end]
		if quote == "" && strings.IndexByte(" \t\r\n;&|<>)\"'`", c) >= 0 || quote != "" && strings.HasPrefix(s.text[end:], quote) {
			break
		}
		if c == '\\' && quote != "'" && end+1 < len(s.text) && (quote != "" || !isQuote(s.text[end+1])) {
			end++
		}
	}
	if quote == "'" {
		s.mask(from, end)
	} else {
		s.literal(from, end)
	}
}

func (s *scanner) substitutes(at int) bool {
	return s.byteAt(at) == '`' || s.byteAt(at) == '$' && s.byteAt(at+1) == '('
}

// literal hides a stretch, unless it only says where the secret comes from.
func (s *scanner) literal(from, to int) {
	if from >= to || s.substitutes(from) {
		return
	}
	name, isVariable := strings.CutPrefix(s.text[from:to], "$")
	if strings.HasPrefix(name, "{") {
		name = strings.TrimSuffix(name[1:], "}")
	}
	if !isVariable || strings.Trim(name, "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789") != "" {
		s.mask(from, to)
	}
}
