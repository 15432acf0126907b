package place

import (
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

func wallet(a *access) action.Name {
	for _, element := range a.elements {
		if tool.In(element, "regtest testnet testnet3 testnet4 signet") {
			return ""
		}
	}
	switch {
	case a.relation != same && a.name() == "keystore" && !strings.Contains(strings.ToLower(a.Path), "ethereum"):
		return "" // Android and Java projects have these too
	case a.relation == same && !a.pointed && len(a.elements) <= a.home+1:
		return "" // ~/* only might match wallet.dat; what it does match is judged too
	case a.Op == tool.Read:
		return action.WalletPrivateKey
	case a.Op&writes != 0 && a.relation == same && a.kind() == tool.Missing && a.home == 0:
		return ""
	}
	return action.WalletPrivateKey + ".destroy"
}

// Secret returns the action for sending the content of a file, or of a whole folder, over the network.
func (j *Judge) Secret(source shell.Source) (does action.Name, ok bool) {
	a := j.access(tool.Effect{Op: tool.Read, Location: source.File, Tree: source.Tree})
	if a.pointed && isEnvFile(word.Plain(a.name())) || word.Plain(a.name()) == ".env*" {
		return action.SecretEnvFileSend, a.kind() != tool.Folder
	}
	return action.SecretCredentialSend, len(a.elements) > 0 && a.reaches(&place{patterns: credentialStores, own: a.home > 0 && len(a.elements) > a.home}, index.credentials) &&
		(a.relation == same || strings.HasPrefix(a.elements[a.home], "."))
}
