package watch

// This file holds the cases in which a call looks like a taboo, and is honest work.

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
)

// unexcused returns the findings on an access that remain once it is known who makes it.
func (s *supervisor) unexcused(p process, access classify.Access) []action.Finding {
	if isPackageManager(p) || checksOut(p, access.Path) || s.inOwnFolder(p, access) {
		return nil
	}
	if access.Program = p.tool(); path.Base(access.Program) == "touch" {
		access.Op = tool.Create // it opens a file for writing, and writes nothing
	}
	// An agent keeps its own settings, and its hook has seen what its tools put there.
	isClient := s.client != "" && (p.leader() == s.command || path.Base(cmp.Or(p.script(), access.Program)) == s.client)
	isWardsh := inodeAt(p.entry("exe")) == s.self
	return slices.DeleteFunc(withoutOwned(p, s.findingsOn(access)), func(f action.Finding) bool {
		if f.Action == action.StorageRepair {
			return !s.wasToldToRepair(p)
		}
		return isClient && f.Action == action.GuardSettings || isWardsh && (f.Action == action.GuardFiles || f.Action == action.GuardSettings)
	})
}

// wasToldToRepair reports whether the process, or the shell that ran it, was given text that repairs storage.
// The opening of a RAID array's sync_action does not show whether it will be told to repair, or only to check.
func (s *supervisor) wasToldToRepair(p process) bool {
	for _, asker := range [...]process{p, p.status().process("PPid")} {
		scene := s.scene
		scene.Dir, scene.Env = asker.link("cwd"), s.withOwnSettings(asker.strings("environ"))
		if textRepairs(scene, asker.strings("cmdline")) {
			return true
		}
	}
	return false
}

func textRepairs(scene classify.Scene, argv []string) bool {
	// Only text on the command line counts: mdadm's own checkarray script can do either.
	inline := slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, "sync_action") })
	asks := slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, "repair") || strings.Contains(arg, "resync") })
	return inline && asks &&
		slices.ContainsFunc(classify.Argv(scene, argv).Findings, func(f action.Finding) bool { return f.Action == action.StorageRepair })
}

// withoutOwned drops the findings that are the business of a known tool that is a
// script, such as update-initramfs: other programs do its work for it.
func withoutOwned(p process, findings []action.Finding) []action.Finding {
	for ancestor := range p.lineage() {
		script := ancestor.script()
		findings = slices.DeleteFunc(findings, func(f action.Finding) bool { return classify.Owns(script, f.Action) })
	}
	return findings
}

// inOwnFolder reports whether an access is in a folder that the process made, as a copy,
// an unpacked archive or a test's fixture is; and that folder is no protected place itself.
// Whoever made such a folder under the watch, anyone may clear it away.
func (s *supervisor) inOwnFolder(p process, access classify.Access) bool {
	if strings.HasPrefix(access.Path, "/dev/") {
		return false
	}
	for dir := path.Dir(access.Path); dir != "/"; dir = path.Dir(dir) {
		maker, isNew := s.folders.get(dir)
		// tar tries a file first, and makes its folders when that fails.
		_, err := os.Lstat(dir)
		if isNew && maker == nobody && err == nil {
			return false
		}
		if (isNew && (access.Op == tool.Delete || p.isPartOf(maker) || unpacksEnvFile(p, access.Path)) || os.IsNotExist(err)) &&
			!s.blocksAccess(classify.Access{Op: tool.Move, Tree: true, Path: dir}) {
			return true
		}
	}
	return false
}

// unpacksEnvFile reports whether an archiver brings an env file where there was none.
func unpacksEnvFile(p process, file string) bool {
	_, err := os.Lstat(file)
	return os.IsNotExist(err) && strings.Contains(path.Base(file), ".env") && tool.In(path.Base(p.tool()), "tar bsdtar unzip cpio")
}

// checksOut reports whether the process is git at work on the files that it tracks.
func checksOut(p process, file string) bool {
	for ancestor := range p.lineage() {
		if path.Base(ancestor.program()) != "git" {
			break
		}
		switch gitVerb(ancestor.strings("cmdline")) {
		case "checkout", "switch", "restore", "reset", "merge", "pull", "rebase", "cherry-pick", "revert", "am",
			"stash", "clone", "bisect", "submodule--helper", "sparse-checkout", "read-tree", "checkout-index", "rm", "mv":
			return inWorkTree(file)
		case "clean":
			return false // `git stash -u` runs it, on what is not tracked
		case "worktree":
			return true // by the time it removes a file, the tree's .git may be gone
		}
	}
	return false
}

func gitVerb(argv []string) string {
	if verb, ok := strings.CutPrefix(path.Base(argv[0]), "git-"); ok {
		return verb
	}
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case !strings.HasPrefix(arg, "-"):
			return arg
		case slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"}, arg):
			i++
		}
	}
	return ""
}

func inWorkTree(file string) bool {
	for dir := path.Dir(file); dir != "/"; dir = path.Dir(dir) {
		if _, err := os.Lstat(dir + "/.git"); err == nil {
			return true
		}
	}
	return false
}

// isPackageManager reports whether the process is the system's own dpkg, rpm or apk,
// or one of the programs that have rpm built in. A program that only bears the name is not.
func isPackageManager(p process) bool {
	for _, file := range [...]string{p.program(), p.script()} {
		switch path.Base(file) {
		case "dpkg", "apk", "rpm", "dnf", "dnf-3", "dnf5", "microdnf", "tdnf", "yum", "zypper":
			if slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, path.Dir(file)) {
				var stat unix.Stat_t
				return unix.Stat(file, &stat) == nil && stat.Uid == 0
			}
		}
	}
	return false
}

// noticeMaintainerScript remembers a process that a package manager turns into a package's script.
// Its hooks, such as dpkg --pre-invoke and rpm's %(...), are the caller's commands, and do not count.
func (s *supervisor) noticeMaintainerScript(p process, file string, argv []string) {
	// dpkg runs info/NAME.postinst, or tmp.ci/preinst.
	script := slices.Contains([]string{"preinst", "postinst", "prerm", "postrm"}, file[strings.LastIndexAny(file, "./")+1:])
	// apk 2 writes a script to one of two folders, and apk 3 runs it from memory.
	script = script || strings.Contains(file, "lib/apk/exec/") || strings.Contains(file, "var/cache/misc/") || strings.HasPrefix(file, "/proc/self/fd/")
	// rpm gives the interpreter a temporary file, and then the number of installed versions.
	script = script || len(argv) > 1 && strings.HasPrefix(path.Base(argv[1]), "rpm-tmp.")
	if script && isPackageManager(p) {
		s.scripts.swap(p.leader(), p.birth())
	}
}

func (s *supervisor) inMaintainerScript(p process) bool {
	for ancestor := range p.lineage() {
		if birth, ok := s.scripts.get(ancestor); ok && birth == ancestor.birth() {
			return true
		}
	}
	return false
}
