package incident

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An event is a recorded call or halt of a mock, the end of a run, or a halt by the program.
type event struct {
	uid     int // 0 for the last two
	tick    int // its place in the timeline's ticks
	kind    string
	status  spec.Status
	outputs []scenario.Entry

	isRepeat bool // it says again what the leaf said last, so a run with more or fewer ticks may have more or fewer
	waits    bool // its time is the world's choice, and not the tree's
	stops    bool // of a halt by the program: ticks for cleanups alone follow
	mayGoOn  bool // a log that began mid-run does not say whether it is a start
}

type nodeTick struct{ uid, tick int }

// A timeline is what the world did to the tree, from some tick of an Excerpt on.
type timeline struct {
	ticks     []record.Tick
	first     int            // of the range, in ticks
	entries   map[string]any // before ticks[0]
	events    []event
	given     map[int][]scenario.Entry // by tick
	triggered map[nodeTick]bool
	decisions map[nodeTick][]scenario.Result
	draws     map[int][]draw       // by UID
	began     map[int]record.Event // by UID, each node's first event
}

// asksAgain reports whether a node may tick a finished child on each of its own ticks.
func asksAgain(n *record.Node) bool {
	rules := n.Rules()
	return rules.Flow == spec.Reactive || rules.Flow == spec.Ranked || rules.Flow == spec.Unknown || rules.LeavesFinished().Has(spec.Succeeds)
}

// poller returns the outermost ancestor that may ask a leaf on every tick, or 0.
func (s *subject) poller(uid int) (outermost int) {
	for at := s.Nodes[uid].Parent; at != 0; at = s.Nodes[at].Parent {
		if asksAgain(s.Nodes[at]) {
			outermost = at
		}
	}
	return outermost
}

func (s *subject) newTimeline(start int) *timeline {
	l := &timeline{
		ticks: s.history[start:], first: s.first - start, entries: s.entriesBefore(start), given: map[int][]scenario.Entry{},
		triggered: map[nodeTick]bool{}, decisions: map[nodeTick][]scenario.Result{}, began: map[int]record.Event{}, draws: map[int][]draw{},
	}
	x := extractor{subject: s, l: l, last: map[int]map[int]record.Event{}, steps: map[int][]record.Event{}, childless: map[int]nodeTick{}}
	for i, t := range l.ticks {
		x.add(i, s.withAsyncOutputs(t))
	}
	return l
}

type extractor struct {
	*subject
	l         *timeline
	last      map[int]map[int]record.Event // by poller, for as long as it is RUNNING: each leaf's latest event
	steps     map[int][]record.Event       // by parent, its children's events in this call
	childless map[int]nodeTick             // by gate, its last call, if that ticked no child
	tick      int
	given     map[string]any
}

func (x *extractor) add(i int, t record.Tick) {
	x.tick, x.given = i, maps.Clone(t.Set)
	maps.DeleteFunc(x.given, func(name string, _ any) bool { return x.Scripted[recorded.LocalKey(name)] })
	for _, e := range t.Events {
		for name := range e.Wrote {
			delete(x.given, name)
		}
	}
	if x.given == nil && len(t.Set)+len(t.Given) > 0 {
		x.given = map[string]any{}
	}
	maps.Copy(x.given, t.Given)
	for _, d := range t.Draws {
		x.l.draws[d.UID] = append(x.l.draws[d.UID], draw{i, d.Outcome})
	}
	if stops := t.CleanupsOnly && (i == 0 || !x.l.ticks[i-1].CleanupsOnly); t.Before > 0 || stops {
		x.l.events = append(x.l.events, event{tick: i, kind: record.Halt, waits: true, stops: t.CleanupsOnly})
	}
	for _, e := range t.Events {
		x.addEvent(e)
	}
	if endsRun(t) {
		x.l.events = append(x.l.events, event{tick: i, kind: record.Running, status: t.Status})
	}
	if len(x.given) > 0 {
		x.l.given[i] = entryList(x.given)
	}
}

