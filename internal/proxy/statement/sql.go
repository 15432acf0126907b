package statement

import "strings"

// sqlScanner finds where a client would send what it has gathered. Where dialects
// differ it errs toward a later end, so that more is judged together.
type sqlScanner struct {
	closer string // what ends the string or comment that is open
	begun  bool   // a statement is under way
	inRows bool   // the lines are the rows of a COPY
}

// clientWords begin the commands of mysql's own, which need no semicolon.
const clientWords = " use source system connect delimiter quit exit "

// scan returns how much of line belongs to statements that are now complete.
func (s *sqlScanner) scan(line string) (end int, ok bool) {
	if s.inRows {
		s.inRows = strings.TrimSpace(line) != `\.`
		return len(line), true
	}
	defer func() { s.inRows = ok && end == len(line) && startsRows(line) }()
	first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	if !s.begun && s.closer == "" && first != "" && (first[0] == '.' || strings.Contains(clientWords, " "+strings.ToLower(first)+" ")) {
		return len(line), true
	}
	for i := 0; i < len(line); i++ {
		switch rest := line[i:]; {
		case s.closer != "":
			if strings.HasPrefix(rest, s.closer) {
				i += len(s.closer) - 1
				s.closer = ""
			} else if rest[0] == '\\' && len(s.closer) == 1 {
				i++
			}
		case strings.HasPrefix(rest, "--"):
			i = len(line)
		case strings.HasPrefix(rest, "/*"):
			s.closer = "*/"
			i++
		case rest[0] == '\\':
			s.begun = false
			return len(line), true
		case rest[0] == ';':
			end, ok, s.begun = i+1, true, false
		case rest[0] == '\'' || rest[0] == '"' || rest[0] == '`':
			s.closer, s.begun = rest[:1], true
		case rest[0] == '$' && (i == 0 || !isWordByte(line[i-1])):
			s.closer, s.begun = dollarTag(rest), true
			i += max(0, len(s.closer)-1)
		case rest[0] > ' ':
			s.begun = true
		}
	}
	if ok && !s.begun && s.closer == "" {
		end = len(line)
	}
	return end, ok
}

// dollarTag returns the $tag$ with which text starts, or "".
func dollarTag(text string) string {
	i := 1
	for i < len(text) && text[i] != '$' && isWordByte(text[i]) {
		i++
	}
	if i == len(text) || text[i] != '$' {
		return ""
	}
	return text[:i+1]
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// startsRows reports whether line is a COPY that reads the lines after it.
func startsRows(line string) bool {
	const verb = "copy "
	line = strings.TrimLeft(line, " \t\\")
	return len(line) > len(verb) && strings.EqualFold(line[:len(verb)], verb) && strings.Contains(strings.ToLower(line), " from stdin")
}
