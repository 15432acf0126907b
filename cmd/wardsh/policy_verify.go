package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/guard"
	"wardsh/internal/policy"
)

// verifyPolicy checks the named files, or else those that hold here.
func verifyPolicy(names []string, against string) (status int, err error) {
	g, broken := inspect()
	files := slices.Clone(g.Policy.Files)
	switch {
	case len(names) > 0:
		if files, err = readPolicies(g, names, against != ""); err != nil {
			return 0, err
		}
	case broken != nil:
		return 0, broken
	case len(files) == 0:
		fmt.Println("No policy file holds here, only the built-in rules.")
	}
	for _, file := range files {
		before := file
		if against != "" {
			if before, err = policyAt(against, file); err != nil {
				return 0, err
			}
		}
		if !passes(g, before, file) {
			status = 1
		}
	}
	return status, nil
}

// readPolicies also adds each file to g's policy. With mayBeGone, one that was deleted has lost all it had.
func readPolicies(g *guard.Guard, names []string, mayBeGone bool) (files []*policy.File, err error) {
	for _, name := range names {
		path, _ := filepath.Abs(name)
		file, err := policy.Read(path, policy.LayerOf(path))
		if err != nil && (!mayBeGone || !errors.Is(err, os.ErrNotExist)) {
			return nil, err
		}
		g.Policy.Add(file)
		files = append(files, file)
	}
	return files, nil
}

// passes prints what is wrong with a file, which g's policy holds, beside an earlier version of it.
func passes(g *guard.Guard, before, file *policy.File) bool {
	var faults []string
	for _, removal := range g.Policy.Removals(before, file) {
		faults = append(faults, "removed: "+removal)
	}
	scene := g.Scene()
	scene.Dir, scene.Site = filepath.Dir(file.Path), &file.Site
	for _, example := range file.Examples {
		result := classify.Text(scene, example.Command)
		matches := slices.ContainsFunc(result.Findings, func(f action.Finding) bool { return slices.Contains(example.Actions, f.Action) })
		switch {
		case result.Syntax != nil:
			faults = append(faults, fmt.Sprintf("example `%s`: %s", example.Command, guard.SyntaxMessage(result.Syntax)))
		case example.Matches && !matches:
			faults = append(faults, fmt.Sprintf("example `%s` does not amount to any of %v", example.Command, example.Actions))
		case !example.Matches && matches:
			faults = append(faults, fmt.Sprintf("counterexample `%s` amounts to one of %v", example.Command, example.Actions))
		}
	}
	for _, note := range g.Policy.Idle(file) {
		printLine(os.Stdout, "%s: note: %s", file.Path, note)
	}
	for _, fault := range faults {
		printLine(os.Stdout, "%s: %s", file.Path, fault)
	}
	if len(faults) == 0 {
		printLine(os.Stdout, "%s: ok", file.Path)
	}
	return len(faults) == 0
}

// policyAt returns a file as it was at a git revision; empty if it is newer than that.
func policyAt(revision string, file *policy.File) (*policy.File, error) {
	dir, name := filepath.Split(file.Path)
	git := func(args ...string) ([]byte, error) {
		var complaint bytes.Buffer
		command := exec.Command("git", append([]string{"-C", dir, "--literal-pathspecs"}, args...)...)
		command.Stderr = &complaint
		output, err := command.Output()
		if err != nil {
			err = fmt.Errorf("cannot read %s at %q: %w: %s", file.Path, revision, err, strings.TrimSpace(complaint.String()))
		}
		return output, err
	}
	listed, err := git("ls-tree", "--end-of-options", revision, name)
	if err != nil {
		return nil, err
	}
	var text []byte
	if len(listed) > 0 {
		if text, err = git("cat-file", "blob", revision+":./"+name); err != nil {
			return nil, err
		}
	} else if _, err := os.Stat(file.Path); err != nil {
		return nil, fmt.Errorf("%w, nor is it in %q", err, revision)
	}
	before, _ := policy.Parse(file.Path, file.Layer, text) // what can be read of a broken one still counts
	return before, nil
}
