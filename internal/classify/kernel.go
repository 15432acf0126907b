package classify

import (
	"path"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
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
	// A package's sample key or env file is nobody's. A site's own paths hold everywhere.
	belowHome := strings.TrimPrefix(access.Path, j.places.Home)
	holds := func(folder string) bool { return strings.Contains(belowHome, folder) }
	return (slices.ContainsFunc(dependencyFolders[:], holds) || slices.ContainsFunc(caches[:], holds) || j.clearsSample(access, name)) &&
		slices.ContainsFunc([]string{"env.", "ssh.key.", "sshd.", "wallet.", "boot."}, name.HasPrefix) &&
		!slices.ContainsFunc(j.Site().Protected, func(p action.Protected) bool { return name.HasPrefix(string(p.Action)) })
}

// clearsSample reports whether an access deletes a file of the project that only looks like a secret:
// one among its fixtures or built files, or a key in a tree that rm was allowed to remove.
func (j *judgement) clearsSample(access Access, name action.Name) bool {
	project := j.scene.Dir + "/"
	inProject, ok := strings.CutPrefix(access.Path, project)
	if access.Op != tool.Delete || !ok || j.scene.Dir == "" || strings.HasPrefix(j.places.Home+"/", project) || j.isAccounts(access.Path) {
		return false
	}
	if name == action.SSHKeyDelete && path.Base(access.Program) == "rm" && j.installed(access.Program) {
		return true
	}
	return slices.ContainsFunc(strings.Split(path.Dir(inProject), "/"), func(folder string) bool {
		return tool.In(folder, "testdata fixtures __fixtures__ tests build dist target")
	})
}

// isAccounts reports whether a file is the system's, or in the .ssh folder of someone's home.
func (j *judgement) isAccounts(file string) bool {
	const maxAccounts = 1 << 20
	home, _, inSSH := strings.Cut(file, "/.ssh")
	return strings.HasPrefix(file, "/etc/") || strings.HasPrefix(file, "/boot/") ||
		inSSH && (path.Dir(home) == "/home" || strings.Contains(j.files.Head(shell.Location{Path: "/etc/passwd"}, maxAccounts), ":"+home+":"))
}
