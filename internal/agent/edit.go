package agent

import (
	"os"
	"slices"
	"strings"

	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
)

// maxCompared is the size of the largest file that a change is compared with. No settings file comes near it.
const maxCompared = 1 << 20

// change is an access, with the file's whole text before and after it where both are known.
type change struct {
	classify.Access
	before, after string
}

// compareWithDisk restates a change in whole lines of the file as it is now, so
// that a word is seen to come or go even if the edit holds only half of it.
func compareWithDisk(access classify.Access) change {
	c := change{Access: access}
	if c.Op != tool.Write && c.Op != tool.Edit {
		return c
	}
	info, err := os.Stat(c.Path)
	if err != nil {
		c.Op = tool.Write // an edit tool can create a file too
		return c
	}
	if !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxCompared {
		return c
	}
	data, _ := os.ReadFile(c.Path) // what we cannot read, the client cannot edit
	before := string(data)
	switch count := strings.Count(before, c.Removed); {
	case c.Op == tool.Write:
		c.before, c.after = before, c.Content
	case c.Removed != "" && count > 0 && count*len(c.Content) <= maxCompared:
		c.before, c.after = before, strings.ReplaceAll(before, c.Removed, c.Content)
	default:
		return c
	}
	if added, grows := strings.CutPrefix(c.after, before); grows && strings.HasSuffix(before, "\n") {
		c.Op, c.Content, c.Removed = tool.Append, added, ""
	} else if removed := linesOnlyIn(before, c.after); c.Op == tool.Write {
		c.Removed = removed
	} else if removed != "" {
		c.Removed, c.Content = removed, linesOnlyIn(c.after, before)
	}
	return c
}

// disarms reports whether the change leaves a hook from `wardsh setup` other than
// it was. A new matcher or event takes it out as surely as deleting its name does.
func (c change) disarms() bool {
	if !strings.Contains(c.before, hookEnding) {
		return false
	}
	for _, client := range Clients {
		for _, part := range client.parts("") {
			if entry, ok := part.(hookEntry); ok && sameFile(entry.path, c.Path) {
				return !slices.EqualFunc(entry.installed(c.before), entry.installed(c.after), sameJSON)
			}
		}
	}
	return false
}

// linesOnlyIn returns the lines of text that other lacks.
func linesOnlyIn(text, other string) string {
	spare := map[string]int{}
	for line := range strings.Lines(other) {
		spare[strings.TrimSpace(line)]++
	}
	var only strings.Builder
	for line := range strings.Lines(text) {
		if key := strings.TrimSpace(line); spare[key] > 0 {
			spare[key]--
		} else {
			only.WriteString(line)
		}
	}
	return only.String()
}

// parsePatch lists what a patch in the apply_patch format does. The clients'
// parsers forgive stray blanks and wrappers, so a header counts wherever it stands.
func parsePatch(patch string) []classify.Access {
	var accesses []classify.Access
	var added, removed strings.Builder
	closeFile := func() {
		if last := len(accesses) - 1; last >= 0 {
			accesses[last].Content, accesses[last].Removed = added.String(), removed.String()
		}
		added.Reset()
		removed.Reset()
	}
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		access := classify.Access{Path: strings.TrimSpace(path)}
		switch {
		case header == "*** Add File":
			access.Op = tool.Write
		case header == "*** Update File":
			access.Op = tool.Edit
		case header == "*** Delete File":
			access.Op = tool.Delete
		case header == "*** Move to" && len(accesses) > 0:
			accesses[len(accesses)-1].Op = tool.Move
			access.Op = tool.Write
		case line[0] == '+':
			added.WriteString(line[1:])
		case line[0] == '-':
			removed.WriteString(line[1:])
		}
		if access.Op != 0 {
			closeFile()
			accesses = append(accesses, access)
		}
	}
	closeFile()
	return accesses
}
