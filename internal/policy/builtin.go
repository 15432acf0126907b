package policy

// builtinBlocks is append-only: a test holds it to the project's history.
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

// hostTaboos are the families that the exception lifts.
var hostTaboos = []string{"disk.", "storage.", "power.", "boot.", "account.", "sshd.", "fs.", "ssh.key."}

// Builtin returns the rules that hold with no policy file.
func Builtin() *File { return &File{Layer: BuiltIn, Block: builtinBlocks, Ask: builtinAsks} }
