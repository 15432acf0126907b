package proxy

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/term"

	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/guard"
	"wardsh/internal/paths"
	"wardsh/internal/proxy/hook"
	"wardsh/internal/proxy/process"
	"wardsh/internal/proxy/terminal"
)

// runInteractive serves a shell that takes its commands from the terminal.
func (l *launch) runInteractive() (int, error) {
	// Then the shells that tmux, vim and script start are guarded too.
	if self, err := os.Executable(); err == nil && shellName(os.Getenv("SHELL")) != "wardsh" {
		l.program.Env = process.WithVariable(l.program.Env, "SHELL", self)
	}
	config := terminal.Config{Program: l.program, Actor: guard.TerminalActor()}
	if l.canHook() {
		channel, err := hook.Open()
		if err == nil {
			if config.Program, err = l.withHook(channel); err == nil {
				config.Hook = channel
				return runTerminal(config)
			}
			channel.Close()
		}
		fmt.Fprintf(os.Stderr, "wardsh: warning: %v; commands will be read from the screen\n", err)
	}
	config.Program = l.withNote()
	return runTerminal(config)
}

// withNote returns the shell's program with the prompt's note, for when there is no hook to add it.
func (l *launch) withNote() process.Program {
	program, note := l.program, promptNote()
	if note == "" {
		return program
	}
	program.Env = process.WithVariable(program.Env, "PS1", note+"$ ")
	// Start-up files mostly set PS1, and mostly leave these.
	switch l.shell.family {
	case bash:
		program.Env = process.WithVariable(program.Env, "PROMPT_COMMAND", fmt.Sprintf("[[ $PS1 == *'%s'* ]] || PS1='%[1]s'$PS1", note))
	case zsh:
		program.Env = process.WithVariable(program.Env, "RPS1", note)
	case posix:
	}
	return program
}

func runTerminal(config terminal.Config) (int, error) {
	config.ReadShell = readShell
	ending, err := func() (process.Ending, error) {
		if config.Hook != nil {
			defer config.Hook.Close()
		}
		return terminal.Run(config)
	}()
	if err != nil {
		return guard.ExitStopped, err
	}
	return ending.Imitate(), nil
}

func (l *launch) canHook() bool {
	isAppleBash := runtime.GOOS == "darwin" && l.shell.path == "/bin/bash" // version 3.2
	prompts := l.interactive || l.shell.family == zsh || term.IsTerminal(2)
	return l.shell.family != posix && prompts && !isAppleBash && !l.restricted && !l.noStartFiles &&
		(l.fromStdin || len(l.operands()) == 0) && shellName(l.program.Argv[0]) != "sh"
}

func (l *launch) withHook(channel *hook.Channel) (process.Program, error) {
	if l.shell.family == zsh {
		return channel.InstallZsh(l.program, promptNote())
	}
	_, posixlyCorrect := os.LookupEnv("POSIXLY_CORRECT")
	start := hook.BashStart{Login: l.login, Posix: l.posixMode || posixlyCorrect, Rest: l.argv[l.firstShort:]}
	for _, option := range l.long {
		switch option.name {
		case "rcfile":
			start.RCFile = option.value
		case "norc":
			start.NoRC = true
		case "noprofile":
			start.NoProfile = true
		case "posix", "login":
		default:
			start.Options = append(start.Options, "--"+option.name)
		}
	}
	return channel.InstallBash(l.program, start, promptNote())
}

// promptNote returns what goes before the prompt, without anything that a shell would expand there.
func promptNote() string {
	note := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .:_-@,/", r) {
			return r
		}
		return '?'
	}, os.Getenv(paths.VarPromptNote))
	if note == "" {
		return ""
	}
	return "(" + note + ") "
}

// readShell says whether argv runs a shell, and whether that takes its commands from stdin.
func readShell(argv []string) (dialect shell.Dialect, isShell, prompts bool) {
	if shellName(argv[0]) == "busybox" && len(argv) > 1 {
		argv = argv[1:]
	}
	kind := realShell{family: familyOf(argv[0])}
	if kind.family == posix && !tool.In(shellName(argv[0]), "sh dash ash hush ksh mksh oksh pdksh yash posh osh fish csh tcsh") {
		return shell.Bash, false, false
	}
	c := readArgv(argv, kind.family)
	return kind.dialect(), true, !c.command && (c.fromStdin || len(c.operands()) == 0 || isStdin(c.operands()[0]))
}
