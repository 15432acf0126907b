package machine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// These tools list processes. A list that matters has a PID file as its source,
// so that kill sees the same in $(pgrep sshd) as in $(cat /run/sshd.pid).
var listingTools = []tool.Tool{
	{Names: "pgrep", Options: pkillOptions, Run: func(c *tool.Call) { printPIDs(c, matchedByPattern(c)) }},
	{Names: "pidof", Options: "o= S=", Run: func(c *tool.Call) { printPIDs(c, matchedByName(c.Operands)) }},
	{Names: "ps", Options: "C= o|format= O= u|user= U|User= p|pid= ppid= g= G= t= s= sort=", Run: func(c *tool.Call) {
		// BSD's options have no dash, and ps reads -aux as aux.
		bsd := c.Operand(0) + c.Value("u")
		all := c.Has("e A x") || strings.Contains(bsd, "x") && (c.Has("a") || !c.Has("u")) || isOwnAccount(c, c.Value("u U"))
		if all && !c.Has("sort") { // A ranking is made to pick from.
			printPIDs(c, everyProcess)
		} else {
			printPIDs(c, matchedByName(strings.Split(c.Value("C"), ",")))
		}
	}},
	{Names: "lsof", Style: tool.Raw, Owns: ownsDisks, Run: func(c *tool.Call) {
		if slices.ContainsFunc(c.Operands, func(arg string) bool { return strings.HasSuffix(arg, ":22") || strings.HasSuffix(arg, ":ssh") }) {
			printPIDs(c, sshServer)
		}
	}},
}

func pidFile(c *tool.Call, who victim) shell.Source {
	return shell.Source{File: c.At("/run/" + string(who) + ".pid")}
}

func printPIDs(c *tool.Call, who victim) {
	if who != "" {
		c.Emit(shell.Text(word.Unknown+"\n", pidFile(c, who)))
	}
}

// listedIn returns whose IDs come from a source, if that matters.
func listedIn(source shell.Source) victim {
	name, ok := strings.CutSuffix(source.File.Path, ".pid")
	if !ok || !strings.HasSuffix(path.Dir(name), "/run") {
		return ""
	}
	if who := victim(path.Base(name)); who == everyProcess {
		return who
	}
	return matchedByName([]string{name})
}

// Sift returns the output of a call, with any list of processes that it took in narrowed to those that it lets through.
func Sift(c *tool.Call, output shell.Stream) shell.Stream {
	for _, source := range output.Sources {
		if who := listedIn(source); who != "" && slices.Contains(c.Inputs(), source) {
			output.Sources = slices.DeleteFunc(slices.Clone(output.Sources), func(s shell.Source) bool { return s == source })
			if who = survivors(c, who); who != "" {
				output.Sources = append(output.Sources, pidFile(c, who))
			}
		}
	}
	return output
}

func survivors(c *tool.Call, who victim) victim {
	switch {
	case who == everyProcess && c.Conditional:
	case tool.In(c.Name, "grep egrep fgrep ggrep rg") && !c.Has("o f"):
		pattern := strings.ReplaceAll(cmp.Or(strings.Join(c.Values("e"), "|"), c.Operand(0)), `\|`, "|")
		if c.Has("i") {
			pattern = "(?i)" + pattern
		}
		return narrow(who, pattern, c.Has("v"))
	case strings.HasSuffix(c.Name, "awk"):
		return awkSurvivors(who, c.Operand(0))
	case who != everyProcess, tool.In(c.Name, "cat echo printf tee cut tr sort tac paste"), c.Name == "uniq" && len(c.Options) == 0,
		c.Name == "tail" && strings.HasPrefix(c.Value("n")+c.Operand(0), "+"), c.Name == "sed" && c.Operand(0) == "1d":
		return who
	}
	return "" // Any other filter picks some of them.
}

// awkSurvivors follows a program of the form CONDITION && ... { print ... }.
func awkSurvivors(who victim, program string) victim {
	conditions, body, _ := strings.Cut(program, "{")
	if !strings.HasPrefix(strings.TrimSpace(body), "print") || strings.Contains(body, "{") {
		return ""
	}
	for condition := range strings.SplitSeq(conditions, "&&") {
		parts := strings.FieldsFunc(" "+condition+" ", func(r rune) bool { return r == '/' || r == '"' })
		if len(parts) == 3 {
			who = narrow(who, parts[1], strings.Contains(parts[0], "!"))
		} else if test := strings.Join(strings.Fields(condition), ""); test != "" && !tool.In(test, "NR>1 NR!=1 NR>=2") {
			return ""
		}
	}
	return who
}

// narrow keeps the processes whose lines match a pattern, or those whose lines do not.
func narrow(who victim, pattern string, inverted bool) victim {
	matched := matching(pattern)
	switch hit := matched == who || matched == everyProcess; {
	case hit != inverted:
		return who
	case who == everyProcess && !inverted:
		return matched
	}
	return ""
}
