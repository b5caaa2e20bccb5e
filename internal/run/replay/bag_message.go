package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A message is what the recorded tree did in one message of a bag, and how far the edited one has come in it.
type message struct {
	events []record.Event // those that have not been played
	shown  []act          // what the bag shows of the leaves
	status spec.Status    // of the root
	played []act
	parted string // the first finding
	isSure bool   // that one holds whatever the bag lacks
}

func (x *goalPlayer) newMessage(ticks []record.Tick, offset int) (m message) {
	for _, t := range ticks {
		for _, e := range t.Events[t.Before:] {
			if e.UID -= offset; e.UID < 1 || e.Kind == record.Guard || x.isFed[e.UID] && e.Kind == record.Running && e.Status == spec.Running {
				continue
			}
			if m.events = append(m.events, e); x.isFed[e.UID] {
				m.shown = append(m.shown, x.actOf(e))
			}
		}
		m.status = t.Status
	}
	return m
}

func (x *goalPlayer) actOf(e record.Event) act {
	return act{e.UID, e.Kind, e.Status, x.recorded.Nodes[e.UID]}
}

// isOwed reports whether the edited tree must repeat an event. To ask a condition changes nothing, and a result
// that a leaf still had was not logged, but only worked out.
func (x *goalPlayer) isOwed(e record.Event) bool {
	n := x.recorded.Nodes[e.UID]
	isInferred := e.Status == x.gave[e.UID] && x.recorded.Nodes[n.Parent].Rules().LeavesFinished().Has(e.Status.Set()&spec.Finishes)
	return x.isFed[e.UID] && n.Category != string(spec.Condition) && !isInferred
}

// mayRepeatUnseen reports whether a leaf could have given its last result again without a change of status.
func (x *goalPlayer) mayRepeatUnseen(uid int) bool {
	if !x.gave[uid].IsFinished() {
		return false
	}
	parent := x.recorded.Nodes[x.recorded.Nodes[uid].Parent]
	return parent.Rules().Flow == spec.Reactive || parent.Rules().LeavesFinished().Has(x.gave[uid].Set())
}

// playMessage ticks until the message is used up, since a tree that yields is ticked again before Nav2 sends one.
func (x *goalPlayer) playMessage(at time.Duration) *Difference {
	const mostIdle = 3 // ticks in a row that use nothing
	m, status := &x.message, bt.Running
	x.now = at
	for idle := 0; status == bt.Running && m.parted == "" && idle < mostIdle; {
		left := len(m.events)
		var err error
		if status, err = x.sim.Instance().TickAt(at); err != nil {
			m.part("The edited tree has a fault: %v.", err)
		}
		if m.status == spec.Running && !slices.ContainsFunc(m.events, x.isOwed) {
			break
		}
		if idle++; len(m.events) < left {
			idle = 0
		}
	}
	if i := slices.IndexFunc(m.events, x.isOwed); i >= 0 {
		m.part("The recorded tree %s, and the edited one does not.", x.actOf(m.events[i]).phrase())
	}
	edited := listActs(m.played)
	if m.parted == "" {
		if spec.Status(status) == m.status {
			return nil
		}
		m.part("The root returns %v, where it returned %v.", status, m.status)
		edited = append(edited, "root → "+status.String())
	}
	return &Difference{Findings: []string{m.parted}, Recorded: append(listActs(m.shown), "root → "+m.status.String()), Edited: edited, isSure: m.isSure}
}

func (m *message) part(format string, args ...any) {
	if m.parted == "" {
		m.parted = fmt.Sprintf(format, args...)
	}
}

func (m *message) find(uid int) int {
	return slices.IndexFunc(m.events, func(e record.Event) bool { return e.UID == uid })
}

func (m *message) take(i int) record.Event {
	e := m.events[i]
	m.events = slices.Delete(m.events, i, i+1)
	return e
}

// answer is the mocks' Behavior.
func (x *goalPlayer) answer(c sim.Call) bt.Status {
	m, uid := &x.message, x.edited.twin[c.UID]
	if m.parted != "" {
		return bt.Running
	}
	i, owed := m.find(uid), slices.IndexFunc(m.events, x.isOwed)
	isDue := i >= 0 && (owed < 0 || i <= owed || !x.isOwed(m.events[i]) || m.events[owed].Kind == record.Halt)
	asked := act{uid, record.Start, spec.Idle, x.edited.Nodes[c.UID]}
	if !c.Starting && (!isDue || m.events[i].Kind != record.Running) {
		return bt.Running
	}
	switch change := x.changedInput(c.UID); {
	case uid == 0:
		m.part("%s is not in the recorded tree, so its result was never recorded.", asked.node.Label())
	case change != "":
		m.part("%s", change)
		m.isSure = isDue
	case isDue && (m.events[i].Kind == record.Start || !c.Starting):
		e := m.take(i)
		x.feeds.called(c.UID, e.Status)
		x.gave[uid], m.played = e.Status, append(m.played, act{uid, e.Kind, e.Status, asked.node})
		return bt.Status(e.Status)
	case i < 0 && x.mayRepeatUnseen(uid):
		return bt.Status(x.gave[uid])
	case i < 0 && x.resultToPass(uid) != spec.Idle:
		return bt.Status(x.resultToPass(uid))
	case owed >= 0:
		m.part("The edited tree %s, where the recorded one %s.", asked.phrase(), x.actOf(m.events[owed]).phrase())
	default:
		m.part("The edited tree %s, and the recorded one does not.", asked.phrase())
	}
	m.played = append(m.played, asked)
	return bt.Running
}

