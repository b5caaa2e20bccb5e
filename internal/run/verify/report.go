package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/plural"
)

// Headline gives the verdict in one sentence.
func (r *Result) Headline() string {
	covered := fmt.Sprintf("all %s", plural.Count(r.States, "state"))
	if r.States == 1 {
		covered = "the only state"
	}
	if r.Stopped == "" && r.Verdict == Unknown {
		covered = "the search could not try all that may be written"
	} else if r.Stopped != "" {
		covered = fmt.Sprintf("%s, after %s and all runs of %s", r.Stopped, plural.Count(r.States, "state"), plural.Count(r.Depth, "tick"))
	}
	p, least, shortest := r.Property, " at the least", " and none shorter"
	if len(r.Gaps) > 0 {
		least, shortest = "", ""
	}
	switch {
	case r.Verdict == Unknown && p == nil:
		return fmt.Sprintf("Unknown: %s.", covered)
	case r.LeftOwing:
		return fmt.Sprintf("Unknown: %v. No run breaks it, but the assumptions cut one off before its then has come.", p)
	case r.Verdict == Unknown:
		return fmt.Sprintf("Unknown: %v. No answer yet; %s.", p, covered)
	case p == nil && r.Verdict == Holds && r.Loops:
		return fmt.Sprintf("Holds: every node can be ticked, no run faults, and the root can always finish or come to its endless loop (%s).", covered)
	case p == nil && r.Verdict == Holds:
		return fmt.Sprintf("Holds: every node can be ticked, no run faults, and the root can always finish (%s).", covered)
	case p == nil:
		return fmt.Sprintf("Violated: %s (%s).", plural.Count(len(r.Dead)+len(r.Faults)+min(r.StuckCount, 1), "finding"), covered)
	case r.Verdict == Faults:
		return fmt.Sprintf("Not proved: %v. Some runs end in a fault, and no other decides it (%s).", p, covered)
	case r.Verdict == Holds && r.Run != nil:
		return fmt.Sprintf("Holds: %v, in %s%s.", p, plural.Count(r.Run.Scenario.Ticks, "tick"), least)
	case r.Verdict == Holds:
		return fmt.Sprintf("Holds: %v (%s).", p, covered)
	case r.Stuck != nil && r.Stuck.Scenario.Ticks > 0:
		if len(r.Faults) > 0 { // a shorter run may leave nothing but a way to a fault
			shortest = ""
		}
		return fmt.Sprintf("Violated: %v, by a run of %s%s.", p, plural.Count(r.Stuck.Scenario.Ticks, "tick"), shortest)
	case p.Kind == scenario.Reachable, r.Stuck != nil:
		return fmt.Sprintf("Violated: %v. No run reaches it (%s).", p, covered)
	}
	return fmt.Sprintf("Violated: %v, by a run of %s%s.", p, plural.Count(r.Run.Scenario.Ticks, "tick"), shortest)
}

// A Finding is something to tell the user, with the run that shows it, if one does.
type Finding struct {
	Kind string // run, fault, stuck, dead, gap or cut_off
	UID  int    // of the node that it is about, or 0
	Text string
	Run  *Run
}

// Findings lists what the search found, the most telling first. The first may have no text but the headline.
func (r *Result) Findings() (all []Finding) {
	if r.Run != nil {
		all = append(all, Finding{Kind: "run", Run: r.Run})
	}
	if r.Property != nil && r.Stuck != nil && r.Stuck.Scenario.Ticks > 0 {
		all = append(all, Finding{Kind: "stuck", Text: fmt.Sprintf("After this run, %s can never be true again.", r.Property.Test.Text), Run: r.Stuck})
	}
	for _, f := range r.Faults {
		all = append(all, Finding{"fault", f.UID, fmt.Sprintf("%v (a fault, reached in %s)", f.Err, plural.Count(f.Run.Scenario.Ticks, "tick")), f.Run})
	}
	switch {
	case r.Stuck == nil, r.Property != nil:
	case r.Stuck.Scenario.Ticks == 0:
		all = append(all, Finding{Kind: "stuck", UID: 1, Text: r.place(1) + " can never finish"})
	default:
		all = append(all, Finding{"stuck", 1, fmt.Sprintf("%s can never finish from %s; the nearest is %s away",
			r.place(1), plural.Count(r.StuckCount, "state"), plural.Count(r.Stuck.Scenario.Ticks, "tick")), r.Stuck})
	}
	dead := " can never be ticked"
	if len(r.Faults) > 0 {
		dead += ", perhaps because a fault comes first; a scenario's blackboard and values can set entries"
	}
	for _, uid := range r.Dead {
		all = append(all, Finding{Kind: "dead", UID: uid, Text: r.place(uid) + dead})
	}
	if r.Verdict == Unknown || r.Verdict == Faults {
		for _, gap := range r.Gaps {
			all = append(all, Finding{Kind: "gap", Text: gap})
		}
	}
	if r.CutOff != nil {
		all = append(all, Finding{Kind: "cut_off", Text: "After this run, every tick breaks an assumption.", Run: r.CutOff})
	}
	return all
}

func (r *Result) place(uid int) string {
	n := r.Nodes[uid-1]
	return fmt.Sprintf("%s:%d: %s", n.File, n.Line, n.Path)
}

// Replay runs the scenario as bt run would. A fault ends it, and is in the last tick.
func (run *Run) Replay() (record.Header, []record.Tick, error) {
	s, err := sim.New(run.project, run.Scenario, sim.Options{Types: run.types})
	if err != nil {
		return record.Header{}, nil, err
	}
	var ticks []record.Tick
	for err == nil && !s.Done() {
		var tick record.Tick
		tick, _, err = s.Step()
		ticks = append(ticks, tick)
	}
	return s.Header(), ticks, nil
}

// FactLines tells the facts that the property or an assumption names, which a timeline shows only where they were read.
func (run *Run) FactLines() (lines []string) {
	if len(run.Facts) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(run.Facts[0])) {
		var spans []string
		for from := 0; from < len(run.Facts); {
			to := from + 1
			for to < len(run.Facts) && run.Facts[to][key] == run.Facts[from][key] {
				to++
			}
			span := fmt.Sprintf("ticks %d-%d", from+1, to)
			if to == from+1 {
				span = fmt.Sprint("tick ", to)
			}
			spans, from = append(spans, fmt.Sprint(run.Facts[from][key], " at ", span)), to
		}
		lines = append(lines, fmt.Sprintf("holds(%s) is %s", key, strings.Join(spans, ", ")))
	}
	return lines
}
