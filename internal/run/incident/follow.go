package incident

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A plan has all that the recording leaves open. The same plan gives the same run.
type plan struct {
	*timeline
	slots   []int
	leadIn  *leadIn                  // nil if the timeline begins with a run
	hurried map[int]int              // by event, the tick of the run from which it no longer waits
	guesses map[int][]scenario.Entry // by tick of the run, for the entries that a log lacks
	patient bool                     // it waits as long as any timer may take
}

// A call is what a mock, a gate's trigger or an unknown decorator answered.
type call struct {
	tick, elapsed int // in ticks; the latter since its start
	scenario.Result
}

// A run is the engine following a plan. It answers each mock with the timeline's next event, so the order of the events is
// the recording's. Their times may slip, where a timer or a yield takes a tick more or less than it did.
type run struct {
	*subject
	plan
	now     int // the tick of the run
	slot    int // how far it is in the recording
	reached int // the last recorded tick at or before slot
	sent    int // the ticks whose given entries have been set
	repeat  int // the first event that may be a repeat still to come
	next    int // the first event that must still come
	taken   map[int]bool
	dealt   map[int]int // by UID, how many of its draws are used up
	leaves  []leafState
	held    *inside.EntryIndex
	leading *leader // during the lead-in
	settled int     // the tick of that in which the right nodes came to be RUNNING

	late, firstLate int // ticks that the next event is overdue, and that the first such event was
	slips           int // ticks and repeats that it has more or fewer of than the recording
	departure       string
	isCut           bool // the log ended within the last tick

	calls   map[int][]call
	changes []scenario.Change
	begins  int // the tick of the run at which the range does
	keeps   bool
	played  []record.Tick
	origins []int // for each of those, its recorded tick, or -1 in a made-up lead-in
}

type leafState struct {
	scenario.Result     // its latest
	started, asked  int // ticks of the run
	isRecorded      bool
}

// follow runs a plan until the timeline ends or the tree departs from it.
func (s *subject) follow(p plan, keeps bool) *run {
	r := &run{subject: s, plan: p, slot: -1, reached: -1, keeps: keeps, taken: map[int]bool{}, dealt: map[int]int{}, calls: map[int][]call{}, leaves: make([]leafState, len(s.Nodes))}
	s.current = r
	s.sim.Restart(0)
	inside.SetTriggers(s.sim.Instance(), r.trigger)
	inside.SetDealer(s.sim.Instance(), r.deal)
	r.held = inside.NewEntryIndex(s.sim.Instance())
	if p.leadIn != nil && !r.lead() {
		r.next, r.departure = -1, "cannot be brought into the state in which the recording begins"
		return r
	}
	r.restoreEntries()
	r.advance()
	for r.departure == "" && (r.next < len(r.events) || r.slot < r.slots[len(r.slots)-1]) {
		r.step()
	}
	if !p.patient {
		s.longest = max(s.longest, min(r.now, r.slot))
	}
	return r
}

func (r *run) restoreEntries() {
	entries := entryList(r.timeline.entries)
	if !r.IsLog && r.leadIn != nil {
		for name, e := range inside.NamedEntries(r.sim.Instance()) {
			if _, isSet := r.timeline.entries[name]; !isSet && e.Value.Any() != nil {
				entries = append(entries, entry(name, nil))
			}
		}
	}
	r.change(scenario.Change{Set: slices.DeleteFunc(entries, r.holds)})
}

func (r *run) holds(e scenario.Entry) bool {
	return reflect.DeepEqual(record.Plain(r.held.Get(e.Key.Text)), record.Plain(e.Value))
}

// change is made before the coming tick.
func (r *run) change(c scenario.Change) {
	if len(c.Set) == 0 && !c.Halt && !c.Stop {
		return
	}
	c.When.Tick = r.sim.Last().Number + 1
	r.changes = append(r.changes, c)
	if err := r.sim.Change(c); err != nil {
		r.departf("faults (%v)", err)
	}
}

