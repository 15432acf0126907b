package files

import (
	"regexp"
	"slices"
	"strings"

	"wardsh/internal/classify/catalog/trust"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const searchOptions = `e|regexp= f|file= A|after-context= B|before-context= C|context= m|max-count= c|count l|files-with-matches
	q|quiet|silent v|invert-match i|ignore-case F|fixed-strings w|word-regexp x|line-regexp o|only-matching help `

// searchTools print the lines that match a pattern.
var searchTools = []tool.Tool{
	{Names: "grep egrep fgrep rgrep ggrep ugrep pcregrep pcre2grep zgrep zegrep zfgrep bzgrep xzgrep zstdgrep",
		Options: searchOptions + `L|files-without-match r|R|recursive|dereference-recursive E|extended-regexp P|perl-regexp d|directories=
		D|devices= include= exclude= exclude-dir= exclude-from= label= binary-files= color|colour=? group-separator=`,
		Safe: "c l L q", Run: grep},
	{Names: "rg", Style: tool.Exact, Options: searchOptions + `g|glob|iglob= t|type= T|type-not= r|replace= j|threads= M|max-columns=
		E|encoding= d|max-depth= max-filesize= color= colors= sort= sortr= type-add= ignore-file= engine= pre= pre-glob=`,
		Safe: "c l q files files-without-match count-matches type-list", Run: grep},
	{Names: "ag ack ack-grep", Options: "l|files-with-matches c|count v|invert-match g= G= A= B= C=? m= ignore= ignore-dir= depth=",
		Safe: "c l L g f", Run: grep},
}

func grep(c *tool.Call) {
	patterns, names := c.Values("e"), c.Operands
	if c.Has("f") {
		patterns = append(patterns, word.Unknown)
	} else if patterns == nil {
		patterns, names = []string{c.Operand(0)}, c.From(1)
	}
	walks := tool.In(c.Name, "rg ag ack ack-grep")
	recursive := walks || c.Has("r") || c.Value("d") == "recurse" || c.Name == "rgrep"
	if len(names) == 0 && recursive && (!walks || c.Stdin.Inherited) {
		names = []string{"."}
	}
	trust.Searches(c, patterns, names)
	if len(names) == 0 {
		show(c, matchingLines(c, c.Stdin, patterns))
		return
	}
	if len(names) == 1 && !word.IsGlob(names[0]) && (!recursive || c.Stat(names[0]) == tool.Regular) {
		show(c, matchingLines(c, read(c, names[0]), patterns))
		return
	}
	// A search of many files for an ordinary word brings no key out of them.
	sweeps := fitsKey(c, patterns)
	except := slices.Concat(c.Values("exclude"), c.Values("exclude-dir"))
	var only []string
	for _, glob := range c.Values("include g") {
		if excluded, ok := strings.CutPrefix(glob, "!"); ok {
			except = append(except, excluded)
		} else {
			only = append(only, glob)
		}
	}
	for _, name := range names {
		at := c.At(name)
		switch {
		case !sweeps:
			c.Emit(shell.Text(word.Unknown, shell.Source{File: at}))
			if !word.IsGlob(name) && c.Stat(name) != tool.Folder {
				c.Touch(tool.Read, name)
			}
		case recursive && only != nil:
			for _, glob := range only {
				c.Affect(tool.Effect{Op: tool.Read, Location: below(at, word.Deep+"/"+word.Glob(glob))})
			}
		default:
			c.Affect(tool.Effect{Op: tool.Read, Location: at, Tree: recursive && !c.Has("t"), Except: except})
		}
	}
}

// sampleKey has the fixed parts of a private key and a keystore, and each character of their random parts.
const sampleKey = `-----BEGIN OPENSSH PRIVATE KEY-----
-----BEGIN RSA PRIVATE KEY-----
b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW
qA7zW0sX3eD9cR1fV5tG8bY2hN6uJ4mI+kO/lPQaZwSxEdCrFvTgByHnUjMiKoLp==
{"address":"","crypto":{"ciphertext":""}}`

// fitsKey reports whether a search would print lines of a key, as far as its patterns are known.
func fitsKey(c *tool.Call, patterns []string) bool {
	if c.Has("v passthru") {
		return true
	}
	matcher := searchPattern(c, patterns)
	return matcher != nil && slices.ContainsFunc(splitLines(sampleKey), matcher.MatchString)
}

func matchingLines(c *tool.Call, input shell.Stream, patterns []string) shell.Stream {
	return input.Map(func(text string) string {
		if len(text) > maxMatchedText {
			return text // any of its lines may be kept
		}
		matcher := searchPattern(c, patterns)
		if matcher == nil || c.Has("A B C n b H replace") {
			return word.Obscure(text)
		}
		spend(c, text)
		var kept []string
		parts, inverts := c.Has("o"), c.Has("v")
		for _, line := range splitLines(text) {
			switch {
			case word.IsGlob(line):
				kept = append(kept, someOf(line))
			case word.HasHole(line) && parts:
				kept = append(kept, word.Obscure(line))
			case parts:
				kept = append(kept, matcher.FindAllString(line, maxMatches)...)
			case word.HasHole(line) || matcher.MatchString(line) != inverts:
				kept = append(kept, line)
			}
		}
		// What a file holds now may not be what it holds by then, so no match is not proof of no output.
		if kept == nil {
			return word.Unknown
		}
		return joinLines(kept)
	})
}

func searchPattern(c *tool.Call, patterns []string) *regexp.Regexp {
	choices := make([]string, len(patterns))
	for i, pattern := range patterns {
		switch pattern = word.Plain(pattern); {
		case c.Has("F") || c.Name == "fgrep":
			choices[i] = regexp.QuoteMeta(pattern)
		case c.Has("E P") || tool.In(c.Name, "egrep rg ag ack"):
			choices[i] = pattern
		default:
			choices[i] = fromBasic(pattern)
		}
	}
	expression := "(?:" + strings.Join(choices, "|") + ")"
	if c.Has("x") {
		expression = "^" + expression + "$"
	} else if c.Has("w") {
		expression = `\b` + expression + `\b`
	}
	return compile(expression, c.Has("i"))
}

// Matching costs the pattern's size times the text's, once for each match, so all three are bounded.
const (
	maxPattern     = 512
	maxMatchedText = 64 << 10
	maxMatches     = 64 // in one line
)

// compile returns nil for a pattern that is not known, too long, or beyond Go's syntax.
func compile(expression string, anyCase bool) *regexp.Regexp {
	if !word.Known(expression) || len(expression) > maxPattern {
		return nil
	}
	if anyCase {
		expression = "(?i)" + expression
	}
	compiled, _ := regexp.Compile(expression)
	return compiled
}

// fromBasic turns a POSIX basic regular expression into an extended one.
func fromBasic(pattern string) string {
	const swapped = "(){}|+?"
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '\\' && i+1 < len(pattern):
			if i++; strings.IndexByte(swapped, pattern[i]) < 0 {
				out.WriteByte(b)
			}
		case strings.IndexByte(swapped, b) >= 0:
			out.WriteByte('\\')
		}
		out.WriteByte(pattern[i])
	}
	return out.String()
}
