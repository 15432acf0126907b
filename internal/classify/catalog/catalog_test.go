package catalog

import (
	"strings"
	"testing"

	"wardsh/internal/classify/tool"
)

func TestEveryNameLeadsToItsOwnEntry(t *testing.T) {
	for entry := range All() {
		for name := range strings.FieldsSeq(entry.Names) {
			if name != strings.ToLower(name) {
				t.Errorf("%s is not in lower case", name)
			}
			sample := strings.NewReplacer("*", "zzz", "#", "").Replace(name)
			if got := Find(sample); got != entry {
				t.Errorf("%s is claimed by two entries: %q and %q", name, entry.Names, names(got))
			}
		}
	}
}

func names(entry *tool.Tool) string {
	if entry == nil {
		return ""
	}
	return entry.Names
}
