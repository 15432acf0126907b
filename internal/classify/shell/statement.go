package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// block runs statements one after another.
func (s *Shell) block(stmts []*syntax.Stmt) outcome {
	result := outcome{status: yes}
	conditions, airborne := s.conditions, s.airborne
	for i, stmt := range stmts {
		if result = s.statement(stmt); result.jump != noJump {
			// What follows a script's exit may be anything, such as a payload.
			if s.source.file == "" {
				s.ruledOut(func() outcome {
					for _, dead := range stmts[i+1:] {
						s.statement(dead)
					}
					return outcome{}
				})
			}
			break
		}
		if s.airborne > airborne {
			s.conditions = conditions + 1 // The rest may not be reached.
		}
	}
	s.conditions = conditions
	return result
}

func (s *Shell) statement(stmt *syntax.Stmt) outcome { return s.stage(stmt, false) }

// stage runs a statement, which is part of a pipeline if piped is set.
func (s *Shell) stage(stmt *syntax.Stmt, piped bool) (result outcome) {
	s.ctx.Spend(1)
	s.ctx.trace = append(s.ctx.trace, cursor{s.source, stmt, piped})
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		s.forks++
		s.subshell(func() outcome { return s.redirected(stmt) })
		s.forks--
	} else {
		result = s.redirected(stmt)
	}
	s.ctx.trace = s.ctx.trace[:len(s.ctx.trace)-1]
	if stmt.Negated {
		return result.negated()
	}
	return result
}

func (s *Shell) command(command syntax.Command) outcome {
	switch command := command.(type) {
	case *syntax.CallExpr:
		return s.each(func() outcome { return s.simple(command) })
	case *syntax.DeclClause:
		return s.each(func() outcome { return s.declaration(command) })
	case *syntax.BinaryCmd:
		if isPipe(command) {
			return s.pipeline(command)
		}
		return s.andOr(command)
	case *syntax.TestClause:
		return s.each(func() outcome {
			result := s.testClause(command.X)
			result.implies = cmp.Or(result.implies, s.absenceIn(command.X))
			return result
		})
	case *syntax.ArithmCmd:
		return s.each(func() outcome { return outcome{status: s.arithmeticTruth(command.X)} })
	case *syntax.LetClause:
		return s.calculateAll(command.Exprs...)
	case nil:
		return outcome{}
	}
	// The choices of an enclosing command do not reach into a compound one, which would multiply them.
	defer func(outer *picker) { s.picker = outer }(s.picker)
	s.picker = nil
	return s.compound(command)
}

func (s *Shell) compound(command syntax.Command) outcome {
	switch command := command.(type) {
	case *syntax.Block:
		return s.block(command.Stmts)
	case *syntax.Subshell:
		s.ctx.Descend()
		defer s.ctx.Ascend()
		return s.subshell(func() outcome { return s.block(command.Stmts) })
	case *syntax.IfClause:
		return s.ifClause(command)
	case *syntax.CaseClause:
		return s.caseClause(command)
	case *syntax.WhileClause:
		return s.loop(func() outcome { return s.whileLoop(command) })
	case *syntax.ForClause:
		return s.loop(func() outcome { return s.forLoop(command) })
	case *syntax.FuncDecl:
		s.declareFunction(command)
		return outcome{status: yes}
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return outcome{jump: s.timed(command.Stmt).jump}
		}
	case *syntax.CoprocClause:
		s.coprocess(command)
	}
	return outcome{}
}

// timed drops the "--" that bash allows after time, and the parser takes for the command.
func (s *Shell) timed(stmt *syntax.Stmt) outcome {
	if call := firstCall(stmt); call != nil && len(call.Args) > 1 && call.Args[0].Lit() == "--" {
		return s.nested(s.textFrom(call.Args[1], stmt))
	}
	return s.statement(stmt)
}

// textFrom returns the text of stmt from node on.
func (s *Shell) textFrom(node syntax.Node, stmt *syntax.Stmt) string {
	whole := s.source.slice(stmt)
	return whole[min(len(whole), int(node.Pos().Offset()-stmt.Pos().Offset())):]
}

// coprocess gives back to a simple command the first word, which the parser may take for a name.
func (s *Shell) coprocess(clause *syntax.CoprocClause) {
	if call := firstCall(clause.Stmt); call != nil && clause.Name != nil {
		call.Args, clause.Name = append([]*syntax.Word{clause.Name}, call.Args...), nil
	}
	s.subshell(func() outcome {
		defer s.readFrom(unknownText())()
		return s.statement(clause.Stmt)
	})
}

// firstCall returns the simple command that stmt starts with, if it does.
func firstCall(stmt *syntax.Stmt) *syntax.CallExpr {
	for {
		binary, ok := stmt.Cmd.(*syntax.BinaryCmd)
		if !ok {
			call, _ := stmt.Cmd.(*syntax.CallExpr)
			return call
		}
		stmt = binary.X
	}
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

// link is one statement of a chain, with the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

// chain flattens a pipeline, or a list of && and ||, without recursing along its length.
func chain(command *syntax.BinaryCmd) []link {
	links := make([]link, 0, 4)
	for {
		links = append(links, link{command.Op, command.Y})
		left, ok := command.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(command) || command.X.Negated || len(command.X.Redirs) > 0 {
			links = append(links, link{stmt: command.X})
			slices.Reverse(links)
			return links
		}
		command = left
	}
}

func (s *Shell) pipeline(command *syntax.BinaryCmd) outcome {
	stages := chain(command)
	stdin := s.stdin
	s.forks++
	for _, stage := range stages[:len(stages)-1] {
		output := s.capture(func() {
			s.subshell(func() outcome { return s.stage(stage.stmt, true) })
		})
		s.stdin = &input{Stream: output}
	}
	last := func() outcome { return s.stage(stages[len(stages)-1].stmt, true) }
	// The last stage runs in the shell itself under zsh, and under bash with lastpipe.
	if s.dialect == Zsh || s.table[lastPipeKey] != nil {
		s.perhaps(last)
	} else {
		s.subshell(last)
	}
	s.forks--
	s.stdin = stdin
	return outcome{}
}

// lastPipeKey is present after shopt -s lastpipe.
const lastPipeKey = "\x00lastpipe"
