package mutation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A Report has the mutants in the order of their places.
type Report struct{ Mutants []Mutant }

// Findings lists the mutants that no test noticed. Those that no test reaches are counted at the top of their branch.
func (r *Report) Findings() (found []*source.Error) {
	unreached := map[*def.Node]int{}
	for _, m := range r.Mutants {
		switch m.Verdict {
		case Missed:
			found = append(found, source.Errorf(m.Pos, "missed: %s", m.Text))
		case Undecided:
			found = append(found, source.Errorf(m.Pos, "undecided: %s (%s)", m.Text, m.Why))
		case Unreached:
			unreached[m.top]++
		case Noticed, Harmless, Invalid:
		}
	}
	for _, m := range r.Mutants {
		if edits := unreached[m.top]; edits > 0 {
			found = append(found, source.Errorf(m.top.Pos, "not reached: no test comes to %s, so none notices its %s", m.top.DisplayName(), plural.Count(edits, "edit")))
			delete(unreached, m.top)
		}
	}
	slices.SortStableFunc(found, func(a, b *source.Error) int { return a.Pos.Compare(b.Pos) })
	return found
}

// Text has a line for each finding.
func (r *Report) Text() string {
	var text strings.Builder
	for _, f := range r.Findings() {
		text.WriteString(term.Safe(f.Error()) + "\n")
	}
	return text.String()
}

// Score is a line that sums the mutants up. Those that change nothing or do not load are left out.
func (r *Report) Score() string {
	var counts [Invalid + 1]int
	for _, m := range r.Mutants {
		counts[m.Verdict]++
	}
	all := len(r.Mutants) - counts[Harmless] - counts[Invalid]
	if all == 0 {
		return "mutation: the trees offer no edit that would change what they do\n"
	}
	line := fmt.Sprintf("mutation: the tests notice %d of %s (%v); %d missed, %d not reached, %d undecided",
		counts[Noticed], plural.Count(all, "edit"), suite.PercentOf(counts[Noticed], all), counts[Missed], counts[Unreached], counts[Undecided])
	if counts[Harmless] > 0 {
		line += fmt.Sprintf("; %d more would change nothing", counts[Harmless])
	}
	if counts[Invalid] > 0 {
		line += fmt.Sprintf("; %d more would not load", counts[Invalid])
	}
	return line + "\n"
}
