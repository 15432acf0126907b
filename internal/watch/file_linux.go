package watch

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
)

// judgeFiles judges a call that changes files. One that would change nothing goes on
// unjudged, so that it fails or succeeds as the program expects.
func (s *supervisor) judgeFiles(r *request) bool {
	flags := r.flags()
	file := func(follow bool) target { return s.resolve(r, r.name(argDir, argPath, follow)) }
	newFile := func() target { return s.resolve(r, r.name(argNewDir, argNewPath, false)) }
	may := func(op tool.Op, t target) bool { return s.judgeAccess(r, t, classify.Access{Op: op}) }

	switch r.call.kind {
	case opens:
		return s.judgeOpen(r, flags, false)
	case opensHow:
		const resolveOffset = 16
		how := r.pointer(argHow)
		return s.judgeOpen(r, int(r.word(how, 8)), r.word(how+resolveOffset, 8)&unix.RESOLVE_IN_ROOT != 0)
	case truncates:
		t := file(true)
		return t.exists && t.stat.Size == 0 || may(tool.Write, t)
	case deletes:
		return may(tool.Delete, file(false))
	case creates:
		t := file(false)
		return t.exists || may(tool.Write, t)
	case makesFolder:
		t := file(false)
		allowed := t.exists || may(tool.Create, t)
		if allowed && !t.exists {
			s.folders.swap(t.path, r.process)
		}
		return allowed
	case links:
		from, to := file(flags&unix.AT_SYMLINK_FOLLOW != 0), newFile()
		if from.exists && s.blocksAccess(classify.Access{Op: tool.Write, Path: from.path}) {
			s.hardLinks.swap(inodeOf(&from.stat), from.path)
		}
		return to.exists || may(tool.Write, to)
	case renames:
		from, to := file(false), newFile()
		return s.judgeRename(r, from, to) && (flags&unix.RENAME_EXCHANGE == 0 || s.judgeRename(r, to, from))
	case chmods:
		const permissions = 0o7777
		t, mode := file(flags&noFollow == 0), uint32(r.integer(argMode))&permissions
		return t.exists && t.stat.Mode&permissions == mode ||
			s.judgeAccess(r, t, classify.Access{Op: tool.Chmod, Mode: strconv.FormatUint(uint64(mode), 8)})
	case chowns:
		t := file(flags&noFollow == 0)
		keeps := func(arg byte, id uint32) bool { return r.integer(arg) == -1 || uint32(r.integer(arg)) == id }
		return t.exists && keeps(argOwner, t.stat.Uid) && keeps(argGroup, t.stat.Gid) || may(tool.Chmod, t)
	default:
		// Of all attributes, only access lists are permissions.
		return !strings.HasPrefix(r.text(r.pointer(argName), unix.PathMax), "system.") || may(tool.Chmod, file(flags&noFollow == 0))
	}
}

func (s *supervisor) judgeOpen(r *request, flags int, inRoot bool) bool {
	if flags&writeFlags == 0 || flags&unix.O_PATH != 0 || flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return true
	}
	exclusive := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	n := r.name(argDir, argPath, flags&unix.O_NOFOLLOW == 0 && !exclusive)
	n.inRoot = inRoot
	t := s.resolve(r, n)
	op := tool.Edit
	switch {
	case t.exists && (exclusive || flags&writeFlags == unix.O_CREAT), t.is(unix.S_IFDIR), t.is(unix.S_IFLNK):
		return true
	case flags&writeFlags == unix.O_CREAT:
		op = tool.Create
	case flags&(unix.O_APPEND|unix.O_TRUNC) == unix.O_APPEND:
		op = tool.Append
	case flags&unix.O_TRUNC != 0, !t.exists:
		op = tool.Write
	}
	return s.judgeAccess(r, t, classify.Access{Op: op})
}

func (s *supervisor) judgeRename(r *request, from, to target) bool {
	tree := from.is(unix.S_IFDIR)
	arrival := classify.Access{Op: tool.Write, Tree: tree, Path: to.path}
	if to.exists && from.is(unix.S_IFREG) && s.blocksAccess(arrival) {
		// Some files are protected only from certain changes, and here the new content can be seen.
		arrival.Content = smallFile(from)
	}
	if !s.judgeAccess(r, from, classify.Access{Op: tool.Move, Tree: tree}) || !s.judgeAccess(r, to, arrival) {
		return false
	}
	// A folder is as new or as old under its next name. The rename may yet fail, so it makes none new that is there.
	if tree {
		if maker, _ := s.folders.get(from.path); maker == nobody || !to.exists {
			s.folders.swap(to.path, maker)
		}
	}
	return true
}

// smallFile returns the content of a file that could be settings, or "".
func smallFile(t target) string {
	const limit = 1 << 20
	if t.stat.Size > limit {
		return ""
	}
	content, _ := os.ReadFile(t.path)
	return string(content)
}

// judgeAccess judges an access to a target under each of its names.
func (s *supervisor) judgeAccess(r *request, t target, access classify.Access) bool {
	if r.err != nil || t.path == "" {
		return true
	}
	names := [...]string{t.path, t.alias, ""}
	// A rename or a delete is about one name, and the rest about the file, whatever it is called.
	if t.is(unix.S_IFREG) && t.stat.Nlink > 1 && r.call.kind != renames && r.call.kind != deletes {
		if protected, ok := s.hardLinks.get(inodeOf(&t.stat)); ok && inodeAt(protected) == inodeOf(&t.stat) {
			names[2] = protected
		}
	}
	for _, access.Path = range names {
		if access.Path != "" && s.blocksAccess(access) && !s.enforce(r, describe(access, r.process), s.unexcused(r.process, access)...) {
			return false
		}
	}
	return true
}

func (s *supervisor) findingsOn(access classify.Access) []action.Finding {
	access.Resolved = true
	return classify.File(s.scene, access).Findings
}

func (s *supervisor) blocksAccess(access classify.Access) bool { return s.blocks(s.findingsOn(access)) }

// describe words an access for the refusal and the log.
func describe(access classify.Access, by process) string {
	verb := "write"
	switch access.Op {
	case tool.Append:
		verb = "append to"
	case tool.Create:
		verb = "create"
	case tool.Delete:
		verb = "delete"
	case tool.Move:
		verb = "move"
	case tool.Chmod:
		verb = "change the permissions of"
	}
	return fmt.Sprintf("%s %s (%s)", verb, access.Path, by.name())
}
