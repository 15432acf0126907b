// Package classify says what shell text, a program's argv or a file access would do.
// It never runs any of it, never writes, and knows nothing of verdicts.
//
// The work goes through three rooms: package shell turns text into invocations,
// the catalogue of tools turns those into actions and file effects, and package
// place turns file effects into actions.
package classify

import (
	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
)

// Scene is where something is about to happen.
type Scene struct {
	Dir  string   // the working folder; empty if it is not known
	Env  []string // NAME=VALUE pairs
	Site *action.Site

	Dialect shell.Dialect
	// Args holds $0 and the positional parameters; nil if they are not known.
	Args []string
	// Host is where the text runs. On another machine, Dir and Env say nothing.
	Host action.Host
	// Definitions returns shell text that defines name, a variable, alias or
	// function of the live shell that will run the text; or "". It may be nil.
	Definitions func(name string) string
}

// Result is what would happen.
type Result struct {
	Findings []action.Finding
	// Syntax is set when the real shell would reject the text too.
	Syntax *shell.SyntaxError
	// Scripts are the local files that were read because they would be run.
	Scripts []string
	// Prompt is set when a shell or database client would take its commands from
	// the stdin that the text was given. It judges those commands.
	Prompt *Session
}

// Session judges one text after another as the same shell or client would read
// them: folder, variables and functions carry over. It is not safe for concurrent use.
type Session struct {
	Language tool.Language
	Host     action.Host

	judgement *judgement
	read      func(text string)
}

// NewSession starts a shell in scene.
func NewSession(scene Scene) *Session {
	j := newJudgement(scene)
	sh := j.NewShell(j.start(), scene.Dialect, scene.Args)
	return &Session{Language: tool.Shell, Host: scene.Host, judgement: j, read: func(text string) {
		_, j.result.Syntax = sh.Run(text)
	}}
}

// Text judges the session's next commands.
func (s *Session) Text(text string) Result { return s.judgement.run(func() { s.read(text) }) }

// Text judges shell text.
func Text(scene Scene, text string) Result { return NewSession(scene).Text(text) }

// Script judges the shell script in a file, as far as the shell would read it.
func Script(scene Scene, path string) Result {
	j := newJudgement(scene)
	text, _ := j.Script(j.start().At(path))
	return Text(scene, text)
}

// Argv judges a program's run, and all that it would run in turn.
func Argv(scene Scene, argv []string) Result {
	j := newJudgement(scene)
	return j.run(func() { j.Invoke(j.start().Child(argv...)) })
}

// Exec judges an exec that the kernel reports, of the file at path. Local scripts
// and shell text are not read, since the kernel will report what they really do.
func Exec(scene Scene, path string, argv []string) Result {
	return Argv(scene, append([]string{path}, argv[min(1, len(argv)):]...))
}

// Access is a change to one file, or a read of it, made without a shell.
type Access struct {
	Op   tool.Op
	Path string // relative to the scene's folder; never a glob
	Tree bool   // a folder is affected with all that it holds
	// Content is the new text, and Removed the text that an edit takes out, where they are known.
	Content, Removed string
	Mode             string // for Chmod: octal, or empty for another change of attributes
	// Program is the path of the program that makes the access, if the kernel
	// reports it. A known tool may touch its own files.
	Program string
}

// File judges a file access.
func File(scene Scene, access Access) Result {
	j := newJudgement(scene)
	return j.run(func() {
		inv := j.start()
		j.Affect(inv, tool.Effect{Op: access.Op, Location: inv.At(access.Path), Tree: access.Tree})
	})
}