func (r *run) step() {
	r.now++
	if r.next < len(r.events) && r.slot >= r.slotOf(r.next) {
		r.late, r.slips = r.late+1, r.slips+1
	} else {
		r.moveTo(r.slot + 1)
	}
	for ; r.repeat < len(r.events) && r.slotOf(r.repeat) < r.slot && r.repeat < r.next; r.repeat++ {
		r.passOver(r.repeat)
	}
	set := slices.Clone(r.guesses[r.now])
	for ; r.sent <= r.reached; r.sent++ {
		for _, e := range r.given[r.sent] {
			if _, isWritten := r.ticks[r.sent].Given[e.Key.Text]; !r.holds(e) || isWritten && r.countsWrites {
				set = append(set, e)
			}
		}
	}
	halts := r.next < len(r.events) && r.events[r.next].uid == 0 && r.events[r.next].kind == record.Halt && r.isDue(r.next, 0)
	stops := halts && r.take(r.next).stops
	r.change(scenario.Change{Set: set, Halt: halts && !stops, Stop: stops})
	t := r.tick()
	switch ends := endsRun(t); {
	case ends && r.next < len(r.events) && r.events[r.next].uid == 0 && r.events[r.next].status == t.Status:
		r.take(r.next)
	case ends:
		r.departf("ends with %v", t.Status)
	case r.late > r.patience():
		r.departf("stays as it is")
	}
	if r.begins == 0 && r.reached >= r.timeline.first {
		r.begins = r.now
	}
	if r.keeps {
		r.origins[len(r.origins)-1] = r.reached
	}
}

func (r *run) tick() record.Tick {
	t, _, err := r.sim.Step()
	if r.spent++; err != nil {
		r.departf("faults (%v)", err)
	}
	if r.keeps {
		r.played, r.origins = appendTick(r.played, t), append(r.origins, -1)
	}
	return t
}

// longestTimer is how many ticks a search waits for one.
const longestTimer = 60_000

// patience is how many ticks an event may be overdue: one for each yield, and some for a timer that was fed by a faster clock.
func (r *run) patience() int {
	if r.patient {
		return longestTimer
	}
	return len(r.Nodes) + min(r.slot/20, 100)
}

func (r *run) slotOf(event int) int { return r.slots[r.events[event].tick] }

func (r *run) moveTo(slot int) {
	for r.slot = slot; r.reached+1 < len(r.slots) && r.slots[r.reached+1] <= slot; {
		r.reached++
	}
}

func (r *run) isDue(event, early int) bool {
	from, isHurried := r.hurried[event]
	return r.slotOf(event) <= r.slot+early || isHurried && r.now >= from
}

func (r *run) advance() {
	for r.next < len(r.events) && (r.events[r.next].isRepeat || r.taken[r.next]) {
		r.next++
	}
}

func (r *run) passOver(event int) {
	if r.events[event].isRepeat {
		r.slips++
	}
}

func (r *run) take(event int) *event {
	if event > r.next {
		r.taken[event] = true
		return &r.events[event]
	}
	for ; r.repeat < event; r.repeat++ {
		r.passOver(r.repeat)
	}
	if r.repeat = event + 1; event == r.next {
		if r.firstLate == 0 {
			r.firstLate = r.late
		}
		r.slips += max(r.slotOf(event)-r.slot, 0)
		r.moveTo(max(r.slot, r.slotOf(event)))
		r.next, r.late = event+1, 0
		r.advance()
	}
	return &r.events[event]
}

// departf notes what the tree does in place of the next event. Only the first counts, since the rest of the tick is made up.
func (r *run) departf(format string, args ...any) {
	if r.mayBeCut && r.next == len(r.events) && r.reached == len(r.ticks)-1 && r.sim.Last().Faults == nil {
		r.isCut, r.slips = true, r.slips+1
	} else if r.departure == "" {
		r.departure = fmt.Sprintf(format, args...)
	}
}

// find returns the event that answers a call, or nil.
func (r *run) find(c sim.Call) *event {
	fits := func(e *event) bool {
		return e.uid == c.UID && e.kind != record.Halt && (c.Starting == (e.kind == record.Start) || e.mayGoOn)
	}
	for i := r.repeat; i < r.next && r.slotOf(i) <= r.slot; i++ {
		if r.events[i].isRepeat && fits(&r.events[i]) {
			return r.take(i)
		}
	}
	i := r.next
	for r.IsLog && i < len(r.events) && (r.taken[i] || r.events[i].kind == record.Halt && r.events[i].uid != c.UID && r.events[i].uid != 0) {
		i++ // BehaviorTree.CPP may halt at another point of the tick
	}
	if i == len(r.events) || !fits(&r.events[i]) {
		return nil
	}
	early := 0
	if c.Starting { // a leaf that is asked rarely changes at the nearest call
		early = (r.now - r.leaves[c.UID].asked) / 2
	}
	if (r.events[i].waits || !c.Starting) && !r.isDue(i, early) {
		return nil
	}
	return r.take(i)
}

