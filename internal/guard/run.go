package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"wardsh/internal/action"
	"wardsh/internal/audit"
	"wardsh/internal/paths"
	"wardsh/internal/plain"
	"wardsh/internal/policy"
)

// RunEnv returns the NAME=VALUE pairs for everything below `wardsh run`, and the
// run's ID. They replace any variables of the same names. A run inside another
// keeps the outer one's folders and lifts, and cannot add lifts of its own.
func (g *Guard) RunEnv(allow []string) (env []string, runID string, err error) {
	if above := markedAgent(); above != "" && len(allow) > 0 {
		return nil, "", fmt.Errorf("--allow is the operator's to give, and this runs below an agent (%s)", plain.Line(above))
	}
	for _, prefix := range allow {
		if _, err := policy.CheckRule(prefix); err != nil {
			return nil, "", fmt.Errorf("--allow %q: %w", prefix, err)
		}
		if !g.Policy.Lifts(prefix) {
			return nil, "", fmt.Errorf("--allow %q lifts no ask, and nothing lifts a block; `wardsh policy show` lists the asks", prefix)
		}
	}
	runID = strconv.FormatInt(time.Now().Unix(), 36) + "-" + audit.NewID()
	if outer := os.Getenv(paths.VarRun); outer != "" {
		runID = outer + "." + runID
	}
	env = []string{
		paths.VarAgent + "=" + g.config.Agent,
		paths.VarRun + "=" + runID,
		paths.VarRunDirs + "=" + strings.Join(slices.Compact(append(runDirs(), g.realDir, g.config.Dir)), "\n"),
		paths.VarAllow + "=" + strings.Join(append(RunLifts(), allow...), ","),
	}
	if named := os.Getenv(paths.VarPolicy); named != "" && !filepath.IsAbs(named) { // it must hold after a cd
		named, _ = filepath.Abs(named)
		env = append(env, paths.VarPolicy+"="+named)
	}
	return env, runID, nil
}

func runDirs() []string {
	return strings.FieldsFunc(os.Getenv(paths.VarRunDirs), func(r rune) bool { return r == '\n' })
}

// RunLifts returns the prefixes that the `wardsh run` above has lifted.
func RunLifts() []string {
	if os.Getenv(paths.VarRun) == "" {
		return nil
	}
	return strings.FieldsFunc(os.Getenv(paths.VarAllow), func(r rune) bool { return r == ',' })
}

// RunSummary lists what was refused in a run, in whole lines that are safe to print; or returns "".
func RunSummary(runID string) string {
	var refused []audit.Record
	stamp, _, _ := strings.Cut(runID, "-")
	began, _ := strconv.ParseInt(stamp, 36, 64)
	// A file's time can lag behind the clock, and an unreadable log has been warned of.
	_ = audit.Default().Scan(time.Unix(began, 0).Add(-time.Minute), func(r *audit.Record, _ []byte) {
		switch {
		case !r.InRun(runID):
		case r.Stopped():
			refused = append(refused, *r)
		case r.Event == audit.EventClientApproved:
			refused = slices.DeleteFunc(refused, func(ask audit.Record) bool { return ask.ID == r.ID })
		}
	})
	if len(refused) == 0 {
		return ""
	}
	var lines, lifts []string
	times := map[string]int{}
	for _, r := range refused {
		line := fmt.Sprintf("  %-5s  %s: %s", r.Verdict, plain.Line(r.Action), plain.Line(plain.Clip(cmp.Or(r.Statement, r.Command), 160)))
		if r.Via == audit.ViaClient {
			line += " (left to the client's prompt)"
		}
		if times[line]++; times[line] == 1 {
			lines = append(lines, line)
		}
		lift := "--allow " + plain.Line(string(action.Name(r.Action).Asked()))
		if r.Verdict == "ask" && !slices.Contains(lifts, lift) {
			lifts = append(lifts, lift)
		}
	}
	const maxLines = 20
	var out strings.Builder
	fmt.Fprintf(&out, "wardsh: refused in this run: %d\n", len(refused))
	for _, line := range lines[:min(len(lines), maxLines)] {
		if times[line] > 1 {
			line += fmt.Sprintf(" (%d times)", times[line])
		}
		out.WriteString(line + "\n")
	}
	if len(lines) > maxLines {
		fmt.Fprintf(&out, "  ... and more: wardsh log --run %s\n", runID)
	}
	if len(lifts) > 0 {
		fmt.Fprintf(&out, "  To lift the asks for a run: wardsh run %s -- ...\n", strings.Join(lifts, " "))
	}
	return out.String()
}
