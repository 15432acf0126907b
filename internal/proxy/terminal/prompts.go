package terminal

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"wardsh/internal/classify/tool"
)

// This file holds what can be told from the looks of a line.

// sigils end shells' prompts. Many other programs' end in ">", which says less.
const sigils = "$#%❯»λ➤▶→"

func lastRune(prefix string) rune {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(prefix, " \u00a0"))
	return last
}

func looksLikePrompt(prefix string) bool { return strings.ContainsRune(sigils, lastRune(prefix)) }

// looksLikeQuestion reports whether prefix is how a program, and not a shell, asks for a line.
func looksLikeQuestion(prefix string) bool {
	prefix = strings.TrimRight(prefix, " ")
	if strings.ContainsRune("])", lastRune(prefix)) { // as do prompts that show a folder or a branch
		return strings.Contains(prefix, "? ") || strings.Contains(strings.ToLower(prefix), "y/n") || prefix == "(gdb)" || prefix == "(Pdb)"
	}
	return strings.ContainsRune("?:=", lastRune(prefix)) || strings.HasSuffix(prefix, ">>>") || strings.HasSuffix(prefix, "...")
}

// alike reports whether two prefixes could be one prompt, in another folder or at another time.
func alike(a, b string) bool {
	stem := func(prefix string) string {
		runes := []rune(strings.Map(func(r rune) rune {
			if r >= '0' && r <= '9' {
				return '0'
			}
			return r
		}, prefix))
		return string(runes[:min(len(runes), 3)])
	}
	return a != "" && (a == b || stem(a) == stem(b) && !strings.ContainsRune("?:", lastRune(a)))
}

// afterPrompt returns what follows the prompt on a line, where the prompt has to be guessed.
func afterPrompt(line string) (text string, ok bool) {
	if search, text, ok := strings.Cut(line, "': "); ok && strings.Contains(search, "i-search)`") {
		return text, true
	}
	for _, ends := range [...]string{sigils, ">"} {
		for i, r := range line {
			if rest := line[i+utf8.RuneLen(max(r, 0)):]; r != utf8.RuneError && strings.ContainsRune(ends, r) && strings.HasPrefix(rest, " ") {
				return rest[1:], true
			}
		}
	}
	return line, false
}

// clientOf returns a command that would have led to prefix, if that is a database client's prompt.
func clientOf(prefix string) string {
	prefix = strings.TrimRight(prefix, " ")
	if name, state, ok := strings.Cut(prefix, "="); ok && name != "" && strings.Trim(name, wordBytes) == "" && slices.Contains([]string{"#", ">", "*#", "*>", "!#", "!>"}, state) {
		return "psql " + name
	}
	if prefix == "mysql>" || strings.HasPrefix(prefix, "MariaDB [") || strings.HasPrefix(prefix, "MySQL [") {
		return "mysql"
	}
	return ""
}

const wordBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// looksLikeClient reports whether prefix could be a database client's prompt, and not a shell's.
func looksLikeClient(prefix string) bool {
	body, isSuperuser := strings.CutSuffix(strings.TrimRight(prefix, " "), "#")
	return lastRune(prefix) == '>' || isSuperuser && strings.ContainsRune(`=-'"(*!^$`, lastRune(body))
}

// appetite is how much of the terminal's input a command reads as data.
type appetite uint8

const (
	nothing appetite = iota // or it is not known
	oneLine
	untilItQuits
	toTheEnd
)

// These read their input as data: filters when they are given no file, and the others when they are given no script.
const (
	filters      = " cat sort uniq wc tac rev nl base64 md5sum sha1sum sha256sum xxd od jq "
	sinks        = " tee dd mail mailx sendmail wall write tr xargs mapfile readarray "
	interpreters = " python ipython node deno irb ruby perl php lua bc dc ghci R julia "
	consoles     = " sqlite gdb lldb ed ftp sftp lftp telnet nc ncat socat select more "
)

func appetiteOf(argv []string) appetite {
	name := " " + strings.TrimRight(filepath.Base(argv[0]), "0123456789.") + " "
	hasOperand := slices.ContainsFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	switch {
	case name == " read ":
		return oneLine
	case strings.Contains(sinks, name), !hasOperand && strings.Contains(filters, name):
		return toTheEnd
	case strings.Contains(consoles, name), !hasOperand && strings.Contains(interpreters, name):
		return untilItQuits
	}
	return nothing
}

// appetiteOfText is appetiteOf for a command line. It is rough, and says nothing where it is in doubt.
func appetiteOfText(text string) (most appetite) {
	if strings.Contains(text, "<") {
		return nothing
	}
	isSeparator := func(r rune) bool { return r == ';' || r == '&' || r == '\n' }
	for command := range strings.FieldsFuncSeq(strings.ReplaceAll(text, "||", ";"), isSeparator) {
		command, _, isPipeline := strings.Cut(command, "|")
		command, _, _ = strings.Cut(command, ">")
		words := strings.Fields(command)
		loops := len(words) > 0 && words[0] == "while"
		for len(words) > 0 && (tool.In(words[0], "sudo env exec time while if") || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
		if len(words) > 0 {
			reads := appetiteOf(words)
			if reads == oneLine && loops {
				reads = untilItQuits
			}
			most = max(most, reads)
		}
		if isPipeline { // the rest may be a loop that reads the pipe
			break
		}
	}
	return most
}
