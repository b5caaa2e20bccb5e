// Package incident turns a part of any recording into a run on a fixed period, and that into a scenario.
//
// A recording may begin mid-run, its ticks jitter, and a log lacks entries and quiet ticks. So it is not converted, but followed:
//
//  1. Read cuts out the range and the history before it.
//  2. A timeline lists what the world did: the leaves' results, the program's writes and halts.
//  3. A run has the engine tick the recorded tree, and answers it from the timeline, until the two disagree.
//  4. The search tries plans for what the recording leaves open: the period, a lead-in, the entries of a log.
//  5. The calls of the best run are written as a scenario, which is run once more and compared with it.
package incident

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A subject is the recorded tree, ready to run under one target and at one pace.
type subject struct {
	*Excerpt
	*recorded.Tree
	project *project.Project
	base    scenario.Scenario // what any scenario for it says
	sim     *sim.Simulation
	pace    pace
	current *run
	spent   int // ticks, in all runs
	longest int // likewise, in one

	pollers      []int           // by UID
	asyncOutputs map[string]bool // the entries that only Async nodes seem to write
	inputs       []input
	isSetAtFirst map[string]bool // the entries that a new instance has
	hasTimers    bool
	drawsTimes   bool
	backsOff     bool
	countsWrites bool // some node can tell that an entry was written with the value that it had
}

// newSubject builds the tree again from the header. Today's project has the models and stand-ins.
func newSubject(e *Excerpt, today *project.Project, target spec.Target, p pace) (*subject, error) {
	types := today.Catalog
	if types.Target() != target {
		types = stock.For(target).WithModels(today.Models)
	}
	h, first := e.Header, record.Tick{}
	if h.Target = target.String(); e.isNew {
		first = e.history[0]
	}
	tree, err := recorded.NewTree(h, first, &project.Project{Trees: today.Trees, Catalog: types})
	if err != nil {
		return nil, err
	}
	s := &subject{Excerpt: e, Tree: tree, pace: p, isSetAtFirst: map[string]bool{}}
	s.project = &project.Project{Trees: tree.Trees, Catalog: types, Enums: today.Enums, StandIns: today.StandIns}
	s.base = scenario.Scenario{Target: target, Period: p.period, Enums: map[string]int{}, StandIns: s.standIns()}
	for name, n := range h.Enums {
		s.base.Enums[name] = int(n)
	}
	s.sim, err = sim.New(s.project, &s.base, sim.Options{
		Main:     recorded.MainID,
		Ticks:    1, // any number: as in the scenario that is written, a finished root starts again
		Behavior: func(c sim.Call) bt.Status { return s.current.answer(c) },
		Halted:   func(c sim.Call) { s.current.halted(c) },
		Decide:   func(t sim.Turn) bt.Status { return s.current.decide(t) },
	})
	if err != nil {
		return nil, err
	}
	for name, held := range inside.NamedEntries(s.sim.Instance()) {
		s.isSetAtFirst[name] = held.Value.Any() != nil
	}
	s.pollers, s.inputs = make([]int, len(s.Nodes)), s.findInputs()
	for _, n := range s.sim.Header().Nodes {
		holds := n.Rules().Keeps.Holds
		s.hasTimers = s.hasTimers || holds.HasDeadline() || holds == spec.Baseline
		s.drawsTimes, s.backsOff = s.drawsTimes || n.Rules().Draws == spec.DrawsTime, s.backsOff || n.Rules().Flow == spec.Pausing
		s.countsWrites = s.countsWrites || holds == spec.WriteCount
		s.pollers[n.UID] = s.poller(n.UID)
	}
	s.asyncOutputs = s.findAsyncOutputs()
	return s, nil
}

// standIns returns those that ran, and a likely one for each control that is still unknown.
func (s *subject) standIns() (all []scenario.StandIn) {
	as := map[string]string{}
	for _, proposed := range sim.ProposeStandIns(s.project, s.Trees[recorded.MainID]) {
		as[proposed.Type.Text] = proposed.As.Text
	}
	for _, n := range s.Nodes {
		if n.StandIn != "" {
			as[n.Type] = n.StandIn
		}
	}
	for _, id := range slices.Sorted(maps.Keys(as)) {
		all = append(all, scenario.StandIn{Type: text(id), As: text(as[id])})
	}
	return all
}

