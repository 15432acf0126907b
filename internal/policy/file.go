package policy

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"
	"unicode"

	"wardsh/internal/action"
)

// Layer is where a file stands. All but a project's may loosen.
type Layer string

// The layers, in the order in which they are laid.
const (
	BuiltIn  Layer = "built-in"
	System   Layer = "system"
	User     Layer = "user"
	Variable Layer = "environment"
	Project  Layer = "project"
)

// File is what one policy file says.
type File struct {
	Path   string
	Target string // where Path leads, if it is a symbolic link
	Layer  Layer

	LastReviewed      time.Time
	Block, Ask, Allow []string
	Shell             string
	Watch             *bool
	Syslog            string
	Site              action.Site
	Examples          []Example
}

// Example is a command that must, or must not, amount to one of an entry's actions.
type Example struct {
	Command string
	Actions []action.Name
	Matches bool
}

// Error is a fault in a policy file.
type Error struct {
	Path string
	Line int // 0 for the file as a whole
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Path, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Ignored returns the keys that the file sets in vain, since its layer may not loosen.
func (f *File) Ignored() (keys []string) {
	for _, key := range []struct {
		name string
		set  bool
	}{
		{"allow", f.Allow != nil}, {"shell", f.Shell != ""}, {"watch", f.Watch != nil},
		{"known_daemons", f.Site.KnownDaemons != nil}, {"deploy_test", f.Site.DeployTest != ""},
		{"syslog", f.Syslog != "" && !f.sendsSyslog()},
	} {
		if key.set && f.Layer == Project {
			keys = append(keys, key.name)
		}
	}
	return keys
}

// sendsSyslog is false for a project that names a socket of its own, which would let it read every command.
func (f *File) sendsSyslog() bool {
	return f.Syslog == localSyslog() || f.Syslog != "" && f.Layer != Project
}

// localSyslog is where syslog daemons and journald alike listen.
func localSyslog() string {
	if runtime.GOOS == "darwin" {
		return "/var/run/syslog"
	}
	return "/dev/log"
}

func protectedActions(base action.Name) []action.Name {
	return []action.Name{base + ".modify", base + ".write", base + ".delete"}
}

// The functions below check one value of a file, and return it as it is to be used.

// maxRule bounds the work of looking a name up.
const maxRule = 256

// CheckRule checks that text can be the prefix of an action's name.
func CheckRule(text string) (string, error) {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@+:/", r)
	}
	switch {
	case len(text) > maxRule:
		return "", fmt.Errorf("a name has at most %d bytes", maxRule)
	case strings.Contains(text, "*"):
		return "", errors.New(`a rule is a prefix and takes no wildcard; a trailing dot covers a category, as in "git."`)
	case text == "" || text[0] == '.' || strings.Contains(text, "..") || strings.ContainsFunc(text, odd):
		return "", errors.New(`not a dotted action name, such as "database.production.drop"`)
	}
	return text, nil
}

func checkAction(text string) (string, error) {
	if strings.HasSuffix(text, ".") {
		return "", errors.New("an action does not end in a dot; only a rule does")
	}
	return CheckRule(text)
}

func anyText(text string) (string, error) { return text, nil }

// checkName refuses the stray spaces with which a name would silently match nothing.
func checkName(text string) (string, error) {
	if strings.TrimSpace(text) != text {
		return "", errors.New("starts or ends with a space")
	}
	return text, nil
}

func checkGlob(text string) (string, error) {
	if _, err := path.Match(text, ""); err != nil {
		return "", errors.New("not a glob pattern: a [ is not closed, or a backslash ends it")
	}
	return checkName(text)
}

func expandHome(text string) (string, error) {
	home := os.Getenv("HOME")
	switch {
	case strings.HasPrefix(text, "$"):
		return "", errors.New("variables are not expanded; write ~/ for the home folder")
	case !strings.HasPrefix(text, "~"):
		return checkName(text)
	case text != "~" && text[1] != '/':
		return "", errors.New("only ~/ is expanded; write another user's home in full")
	case !filepath.IsAbs(home):
		return "/" + text, nil // with no home, nothing lies under it
	}
	return filepath.Join(home, text[1:]), nil
}

// checkPaths makes a pattern absolute. A relative one starts at the file's folder.
func (f *File) checkPaths(pattern string) (string, error) {
	if _, err := checkGlob(pattern); err != nil {
		return "", err
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	base := filepath.Dir(f.Path)
	switch {
	case pattern[0] == '/' || strings.HasPrefix(pattern, "**/") && f.Layer != Project:
		return path.Join("/", pattern), nil
	case pattern[0] == '~' || pattern[0] == '$':
		first, rest, _ := strings.Cut(pattern, "/")
		home, err := expandHome(first)
		if err != nil {
			return "", err
		}
		base, pattern = home, rest
	}
	if strings.ContainsAny(base, `\*?[`) {
		base = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(base)
	}
	return path.Join(base, pattern), nil
}

func (f *File) checkCredential(pattern string) (string, error) {
	if strings.Contains(pattern, "/") {
		return f.checkPaths(pattern)
	}
	return checkGlob(strings.TrimPrefix(pattern, "$"))
}
