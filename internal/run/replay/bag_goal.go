package replay

import (
	"maps"
	"slices"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/bagtrees"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The ticks between a bag's messages are made up at Nav2's period. The robot's were not so even, so a timer may be
// due some time before the message that shows it, or a little to either side of one.
const (
	nav2Period = 10 * time.Millisecond
	earliness  = 50 * time.Millisecond
	jitter     = 15 * time.Millisecond
	mostUnseen = 10_000 // ticks between two messages
)

// A goalPlayer plays the goals that one tree ran.
type goalPlayer struct {
	sim              *sim.Simulation
	recorded, edited *tree
	feeds            *feeds
	isFed            []bool // by recorded UID: a leaf whose results come from the bag
	hasTimers        bool
	readsEntries     bool // to decide what to tick

	now     time.Duration
	gave    []spec.Status // by recorded UID, the last result in this goal
	unknown map[int]bool  // the recorded nodes that remember something from before a gap
	message message
	guessed *record.Node // one of those, which was taken to begin at another child than its first
}

func newGoalPlayer(ran, edited bagtrees.Tree) (x *goalPlayer, err error) {
	x = &goalPlayer{recorded: newTree(recorded.NewWiring(ran.Header, ran.Outline, ran.Project.Catalog), ran.Header), unknown: map[int]bool{}}
	x.gave, x.isFed = make([]spec.Status, len(x.recorded.Nodes)), make([]bool, len(x.recorded.Nodes))
	own, parents := map[string]*def.Node{}, map[int]bool{}
	for _, n := range edited.Header.Nodes {
		parents[n.Parent] = true
	}
	for _, n := range edited.Header.Nodes {
		switch {
		case n.Type == def.SubTreeType || n.StandIn != "":
		case parents[n.UID] && (n.Spec == nil || n.Spec.HasTrigger()):
			own[n.Type] = inside.Def(bt.Control(n.Type, followedParent{player: x}))
		case !parents[n.UID] && n.Spec != nil && n.Spec.Category == spec.Condition && edited.Project.Catalog.Stock(n.Type) != nil: // it asks what the bag lacks
			own[n.Type] = &def.Node{Impl: &def.Type{Spec: spec.Spec{ID: n.Type, Category: spec.Condition}}}
		default:
			x.hasTimers = x.hasTimers || n.Rules().Keeps.Holds.HasDeadline()
			x.readsEntries = x.readsEntries || readsEntries(&n)
		}
		x.readsEntries = x.readsEntries || slices.ContainsFunc([]string{def.SkipIf, def.While, def.SuccessIf, def.FailureIf}, func(guard string) bool { return n.Attrs[guard] != "" })
	}
	x.sim, err = sim.New(edited.Project, &scenario.Scenario{}, sim.Options{Main: edited.Header.Tree, Types: own, Behavior: x.answer, Halted: x.halted})
	if err != nil {
		return nil, err
	}
	x.edited = newTree(recorded.NewWiring(edited.Header, edited.Outline, edited.Project.Catalog), edited.Header)
	match(x.recorded, x.edited)
	x.feeds = newFeeds(x.recorded, x.edited, func(int, string) bool { return false })
	x.loseTrack() // the navigator may have run goals before the bag began
	for uid := 1; uid < len(x.isFed); uid++ {
		twin, n := x.recorded.twin[uid], x.recorded.Nodes[uid]
		x.isFed[uid] = x.recorded.IsLeaf(uid) && (twin != 0 && x.sim.IsMock(twin) || twin == 0 && ran.Project.Catalog.Stock(n.Type) == nil)
	}
	return x, nil
}

func readsEntries(n *record.Node) bool {
	return slices.ContainsFunc(n.Rules().Ports, func(port spec.Port) bool {
		_, isKey := (&def.Attr{Name: port.Name, Text: n.Attrs[port.Name]}).Key()
		return port.Role == spec.Test || port.Role == spec.Watches || port.Role != "" && isKey
	})
}

// load begins as a tree does that the navigator has just loaded.
func (x *goalPlayer) load() {
	_ = x.sim.Instance().Reset() // mocks do not fault
	clear(x.unknown)
}

// loseTrack notes that nodes may now remember what the bag does not show.
func (x *goalPlayer) loseTrack() {
	x.load()
	for _, n := range x.recorded.Nodes[1:] {
		if n.Rules().Keeps.Kept && n.Rules().Keeps.Holds != spec.Deadline {
			x.unknown[n.UID] = true
		}
	}
}

// playGoal returns how many ticks were compared, and a difference or else why the rest was not compared.
func (x *goalPlayer) playGoal(goal record.Goal, ticks []record.Tick) (compared int, d *Difference, reason string) {
	if gap := slices.IndexFunc(ticks[1:], func(t record.Tick) bool { return t.Lost > 0 }); gap >= 0 {
		ticks, reason = ticks[:gap+1], "messages were lost"
	}
	if ticks[0].Lost > 0 || goal.MissesStart {
		x.loseTrack()
	}
	compared, d = x.playEitherWay(ticks, goal.Root-1)
	isUnknown := func(e record.Event) bool { return x.unknown[e.UID-goal.Root+1] }
	const perhaps = "the tree parts from the bag, but perhaps only because "
	switch {
	case d == nil:
	case d.isSure:
		x.loseTrack()
		return compared + 1, d, ""
	case goal.MissesStart:
		reason = perhaps + "the bag lacks the start"
	case slices.ContainsFunc(ticks[compared:], func(t record.Tick) bool { return t.Time == d.Time && slices.ContainsFunc(t.Events, isUnknown) }):
		reason = perhaps + "a node remembers something from a part of the run that was not replayed"
	case x.readsEntries:
		reason = perhaps + "it decides by entries, which a bag does not hold"
	default:
		x.loseTrack()
		return compared + 1, d, ""
	}
	if _ = x.sim.Instance().Halt(); reason != "" || goal.Result == record.GoalUnknown {
		x.loseTrack()
	}
	return compared, nil, reason
}

// playEitherWay is playTicks with what the nodes remember of the last goal, or else without: some releases clear that.
func (x *goalPlayer) playEitherWay(ticks []record.Tick, offset int) (matched int, d *Difference) {
	unknown := maps.Clone(x.unknown)
	if matched, d = x.playTicks(ticks, offset); d == nil {
		return matched, nil
	}
	_ = x.sim.Instance().Reset()
	x.unknown, unknown = unknown, x.unknown
	if again, other := x.playTicks(ticks, offset); again > matched {
		return again, other
	}
	x.unknown = unknown
	return matched, d
}

// playTicks returns how many matched. The UIDs in the ticks are larger by offset than those of the recorded tree.
func (x *goalPlayer) playTicks(ticks []record.Tick, offset int) (matched int, d *Difference) {
	clear(x.gave)
	shift := x.now + nav2Period - record.Duration(ticks[0].Time) // the clock never goes back
	for matched < len(ticks) {
		first, size := ticks[matched], 1
		for matched+size < len(ticks) && ticks[matched+size].Time == first.Time {
			size++
		}
		at := record.Duration(first.Time) + shift
		if d = x.playUnseen(at); d != nil {
			d.Tick, d.Time = first.Number, first.Time
			d.Findings = append(d.Findings, "That is "+(at-x.now).Round(time.Millisecond).String()+" before this tick, at a time when the bag shows no change.")
			return matched, d
		}
		if d = x.playSeen(ticks[matched:matched+size], offset, at); d != nil {
			d.Tick, d.Time = first.Number, first.Time
			return matched, d
		}
		for _, e := range x.message.events {
			if e.Status != spec.Running {
				delete(x.unknown, e.UID)
			}
		}
		matched += size
	}
	return matched, nil
}

// playUnseen makes the ticks before a message, in which no leaf may do anything new.
func (x *goalPlayer) playUnseen(until time.Duration) *Difference {
	period := max(nav2Period, (until-x.now)/mostUnseen)
	for x.hasTimers && x.now+period < until-earliness {
		x.message = message{status: spec.Running}
		if d := x.playMessage(x.now + period); d != nil {
			return d
		}
	}
	return nil
}

func (x *goalPlayer) playSeen(ticks []record.Tick, offset int, at time.Duration) *Difference {
	in, before, gave := x.sim.Instance(), x.now, slices.Clone(x.gave)
	var saved []byte
	if x.hasTimers {
		saved, _ = in.Save() // without it there is only one try
	}
	x.message = x.newMessage(ticks, offset)
	d := x.playMessage(max(at, before))
	for _, shift := range []time.Duration{jitter, -jitter, -earliness} {
		if d == nil || saved == nil || in.Restore(saved) != nil {
			break
		}
		copy(x.gave, gave)
		if x.message = x.newMessage(ticks, offset); x.playMessage(max(at+shift, before)) == nil {
			return nil
		}
	}
	return d
}
