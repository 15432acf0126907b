// Package review says whether a working tree is fit to deploy: clean, on the
// remote's default branch, and seen to pass the site's tests.
package review

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// State is what is known of a working tree.
type State struct {
	// Unreviewed says why the tree is not reviewed code, or is empty.
	Unreviewed string
	// Tested says that the test command has passed on HEAD's tree.
	Tested bool
}

// Inspect looks at the repository that holds dir. It writes nothing, contacts no
// remote, and runs none of the programs that the repository's configuration names.
// changing names the files that will be altered before the deploy.
func Inspect(dir, testCommand string, changing ...string) State {
	repo, err := open(dir)
	if err != nil {
		return State{Unreviewed: err.Error()}
	}
	tree, err := repo.git("rev-parse", "--verify", "HEAD^{tree}")
	if err != nil {
		return State{Unreviewed: "the repository has no commit"}
	}
	var problems []string
	for _, err := range [...]error{repo.checkClean(), repo.checkMerged(), repo.checkUntouched(changing)} {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	return State{Unreviewed: strings.Join(problems, ", and "), Tested: hasPassed(tree, testCommand)}
}

type repository struct {
	top string
	env []string
}

func open(dir string) (repository, error) {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	// With no protocol allowed, a partial clone cannot fetch what it lacks.
	repo := repository{dir, append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "LC_ALL=C")}
	top, err := repo.git("rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return repo, fmt.Errorf("%s is not in a git repository", dir)
	}
	repo.top = top
	return repo, err
}

func (r repository) with(env ...string) repository {
	return repository{r.top, append(slices.Clip(r.env), env...)}
}

func (r repository) git(args ...string) (string, error) {
	command := exec.Command("git", append([]string{"-C", r.top, "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	command.Env = r.env
	output, err := command.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		reason, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return "", fmt.Errorf("git %s failed (%w): %s", args[0], err, reason)
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// withoutFilters turns off the content filters, which git status would run on a file that was touched.
func (r repository) withoutFilters() (repository, error) {
	keys, err := r.git("config", "--null", "--name-only", "--list")
	var env []string
	for key := range strings.SplitSeq(keys, "\x00") {
		if strings.HasPrefix(key, "filter.") {
			n := strconv.Itoa(len(env) / 2)
			env = append(env, "GIT_CONFIG_KEY_"+n+"="+key, "GIT_CONFIG_VALUE_"+n+"=")
		}
	}
	return r.with(append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(env)/2))...), err
}

func (r repository) checkClean() error {
	unfiltered, err := r.withoutFilters()
	if err != nil {
		return err
	}
	// Left to itself, git would enter submodules, where other filters hold.
	status, err := unfiltered.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
	if err != nil {
		return err
	}
	if status != "" {
		changes := strings.Split(strings.TrimSuffix(status, "\x00"), "\x00")
		first := changes[0][len("XY "):]
		if len(changes) > 1 {
			first += fmt.Sprintf(" and %d more", len(changes)-1)
		}
		return fmt.Errorf("the tree has uncommitted changes (%s)", first)
	}
	return r.checkUnlisted()
}

// maxChanging bounds how many files git is asked about, one at a time.
const maxChanging = 64

// checkUntouched fails if one of the files is in the tree and not ignored.
func (r repository) checkUntouched(files []string) error {
	asked := 0
	for _, file := range files {
		name, inside := strings.CutPrefix(realPath(file), r.top+"/")
		if !inside || strings.HasPrefix(name, ".git/") {
			continue
		}
		if asked++; asked <= maxChanging {
			if _, err := r.git("check-ignore", "--quiet", "--", "./"+name); err == nil {
				continue
			}
		}
		return fmt.Errorf("the same command first changes the tree (%s)", name)
	}
	return nil
}

// realPath follows the links in as much of a path as exists.
func realPath(file string) string {
	if real, err := filepath.EvalSymlinks(file); err == nil {
		return real
	}
	if dir := filepath.Dir(file); dir != file {
		return filepath.Join(realPath(dir), filepath.Base(file))
	}
	return file
}

// checkUnlisted looks where git status did not: in submodules, and at files that it was told to overlook.
func (r repository) checkUnlisted() error {
	index, err := r.git("ls-files", "-z", "-v", "--stage")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(index, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		switch {
		case entry == "":
		case strings.HasPrefix(about[1:], " 160000"):
			if sub := filepath.Join(r.top, name); exists(filepath.Join(sub, ".git")) {
				if err := (repository{sub, r.env}).with("GIT_DIR=.git", "GIT_WORK_TREE=.").checkClean(); err != nil {
					return fmt.Errorf("in submodule %s, %w", name, err)
				}
			}
		case about[0] != 'H' && exists(filepath.Join(r.top, name)):
			if id, err := r.git("hash-object", "--no-filters", "--", name); err != nil || !strings.Contains(about, id) {
				return fmt.Errorf("the tree has uncommitted changes that git was told to overlook (%s)", name)
			}
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (r repository) checkMerged() error {
	branch, err := r.defaultBranch()
	if err != nil {
		return err
	}
	if _, err := r.git("merge-base", "--is-ancestor", "HEAD", branch); err != nil {
		return fmt.Errorf("HEAD is not on %s, the remote's default branch", strings.TrimPrefix(branch, "refs/remotes/"))
	}
	return nil
}

// defaultBranch returns the remote's default branch as it was last fetched.
func (r repository) defaultBranch() (string, error) {
	names, err := r.git("remote")
	if err != nil {
		return "", err
	}
	remotes := strings.Fields(names)
	if len(remotes) == 0 {
		return "", errors.New("the repository has no remote")
	}
	remote := remotes[0]
	for _, usual := range [...]string{"upstream", "origin"} {
		if slices.Contains(remotes, usual) {
			remote = usual
		}
	}
	// A repository that was pushed rather than cloned has no record of the remote's HEAD.
	for _, name := range [...]string{"HEAD", "main", "master", "trunk"} {
		if ref, err := r.git("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "refs/remotes/"+remote+"/"+name); err == nil && ref != "" {
			return ref, nil
		}
	}
	return "", fmt.Errorf("the default branch of %s is not known here (`git fetch` and `git remote set-head %[1]s --auto` record it)", remote)
}
