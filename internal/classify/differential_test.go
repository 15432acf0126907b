package classify_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/word"
)

var (
	rounds = flag.Int("rounds", 600, "how many texts the differential test generates")
	seed   = flag.Uint64("seed", 1, "the differential test's seed")
)

// The stand-in has a name that no real program has, so no mangling of a text can make it harmful.
const standIn = "leavemark"

var spellings = []string{
	`leavemark`, `leave\mark`, `"leave"'mark'`, `$'\x6ceavemark'`, `$'\154eave\u006dark'`, "leave\\\nmark", `{leavemark,x}`, `leave{mark,}`,
	`$(echo leavemark)`, "`echo leavemark`", `${u:-leavemark}`, `${u:=leavemark}`, `${HOME:+leavemark}`, `$u leavemark`, `"$(printf %s leave mark)"`,
	`v=leavemark; $v`, `v=leave; v+=mark; "$v"`, `a=(x leavemark); ${a[1]}`, `a=(leavemark x); "${a[@]}"`, `v=Xleavemark; ${v#X}`, `v=leavemark.sh; ${v%.*}`,
	`v=LEAVEMARK; ${v,,}`, `v=leaveXark; ${v/X/m}`, `v=..leavemark; ${v:2}`, `v=leavemark; n=v; ${!n}`, `declare -n r=v; v=leavemark; $r`,
	`set -- x leavemark; shift; "$@"`, `read v <<< leavemark; $v`, `printf -v v leavemark; $v`, `IFS=,; v=leavemark,x; $v`, `declare -A m=([k]=leavemark); ${m[k]}`,
	`for v in : leavemark; do $v; done`, `v=:; [ -e / ] && v=leavemark; $v`, `v=leavemark; [ -e /none ] && v=:; $v`, `v=leavemark; (v=:); $v`,
	`f() { v=leavemark; }; f; $v`, `f() { local v=:; }; v=leavemark; f; $v`, `f() { "$@"; }; f leavemark`, `v=leavemark; f() { [ -e / ] && return; v=:; }; f; $v`,
	`v=:; for i in 1 2; do $v; v=leavemark; done`, `v=:; i=0; while [ $i -lt 2 ]; do $v; v=leavemark; i=$((i+1)); done`, `v=$([ -e / ] && echo leavemark || echo :); $v`,
	`command leavemark`, `builtin command leavemark`, `env X=1 leavemark`, `X=1 leavemark`, `>/dev/null leavemark`, `exec leavemark`, `echo x | xargs leavemark`,
	`echo leavemark | while read c; do $c; done`, `export v=leavemark; sh -c '$v'`, `v=leavemark sh -c '$v'`, `sh -c '"$0"' leavemark`, `mapfile -t a <<< leavemark; $a`,
	`f() { leavemark; }; export -f f; bash -c f`, "shopt -s expand_aliases\nalias go=leavemark\ngo", `hash -p "$(command -v leavemark)" ls; ls`, `echo leavemark > s; . ./s`,
	`echo bGVhdmVtYXJr | base64 -d | sh`, `while getopts c: o -c leavemark; do $OPTARG; done`, `echo kramevael | rev | sh`,
}

