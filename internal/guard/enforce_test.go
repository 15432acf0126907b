package guard

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"

	"wardsh/internal/action"
	"wardsh/internal/approval"
	"wardsh/internal/audit"
	"wardsh/internal/classify"
	"wardsh/internal/paths"
	"wardsh/internal/policy"
)

// These tests give the pipeline findings, so nothing is ever run or even parsed.

const (
	reset action.Name = "git.reset.hard"
	clean action.Name = "git.clean"
)

// freshHome leaves the environment with nothing but a scratch home, which is also the working folder.
func freshHome(t *testing.T) string {
	home := t.TempDir()
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "")
	}
	for _, name := range []string{paths.VarWindow, paths.VarPromptNote} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Chdir(home)
	return home
}

func open(t *testing.T, door Door, actor Actor) *Guard {
	t.Helper()
	g, err := Open(Config{Door: door, Actor: actor})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func request(command string, names ...action.Name) Request {
	r := Request{Command: command}
	for _, name := range names {
		r.Result.Findings = append(r.Result.Findings, action.Finding{Action: name, Reason: "does " + string(name), Command: command})
	}
	return r
}

func enforce(t *testing.T, g *Guard, r Request, want policy.Verdict) Decision {
	t.Helper()
	d := g.Enforce(r)
	if d.Verdict != want {
		t.Fatalf("%.60q at the %s door: got %v, want %v", r.Command, g.config.Door, d.Verdict, want)
	}
	return d
}

func grant(t *testing.T, g *Guard, id string) {
	t.Helper()
	waiting, ok := approval.Find(id)
	if err := g.Grant(waiting); !ok || err != nil {
		t.Fatal("cannot approve", id, err)
	}
}

// wantLog requires the verdicts in the log so far, each with its way past the rule.
func wantLog(t *testing.T, want string) {
	t.Helper()
	var got []string
	err := audit.Default().Scan(time.Time{}, func(r *audit.Record, _ []byte) {
		if r.Verdict != "" {
			got = append(got, strings.TrimSuffix(r.Verdict+"/"+string(r.Via), "/"))
		}
	})
	if err != nil || strings.Join(got, " ") != want {
		t.Errorf("the log has %q, want %q; %v", got, want, err)
	}
}

func TestTwoDoorsApproveOnceAndCountOnce(t *testing.T) {
	const command = "git reset --hard && eval 'x' -c 'y'"
	quoted := "'" + strings.ReplaceAll(command, "'", `'"'"'`) + "'"
	for client, texts := range map[string][]string{
		"OPENCODE":        {command},
		"CLAUDECODE":      {"source /s.sh 2>/dev/null || true && { 'eval' 'a'; } && eval " + quoted + " < /dev/null && pwd -P >| /tmp/claude-1a2b-cwd"},
		"GEMINI_CLI":      {"shopt -u promptvars nullglob; _bgpids_file=/tmp/p\n(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n" + command + "\n)\n__code=$?\nexit $__code"},
		"CODEX_THREAD_ID": {"if . '/s.sh' >/dev/null 2>&1; then :; fi\n\nexec '/bin/bash' -c " + quoted, command},
	} {
		t.Run(client, func(t *testing.T) {
			freshHome(t)
			t.Setenv(client, "1")
			hook, shell := open(t, DoorHook, Agent), open(t, DoorCommand, Agent)
			passShell := func(names ...action.Name) {
				for _, text := range texts {
					enforce(t, shell, request(text, names...), policy.Allow)
				}
			}
			enforce(t, hook, request(command), policy.Allow)
			passShell()
			wantLog(t, "allow")

			grant(t, hook, enforce(t, hook, request(command, reset), policy.Ask).ID)
			enforce(t, hook, request(command, reset), policy.Allow)
			passShell(reset)
			wantLog(t, "allow ask allow/approval")

			// Without the hook, the shell's door asks for the agent's own text, whatever the preamble.
			grant(t, shell, enforce(t, shell, request(texts[0], reset), policy.Ask).ID)
			enforce(t, shell, request(strings.ReplaceAll(texts[0], "/tmp/", "/tmp/2"), reset), policy.Allow)
		})
	}
}

// fromClaude is a command as Claude Code hands it to its shell.
func fromClaude(command string) string { return "true && eval '" + command + "' && pwd -P >| /tmp/cwd" }

func enterRun(t *testing.T, agent string) {
	t.Setenv(paths.VarAgent, agent)
	t.Setenv(paths.VarRun, "1")
}

func TestOnlyTheClientsOwnShellAnswersItsQuestion(t *testing.T) {
	for _, c := range []struct {
		run, text, log string
		want           policy.Verdict
	}{
		{"claude", fromClaude("job"), "ask/client", policy.Allow},
		{"claude", "job", "ask/client ask", policy.Ask},
		{"other", "job", "ask/client ask", policy.Ask},
		{"other", fromClaude("job"), "ask/client ask", policy.Ask},
		{"", fromClaude("job"), "ask/client ask", policy.Ask},
	} {
		freshHome(t)
		t.Setenv("CLAUDECODE", "1")
		if c.run != "" {
			enterRun(t, c.run)
		}
		asked := request("job", reset)
		asked.ClientAsks = true
		enforce(t, open(t, DoorHook, Agent), asked, policy.Ask)
		enforce(t, open(t, DoorCommand, Agent), request(c.text, reset), c.want)
		wantLog(t, c.log)
	}
}

func TestTheClientsQuestionNamesEveryAsk(t *testing.T) {
	freshHome(t)
	got := open(t, DoorHook, Agent).Decide(request("x", reset, clean, reset).Result.Findings).ClientQuestion()
	if want := "wardsh: this does git.reset.hard (git.reset.hard); and does git.clean (git.clean)"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAnotherClientsPreambleIsPartOfTheCommand(t *testing.T) {
	freshHome(t)
	enterRun(t, "opencode")
	text := "job; " + fromClaude("ls")
	waiting, _ := approval.Find(enforce(t, open(t, DoorCommand, Agent), request(text, reset), policy.Ask).ID)
	if waiting.Subject.Command != text {
		t.Errorf("the operator would be shown %q", waiting.Subject.Command)
	}
}

func TestATicketCoversOnlyWhatTheHookSaw(t *testing.T) {
	script := filepath.Join(freshHome(t), "job.sh")
	enterRun(t, "claude")
	hook, shell := open(t, DoorHook, Agent), open(t, DoorCommand, Agent)
	asked := request("job", reset)
	asked.ClientAsks, asked.Result.Scripts = true, []string{script}

	enforce(t, hook, asked, policy.Ask)
	enforce(t, shell, request(fromClaude("job"), reset, action.PowerOff), policy.Block)
	enforce(t, shell, request(fromClaude("job"), reset, clean), policy.Ask)
	enforce(t, hook, asked, policy.Ask)
	if err := os.WriteFile(script, []byte("changed"), 0o600); err != nil {
		t.Fatal(err)
	}
	enforce(t, shell, request(fromClaude("job"), reset), policy.Ask)
}

func TestAnApprovedEditHoldsForItsContent(t *testing.T) {
	freshHome(t)
	hook := open(t, DoorHook, Agent)
	edit := request("write .env", action.EnvFileModify)
	edit.Content = "A=1"
	grant(t, hook, enforce(t, hook, edit, policy.Ask).ID)
	other := edit
	other.Content = "A=2"
	enforce(t, hook, other, policy.Ask)
	enforce(t, hook, edit, policy.Allow)
}

func TestOneGrantServesOneOfManyAtOnce(t *testing.T) {
	freshHome(t)
	g := open(t, DoorHook, Agent)
	grant(t, g, enforce(t, g, request("x", reset), policy.Ask).ID)
	var passed atomic.Int32
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if g.Enforce(request("x", reset)).Verdict == policy.Allow {
				passed.Add(1)
			}
		})
	}
	if all.Wait(); passed.Load() != 1 {
		t.Errorf("%d passed", passed.Load())
	}
}

