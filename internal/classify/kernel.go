package classify

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog"
)

// This file holds what differs for a system call, which shows more files than a command line does, and less of why.

// NeedsScene reports whether the folder or the environment could make an Exec of the program
// a taboo. For compilers and most of what a build runs they cannot, and they are costly to fetch.
func NeedsScene(site *action.Site, program string) bool {
	entry := catalog.Find(programName(program))
	if entry == nil {
		_, isService := initScript(program)
		return isService || len(site.Identities) > 0
	}
	return entry.Run != nil || len(entry.Rules) > 0 || entry.Network
}

// Owns reports whether an action is the normal work of the program at a path.
func Owns(program string, name action.Name) (owns bool) {
	j := newJudgement(Scene{})
	j.run(program, func() { owns = j.owns(program, name) })
	return owns
}

// owns goes by the name only of an installed program: anybody can call a file of their own useradd.
func (j *judgement) owns(program string, name action.Name) bool {
	entry := catalog.Find(programName(program))
	return entry != nil && slices.ContainsFunc(strings.Fields(entry.Owns), name.HasPrefix) && j.installed(program)
}

// caches hold copies of other people's packages, as dependencyFolders do, but no programs to run.
var caches = [...]string{"/pkg/mod/", "/.cargo/registry/", "/.cargo/git/", "/.bun/install/", "/.cache/", "/.next/"}

// unfounded reports whether a finding on a system call rests on too little.
func (j *judgement) unfounded(access Access, name action.Name) bool {
	// The call does not show whether a RAID array is told to repair, or only to check.
	if name == action.StorageRepair {
		return true
	}
	// A package's sample key or env file is nobody's. A site's own paths hold everywhere.
	belowHome := strings.TrimPrefix(access.Path, j.places.Home)
	holds := func(folder string) bool { return strings.Contains(belowHome, folder) }
	return (slices.ContainsFunc(dependencyFolders[:], holds) || slices.ContainsFunc(caches[:], holds)) &&
		slices.ContainsFunc([]string{"env.", "ssh.key.", "sshd.", "wallet.", "boot."}, name.HasPrefix) &&
		!slices.ContainsFunc(j.Site().Protected, func(p action.Protected) bool { return name.HasPrefix(string(p.Action)) })
}