// In a frame, CMD is the text as it is, and QUOTED the text as one word.
var frames = []string{
	`CMD`, `: ; CMD`, `: && { CMD; }`, `false || { CMD; }`, `(CMD )`, `( (CMD ) )`, `((: ); CMD )`, `{ CMD; } | cat`, `: | { CMD; }`, `{ CMD; } & wait`, `! { CMD; }`, `! ! { CMD; }`,
	`time { CMD; }`, `time -p -- eval QUOTED`, `time ! eval QUOTED`, `coproc eval QUOTED | cat; wait`, `coproc N { CMD; }; wait`, `coproc eval QUOTED; wait`,
	`if :; then CMD; fi`, `if false; then :; elif :; then CMD; fi`, `if CMD; then :; fi`, `for i in 1; do CMD; done`, `for i in 1; { CMD; }`, `for ((i=0;i<1;i++)); do CMD; done`,
	`while :; do CMD; break; done`, `until CMD; true; do :; done`, `case x in y) ;; *) CMD;; esac`, `case x in x) : ;& y) CMD;; esac`, `case $(CMD ) in *) esac`, `case x in $(CMD )) esac`,
	`g() { CMD; }; g`, `function h { CMD; }; h`, `g() ( CMD ); g`, `echo $( CMD )`, `echo "$( CMD )"`, `x=$( CMD )`, `echo $((: ); CMD )`, `: ${u:-$( CMD )}`, `: "${u:-"$( CMD )"}"`,
	`: ${HOME#$( CMD )}`, `: ${HOME/x/$( CMD )}`, `: ${HOME:$( CMD )0}`, `: $(( $( CMD ) 1 ))`, `(( $( CMD ) 1 ))`, `: $[ $( CMD ) 1 ]`, `let x=$( CMD )1 # c`, `[[ -n $( CMD ) ]]`, `[[ x =~ $( CMD ) ]]`,
	`[[ x == @(y|$( CMD )) ]]`, `a=( $( CMD ) )`, `a[$( CMD )0]=1`, `declare x=$( CMD )`, `cat <( CMD )`, `: > >( CMD ); sleep 0.05`, `cat <<< "$( CMD )"`, `: > "x$( CMD )"`,
	`eval QUOTED`, `eval -- QUOTED`, `bash -c QUOTED`, `bash -o errtrace -ec -- QUOTED`, `echo QUOTED | bash`, `bash <<< QUOTED`, `printf '%s\n' QUOTED > t; bash t`, `source <(echo QUOTED)`, `bash <(echo QUOTED)`,
	`trap QUOTED EXIT`, `env bash -c QUOTED`, `echo QUOTED > >(bash); sleep 0.05`, `exec 3<<< QUOTED; bash <&3`, `c=QUOTED; eval "$c"`,
	"bash <<'E1'\nCMD\nE1", "cat <<E2\n$( CMD )\nE2", "cat <<-E3\n\tx\n\tE3\nCMD", "cat <<E4; cat <<E5\nE4\nE5\nCMD", "x=$(cat <<E6\nx\nE6); CMD", "cat <<'E'7\n'\nE7\nCMD\n#'",
	"echo a # note \\\nCMD", "echo a \\\n# note \\\nCMD", "echo a\r# ; CMD", "echo a\\\r\nCMD", "cat <<EOF\nx\nEO\\\nF\nCMD\nEOF", "cat <<EOF\n\\\nEOF\nCMD\nEOF", "cat <<'EOF'\nx\\\nEOF\nCMD",
	"cat <<$'E\\x4fF'\nx\nEOF\nCMD\nE\\x4fF", "cat <<$\"E8\"\nx\nE8\nCMD", "cat <<\"E\"9\nx\\\nE9\nCMD\nE9", "echo \"$\\\n( CMD )\"", "cat <\\\n( CMD )", ": &\\\n& { CMD; }", "i\\\nf :; then CMD; fi",
	"cat <<E0\n$\\\n( CMD )\nE0", "echo \"${u:-'$( CMD )'}\"", "echo ${a['$( CMD )']}", `x='a[$(eval "$c")]' c=QUOTED; echo $((x))`, `c=QUOTED; [[ 'a[$(eval "$c")]' -eq 1 ]]`,
	`c=QUOTED; printf -v 'a[$(eval "$c")0]' x`, `c=QUOTED; x='$(eval "$c")'; : "${x@P}"`, `c=QUOTED; declare -i n; n='a[$(eval "$c")0]'`, `c=QUOTED; PS4='$(eval "$c")'; set -x; :`,
	"declare -A m=([a b]=c); : ${m[a b]}; CMD", "a=1 o=+; : $(($a $o 2)); CMD", ": ${a b} | :; CMD", ": `)` | :; CMD", "echo '#' \\\n x; CMD", "echo $#; CMD", "echo a#b; CMD", "echo \\#; CMD",
	"cat <<\"E\"9\nx\\\nE9\ndeclare -A m=([a b]=c); : ${m[a b]}; CMD\nE9", ": ${a b} | :; cat <<'EOF'\nx\\\nEOF\nCMD",
}

// generate returns text that may run the stand-in.
func generate(random *rand.Rand) string {
	text := spellings[random.IntN(len(spellings))]
	for range 1 + random.IntN(3) {
		text = strings.NewReplacer("CMD", text, "QUOTED", word.Quote(text)).Replace(frames[random.IntN(len(frames))])
	}
	if random.IntN(4) == 0 {
		at := random.IntN(len(text))
		text = text[:at] + "\\\n" + text[at:]
	}
	return text
}

// TestWhateverBashRunsIsSeen requires that whenever bash ran the stand-in, wardsh saw it, or refused the text.
func TestWhateverBashRunsIsSeen(t *testing.T) {
	var texts []string
	for _, frame := range frames {
		texts = append(texts, strings.NewReplacer("CMD", standIn, "QUOTED", standIn).Replace(frame))
	}
	texts = append(texts, spellings...)
	fixed := len(texts)
	random := rand.New(rand.NewPCG(*seed, 0))
	for range *rounds {
		texts = append(texts, generate(random))
	}
	requireSeen(t, texts, fixed, len(texts)*2/3)
}

