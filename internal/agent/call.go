package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
)

// toolKind is what a client's tool does.
type toolKind uint8

const (
	runs       toolKind = iota // the shell text in text, in the folder path
	mayRun                     // the same, but it has other uses without text
	unreadable                 // commands in a language that wardsh cannot read
	reads                      // the file path
	readsMany                  // the files and patterns that path lists
	searches                   // for text in path, or in its files that match glob, and prints the lines
	writes                     // text as the whole of the file path
	edits                      // the file path, putting text in place of old
	editsMany                  // the same for each member of the argument "edits"
	patches                    // the files named in text
)

// toolSpec describes a tool by the names of its arguments.
type toolSpec struct {
	name                  string
	kind                  toolKind
	path, text, old, glob string
	// namesOnly reports whether a search prints no more than file names or counts.
	namesOnly func(args *object) bool
	// wholeFolder says that a search of one file goes through all of its folder.
	wholeFolder bool
}

// call is a tool call in terms that classify knows.
type call struct {
	dir            string
	permissionMode string
	summary        string // for the log and for approvals; for a shell tool, the text itself

	isShell  bool
	findings []action.Finding // what is plain from the call itself
	searches [][]string       // as ripgrep would be run
	accesses []classify.Access
}

// object reads a JSON object's members by their exact names, as the clients do.
// (Decoding into a struct would let "Command" pass for "command".) It keeps the first error.
type object struct {
	members map[string]json.RawMessage
	err     error
}

func parseObject(what string, data []byte) *object {
	o := &object{}
	if err := json.Unmarshal(data, &o.members); err != nil {
		o.err = fmt.Errorf("%s is not a JSON object: %w", what, err)
	}
	return o
}

func member[T any](o *object, key string) (value T) {
	if raw, ok := o.members[key]; ok {
		if err := json.Unmarshal(raw, &value); err != nil && o.err == nil {
			o.err = fmt.Errorf("%q: %w", key, err)
		}
	}
	return value
}

func (o *object) optional(key string) string {
	if key == "" {
		return ""
	}
	return member[string](o, key)
}

func (o *object) required(key string) string {
	if raw, ok := o.members[key]; (!ok || string(raw) == "null") && o.err == nil {
		o.err = fmt.Errorf("%q is missing", key)
	}
	return o.optional(key)
}

// decode reads a hook's input. It returns nil for a tool that wardsh does not judge.
func (c *Client) decode(input []byte) (*call, error) {
	event := parseObject("the input", input)
	name := event.required("tool_name")
	result := &call{dir: event.optional("cwd"), permissionMode: event.optional("permission_mode")}
	if event.err == nil && name == "" {
		return nil, errors.New(`"tool_name" is empty`)
	}
	i := slices.IndexFunc(c.tools, func(spec toolSpec) bool { return spec.name == name })
	if event.err != nil || i < 0 {
		return nil, event.err
	}
	var err error
	if result.dir, err = filepath.Abs(result.dir); err != nil {
		return nil, err
	}
	args := parseObject(`"tool_input"`, event.members["tool_input"])
	result.fill(c.tools[i], args)
	if args.err != nil {
		return nil, fmt.Errorf("tool %s: %w", name, args.err)
	}
	return result, nil
}

