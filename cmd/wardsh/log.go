package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"wardsh/internal/action"
	"wardsh/internal/audit"
	"wardsh/internal/plain"
)

func init() {
	subcommands = append(subcommands, subcommand{
		name:    "log",
		usage:   "[report] [flags]",
		summary: "Read the audit log, or report who keeps running into what.",
		define:  defineLog,
	})
}

// followEvery is how often --follow looks for new records.
const followEvery = 200 * time.Millisecond

// A logFilter passes the records that match all of its fields that are set.
type logFilter struct {
	verdicts                                   []string
	action, rule, agent, door, host, run, text string
}

func (f *logFilter) passes(r *audit.Record) bool {
	is := func(want, got string) bool { return want == "" || strings.EqualFold(want, got) }
	return (f.verdicts == nil || slices.Contains(f.verdicts, r.Verdict)) &&
		action.Name(r.Action).HasPrefix(f.action) && action.Name(r.Rule).HasPrefix(f.rule) &&
		is(f.agent, r.Agent) && is(f.door, r.Door) && is(f.host, r.Host) && (f.run == "" || r.InRun(f.run)) &&
		(strings.Contains(r.Command, f.text) || strings.Contains(r.Event, f.text))
}

func (f *logFilter) before(visit audit.Visitor) audit.Visitor {
	return func(r *audit.Record, line []byte) {
		if f.passes(r) {
			visit(r, line)
		}
	}
}

func defineLog(flags *pflag.FlagSet) func([]string) (int, error) {
	var filter logFilter
	flags.StringSliceVar(&filter.verdicts, "verdict", nil, "only these `VERDICTS`: allow, ask, block")
	flags.StringVar(&filter.action, "action", "", "only actions that start with `PREFIX`")
	flags.StringVar(&filter.rule, "rule", "", "only rules that start with `PREFIX`")
	flags.StringVar(&filter.agent, "agent", "", "only the agent `NAME`")
	flags.StringVar(&filter.door, "door", "", "only `DOOR`: command, script, stdin, prompt, hook, watch, subcommand")
	flags.StringVar(&filter.host, "host", "", "only what was aimed at `HOST`")
	flags.StringVar(&filter.run, "run", "", "only the run `ID`")
	flags.StringVar(&filter.text, "grep", "", "only commands that contain `TEXT`")
	since := flags.String("since", "", "only since `WHEN`: 90m, 7d or 2026-03-23")
	last := flags.UintP("lines", "n", 0, "only the last `N` records")
	follow := flags.BoolP("follow", "f", false, "show the last 10 records, and then new ones as they come")
	asJSON := flags.Bool("json", false, "print the records as they are stored")
	return func(operands []string) (int, error) {
		for _, verdict := range filter.verdicts {
			if verdict != "allow" && verdict != "ask" && verdict != "block" {
				return 0, fmt.Errorf("--verdict takes allow, ask or block, not %q", verdict)
			}
		}
		from, err := parseSince(*since)
		if err != nil {
			return 0, err
		}
		reader := audit.Default().NewReader(from)
		defer reader.Close()
		view := logView{reader: reader, filter: filter, out: bufio.NewWriter(os.Stdout), json: *asJSON}
		switch {
		case len(operands) == 1 && operands[0] == "report" && !*follow && !*asJSON && !flags.Changed("lines"):
			return 0, view.report()
		case len(operands) > 0:
			return 0, errors.New("usage: wardsh log [flags], or wardsh log report with the filters alone")
		case flags.Changed("lines"):
			err = view.tail(int(min(*last, 1<<30)))
		case *follow:
			err = view.tail(10)
		default:
			err = view.rest()
		}
		for view.warnOfDamage(); *follow && err == nil; err = view.rest() {
			time.Sleep(followEvery)
		}
		return 0, err
	}
}

func parseSince(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Now().AddDate(0, 0, -int(days)), nil
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return time.Now().Add(-ago.Abs()), nil
	}
	for _, layout := range [...]string{time.DateOnly, time.DateTime, time.RFC3339} {
		if when, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return when, nil
		}
	}
	return time.Time{}, fmt.Errorf("--since takes an age such as 90m or 7d, or a date such as 2026-03-23, not %q", text)
}

type logView struct {
	reader *audit.Reader
	filter logFilter
	out    *bufio.Writer
	json   bool
}

// rest prints the records that the reader has not yet passed.
func (v logView) rest() error {
	err := v.reader.Read(v.filter.before(func(r *audit.Record, line []byte) { fmt.Fprint(v.out, v.format(r, line)) }))
	return errors.Join(err, v.out.Flush())
}

func (v logView) tail(count int) error {
	type entry struct {
		record audit.Record
		line   []byte
	}
	var kept []entry
	err := v.reader.Read(v.filter.before(func(r *audit.Record, line []byte) {
		if kept = append(kept, entry{*r, slices.Clone(line)}); len(kept) > count {
			kept = kept[1:]
		}
	}))
	for _, e := range kept {
		fmt.Fprint(v.out, v.format(&e.record, e.line))
	}
	return errors.Join(err, v.out.Flush())
}

func (v logView) report() error {
	report := audit.NewReport()
	if err := v.reader.Read(v.filter.before(report.Add)); err != nil {
		return err
	}
	report.Print(v.out)
	v.warnOfDamage()
	return v.out.Flush()
}

func (v logView) warnOfDamage() {
	if v.reader.Damaged > 0 {
		fmt.Fprintf(os.Stderr, "wardsh: warning: damaged lines in the log were skipped: %d\n", v.reader.Damaged)
	}
}

func (v logView) format(r *audit.Record, line []byte) string {
	if v.json {
		return string(line)
	}
	var notes []string
	for _, note := range [...][2]string{{"", r.Action}, {"on ", r.Host}, {"via ", string(r.Via)}} {
		if note[1] != "" {
			notes = append(notes, note[0]+note[1])
		}
	}
	what := cmp.Or(r.Command, r.Event)
	if len(notes) > 0 {
		what = "[" + strings.Join(notes, " ") + "] " + what
	}
	return plain.Line(fmt.Sprintf("%s %s %-5s %-8s %s", r.Time.Local().Format(time.DateTime), r.ID, cmp.Or(r.Verdict, "note"), r.Who(), what)) + "\n"
}
