package review

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"

	"wardsh/internal/paths"
)

// notePath returns the file that records a pass of command on tree, or "" when there is no home.
func notePath(tree, command string) string {
	state := paths.State()
	if state == "" {
		return ""
	}
	hash := fnv.New64a()
	hash.Write([]byte(command))
	return filepath.Join(state, "attested", fmt.Sprintf("%s-%x", tree, hash.Sum64()))
}

func hasPassed(tree, command string) bool {
	noted, err := os.ReadFile(notePath(tree, command))
	return err == nil && string(noted) == command
}

// Attest calls run with the top of the repository that holds dir, and notes a pass
// of command if it returns nil. A failure withdraws an earlier pass. The note is for
// the files as they are, so it holds once they are committed. It returns the tree's ID.
func Attest(dir, command string, run func(top string) error) (tree string, err error) {
	if paths.State() == "" {
		return "", errors.New("there is no place to note a pass: set HOME or XDG_STATE_HOME")
	}
	repo, err := open(dir)
	if err != nil {
		return "", err
	}
	if err := repo.checkUnlisted(); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "wardsh-attest")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	if repo, err = repo.stagingIn(scratch); err != nil {
		return "", err
	}
	if tree, err = repo.snapshot("--all"); err != nil {
		return "", err
	}
	note := notePath(tree, command)
	if failure := run(repo.top); failure != nil {
		if err := os.Remove(note); !errors.Is(err, fs.ErrNotExist) {
			failure = errors.Join(failure, err)
		}
		return "", failure
	}
	// New files, such as a coverage report, do not change what was tested.
	if after, err := repo.snapshot("--update"); err != nil {
		return "", err
	} else if after != tree {
		return "", errors.New("files changed while the tests ran, so no pass was noted; run it again")
	}
	if err := os.MkdirAll(filepath.Dir(note), 0o700); err != nil {
		return "", err
	}
	return tree, os.WriteFile(note, []byte(command), 0o600)
}

// stagingIn returns the repository with its index and new objects in a scratch folder, so that the real ones stay as they are.
func (r repository) stagingIn(scratch string) (repository, error) {
	objects, err := r.git("rev-parse", "--git-path", "objects")
	if err != nil {
		return r, err
	}
	staged := r.with("GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objects)
	index, err := r.git("rev-parse", "--git-path", "index")
	if err != nil {
		return r, err
	}
	if !filepath.IsAbs(index) {
		index = filepath.Join(r.top, index)
	}
	content, err := os.ReadFile(index)
	if errors.Is(err, fs.ErrNotExist) {
		return staged, nil
	} else if err != nil {
		return r, err
	}
	info, err := os.Stat(index)
	if err != nil {
		return r, err
	}
	// git tells by the index's own time which files may have changed unseen.
	copied := filepath.Join(scratch, "index")
	return staged, errors.Join(os.WriteFile(copied, content, 0o600), os.Chtimes(copied, info.ModTime(), info.ModTime()))
}

// snapshot stages the working tree and returns its ID.
func (r repository) snapshot(scope string) (string, error) {
	if _, err := r.git("add", scope); err != nil {
		return "", err
	}
	return r.git("write-tree")
}
