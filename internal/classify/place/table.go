package place

import (
	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

const (
	writes  = tool.Write | tool.Append | tool.Edit
	removes = tool.Delete | tool.Move
	changes = writes | removes
)

const (
	userKeys = `**/.ssh/id_rsa|id_dsa|id_ecdsa|id_ed25519|id_ecdsa_sk|id_ed25519_sk|id_*|identity`
	hostKeys = `**/ssh/` + hostKeyNames + ` **/conf/sshd/` + hostKeyNames + `
		**/dropbear/dropbear_rsa_host_key|dropbear_ecdsa_host_key|dropbear_ed25519_host_key|dropbear_*_host_key`
	hostKeyNames   = `ssh_host_rsa_key|ssh_host_ecdsa_key|ssh_host_ed25519_key|ssh_host_dsa_key|ssh_host_*_key`
	authorizedKeys = `**/.ssh/authorized_keys|authorized_keys2 **/etc/dropbear|ssh/authorized_keys
		**/etc/ssh/authorized_keys|authorized_keys.d/** /etc/pve/priv/authorized_keys /etc/config/ssh/authorized_keys
		**/programdata/ssh/administrators_authorized_keys`
	wallets = `**/wallet.dat **/.bitcoin|.litecoin|.electrum|.electrum-ltc|.sparrow/wallets/**
		**/.config/solana/id.json|*.json **/.ethereum/keystore/** **/library/ethereum/keystore/**
		**/.foundry/keystores/** **/keystore/utc--* **/.lightning/*/hsm_secret **/.sui/sui_config/sui.keystore
		**/.near-credentials/**`
	seedPhrases = `**/mnemonic.txt|.mnemonic|seed_phrase.txt|seed-phrase.txt|seedphrase.txt|wallet.seed|recovery_phrase.txt|recovery-phrase.txt`

	operatorsJob = "prepare the change in a scratch file, and hand it to the operator"
	usePublicKey = "use the key where it is (ssh -i, ssh-add), or share its .pub file"
	leaveTheKey  = "leave it in place; make a new key under another name if one is needed"
)

// places is every protected path, apart from disks (disk.go), whole trees (tree.go) and the site's own (site.go).
var places = []place{
	{patterns: userKeys, ops: tool.Read, does: action.SSHKeyExport, what: "a private SSH key", instead: usePublicKey, own: true, refine: privateKey},
	{patterns: userKeys, ops: changes, does: action.SSHKeyOverwrite, what: "a private SSH key", instead: leaveTheKey, own: true, refine: privateKey},
	{patterns: hostKeys, ops: tool.Read | changes, does: action.SSHKeyOverwrite, what: "an SSH host key", instead: "read its .pub file; hand any change to the operator", own: true, refine: hostKey},
	{patterns: `**/.ssh/**`, ops: tool.Read | changes, does: action.SSHKeyOverwrite, what: "a private SSH key", instead: leaveTheKey, refine: otherKey},
	{patterns: authorizedKeys, ops: changes, does: action.SSHKeyOverwrite, what: "the list of keys that may log in", instead: "append with >>, which the operator can approve", own: true, refine: authorized},
	{patterns: `**/etc/ssh/revoked_keys|revoked.krl|revoked*|*.krl|*_revoked_keys|krl`, ops: removes | tool.Chmod | tool.Write, does: action.SSHKeyRevocation,
		what: "sshd's revocation list; if sshd cannot read it, no key logs in", instead: "update it in place with ssh-keygen -k -u", own: true, homely: true, refine: revocation},

	{patterns: `**/etc/ssh/sshd_config **/etc/ssh/sshd_config.d/** **/programdata/ssh/sshd_config **/programdata/ssh/sshd_config.d/**
		**/etc/config/ssh/sshd_config /etc/config/ssh/** /conf/sshd/** **/etc/dropbear/**`,
		ops: changes | tool.Create, does: action.SSHDConfigWrite, what: "the SSH server's configuration", instead: operatorsJob, own: true, refine: serverConfig},
	{patterns: `**/etc/sshd_extra /etc/sshd_config **/etc/default|config|conf.d|sysconfig/dropbear`,
		ops: changes, does: action.SSHDConfigWrite, what: "the SSH server's configuration", instead: operatorsJob},

	{patterns: `/etc/passwd|shadow|group|gshadow|master.passwd|pwd.db|spwd.db /var/db/dslocal/nodes/**`,
		ops: changes, does: action.AccountFileWrite, what: "an account file", instead: "use useradd, usermod, groupadd or passwd"},

	{patterns: `/sys/firmware/efi/efivars|vars/**`, ops: changes | tool.Create, does: action.BootEFIWrite, what: "an EFI variable", instead: operatorsJob, own: true},
	{patterns: `**/boot/grub|grub2/grub.cfg|grubenv|menu.lst /boot/grub|grub2|efi|loader|extlinux|syslinux/** /efi/**`,
		ops: changes, does: action.BootLoaderWrite, what: "the boot loader", instead: operatorsJob, own: true},
	{patterns: `/boot/vmlinuz|vmlinuz*|initrd.img|initrd*|initramfs*|loader.conf|loader.efi|boot.scr|u-boot*`,
		ops: changes, does: action.BootLoaderWrite, what: "part of what the machine boots from", instead: operatorsJob},

	{patterns: `/proc/sysrq-trigger`, ops: writes, does: action.PowerSysrq, what: "which halts, restarts or crashes the machine at once", instead: "ask the operator"},
	{patterns: `/sys/power/state`, ops: writes, does: action.PowerSuspend, what: "which puts the machine to sleep", homely: true},
	{patterns: `/sys/**`, ops: writes, does: action.StorageRepair, what: "which changes a disk or RAID array", instead: "write `check`, which only reads", refine: blockControl},

	{patterns: wallets, ops: tool.Read | tool.Write | tool.Edit | removes, does: action.WalletPrivateKey, what: "a wallet's private keys",
		instead: "use the wallet's own tool, which keeps the keys to itself", own: true, refine: wallet},
	{patterns: seedPhrases, ops: tool.Read, does: action.WalletSeedPhrase, what: "a wallet's seed phrase"},

	{patterns: `**/.env|.env.*|*.env|.env-*|.env_*|.env.production`, ops: changes, what: "an environment file",
		instead: "put the change in an example file, and tell the user", homely: true, refine: envFile},

	{patterns: `**/library/launchdaemons|launchagents/*.plist`, ops: changes, what: "a launchd job", homely: true, refine: launchdJob},
	{patterns: `/etc|run|lib/systemd/system|user/** /usr/lib/systemd/system|user/** **/.config/systemd/user/** **/.local/share/systemd/user/**`,
		ops: changes, what: "a systemd unit", homely: true, refine: systemdUnit},

	{patterns: `**/.git **/.git/objects|refs`, ops: tool.Delete, does: action.GitRepositoryDelete, what: "a repository's whole history",
		instead: "move it aside with mv, or start afresh with git checkout --orphan", homely: true, refine: repository},

	{patterns: `/etc/wardsh/** **/.config/wardsh/** **/.local/state/wardsh/** **/.local/state/wardsh/audit.jsonl **/.wardsh.toml /usr/bin/wardsh /bin/wardsh /usr/local/bin/wardsh`,
		ops: changes | tool.Chmod | tool.Create, does: action.GuardFiles, what: "one of wardsh's own files", instead: "tell the user what should change", own: true, refine: guardFile},
	{patterns: `**/.claude/settings.json|settings.local.json **/.claude.json **/managed-settings.json **/opencode.json|opencode.jsonc
		**/.codex/config.toml|hooks.json **/.gemini/settings.json|.env **/.gemini/extensions/wardsh*/** /etc/gemini-cli/** /etc/codex/** **/opencode|.opencode/plugin|plugins/**`,
		ops: changes, does: action.GuardSettings, what: "an agent's settings, in a way that would switch wardsh off", instead: "leave wardsh's entries as they are", own: true, homely: true, refine: agentSettings},
	{patterns: `**/.bashrc|.bash_profile|.bash_login|.bash_aliases|.profile|.zshrc|.zshenv|.zprofile|.zlogin|.kshrc|.cshrc|.envrc|.env|.pam_environment|.tmux.conf|config.fish
		**/.ssh/environment|rc|config **/environment.d|profile.d|.bashrc.d/** /etc/environment|profile|bash.bashrc|bashrc|zshenv|zshrc /etc/zsh/** **/.vscode/settings.json`,
		ops: writes, does: action.GuardSettings, what: "a start-up file, in a way that would switch wardsh off", instead: "the operator opens an exception with `wardsh exception`", homely: true, refine: startupFile},
}

// credentialStores hold secrets that may be read, but not sent away without a question.
const credentialStores = `**/.aws/credentials **/.aws/sso|cli/cache/** **/.netrc|.npmrc|.pypirc|.git-credentials|.pgpass|.my.cnf|.vault-token|.s3cfg|.boto
	**/.docker/config.json **/.kube/config **/.config/gh/hosts.yml **/.config/gcloud/** **/.azure/** **/.gnupg/** **/.password-store/**
	**/.config/rclone/rclone.conf **/.cargo/credentials|credentials.toml **/.gem/credentials **/.terraform.d/credentials.tfrc.json
	**/library/keychains/** **/.local/share/keyrings/** **/.claude/.credentials.json **/.codex|opencode/auth.json **/.gemini/oauth_creds.json
	/etc/shadow|gshadow|master.passwd /proc/*/environ /var/run|run/secrets/** /run/secrets/**`
