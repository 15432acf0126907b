package service

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// gitParameters is the variable in which git hands its -c options down to the commands that it runs.
const gitParameters = "GIT_CONFIG_PARAMETERS"

// gitSetting is one line of configuration. Its key is in lower case.
type gitSetting struct{ key, value string }

// gitConfig holds settings in the order in which git reads them: the last one wins.
type gitConfig []gitSetting

func newGitSetting(pair string) gitSetting {
	key, value, assigned := strings.Cut(pair, "=")
	if !assigned {
		value = "true"
	}
	return gitSetting{strings.ToLower(key), value}
}

func (config gitConfig) get(key string) string {
	key = strings.ToLower(key)
	for i := len(config) - 1; i >= 0; i-- {
		if config[i].key == key {
			return config[i].value
		}
	}
	return ""
}

// givenConfig returns the settings from -c options and the environment.
func givenConfig(c *tool.Call) gitConfig {
	var config gitConfig
	count, _ := strconv.Atoi(c.Env.Get("GIT_CONFIG_COUNT"))
	for i := range count {
		key := c.Env.Get("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if key == "" {
			break
		}
		config = append(config, newGitSetting(key+"="+c.Env.Get("GIT_CONFIG_VALUE_"+strconv.Itoa(i))))
	}
	for _, pair := range splitWords(c.Env.Get(gitParameters)) {
		config = append(config, newGitSetting(pair))
	}
	return config
}

// wholeConfig returns the settings from the files too. The everyday commands never need it.
func wholeConfig(c *tool.Call) gitConfig {
	var config gitConfig
	_, gitDir := findRepository(c)
	for _, file := range [...]string{
		cmp.Or(c.Env.Get("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(c.Env.Get("XDG_CONFIG_HOME"), c.Home()+"/.config") + "/git/config",
		globalConfigFile(c), gitDir + "/config",
	} {
		config = config.read(c, file, 0)
	}
	for _, given := range givenConfig(c) {
		config = config.add(c, given, c.Dir, 0)
	}
	return config
}

func globalConfigFile(c *tool.Call) string {
	return cmp.Or(c.Env.Get("GIT_CONFIG_GLOBAL"), c.Home()+"/.gitconfig")
}

// maxIncludeDepth is git's own limit.
const maxIncludeDepth = 10

func (config gitConfig) read(c *tool.Call, file string, depth int) gitConfig {
	text := c.Content(file).Text()
	c.World().Spend(10 + len(text)/16)
	for _, s := range parseGitConfig(text) {
		config = config.add(c, s, path.Dir(c.Resolve(file)), depth)
	}
	return config
}

// add appends a setting, or the file that it includes. A conditional include counts as if its condition held.
func (config gitConfig) add(c *tool.Call, s gitSetting, dir string, depth int) gitConfig {
	if strings.HasPrefix(s.key, "include") && strings.HasSuffix(s.key, ".path") && depth < maxIncludeDepth {
		return config.read(c, shell.Join(dir, c.ExpandHome(s.value)), depth+1)
	}
	return append(config, s)
}

func parseGitConfig(text string) gitConfig {
	var config gitConfig
	section := ""
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	for {
		text = strings.TrimLeft(text, " \t\n")
		end := strings.IndexAny(text, "]=\n#;")
		switch {
		case end < 0:
			return config
		case text[0] == '[' && text[end] == ']':
			name, sub, _ := strings.Cut(text[1:end], " ")
			section = strings.TrimSuffix(name+"."+strings.Trim(sub, ` "`), ".")
			text = text[end+1:]
		case text[end] == '=':
			key := strings.ToLower(section + "." + strings.TrimSpace(text[:end]))
			var value string
			value, text = cutConfigValue(text[end+1:])
			config = append(config, gitSetting{key, value})
		default:
			_, text, _ = strings.Cut(text, "\n")
		}
	}
}

func cutConfigValue(text string) (value, rest string) {
	var out strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\n' || !quoted && (b == '#' || b == ';'):
			_, rest, _ = strings.Cut(text[i:], "\n")
			return strings.TrimSpace(out.String()), rest
		case b == '"':
			quoted = !quoted
		case b == '\\' && i+1 < len(text):
			i++
			if escape := strings.IndexByte(`nt"\`, text[i]); escape >= 0 {
				out.WriteByte("\n\t\"\\"[escape])
			}
		default:
			out.WriteByte(b)
		}
	}
	return strings.TrimSpace(out.String()), ""
}

// text returns the setting as git would store it.
func (s gitSetting) text() string {
	dot := max(0, strings.LastIndexByte(s.key, '.'))
	value := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(s.value)
	return "\n[" + s.key[:dot] + "]\n" + strings.TrimPrefix(s.key[dot:], ".") + ` = "` + value + "\"\n"
}

// command returns the shell text that git runs for this setting, or "".
func (s gitSetting) command() string {
	section, _, _ := strings.Cut(s.key, ".")
	name := s.key[strings.LastIndexByte(s.key, '.')+1:]
	switch {
	case section == "alias":
		return ""
	case name == "helper" || section == "submodule" && name == "update":
		if command, ok := strings.CutPrefix(s.value, "!"); ok {
			return command
		}
	case section == "pager" || tool.In(name, `sshcommand pager editor fsmonitor gitproxy external command textconv
		clean smudge process driver cmd uploadpack receivepack packobjectshook difffilter`):
		return s.value
	}
	return ""
}

// splitWords splits an alias as git does: at blanks, with quotes and backslashes but no expansion.
func splitWords(text string) []string {
	var words []string
	var current strings.Builder
	started, quote := false, byte(0)
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case quote == 0 && (b == ' ' || b == '\t' || b == '\n'):
			if started {
				words = append(words, current.String())
			}
			current.Reset()
			started = false
			continue
		case quote == 0 && (b == '\'' || b == '"'):
			quote = b
		case quote != 0 && b == quote:
			quote = 0
		case b == '\\' && quote != '\'' && i+1 < len(text):
			i++
			current.WriteByte(text[i])
		default:
			current.WriteByte(b)
		}
		started = true
	}
	if started {
		words = append(words, current.String())
	}
	return words
}

// findRepository returns the top of the working tree, and the folder that holds
// the repository's config and refs. Where none is seen, it is taken to be here.
func findRepository(c *tool.Call) (top, gitDir string) {
	if gitDir := c.Env.Get("GIT_DIR"); gitDir != "" {
		return c.Resolve(cmp.Or(c.Env.Get("GIT_WORK_TREE"), ".")), c.Resolve(gitDir)
	}
	for dir := path.Clean(c.Dir); c.Host.Local() && word.Known(dir) && len(dir) > 1; dir = path.Dir(dir) {
		c.World().Spend(10)
		if c.Stat(dir+"/.git/HEAD") == tool.Regular {
			return dir, dir + "/.git"
		}
		if linked, ok := strings.CutPrefix(c.Content(dir+"/.git").Text(), "gitdir: "); ok {
			gitDir = shell.Join(dir, strings.TrimSpace(linked))
			if path.Base(path.Dir(gitDir)) == "worktrees" {
				gitDir = path.Dir(path.Dir(gitDir))
			}
			return dir, gitDir
		}
	}
	return c.Dir, c.Dir + "/.git"
}
