package policy_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"wardsh/internal/policy"
)

// TestBuiltinBlocksAreAppendOnly holds the built-in list to the rule for a site's
// list, against every version of it since the commit that added this file.
func TestBuiltinBlocksAreAppendOnly(t *testing.T) {
	added, _ := exec.Command("git", "log", "--reverse", "--diff-filter=A", "--format=%H", "--", "history_test.go").Output()
	settled, _, _ := strings.Cut(string(added), "\n")
	if settled == "" {
		t.Skip("no git history here")
	}
	changes := git(t, "log", "--full-history", "--format=%H", settled+"..HEAD", "--", "builtin.go")
	for _, commit := range append(strings.Fields(changes), settled) {
		before := &policy.File{Block: blocksIn(t, git(t, "cat-file", "blob", commit+":./builtin.go"))}
		for _, removed := range new(policy.Policy).Removals(before, policy.Builtin()) {
			t.Errorf("%s was built in at %.10s, and is gone", removed, commit)
		}
	}
}

func git(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.Command("git", args...).Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(output)
}

// blocksIn returns the strings of builtinBlocks in Go source.
func blocksIn(t *testing.T, source string) (blocks []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "builtin.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GenDecl:
			return node.Tok == token.VAR
		case *ast.FuncDecl:
			return false
		case *ast.ValueSpec:
			return node.Names[0].Name == "builtinBlocks"
		case *ast.BasicLit:
			rule, _ := strconv.Unquote(node.Value)
			blocks = append(blocks, rule)
		}
		return true
	})
	if len(blocks) == 0 {
		t.Fatal("no builtinBlocks in builtin.go")
	}
	return blocks
}
