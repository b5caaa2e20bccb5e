package trials

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
)

const mostListed = 10

// Text is the report for a terminal.
func (r *Report) Text() string {
	var text strings.Builder
	width := max(len(strconv.Itoa(r.Runs)), len("runs"))
	fmt.Fprintf(&text, "%s from seed %d\n\n%-20s  %*s  %8s  95%% interval\n", plural.Count(r.Runs, "run"), r.Seed, "", width, "runs", "rate")
	row := func(label string, s Share, shown bool) {
		if shown {
			fmt.Fprintf(&text, "%-20s  %*d  %8s  %s to %s\n", label, width, s.Runs, r.percent(s.Rate), r.percent(s.Low), r.percent(s.High))
		}
	}
	row("succeeded", r.Succeeded, true)
	row("failed", r.Failed, true)
	row("were skipped", r.Skipped, r.Skipped.Runs > 0)
	row("did not finish", r.Unfinished, true)
	row("faulted", r.Faulted, true)
	row("broke an expectation", r.Unmet, r.Unmet.Runs > 0)

	if d := r.Duration; d != nil {
		of := ""
		if d.Runs < r.Runs {
			of = fmt.Sprintf(" of the %s that finished, without the other %d", plural.Count(d.Runs, "run"), r.Runs-d.Runs)
		}
		fmt.Fprintf(&text, "\nDuration%s:\n  shortest %v, median %v, 90%% %v, 95%% %v, 99%% %v, longest %v, mean %v\n", of,
			seconds(d.Min), seconds(d.P50), seconds(d.P90), seconds(d.P95), seconds(d.P99), seconds(d.Max), seconds(d.Mean).Round(time.Millisecond))
	}

	list := func(title string, problems []Problem) {
		if len(problems) > 0 {
			text.WriteString("\n" + title + "\n")
		}
		for _, p := range problems[:min(len(problems), mostListed)] {
			fmt.Fprintf(&text, "  %*d  %s\n", width, p.Runs, term.Safe(p.Message))
		}
		if len(problems) > mostListed {
			fmt.Fprintf(&text, "  and %d more, which --format json lists\n", len(problems)-mostListed)
		}
	}
	var causes []Problem
	for _, c := range r.Causes {
		causes = append(causes, Problem{c.Runs, fmt.Sprintf("%s:%d: %s %s", c.File, c.Line, c.Path, c.Did)})
	}
	list("Causes of failure:", causes)
	list("Faults, each as it first came:", r.Faults)
	list("Expectations that did not hold, each as it first came:", r.Expectations)
	fmt.Fprintf(&text, "\n%s\nTo see it, give --seed %d without --runs.\n", r.WorstLine(), r.Worst.Seed)
	return text.String()
}

// WorstLine says in a sentence how the worst run went.
func (r *Report) WorstLine() string {
	w, unmet := r.Worst, ""
	did := w.Ending.String()
	if instead, ok := map[Ending]string{Skipped: "was skipped", Unfinished: "had not finished"}[w.Ending]; ok {
		did = instead
	}
	if w.Unmet {
		unmet = ", and broke an expectation"
	}
	return fmt.Sprintf("Worst: run %d of %d, which %s after %v%s.", w.Run, r.Runs, did, seconds(w.Duration), unmet)
}

// percent has enough digits that one run shows.
func (r *Report) percent(rate float64) string {
	digits := max(len(strconv.Itoa(r.Runs-1))-2, 1)
	return strconv.FormatFloat(100*rate, 'f', digits, 64) + "%"
}

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * float64(time.Second))) }
