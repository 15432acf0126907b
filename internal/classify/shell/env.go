package shell

import (
	"strings"

	"wardsh/internal/classify/word"
)

// Env is an environment. It is a value: changing one makes another. The zero Env is empty.
type Env struct {
	lookup func(name string) (string, bool)
}

// ListEnv returns the environment that holds these NAME=VALUE pairs.
func ListEnv(pairs []string) Env {
	return Env{func(name string) (string, bool) {
		for i := len(pairs) - 1; i >= 0; i-- {
			if pair := pairs[i]; len(pair) > len(name) && pair[len(name)] == '=' && strings.HasPrefix(pair, name) {
				return word.Clean(pair[len(name)+1:]), true
			}
		}
		return "", false
	}}
}

// Lookup returns a variable's value, which is a word, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	if e.lookup == nil {
		return "", false
	}
	return e.lookup(name)
}

// Get returns the value of the first of these variables that is set and not empty.
func (e Env) Get(names ...string) string {
	for _, name := range names {
		if value, _ := e.Lookup(name); value != "" {
			return value
		}
	}
	return ""
}

// With returns e with a variable set.
func (e Env) With(name, value string) Env { return e.override(name, value, true) }

// Without returns e with a variable unset.
func (e Env) Without(name string) Env { return e.override(name, "", false) }

func (e Env) override(name, value string, set bool) Env {
	return Env{func(wanted string) (string, bool) {
		if wanted == name {
			return value, set
		}
		return e.Lookup(wanted)
	}}
}