// changedInput describes a port of an edited leaf that has another literal, or is fed otherwise.
func (x *goalPlayer) changedInput(uid int) string {
	twin := x.edited.twin[uid]
	if twin == 0 {
		return ""
	}
	before, after := x.recorded.Ports(twin), x.edited.Ports(uid)
	for _, name := range portNames(before, after) {
		was, is := x.recorded.withLiteral(before[name]), x.edited.withLiteral(after[name])
		cause := ""
		if was.IsEntry() && is.IsEntry() {
			if cause = x.feeds.change(uid, name, false); cause == "" {
				continue
			}
		} else if was.Direction == spec.Output || is.Direction == spec.Output || sameInput(was.Text, is.Text) {
			continue
		}
		return strings.TrimSpace(fmt.Sprintf("%s is given %s, so its result was never recorded. %s",
			x.edited.Nodes[uid].Label(), describePort(name, was.Text, is.Text, "from another source"), cause))
	}
	return ""
}

// withLiteral returns a port as if the literal that a call has put in its entry were its own.
func (t *tree) withLiteral(p recorded.Port) recorded.Port {
	if given, found := t.Nodes[t.Owner(p.Entry)].Attrs[p.Entry.Key]; found && p.IsEntry() && !t.scripted[p.Entry.Key] {
		return recorded.Port{Text: given, Direction: p.Direction}
	}
	return p
}

// resultToPass returns the result that takes a node whose position is unknown past a leaf which the recorded one did
// not come to, or IDLE if there is no such node.
func (x *goalPlayer) resultToPass(leaf int) spec.Status {
	for child := x.recorded.Nodes[leaf]; child.Parent != 0; child = x.recorded.Nodes[child.Parent] {
		n := x.recorded.Nodes[child.Parent]
		if !x.unknown[n.UID] || !n.Rules().RemembersPosition() || x.message.find(n.UID) < 0 || x.message.find(child.UID) >= 0 {
			continue
		}
		if x.guessed = n; n.Rules().Flow == spec.Rotate {
			return spec.Failure
		}
		return n.Rules().GoOn.Only()
	}
	return spec.Idle
}

func (x *goalPlayer) halted(c sim.Call) {
	m, uid := &x.message, x.edited.twin[c.UID]
	if m.parted != "" || !x.sim.IsMock(c.UID) {
		return
	}
	halt := act{uid, record.Halt, spec.Idle, x.edited.Nodes[c.UID]}
	if i := m.find(uid); i >= 0 && m.events[i].Kind == record.Halt {
		m.take(i)
	} else {
		m.part("The edited tree %s, and the recorded one does not.", halt.phrase())
	}
	m.played = append(m.played, halt)
}

// A followedParent runs in the place of a control or decorator that decides by what a bag does not hold.
// It ticks and halts the children that the recorded one did.
type followedParent struct {
	Ports  bt.Ports
	player *goalPlayer
}

func (*followedParent) OnHalted(*bt.Context) {}

func (p *followedParent) Tick(c *bt.Context, children []bt.Child) bt.Status {
	x, at := p.player, int(inside.At(c))+1
	m, uid := &x.message, x.edited.twin[at]
	recordedChildren := x.recorded.Children[uid]
	if uid == 0 || len(children) != len(recordedChildren) {
		m.part("%s is not as it is in the recorded tree, and the bag does not show what it would do.", x.edited.Nodes[at].Label())
		return bt.Running
	}
	isTicked := make([]bool, len(children))
	for m.parted == "" {
		i := slices.IndexFunc(m.events, func(e record.Event) bool { return e.UID == uid || x.recorded.Nodes[e.UID].Parent == uid })
		if i < 0 || m.events[i].UID == uid {
			break
		}
		step := m.events[i]
		position := slices.Index(recordedChildren, step.UID)
		if isTicked[position] = true; step.Kind == record.Halt {
			children[position].Reset()
		} else {
			children[position].Tick()
		}
		if i = slices.IndexFunc(m.events, func(e record.Event) bool { return e.UID == step.UID && e.Kind == step.Kind && e.Status == step.Status }); i >= 0 && !x.isOwed(step) {
			m.take(i)
		} else if i >= 0 {
			break
		}
	}
	for i, child := range children {
		if !isTicked[i] && child.Status() == bt.Running {
			child.Tick()
		}
	}
	if i := m.find(uid); i >= 0 && m.events[i].Kind != record.Halt {
		x.gave[uid] = m.take(i).Status
	}
	return bt.Status(max(x.gave[uid], spec.Running))
}
