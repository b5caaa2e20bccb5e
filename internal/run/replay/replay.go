// Package replay runs a tree on the real engine against a recorded run. The program's own nodes
// give the results and make the writes that they did then, and everything else runs as it is.
//
// A trace does not hold what each leaf read. So the recorded tree is rebuilt from the header and played too,
// one tick ahead of the edited one, and what its leaves' ports hold is what those of the edited tree must hold.
package replay

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/incident"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type player struct {
	sim              *sim.Simulation
	story            *recorded.Tree
	recorded, edited *tree
	feeds            *feeds
	haltsFirst       bool   // some recorded node has _haltFirst
	followsFeeds     bool   // all the recorded wiring and writes are known
	fed              []bool // by recorded UID: a leaf whose results come from the trace
	entries          *entries
	trace            *lookahead
	running          map[int]bool      // the recorded leaves that were RUNNING after the last tick
	written          map[typePort]bool // the ports through which leaves were seen to write
	unmodeled        map[string]bool   // the types whose defaults a log writes out as ports, and no model gives
	notes            []string
	noted            map[string]bool

	isOriginal bool             // its edited tree is the recorded one
	original   *player          // that one; nil if it could not repeat the trace
	inputs     map[int][]inputs // of that one, by UID, for each call in this tick

	tick         record.Tick             // the recorded one that is being played
	calls, halts map[int][]recorded.Call // by recorded UID, those that the tick has left
	draws        map[int][]int64         // likewise
	answers      map[int]int             // by edited UID, the calls that got a recorded result
	played       record.Tick
	problems     []string // what the edited tree asked for in this tick, and the trace lacks
	causes       []string // why an input has changed
	unknown      int      // the edited UID of the first leaf that got no result
}

// Run plays a trace to a project's main tree, up to the first difference.
func Run(ticks record.Source, p *project.Project, main string) (Outcome, error) {
	return run(ticks, nil, nil, p, main)
}

// run is given the incident, if the ticks are its trace.
func run(ticks record.Source, from *incident.Incident, unmodeled map[string]bool, p *project.Project, main string) (Outcome, error) {
	trace, h := &lookahead{source: ticks}, ticks.Header()
	t, err := trace.next()
	if errors.Is(err, io.EOF) {
		return Outcome{}, errors.New("the trace has no ticks to replay")
	} else if err != nil {
		return Outcome{}, err
	}
	if t.Lost > 0 || incident.Resumes(t) || h.InheritsCleanup(&t) {
		return runIncident(&resumed{ticks, &t}, false, nil, p, main)
	}
	x, err := newPlayers(h, t, p, main)
	if err != nil {
		return Outcome{}, err
	}
	x.trace, x.followsFeeds, x.unmodeled = trace, !x.entries.guessed, unmodeled
	if from != nil {
		x.entries.inherited = from.InheritsUntil()
		if from.IsLog() {
			x.doubtCalls()
		}
	}
	o := Outcome{Notices: x.sim.Notices()}
	for o.Stopped == "" {
		o.Ticks++
		if o.Difference = x.playBoth(t); o.Difference != nil {
			o.Difference.place(h, t)
			break
		}
		if t, err = trace.next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return o, err
		}
		o.Stopped = obstacle(h, t)
	}
	if o.Difference == nil {
		if x.sim.Instance().CleansUp() && x.original != nil && !x.original.sim.Instance().CleansUp() {
			x.notef("the edited tree still has a cleanup to run when the trace ends, and the recorded one has none")
		}
		x.noteRewiring()
	}
	o.addNotices(x.notes)
	return o, nil
}

// notef tells the user, once, of something that the trace cannot settle.
func (x *player) notef(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !x.noted[text] {
		x.noted[text], x.notes = true, append(x.notes, text)
	}
}

// obstacle says why the state of the recorded instance before a tick cannot be known, if so.
func obstacle(h record.Header, t record.Tick) string {
	resumes := slices.ContainsFunc(t.Events, func(e record.Event) bool { return e.Kind == record.Running && e.UID == 1 }) || h.InheritsCleanup(&t)
	switch {
	case t.Lost > 0:
		return fmt.Sprintf("ticks are missing before tick %d", t.Number)
	case resumes && t.Reset:
		return fmt.Sprintf("the program restored a saved state before tick %d", t.Number)
	case h.CutsOffCleanup(&t) && !t.Reset && len(t.Faults) == 0:
		return fmt.Sprintf("the program cut a cleanup off before tick %d", t.Number)
	}
	return ""
}

