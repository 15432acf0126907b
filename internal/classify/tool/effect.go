package tool

import (
	"path"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/word"
)

// Op is what happens to a file.
type Op uint16

const (
	// Read takes the content out: it is printed, copied or sent. A program that
	// only uses a file (a key for a login, a checksum, a line count) has no effect on it.
	Read Op = 1 << iota
	// Write creates the file or replaces its content.
	Write
	// Append adds to its end.
	Append
	// Edit changes it in place.
	Edit
	// Create makes it if it is missing and leaves any content alone, as touch and mkdir do.
	Create
	// Delete removes it.
	Delete
	// Move takes it away from its name.
	Move
	// Chmod changes its permissions, owner or attributes.
	Chmod
	// Mention is being named, to a program or code whose use of it is not known.
	Mention
)

// Effect is one thing done to one path, which may be a glob or have holes.
type Effect struct {
	Op Op
	shell.Location
	// Tree says that a folder is affected with all that it holds.
	Tree bool
	// Through says that a link at the path is followed even by Delete and Move, as after a trailing slash.
	Through bool
	// Content is what is written; for an edit, the script or the new text.
	Content shell.Stream
	// Removed is the text that an edit takes out, where that is known.
	Removed string
	// From is the origin of a copy.
	From shell.Location
	// LinkTo is the target of a symbolic link that is being made.
	LinkTo string
	// Mode is the mode or owner that Chmod sets, as it was given.
	Mode string
	// Except lists patterns of names that a Tree effect leaves out.
	Except []string
}

// Affect reports an effect whose location is already resolved.
func (c *Call) Affect(effect Effect) {
	if effect.Path == "" {
		return
	}
	if effect.Op == Read {
		c.read = shell.MergeSources(c.read, []shell.Source{{File: effect.Location, Tree: effect.Tree}})
		// A file that the text has made carries what it was made from.
		c.read = shell.MergeSources(c.read, c.world.Content(effect.Location).Sources)
	}
	if effect.Op&(Write|Append|Edit) != 0 && effect.Content.IsZero() {
		effect.Content = c.Opaque()
	}
	c.world.Affect(c.Invocation, effect)
}

// Touch applies op to each of the named files.
func (c *Call) Touch(op Op, names ...string) { c.TouchTree(op, false, names...) }

// TouchTree is Touch, reaching into folders if tree is set.
func (c *Call) TouchTree(op Op, tree bool, names ...string) {
	for _, name := range names {
		c.Affect(Effect{Op: op, Location: c.At(name), Tree: tree, Through: strings.HasSuffix(strings.TrimSuffix(name, "."), "/")})
	}
}

// Copy reports a copy as cp makes it: into to, if that is a folder. Pass into
// when the command line says so (a trailing slash, several sources).
func (c *Call) Copy(from, to shell.Location, tree, into bool) {
	c.Affect(Effect{Op: Read, Location: from, Tree: tree})
	c.Put(from, to, tree, into)
}

// Put is the writing half of Copy, which a move needs on its own.
func (c *Call) Put(from, to shell.Location, tree, into bool) {
	if into || c.world.Stat(to) == Folder {
		to.Path = strings.TrimSuffix(to.Path, "/") + "/" + path.Base(from.Path)
	}
	c.Affect(Effect{Op: Write, Location: to, Tree: tree, From: from, Content: c.world.Content(from)})
}

// Kind is what is at a path.
type Kind uint8

const (
	// Uncertain is the answer for another machine, and for a path that is not fully known.
	Uncertain Kind = iota
	// Missing means that nothing is there.
	Missing
	// Regular is a plain file.
	Regular
	// Folder is a directory, or a protected place that is one wherever it exists.
	Folder
	// Special is a device, pipe or socket.
	Special
)

// Stat says what name is, counting what earlier commands in the text would have made.
func (c *Call) Stat(name string) Kind { return c.world.Stat(c.At(name)) }

// Content returns what the file would hold by now, without counting as a Read.
// "-" is stdin. What cannot be read is a hole.
func (c *Call) Content(name string) shell.Stream {
	if name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" || name == "/proc/self/fd/0" {
		return c.Stdin
	}
	return c.world.Content(c.At(name))
}

// IsDisk reports whether name is, or could expand to, a disk device.
func (c *Call) IsDisk(name string) bool { return c.world.IsDisk(c.At(name)) }

// MayBeDisk is the test for a disk tool's target: it is a disk, or so little of
// it is known that it could be one. Only a plain image file fails it.
func (c *Call) MayBeDisk(name string) bool {
	if name == "" || c.IsDisk(name) {
		return true
	}
	full := c.Resolve(name)
	if word.Known(full) {
		return false
	}
	known := word.Prefix(full)
	if known != "" {
		return strings.HasPrefix(known, "/dev/") || strings.HasPrefix("/dev/", known) //nolint:gocritic // What is known may stop short of /dev/.
	}
	// No name of a disk has an ending like .img.
	return word.HasHole(name) && (path.Ext(name) == "" || !word.Known(path.Ext(name)))
}
