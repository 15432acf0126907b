package wrapper

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const npmOptions = "p|package= c|call= w|workspace= prefix|C= cache= registry= shell= loglevel= userconfig= node-options= script-shell="

// nodeTools run the programs of Node's packages, and the scripts in package.json.
var nodeTools = []tool.Tool{
	{Names: "npx pnpx bunx", Options: npmOptions, Style: tool.InOrder | tool.Exact, Run: runPackage},
	{Names: "npm", Options: npmOptions, Style: tool.Exact, Run: npm},
	{Names: "pnpm yarn", Options: "C|dir|cwd= F|filter= p|package= loglevel= reporter=", Style: tool.InOrder | tool.Exact, Run: npm},
	{Names: "npm-run-all run-s run-p", Options: "max-parallel= npm-path=", Style: tool.Exact, Run: func(c *tool.Call) {
		for _, task := range c.Operands {
			runScripts(c, task)
		}
	}},
}

// npm is also pnpm and yarn, which run a script or a package's program by its bare name.
func npm(c *tool.Call) {
	if dir := c.Value("C"); dir != "" {
		c.Chdir(dir)
	}
	// A workspace is found when it is given by its folder.
	if dir := c.Value("workspace filter"); dir != "" && c.Stat(dir+"/package.json") == tool.Regular {
		c.Chdir(dir)
	}
	if c.Verb("workspace * exec") {
		c.Operands = c.From(2)
	}
	switch verb := c.Operand(0); {
	case c.Verb("token create"):
		c.Does(c.Site().Minting(), "creates an auth token for the registry")
	case tool.In(verb, "exec x dlx"):
		if c.Name == "npm" {
			c.Operands = c.From(1)
		} else {
			c.Reparse(1, "p|package=", tool.InOrder|tool.Exact)
		}
		runPackage(c)
	case tool.In(verb, "run run-script rum urn"):
		if c.Name != "npm" {
			c.Reparse(1, "", tool.InOrder|tool.Exact)
			c.Operands = slices.Concat([]string{verb}, c.Operands)
		}
		if !readManifest(c).run(c, c.Operand(1), c.From(2)) && c.Name == "yarn" {
			c.Exec(c.From(1)...)
		}
	case tool.In(verb, "test t tst"):
		readManifest(c).run(c, "test", c.From(1))
	case tool.In(verb, "start stop restart"):
		readManifest(c).run(c, verb, c.From(1))
	case verb == "" || tool.In(verb, "install i ci"):
		if !c.Has("ignore-scripts g global") && len(c.Operands) < 2 && (verb != "" || c.Name == "yarn" && len(c.Options) == 0) {
			m := readManifest(c)
			m.run(c, "install", nil)
			m.run(c, "prepare", nil)
		}
	case c.Name != "npm" && !tool.In(verb, "add remove rm link unlink ln init info view why list ls publish pack patch config cache up update upgrade audit"):
		if !readManifest(c).run(c, verb, c.From(1)) {
			runOperands(c)
		}
	}
}

// runScripts judges the scripts that a task such as "build:* -- --watch" names.
func runScripts(c *tool.Call, task string) {
	words, m := strings.Fields(task), readManifest(c)
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		if len(words) > 0 && word.Match(word.Glob(words[0]), name) {
			m.run(c, name, words[1:])
		}
	}
}

// manifest is a package.json.
type manifest struct {
	Scripts map[string]string
	folder  string
}

// readManifest returns the nearest one, which has no scripts if it cannot be read.
func readManifest(c *tool.Call) manifest {
	m := manifest{folder: c.Dir}
	for c.Stat(m.folder+"/package.json") == tool.Missing && m.folder != "/" {
		m.folder = path.Dir(m.folder)
	}
	if text, _ := c.World().Script(c.At(m.folder + "/package.json")); text != "" {
		_ = json.Unmarshal([]byte(text), &m) // An entry that is no string, such as a list of comments, leaves the others.
	}
	return m
}

// run judges a script with its pre and post scripts, and reports whether there is one.
func (m manifest) run(c *tool.Call, name string, args []string) bool {
	_, exists := m.Scripts[name]
	// Scripts that call one another are each read once.
	running := c.Env.Get(runningScripts)
	entry := "\x00" + m.folder + "\x00" + name + "\x00"
	if strings.Contains(running, entry) {
		return exists
	}
	for _, step := range [...]string{"pre" + name, name, "post" + name} {
		command, ok := m.Scripts[step]
		if !ok {
			continue
		}
		if command = word.Clean(command); step == name {
			command += quoted(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--" }))
		}
		child := c.Sh(command)
		child.Dir, child.Env = m.folder, child.Env.With("npm_lifecycle_event", name).With(runningScripts, running+entry)
		c.Run(child)
	}
	return exists
}

// runningScripts hands down the scripts in progress, under a name that no text can set.
const runningScripts = "\x00scripts"
