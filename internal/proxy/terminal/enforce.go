package terminal

import (
	"strings"

	"wardsh/internal/classify"
	"wardsh/internal/guard"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

// guardIn opens the guard anew, so that the folder's own policy and any edit count.
// With an error, the guard is only good for describing the scene.
func (s *session) guardIn(dir string) (*guard.Guard, error) {
	config := guard.Config{Door: guard.DoorPrompt, Actor: s.Actor, Dir: dir}
	g, err := guard.Open(config)
	if err != nil {
		g, _ = guard.Inspect(config)
	}
	return g, err
}

// enforce returns the refusal of a command, or "" if it may run. Whatever it shows starts with lead.
func (s *session) enforce(command, dir string, result classify.Result, lead string) string {
	g, err := s.guardIn(dir)
	if err != nil {
		return lead + "wardsh: " + plain.Line(strings.ReplaceAll(err.Error(), "\n", ". ")) + "\n"
	}
	decision := g.Enforce(guard.Request{Command: command, Result: result, Confirm: func(question string) bool {
		s.say(lead)
		lead = ""
		return s.confirm(question)
	}})
	if decision.Verdict == policy.Allow {
		return ""
	}
	return lead + g.Refusal(decision, s.display)
}

// confirm puts a question to the operator. Only keys that are pressed after it is shown can answer.
func (s *session) confirm(question string) bool {
	if s.hooked.conversing {
		s.takeBack()
	}
	s.turn(0)
	typedAhead := s.keys
	s.keys = nil
	defer func() { s.keys = append(typedAhead, s.keys...) }()
	s.say(question)

	var answer []byte
	for !s.ended && !s.keyboardGone {
		if len(s.keys) == 0 {
			s.turn(forever)
			continue
		}
		key := s.keys[0]
		switch s.keys = s.keys[1:]; {
		case key == '\r' || key == '\n':
			s.say("\n")
			said := strings.ToLower(strings.TrimSpace(string(answer)))
			return said == "y" || said == "yes"
		case key == keyInterrupt || key == keyEOF || key == keyQuit:
			s.say("\n")
			return false
		case (key == keyDelete || key == '\b') && len(answer) > 0:
			answer = answer[:len(answer)-1]
			s.say("\b \b")
		case key >= ' ' && key < keyDelete:
			answer = append(answer, key)
			s.say(string(key))
		}
	}
	return false
}
