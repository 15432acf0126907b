package place

import (
	"strings"
	"sync"

	"wardsh/internal/classify/word"
)

// A rowSet has a bit for each row of the table. Rows past the 64th are in every set.
type rowSet uint64

const allRows = ^rowSet(0)

func (s rowSet) has(row int) bool { return row >= 64 || s&(1<<row) != 0 }

// index finds the rows that one file could be in, by the last name that each pattern spells out.
// Building it costs more than a few trips through the table, so only a long run does.
var index struct {
	once    sync.Once
	names   map[string]rowSet
	starred []starredName
}

type starredName struct {
	before, after string
	rows          rowSet
}

func buildIndex() {
	index.names = map[string]rowSet{}
	for row := range places {
		for pattern := range strings.FieldsSeq(places[row].patterns) {
			pattern = strings.TrimSuffix(pattern, "/**")
			for choice := range strings.SplitSeq(pattern[strings.LastIndexByte(pattern, '/')+1:], "|") {
				if before, after, starred := strings.Cut(choice, "*"); starred {
					index.starred = append(index.starred, starredName{before, after, 1 << row})
				} else {
					index.names[choice] |= 1 << row
				}
			}
		}
	}
}

// rows returns the rows of the table that the access could reach.
func (a *access) rows() (rows rowSet) {
	if !a.Indexed || a.Tree || !word.Known(a.Path) {
		return allRows
	}
	index.once.Do(buildIndex)
	for _, element := range a.elements {
		rows |= index.names[element]
		for _, name := range index.starred {
			if strings.HasPrefix(element, name.before) && strings.HasSuffix(element, name.after) {
				rows |= name.rows
			}
		}
	}
	return rows
}
