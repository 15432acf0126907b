package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/guard"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

// maxBatchLine holds the longest text that can be judged, even if JSON escapes every byte of it.
const maxBatchLine = len(`\u0000`)*shell.MaxText + 1024

// batch gives each line of in exactly one answer. What cannot be judged is blocked.
func (c checker) batch(in io.Reader, out io.Writer) error {
	// Nearly nothing outlives a line, so the default would collect after every few hundred.
	debug.SetGCPercent(400)
	writer := bufio.NewWriterSize(out, 64<<10)
	lines := plain.NewLineReader(flushFirst{in, writer}, maxBatchLine)
	encoder := newEncoder(writer)
	for {
		var decision guard.Decision
		switch line, err := lines.Next(); {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return writer.Flush()
		case errors.Is(err, plain.ErrLongLine):
			decision = c.unjudged(action.GuardLimit, fmt.Sprintf("is longer than the %d MiB that wardsh reads", shell.MaxText>>20))
		case err != nil && !errors.Is(err, io.EOF):
			return errors.Join(err, writer.Flush())
		default:
			decision = c.decideLine(line)
		}
		if err := encoder.Encode(answerOf(decision)); err != nil {
			return err
		}
	}
}

func (c checker) decideLine(line []byte) guard.Decision {
	var q question
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte(plain.BOM)), &q); err != nil {
		return c.unjudged(action.GuardUnreadable, "is not a request in JSON: "+err.Error())
	}
	result, err := c.classify(q)
	if err != nil {
		return c.unjudged(action.GuardUnreadable, "is not a request: "+err.Error())
	}
	decision := c.guard.Decide(result.Findings)
	if result.Syntax != nil && decision.Verdict != policy.Block {
		return c.unjudged(action.GuardSyntax, guard.SyntaxMessage(result.Syntax))
	}
	return decision
}

func (c checker) unjudged(name action.Name, reason string) guard.Decision {
	return c.guard.Decide([]action.Finding{{Action: name, Reason: reason}})
}

// flushFirst sends the answers so far before it waits for more questions.
type flushFirst struct {
	in  io.Reader
	out *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(p)
}
