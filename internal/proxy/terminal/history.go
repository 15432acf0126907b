package terminal

import (
	"slices"
	"strconv"
	"strings"
)

// history holds the commands that a shell without the hook has been given, since
// the screen shows !! and !$ as they were typed.
type history []string

func (h *history) add(command string) {
	const most, longest = 200, 4096
	if len(command) <= longest {
		*h = append((*h)[max(0, len(*h)-most):], command)
	}
}

// expand does the common kinds of history expansion, as far as the commands are known.
func (h history) expand(line string) string {
	if len(h) == 0 || len(line) > 4096 {
		return line
	}
	if parts := strings.SplitN(line, "^", 4); parts[0] == "" && len(parts) > 2 && strings.Contains(h[len(h)-1], parts[1]) {
		return strings.Replace(h[len(h)-1], parts[1], parts[2], 1) + strings.Join(parts[3:], "")
	}
	var expanded strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(line):
			expanded.WriteByte(c)
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '!' && quote != '\'' && (i == 0 || !strings.ContainsRune("$[{", rune(line[i-1]))):
			if text, length := h.reference(line[i+1:]); length > 0 {
				expanded.WriteString(text)
				i += length
				continue
			}
		}
		expanded.WriteByte(line[i])
	}
	return expanded.String()
}

// reference returns what the start of rest, which follows a !, stands for, and how long that start is.
func (h history) reference(rest string) (text string, length int) {
	text = h[len(h)-1]
	event := rest[:len(rest)-len(strings.TrimLeft(rest, wordBytes+"./"))]
	back, err := strconv.Atoi(event)
	switch {
	case strings.HasPrefix(rest, "!"):
		event = "!"
	case err == nil && back < 0 && back >= -len(h):
		text = h[len(h)+back]
	case event != "":
		newestFirst := slices.Clone(h)
		slices.Reverse(newestFirst)
		at := slices.IndexFunc(newestFirst, func(command string) bool { return strings.HasPrefix(command, event) })
		if at < 0 {
			return "", 0
		}
		text = newestFirst[at]
	}
	words := strings.Fields(text)
	designator, hasColon := strings.CutPrefix(rest[len(event):], ":")
	length = len(rest) - len(designator) + 1
	switch {
	case designator == "" || len(words) == 0:
	case designator[0] == '$':
		return words[len(words)-1], length
	case designator[0] == '*':
		return strings.Join(words[1:], " "), length
	case designator[0] == '^' && len(words) > 1:
		return words[1], length
	case hasColon && int(designator[0]-'0') < min(len(words), 10):
		return words[designator[0]-'0'], length
	}
	return text, len(event)
}