func (r *run) answer(c sim.Call) bt.Status {
	leaf, result := &r.leaves[c.UID], scenario.Result{Status: spec.Running}
	if r.leading != nil {
		result.Status = r.leading.answer(c)
	} else if r.departure != "" {
		return bt.Running
	} else if e := r.find(c); e != nil {
		leaf.isRecorded, result = true, resultOf(e)
	} else if c.Starting && r.pollers[c.UID] != 0 && leaf.Status != spec.Idle && leaf.Status != spec.Running {
		if result = leaf.Result; !r.IsLog || !r.Nodes[r.Nodes[c.UID].Parent].Rules().LeavesFinished().Has(spec.Finishes) {
			r.slips++
		}
	} else if c.Starting {
		if r.departf("starts %s", r.Nodes[c.UID].Label()); r.Nodes[c.UID].Category == string(spec.Condition) {
			result.Status = spec.Failure
		}
	}
	c.Write(result.Outputs)
	c.Write(result.Feedback)
	if c.Starting {
		leaf.started = r.now
	} else if !r.countsWrites && result.Feedback != nil && reflect.DeepEqual(result.Feedback, leaf.Feedback) {
		r.note(c.UID, r.now-leaf.started, scenario.Result{Status: result.Status})
		return bt.Status(result.Status)
	}
	leaf.Result, leaf.asked = result, r.now
	r.note(c.UID, r.now-leaf.started, result)
	return bt.Status(result.Status)
}

func resultOf(e *event) scenario.Result {
	if e.status.IsFinished() {
		return scenario.Result{Status: e.status, Outputs: e.outputs}
	}
	return scenario.Result{Status: e.status, Feedback: e.outputs}
}

func (r *run) note(uid, elapsed int, result scenario.Result) {
	if r.keeps {
		r.calls[uid] = append(r.calls[uid], call{r.now, elapsed, result})
	}
}

func (r *run) halted(c sim.Call) {
	if r.leading != nil || r.departure != "" || !r.sim.IsMock(c.UID) {
		return
	}
	for i := r.next; i < len(r.events) && (i == r.next || r.IsLog && r.events[i].tick <= r.events[r.next].tick+1); i++ {
		if e := &r.events[i]; e.uid == c.UID && !r.taken[i] && !e.isRepeat {
			if e.kind != record.Halt {
				break
			}
			if c.Write(r.take(i).outputs); r.keeps {
				r.calls[c.UID][len(r.calls[c.UID])-1].IfHalted = e.outputs
			}
			return
		}
	}
	if !r.IsLog || r.leaves[c.UID].isRecorded { // a log shows no halt of what it never saw start
		r.departf("halts %s", r.Nodes[c.UID].Label())
	}
}

// isAtTick reports whether this tick of the run stands for a recorded one, and not for the gap after it.
func (r *run) isAtTick() bool { return r.slots[r.reached] == r.slot }

func (r *run) trigger(node int32) bool {
	uid, fires := int(node)+1, false
	if r.leading != nil {
		fires = r.leading.trigger(uid)
	} else {
		fires = r.isAtTick() && r.triggered[nodeTick{uid, r.reached}]
	}
	r.note(uid, 0, scenario.Truth(fires))
	return fires
}

var passThrough = scenario.Result{Steps: []scenario.Step{{Verb: scenario.Tick}}}

// decide repeats a recorded decision. In a tick that was not recorded, a decorator goes on as it was.
func (r *run) decide(t sim.Turn) bt.Status {
	state, d := &r.leaves[t.UID], passThrough
	if state.asked != r.now {
		state.asked, state.started = r.now, 0
	}
	if r.leading == nil {
		if all := r.decisions[nodeTick{t.UID, r.reached}]; r.isAtTick() && state.started < len(all) {
			d = all[state.started]
		} else if state.Status != spec.Idle && len(state.Steps) == 0 {
			d = state.Result
		}
	}
	state.Result, state.started = d, state.started+1
	r.note(t.UID, 0, d)
	return t.Make(&d)
}
