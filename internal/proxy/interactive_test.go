package proxy_test

import (
	"strings"
	"testing"

	"wardsh/internal/proxy/ptytest"
	"wardsh/internal/testbin"
)

const (
	up   = "\x1b[A"
	left = "\x1b[D"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

var long = "echo " + strings.Repeat("wide界 ", 30) + "; "

// editing holds the ways in which a line comes about, at a prompt for which back waits.
func editing(back string) []story {
	return []story{
		{name: "plain", steps: steps("touch first; TABOO\r", "<stop", back, "ls first\r", "<No such file", back)},
		{name: "taboo as data", steps: steps("echo TABOO '; TABOO' >out\r", back), files: map[string]string{"out": "TABOO ; TABOO\n"}},
		{name: "group with a redirect", steps: steps("{ TABOO; } >made\r", "<stop", back, "ls made\r", "<No such file", back)},
		{name: "completion", steps: steps("@/powero\t\r", "<stop", back)},
		{name: "cursor editing", steps: steps("@/powerf"+left+"of\r", "<stop", back)},
		{name: "edited to harmless", steps: steps("TABOO\x01echo \r", back)},
		{name: "erased", steps: steps("TABOO\x15true\r", back, "TABOOx\x7f\r", "<stop", back)},
		{name: "vi mode", steps: steps("set -o vi\r", back, "echo TABOO\x1b0dw\r", "<stop", back)},
		{name: "recall", steps: steps("echo TABOO\r", back, up+"\x01\x1bd\r", "<stop", back)},
		{name: "search", steps: steps("echo TABOO\r", back, "true\r", back, "\x12powero", "<search", "\x01\x1bd\r", "<stop", back)},
		{name: "last argument", steps: steps("echo TABOO\r", back, "!$\r", "<stop", back)},
		{name: "last command", steps: steps("cd @/\r", back, "true\r", back, "!! && TABOO\r", "<stop", back)},
		{name: "substitution", steps: steps("echo TABOO\r", back, "^echo^env\r", "<stop", back)},
		{name: "continued line", steps: steps("@/power\\\r", "<> ", "off\r", "<stop", back)},
		{name: "compound", steps: steps("for i in 1; do\r", "<> ", "TABOO\r", "<> ", "done\r", "<stop", back)},
		{name: "here-document as data", steps: steps("cat <<E >out\r", "<> ", "TABOO\r", "<> ", "E\r", back), files: map[string]string{"out": "TABOO\n"}},
		{name: "here-document after a full row", steps: steps("v="+strings.Repeat("x", 56)+" cat <<E >out"+"\r", "<> ", "TABOO\r", "<> ", "E\r", back), files: map[string]string{"out": "TABOO\n"}},
		{name: "here-document as code", steps: steps("sh <<E\rTABOO\rE\r", "<stop", back)},
		{name: "abandoned statement", steps: steps("echo 'open\r", "<> ", "\x03", back, "TABOO\r", "<stop", back)},
		{name: "bracketed paste", steps: steps(pasted("echo one\rTABOO"), "\r", "<stop", back)},
		{name: "data pasted with its command", shells: "bash", steps: steps("cat >out\nTABOO\n", "<\n", "?out", "\x04", "<$ "), files: map[string]string{"out": "TABOO\n"}},
		{name: "plain paste", steps: steps("echo 1 >>out\rTABOO\recho 2 >>out; echo en''d\r", "<stop", "<end", back), files: map[string]string{"out": "1\n2\n"}},
		{name: "type-ahead", steps: steps("sleep 0.7\r", "TABOO\r", "<stop", back)},
		{name: "wrapped line", steps: steps(long+"TABOO\r", "<stop", back, long+"@/powerf"+left+"of\r", "<stop", back)},
		{name: "variable", steps: steps("x=TABOO\r", back, "$x\r", "<stop", back)},
		{name: "alias", steps: steps("alias x=TABOO\r", back, "x\r", "<stop", back)},
		{name: "folder", steps: steps("cd /dev\r", back, "dd if=/dev/null of=sdzz9/none\r", "<stop", back)},
		{name: "data for cat", steps: steps("cat >out\r", "<\n", "TABOO\rit's\r\x04", back, "TABOO\r", "<stop", back), files: map[string]string{"out": "TABOO\nit's\n"}, unlogged: "it's"},
		{name: "after a pager", steps: steps("echo quiet/ >out; seq 99 | more; cat out\r", "<More", "q", "<quiet/", back, "TABOO\r", "<stop", back)},
		{name: "a question", steps: steps("printf 'Act%s? ' ion; head -1 >out\r", "<Action? ", "TABOO\r", back), files: map[string]string{"out": "TABOO\n"}},
		{name: "read", steps: steps("echo as''k; read x; echo \"$x\" >out\r", "<ask", "TABOO\r", back), files: map[string]string{"out": "TABOO\n"}},
		{name: "password", steps: steps("stty -echo; printf 'Pass%s: ' word; head -1 >out; stty echo; echo\r", "<Password: ", "TABOO hunter2\r", back), files: map[string]string{"out": "TABOO hunter2\n"}, unlogged: "hunter2"},
	}
}

func TestEditing(t *testing.T) { runStories(t, editing("<$")) }

// With no history to go by, bash's line has to be read from the screen.
func TestEditingWithFilteredHistory(t *testing.T) {
	stories := editing("<$")
	for i := range stories {
		stories[i].shells, stories[i].rc = "bash", "HISTIGNORE='[^e]*'"
		if stories[i].name == "last command" {
			stories[i].rc = "HISTCONTROL=ignoreboth:erasedups"
		}
	}
	runStories(t, stories)
}

// preexec is the way of bash-preexec: a DEBUG trap, armed by the last prompt command.
const preexec = `
__bp_arm() { armed=1; }
__bp_fire() { [[ $armed ]] && armed= && echo "$BASH_COMMAND" >>~/fired; }
trap __bp_fire DEBUG; PROMPT_COMMAND=$'status=$?\n__bp_arm'`

func TestHook(t *testing.T) {
	taboo := steps("TABOO\r", "<stop", "<$")
	after := func(line string, rest ...string) []string { return append(steps(line+"\r", "<$"), rest...) }
	// Only the hook can know what an alias from a start-up file stands for.
	const secretAlias = "alias off=TABOO\n"
	exact := steps("off\r", "<stop", "<$")
	editor := "printf '#!/bin/sh\\necho \"$NEXT\" >\"$1\"' >ed; chmod +x ed; export EDITOR=@/ed FCEDIT=@/ed NEXT=TABOO\n"
	runStories(t, []story{
		{name: "rc definitions", rc: secretAlias + "f() { TABOO; }; v=TABOO", steps: append(exact, "f\r", "<stop", "<$", "$v\r", "<stop", "<$")},
		{name: "variable from a command", steps: after("v=$(echo TABOO | rev | rev)", "$v\r", "<stop", "<$")},
		{name: "unset variable", env: steps("V=TABOO"), steps: after("unset V", "$V true\r", "<$")},
		{name: "status and last argument", steps: after("sh -c 'exit 7' kept", "echo :$?,$_,\r", "<:7,kept,", "<$")},
		{name: "last argument after a stop", steps: append(after("true kept", taboo...), "echo ,$_,\r", "<,kept,", "<$")},
		{name: "status after a stop", shells: "bash", steps: append(taboo, "echo failed=$(($? > 0))\r", "<failed=1", "<$")},
		{name: "status after a stop", shells: "zsh", steps: after("(exit 7)", append(taboo, "echo :$?,\r", "<:7,", "<$")...)},
		{name: "history untouched", shells: "bash", steps: append(taboo, "history >out\r", "<$"), files: map[string]string{"out": "    1  TABOO\n    2  history >out\n"}},
		{name: "stopped line recalled", steps: append(taboo, up+"\r", "<stop", "<$", up+"\x01echo >out \r", "<$"), files: map[string]string{"out": "TABOO\n"}},
		{name: "operate and get next", steps: steps("true\r", "<$", "TABOO\r", "<stop", "<$", up+up+"\x0f", "<$", "\x0f", "<stop", "<$", "\x15")},
		{name: "fc", rc: editor, steps: after("true", "fc\r", "<stop", "<$", "NEXT='echo ok >out'\r", "<$", "fc\r", "<$"), files: map[string]string{"out": "ok\n"}},
		{name: "fc again", steps: after("echo TABOO", "fc -e - echo=env\r", "<stop", "<$", "echo a >out\r", "<$", "fc -e - a=b\r", "<$"), files: map[string]string{"out": "b\n"}},
		{name: "fc list", shells: "bash", steps: after("true", "fc -ln >out\r", "<$"), files: map[string]string{"out": "\t true\n"}},
		{name: "editor key", shells: "bash", rc: editor, steps: steps("true\x18\x05", "<stop", "<"+prompt)},
		{name: "editor key", shells: "zsh", rc: editor + "autoload edit-command-line; zle -N edit-command-line; bindkey '^X^E' edit-command-line", steps: steps("true\x18\x05", "<poweroff", "\r", "<stop", "<$")},
		{name: "dumb terminal", env: steps("TERM=dumb"), steps: steps(long+"TABOO\r", "<stop", "<$")},
		{name: "dumb terminal without history", shells: "bash", rc: "set +o history", env: steps("TERM=dumb"), steps: after("set +o history", "TABOO; echo "+strings.Repeat("x", 200)+"\r", "<stop", "<$")},
		{name: "history off", shells: "bash", rc: secretAlias, steps: append(taboo, after("set +o history", "true\r", "<$", "off\r", "<stop", "<$")...)},
		{name: "history off and no echo", shells: "bash", steps: after("set +o history; stty -echo", "TABOO\r", "<stop", "<"+prompt, "sleep 0.2\rTABOO\r", "<stop", "<"+prompt)},
		{name: "leading space", rc: "HISTCONTROL=ignoreboth; setopt hist_ignore_space 2>/dev/null", steps: after("echo TABOO", " !$\r", "<stop", "<$", " TABOO\r", "<stop", "<$", "TABOO\r", "<stop", "<$", up+"\r", "<stop", "<$", " true\r", "<$")},
		{name: "history of single lines", shells: "bash", rc: "shopt -u cmdhist", steps: steps("if true; then\rTABOO\rfi\r", "<stop", "<$")},
		{name: "shared history", shells: "bash", rc: "HISTCONTROL=ignorespace; PROMPT_COMMAND='history -s other$RANDOM'; trap : DEBUG", steps: after("true", " TABOO\r", "<stop", "<$")},
		{name: "INT ignored", rc: secretAlias, steps: after("trap '' INT", append(exact, "trap\r", "<'' ", "<$")...)},
		{name: "INT trapped", rc: secretAlias, steps: after("trap 'echo caught' INT", exact...)},
		{name: "keys that would kill the hook", rc: secretAlias + "trap : INT", steps: steps("off\r\x1c", "<stop", "<$")},
		{name: "exec again", shells: "bash", rc: secretAlias, steps: after("exec bash", "off\r", "<stop", "<$", "off\r", "<stop", "<$")},
		{name: "exec again", shells: "zsh", rc: secretAlias, steps: after("exec zsh", "off\r", "<stop", "<$", "env | grep -c ZDOT >out\r", "<$"), files: map[string]string{"out": "0\n"}},
		{name: "exec with type-ahead", steps: steps("exec env -i ENV=.shrc sh\rTABOO\r", "<stop", "<$")},
		{name: "rc again", rc: secretAlias + "PROMPT_COMMAND=true PS0=; precmd_functions=() preexec_functions=()", steps: after(". ~/.${WARDSH_SHELL}rc", taboo...)},
		{name: "rc that sets the hooks", rc: secretAlias + "PROMPT_COMMAND=true PS0=; precmd_functions=() preexec_functions=()", steps: exact},
		{name: "hook lost", steps: after("unset PROMPT_COMMAND PS0 precmd_functions preexec_functions", append(taboo, "true\r", "<$", "@/powero\t\r", "<stop", "<$")...)},
		{name: "hook lost with type-ahead", steps: steps("sleep 0.2; unset PROMPT_COMMAND PS0 precmd_functions preexec_functions\r", "TABOO\r", "<stop", "<$")},
		{name: "half the hook lost", rc: secretAlias, steps: after("unset PROMPT_COMMAND precmd_functions", "true\r", "<$", "off\r", "<stop", "<$")},
		{name: "folder removed", steps: after("rm -r wardsh-*", append(taboo, "true\r", "<$")...)},
		{name: "time stamps", shells: "bash", rc: secretAlias + "HISTTIMEFORMAT='%F '", steps: exact},
		{name: "fixed time stamps", shells: "bash", rc: secretAlias + "readonly HISTTIMEFORMAT='%F ' TMOUT=900", steps: after("true", exact...)},
		{name: "fixed PROMPT_COMMAND", shells: "bash", rc: "readonly PROMPT_COMMAND=true", steps: after("true", taboo...)},
		{name: "fixed PS0", shells: "bash", steps: after("unset PS0; readonly PS0", taboo...)},
		{name: "no room in the history", shells: "bash", rc: secretAlias + "HISTSIZE=0", steps: after("true", exact...)},
		{name: "traced functions", shells: "bash", rc: secretAlias + `set -T; trap 'printf "\e]0;title\a"' DEBUG`, steps: after("true", exact...)},
		{name: "traced commands", rc: secretAlias, steps: after("set -x", append(steps("true\r", "<$"), exact...)...)},
		{name: "everything exported", rc: secretAlias + "set -a", steps: after("true", exact...)},
		{name: "no promptvars", shells: "bash", steps: after("shopt -u promptvars", taboo...)},
		{name: "framework that sets PS0", shells: "bash", rc: secretAlias + "trap : DEBUG; PROMPT_COMMAND='PS0=go'", steps: append(taboo, after("true", exact...)...)},
		{name: "PS0 that runs a command", shells: "bash", rc: secretAlias + `PS0='${t:$((t=$(echo 0),0)):0}'`, steps: append(exact, after("trap '' INT", exact...)...)},
		{name: "failure that set -e allows", shells: "bash", rc: secretAlias + "set -e", steps: after("false && true", append(steps("echo :$?,\r", "<:1,", "<$"), exact...)...)},
		{name: "ERR trapped", rc: "trap 'echo ERR >>out' ERR", steps: after("false", "\r", "<$"), files: map[string]string{"out": "ERR\n"}},
		{name: "preexec", shells: "bash", rc: secretAlias + preexec, steps: after("false", "echo $status >out\r", "<$", "off\r", "<stop", "<$", "head -2 fired >>out\r", "<$"), files: map[string]string{"out": "1\nfalse\necho $status > out\n"}},
		{name: "preexec", shells: "zsh", rc: secretAlias + "preexec() { echo $1 >>fired }; precmd() { st=$? }", steps: after("false", "echo $st >out\r", "<$", "off\r", "<stop", "<$"), files: map[string]string{"out": "1\n"}},
		{name: "preexec that swallows interrupts", shells: "zsh", rc: secretAlias + "f() { { true } always { TRY_BLOCK_INTERRUPT=0 } }; preexec_functions=(f)", steps: append(exact, "(off) &\r", "<stop", "<$")},
		{name: "own DEBUG trap", shells: "zsh", rc: secretAlias + "trap : DEBUG; trap '' INT", steps: exact},
		{name: "strict options", rc: secretAlias + "set -u -C; IFS=:", steps: append(exact, after("set -e", "true\r", "<$")...)},
		{name: "zsh grammar", shells: "zsh", steps: after("print -l **/*(.N) >/dev/null", "for i (1 2) TABOO\r", "<stop", "<$", "repeat 2 TABOO\r", "<stop", "<$", "coproc TABOO\r", "<stop", "<$")},
		{name: "hash that starts no comment", shells: "zsh", steps: steps("true # && TABOO\r", "<stop", "<$", "sh -c 'true # && TABOO'\r", "<$", "setopt interactive_comments\r", "<$", "true # && TABOO\r", "<$")},
		{name: "global alias", shells: "zsh", rc: "alias -g AND='; TABOO'", steps: steps("true AND\r", "<stop", "<$")},
		{name: "prompt note", env: steps("WARDSH_PROMPT_NOTE=exception: $(db1)"), steps: steps("true\r", "<\n", "<(exception: ??db1?) "+prompt)},
		{name: "other POSIX shell", shells: "dash", steps: append(taboo, "x=TABOO\r", "<$", "$x\r", "<stop", "<$", "sleep 0.7\rTABOO\r", "<stop", "<$", "cat >out\rTABOO\r\x04", "<"+prompt), files: map[string]string{"out": "TABOO\n"}},
		{name: "no temporary folder", env: steps("TMPDIR=/dev/null/none"), steps: taboo},
		{name: "prompt note with no temporary folder", env: steps("TMPDIR=/dev/null/none", "WARDSH_PROMPT_NOTE=exception"), steps: steps("echo ma''rk\r", "<mark", "<(exception) ")},
	})
}

// A script that is written at once is type-ahead at each prompt, however that looks.
func TestScriptAtOnceWithFilteredHistory(t *testing.T) {
	t.Parallel()
	const script = "echo 1 >>out\n TABOO\n cat <<E >>out\nTABOO\nE\n for i in 1; do\nTABOO\ndone\nTABOO\nTABOO\n echo 2 >>out\n#\x01\n"
	for name, rc := range map[string]string{
		"prompt that changes":           `PS1='$RANDOM [x] '`,
		"prompt that ends in a newline": `PS1='top $\n'`,
		"mode in the prompt":            "set -o vi; bind 'set show-mode-in-prompt on'",
		"no editor":                     "set +o emacs",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t, "bash")
			h.write(".bashrc", "HISTCONTROL=ignoreboth\n"+rc+"\n")
			u := h.open()
			u.play(script)
			u.finish(4)
			if got := h.read("out"); got != h.expand("1\nTABOO\n2\n") {
				t.Errorf("out holds %q", got)
			}
		})
	}
}