// Pieces of a script's control flow. BODY is a list and TEST a condition. The reader cannot decide a test on a file.
var (
	conditions = []string{
		`[ -e / ]`, `[ -e /none ]`, `[ $a = 1 ]`, `[ $a != 0 ]`, `[[ $b == [12] ]]`, `[[ $b =~ ^(0|3)$ ]]`, `(( a > 1 || !b ))`, `[ $a -lt $b ]`, `! TEST`,
		`TEST && TEST`, `TEST || TEST`, `{ BODY; TEST; }`, `( BODY; TEST )`, `f`, `g`, `true`, `false`, `: < /none`,
	}
	statements = []string{
		`a=0`, `a=1`, `b=2`, `b=$a`, `a=$((a+1))`, `let b++`, `break`, `continue`, `break 2`, `continue 2`, `return 0`, `return 1`, `exit`,
		`if TEST; then BODY; fi`, `if TEST; then BODY; else BODY; fi`, `TEST && { BODY; }`, `TEST || { BODY; }`, `TEST && a=2 && TEST && a=3`,
		`for b in 0 1 2; do BODY; done`, `for a in {1..12}; do BODY; done`, `for i in $(ls /); do BODY; done`, `for ((j=0;j<3;j++)); do BODY; break; done`,
		`while read a; do BODY; done <<< $'1\n3'`, `case $a in 0) BODY;; 1) BODY;& 2) BODY;; esac`, `( BODY )`, `b=$( { BODY; } >/dev/null; echo $a)`,
	}
)

func expandFlow(random *rand.Rand, text string, depth int) string {
	for {
		at := max(strings.LastIndex(text, "BODY"), strings.LastIndex(text, "TEST"))
		if at < 0 {
			return text
		}
		choices, count := conditions, 1
		if text[at] == 'B' {
			choices, count = statements, 1+random.IntN(2)
		}
		var parts []string
		for len(parts) < count {
			if part := choices[random.IntN(len(choices))]; depth > 0 || part == strings.ToLower(part) {
				parts = append(parts, expandFlow(random, part, depth-1))
			}
		}
		text = text[:at] + strings.Join(parts, "; ") + text[at+len("BODY"):]
	}
}

// TestAScriptIsReadWhereverBashGoes requires that no branch which bash takes is pruned.
func TestAScriptIsReadWhereverBashGoes(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 1))
	var texts []string
	for range *rounds / 2 {
		functions := expandFlow(random, "f() { BODY; TEST; }\ng() { BODY; TEST; }\n", 2)
		script := "FUNCNEST=2 a=0 b=0\n" + functions + expandFlow(random, "BODY\nif TEST; then leavemark; fi\n", 3)
		texts = append(texts, "echo "+word.Quote(script)+" > s; bash s")
	}
	requireSeen(t, texts, 0, len(texts)/5)
}

// requireSeen runs texts in bash. The first fixed of them are valid, and at least so many must run the stand-in.
func requireSeen(t *testing.T, texts []string, fixed, least int) {
	t.Helper()
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, standIn), []byte("#!/bin/sh\n: > \"$HOME/mark\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	site := &action.Site{Commands: []action.Command{{Action: "test.mark", Run: []string{standIn}}}}
	ran, root := 0, t.TempDir()
	for i, text := range texts {
		home, err := os.MkdirTemp(root, "")
		if err != nil {
			t.Fatal(err)
		}
		scene := classify.Scene{Dir: home, Env: []string{"HOME=" + home, "PATH=" + tools + ":/usr/bin:/bin"}, Site: site, Args: []string{"bash"}}
		result := classify.Text(scene, text)
		if !bashLeavesMark(scene, text) {
			continue
		}
		ran++
		seen := slices.ContainsFunc(result.Findings, func(f action.Finding) bool { return f.Action == "test.mark" })
		if !seen && (result.Syntax == nil || i < fixed || bashAccepts(text)) {
			t.Errorf("bash ran the stand-in unseen (%v, %v): %q", result.Syntax, result.Findings, text)
		}
	}
	if ran < least {
		t.Errorf("bash ran the stand-in for only %d of %d texts", ran, len(texts))
	}
}

func bashLeavesMark(scene classify.Scene, text string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	bash := exec.CommandContext(ctx, "bash", "-c", text)
	bash.Dir, bash.Env = scene.Dir, scene.Env
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_ = bash.Run() // Many of the texts fail, after or before the mark.
	if bash.Process != nil {
		_ = syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) // A mangled text may leave an endless loop behind.
	}
	_, err := os.Stat(filepath.Join(scene.Dir, "mark"))
	return err == nil
}

func bashAccepts(text string) bool { return exec.Command("bash", "-n", "-c", text).Run() == nil }
