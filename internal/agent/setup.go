package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wardsh/internal/plain"
	"wardsh/internal/store"
)

// A part is what a permanent set-up keeps in one file.
type part interface {
	file() string
	// edit returns the file's text with the part, or without it. Empty text stands for no file.
	edit(text string, wanted bool) (string, error)
}

// ownFile is a file that holds nothing of the user's.
type ownFile struct{ path, text string }

func (f ownFile) file() string { return f.path }

func (f ownFile) edit(_ string, wanted bool) (string, error) {
	if wanted {
		return f.text, nil
	}
	return "", nil
}

// hookEntry is wardsh's entry in a list of hooks in the user's settings.
type hookEntry struct {
	path, list, client string
	group              hookGroup
}

func (h hookEntry) file() string { return h.path }

func (h hookEntry) edit(text string, wanted bool) (string, error) {
	s, err := parseSettings(text)
	if err != nil {
		return "", err
	}
	entry := encode(h.group)
	present, changed := false, false
	for i, element := range slices.Backward(s.elements(h.list)) {
		ours, shared := h.examine(element)
		if !ours {
			continue
		}
		if shared {
			return "", fmt.Errorf("wardsh's hook shares an entry of %s with another; give it its own, or take it out by hand", h.list)
		}
		if wanted && !present && sameJSON(element, string(entry)) {
			present = true
			continue
		}
		s.remove(h.list, i)
		changed = true
	}
	switch {
	case wanted && !present:
		s.add(h.list, entry)
	case !changed:
		return text, nil
	case strings.Trim(s.String(), "{} \t\r\n") == "":
		return "", nil
	}
	return s.String(), s.err
}

// examine says whether an entry of the list holds wardsh's hook, and whether it holds several.
func (h hookEntry) examine(element string) (ours, shared bool) {
	var group hookGroup
	_ = json.Unmarshal([]byte(element), &group) // what has another shape is not ours
	return slices.ContainsFunc(group.Hooks, func(hook commandHook) bool { return isHookCommand(hook.Command, h.client) }), len(group.Hooks) > 1
}

// installed returns the entries with wardsh's hook that a client would find in text.
func (h hookEntry) installed(text string) []string {
	s, err := parseSettings(text)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(s.elements(h.list), func(element string) bool { ours, _ := h.examine(element); return !ours })
}

// sameJSON compares two values without regard to order, which a client may change when it saves its settings.
func sameJSON(a, b string) bool {
	var valueA, valueB any
	return json.Unmarshal([]byte(a), &valueA) == nil && json.Unmarshal([]byte(b), &valueB) == nil &&
		string(encode(valueA)) == string(encode(valueB))
}

// Change is one step of a set-up.
type Change struct {
	Description string // whole lines
	Apply       func() error
}

// Setup returns the changes that make the guard permanent, or with undo, take it out.
// There are none if that is so already.
func (c *Client) Setup(self string, undo bool) (changes []Change, err error) {
	for _, part := range c.parts(self) {
		path := part.file()
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("cannot find %s's configuration: %q is not an absolute path; is HOME set?", c.Title, path)
		}
		before, err := readFile(path)
		if err != nil {
			return nil, err
		}
		after, err := part.edit(before, !undo)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; nothing was changed", path, err)
		}
		if after != before {
			changes = append(changes, Change{describe(plain.Line(path), before, after), func() error { return saveFile(path, after) }})
		}
	}
	return changes, nil
}

// NextStep is what the user must still do after a set-up, if anything.
func (c *Client) NextStep() string { return c.nextStep }

// describe shows the lines that differ, from the first to the last.
func describe(path, before, after string) string {
	switch {
	case after == "":
		return "Remove " + path + "\n"
	case before == "":
		path = "Create " + path
	default:
		path = "Change " + path
	}
	removed, added := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(removed) > 0 && len(added) > 0 && removed[0] == added[0] {
		removed, added = removed[1:], added[1:]
	}
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1] == added[len(added)-1] {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	return path + ":\n" + marked("- ", removed) + marked("+ ", added)
}

func marked(mark string, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(mark + plain.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")) + "\n")
	}
	return text.String()
}

// saveFile writes text, or removes the file if there is none. It writes
// through a link, as many people keep their settings in a repository of dotfiles.
func saveFile(path, text string) error {
	if target, err := os.Readlink(path); err == nil && target != "" {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		if text == "" && filepath.Ext(path) == ".json" {
			text = "{}\n"
		}
	}
	if text != "" {
		return replaceFile(path, text)
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	// Gemini CLI complains of an extension's empty folder.
	for dir := filepath.Dir(path); strings.Contains(dir, "/extensions/wardsh") && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

// replaceFile gives a file new text, unless it has that already. A new file or folder is private.
func replaceFile(path, text string) error {
	if old, err := readFile(path); err == nil && old == text {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return store.Replace(path, []byte(text), 0o600)
}
