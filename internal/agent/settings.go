package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"wardsh/internal/plain"
)

// settings is a client's JSON configuration. Edits leave its comments, layout
// and order alone: the file is the user's, and OpenCode's permissions depend on order.
type settings struct {
	root                  hujson.Value
	mark, indent, newline string
	err                   error // the first edit that did not fit the document
}

// parseSettings reads JSON that may have comments. Blank text is an empty object.
func parseSettings(text string) (*settings, error) {
	s := &settings{indent: "  ", newline: "\n"}
	if rest, found := strings.CutPrefix(text, plain.BOM); found {
		s.mark, text = plain.BOM, rest
	}
	if strings.Contains(text, "\r\n") {
		s.newline = "\r\n"
	}
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	var err error
	if s.root, err = hujson.Parse([]byte(text)); err != nil {
		return nil, errors.New("not valid JSON: " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := s.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("not a JSON object")
	}
	if len(top.Members) > 0 {
		before := top.Members[0].Name.BeforeExtra
		s.indent = cmp.Or(string(before[len(bytes.TrimRight(before, " \t")):]), s.indent)
	}
	return s, nil
}

// readFile returns a file's text, which is empty if there is no such file.
func readFile(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(data), err
}

func readSettings(path string) (*settings, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	s, err := parseSettings(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func (s *settings) String() string { return s.mark + s.root.String() }

// find returns the value at a dotted path, or nil. Of two members with one name, the last counts.
func (s *settings) find(path string) *hujson.Value {
	value := &s.root
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return nil
		}
		value = nil
		for i := range object.Members {
			if object.Members[i].Name.Value.(hujson.Literal).String() == key {
				value = &object.Members[i].Value
			}
		}
		if value == nil {
			return nil
		}
	}
	return value
}

// compact returns a value as one line of standard JSON, or "" for nil.
func compact(value *hujson.Value) string {
	if value == nil {
		return ""
	}
	clone := value.Clone()
	clone.Minimize()
	return clone.String()
}

// set puts a JSON value at a dotted path, and makes the objects on the way.
func (s *settings) set(path string, value []byte) {
	depth := strings.Count(path, ".") + 1
	if old := s.find(path); old != nil {
		old.Value = s.layOut(value, depth)
		return
	}
	parent, key := splitKey(path)
	if s.find(parent) == nil {
		s.set(parent, []byte("{}"))
	}
	if s.err != nil {
		return
	}
	object, ok := s.find(parent).Value.(*hujson.Object)
	if !ok {
		s.err = fmt.Errorf("%q is not an object", parent)
		return
	}
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: s.lineStart(depth), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: s.layOut(value, depth)},
	}
	if n := len(object.Members); n > 0 {
		added.Value.AfterExtra = trailingComma(object.Members[n-1].Value)
	} else if len(object.AfterExtra) == 0 {
		object.AfterExtra = s.lineStart(depth - 1)
	}
	object.Members = append(object.Members, added)
}

// add appends a JSON value to the list at path.
func (s *settings) add(path string, value []byte) {
	if s.find(path) == nil {
		s.set(path, []byte("[]"))
	}
	if s.err != nil {
		return
	}
	list, ok := s.find(path).Value.(*hujson.Array)
	if !ok {
		s.err = fmt.Errorf("%q is not a list", path)
		return
	}
	depth := strings.Count(path, ".") + 2
	added := hujson.Value{BeforeExtra: s.lineStart(depth), Value: s.layOut(value, depth)}
	if n := len(list.Elements); n > 0 {
		added.AfterExtra = trailingComma(list.Elements[n-1])
	} else if len(list.AfterExtra) == 0 {
		list.AfterExtra = s.lineStart(depth - 1)
	}
	list.Elements = append(list.Elements, added)
}

// elements returns the list at path as standard JSON, one string for each element.
func (s *settings) elements(path string) (elements []string) {
	if value := s.find(path); value != nil {
		if list, ok := value.Value.(*hujson.Array); ok {
			for i := range list.Elements {
				elements = append(elements, compact(&list.Elements[i]))
			}
		}
	}
	return elements
}

// remove takes an element out of the list at path, and then whatever that leaves empty.
func (s *settings) remove(path string, index int) {
	list := s.find(path).Value.(*hujson.Array)
	comma := trailingComma(list.Elements[len(list.Elements)-1])
	list.Elements = slices.Delete(list.Elements, index, index+1)
	if n := len(list.Elements); n > 0 {
		endWith(&list.Elements[n-1], comma)
	}
	for path != "" && isEmpty(s.find(path).Value) {
		parent, _ := splitKey(path)
		object, empty := s.find(parent).Value.(*hujson.Object), s.find(path).Value
		comma := trailingComma(object.Members[len(object.Members)-1].Value)
		object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool { return m.Value.Value == empty })
		if n := len(object.Members); n > 0 {
			endWith(&object.Members[n-1].Value, comma)
		}
		path = parent
	}
}

func isEmpty(value hujson.ValueTrimmed) bool {
	return strings.Trim(hujson.Value{Value: value}.String(), "{}[] \t\r\n") == ""
}

func splitKey(path string) (parent, key string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

// trailingComma returns what makes a new last value end in a comma if the old one did.
func trailingComma(last hujson.Value) hujson.Extra {
	if last.AfterExtra == nil {
		return nil
	}
	return hujson.Extra{}
}

// endWith gives a value that has become the last the same ending as the one before it had.
func endWith(last *hujson.Value, comma hujson.Extra) {
	if comma == nil || last.AfterExtra == nil {
		last.AfterExtra = comma
	}
}

func (s *settings) lineStart(depth int) hujson.Extra {
	return hujson.Extra(s.newline + strings.Repeat(s.indent, depth))
}

// layOut indents a JSON value for its depth in the document.
func (s *settings) layOut(value []byte, depth int) hujson.ValueTrimmed {
	var indented bytes.Buffer
	err := json.Indent(&indented, value, strings.Repeat(s.indent, depth), s.indent)
	parsed, parseErr := hujson.Parse(bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(s.newline)))
	if err = cmp.Or(err, parseErr); err != nil {
		panic(err) // every caller passes valid JSON
	}
	return parsed.Value
}
