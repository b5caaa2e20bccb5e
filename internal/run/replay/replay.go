// Package replay runs a tree on the real engine against a recorded run. The program's own nodes
// give the results and make the writes that they did then, and everything else runs as it is.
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
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type player struct {
	sim              *sim.Simulation
	recorded, edited *tree
	fed              []bool // by recorded UID: a leaf whose results come from the trace
	entries          *entries

	tick     record.Tick             // the recorded one that is being played
	calls    map[int][]call          // by recorded UID, those that the tick has left
	steps    map[int][]*record.Event // by a program's control, its children's events in a call that has not ended
	answers  map[int]int             // by edited UID, the calls that got a recorded result
	played   record.Tick
	problems []string // what the edited tree asked for in this tick, and the trace lacks
	unknown  int      // the edited UID of the first leaf that got no result
}

// A call is one recorded tick of a program's own node.
type call struct {
	*record.Event
	steps []*record.Event
}

// Run plays a trace to a project's main tree, up to the first difference.
func Run(trace record.Source, p *project.Project, main string) (Outcome, error) {
	x, err := newPlayer(trace.Header(), p, main)
	if err != nil {
		return Outcome{}, err
	}
	o := Outcome{Notices: x.sim.Notices()}
	if x.entries.guessed {
		o.notice("the trace does not say who wrote each entry, so writes are placed by guess and values are not compared")
	}
	for o.Difference == nil {
		t, err := trace.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return o, err
		}
		if o.Stopped = obstacle(t, o.Ticks == 0); o.Stopped != "" {
			break
		}
		o.Difference = x.play(t)
		o.Ticks++
	}
	if o.Ticks == 0 && o.Stopped != "" {
		return o, fmt.Errorf("the trace cannot be replayed: %s", o.Stopped)
	} else if o.Ticks == 0 {
		return o, errors.New("the trace has no ticks to replay")
	}
	return o, nil
}

// obstacle says why the state of the recorded instance before a tick cannot be known, if so.
func obstacle(t record.Tick, first bool) string {
	resumes := slices.ContainsFunc(t.Events, func(e record.Event) bool { return e.Kind == record.Running && e.UID == 1 })
	switch {
	case t.Lost > 0:
		return fmt.Sprintf("ticks are missing before tick %d", t.Number)
	case resumes && t.Reset:
		return fmt.Sprintf("the program restored a saved state before tick %d", t.Number)
	case resumes && first:
		return "the recording began while the tree was RUNNING"
	}
	return ""
}

func newPlayer(h record.Header, p *project.Project, main string) (*player, error) {
	x := &player{recorded: newTree(h), calls: map[int][]call{}, steps: map[int][]*record.Event{}, answers: map[int]int{}}
	if main == "" && p.Trees[h.Tree] != nil {
		main = h.Tree
	}
	sc, types := x.cast(p)
	for name, n := range h.Enums {
		sc.Enums[name] = int(n)
	}
	var err error
	if x.sim, err = sim.New(p, sc, sim.Options{Main: main, Types: types, Behavior: x.answer}); err != nil {
		return nil, err
	}
	x.edited = newTree(x.sim.Header())
	match(x.recorded, x.edited)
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
	x.fed = make([]bool, len(x.recorded.nodes))
	for _, n := range x.recorded.nodes[1:] {
		switch {
		case n.StandIn != "":
			if used[n.Type] {
				sc.StandIns = append(sc.StandIns, scenario.StandIn{Type: scenario.Text{Text: n.Type}, As: scenario.Text{Text: n.StandIn}})
				delete(used, n.Type)
			}
		case n.Spec != nil && p.Catalog.Stock(n.Type) != nil && !n.Spec.HasTrigger(): // it runs as it is
		case x.recorded.isLeaf(n.UID):
			x.fed[n.UID] = true
			if p.Catalog.Stock(n.Type) != nil { // a mock, although it has the name of one of ours
				own[n.Type] = &def.Node{Impl: &def.Type{Spec: spec.Spec{ID: n.Type, Category: spec.Category(n.Category)}}}
			}
		case own[n.Type] == nil:
			own[n.Type] = inside.Def(bt.Control(n.Type, replayedParent{player: x}))
		}
	}
	return sc, own
}

// play runs one tick, after what the program did before it.
func (x *player) play(t record.Tick) *Difference {
	if x.entries.guessed {
		t = x.entries.guess(t)
	}
	x.load(t)
	in := x.sim.Instance()
	x.entries.give(t, false)
	// A fault in a halt or in the tick shows in the played tick.
	if t.Reset {
		_ = in.Reset()
	} else if t.Before > 0 {
		if err := in.Halt(); err != nil && len(t.Faults) > 0 && t.Before == len(t.Events) {
			return nil // a simulation ends at a fault in a halt, with no tick after it
		}
	}
	x.entries.give(t, true)
	before := x.sim.Last().Number
	_, _ = in.TickAt(record.Duration(t.Time))
	if x.played = x.sim.Last(); x.played.Number == before { // a fault kept it from beginning
		x.played = record.Tick{}
	}
	x.entries.afterTick(t)
	return x.compare()
}

// load sorts a tick's events by the node that is to repeat them.
func (x *player) load(t record.Tick) {
	x.tick, x.problems, x.unknown = t, nil, 0
	clear(x.calls)
	clear(x.steps)
	clear(x.answers)
	for i := range t.Events {
		e := &t.Events[i]
		if e.Kind == record.Start || e.Kind == record.Running {
			x.calls[e.UID] = append(x.calls[e.UID], call{e, x.steps[e.UID]})
		}
		delete(x.steps, e.UID)
		if parent := x.recorded.nodes[e.UID].Parent; parent != 0 {
			x.steps[parent] = append(x.steps[parent], e)
		}
	}
}

func (x *player) next(uid int) (c call, found bool) {
	if calls := x.calls[uid]; len(calls) > 0 {
		c, x.calls[uid], found = calls[0], calls[1:], true
	}
	return c, found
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
		x.unknown, x.problems = uid, append(x.problems, x.edited.nodes[uid].Label()+" "+fmt.Sprintf(format, args...))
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
	recorded, found := x.next(twin)
	switch {
	case !found:
		x.repeatFault(twin)
		x.lack(c.UID, "is asked for a result that was never recorded: the recorded run did not make this call.")
		return bt.Running
	case c.Starting != (recorded.Kind == record.Start):
		x.lack(c.UID, "is asked for a result that was never recorded: %s.", map[bool]string{
			true: "it starts, where in the recorded run it went on", false: "it goes on, where in the recorded run it started",
		}[c.Starting])
		return bt.Running
	}
	x.answers[c.UID]++
	x.entries.write(c, recorded.Wrote)
	return bt.Status(recorded.Status)
}