// bestRun tries the paces in turn.
func bestRun(e *Excerpt, today *project.Project, target spec.Target) (best *run, err error) {
	usual := sim.PeriodOf(target)
	if e.Header.Sparse { // only Nav2 writes such a log
		usual = sim.PeriodOf(spec.Humble)
	}
	for _, p := range e.paces(usual) {
		if best != nil && best.follows() && (best.slips == 0 || !p.dividesGaps) {
			continue
		}
		s, err := newSubject(e, today, target, p)
		if err != nil {
			return nil, err
		}
		if r := s.search(); r.isBetterThan(best) {
			best = r
		}
	}
	return best, nil
}

// An Incident is an excerpt as the recorded tree repeats it on a fixed period.
type Incident struct {
	// Departure says where the tree does not do what the recording has, and is "" if it does all of it.
	// The run then ends just before that.
	Departure string

	run        *run
	otherHints []string
}

// Follow runs the recorded tree through an excerpt, under a trace's own target, or for a log under the project's.
func Follow(e *Excerpt, today *project.Project) (*Incident, error) {
	target := today.Catalog.Target()
	if e.IsLog {
		e.Header.Nodes = withAutoRemap(e.Header.Nodes, today.Trees)
	} else if own, err := spec.ParseTarget(e.Header.Target); err == nil {
		target = own
	}
	best, err := bestRun(e, today, target)
	if err != nil {
		return nil, fmt.Errorf("the recorded tree cannot be run: %w", err)
	}
	in := &Incident{run: best.follow(best.withoutNeedlessGuesses().plan, true)}
	r := in.run
	if !r.follows() {
		in.Departure = r.describeDeparture()
		r.dropLastTick()
	}
	const fewTicks = 5000
	if e.IsLog && (!r.follows() || r.slips > 0 && r.now < fewTicks) {
		in.tryOtherTargets(today)
	}
	if r.begins == 0 || r.begins > len(r.played) {
		return nil, &DepartureError{in.Departure}
	}
	return in, nil
}

// withAutoRemap takes from today's calls the flag that a log leaves out.
func withAutoRemap(nodes []record.Node, today def.Trees) []record.Node {
	flags := map[[2]string]string{}
	for _, id := range slices.Sorted(maps.Keys(today)) {
		today[id].Root.Walk(func(n *def.Node) {
			if flag := n.Attr(def.AutoRemap); flag != nil {
				flags[[2]string{n.Callee, n.DisplayName()}] = flag.Text
			}
		})
	}
	nodes = slices.Clone(nodes)
	for i, n := range nodes {
		if flag, found := flags[[2]string{n.Subtree, n.Name}]; found {
			nodes[i].Attrs = map[string]string{def.AutoRemap: flag}
			maps.Copy(nodes[i].Attrs, n.Attrs)
		}
	}
	return nodes
}

// A DepartureError says that the tree does not do even the first tick of the range as the recording has it.
type DepartureError struct{ text string }

func (e *DepartureError) Error() string { return e.text }

func (in *Incident) tryOtherTargets(today *project.Project) {
	r := in.run
	var fitting []string
	for _, name := range spec.TargetNames() {
		if target, _ := spec.ParseTarget(name); target != r.base.Target && !slices.Contains(fitting, target.String()) {
			if other, err := bestRun(r.Excerpt, today, target); err == nil && other.follows() && (!r.follows() || other.slips == 0) {
				fitting = append(fitting, target.String())
			}
		}
	}
	switch targets := plural.List(fitting); {
	case r.follows() && len(fitting) > 0:
		in.otherHints = append(in.otherHints, fmt.Sprintf("The log follows the tree tick for tick under %s, and here only in its order. See whether --target is right.", targets))
	case r.follows():
	case len(fitting) > 0:
		in.Departure += fmt.Sprintf(" It does follow under %s; choose with --target.", targets)
	default:
		in.Departure += " No other target fits either. The log may have lost events, or hang on entries or on nodes of your own."
	}
}

