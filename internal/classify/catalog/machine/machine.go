// Package machine knows the tools that change a machine itself: disks, storage, power, boot, accounts and access.
package machine

import (
	"slices"
	"strings"
	"unicode"

	"wardsh/internal/classify/tool"
)

// Tables holds the package's tools, one table for each file.
var Tables = [][]tool.Tool{
	processTools, unitTools, packageTools, powerTools, inspectTools, keyTools, configTools, accountTools, networkTools, launchdTools,
	partitionTools, formatTools, eraseTools, fileSystemTools, volumeTools, poolTools, applianceTools, guestTools, hypervisorTools, bootTools,
	listingTools, imageTools, firewallTools,
}

// only reports whether every option that was given is among names.
func only(c *tool.Call, names string) bool {
	return !slices.ContainsFunc(c.Options, func(o tool.Option) bool { return !o.Is(names) })
}

// anyIn reports whether one of words is in list.
func anyIn(words []string, list string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return tool.In(w, list) })
}

// expand returns the first word in list that is given, or else the first that it
// abbreviates. Anything else comes back as it is.
func expand(given, list string) string {
	if given == "" || tool.In(given, list) {
		return given
	}
	for full := range strings.FieldsSeq(list) {
		if strings.HasPrefix(full, given) {
			return full
		}
	}
	return given
}

// lowerOperands is for tools whose verbs may be written in any case.
func lowerOperands(c *tool.Call, count int) {
	c.Operands = slices.Clone(c.Operands)
	for i := range min(count, len(c.Operands)) {
		c.Operands[i] = strings.ToLower(c.Operands[i])
	}
}

// reach moves a call that acts on the machine at [user@]host[:port], if one is named.
func reach(c *tool.Call, address string) {
	if address == "" {
		return
	}
	host := address[strings.LastIndexByte(address, '@')+1:]
	if inner, ok := strings.CutPrefix(host, "["); ok {
		host, _, _ = strings.Cut(inner, "]")
	} else if strings.Count(host, ":") == 1 {
		host, _, _ = strings.Cut(host, ":")
	}
	c.Invocation = c.Child(c.Argv...).MoveTo(c.Host.Login(host))
}

// manage applies rules to a call that acts on the machine at address, or on its own if there is none.
func manage(c *tool.Call, address string, rules []tool.Rule) {
	reach(c, address)
	c.Apply(rules)
}

// enter moves a call that acts in a guest.
func enter(c *tool.Call, guest string) {
	c.Invocation = c.Child(c.Argv...).MoveTo(c.Host.Enter(guest))
}

// runIn judges argv as run in a guest. With none, it is a shell that reads stdin.
func runIn(c *tool.Call, guest string, argv []string) {
	if len(argv) == 0 {
		argv = []string{"sh"}
	}
	c.Run(c.Child(argv...).MoveTo(c.Host.Enter(guest)))
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// splitQuoted splits text at white space outside quotes, and removes the quotes.
func splitQuoted(text string) []string {
	var (
		words   []string
		current strings.Builder
		quote   rune
	)
	for _, r := range text + " " {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || !unicode.IsSpace(r):
			current.WriteRune(r)
		case current.Len() > 0:
			words = append(words, current.String())
			current.Reset()
		}
	}
	return words
}
