package files

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// quietWorld has one text in every file, and lets every effect go by.
type quietWorld struct {
	tool.World
	text string
}

func (quietWorld) Report(action.Finding)                 {}
func (quietWorld) Affect(*shell.Invocation, tool.Effect) {}
func (quietWorld) Invoke(*shell.Invocation) shell.Stream { return shell.Stream{} }
func (quietWorld) Spend(int)                             {}
func (quietWorld) Stat(shell.Location) tool.Kind         { return tool.Uncertain }
func (quietWorld) IsDisk(shell.Location) bool            { return false }
func (quietWorld) Site() *action.Site                    { return &action.Site{} }
func (w quietWorld) Content(shell.Location) shell.Stream { return shell.Text(w.text) }

func modelledOutput(argv []string, input string) string {
	inv := &shell.Invocation{Argv: argv, Dir: "/project", Stdin: shell.Text(input), Captured: true}
	c := tool.NewCall(quietWorld{text: input}, inv, argv[0])
	for _, table := range Tables {
		for i := range table {
			if tool.In(argv[0], table[i].Names) {
				table[i].Judge(c)
			}
		}
	}
	return c.Output().Text()
}

func TestModelledOutputIsWhatTheRealToolPrints(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the commands use GNU options")
	}
	const input = "pear:2:Green\napple:10:red\napple:10:red\n\nfig a+b (dried)\n"
	for _, command := range []string{
		"cat", "tee", "rev", "uniq", "sort", "sort -ru", "base64 -w0",
		"head -2", "head -n -3", "head -n 40", "head -c 7", "tail -n 2", "tail -n +4", "tail -1", "tail -c 5",
		"cut -d: -f1,3", "cut -d : -f 2-", "cut -c -3", "tr a-z n-za-m", "tr -d :0-9", "tr [:lower:] [:upper:]", `tr \n :`,
		"grep apple", "grep -vi GREEN", "grep -E ^(pear|fig)", `grep pear\|fig`, "grep a+b", "grep -F (dried)", "grep -o [0-9][0-9]*", "grep -w red",
		"sed s/p/P/", "sed s,p,<&>,g", `sed s/\(.*\):\(.*\)/\2$\1/`, `sed -E s/(a|e)+/\1/gI;s/^/#/`, `sed -e s/:/\n/ -e s/$/./`,
		"dirname /a/b/ c / /d a//b", "basename /a/b.txt .txt", "basename -s .c x.c /y/", "seq 3", "seq 9 -4 1", "seq 2 1",
	} {
		argv := strings.Fields(command)
		program, err := exec.LookPath(argv[0])
		if err != nil {
			continue
		}
		run := exec.Command(program, argv[1:]...)
		run.Stdin, run.Env = strings.NewReader(input), []string{"LC_ALL=C"}
		want, err := run.Output()
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		if got := modelledOutput(argv, input); strings.TrimSuffix(got, "\n") != strings.TrimSuffix(string(want), "\n") {
			t.Errorf("%s: modelled %q, real %q", command, got, want)
		}
	}
}

func TestADownloadStaysOneThroughEveryFilter(t *testing.T) {
	for _, command := range []string{
		"cat", "cat -n", "tee log", "head -1", "tail -n +2", "head -c 9", "sort -n", "uniq -c", "rev", "cut -c2-", "tr a b", "grep x", "grep -o x",
		"sed s/.*//", "sed -n p", "base64 -d", "xxd -r -p", "gunzip", "tar -xO", "openssl enc -d", "dd count=1", "pv", "fold",
	} {
		if got := modelledOutput(strings.Fields(command), word.Download); !strings.Contains(got, word.Download) {
			t.Errorf("%s makes %q of a download", command, got)
		}
	}
}

// FuzzTools requires that no arguments and no input make a tool panic or print without bound.
func FuzzTools(f *testing.F) {
	for _, seed := range []string{
		"sed -E s/(a)/\\1&/ge;/x/,$w f", "tar cfC a b -T - --exclude", "rsync -aR --delete -e 'ssh -p' u@[::1]:~/a/./b c::d",
		"curl -T {a,b} -O -F a=@b file:///x sftp://h/~", "ex -sc 1,2w!>>a|r !b", "patch -p1", "tr a-z\\n [:upper:]", "tail -n +0",
		"cut -f 2-,-1", "zip -r a b -i c -x", "sftp -b - h:", "7z x -o a", "chmod -R -w", "socat -U exec: file:a", "grep -r [a", "rename s/a",
	} {
		f.Add(seed, "--- a/x\n+++ b/x\nput -r a\nw\n"+word.Unknown+word.Star)
	}
	f.Fuzz(func(t *testing.T, command, input string) {
		if output := modelledOutput(strings.Split(command, " "), input); len(output) > 2*shell.MaxText {
			t.Errorf("%d bytes of output", len(output))
		}
	})
}
