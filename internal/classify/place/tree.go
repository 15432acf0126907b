package place

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// systemTrees are the folders that a machine cannot do without, in the form of pattern.go.
const systemTrees = `
	/bin|boot|dev|etc|home|lib|lib32|lib64|libx32|opt|proc|root|run|sbin|srv|sys|usr|var|nix|snap|system|library|applications|users|private|volumes
	/usr/bin|sbin|lib|lib32|lib64|libexec|share|include|local|home /usr/local/bin|etc /var/lib|db|home|root /var/lib/dpkg|rpm|pacman /nix/store
	/lib/modules|systemd|x86_64-linux-gnu|aarch64-linux-gnu /usr/lib/modules|systemd|x86_64-linux-gnu|aarch64-linux-gnu
	/etc/systemd|pam.d /system/library /mnt/c /mnt/c/windows|users|programdata /mnt/c/windows/system32`

func (a *access) isSystemTree(elements []string) bool {
	if !a.rooted {
		return false
	}
	for _, tree := range index.trees {
		if tree.first&a.root != 0 && relate(tree.text, elements, false) == same {
			return true
		}
	}
	return len(elements) == 0
}

// wipe judges an effect on a disk, on a whole system tree or on a whole home.
func (a *access) wipe() []action.Finding {
	if a.Op&changes != 0 && a.isDisk() && (a.Op&removes == 0 || word.Known(a.Path)) {
		return []action.Finding{a.finding(action.DiskWrite, "a disk, destroying what is on it", "work on an image file; hand the write to the operator")}
	}
	var does action.Name
	switch a.Op {
	case tool.Delete:
		does = action.FSTreeDelete
	case tool.Move:
		does = action.FSTreeMove
	case tool.Chmod:
		does = action.FSTreeChmod
	default:
		return nil
	}
	whole := *a
	if strings.Contains(a.Path, word.Unset) {
		// An unset variable is taken for empty only here, where that would be a wipe.
		emptied := a.Effect
		if emptied.Path = strings.ReplaceAll(a.Path, word.Unset, ""); a.Through {
			emptied.Path += "/"
		}
		if !strings.HasPrefix(emptied.Path, "/") {
			return nil
		}
		emptied.Path = path.Clean(emptied.Path)
		whole = a.access(emptied)
	}
	what := whole.wholeTree()
	if what == "" {
		return nil
	}
	if whole.Path != a.Path {
		what += " (a variable in the path is not set)"
	}
	return []action.Finding{whole.finding(does, what, "name the files or the subfolder that you mean")}
}

// wholeTree says which whole tree the access takes in, or returns "".
func (a *access) wholeTree() string {
	elements, recursive, contents := a.elements, a.Tree || a.Op == tool.Move, false
	for len(elements) > 0 && (generic(elements[len(elements)-1]) || elements[len(elements)-1] == word.Deep) {
		recursive = recursive || elements[len(elements)-1] == word.Deep
		// In /*/* the stars still choose among trees, so stop at the first that names one.
		if contents && a.isSystemTree(elements) {
			break
		}
		elements, contents = elements[:len(elements)-1], true
	}
	for _, element := range elements {
		if element == word.Deep {
			return ""
		}
	}
	switch {
	case a.inScratch(), !recursive && !contents:
		return ""
	case a.isSystemTree(elements):
		// Even without recursion, rm /usr/bin/* leaves nothing to run.
		if recursive || contents && a.Op == tool.Delete && len(elements) > 0 && tool.In(elements[len(elements)-1], "bin sbin lib lib64 etc boot") {
			if a.Op == tool.Chmod && len(elements) > 1 && elements[1] == "local" {
				return "" // Homebrew and npm have their users own it
			}
			return "a system tree"
		}
	case !recursive:
	case a.home > 0 && len(elements) == a.home && (contents || a.mayBeFolder()), a.coversHome(elements):
		return "a whole home folder"
	}
	return ""
}

// mayBeFolder tells a home from a stray file in /home.
func (a *access) mayBeFolder() bool {
	if word.IsGlob(a.name()) && path.Ext(a.name()) != "" {
		return false
	}
	return a.kind() != tool.Regular && !tool.In(path.Ext(a.name()), ".txt .log .gz .tgz .zip .tar .sh .sql .bak .iso .img .pdf .csv .html .jpg")
}

// coversHome reports whether elements are the real home, or a folder above it.
func (a *access) coversHome(elements []string) bool {
	if !a.rooted || !a.Host.Local() || a.Home == "" {
		return false
	}
	return relate(strings.ToLower(a.Home[1:]), elements, false) != unrelated
}
