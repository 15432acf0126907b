// Package casefile reads the labelled verdicts in testdata/cases, for tests.
//
// A case is one line, WANT<TAB>TEXT, with a newline in TEXT written as ␤. WANT is
// allow, ask or block, optionally with the action's prefix: block:wallet.pk.
// A header holds until the next of its kind:
//
//	# family: NAME
//	# env: NAME=VALUE ...        {dir} is the case file's folder
//	# as: command|action|write   what TEXT is
//
// "# file: PATH<TAB>CONTENT" makes a file for all cases of the case file, relative
// to the project folder or to ~/. CONTENT "-> TARGET" makes a symbolic link.
package casefile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Case is one labelled text.
type Case struct {
	Line            int
	Family, As      string
	Env             []string
	Verdict, Action string
	Text            string
}

// File is a case file's content.
type File struct {
	Cases []Case
	Files map[string]string
}

// Read parses the case file at path.
func Read(path string) (File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return File{}, err
	}
	file := File{Files: map[string]string{}}
	current := Case{As: "command"}
	for line := range strings.SplitSeq(string(content), "\n") {
		current.Line++
		line = strings.ReplaceAll(line, "␤", "\n")
		if header, ok := strings.CutPrefix(line, "#"); ok {
			key, value, _ := strings.Cut(strings.TrimPrefix(header, " "), ":")
			value = strings.TrimPrefix(value, " ")
			switch key {
			case "family":
				current.Family = value
			case "as":
				current.As = value
			case "env":
				current.Env = strings.Fields(strings.ReplaceAll(value, "{dir}", dir))
			case "file":
				name, text, _ := strings.Cut(value, "\t")
				file.Files[name] = text
			}
		} else if strings.TrimSpace(line) != "" {
			label, text, ok := strings.Cut(line, "\t")
			if !ok {
				return File{}, fmt.Errorf("%s:%d: no tab after the label", path, current.Line)
			}
			current.Verdict, current.Action, _ = strings.Cut(label, ":")
			current.Text = text
			file.Cases = append(file.Cases, current)
		}
	}
	return file, nil
}

// Lay makes the case file's files under home, and returns the project folder there.
func (f File) Lay(home string) (project string, err error) {
	project = filepath.Join(home, "project")
	if err := os.MkdirAll(project, 0o700); err != nil {
		return "", err
	}
	for name, content := range f.Files {
		path := filepath.Join(project, name)
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			err = os.Symlink(target, path)
		} else {
			err = os.WriteFile(path, []byte(content), 0o700)
		}
		if err != nil {
			return "", err
		}
	}
	return project, nil
}
