package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"wardsh/internal/guard"
	"wardsh/internal/paths"
	"wardsh/internal/policy"
	"wardsh/internal/store"
)

const newPolicy = `# This file adds to wardsh's built-in rules; "wardsh policy show" lists them all.
# A rule is the start of an action's name. A block, once saved, cannot be taken out.

# block = ["cloud."]
# ask = []
# allow = ["git.clean"]
`

// editPolicy has the operator edit a copy, and saves it only if it is sound and has lost no block.
func editPolicy(g *guard.Guard, operands []string) (int, error) {
	path, err := fileToEdit(operands)
	if err != nil {
		return 0, err
	}
	original, _, err := store.Read(path, policy.MaxFile)
	start := original
	if errors.Is(err, os.ErrNotExist) {
		start = []byte(newPolicy)
	} else if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	draft, err := os.CreateTemp("", "policy-*.toml")
	if err != nil {
		return 0, err
	}
	_, err = draft.Write(start)
	if err = errors.Join(err, draft.Close()); err != nil {
		return 0, errors.Join(err, os.Remove(draft.Name()))
	}

	for {
		edited, err := runEditor(draft.Name())
		switch {
		case bytes.Equal(edited, start):
			fmt.Println("Nothing changed.")
			return 0, errors.Join(err, os.Remove(draft.Name()))
		case err != nil:
		case acceptable(path, original, edited):
			if err = savePolicy(path, original, edited); err == nil {
				g.Note("policy saved: " + path)
				fmt.Println("Saved.")
				return 0, os.Remove(draft.Name())
			}
		case confirm("Edit it again? [y/N] "):
			continue
		}
		printLine(os.Stderr, "wardsh: %s is not saved; your text is in %s", path, draft.Name())
		return 1, err
	}
}

// fileToEdit is by default the layer that is broken, or else the user's.
func fileToEdit(operands []string) (string, error) {
	if len(operands) == 1 {
		return filepath.Abs(operands[0])
	}
	_, err := inspect()
	if broken, ok := errors.AsType[*policy.Error](err); ok {
		printLine(os.Stderr, "wardsh: mending %v", broken)
		return broken.Path, nil
	}
	if paths.Config() == "" {
		return "", errors.New("HOME is not set, so there is no user's policy: name a FILE")
	}
	return filepath.Join(paths.Config(), policy.FileName), nil
}

func runEditor(draft string) ([]byte, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	status, err := foreground(exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", draft)) // it may have arguments
	if err == nil && status != 0 {
		err = fmt.Errorf("the editor %q ended with status %d", editor, status)
	}
	edited, _, readErr := store.Read(draft, policy.MaxFile)
	return edited, errors.Join(err, readErr)
}

// acceptable prints what stands against the edited text.
func acceptable(path string, original, edited []byte) bool {
	layer := policy.LayerOf(path)
	file, err := policy.Parse(path, layer, edited)
	if err != nil {
		printLine(os.Stdout, "%v", err)
		return false
	}
	before, _ := policy.Parse(path, layer, original) // what can be read of a broken one still counts
	g, _ := inspect()
	g.Policy.Add(file)
	return passes(g, before, file)
}

func savePolicy(path string, original, edited []byte) error {
	if current, _, _ := store.Read(path, policy.MaxFile); !bytes.Equal(current, original) {
		return errors.New("somebody else changed the file meanwhile")
	}
	return store.Replace(path, edited, 0o644)
}