func (x *extractor) addEvent(e record.Event) {
	n, steps := x.Nodes[e.UID], x.steps[e.UID]
	_, wasSeen := x.l.began[e.UID]
	if !wasSeen {
		x.l.began[e.UID] = e
	}
	x.steps[e.UID], x.steps[n.Parent] = steps[:0], append(x.steps[n.Parent], e)
	if x.steps[0] = nil; e.Status != spec.Running {
		delete(x.last, e.UID)
	}
	switch {
	case e.Kind == record.Guard:
	case x.sim.IsMock(e.UID):
		x.addLeaf(e, wasSeen)
	case e.Kind == record.Halt:
	case x.sim.IsUnknownParent(e.UID):
		at := nodeTick{e.UID, x.tick}
		x.l.decisions[at] = append(x.l.decisions[at], x.decision(e, steps))
	case n.Rules().HasTrigger():
		x.addTrigger(e, steps)
	}
}

func (x *extractor) addLeaf(e record.Event, wasSeen bool) {
	next := event{uid: e.UID, tick: x.tick, kind: e.Kind, status: e.Status, outputs: x.outputs(e)}
	next.mayGoOn = x.IsLog && !x.isNew && !wasSeen && e.Status.IsFinished()
	poller := x.pollers[e.UID]
	last, isAgain := x.last[poller][e.UID]
	switch isAgain = isAgain && poller != 0 && last.Status != spec.Running && last.Kind != record.Halt; {
	case e.Kind == record.Running && e.Status == spec.Running && len(next.outputs) == 0:
		return
	case e.Kind == record.Running:
		next.isRepeat, next.waits = e.Status == spec.Running, true
	case e.Kind == record.Start && isAgain:
		next.isRepeat, next.waits = last.Status == e.Status, last.Kind == record.Start
	}
	if x.last[poller] == nil {
		x.last[poller] = map[int]record.Event{}
	}
	x.last[poller][e.UID], x.l.events = e, append(x.l.events, next)
}

// outputs returns what a node wrote through its ports. What it wrote otherwise is set before the tick.
func (x *extractor) outputs(e record.Event) (outputs []scenario.Entry) {
	for _, written := range entryList(e.Wrote) {
		ports := x.WriteBy(e.UID, written.Key.Text, written.Value).Ports
		if i := slices.IndexFunc(ports, func(port string) bool { return x.Nodes[e.UID].Attrs[port] != "" }); i >= 0 {
			outputs = append(outputs, entry(ports[i], written.Value))
		} else if x.given != nil {
			x.given[written.Key.Text] = written.Value
		}
	}
	return outputs
}

func (x *extractor) addTrigger(gate record.Event, steps []record.Event) {
	rules, ticked := x.Nodes[gate.UID].Rules(), -1
	for _, step := range steps {
		goesOnAnyway := step.Kind == record.Running && rules.Flow == spec.Gate && !rules.Withholds.MidRun
		if step.Kind != record.Halt && !goesOnAnyway {
			ticked = slices.Index(x.Children[gate.UID], step.UID)
		}
	}
	now := nodeTick{gate.UID, x.tick}
	if rules.Flow != spec.Modes {
		x.l.triggered[now] = x.l.triggered[now] || ticked >= 0
		return
	}
	// The trigger of Modes is false in the first mode, and in the last, which leads back to it and may have no child.
	if before, found := x.childless[gate.UID]; found && ticked == 0 && gate.Kind == record.Running {
		x.l.triggered[before] = false
	}
	x.l.triggered[now] = ticked != 0 && ticked != rules.Children.Most-1
	if delete(x.childless, gate.UID); ticked < 0 {
		x.childless[gate.UID] = now
	}
}

// decision leaves the status out where it is the child's, so that it follows an edit below.
func (x *extractor) decision(e record.Event, steps []record.Event) scenario.Result {
	d, passed := scenario.Result{Status: e.Status}, spec.Idle
	for _, step := range steps {
		verb := scenario.Halt
		if step.Kind != record.Halt {
			verb, passed = scenario.Tick, step.Status
		}
		d.Steps = append(d.Steps, scenario.Step{Verb: verb, Child: slices.Index(x.Children[e.UID], step.UID)})
	}
	if outputs := x.outputs(e); len(outputs) > 0 {
		d.Steps = slices.Insert(d.Steps, 0, scenario.Step{Verb: scenario.Write, Outputs: outputs})
	}
	if passed == e.Status {
		d.Status = spec.Idle
	}
	return d
}

func text(s string) scenario.Text { return scenario.Text{Text: s} }

func entry(key string, v any) scenario.Entry { return scenario.Entry{Key: text(key), Value: v} }

func entryList(values map[string]any) (list []scenario.Entry) {
	if len(values) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		list = append(list, entry(key, values[key]))
	}
	return list
}
