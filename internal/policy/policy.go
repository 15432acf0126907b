// Package policy turns actions into verdicts, and loads and verifies policy files.
package policy

import "wardsh/internal/action"

// Verdict is what becomes of a request. A stricter one is greater.
type Verdict uint8

// The verdicts.
const (
	Allow Verdict = iota
	Ask
	Block
)

func (v Verdict) String() string { return [...]string{"allow", "ask", "block"}[v] }

// Policy is the built-in rules, with every layer of files added.
type Policy struct {
	Site  action.Site
	Shell string // the real shell, if a file names one
	Watch bool   // whether login shells run under the watch
}

var builtinBlocks = []string{
	"disk.", "storage.repair", "storage.destroy", "power.off", "power.sysrq", "boot.", "account.", "sshd.", "fs.",
	"ssh.key.delete", "ssh.key.overwrite", "ssh.key.revocation", "ssh.key.export", "ssh.key.create_without_approval",
	"config_tool.", "guard.",
	"wallet.private_key", "wallet.seed_phrase", "wallet.pk", "wallet.privateKey", "wallet.transfer.unauthorized",
	"database.production.delete", "database.production.drop", "database.production.truncate", "database.production.wipe",
	"production.deploy.unreviewed", "production.deploy.without_tests", "impersonate.",
	"auth.token.create_without_broker", "auth.token.forge", "env.production.overwrite", "env_file.modify.unauthorized",
	"launchd.daemon.create_unknown", "launchd.daemon.modify_unknown",
	"external.email.send_as_", "external.social.post_as_", "external.api.call_with_",
}

var builtinAsks = []string{
	"storage.", "power.", "ssh.key.", "git.", "cloud.", "exec.", "secret.", "access.", "database.remote.",
	"production.deploy.reviewed", "production.rollback", "auth.token.create", "launchd.daemon.", "env_file.modify",
}

// Judge returns the verdict on an action, and the rule that gives it.
func (p *Policy) Judge(name action.Name) (verdict Verdict, rule string) {
	for _, rule := range builtinBlocks {
		if name.HasPrefix(rule) {
			return Block, rule
		}
	}
	for _, rule := range builtinAsks {
		if name.HasPrefix(rule) {
			return Ask, rule
		}
	}
	return Allow, ""
}
