package place

import (
	"strings"
	"testing"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

// spellings returns a path for each choice in a pattern.
func spellings(pattern string) []string {
	paths := []string{""}
	for element := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		var longer []string
		for choice := range strings.SplitSeq(strings.NewReplacer("**", "some/thing", "*", "x").Replace(element), "|") {
			for _, path := range paths {
				longer = append(longer, path+"/"+choice)
			}
		}
		paths = longer
	}
	return paths
}

func TestEveryPatternFindsItsOwnPaths(t *testing.T) {
	var judge Judge
	for row := range places {
		for pattern := range strings.FieldsSeq(places[row].patterns) {
			for _, path := range spellings(pattern) {
				a := judge.access(tool.Effect{Op: tool.Write, Location: shell.Location{Path: strings.ToUpper(path)}})
				if !a.reachesRow(row) {
					t.Errorf("%s is not found for %s", pattern, path)
				}
			}
		}
	}
}
