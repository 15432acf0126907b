package agent

import (
	"os"
	"strings"

	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
)

// maxCompared is the size of the largest file that a change is compared with. No settings file comes near it.
const maxCompared = 1 << 20

// compareWithDisk restates a change in whole lines of the file as it is now, so
// that a word is seen to come or go even if the edit holds only half of it.
func compareWithDisk(access classify.Access) classify.Access {
	if access.Op != tool.Write && access.Op != tool.Edit {
		return access
	}
	info, err := os.Stat(access.Path)
	if err != nil {
		access.Op = tool.Write // an edit tool can create a file too
		return access
	}
	if !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxCompared {
		return access
	}
	data, _ := os.ReadFile(access.Path) // what we cannot read, the client cannot edit
	before := string(data)
	switch count := strings.Count(before, access.Removed); {
	case access.Op == tool.Write:
		access.Removed = linesOnlyIn(before, access.Content)
	case access.Removed != "" && count > 0 && count*len(access.Content) <= maxCompared:
		after := strings.ReplaceAll(before, access.Removed, access.Content)
		access.Removed, access.Content = linesOnlyIn(before, after), linesOnlyIn(after, before)
	}
	return access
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
