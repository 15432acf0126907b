package audit

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"wardsh/internal/action"
	"wardsh/internal/plain"
)

// A tally counts verdicts. A lift is an ask or a taboo that was let through.
type tally struct {
	blocks, asks, lifts int
	last                time.Time
}

func (t *tally) add(r *Record) {
	switch r.Verdict {
	case "block":
		t.blocks++
	case "ask":
		t.asks++
	default:
		t.lifts++
	}
	if r.Time.After(t.last) {
		t.last = r.Time
	}
}

func (t *tally) stops() int { return t.blocks + t.asks }

// A label names a row, in one column or two.
type label [2]string

type tallies map[label]*tally

func (ts tallies) add(r *Record, first, second string) {
	t := ts[label{first, second}]
	if t == nil {
		t = &tally{}
		ts[label{strings.Clone(first), strings.Clone(second)}] = t // not to keep the whole line alive
	}
	t.add(r)
}

func byName(a, b label) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }

func (ts tallies) byStops(a, b label) int { return cmp.Or(ts[b].stops()-ts[a].stops(), byName(a, b)) }

func (ts tallies) print(out io.Writer, title, header string, order func(a, b label) int) {
	if len(ts) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", title)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "  %s\tBLOCKED\tASKED\tLIFTED\tLAST\n", header)
	for _, row := range slices.SortedFunc(maps.Keys(ts), order) {
		name, t := plain.Line(row[0]), ts[row]
		if row[1] != "" {
			name += "\t" + plain.Line(row[1])
		}
		fmt.Fprintf(table, "  %s\t%d\t%d\t%d\t%s\n", name, t.blocks, t.asks, t.lifts, t.last.Local().Format(time.DateTime))
	}
	table.Flush()
}

// Report shows who keeps running into what. Its memory grows with the number of
// agents, rules and days, and not with the number of records.
type Report struct {
	verdicts                     int
	all                          tally
	agents, rules, pairs, perDay tallies
}

// NewReport returns an empty report.
func NewReport() *Report {
	return &Report{agents: tallies{}, rules: tallies{}, pairs: tallies{}, perDay: tallies{}}
}

// Add is a Visitor.
func (p *Report) Add(r *Record, _ []byte) {
	if r.Verdict != "" {
		p.verdicts++
	}
	if !r.Stopped() && r.Via == "" {
		return
	}
	rule := cmp.Or(r.Rule, "-")
	p.all.add(r)
	p.agents.add(r, r.Who(), "")
	p.rules.add(r, rule, "")
	p.pairs.add(r, r.Who(), rule)
	p.perDay.add(r, r.Time.Local().Format(time.DateOnly), "")
}

// Print writes the report.
func (p *Report) Print(out io.Writer) {
	fmt.Fprintf(out, "%d verdicts: %d blocked, %d asked, %d lifted\n", p.verdicts, p.all.blocks, p.all.asks, p.all.lifts)
	p.agents.print(out, "By agent", "WHO", p.agents.byStops)
	p.rules.print(out, "By rule", "RULE", p.rules.byStops)
	p.pairs.print(out, "Who runs into what", "WHO\tRULE", p.pairs.byStops)
	p.perDay.print(out, "By day", "DAY", byName)
}

// Review picks from the log what a review of the policy should consider.
type Review struct {
	since             time.Time
	before            map[string]bool // the actions that were stopped before since
	fresh, rules      tallies
	approved, refused map[string]int    // by action
	pending           map[string]string // the action of each refused ask, by ID
}

// NewReview looks at what has happened since the last one.
func NewReview(since time.Time) *Review {
	return &Review{
		since: since, before: map[string]bool{}, fresh: tallies{}, rules: tallies{},
		approved: map[string]int{}, refused: map[string]int{}, pending: map[string]string{},
	}
}

// Add is a Visitor.
func (v *Review) Add(r *Record, _ []byte) {
	if r.Time.Before(v.since) {
		if r.Stopped() && !v.before[r.Action] {
			v.before[strings.Clone(r.Action)] = true
		}
		return
	}
	if r.Stopped() {
		v.rules.add(r, r.Rule, "")
		if !v.before[r.Action] {
			v.fresh.add(r, r.Action, "")
		}
	}
	// An ask counts as refused until an event says that somebody approved it.
	switch name := string(action.Name(r.Action).Asked()); {
	case r.Verdict == "ask":
		v.refused[name]++
		v.pending[strings.Clone(r.ID)] = strings.Clone(name)
	case r.Via == ViaOperator:
		v.approved[name]++
	case r.Approves() && v.pending[r.ID] != "":
		v.refused[v.pending[r.ID]]--
		v.approved[v.pending[r.ID]]++
		delete(v.pending, r.ID)
	}
}

// Print writes the review. It suggests lifting only the actions that are liftable.
func (v *Review) Print(out io.Writer, liftable func(name string) bool) {
	// often is how many times make a pattern.
	const often = 3
	maps.DeleteFunc(v.rules, func(_ label, t *tally) bool { return t.stops() < often })
	maps.DeleteFunc(v.approved, func(name string, times int) bool { return times < often || v.refused[name] > 0 || !liftable(name) })
	since := v.since.Format(time.DateOnly)
	if len(v.fresh)+len(v.rules)+len(v.approved) == 0 {
		fmt.Fprintf(out, "\nThe log shows nothing to consider since %s.\n", since)
	}
	v.fresh.print(out, "New kinds of attempt since "+since+": should any be a block?", "ACTION", v.fresh.byStops)
	v.rules.print(out, "Rules that fire often: is a safe way missing?", "RULE", v.rules.byStops)
	if len(v.approved) > 0 {
		fmt.Fprintln(out, "\nAsks that are always approved: should they be lifted?")
	}
	for _, name := range slices.Sorted(maps.Keys(v.approved)) {
		fmt.Fprintf(out, "  allow = [%q]  # approved %d times\n", name, v.approved[name])
	}
}
