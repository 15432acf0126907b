// Package classify says what shell text, a program's argv or a file access would do.
// It never runs any of it, never writes, and knows nothing of verdicts.
//
// The work goes through three rooms: package shell turns text into invocations,
// the catalogue of tools turns those into actions and file effects, and package
// place turns file effects into actions.
package classify

import (
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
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
	// Dir is the folder in which a session's text starts, after the earlier ones.
	Dir string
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
	sh := j.shell()
	return &Session{Language: tool.Shell, Host: scene.Host, judgement: j, read: func(text string) {
		j.Resumes(sh)
		sh.Run(shell.Program{Text: text, Submitted: true, Partial: true})
	}}
}

func (j *judgement) shell() *shell.Shell {
	sh := shell.New(&j.Context, j.start(), j.scene.Dialect, cleanAll(j.scene.Args))
	if j.Definitions != nil {
		sh.Live()
	}
	return sh
}

func cleanAll(words []string) []string {
	words = slices.Clone(words)
	for i := range words {
		words[i] = word.Clean(words[i])
	}
	return words
}

// Text judges the session's next commands. A syntax error may be Incomplete, if more text could mend it.
// Text that is incomplete, or that may be refused, is not taken to have run.
func (s *Session) Text(text string) Result {
	j := s.judgement
	finished := false
	result := j.run(text, func() {
		s.read(word.Clean(text))
		if incomplete := j.result.Syntax != nil && j.result.Syntax.Incomplete; incomplete || len(j.result.Findings) > 0 {
			j.Retract(!incomplete)
		}
		finished = true
	})
	if !finished {
		j.Retract(false)
	}
	return result
}

// Text judges shell text.
func Text(scene Scene, text string) Result {
	j := newJudgement(scene)
	// A live shell reports a function when it is called, so its definition alone is no harm.
	program := shell.Program{Text: word.Clean(text), Submitted: true, Thorough: scene.Definitions == nil}
	return j.run(text, func() { j.shell().Run(program) })
}

// Script judges the shell script in a file, as far as the shell would read it.
// Without the scene's Args, it reads every way that the script could go.
func Script(scene Scene, path string) Result {
	j := newJudgement(scene)
	return j.run(path, func() {
		at := j.files.resolve(j.start().At(word.Clean(path)), true)
		text, ok := j.files.script(at.Path)
		if !ok {
			j.Report(action.Finding{Action: action.GuardUnreadable, Reason: "is not a plain file that can be read before it runs", Instead: "pass the script on stdin"})
			return
		}
		j.result.Scripts, j.places.Text = []string{at.Path}, text
		j.Allow(len(text))
		j.shell().Run(shell.Program{Text: text, File: at.Path, Submitted: true, Thorough: scene.Args == nil})
	})
}

// Argv judges a program's run, and all that it would run in turn.
func Argv(scene Scene, argv []string) Result { return newJudgement(scene).argv(argv) }

func (j *judgement) argv(argv []string) Result {
	return j.run(strings.Join(argv, " "), func() {
		if len(argv) > 0 {
			j.Invoke(j.start().Child(cleanAll(argv)...))
		}
	})
}

// Exec judges an exec that the kernel reports, of the file at path. Local scripts
// and shell text are not read, since the kernel will report what they really do.
func Exec(scene Scene, path string, argv []string) Result {
	j := newJudgement(scene)
	j.watched = true
	if len(argv) > 0 && tool.In(programName(path), manyNamed) && catalog.Find(programName(argv[0])) != nil {
		return j.argv(argv)
	}
	return j.argv(slices.Concat([]string{path}, argv[min(1, len(argv)):]))
}

// Access is a change to one file, or a read of it, made without a shell.
type Access struct {
	Op   tool.Op
	Path string // relative to the scene's folder; never a glob
	Tree bool   // a folder is affected with all that it holds
	// Content is the new text, and Removed the text that an edit takes out, where they are known.
	Content, Removed string
	Mode             string // for Chmod: octal, or empty for another change of attributes
	// Resolved says that the kernel reports it: Path is absolute and clean, and links have been followed.
	Resolved bool
	// Program is the path of the program that makes the access, if the kernel
	// reports it. A known tool may touch its own files.
	Program string
}

// File judges a file access.
func File(scene Scene, access Access) Result {
	j := newJudgement(scene)
	return j.run(access.Path, func() {
		effect := tool.Effect{
			Op: access.Op, Location: shell.Location{Path: word.Clean(access.Path)}, Tree: access.Tree,
			Content: shell.Text(word.Clean(access.Content)), Removed: access.Removed, Mode: access.Mode,
		}
		if access.Content == "" && access.Removed == "" {
			effect.Content = shell.Text(word.Unknown)
		}
		var findings []action.Finding
		if access.Resolved && !strings.HasPrefix(access.Path, "/dev/") {
			findings = j.places.Effect(effect)
		} else {
			inv := j.start()
			effect.Location = inv.At(inv.ExpandHome(effect.Path))
			findings = j.judge(effect)
		}
		for _, finding := range findings {
			if access.Program == "" || !j.owns(access.Program, finding.Action) && !j.unfounded(access, finding.Action) {
				j.Report(finding)
			}
		}
	})
}
