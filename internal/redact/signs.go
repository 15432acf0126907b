package redact

import (
	"slices"
	"strings"
)

// secretName reports whether a variable, option, header or field of this name holds a secret.
func secretName(name string) bool {
	if len(name) < len("pwd") || len(name) > 100 {
		return false
	}
	name = strings.ToLower(strings.TrimLeft(name, "-"))
	cut := strings.LastIndexAny(name, "_-.")
	switch name[cut+1:] {
	case "file", "path", "dir", "stdin", "fd", "env", "name", "names", "id", "type", "ttl", "command", "helper", "tokens", "sh":
		return false
	case "pass", "pw", "auth", "sig", "signature", "pat", "jwt", "otp", "pin", "psk", "cookie", "phrase", "bearer":
		return true
	case "pwd", "key", "seed":
		return cut > 0 && !strings.Contains(name, "public")
	}
	for _, part := range [...]string{
		"password", "passwd", "passphrase", "secret", "token", "credential", "mnemonic", "authorization",
		"apikey", "accesskey", "accountkey", "privatekey", "privkey", "sshpass", "requirepass", "storepass", "keypass", "dbpass",
	} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

// tokenShape reports whether a word is a credential by its look alone.
func tokenShape(word string) bool {
	const shortest, walletKey = 16, len("0x") + 64
	if len(word) < shortest {
		return false
	}
	if len(word) == walletKey && strings.HasPrefix(word, "0x") {
		return true
	}
	if len(word) == 20 && (word[:4] == "AKIA" || word[:4] == "ASIA") {
		return true
	}
	for _, prefix := range [...]string{
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-",
		"sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "AIza", "ya29.", "eyJ", "pypi-", "hvs.", "hvb.",
		"dop_v1_", "dckr_pat_", "shpat_", "SG.", "tskey-", "AGE-SECRET-KEY-", "xprv",
	} {
		if strings.HasPrefix(word, prefix) {
			return true
		}
	}
	// These also start ordinary names, such as npm_config_cache.
	rest := strings.TrimPrefix(strings.TrimPrefix(word, "npm_"), "hf_")
	return rest != word && len(rest) >= 30 && !strings.Contains(rest, "_")
}

// webhook returns the start of a URL whose path is itself the credential.
func webhook(url string) string {
	for _, prefix := range [...]string{"hooks.slack.com/services/", "discord.com/api/webhooks/", "api.telegram.org/bot"} {
		if strings.HasPrefix(url, prefix) {
			return prefix
		}
	}
	return ""
}

func authScheme(word string) bool {
	return slices.Contains([]string{"bearer", "basic", "token", "digest", "bot"}, strings.ToLower(word))
}

// introduces reports whether the word after name, which starts with next, is a secret.
func introduces(previous, name string, next byte) bool {
	switch {
	case strings.EqualFold(name, "password"), strings.EqualFold(name, "by") && strings.EqualFold(previous, "identified"):
		return isQuote(next)
	case name == "login":
		return previous == "vault"
	}
	return name == "Bearer" || name == "walletpassphrase" || name == "importprivkey"
}

// feedsSecret reports whether text is piped into a program that reads a password.
func feedsSecret(text string) bool {
	printed, rest, _ := strings.Cut(text, "|")
	if strings.ContainsAny(printed, "$`;\n") {
		return false
	}
	if end := strings.IndexAny(rest, "|;&\n"); end >= 0 {
		rest = rest[:end]
	}
	for _, reader := range [...]string{"sudo -S", "chpasswd", "passwd --stdin", "--password-stdin", "--with-token", "cryptsetup"} {
		if strings.Contains(rest, reader) {
			return true
		}
	}
	return false
}

// How a short option takes its secret, when not simply as its value.
const (
	attachedOnly = '+' // -pSECRET; after a space comes something else
	afterUser    = ':' // -u USER:SECRET
)

// secretCommand is the options of a subcommand that stores a secret: `gh secret set`, `kubectl create secret`.
const secretCommand = "b "

// secretFlags returns the short options by which a program takes a secret: each
// letter, and then a space or one of the marks above.
func secretFlags(previous, name string) string {
	switch name {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump", "7z", "7za", "rar", "unrar":
		return "p+"
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "useradd", "usermod":
		return "p "
	case "login":
		if previous != "" {
			return "p " // docker, podman, az, oc and their kin
		}
	case "secret":
		if previous == "gh" || previous == "create" {
			return secretCommand
		}
	case "ssh", "scp", "sftp", "rsync":
		return " " // none: the options after `sshpass -p x ssh` are ssh's
	case "redis-cli", "valkey-cli":
		return "a "
	case "curl":
		return "u:U:b "
	case "smbclient", "rpcclient":
		return "U:"
	case "ssh-keygen":
		return "N P "
	case "sqlcmd", "ipmitool", "zip", "unzip":
		return "P "
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete":
		return "w "
	}
	return ""
}