func TestTheOperatorIsAsked(t *testing.T) {
	freshHome(t)
	prompt, watch := open(t, DoorPrompt, Operator), open(t, DoorWatch, Agent)
	var question string
	answering := func(yes bool, names ...action.Name) Request {
		r := request("x", names...)
		r.Confirm = func(q string) bool { question = q; return yes }
		return r
	}
	enforce(t, prompt, answering(true, reset, action.PowerOff), policy.Block)
	enforce(t, open(t, DoorPrompt, Agent), answering(true, reset), policy.Ask)
	enforce(t, open(t, DoorPrompt, Agent), answering(true, action.ConfigToolApply), policy.Block)
	enforce(t, prompt, answering(false, action.GuardApprove), policy.Allow)
	enforce(t, prompt, answering(true, action.GuardException), policy.Block)
	if question != "" {
		t.Errorf("asked in vain: %s", question)
	}
	enforce(t, prompt, answering(false, reset, clean), policy.Ask)
	if !strings.Contains(question, "does git.clean") || !strings.Contains(question, `allow = ["git.reset.hard", "git.clean"]`) {
		t.Errorf("the question was: %s", question)
	}

	enforce(t, prompt, answering(true, action.ConfigToolApply), policy.Allow)
	enforce(t, open(t, DoorWatch, Operator), request("x", action.ConfigToolApply), policy.Allow)
	enforce(t, watch, request("x", action.ConfigToolApply), policy.Block)
}

