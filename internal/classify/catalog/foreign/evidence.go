package foreign

import (
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

// evidence is what is weighed once all the code has been read.
type evidence struct {
	places       []shell.Location // named, or acted on
	touchesFiles bool
	setsGuard    bool // the text holds the name of the exception's variable
	connects     bool
	opensShell   bool
	// runsUnknown says that a command could not be followed, and so may be any of the strings and lists in held.
	runsUnknown bool
	held        []value
	spawned     *shell.Invocation // the latest command
	printed     []shell.Stream
}

// note keeps a string that the program holds, unless it is only printed or handed to a known function.
func (p *program) note(v value) {
	if p.quiet || v.variable != "" {
		return
	}
	p.name(v)
	if p.script == "" && len(p.held) < maxItems && (v.isText() && len(v.text) < maxEmbedded || v.kind == list && len(v.items) > 1 && v.items[0].isText()) {
		p.held = append(p.held, v)
	}
}

func (p *program) name(v value) {
	if v.kind == choice {
		for _, item := range v.items {
			p.name(item)
		}
	}
	if at, ok := p.placeOf(v); ok && p.first("@"+at.Path) {
		p.places = append(p.places, at)
	}
}

// placeOf returns where a string leads, if it reads as a path of its own.
func (p *program) placeOf(v value) (at shell.Location, ok bool) {
	text := strings.TrimPrefix(v.text, "file://")
	if !v.isText() || len(text) < 3 || len(text) > maxEmbedded || strings.ContainsAny(text, "\n\t ") || isWide(text) {
		return at, false
	}
	rooted := oneOf(text[0], `/~\`) || text[1] == ':' || word.Prefix(text) == "" && strings.Contains(text, "/")
	if !rooted && !strings.HasPrefix(text, ".ssh") {
		return at, false
	}
	return p.base.At(p.ExpandHome(text)), true
}

// isWide reports whether a path is a glob at the top of the tree, which names no place in particular.
func isWide(path string) bool { return word.IsGlob(path) && strings.Count(word.Prefix(path), "/") < 2 }

// conclude weighs the evidence. args are those of the program's arguments whose use is not known.
func (p *program) conclude(args []string) {
	// Inline code that connects somewhere and runs what it does not spell out runs what it receives.
	if p.connects && (p.opensShell || p.runsUnknown && p.script == "") {
		p.Advise(action.ExecSocketShell, "connects a shell to the network", "log in with ssh")
	}
	if p.runsUnknown {
		for _, command := range p.held {
			p.apply(&builtin{do: runCommand}, []value{either(command, command.element()), {key: "stdin"}})
		}
	}
	if p.Captured && len(p.printed) > 0 {
		p.Emit(shell.Concat(append(p.printed, p.Opaque())...))
	}
	if !p.touchesFiles && p.script == "" {
		return
	}
	p.Touch(tool.Mention, args...)
	for _, place := range p.places {
		if p.touchesFiles {
			p.reportPlace(place)
		}
	}
}

// reportPlace applies the rule for code that can touch files, and reports whether place is taboo.
func (p *program) reportPlace(place shell.Location) bool {
	findings := p.World().Probe(tool.Effect{Op: tool.Mention, Location: place})
	for _, finding := range findings {
		shown := word.Show(place.Path)
		finding.Reason = "runs " + p.title + " code that can touch files and names " + shown + ", so it cannot be shown to be read-only"
		finding.Instead = "use a plain command such as cat, grep or ls on " + shown + ", which can be judged"
		if p.script != "" {
			finding.Action = action.ExecForeignScript
			finding.Reason = "runs " + p.script + ", which can touch files and names " + shown
			finding.Instead = "have the operator read the script and approve it"
		}
		p.World().Report(finding)
	}
	return len(findings) > 0
}

// forksForever reports whether a fork stands in an endless loop, in code that never waits or leaves.
func forksForever(tokens []token) bool {
	forks, loops := false, false
	c := cursor{tokens: tokens, end: len(tokens)}
	for ; c.at < c.end; c.at++ {
		t, condition := c.peek(0), c.peek(1)
		if condition.opens("(") {
			condition = c.peek(2)
		}
		switch {
		case t.kind == name && tool.In(t.text, "wait waitpid pcntl_wait pcntl_waitpid exit _exit exec break last accept"):
			return false
		case t.kind == name && tool.In(t.text, "fork pcntl_fork"):
			forks = true
		case t.is("while for") && tool.In(condition.text, "1 True true fork pcntl_fork os ;"), t.kind == name && tool.In(t.text, "loop iter"):
			loops = true
		}
	}
	return forks && loops
}
