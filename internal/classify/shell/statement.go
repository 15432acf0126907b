package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"wardsh/internal/classify/word"
)

// block runs statements one after another.
func (s *Shell) block(stmts []*syntax.Stmt) outcome {
	result := outcome{status: yes}
	var exits []int // marks at which the rest may not be reached
	var mayJump jump
	for i, stmt := range stmts {
		result = s.statement(stmt)
		mayJump = max(mayJump, result.mayJump)
		if result.jump != noJump {
			// What follows a script's exit may be anything, such as a payload.
			if s.source.file == "" {
				s.unreached(func() outcome {
					for _, dead := range stmts[i+1:] {
						s.statement(dead)
					}
					return outcome{}
				})
			}
			break
		}
		if result.mayJump != noJump && i+1 < len(stmts) {
			exits = append(exits, len(s.trail))
			s.conditions++
		}
	}
	for _, mark := range slices.Backward(exits) {
		s.conditions--
		s.merge([][]assignment{nil, s.takeChanges(mark)})
		s.blurred = s.blurred || s.printed() > 0
		result.status, result.jump = maybe, min(result.jump, mayJump)
	}
	result.mayJump = mayJump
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
		result.status = result.status.not()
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
		return s.each(func() outcome { return outcome{status: s.testExpression(command.X)} })
	case *syntax.ArithmCmd:
		return s.each(func() outcome { return outcome{status: s.arithmeticTruth(command.X)} })
	case *syntax.LetClause:
		for _, expression := range command.Exprs {
			s.arithmetic(expression)
		}
		return outcome{}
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
		return s.whileLoop(command)
	case *syntax.ForClause:
		return s.forLoop(command)
	case *syntax.FuncDecl:
		s.declareFunction(command)
		return outcome{status: yes}
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return s.timed(command.Stmt)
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

func (s *Shell) andOr(command *syntax.BinaryCmd) outcome {
	links := chain(command)
	result := s.tested(links[0].stmt)
	for links = links[1:]; len(links) > 0; {
		// A run of the same operator is one way: each part starts from where the last left off.
		op, length := links[0].op, 1
		for length < len(links) && links[length].op == op {
			length++
		}
		result, links = s.shortCircuit(result, truthOf(op == syntax.AndStmt), links[:length]), links[length:]
	}
	return result
}

// shortCircuit runs links for as long as the status is goOn.
func (s *Shell) shortCircuit(result outcome, goOn truth, links []link) outcome {
	mayJump := result.mayJump
	for len(links) > 0 && result.status == goOn && result.jump == noJump {
		result, links = s.tested(links[0].stmt), links[1:]
		mayJump = max(mayJump, result.mayJump)
	}
	rest := func() (last outcome) {
		for _, next := range links {
			last = s.tested(next.stmt)
			mayJump = max(mayJump, last.mayJump)
		}
		if len(links) > 1 {
			last.mayJump, last.jump = last.jump%exitJump, noJump
		}
		return last
	}
	switch {
	case len(links) == 0:
	case result.status == maybe && result.jump == noJump:
		result = s.perhaps(rest)
	default:
		s.skip(rest)
	}
	result.mayJump = max(result.mayJump, mayJump)
	return result
}

// tested runs a statement whose failure is looked at.
func (s *Shell) tested(stmt *syntax.Stmt) outcome {
	defer func(was bool) { s.errexit = was }(s.errexit)
	s.errexit = true
	return s.statement(stmt)
}

func (s *Shell) ifClause(clause *syntax.IfClause) outcome {
	if clause == nil {
		return outcome{status: yes}
	}
	if len(clause.Cond) == 0 {
		return s.block(clause.Then)
	}
	then := func() outcome { return s.block(clause.Then) }
	otherwise := func() outcome { return s.ifClause(clause.Else) }
	switch s.block(clause.Cond).status {
	case yes:
		s.skip(otherwise)
		return then()
	case no:
		s.skip(then)
		return otherwise()
	}
	ways := s.fork()
	ways.take(then)
	ways.take(otherwise)
	return ways.join()
}

func (s *Shell) caseClause(clause *syntax.CaseClause) outcome {
	var subjects []string
	s.each(func() outcome {
		if subjects = append(subjects, s.scalar(clause.Word).text); s.ctx.frugal() {
			subjects = append(subjects, word.Unknown)
		}
		return outcome{}
	})
	ways := s.fork()
	fallsInto := false
	for _, item := range clause.Items {
		body := func() outcome { return s.block(item.Stmts) }
		possible, unmatched := s.matchAny(item.Patterns, subjects)
		if possible = possible || fallsInto; !possible {
			s.skip(body)
			continue
		}
		if fallsInto = item.Op == syntax.Fallthrough; item.Op == syntax.Break {
			subjects = unmatched
		}
		if ways.taken == 0 && len(subjects) == 0 && !fallsInto {
			ways.end(body()) // the only way, so not a condition
		} else {
			ways.take(body)
		}
	}
	if len(subjects) > 0 || ways.taken == 0 {
		ways.end(outcome{status: yes})
	}
	return ways.join()
}

// matchAny reports whether any subject may match a pattern, and returns those that may match none.
func (s *Shell) matchAny(patterns []*syntax.Word, subjects []string) (possible bool, unmatched []string) {
	var expanded []string
	for _, pattern := range patterns {
		expanded = append(expanded, s.pattern(pattern))
	}
	for _, subject := range subjects {
		matches := no
		for _, pattern := range expanded {
			matches = matches.or(s.match(pattern, subject))
		}
		if possible = possible || matches != no; matches != yes {
			unmatched = append(unmatched, subject)
		}
	}
	return possible, unmatched
}