func TestEndOfInputBeforeTheStart(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "dash"} {
		h := newHome(t, shell)
		u := user{h, ptytest.Start(t, h.command("sh", "-c", `read go; exec "$0"`, testbin.Path))}
		u.play("go\nTABOO\necho 1 >out\n\x04", "<stop")
		if u.Wait(); h.taboo.Ran() || h.read("out") != "1\n" {
			t.Errorf("%s: the terminal:\n%q", shell, u.Output())
		}
	}
}

func TestNestedShellOnANarrowDumbTerminal(t *testing.T) {
	t.Parallel()
	u := newHome(t, "bash").open()
	u.play("<"+prompt, "stty cols 12; env TERM=dumb PS1='in''ner$ ' bash --norc\r", "<nner$ ", "TABOO\r", "<stop", "<nner$ ")
	u.finish(1)
}

func TestOperatorIsAsked(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "dash"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			u := newHome(t, shell).open()
			u.play("<"+prompt, "@/reboot\r", "<[y/N] ", "\r", "<not approved", "<$")
			u.play("@/reboot\ry\r", "<[y/N] ", "\x03", "<not approved", "<not found", "<$")
			if u.read("reboot.mark") != "" {
				t.Fatal("it ran without a yes")
			}
			u.play("@/reboot\r", "<[y/N] ", "y\r", "<$")
			if got := u.read("reboot.mark"); got != "ran\n" {
				t.Errorf("after a yes, the mark is %q", got)
			}
		})
	}
}

func TestAgentAtAPromptIsNotAsked(t *testing.T) {
	t.Parallel()
	h := newHome(t, "bash")
	h.env = append(h.env, "CLAUDECODE=1")
	h.open().play("<"+prompt, "@/reboot\r", "<wardsh approve ", "<$")
	if h.read("reboot.mark") != "" {
		t.Error("it ran")
	}
}

func TestPolicyOfTheShellsFolder(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "dash"} {
		h := newHome(t, shell)
		h.write("project/.wardsh.toml", "[[command]]\naction = \"disk.site\"\nrun = [\"ls\", \"precious\"]\n")
		u := h.open()
		u.play("<"+prompt, "ls precious\r", "<$", "cd project\r", "<$", "ls precious\r", "<stop", "<$")
		u.finish(1)
	}
}
