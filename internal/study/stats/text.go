package stats

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/text/term"
)

const (
	nameColumns = 48
	maxIndent   = 12
)

// Text lays a report out for people, with its prose wrapped to a width.
func (r Report) Text(h record.Header, width int) string {
	if r.Ticks == 0 {
		return "The trace has no ticks.\n"
	}
	var out strings.Builder
	say := func(indent, format string, args ...any) {
		for _, line := range term.Wrap(term.Safe(fmt.Sprintf(format, args...)), max(width-len(indent), 20)) {
			out.WriteString(indent + line + "\n")
		}
	}
	results := fmt.Sprintf("%d SUCCESS, %d FAILURE, %d RUNNING, %d SKIPPED", r.Success, r.Failure, r.Running, r.Skipped)
	if r.CleanupTicks > 0 {
		results += fmt.Sprintf(", %d for cleanups alone", r.CleanupTicks)
	}
	if h.Flat {
		results = "their results are not known without the tree"
	}
	say("", "Ticks: %d over %s (%s)", r.Ticks, span(r.Duration), results)
	if !r.Began.IsZero() {
		say("", "Time: %s", moment.ShowRange(r.Began, r.Ended))
	}
	if r.FirstTick > 0 {
		say("", "First tick: %d", r.FirstTick)
	}
	if r.Sparse {
		say("", "Only the ticks in which a status changed were recorded, and only those are counted.")
	}
	if lost := r.Lost - r.lostBefore; lost > 0 && r.Sparse {
		say("", "Gaps in which messages were lost: at least %d", lost)
	} else if lost > 0 {
		say("", "Ticks not recorded: %d", lost)
	}
	if halt := r.LastHalt; halt != nil {
		say("", "The tree was halted%s, %s after the last tick.", atClock(halt.At), span(halt.After))
	}
	if r.Faults > 0 {
		say("", "Faults: %d", r.Faults)
	}
	if r.Visited.Max > 0 {
		say("", "Nodes visited in a tick: %.1f on average, %.0f at most (%s)", r.Visited.Mean, r.Visited.Max, tickAt(r.Visited.MaxTick, r.Visited.MaxAt))
	}
	if r.Took.Max > 0 {
		say("", "Time of a tick: %s on average, %s at most (%s)", span(r.Took.Mean), span(r.Took.Max), tickAt(r.Took.MaxTick, r.Took.MaxAt))
	}
	if !r.isLog && !r.Sparse {
		say("", "Overruns: %s", r.overruns(h))
	}
	out.WriteString(r.goalList(h) + "\n" + r.table(h))
	for _, f := range r.Flapping {
		out.WriteString("\n")
		say("", "Flapping: %s was halted %d times in a row without finishing, from %s to %s.",
			h.Nodes[f.UID-1].Label(), f.Halts, tickAt(f.FirstTick, f.FirstAt), tickAt(f.LastTick, f.LastAt))
		say("  ", "Cause of %d of them: %s.", f.Blamed, f.Cause)
		say("  ", "Cure: %s.", f.Cure)
	}
	if len(r.Flapping) == 0 {
		out.WriteString("\nNo action flaps.\n")
	}
	return out.String()
}

func (r Report) overruns(h record.Header) string {
	if r.Worst.Tick == 0 {
		return strconv.Itoa(r.Overruns)
	}
	text := fmt.Sprintf("%d; the worst is %s, which took %s against a period of %s", r.Overruns, tickAt(r.Worst.Tick, r.Worst.At), span(r.Worst.Took), span(r.Worst.Period))
	if r.Worst.Slowest != 0 {
		text += "; its slowest node is " + h.Nodes[r.Worst.Slowest-1].Label()
	}
	return text
}

func (r Report) table(h record.Header) string {
	rows := [][]string{{"node", "ticks", "success", "failure", "running", "skipped", "halts", "active", "own time", "longest"}}
	shape := h.Shape()
	for i, n := range r.Nodes {
		row := []string{term.Truncate(strings.Repeat("  ", min(shape[i].Depth, maxIndent))+term.Safe(h.Nodes[i].Name), nameColumns)}
		for _, count := range []int{n.Ticks, n.Success, n.Failure, n.Running, n.Skipped, n.Halts} {
			row = append(row, strconv.Itoa(count))
		}
		rows = append(rows, append(row, span(n.Active), span(n.Took), span(n.MaxTook)))
	}
	widths := make([]int, len(rows[0]))
	if r.Took.Max == 0 {
		widths = widths[:len(widths)-2]
	}
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], term.Width(row[i]))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(term.Pad(row[0], widths[0]))
		for i := 1; i < len(widths); i++ {
			out.WriteString(term.PadLeft(row[i], widths[i]+2))
		}
		out.WriteString("\n")
	}
	return out.String()
}

func tickAt(number int, at time.Time) string { return "tick " + strconv.Itoa(number) + atClock(at) }

func atClock(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return " at " + moment.ShowClock(at)
}

// span gives a time to three or four digits.
func span(seconds float64) string {
	d := record.Duration(min(max(seconds, -9e9), 9e9))
	unit := time.Duration(math.Pow10(max(len(strconv.FormatInt(int64(d), 10))-3, 0)))
	return d.Round(min(unit, time.Second)).String()
}