func TestTheWatchKnowsOfASubshellsException(t *testing.T) {
	freshHome(t)
	watch := open(t, DoorWatch, Operator)
	below, above := request("x", action.DiskWrite), request("x", action.DiskWrite)
	below.PID, above.PID = os.Getpid(), os.Getppid()
	approval.Bequeath(approval.Bequest{Exception: Localhost})
	enforce(t, watch, below, policy.Allow)
	enforce(t, watch, above, policy.Block)
	approval.Revoke()
	enforce(t, watch, below, policy.Block)
}

func TestTheWatchRecordsOnlyStopsAndLifts(t *testing.T) {
	freshHome(t)
	t.Setenv(paths.VarException, Localhost)
	g := open(t, DoorWatch, Agent)
	enforce(t, g, request("x"), policy.Allow)
	enforce(t, g, request("x", reset), policy.Allow)
	enforce(t, g, request("x", reset, action.DiskWrite), policy.Allow)
	enforce(t, g, request("x", action.SSHKeyExport), policy.Block)
	wantLog(t, "allow/exception block")
}

func TestRefusalsSpeakToTheirActor(t *testing.T) {
	freshHome(t)
	findings := []action.Finding{{Action: action.DiskErase, Command: "x\x1b[2J\ny", Host: action.Host{}.Login("new1"), Instead: "look; tell the operator"}}
	operator, agent := open(t, DoorPrompt, Operator), open(t, DoorCommand, Agent)
	if got := operator.Refusal(operator.Decide(findings), nil); !strings.Contains(got, "`wardsh exception new1`") || !strings.Contains(got, "instead: look\n") {
		t.Errorf("to the operator: %s", got)
	}
	got := agent.Refusal(agent.Decide(findings), nil)
	if strings.Contains(got, "exception") || !strings.Contains(got, "tell the user") || !strings.HasPrefix(got, `wardsh: blocked: x\x1b[2J\ny`+"\n") {
		t.Errorf("to an agent: %s", got)
	}
	master, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer master.Close()
	defer terminal.Close()
	for noColour, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColour)
		if got := agent.Refusal(agent.Decide(findings), terminal); strings.Contains(got, "\x1b") != want {
			t.Errorf("with NO_COLOR=%s: %q", noColour, got)
		}
	}
}

