package classify

import (
	"fmt"
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/place"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// A judgement ties the rooms together. It is the world of the shells and tools
// that one text starts, and it collects what they find.
type judgement struct {
	shell.Context
	scene  Scene
	env    shell.Env
	files  files
	places place.Judge
	result Result

	reported map[action.Finding]bool
	// borrowed are the identities whose credentials the text has put into the environment.
	borrowed []string
	// changed are the effects so far that alter files on this machine.
	changed []tool.Effect
	// running are the scripts being read. One that runs itself is read once more, and no further.
	running []string
	// invocations counts them, by which a wrapper is told from the program at the end of the chain.
	invocations int
	globbed     int
	// watched says that the kernel will report what local shells and scripts do.
	watched bool
}

func newJudgement(scene Scene) *judgement {
	if scene.Site == nil {
		scene.Site = &action.Site{}
	}
	j := &judgement{scene: scene, env: shell.ListEnv(scene.Env)}
	j.World, j.Definitions = j, scene.Definitions
	j.places = place.Judge{Site: scene.Site, Files: &j.files}
	if home := path.Clean(j.env.Get("HOME")); strings.HasPrefix(home, "/") && home != "/" && home != "/tmp" {
		j.places.Home = home
	}
	return j
}

// start returns the invocation from which the scene's text begins.
func (j *judgement) start() *shell.Invocation {
	inv := &shell.Invocation{Dir: word.Clean(j.scene.Dir), Env: j.env, Stdin: shell.Stream{Inherited: true}}
	if !strings.HasPrefix(inv.Dir, "/") {
		inv.Dir = word.Unknown
	}
	if !j.scene.Host.Local() {
		inv.MoveTo(j.scene.Host)
	}
	return inv
}

// run does the work of one judgement. What cannot be finished is a finding, never a crash.
func (j *judgement) run(text string, work func()) (result Result) {
	j.result, j.reported, j.running, j.globbed, j.files.disk = Result{}, nil, nil, 0, disk{spend: j.Spend}
	j.places.Text, j.changed = text, nil
	j.Reset()
	j.Allow(len(text))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case shell.Limit:
			j.giveUp(action.GuardLimit, "cannot be judged: it "+string(cause), "split it into smaller commands")
		default:
			j.giveUp(action.GuardInternal, fmt.Sprint("cannot be judged, through a fault in wardsh: ", cause), "report this command to wardsh's maintainers")
		}
		result = j.result
	}()
	work()
	return j.result
}

func (j *judgement) giveUp(name action.Name, reason, instead string) {
	j.reported = nil
	j.Report(action.Finding{Action: name, Reason: reason, Instead: instead})
}

// maxSameAction bounds the findings of one action, so that no number of one kind crowds out another.
const maxSameAction = 1000

// maxShown is how much of a command or a reason a finding keeps.
const maxShown = 2000

// Report adds a finding, and says where in the text it comes from.
func (j *judgement) Report(finding action.Finding) {
	// A key that is made in a throwaway container goes with it.
	if finding.Host.Guest && j.files.mounts[finding.Host.Name] != nil && (finding.Action == action.SSHKeyCreate || finding.Action.HasPrefix("access.")) {
		return
	}
	j.Locate(&finding)
	if finding.Command == "" {
		finding.Command = j.places.Text
	}
	finding.Command, finding.Script = shorten(finding.Command), word.Show(finding.Script)
	finding.Reason, finding.Instead = shorten(word.Show(finding.Reason)), shorten(word.Show(finding.Instead))
	if !word.Known(finding.Host.Name) {
		finding.Host.Name = ""
	}
	key := finding
	if len(j.result.Findings) >= maxSameAction {
		key = action.Finding{Action: finding.Action, Host: finding.Host}
	}
	if j.reported == nil {
		j.reported = map[action.Finding]bool{}
	}
	if !j.reported[key] {
		j.reported[key] = true
		j.result.Findings = append(j.result.Findings, finding)
	}
}

func shorten(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return strings.ToValidUTF8(text[:maxShown], "") + "…"
}

// Site returns the facts from the policy files.
func (j *judgement) Site() *action.Site { return j.scene.Site }

// NewShell starts a shell, unless the kernel will report what it does.
func (j *judgement) NewShell(inv *shell.Invocation, dialect shell.Dialect, args []string) *shell.Shell {
	if j.watched && j.invocations == 1 {
		return nil
	}
	return shell.New(&j.Context, inv, dialect, args)
}

// Prompt offers the session that judges what arrives on wardsh's own stdin.
func (j *judgement) Prompt(language tool.Language, host action.Host, judge func(string)) {
	// If several programs would read it, any of them may get a given line.
	if earlier := j.result.Prompt; earlier != nil {
		first, second := earlier.read, judge
		judge = func(text string) {
			first(text)
			second(text)
		}
		language = min(language, earlier.Language)
	}
	j.result.Prompt = &Session{Language: language, Host: host, judgement: j, read: judge}
}

// Resumes notes the folder in which a session's shell reads its next text.
func (j *judgement) Resumes(sh *shell.Shell) {
	j.result.Dir = word.Show(strings.Join(sh.Folders(), " or "))
}

// Malformed notes a syntax error in text that was submitted.
func (j *judgement) Malformed(err *shell.SyntaxError) { j.result.Syntax = err }
