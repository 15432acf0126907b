package trust

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// jsonTools pick fields out of structured files, and a field may be a wallet's key.
var jsonTools = []tool.Tool{
	{Names: "jq gojq jaq yq xq tomlq", Style: tool.Raw, Run: jq},
	{Names: "gron", Run: func(c *tool.Call) { c.Touch(tool.Read, c.Operands...) }},
}

const jqOptions = "f|from-file i|inplace|in-place n|null-input L= indent= o|output-format= p|input-format= I= h|help"

func jq(c *tool.Call) {
	// These options take two values, which no grammar can say.
	var args []string
	for rest := c.Operands; len(rest) > 0; rest = rest[1:] {
		switch {
		case len(rest) > 2 && tool.In(rest[0], "--slurpfile --rawfile --argfile"):
			c.Touch(tool.Read, rest[2])
			rest = rest[2:]
		case len(rest) > 2 && tool.In(rest[0], "--arg --argjson"):
			rest = rest[2:]
		default:
			args = append(args, rest[0])
		}
	}
	if c.Args = tool.Parse(jqOptions, tool.Modern, args); c.Name == "yq" && c.Verb("e|eval|ea|eval-all") {
		c.Operands = c.From(1)
	}
	filter, files := word.Plain(c.Operand(0)), c.From(1)
	switch {
	case c.Has("help"):
		return
	case c.Has("args jsonargs"):
		files = nil
	case c.Has("f"):
		filter = c.Content(filter).Text()
	case c.Name == "yq" && len(files) == 0 && c.Stat(filter) == tool.Regular:
		filter, files = ".", c.Operands
	}
	if c.Has("i") {
		for _, file := range files {
			c.Affect(tool.Effect{Op: tool.Edit, Location: c.At(file), Content: shell.Text(strings.Join(c.Argv, " "), c.Sources...)})
		}
		return
	}
	prints(c, filter, files)
	if filter == "." || filter == "" {
		Shows(c, c.Stdin)
		for _, file := range files {
			Shows(c, c.Content(file))
		}
	}
	c.Touch(tool.Read, files...)
}

// prints judges the fields that a filter takes from the files.
func prints(c *tool.Call, filter string, files []string) {
	spend(c, filter)
	for _, field := range selectedFields(filter) {
		if name, ok := walletField(c, field, filter, files); ok {
			c.Advise(name, "prints the field "+field+", which holds a wallet's secret", useAddress)
			return
		}
	}
}

// selectedFields returns the fields whose values a filter passes on: not those
// that it deletes, sets, tests or measures.
func selectedFields(filter string) []string {
	var fields []string
	hidden, depth := 0, 0 // hidden is the depth of the call that keeps its argument to itself
	for i := 0; i < len(filter); i++ {
		before := strings.TrimRight(filter[max(0, i-16):i], " ")
		switch b := filter[i]; {
		case b == '(':
			if depth++; hidden == 0 && endsWithAny(before, "del", "has", "select", "delpaths", "sort_by", "group_by", "unique_by") {
				hidden = depth
			}
		case b == ')':
			if depth == hidden {
				hidden = 0
			}
			depth--
		case isNameByte(b):
			start := i
			for i+1 < len(filter) && isNameByte(filter[i+1]) {
				i++
			}
			after := strings.TrimLeft(filter[i+1:min(len(filter), i+32)], `"]? `)
			shorthand := endsWithAny(before, "{", ",") && (strings.HasPrefix(after, "}") || strings.HasPrefix(after, ","))
			next := strings.TrimLeft(strings.TrimPrefix(after, "|"), " ")
			kept := strings.HasPrefix(next, "=") || strings.HasPrefix(next, "!=") || strings.HasPrefix(next, "length") || strings.HasPrefix(next, "type")
			if hidden == 0 && !kept && (shorthand || endsWithAny(before, ".", `."`, `["`)) {
				fields = append(fields, strings.ToLower(filter[start:i+1]))
			}
		}
	}
	return fields
}

func isNameByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func endsWithAny(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}

// walletField says which secret a field is. Some names mean other things too (pk is
// also a primary key), and for those the file's name or content has to agree.
func walletField(c *tool.Call, field, filter string, files []string) (action.Name, bool) {
	origin := func(words string) bool {
		spend(c, filter)
		return tool.HasWord(filter+" "+strings.Join(files, " "), words) || slices.ContainsFunc(c.Stdin.Sources, func(source shell.Source) bool {
			return tool.HasWord(source.Variable+" "+strings.TrimPrefix(source.File.Path, c.Dir), words)
		})
	}
	holdsKey := func() bool {
		return origin("wallet wallets keystore keypair key keys signer signers account accounts secret secrets deployer eth solana") ||
			holdsLongKey(c, field, files)
	}
	const otherKeys = "service sa gcp gcloud google firebase credentials tls ssl cert acme tfstate outputs wg wireguard vapid certificate spec schema properties"
	switch strings.ReplaceAll(field, "_", "") {
	case "mnemonic", "mnemonics", "seedphrase", "seedwords", "recoveryphrase", "secretphrase":
		return action.WalletSeedPhrase, true
	case "seed", "phrase":
		return action.WalletSeedPhrase, origin("wallet wallets keystore mnemonic")
	case "pk":
		return action.WalletPKField, holdsKey()
	case "secretkey", "sk":
		return action.WalletPrivateKey, origin("wallet wallets keystore keypair signer solana")
	case "privkey", "xprv", "wif":
		return action.WalletPrivateKey, true
	case "privatekey", "privatekeys":
		name := action.WalletPrivateKeyField
		if strings.Contains(field, "_") {
			name = action.WalletPrivateKey
		}
		return name, origin("wallet wallets") || !origin(otherKeys) || holdsLongKey(c, field, files)
	}
	return "", false
}

// holdsLongKey reports whether the input gives the field a long run of letters and digits, as a key in hex or base58 is.
func holdsLongKey(c *tool.Call, field string, files []string) bool {
	if len(files) == 0 {
		files = []string{"-"}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text := c.Content(file).Text()
		spend(c, text)
		for _, after := range strings.Split(strings.ToLower(text), field)[1:] {
			value := strings.TrimLeft(after, `": `)
			if len(value) >= shortestKey && strings.Trim(value[:shortestKey], lettersAndDigits) == "" {
				return true
			}
		}
		return false
	})
}