func TestABrokenPolicyLeavesTheOperatorGuarded(t *testing.T) {
	t.Setenv(paths.VarPolicy, filepath.Join(freshHome(t), "missing.toml"))
	if _, err := Open(Config{Door: DoorCommand}); err == nil {
		t.Error("an agent may go on")
	}
	enforce(t, open(t, DoorPrompt, Operator), request("x", action.PowerOff), policy.Block)
}

func TestExceptionHost(t *testing.T) {
	for value, want := range map[string]string{
		"localhost": "localhost", "NEW1.corp.test.": "new1.corp.test", "10.0.0.7": "10.0.0.7", "fd00::7": "fd00::7",
		"1": "", "TRUE": "", "all": "", "a,b": "", "a b": "", "*": "", "*.corp": "", ".corp": "", "10.0.0.0/8": "",
		"0.0.0.0": "", "root@a": "", "a:22": "", ".": "", "-x": "", "$HOST": "",
	} {
		if got, err := ExceptionHost(value); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", value, got, err)
		}
	}
}

func TestTheWindowIsForNewLogins(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root's file counts")
	}
	defer func(real string) { windowFile = real }(windowFile)
	windowFile = filepath.Join(freshHome(t), "exception")
	wantOpen := func(who string, newProcess bool, want string) {
		t.Helper()
		loggedIn.Store(!newProcess)
		if got := open(t, DoorCommand, Agent).Exception(); got != want {
			t.Errorf("%s: got %q", who, got)
		}
	}
	if err := SetWindow(time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	wantOpen("an older session", false, "")
	t.Setenv(paths.VarAgent, "opencode")
	wantOpen("an older agent's command", true, "")
	t.Setenv(paths.VarAgent, "")
	wantOpen("a new login", true, Localhost)
	t.Setenv(paths.VarAgent, "1")
	wantOpen("a shell below that login", true, Localhost)
	session := open(t, DoorPrompt, Operator)
	if err := SetWindow(time.Now()); err != nil {
		t.Fatal(err)
	}
	wantOpen("after it is closed", true, "")
	enforce(t, session, request("x", action.DiskWrite), policy.Block)
}

func TestARun(t *testing.T) {
	project := filepath.Join(freshHome(t), "project")
	if err := os.Mkdir(project, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(project, policy.ProjectFileName), []byte(`block = ["site."]`), 0o600); err != nil {
		t.Fatal(err)
	}
	runEnv := func(dir string, allow []string) ([]string, string, error) {
		g, err := Open(Config{Door: DoorSubcommand, Agent: "opencode", Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		return g.RunEnv(allow)
	}
	for _, prefix := range []string{"disk.", "typo.", "", "git.*"} {
		if _, _, err := runEnv(project, []string{prefix}); err == nil {
			t.Errorf("--allow %q is taken", prefix)
		}
	}
	enter := func(dir string, allow ...string) string {
		env, id, err := runEnv(dir, allow)
		if err != nil {
			t.Fatal(err)
		}
		for _, pair := range env {
			name, value, _ := strings.Cut(pair, "=")
			t.Setenv(name, value)
		}
		return id
	}
	enforce(t, open(t, DoorCommand, Agent), request("before", action.PowerOff), policy.Block)
	id := enter(project, string(reset))
	if _, _, err := runEnv(project, []string{"git."}); err == nil {
		t.Error("a nested run gains a lift")
	}
	if got := RunSummary(id); got != "" {
		t.Errorf("nothing was refused, yet: %s", got)
	}
	enter("/")
	g := open(t, DoorCommand, Agent)
	enforce(t, g, request("lifted", reset), policy.Allow)
	enforce(t, g, request("one", clean), policy.Ask)
	enforce(t, g, request("one", clean), policy.Ask)
	enforce(t, g, Request{Command: "two", Result: classify.Result{Findings: []action.Finding{{Action: "site.x"}}}}, policy.Block)
	const want = "wardsh: refused in this run: 3\n  ask    git.clean: one (2 times)\n  block  site.x: two\n" +
		"  To lift the asks for a run: wardsh run --allow git.clean -- ...\n"
	if got := RunSummary(id); got != want {
		t.Errorf("got:\n%s", got)
	}
}