// newPlayers returns the player of the edited tree, which holds that of the recorded one.
func newPlayers(h record.Header, first record.Tick, p *project.Project, main string) (*player, error) {
	story, err := recorded.NewTree(h, first, p)
	if err != nil {
		return nil, err
	}
	if main == "" && p.Trees[h.Tree] != nil {
		main = h.Tree
	}
	x, err := newPlayer(story, h, p, main, false)
	if err != nil {
		return nil, err
	}
	if x.entries.guessed {
		x.notef("the trace does not say who wrote each entry, so writes are placed by guess and values are not compared")
		return x, nil
	}
	for _, assumed := range story.Assumed {
		x.notef("the trace does not show the default %s, so it is taken to be as it is now", assumed)
	}
	rebuilt := &project.Project{Trees: story.Trees, Catalog: p.Catalog, Enums: p.Enums, StandIns: p.StandIns}
	if x.original, err = newPlayer(story, h, rebuilt, recorded.MainID, true); err != nil {
		x.notef("what the leaves read from entries is not compared, as the recorded tree cannot be built again: %v", source.Split(err)[0])
	}
	return x, nil
}

func newPlayer(story *recorded.Tree, h record.Header, p *project.Project, main string, isOriginal bool) (*player, error) {
	x := &player{
		story: story, recorded: newTree(story.Wiring, h), isOriginal: isOriginal, inputs: map[int][]inputs{},
		answers: map[int]int{}, running: map[int]bool{}, written: map[typePort]bool{}, noted: map[string]bool{},
	}
	x.haltsFirst = slices.ContainsFunc(h.Nodes, func(n record.Node) bool { return n.Attrs[def.HaltFirst] != "" })
	sc, types := x.cast(p)
	for name, n := range h.Enums {
		sc.Enums[name] = int(n)
	}
	var err error
	if x.sim, err = sim.New(p, sc, sim.Options{Main: main, Types: types, Behavior: x.answer, Halted: func(c sim.Call) { x.halted(c.Context) }}); err != nil {
		return nil, err
	}
	x.edited = newTree(recorded.NewWiring(x.sim.Header(), inside.Outline(x.sim.Instance().Tree()), p.Catalog), x.sim.Header())
	inside.SetDealer(x.sim.Instance(), x.deal)
	if isOriginal {
		matchInOrder(x.recorded, x.edited)
	} else {
		match(x.recorded, x.edited)
	}
	x.feeds = newFeeds(x.recorded, x.edited, x.isWritten)
	x.entries = newEntries(x)
	return x, nil
}

// cast decides what each recorded type runs as.
func (x *player) cast(p *project.Project) (*scenario.Scenario, map[string]*def.Node) {
	used := map[string]bool{}
	for _, t := range p.Trees {
		t.Root.Walk(func(n *def.Node) { used[n.Type] = true })
	}
	sc, own := &scenario.Scenario{Enums: map[string]int{}}, map[string]*def.Node{}
	x.fed = make([]bool, len(x.recorded.Nodes))
	for _, n := range x.recorded.Nodes[1:] {
		switch {
		case n.StandIn != "":
			if used[n.Type] {
				sc.StandIns = append(sc.StandIns, scenario.StandIn{Type: scenario.Text{Text: n.Type}, As: scenario.Text{Text: n.StandIn}})
				delete(used, n.Type)
			}
		case n.Spec != nil && p.Catalog.Stock(n.Type) != nil && !n.Spec.HasTrigger() && !n.Spec.TakesEvents(): // it runs as it is
		case x.recorded.IsLeaf(n.UID):
			x.fed[n.UID] = true
			if p.Catalog.Stock(n.Type) != nil && !n.Rules().TakesEvents() { // a mock, although it has the name of one of ours
				own[n.Type] = &def.Node{Impl: &def.Type{Spec: spec.Spec{ID: n.Type, Category: spec.Category(n.Category)}}}
			}
		case own[n.Type] == nil:
			own[n.Type] = inside.Def(bt.Control(n.Type, replayedParent{player: x}))
		}
	}
	return sc, own
}

// playBoth plays a tick to the recorded tree, for what its leaves read, and then to the edited one.
func (x *player) playBoth(t record.Tick) *Difference {
	if x.original != nil && x.original.play(t) != nil {
		x.original = nil
		x.notef("from tick %d on, what the leaves read from entries is not compared, as the recorded tree itself does not repeat the trace", t.Number)
	}
	return x.play(t)
}

