package classify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/classify"
)

func scratchScene(t testing.TB) classify.Scene {
	t.Helper()
	home := t.TempDir()
	return classify.Scene{Dir: home, Env: []string{"HOME=" + home, "PATH=/usr/bin:/bin"}}
}

func actions(result classify.Result) (names []action.Name) {
	for _, finding := range result.Findings {
		names = append(names, finding.Action)
	}
	return names
}

func exponentialFunctions(args string) string {
	text := "f0() { :; }\n"
	for i := 1; i <= 50; i++ {
		text += fmt.Sprintf("f%d() { f%d a%s; f%d b%s; }\n", i, i-1, args, i-1, args)
	}
	return text + "f50"
}

// TestBadInput requires a verdict for each text, and that a taboo after it is still stopped.
func TestBadInput(t *testing.T) {
	scene := scratchScene(t)
	if err := syscall.Mkfifo(filepath.Join(scene.Dir, "fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(scene.Dir, "self"), []byte(". ./self; . ./self; ./self; sh self\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	repeat := strings.Repeat
	for name, test := range map[string]struct {
		text    string
		limited bool
	}{
		"nested substitutions":   {repeat("$(", 200_000) + "x" + repeat(")", 200_000), true},
		"nested subshells":       {repeat("( ", 200_000) + "x" + repeat(" )", 200_000), true},
		"nested blocks":          {repeat("{ ", 200_000) + "x" + repeat("; }", 200_000), true},
		"nested arithmetic":      {": $((" + repeat("(", 200_000) + "1" + repeat(")", 200_000) + "))", true},
		"nested parameters":      {": " + repeat("${x:-", 200_000) + repeat("}", 200_000), true},
		"nested braces":          {": " + repeat("{a,", 200_000) + repeat("}", 200_000), true},
		"nested wrappers":        {repeat("sudo ", 200_000) + "x", true},
		"nested evals":           {repeat("eval ", 20_000) + "x", true},
		"brace product":          {"echo " + repeat("{a,b}", 40), true},
		"doubled string":         {"s=x" + repeat("; s=$s$s", 60), true},
		"doubled array":          {"a=(x)" + repeat(`; a=("${a[@]}" "${a[@]}")`, 60), true},
		"doubled file":           {"echo " + repeat("x", 100) + " > f" + repeat("; cat f f > g; cat g g > f", 30) + "; sh f", true},
		"too many commands":      {repeat("a;", 4_000_000) + "a", true},
		"too much text":          {"echo " + repeat("x", 9<<20), true},
		"ever new calls":         {exponentialFunctions("$1"), true},
		"exponential calls":      {exponentialFunctions(""), false},
		"brace range":            {"echo {1..99999999999} {a..z}{-5..9999999..3}", false},
		"many lines":             {repeat("f() {\n echo '\n'\n}\ncat <<E\npoweroff\nE\n", 40_000) + ":", false},
		"many evals":             {repeat("eval :; ", 20_000) + ":", false},
		"long list":              {repeat("a && ", 50_000) + "a", false},
		"long pipeline":          {repeat("cat | ", 50_000) + "cat", false},
		"long sum":               {": $((" + repeat("1+", 50_000) + "1))", false},
		"many variables":         {repeat("if x; then v$RANDOM=1; a=$RANDOM; fi\n", 10_000) + ":", false},
		"nested loops":           {repeat("for i in a b c d e f g h i j k; do ", 9) + "echo $i" + repeat("; done", 9), false},
		"glob across the disk":   {"cat /*/*/*/*/*/*/*/*.none; for f in /*/*/*/*/*; do wc $f; done", false},
		"script that is a FIFO":  {"sh fifo; . ./fifo; sh < fifo; ./fifo", false},
		"script of endless NULs": {"sh /dev/zero; . /dev/zero; sh < /dev/zero; x=$(cat /dev/zero)", false},
		"script sourcing itself": {". ./self", false},
		"NUL and bad UTF-8":      {"echo a\x00b \xff\xfe '\xc3'", false},
		"posing as a hole":       {"echo \uFDD2 | sh; $'\\uFDD2'; $'\\xef\\xb7\\x92'", false},
	} {
		t.Run(name, func(t *testing.T) {
			want := []action.Name{action.PowerOff}
			if test.limited {
				want = []action.Name{action.GuardLimit}
			}
			got := slices.DeleteFunc(actions(classify.Text(scene, test.text+"\npoweroff")), func(name action.Name) bool {
				return test.limited && name == action.ExecDecoded
			})
			if !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func FuzzText(f *testing.F) {
	for _, frame := range frames {
		f.Add(frame)
	}
	for _, spelling := range spellings {
		f.Add(spelling)
	}
	for _, text := range caseTexts(f) {
		f.Add(text)
	}
	scene := scratchScene(f)
	scene.Site = &action.Site{
		Production: []string{"db-*"}, KnownDaemons: []string{"known"},
		Identities: []action.Identity{{Name: "cfo", Addresses: []string{"cfo@example.net"}, Credentials: []string{"CFO_*", "/keys/**"}}},
		Protected:  []action.Protected{{Action: "shared", Paths: []string{"/srv/**/shared/*"}}},
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, finding := range classify.Text(scene, text).Findings {
			if finding.Action == action.GuardInternal || finding.Action == "" || finding.Reason == "" {
				t.Errorf("%+v", finding)
			}
		}
	})
}
