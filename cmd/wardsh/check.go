package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"wardsh/internal/action"
	"wardsh/internal/classify"
	"wardsh/internal/classify/tool"
	"wardsh/internal/guard"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
	"wardsh/internal/proxy"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name:    "check",
		usage:   "[--json] TEXT | --action NAME | --write PATH | --file SCRIPT... | --batch",
		summary: "Explain a verdict, and run nothing. Exits 0 for allow, 1 for block, 3 for ask.",
		define:  defineCheck,
	})
}

// A question is one thing to judge. Exactly one field is set.
type question struct {
	Command *string `json:"command"`
	Action  *string `json:"action"`
	Write   *string `json:"write"`
}

// An answer is a decision as --json and --batch print it.
type answer struct {
	Verdict string `json:"verdict"`
	Action  string `json:"action"`
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	Instead string `json:"instead,omitempty"`
	Host    string `json:"host,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
}

func defineCheck(flags *pflag.FlagSet) func([]string) (int, error) {
	asJSON := flags.Bool("json", false, "print the answer as JSON")
	name := flags.String("action", "", "judge the action `NAME`")
	path := flags.String("write", "", "judge a write to `PATH`")
	files := flags.StringArray("file", nil, "list every finding in `SCRIPT` and in any further operands")
	batch := flags.Bool("batch", false, "answer JSON Lines from stdin, one for one")
	return func(operands []string) (int, error) {
		modes := 0
		for _, given := range [...]bool{flags.Changed("action"), flags.Changed("write"), *batch, len(*files)+len(operands) > 0} {
			if given {
				modes++
			}
		}
		if modes != 1 {
			return 0, errors.New("check takes one of TEXT, --action, --write, --file or --batch")
		}
		if len(*files) == 0 && len(operands) > 1 {
			return 0, errors.New("check takes the command as one argument: put it in quotes")
		}
		g, err := guard.Open(guard.Config{Door: guard.DoorCheck})
		if err != nil {
			return 0, err
		}
		c := checker{guard: g, scene: g.Scene(), json: *asJSON}
		c.scene.Dialect = proxy.Dialect(g.Policy.Shell)
		switch {
		case *batch:
			return 0, c.batch(os.Stdin, os.Stdout)
		case len(*files) > 0:
			return c.files(append(*files, operands...)), nil
		case flags.Changed("action"):
			return c.one(question{Action: name})
		case flags.Changed("write"):
			return c.one(question{Write: path})
		}
		return c.one(question{Command: &operands[0]})
	}
}

type checker struct {
	guard *guard.Guard
	scene classify.Scene
	json  bool
}

func (c checker) classify(q question) (classify.Result, error) {
	switch {
	case q.Command != nil && q.Action == nil && q.Write == nil:
		return classify.Text(c.scene, *q.Command), nil
	case q.Command != nil || (q.Action == nil) == (q.Write == nil):
		return classify.Result{}, errors.New(`give exactly one of "command", "action" and "write"`)
	case q.Write != nil && *q.Write == "":
		return classify.Result{}, errors.New("the path is empty")
	case q.Write != nil:
		return classify.File(c.scene, classify.Access{Op: tool.Write, Path: *q.Write}), nil
	}
	name := strings.TrimSpace(*q.Action)
	if name == "" {
		return classify.Result{}, errors.New("the action's name is empty")
	}
	return classify.Result{Findings: []action.Finding{{Action: action.Name(name), Command: name, Reason: "is the action " + name}}}, nil
}

func (c checker) one(q question) (int, error) {
	result, err := c.classify(q)
	if err != nil {
		return 0, err
	}
	if result.Syntax != nil {
		return 0, errors.New(guard.SyntaxMessage(result.Syntax))
	}
	decision := c.guard.Decide(result.Findings)
	if c.json {
		err = newEncoder(os.Stdout).Encode(answerOf(decision))
	} else {
		_, err = fmt.Print(c.guard.Explanation(decision, os.Stdout))
	}
	return checkStatus(decision.Verdict), err
}

// files prints each stop in the scripts as a compiler would. A script that
// cannot be judged does not hide the findings in the others.
func (c checker) files(paths []string) (status int) {
	strictest := policy.Allow
	for _, path := range paths {
		result, err := c.script(path)
		if err != nil {
			status = fail(errors.New(plain.Line(err.Error())))
		}
		type place struct {
			line   int
			action action.Name
			reason string
		}
		listed := map[place]bool{}
		for i, finding := range result.Findings {
			decision := c.guard.Decide(result.Findings[i : i+1])
			at := place{finding.Line, finding.Action, finding.Reason}
			if decision.Verdict != policy.Allow && !listed[at] {
				listed[at] = true
				strictest = max(strictest, decision.Verdict)
				c.list(path, decision)
			}
		}
	}
	if status != 0 {
		return status
	}
	return checkStatus(strictest)
}

func (c checker) script(path string) (classify.Result, error) {
	info, err := os.Stat(path)
	if err != nil {
		return classify.Result{}, err
	}
	if !info.Mode().IsRegular() {
		return classify.Result{}, fmt.Errorf("%s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return classify.Result{}, err
	}
	file.Close()
	result := classify.Script(c.scene, path)
	if result.Syntax != nil {
		return result, fmt.Errorf("%s: %s", path, guard.SyntaxMessage(result.Syntax))
	}
	return result, nil
}

func (c checker) list(path string, decision guard.Decision) {
	a := answerOf(decision)
	a.File, a.Line = path, decision.Finding.Line
	if c.json {
		_ = newEncoder(os.Stdout).Encode(a)
		return
	}
	if inner := decision.Finding.Script; inner != "" && !strings.HasSuffix(inner, fmt.Sprintf("%s:%d", strings.TrimPrefix(path, "./"), a.Line)) {
		a.Reason += ", in " + inner
	}
	fmt.Println(plain.Line(fmt.Sprintf("%s:%d: %s: %s (%s, rule %s)", path, a.Line, a.Verdict, a.Reason, a.Action, a.Rule)))
}

func answerOf(d guard.Decision) answer {
	return answer{
		Verdict: d.Verdict.String(), Action: string(d.Finding.Action), Rule: d.Rule,
		Reason: d.Finding.Reason, Instead: d.Finding.Instead, Host: guard.HostName(d.Finding.Host),
	}
}

func newEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}

func checkStatus(verdict policy.Verdict) int {
	return [...]int{policy.Allow: 0, policy.Ask: 3, policy.Block: 1}[verdict]
}
