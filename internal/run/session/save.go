package session

// Save does not trust its own bookkeeping. It makes the run again from the files and the edits, and so learns which
// of the scenario's claims still hold, and whether anything else has steered the tree.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
)

var errSteered = errors.New("a Groot2 client has forced a result in this run, which no scenario can repeat; restart, and choose the results of mocks in the page")

// A rerun is a run that was made again, and what was found on the way.
type rerun struct {
	*run
	ticks        int64
	stops        []scenario.Change // where the root rested for its cleanups, which it would not in a run of so many ticks
	faults       []int             // their ticks
	brokenChecks map[int]bool      // by number, from 1
	brokenTicks  map[int64]bool    // whose expectations do not hold
	brokenEnd    bool
}

func repeat(w *world, shown *run) (*rerun, error) {
	r, err := newRun(w, shown.edits)
	if err != nil {
		return nil, err
	}
	again := &rerun{run: r, brokenChecks: map[int]bool{}, brokenTicks: map[int64]bool{}}
	for r.next() < shown.next() {
		again.advance()
	}
	if r.digest != shown.digest {
		return nil, errSteered
	}
	if len(r.waiting()) > 0 || again.ticks == 0 {
		again.advance()
	}
	for _, m := range r.Finish() {
		again.brokenChecks[m.Check] = true
		again.brokenEnd = again.brokenEnd || m.Check == 0 && m.Field != sim.Reached
	}
	return again, nil
}

func (r *rerun) advance() {
	if r.OnlyCleansUp() && !r.Last().CleanupsOnly {
		r.stops = append(r.stops, scenario.Change{When: scenario.Moment{Tick: r.next()}, Stop: true})
	}
	tick, mismatches, _ := r.step() // the tick has its faults, also those that were expected
	if r.ticks++; len(tick.Faults) > 0 {
		r.faults = append(r.faults, tick.Number)
	}
	for _, m := range mismatches {
		if r.brokenChecks[m.Check] = true; m.Check == 0 {
			r.brokenTicks[r.ticks] = true
		}
	}
}

func save(to io.Writer, w *world, shown *run) error {
	r, err := repeat(w, shown)
	if err != nil {
		return err
	}
	saved, rest := w.base, scenario.Scenario{}
	saved.Ticks, saved.Checks = int(r.ticks), nil
	saved.At, rest.At = r.changes()
	saved.Expect, rest.Expect = r.expectations()
	for i, c := range w.base.Checks {
		if r.brokenChecks[i+1] || w.refuses(saved, c) {
			rest.Checks = append(rest.Checks, c)
		} else {
			saved.Checks = append(saved.Checks, c)
		}
	}
	if saved.Description != "" && len(r.made) > 0 {
		saved.Description = "Edited in the viewer, from a scenario that said: " + saved.Description
	}

	var text, comment bytes.Buffer
	if err := errors.Join(saved.Write(&text), rest.Write(&comment)); err != nil {
		return err
	}
	if len(rest.At)+len(rest.Expect)+len(rest.Checks) > 0 {
		text.WriteString("\n# These come after the last tick, or do not hold in this run:\n")
		writeComment(&text, comment.String())
	}
	for _, e := range r.edits {
		if int64(e.Tick) > r.ticks || isVoid(e) {
			what := fmt.Sprintf("%s: %s", scenario.Spell(e.Key), scenario.Spell(e.Value))
			if e.Key == "" {
				what = fmt.Sprintf("%s: %s", scenario.Spell(e.Node.Name), cmp.Or(e.Result, "as the scenario says"))
			}
			writeComment(&text, fmt.Sprintf("This run has not made the edit for tick %d, %s", e.Tick, what))
		}
	}
	if _, err := scenario.Parse("scenario.yaml", text.Bytes()); err != nil {
		return fmt.Errorf("a scenario cannot hold this run: %w", err)
	}
	_, err = to.Write(text.Bytes())
	return err
}

func writeComment(to *bytes.Buffer, text string) {
	isBreak := func(c rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", c) } // YAML's
	for line := range strings.FieldsFuncSeq(text, isBreak) {
		fmt.Fprintf(to, "# %s\n", line)
	}
}

// refuses reports whether a check cannot stand in a scenario, as when it names an entry that only a later change sets.
func (w *world) refuses(sc scenario.Scenario, c scenario.Check) bool {
	if !slices.ContainsFunc(c.Events, func(e scenario.Event) bool { return e.Kind == scenario.HasEntries }) {
		return false
	}
	sc.Checks = []scenario.Check{c}
	_, err := w.simulate(&sc)
	return err != nil
}

// changes returns those that the run made, with the edits in them, and those that it did not reach.
func (r *rerun) changes() (made, later []scenario.Change) {
	last := map[int64]int{} // by tick, the change that is due just then and is made last
	for _, c := range r.base.At {
		if r.TickOf(c.When) > r.ticks {
			later = append(later, c)
			continue
		}
		if c.When.Time%r.Period() == 0 {
			last[r.TickOf(c.When)] = len(made)
		}
		made = append(made, c)
	}
	for _, edit := range slices.Concat(r.made, r.stops) {
		if i, taken := last[int64(edit.When.Tick)]; taken {
			made[i].Leaves, made[i].Triggers = r.outranked(made[i].Leaves, edit.Leaves), r.outranked(made[i].Triggers, edit.Triggers)
			made[i] = made[i].Then(edit)
		} else {
			last[int64(edit.When.Tick)], made = len(made), append(made, edit)
		}
	}
	slices.SortStableFunc(made, func(a, b scenario.Change) int { return cmp.Compare(r.TickOf(a.When), r.TickOf(b.When)) })
	return made, later
}

// outranked leaves out the keys that match an edited node alone, since one of those may match it more closely than the edit's.
func (r *rerun) outranked(own, edited []scenario.Leaf) []scenario.Leaf {
	return slices.DeleteFunc(slices.Clone(own), func(leaf scenario.Leaf) bool {
		return slices.ContainsFunc(edited, func(e scenario.Leaf) bool { return slices.Equal(r.Find(e.Key.Text), r.Find(leaf.Key.Text)) })
	})
}

// expectations returns those that hold, with one for each fault, and those that do not.
func (r *rerun) expectations() (held, broken []scenario.Expectation) {
	byTick := map[int]int{}
	for _, e := range r.base.Expect {
		if tick := r.TickOf(e.When); e.When.End && r.brokenEnd || !e.When.End && (tick > r.ticks || r.brokenTicks[tick]) {
			broken = append(broken, e)
			continue
		}
		byTick[e.When.Tick] = len(held)
		held = append(held, e)
	}
	for _, tick := range r.faults {
		if i, taken := byTick[tick]; taken {
			held[i].Fault = true
		} else {
			held = append(held, scenario.Expectation{When: scenario.Moment{Tick: tick}, Fault: true})
		}
	}
	return held, broken
}