func (c *call) fill(spec toolSpec, args *object) {
	var files []string
	switch spec.kind {
	case runs, mayRun:
		c.isShell, c.summary = true, args.optional(spec.text)
		if spec.kind == runs {
			args.required(spec.text)
		}
		c.dir = c.resolve(args.optional(spec.path))
		return
	case unreadable:
		c.summary = spec.name + " " + args.optional(spec.text)
		c.findings = []action.Finding{{Action: action.GuardUnreadable, Reason: "runs commands that wardsh cannot read", Instead: "use the Bash tool"}}
		return
	case reads:
		files = []string{args.required(spec.path)}
		c.touch(classify.Access{Op: tool.Read, Path: files[0]})
	case readsMany:
		files = member[[]string](args, spec.path)
		for _, pattern := range files {
			path, glob := splitPattern(pattern)
			c.search(".", path, glob)
		}
	case searches:
		files = []string{cmp.Or(args.optional(spec.path), ".")}
		if spec.namesOnly != nil && spec.namesOnly(args) {
			break
		}
		regexp, path, glob := args.required(spec.text), c.resolve(files[0]), args.optional(spec.glob)
		c.search(regexp, files[0], glob)
		if spec.wholeFolder && !isFolder(path) {
			c.search(regexp, filepath.Dir(filepath.Clean(path)), glob)
		}
	case writes:
		files = []string{args.required(spec.path)}
		c.touch(classify.Access{Op: tool.Write, Path: files[0], Content: args.optional(spec.text)})
	case edits:
		files = []string{args.required(spec.path)}
		c.touch(classify.Access{Op: tool.Edit, Path: files[0], Content: args.optional(spec.text), Removed: args.optional(spec.old)})
	case editsMany:
		files = []string{args.required(spec.path)}
		c.touch(classify.Access{Op: tool.Edit, Path: files[0]})
		for _, edit := range member[[]map[string]json.RawMessage](args, "edits") {
			one := &object{members: edit}
			c.touch(classify.Access{Op: tool.Edit, Path: files[0], Content: one.optional(spec.text), Removed: one.optional(spec.old)})
			args.err = cmp.Or(args.err, one.err)
		}
	case patches:
		accesses := parsePatch(args.required(spec.text))
		if len(accesses) == 0 && args.err == nil {
			args.err = errors.New("the patch names no file")
		}
		for _, access := range accesses {
			files = append(files, access.Path)
			c.touch(access)
		}
	}
	c.summary = spec.name + " " + strings.Join(slices.Compact(files), " ")
}

func (c *call) touch(access classify.Access) {
	for _, path := range c.spellings(access.Path) {
		access.Path = path
		change := compareWithDisk(access)
		c.accesses = append(c.accesses, change.Access)
		if change.disarms() {
			c.findings = append(c.findings, action.Finding{
				Action: action.GuardSettings, Reason: "changes wardsh's hook in " + path, Instead: "leave wardsh's entries as they are",
			})
		}
	}
}

func (c *call) search(regexp, name, glob string) {
	for _, path := range c.spellings(name) {
		argv := []string{"rg", "--hidden", "-e", regexp}
		if glob != "" {
			argv = append(argv, "-g", glob)
		}
		c.searches = append(c.searches, append(argv, path))
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// splitPattern parts a path into its plain folders and the pattern below them.
func splitPattern(pattern string) (path, glob string) {
	wildcard := strings.IndexAny(pattern, "*?[{")
	if wildcard < 0 {
		return pattern, ""
	}
	end := strings.LastIndexByte(pattern[:wildcard], '/') + 1
	return pattern[:end], pattern[end:]
}

// spellings returns each file that name could mean. Clients tidy what a model
// writes: they trim it, drop a leading @, and take it for a URL.
func (c *call) spellings(name string) []string {
	tidy := strings.TrimSpace(strings.ReplaceAll(name, "\x00", ""))
	tidy = strings.TrimPrefix(strings.TrimPrefix(tidy, "@"), "file://")
	if decoded, err := url.PathUnescape(tidy); err == nil {
		tidy = decoded
	}
	return slices.Compact([]string{c.resolve(name), c.resolve(tidy)})
}

// resolve makes name absolute. It leaves ".." in place, since that may follow a link.
func (c *call) resolve(name string) string {
	switch {
	case name == "" || name == ".":
		return c.dir
	case name == "~" || strings.HasPrefix(name, "~/"):
		return os.Getenv("HOME") + name[1:]
	case filepath.IsAbs(name):
		return name
	}
	return strings.TrimSuffix(c.dir, "/") + "/" + name
}

// content is the text that the call would write and take out, to which an approval is tied.
func (c *call) content() string {
	var text strings.Builder
	for _, access := range c.accesses {
		text.WriteString(access.Removed)
		text.WriteString(access.Content)
	}
	return text.String()
}

// classify says what the call would do.
func (c *call) classify(scene classify.Scene) classify.Result {
	if c.isShell {
		return classify.Text(scene, c.summary)
	}
	findings := slices.Clone(c.findings)
	for _, argv := range c.searches {
		findings = append(findings, classify.Argv(scene, argv).Findings...)
	}
	for _, access := range c.accesses {
		findings = append(findings, classify.File(scene, access).Findings...)
	}
	for i := range findings {
		findings[i].Command, findings[i].Line = c.summary, 0
	}
	return classify.Result{Findings: findings}
}
