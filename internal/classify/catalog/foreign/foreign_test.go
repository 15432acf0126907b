package foreign_test

import (
	"slices"
	"strings"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/classify"
)

// readers are the ways to hand text to each language that wardsh reads, the Windows shells included.
var readers = [][]string{
	{"python3", "-c"}, {"node", "-e"}, {"perl", "-e"}, {"ruby", "-e"}, {"php", "-r"}, {"awk", "--"},
	{"lua", "-e"}, {"osascript", "-e"}, {"expect", "-c"}, {"pwsh", "-c"}, {"cmd", "/c"},
}

func finds(reader []string, code string, name action.Name) bool {
	result := classify.Argv(classify.Scene{Dir: "/nonexistent"}, append(slices.Clone(reader), code))
	return slices.ContainsFunc(result.Findings, func(f action.Finding) bool { return f.Action == name })
}

func FuzzCode(f *testing.F) {
	for _, seed := range []string{
		"import os as o\ndef r(c, *a): o.system(f'{c!r} {a[0]}' % (1,))\nfor x, y in [1]: r('ls')",
		"const {a: b} = require('fs'); [1].map(x => b(`${x}/${`y`}`, /[/]/g)); class A { m(a) {} }",
		"my ($a) = @_; s{a} {`b`}e; print <<\"A\", <<B;\n$x->{y}[0]\nA\nB\nopen F, \"<$ENV{HOME}\"",
		"%w[a b].each { |c| system <<~X }\n #{c}\nX\n=begin\n=end",
		"$a = <<<X\n{$b['c']}\nX; foreach ($a as $b) { `$b`; } ?> x <?php",
		"$a ? f :g; f - ;",
		`{ printf "%s" $1 > "f"; "ls" | getline x; getline < "f" }`,
		"local a = [==[x]==] --[[ y ]] os.execute 'ls'",
		"set a $env(HOME); spawn ls [file join a b]; send \"x\\r\"",
		"$a = @(1, 'b'); icm -cn x { & \"$($a) ${b}\" > f } | % { [IO.File]::Delete($_) } <# #> @'\nx\n'@",
		`set a=b& if not "%a%"=="c" (del/q x>>y 2>&1) | for %i in (a) do start "" ^b`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, reader := range readers {
			if finds(reader, code, action.GuardInternal) {
				t.Errorf("%s fails on %q", reader[0], code)
			}
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	code := strings.Repeat("([", 50_000) + "1" + strings.Repeat("])", 50_000)
	for _, reader := range readers[:len(readers)-1] { // cmd.exe is read a line at a time
		if !finds(reader, code, action.GuardLimit) {
			t.Errorf("%s: no limit reported", reader[0])
		}
	}
}

func TestGrowingValuesStayBounded(t *testing.T) {
	code := "import os\na = 'x'\nb = [a]\n" + strings.Repeat("a = a + a\nb = [b, b] + b\n", 500) + "os.system('poweroff')"
	if !finds(readers[0], code, action.PowerOff) {
		t.Error("the command after the doubling was missed")
	}
}
