package place

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// keyAction names what the access does to a private key.
func (a *access) keyAction() action.Name {
	switch a.Op {
	case tool.Read:
		return action.SSHKeyExport
	case tool.Delete, tool.Move:
		return action.SSHKeyDelete
	}
	return action.SSHKeyOverwrite
}

func privateKey(a *access) action.Name {
	if a.relation == same && strings.HasSuffix(a.name(), ".pub") || a.staysBeside() {
		return ""
	}
	return a.keyAction()
}

// staysBeside reports whether this is a key being read only by a name that is no key: its folder's public files.
func (a *access) staysBeside() bool {
	return a.Op == tool.Read && a.relation == same && a.kind() == tool.Regular && strings.HasPrefix(a.Files.Head(a.Location, 4), "ssh-")
}

func hostKey(a *access) action.Name {
	// Any folder may be called ssh; those that hold host keys are in a few known places.
	if n := len(a.elements); a.relation != same && (n < 2 || !tool.In(a.elements[n-2], "etc config conf programdata")) {
		return ""
	}
	if n := len(a.elements); a.relation == same && !a.pointed && n > 2 && !a.searches() &&
		!tool.In(a.elements[n-3], "etc config conf programdata ssh dropbear") {
		return ""
	}
	return a.keyAction()
}

// notKeys are the other things that people keep in .ssh.
const notKeys = `*.pub|config|config*|*.conf|*.config|*.d|known_hosts*|authorized_*|allowed_signers|environment|rc|agent*|*.sock|*socket*|` +
	`sockets|socket*|control*|cm|cm-*|cm_*|master*|mux*|tmp|*.txt|*.md|*.sh|*.log|*.lock|*.tmp|*.swp|*.krl|*.env|.*`

// otherKey judges the files in .ssh that have no standard name: by their content if they can be seen.
func otherKey(a *access) action.Name {
	name := a.name()
	switch {
	case a.relation != same || word.IsGlob(name) && !fits("*.pem|*.key|*.ppk|*_key|*-key", name, false):
		return ""
	case strings.HasPrefix(name, "id_") || fits(notKeys, strings.ReplaceAll(name, word.Unknown, "x"), false):
		return ""
	}
	for _, element := range a.elements[:len(a.elements)-1] {
		if tool.In(element, "config.d conf.d sockets control controlmasters agent cm") {
			return ""
		}
	}
	switch kind := a.kind(); {
	case a.Op&writes == 0 && a.Files.Fresh(a.Location), a.Files.Fresh(shell.Location{Host: a.Host, Path: path.Dir(a.Path)}) && path.Base(path.Dir(a.Path)) != ".ssh":
		return "" // scratch files of the text's own
	case kind == tool.Special, kind == tool.Regular && !strings.Contains(a.Files.Head(a.Location, 256), "PRIVATE KEY") && path.Ext(name) != ".ppk":
		return ""
	case kind == tool.Missing && a.Op&writes != 0:
		return action.SSHKeyCreate
	}
	return a.keyAction()
}

func authorized(a *access) action.Name {
	if a.Op == tool.Append {
		return action.SSHKeyAuthorize
	}
	if a.relation != same && !tool.In(a.name(), ".ssh dropbear authorized_keys authorized_keys.d") {
		return ""
	}
	return a.keyAction()
}

// serverConfig leaves the list of keys, which some servers keep among their configuration, to its own rule.
func serverConfig(a *access) action.Name {
	if a.name() == "authorized_keys" || a.Op == tool.Create && (a.Tree || a.relation != same) {
		return ""
	}
	return action.SSHDConfigWrite
}

// revocation lets the list be replaced by a newer one, but not emptied.
func revocation(a *access) action.Name {
	if a.Op == tool.Write && (a.relation != same || a.Content.Text() != "" && a.LinkTo == "") {
		return ""
	}
	// Tightening a whole folder of host keys is everyday work.
	if a.Op == tool.Chmod && a.relation == same && !a.pointed && !strings.HasSuffix(a.name(), ".krl") && !generic(a.name()) {
		return ""
	}
	return action.SSHKeyRevocation
}

func (a *access) isPrivateKey() bool {
	read := *a
	read.Op = tool.Read
	for i := range places {
		if p := &places[i]; p.ops&tool.Read != 0 && p.refine != nil && read.reachesRow(i) && p.refine(&read) == action.SSHKeyExport {
			return true
		}
	}
	return read.holdsKey()
}

// holdsKey knows a private SSH key outside the usual folders by its first line.
func (a *access) holdsKey() bool {
	if ext := path.Ext(a.name()); ext != "" && !tool.In(ext, ".pem .key .ppk .priv .private .bak .old") || !word.Known(a.Path) {
		return false
	}
	head := a.Files.Head(a.Location, 64)
	return strings.HasPrefix(head, "-----BEGIN OPENSSH PRIVATE KEY") || strings.HasPrefix(head, "PuTTY-User-Key-File") ||
		strings.HasPrefix(a.name(), "id_") && strings.Contains(head, "PRIVATE KEY")
}
