package hook

import (
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"wardsh/internal/proxy/process"
	"wardsh/internal/proxy/statement"
)

var (
	//go:embed hook.bash
	bashHook string
	//go:embed hook.zsh
	zshHook string
)

// BashStart is how bash was asked to start.
type BashStart struct {
	Login, NoProfile, NoRC, Posix bool
	RCFile                        string
	// Options are the other long options, and Rest all that follows them in argv.
	Options, Rest []string
}

// InstallBash returns bash's program changed so that it loads the hook after its
// usual start-up files. The note, if there is one, goes before the prompt.
func (c *Channel) InstallBash(program process.Program, start BashStart, note string) (process.Program, error) {
	rc, path := "", c.dir+"/start.bash"
	options := []string{"--rcfile", path}
	source := func(file string) { rc += fmt.Sprintf("if [[ -e %s ]]; then . %[1]s; fi\n", file) }
	// A login shell ignores --rcfile. In POSIX mode it reads $ENV and nothing else, so
	// it starts that way, and the file leaves that mode and reads what bash would have.
	if start.Login || start.NoRC || start.Posix {
		options = []string{"--posix"}
		var restore string
		program.Env, restore = override(program.Env, "ENV", path)
		rc += restore
		if !start.Posix {
			rc += "set +o posix; shopt -u inherit_errexit shift_verbose\n"
			if _, set := os.LookupEnv("HISTFILE"); !set {
				rc += "HISTFILE=~/.bash_history\n"
			}
		}
	}
	switch {
	case start.Posix:
		rc += `__wardsh_file=${ENV-}; __wardsh_file=${__wardsh_file@P}` + "\n"
		source(`"$__wardsh_file"`)
	case start.Login && !start.NoProfile:
		source("/etc/profile")
		rc += "if [[ -e ~/.bash_profile ]]; then . ~/.bash_profile; elif [[ -e ~/.bash_login ]]; then . ~/.bash_login\n" +
			"elif [[ -e ~/.profile ]]; then . ~/.profile; fi\n"
	case start.Login || start.NoRC:
	case strings.HasPrefix(start.RCFile, "~/"):
		source("~/" + statement.Quote(start.RCFile[2:]))
	case strings.HasPrefix(start.RCFile, "/"):
		source(statement.Quote(start.RCFile))
	case start.RCFile != "":
		source("./" + statement.Quote(start.RCFile))
	default:
		source("~/.bashrc")
	}
	// PS0 came with bash 4.4. An older one never speaks, so its screen is read.
	const isNewEnough = "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404))"
	rc = fmt.Sprintf("if %s; then { . %s/hook.bash; } 2>/dev/null; fi\n%s", isNewEnough, c.dir, rc) +
		`if ` + isNewEnough + `; then { __wardsh_install "$(\builtin trap -p DEBUG)" "$_"; } 2>/dev/null; fi` + "\n"
	if start.Login {
		options = append(options, "--login")
	}
	program.Argv = slices.Concat(program.Argv[:1], options, start.Options, start.Rest)
	if err := os.WriteFile(c.dir+"/hook.bash", []byte(c.preamble(note)+bashHook), 0o600); err != nil {
		return program, err
	}
	return program, os.WriteFile(path, []byte(rc), 0o600)
}

// InstallZsh is InstallBash for zsh, which reads the hook as its .zshenv. The hook then reads the user's.
func (c *Channel) InstallZsh(program process.Program, note string) (process.Program, error) {
	program.Env, _ = override(program.Env, "ZDOTDIR", c.dir)
	if dir, set := os.LookupEnv("ZDOTDIR"); set {
		program.Env = append(program.Env, "__wardsh_zdotdir="+dir)
	}
	return program, os.WriteFile(c.dir+"/.zshenv", []byte(c.preamble(note)+zshHook), 0o600)
}

func (c *Channel) preamble(note string) string {
	return fmt.Sprintf("__wardsh_dir=%s __wardsh_proxy=%d __wardsh_note=%s\n", c.dir, os.Getpid(), statement.Quote(note))
}

// override sets a variable in env, and returns the shell text that undoes that.
func override(env []string, name, value string) (changed []string, restore string) {
	restore = "unset " + name + "\n"
	if old, set := os.LookupEnv(name); set {
		restore = name + "=" + statement.Quote(old) + "\n"
	}
	return process.WithVariable(env, name, value), restore
}
