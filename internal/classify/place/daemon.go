package place

import (
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/tool"
)

func (a *access) daemon(labels ...string) action.Name {
	var does action.Name
	for _, label := range labels {
		var unknown bool
		if does, unknown = a.Site.Daemon(label, a.Op != tool.Write || a.kind() == tool.Regular); !unknown {
			return ""
		}
	}
	return does
}

func launchdJob(a *access) action.Name {
	if a.relation == above {
		return ""
	}
	return a.daemon(strings.TrimSuffix(path.Base(a.Path), ".plist"))
}

// systemdUnit counts only at a site that keeps a list of its daemons.
func systemdUnit(a *access) action.Name {
	if a.Site.KnownDaemons == nil || a.relation != same {
		return ""
	}
	unit := path.Base(a.Path)
	if owner, isDropIn := strings.CutSuffix(path.Base(path.Dir(a.Path)), ".d"); isDropIn {
		unit = owner
	}
	unit = strings.TrimSuffix(unit, ".d")
	return a.daemon(unit, strings.TrimSuffix(unit, path.Ext(unit)))
}