// play runs one tick, after what the program did before it.
func (x *player) play(t record.Tick) *Difference {
	if x.entries.guessed {
		t = x.entries.guess(t)
	}
	x.load(t)
	in := x.sim.Instance()
	if t.Reset {
		x.feeds.forget()
	}
	x.entries.give(t, false)
	// A fault in a halt or in the tick shows in the played tick.
	if t.Reset {
		_ = in.Reset()
		x.entries.forgetPlaces()
	} else if t.Before > 0 {
		if err := in.Halt(); err != nil && len(t.Faults) > 0 && t.Before == len(t.Events) {
			return nil // a simulation ends at a fault in a halt, with no tick after it
		}
	}
	x.entries.give(t, true)
	before := x.sim.Last().Number
	if t.CleanupsOnly {
		_ = inside.TickCleanups(in, record.Duration(t.Time))
	} else {
		_, _ = in.TickAt(record.Duration(t.Time))
	}
	if x.played = x.sim.Last(); x.played.Number == before { // a fault kept it from beginning
		x.played = record.Tick{}
	}
	x.entries.afterTick(t)
	x.noteRunning(t)
	return x.compare()
}

func (x *player) load(t record.Tick) {
	x.tick, x.problems, x.causes, x.unknown = t, nil, nil, 0
	x.calls, x.halts = x.story.Calls(t)
	x.draws = drawsByNode(t)
	x.noteWritten(x.calls, x.halts)
	clear(x.answers)
	clear(x.inputs)
}

func (x *player) noteRunning(t record.Tick) {
	if t.Reset {
		clear(x.running)
	}
	for _, e := range t.Events {
		if x.fed[e.UID] && e.Status == spec.Running {
			x.running[e.UID] = true
		} else {
			delete(x.running, e.UID)
		}
	}
}

// take removes the first of a node's items.
func take[T any](byNode map[int][]T, uid int) (item T, found bool) {
	if items := byNode[uid]; len(items) > 0 {
		item, byNode[uid], found = items[0], items[1:], true
	}
	return item, found
}

// repeatFault faults as the recorded node did, if it did.
func (x *player) repeatFault(uid int) {
	for _, f := range x.tick.Faults {
		if f.UID == uid && uid != 0 {
			panic(errors.New(f.Message))
		}
	}
}

// lack notes what the trace cannot tell. Only the first counts, since the rest of the tick is made up.
func (x *player) lack(uid int, format string, args ...any) {
	if x.unknown == 0 {
		x.unknown, x.problems = uid, append(x.problems, x.edited.Nodes[uid].Label()+" "+fmt.Sprintf(format, args...))
	}
}

// doubt notes that the trace cannot tell where a write goes.
func (x *player) doubt(uid int, format string, args ...any) {
	if x.unknown == 0 {
		x.problems = append(x.problems, x.edited.Nodes[uid].Label()+" "+fmt.Sprintf(format, args...))
	}
}

// halted makes the writes that a node made when it was halted.
func (x *player) halted(c *bt.Context) {
	if halt, found := take(x.halts, x.edited.twin[inside.At(c)+1]); found {
		x.entries.write(c, halt.Writes)
	}
}

// answer is the mocks' Behavior.
func (x *player) answer(c sim.Call) bt.Status {
	twin := x.edited.twin[c.UID]
	if twin == 0 {
		x.lack(c.UID, "is not in the recorded tree, so its result was never recorded.")
		return bt.Running
	}
	if change := x.changedInput(c.UID); change != "" {
		x.lack(c.UID, "is given %s, so its result was never recorded.", change)
		return bt.Running
	}
	call, found := take(x.calls, twin)
	switch {
	case !found:
		x.repeatFault(twin)
		x.lack(c.UID, "is asked for a result that was never recorded: the recorded run did not make this call.")
		return bt.Running
	case c.Starting != (call.Kind == record.Start):
		x.lack(c.UID, "is asked for a result that was never recorded: %s.", map[bool]string{
			true: "it starts, where in the recorded run it went on", false: "it goes on, where in the recorded run it started",
		}[c.Starting])
		return bt.Running
	}
	if c.Starting && x.haltsFirst && x.followsAHalt(call) { // under _haltFirst, a real action halts a branch even if it then ends at once
		inside.WillRun(c.Context)
	}
	return x.repeat(c.Context, call)
}

func (x *player) followsAHalt(call recorded.Call) bool {
	for i := x.tick.Before + 1; i < len(x.tick.Events); i++ {
		if &x.tick.Events[i] == call.Event {
			return x.tick.Events[i-1].Kind == record.Halt
		}
	}
	return false
}

// repeat ends a node's call as the recorded one ended.
func (x *player) repeat(c *bt.Context, call recorded.Call) bt.Status {
	uid := int(inside.At(c)) + 1
	if x.answers[uid]++; x.followsFeeds {
		x.feeds.called(uid, call.Status)
	}
	x.entries.write(c, call.Writes)
	return bt.Status(call.Status)
}
