package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// changeFolder is cd, pushd and popd.
func (s *Shell) changeFolder(c command) truth {
	_, args := options(c.args(), "")
	stack := s.pick(folderStackKey, s.get(folderStackKey)).items
	from, to := s.folder(), ""
	switch {
	case c.words[0] == "popd" && len(stack) == 0, c.words[0] == "pushd" && (len(args) == 0 || strings.HasPrefix(args[0], "+")):
		to = word.Unknown
	case c.words[0] == "popd":
		to = stack[len(stack)-1]
		s.put(folderStackKey, array(stack[:len(stack)-1], nil))
	case len(args) == 0:
		to = s.text("HOME")
	case args[0] == "-":
		to = s.text("OLDPWD")
	case args[0] == word.Unset && c.syntax != nil && isUnquoted(c.syntax.Args[len(c.syntax.Args)-1]):
		to = s.text("HOME") + "/" + word.Unset // If it is empty, cd has no operand and goes home.
	case args[0] == "":
		to = from
	default:
		to = strings.ReplaceAll(args[0], word.Unset, word.Unknown)
	}
	if c.words[0] == "pushd" {
		s.put(folderStackKey, array(append(slices.Clip(stack), from), nil))
	}
	at := s.at(to)
	if !word.HasHole(at.Path) {
		at.Path = path.Clean(at.Path) // cd goes up by name, not by the file system
	}
	is, missing := s.ctx.World.Folder(at)
	arrived := scalar(at.Path, nil)
	if missing && !s.acted && !s.errexit {
		arrived = either(scalar(from, nil), arrived) // It fails, and the text goes on from here.
	}
	s.put("OLDPWD", scalar(from, nil))
	s.put(folderKey, arrived)
	if s.table["PWD"] != nil {
		s.put("PWD", nil)
	}
	if is {
		return yes
	}
	return maybe
}

func isUnquoted(w *syntax.Word) bool {
	_, ok := w.Parts[0].(*syntax.ParamExp)
	return ok
}

// Folders are the places where the shell may stand between two texts.
func (s *Shell) Folders() (folders []string) {
	for _, st := range s.table[folderKey].states {
		folders = append(folders, st.first())
	}
	return folders
}

func (s *Shell) folder() string { return s.pick(folderKey, s.table[folderKey]).first() }
