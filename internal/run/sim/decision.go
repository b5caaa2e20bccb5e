package sim

import (
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// unknownParents run the nodes that have children but no code. Each is scripted as a mock is, with a decision
// for each of its ticks.
type unknownParents struct {
	allowsControls bool

	decide             func(Turn) bt.Status
	program            map[string]*def.Node
	decorator, control *def.Type
	scripts            map[int32]*mockState
	notices            []typeNotice // that a type passes its child's status through
}

type typeNotice struct {
	id     string
	notice *source.Error
}

// A Turn is one tick of an unknown decorator or control. It is valid only during that tick.
type Turn struct {
	Call
	Children []bt.Child
}

// Scripted does what the scenario decides for this tick. A decorator that it does not name passes its child's status through.
func (t Turn) Scripted() bt.Status {
	if !t.IsScripted() {
		return t.Children[0].Tick()
	}
	return t.Make(t.state.take())
}

// Make carries out a decision.
func (t Turn) Make(decision *scenario.Result) (status bt.Status) {
	for _, step := range decision.Steps {
		switch step.Verb {
		case scenario.Tick:
			status = t.Children[step.Child].Tick()
		case scenario.Halt:
			t.Children[step.Child].Reset()
		case scenario.Write:
			t.Write(step.Outputs)
		}
	}
	if decision.Status != spec.Idle {
		return bt.Status(decision.Status)
	}
	return status
}

type unknownControl struct {
	Ports bt.Ports
	sim   *Simulation
}

func (u *unknownControl) Tick(c *bt.Context, children []bt.Child) bt.Status {
	turn := Turn{u.sim.callOf(c, &u.Ports), children}
	if decide := u.sim.unknown.decide; decide != nil {
		return decide(turn)
	}
	return turn.Scripted()
}

func (u *unknownControl) OnHalted(c *bt.Context) { u.sim.halted(u.sim.callOf(c, &u.Ports)) }

type unknownDecorator struct {
	unknownControl
	child [1]bt.Child
}

func (u *unknownDecorator) Tick(c *bt.Context, child bt.Child) bt.Status {
	u.child[0] = child
	return u.unknownControl.Tick(c, u.child[:])
}

// unknownParent returns the type that runs in n's place. Only a control lets a finished child keep its result.
func (s *Simulation) unknownParent(n *def.Node) *def.Type {
	u := &s.unknown
	if u.control == nil {
		u.control = inside.Def(bt.Control("unknown control", unknownControl{sim: s})).Impl
		u.decorator = inside.Def(bt.Decorator("unknown decorator", unknownDecorator{unknownControl: unknownControl{sim: s}})).Impl
	}
	if len(n.Children) > 1 || n.Impl.Category == spec.Control {
		return u.control
	}
	return u.decorator
}

// IsUnknownParent reports whether the node with this UID has children but no code.
func (s *Simulation) IsUnknownParent(uid int) bool { return s.unknown.scripts[int32(uid-1)] != nil }

func (s *Simulation) scriptDecisions(decisions []scenario.Leaf, mistakes *source.List) {
	scripts := map[int32]*mockState{}
	for i, n := range s.outline.Nodes {
		if !n.Impl.HasCode() && len(n.Children) > 0 {
			scripts[int32(i)] = new(mockState)
		}
	}
	s.unknown.scripts = scripts
	for _, c := range s.scenario.At {
		for _, d := range c.Decisions {
			s.checkDecision(d, mistakes)
			s.checkResults(d, mistakes)
		}
	}
	if len(decisions) == 0 {
		return
	}
	for _, d := range decisions {
		s.checkDecision(d, mistakes)
		s.checkResults(d, mistakes)
	}
	s.scriptEach(decisions, func(node int32) *mockState { return scripts[node] })
	passing := map[string]bool{}
	for node, state := range scripts {
		if len(state.results) == 0 {
			passing[s.outline.Nodes[node].Type] = true
		}
	}
	for _, n := range s.unknown.notices {
		if !passing[n.id] {
			s.notices = slices.DeleteFunc(s.notices, func(notice *source.Error) bool { return notice == n.notice })
		}
	}
}

func (s *Simulation) checkDecision(d scenario.Leaf, mistakes *source.List) {
	matches, fewest := s.checkKey(d.Key, mistakes), spec.Unlimited
	for _, m := range matches {
		if s.unknown.scripts[m.node] != nil {
			fewest = min(fewest, len(s.outline.Nodes[m.node].Children))
		}
	}
	if len(matches) > 0 && fewest == spec.Unlimited {
		mistakes.Addf(d.Key.Pos, "%q is no unknown decorator, so there is nothing to decide; script a mock under leaves, and a gate under triggers", d.Key.Text)
	}
	for _, result := range d.Results {
		for _, step := range result.Steps {
			if step.Child >= fewest {
				mistakes.Addf(step.Pos, "%q has no child %d; its last is %d", d.Key.Text, step.Child+1, fewest)
			}
		}
	}
}
