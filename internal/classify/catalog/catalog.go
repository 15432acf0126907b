// Package catalog is every tool that wardsh knows, gathered from its subpackages.
package catalog

import (
	"iter"
	"strings"
	"sync"

	"wardsh/internal/classify/catalog/database"
	"wardsh/internal/classify/catalog/files"
	"wardsh/internal/classify/catalog/foreign"
	"wardsh/internal/classify/catalog/machine"
	"wardsh/internal/classify/catalog/service"
	"wardsh/internal/classify/catalog/trust"
	"wardsh/internal/classify/catalog/windows"
	"wardsh/internal/classify/catalog/wrapper"
	"wardsh/internal/classify/tool"
)

// All yields every tool, the commonest first.
func All() iter.Seq[*tool.Tool] {
	return func(yield func(*tool.Tool) bool) {
		for _, tables := range [...][][]tool.Tool{
			files.Tables, wrapper.Tables, service.Tables, foreign.Tables,
			machine.Tables, database.Tables, trust.Tables, windows.Tables,
		} {
			for _, table := range tables {
				for i := range table {
					if !yield(&table[i]) {
						return
					}
				}
			}
		}
	}
}

// maxRemembered bounds the memory that a long run spends on names.
const maxRemembered = 8192

// found remembers searches. Indexing the whole catalogue would cost a short
// run more than the two or three searches that it makes.
var found struct {
	sync.Mutex
	tools map[string]*tool.Tool
}

// Find returns the tool with this name, or nil.
func Find(name string) *tool.Tool {
	found.Lock()
	defer found.Unlock()
	t, ok := found.tools[name]
	if !ok {
		if found.tools == nil || len(found.tools) >= maxRemembered {
			found.tools = map[string]*tool.Tool{}
		}
		t = search(name)
		found.tools[strings.Clone(name)] = t
	}
	return t
}

// search prefers an exact name to one with a wildcard.
func search(name string) (loose *tool.Tool) {
	stem := strings.TrimRight(name, "0123456789.-")
	for t := range All() {
		switch mentioned := strings.Contains(t.Names, stem); {
		case mentioned && tool.In(name, t.Names):
			return t
		case loose != nil:
		case mentioned && tool.In(stem+"#", t.Names), strings.IndexByte(t.Names, '*') >= 0 && hasPrefixFor(t.Names, name):
			loose = t
		}
	}
	return loose
}

func hasPrefixFor(names, name string) bool {
	for pattern := range strings.FieldsSeq(names) {
		if prefix, ok := strings.CutSuffix(pattern, "*"); ok && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