func (r *run) describeDeparture() string {
	under := "under " + r.base.Target.String()
	if r.base.Target == spec.NoTarget {
		under = "with no target"
	}
	if r.next < 0 {
		return fmt.Sprintf("No way was found %s to bring the tree into the state that it had at %s.", under, r.When(r.ticks[0]))
	}
	has, at := "nothing new happens", max(r.reached, 0)
	if r.next < len(r.events) {
		if e := r.events[r.next]; r.slotOf(r.next) <= r.slot+1 || r.IsLog {
			has, at = r.describe(e), e.tick
		}
	}
	return fmt.Sprintf("The recording does not follow the tree %s. In %s %s, where the tree %s.", under, r.When(r.ticks[at]), has, strings.TrimSpace(r.departure))
}

func (r *run) describe(e event) string {
	switch label := r.Nodes[e.uid].Label(); {
	case e.uid == 0 && e.kind == record.Halt:
		return "the program halts the tree"
	case e.uid == 0:
		return "the root ends with " + e.status.String()
	case e.kind == record.Halt:
		return label + " is halted"
	case e.kind == record.Start && e.status == spec.Running:
		return label + " starts"
	default:
		return label + " returns " + e.status.String()
	}
}

// dropLastTick takes back the tick in which the tree departed, and those in which it waited in vain.
func (r *run) dropLastTick() {
	kept := max(len(r.played)-1-r.late, 0)
	r.played, r.origins = r.played[:kept], r.origins[:kept]
	r.changes = slices.DeleteFunc(r.changes, func(c scenario.Change) bool { return c.When.Tick > kept })
	for uid, calls := range r.calls {
		r.calls[uid] = slices.DeleteFunc(calls, func(c call) bool { return c.tick > kept })
	}
}

// Trace returns the run as a whole trace, which begins with a new tree and lacks no tick.
func (in *Incident) Trace() record.Source {
	h, ticks := in.run.Header, in.run.played
	h.Nodes = slices.Clone(h.Nodes)
	for i, n := range in.run.sim.Header().Nodes {
		h.Nodes[i].StandIn, h.Nodes[i].Spec, h.Nodes[i].Category = n.StandIn, n.Spec, cmp.Or(h.Nodes[i].Category, n.Category)
	}
	if h.Target = in.run.base.Target.String(); in.run.isCut {
		ticks = ticks[:max(len(ticks)-1, 1)]
	}
	return &playedTicks{h, ticks}
}

// Origin returns the recorded tick that one of the Trace stands for, and names the moment. That is "" in a made-up lead-in.
func (in *Incident) Origin(tick int) (number int, when string) {
	r := in.run
	origin := r.origins[tick-1]
	if origin < 0 {
		return r.ticks[0].Number, ""
	}
	t := r.ticks[origin]
	isLate := slices.ContainsFunc(r.played[tick-1].Events, func(e record.Event) bool { // a timer has put off what t has
		ends := e.Kind == record.Halt || e.Kind == record.Running && e.Status.IsFinished()
		return ends && slices.ContainsFunc(t.Events, func(was record.Event) bool { return isSameStep(e, was) })
	})
	if gap := tick - 1 - slices.Index(r.origins, origin); gap > 0 && !isLate {
		return t.Number, fmt.Sprintf("%v after %s", r.duration(gap), r.When(t))
	}
	return t.Number, r.When(t)
}

// IsLog reports whether the recording has only changes of status.
func (in *Incident) IsLog() bool { return in.run.IsLog }

// Stopped says why the excerpt ends before the recording's range does, or returns "".
func (in *Incident) Stopped() string { return in.run.stopped }

// InheritsUntil returns the last tick of the Trace that is given entries which were written before the recording began,
// by the program or by a node. It is 0 if there are none.
func (in *Incident) InheritsUntil() int {
	if len(in.run.timeline.entries) == 0 {
		return 0
	}
	return 1 + slices.IndexFunc(in.run.origins, func(origin int) bool { return origin >= 0 })
}

// Covered returns how many recorded ticks the first ticks of the Trace stand for.
func (in *Incident) Covered(ticks int) int { return in.run.origins[ticks-1] + 1 }

type playedTicks struct {
	header record.Header
	ticks  []record.Tick
}

func (p *playedTicks) Header() record.Header { return p.header }
func (p *playedTicks) Notes() []string       { return nil }

func (p *playedTicks) Next() (t record.Tick, err error) {
	if len(p.ticks) == 0 {
		return t, io.EOF
	}
	t, p.ticks = p.ticks[0], p.ticks[1:]
	return t, nil
}
