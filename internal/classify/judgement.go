package classify

import (
	"os"
	"path"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/catalog"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

type judgement struct {
	scene  Scene
	result Result
}

func newJudgement(scene Scene) *judgement {
	if scene.Site == nil {
		scene.Site = &action.Site{}
	}
	return &judgement{scene: scene}
}

func (j *judgement) start() *shell.Invocation {
	return &shell.Invocation{Dir: j.scene.Dir, Env: shell.ListEnv(j.scene.Env), Stdin: shell.Stream{Inherited: true}}
}

func (j *judgement) run(work func()) Result {
	j.result = Result{}
	work()
	return j.result
}

func (j *judgement) Report(f action.Finding)               { j.result.Findings = append(j.result.Findings, f) }
func (j *judgement) Affect(*shell.Invocation, tool.Effect) {}
func (j *judgement) Invoke(inv *shell.Invocation) shell.Stream {
	name := path.Base(inv.Argv[0])
	c := tool.NewCall(j, inv, name)
	if t := catalog.Find(name); t != nil {
		t.Judge(c)
	}
	return c.Output()
}
func (j *judgement) NewShell(inv *shell.Invocation, _ shell.Dialect, _ []string) *shell.Shell {
	return &shell.Shell{Invocation: *inv, Invoke: j.Invoke}
}
func (j *judgement) Script(at shell.Location) (string, bool) {
	text, err := os.ReadFile(at.Path)
	return string(text), err == nil
}
func (j *judgement) Prompt(language tool.Language, host action.Host, judge func(string)) {
	j.result.Prompt = &Session{Language: language, Host: host, judgement: j, read: judge}
}
func (j *judgement) Probe(tool.Effect) []action.Finding  { return nil }
func (j *judgement) Spend(int)                           {}
func (j *judgement) Stat(shell.Location) tool.Kind       { return tool.Uncertain }
func (j *judgement) Content(shell.Location) shell.Stream { return shell.Text(word.Unknown) }
func (j *judgement) IsDisk(at shell.Location) bool       { return strings.HasPrefix(at.Path, "/dev/") }
func (j *judgement) Site() *action.Site                  { return j.scene.Site }
