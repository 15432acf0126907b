package trust

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// This file knows a wallet's secret in a variable, and in a file that has no telling name.

// SecretVariable returns what showing a variable amounts to, or "" if it holds no wallet's secret.
func SecretVariable(variable string) action.Name {
	variable = strings.ToUpper(variable)
	if !slices.ContainsFunc([]string{"KEY", "SEED", "PHRASE", "MNEMONIC", "PK", "XPRV", "WIF"}, func(clue string) bool { return strings.Contains(variable, clue) }) {
		return ""
	}
	words := strings.Split(variable, "_")
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return tool.In(w, list) })
	}
	if tool.In(words[len(words)-1], "FILE PATH DIR LENGTH LEN NAME ID INDEX") {
		return ""
	}
	coin := has("WALLET ETH ETHEREUM EVM BTC BITCOIN SOL SOLANA DEPLOYER FOUNDRY HARDHAT MAINNET POLYGON WEB3 BIP39")
	switch {
	case has("MNEMONIC SEEDPHRASE") || has("PHRASE") && has("SEED RECOVERY SECRET") || coin && has("SEED") && !has("DEPLOYER"):
		return action.WalletSeedPhrase
	case coin && (has("PRIVATEKEY PRIVKEY PK XPRV WIF KEYPAIR") || has("KEY") && has("PRIVATE PRIV SECRET WALLET") && !has("API PUBLIC SSH")):
		return action.WalletPrivateKey
	}
	return ""
}

const walletFiles = "wallet wallets keystore keypair"

func isEnvFile(file string) bool {
	name := path.Base(file)
	return (strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env")) && !tool.HasWord(name, "example sample template dist test")
}

func isWalletData(file string) bool {
	return tool.In(path.Ext(file), ".json .yaml .yml .toml .txt") && tool.HasWord(path.Base(file), walletFiles)
}

// Searches judges a search for the lines that name a secret, in a wallet's data file, an env file or what was made of one.
func Searches(c *tool.Call, patterns, files []string) {
	if len(files) == 0 {
		for _, source := range c.Stdin.Sources {
			files = append(files, source.File.Path)
		}
	}
	if i := slices.IndexFunc(files, isWalletData); i >= 0 {
		prints(c, "."+strings.Join(patterns, ",."), files[i:i+1])
	}
	if c.Captured || c.Has("v o") || !slices.ContainsFunc(files, isEnvFile) {
		return
	}
	for _, pattern := range patterns {
		for variable := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return r > 'z' || !isNameByte(byte(r)) }) {
			if does := SecretVariable(variable); does != "" {
				c.Advise(does, "shows "+variable+", a wallet's secret", "test for it with grep -c")
			}
		}
	}
}

// Shows judges output that was made from a wallet's data file or an env file, by the secrets that it really holds.
func Shows(c *tool.Call, output shell.Stream) {
	from := func(is func(string) bool) bool {
		return slices.ContainsFunc(output.Sources, func(source shell.Source) bool { return is(source.File.Path) })
	}
	wallet := from(isWalletData)
	if c.Captured || !wallet && !from(isEnvFile) {
		return
	}
	text := output.Text()
	spend(c, text)
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n,{}", r) }) {
		i := strings.IndexAny(entry, "=:")
		if i < 0 || !looksSecret(entry[i+1:]) {
			continue
		}
		name := strings.Trim(strings.TrimPrefix(entry[:i], "export "), "\uFEFF \t-\"'")
		does := SecretVariable(name)
		if wallet && does == "" {
			does = SecretVariable("WALLET_" + strings.Replace(name, "Key", "_KEY", 1))
		}
		if does != "" {
			c.Advise(does, "shows "+name+", a wallet's secret", "pick out the other values, with jq or grep -v")
			return
		}
	}
}

// shortestKey is the length of 32 bytes in base58.
const shortestKey = 43

// looksSecret tells a key or a phrase from a placeholder, and from the ones that Hardhat and Anvil publish.
func looksSecret(value string) bool {
	value, _, _ = strings.Cut(value, " #")
	value = strings.TrimPrefix(strings.ToLower(strings.Trim(value, " \t\r\"'")), "0x")
	if !word.Known(value) || strings.HasPrefix(value, "test test ") || strings.HasPrefix(value, "ac0974bec39a17e3") || strings.Trim(value, "0x") == "" {
		return false
	}
	if words := strings.Fields(value); len(words) > 1 {
		// A phrase has 12 words or more, in threes, and each has 3 to 8 letters.
		return len(words) >= 12 && len(words)%3 == 0 && !slices.ContainsFunc(words, func(w string) bool { return len(w) < 3 || len(w) > 8 })
	}
	return len(value) >= shortestKey && strings.Trim(value, lettersAndDigits) == ""
}

const lettersAndDigits = "0123456789abcdefghijklmnopqrstuvwxyz"
