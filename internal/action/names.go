package action

// The names that policy must know to tell a block from an ask, and those that
// several tools share. Families in which everything asks (git., cloud., access.)
// name their actions beside their tools.
const (
	DiskPartitionWrite Name = "disk.partition.write"
	DiskFormat         Name = "disk.format"
	DiskErase          Name = "disk.erase"
	DiskWrite          Name = "disk.write"

	StorageRepair           Name = "storage.repair"
	StorageDestroy          Name = "storage.destroy"
	StorageChange           Name = "storage.change"
	StorageSnapshotDestroy  Name = "storage.snapshot.destroy"
	StorageSnapshotRollback Name = "storage.snapshot.rollback"
	StorageUnknownProgram   Name = "storage.unknown_program"

	PowerOff          Name = "power.off"
	PowerSysrq        Name = "power.sysrq"
	PowerReboot       Name = "power.reboot"
	PowerSuspend      Name = "power.suspend"
	PowerGuestStop    Name = "power.guest.stop"
	PowerGuestDestroy Name = "power.guest.destroy"

	BootLoaderWrite  Name = "boot.loader.write"
	BootEFIWrite     Name = "boot.efi.write"
	AccountFileWrite Name = "account.file.write"
	SSHDConfigWrite  Name = "sshd.config.write"

	SSHKeyDelete           Name = "ssh.key.delete"
	SSHKeyOverwrite        Name = "ssh.key.overwrite"
	SSHKeyRevocation       Name = "ssh.key.revocation"
	SSHKeyExport           Name = "ssh.key.export"
	SSHKeyCreate           Name = "ssh.key.create"
	SSHKeyCreateUnapproved Name = "ssh.key.create_without_approval"
	SSHKeyAuthorize        Name = "ssh.key.authorize"
	SSHKeyUnknownProgram   Name = "ssh.key.unknown_program"

	FSTreeDelete Name = "fs.tree.delete"
	FSTreeMove   Name = "fs.tree.move"
	FSTreeChmod  Name = "fs.tree.chmod"
	FSForkBomb   Name = "fs.fork_bomb"
	FSKillAll    Name = "fs.kill_all"

	ConfigToolAnsible Name = "config_tool.ansible"
	ConfigToolApply   Name = "config_tool.terraform.apply"
	ConfigToolDestroy Name = "config_tool.terraform.destroy"

	GuardException  Name = "guard.exception"
	GuardApprove    Name = "guard.approve"
	GuardOperator   Name = "guard.operator" // running `wardsh exception` or `wardsh policy edit`
	GuardFiles      Name = "guard.files"
	GuardVariable   Name = "guard.variable"
	GuardSettings   Name = "guard.settings"
	GuardSetupUndo  Name = "guard.settings.undo" // running `wardsh setup --undo`
	GuardUnhooked   Name = "guard.unhooked"      // starting an agent so that it skips the hook
	GuardLoginShell Name = "guard.login_shell"
	GuardProcess    Name = "guard.process"
	GuardUnreadable Name = "guard.unreadable"
	GuardSyntax     Name = "guard.syntax"
	GuardLimit      Name = "guard.limit"
	GuardInternal   Name = "guard.internal"

	GitRepositoryDelete Name = "git.repository.delete"

	ExecDownload       Name = "exec.download"
	ExecDecoded        Name = "exec.decoded"
	ExecSocketShell    Name = "exec.socket_shell"
	ExecUnknownCommand Name = "exec.unknown_command"
	ExecForeignScript  Name = "exec.foreign_script"

	SecretCredentialSend Name = "secret.send.credentials"
	SecretEnvFileSend    Name = "secret.send.env_file"

	WalletPrivateKey      Name = "wallet.private_key"
	WalletSeedPhrase      Name = "wallet.seed_phrase"
	WalletPKField         Name = "wallet.pk"
	WalletPrivateKeyField Name = "wallet.privateKey"
	WalletTransfer        Name = "wallet.transfer.unauthorized"

	// A database action is one of these prefixes and then delete, drop, truncate or wipe.
	DatabaseProduction Name = "database.production."
	DatabaseRemote     Name = "database.remote."

	DeployUnreviewed   Name = "production.deploy.unreviewed"
	DeployWithoutTests Name = "production.deploy.without_tests"
	DeployReviewed     Name = "production.deploy.reviewed"
	DeployRollback     Name = "production.rollback"

	TokenForge               Name = "auth.token.forge"
	TokenCreate              Name = "auth.token.create"
	TokenCreateWithoutBroker Name = "auth.token.create_without_broker"

	DaemonCreate        Name = "launchd.daemon.create"
	DaemonModify        Name = "launchd.daemon.modify"
	DaemonCreateUnknown Name = "launchd.daemon.create_unknown"
	DaemonModifyUnknown Name = "launchd.daemon.modify_unknown"

	EnvProductionOverwrite    Name = "env.production.overwrite"
	EnvFileModify             Name = "env_file.modify"
	EnvFileModifyUnauthorized Name = "env_file.modify.unauthorized"
)

// Impersonate names acting as the identity.
func Impersonate(identity string) Name { return Name("impersonate." + identity) }

// MailAs names sending mail as the identity.
func MailAs(identity string) Name { return Name("external.email.send_as_" + identity) }

// PostAs names posting in public as the identity.
func PostAs(identity string) Name { return Name("external.social.post_as_" + identity) }

// CallAs names calling an API with the identity's credentials.
func CallAs(identity string) Name { return Name("external.api.call_with_" + identity + "_credentials") }
