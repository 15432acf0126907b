package wrapper

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// runnerTools run a command among a project's packages, or with its secrets.
var runnerTools = []tool.Tool{
	{Names: "uv poetry pipenv pdm hatch rye pipx pixi", Options: pythonRunnerOptions, Style: tool.InOrder | tool.Exact, Run: runVerb},
	{Names: "uvx", Options: pythonRunnerOptions, Style: tool.InOrder | tool.Exact, Run: runPackage},
	{Names: "conda mamba micromamba", Options: "n|name= p|prefix= cwd= r|root-prefix=", Style: tool.InOrder | tool.Exact, Run: func(c *tool.Call) {
		if c.Verb("run") {
			c.Reparse(1, "n|name= p|prefix= cwd=", tool.InOrder|tool.Exact)
			runOperands(c)
		}
	}},
	{Names: "bundle bundler rbenv pyenv nodenv asdf composer volta fnm corepack", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Verb("exec|e|run") {
			c.Reparse(1, "gemfile= using= node=", tool.InOrder|tool.Exact)
			c.Exec(splitIfOne(c, c.Operands)...)
		} else if c.Name == "corepack" {
			runOperands(c)
		}
	}},
	{Names: "direnv", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Verb("exec") {
			c.Exec(c.From(2)...)
		}
	}},
	{Names: "mise rtx op doppler infisical chamber aws-vault devbox envchain", Options: "c|config|command= e|env|environment= p|project=", Style: tool.Exact, Run: afterDashes},
	{Names: "nvm rustup", Style: tool.InOrder, Run: func(c *tool.Call) {
		if c.Name == "nvm" && c.Verb("exec") || c.Name == "rustup" && c.Verb("run") {
			c.Reparse(1, "", tool.InOrder|tool.Exact)
			runAfterOne(c)
		}
	}},
	{Names: "nix-shell", Options: "run|command= A|attr= I=", Style: tool.Exact, Run: func(c *tool.Call) {
		if text, ok := c.Lookup("run"); ok {
			c.Run(c.Sh(text))
		}
	}},
	{Names: "nix", Style: tool.Raw, Run: func(c *tool.Call) {
		if i := slices.IndexFunc(c.Operands, func(arg string) bool { return arg == "-c" || arg == "--command" }); i >= 0 && !slices.Contains(c.Operands[:i], "--") {
			c.Exec(c.From(i + 1)...)
		}
	}},
	{Names: "dotenv dotenv-cli dotenvx env-cmd godotenv", Options: envFileOptions, Style: tool.InOrder | tool.Exact, Run: dotenv},
}

const (
	pythonRunnerOptions = `with|w= with-requirements= with-editable= from= spec= p|python= project|P= directory|C= package= extra= group= env-file=
		index= index-url= e|env|environment= only-group= no-group= no-extra= cache-dir= config-file= color= default-index= extra-index-url=
		find-links= exclude-newer= resolution= prerelease= link-mode= python-platform= manifest-path= pip-args=`
	envFileOptions = "e|f|file|env-file= c= v="
)

// splitIfOne hands a lone word with blanks in it to the shell, as Ruby's exec does.
func splitIfOne(c *tool.Call, argv []string) []string {
	if len(argv) == 1 && strings.Contains(argv[0], " ") {
		return c.Sh(argv[0]).Argv
	}
	return argv
}

// runPackage runs the program that a package such as prisma@5 provides.
func runPackage(c *tool.Call) {
	if text, ok := c.Lookup("call"); ok {
		c.Run(c.Sh(text))
	}
	if len(c.Operands) == 0 {
		return
	}
	name := c.Operand(0)
	if version := strings.LastIndexAny(name, "@="); version > 0 {
		name = strings.TrimRight(name[:version], "=")
	}
	if program, ok := map[string]string{"netlify-cli": "netlify", "firebase-tools": "firebase", "aws-cdk": "cdk", "@railway/cli": "railway"}[name]; ok {
		name = program
	}
	child := c.Child(slices.Concat([]string{name}, c.From(1))...)
	loadEnv(c, child, c.Values("env-file"))
	c.Run(child)
}

func runVerb(c *tool.Call) {
	skip := 1
	if c.Verb("tool run") {
		skip = 2
	} else if !c.Verb("run") {
		return
	}
	c.Reparse(skip, pythonRunnerOptions, tool.InOrder|tool.Exact)
	if dir := c.Value("directory"); dir != "" {
		c.Chdir(dir)
	}
	if c.Has("m module") {
		c.Operands = slices.Concat([]string{"python", "-m"}, c.Operands)
	} else if first := c.Operand(0); strings.HasSuffix(first, ".py") || first == "-" {
		c.Operands = slices.Concat([]string{"python"}, c.Operands)
	}
	runPackage(c)
}

// afterDashes is for the tools that load secrets or versions, and run what follows "--".
func afterDashes(c *tool.Call) {
	if c.Name == "op" && c.Verb("inject|read") {
		c.Touch(tool.Write, tool.Parse("o|out-file= i|in-file=", tool.Modern, c.Argv[1:]).Value("o"))
	}
	if text := c.Value("command"); c.Verb("run|exec|x") && strings.Contains(text, " ") {
		c.Run(c.Sh(text))
	}
	// After the name of a task, the rest are that task's arguments.
	if task := c.Verb("run|r") && c.Dashes > 1; c.Dashes >= 0 && !task {
		c.Exec(c.From(c.Dashes)...)
	}
}

func dotenv(c *tool.Call) {
	if c.Verb("set|unset|encrypt|decrypt") {
		c.Reparse(1, envFileOptions, tool.Exact)
		if !c.Has("stdout") {
			c.Touch(tool.Edit, cmp.Or(c.Value("f"), ".env"))
		}
		return
	}
	if c.Verb("run") {
		c.Reparse(1, envFileOptions, tool.InOrder|tool.Exact)
	}
	files := c.Values("f")
	if stage := c.Value("c"); stage != "" {
		files = append(files, ".env."+stage)
	}
	child := c.Child(c.Operands...)
	loadEnv(c, child, append(files, ".env")[:max(1, len(files))])
	assign(child, c.Values("v"))
	c.Run(child)
}

// loadEnv gives child the variables in env files, where it has none of that name.
func loadEnv(c *tool.Call, child *shell.Invocation, files []string) {
	for _, file := range files {
		text := c.Content(file).Text()
		if word.HasHole(text) && c.Site().IsProduction(path.Base(file)) {
			text = "NODE_ENV=production\nDATABASE_URL=//production"
		}
		for line := range strings.Lines(text[:min(len(text), maxList)]) {
			name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
			if _, set := c.Env.Lookup(name); ok && !set && !strings.HasPrefix(name, "#") {
				child.Setenv(name, strings.Trim(value, `"'`))
			}
		}
	}
}
