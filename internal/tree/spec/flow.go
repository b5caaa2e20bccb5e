package spec

// A Flow is how a node type goes about its children.
type Flow string

// The flows. Controls pass over a SKIPPED child wherever they would go on from one.
const (
	Unknown Flow = ""     // tools claim nothing about it
	Leaf    Flow = "leaf" // it has no children

	InOrder    Flow = "in_order"     // one child after another while they go on; it resumes at the running one
	Reactive   Flow = "reactive"     // the same from the first child on every tick; it halts a later one
	Overlap    Flow = "overlap"      // the same, but it halts none, and passes a RUNNING child once a later one has been
	SideBySide Flow = "side_by_side" // every child that has not finished, until enough have
	Branch     Flow = "branch"       // the first child, then the second on SUCCESS or the third on FAILURE
	Switch     Flow = "switch"       // the child of the first Case port that equals its Subject port, or else the last
	Catch      Flow = "catch"        // all but the last child in order, and the last if one fails
	CleanUp    Flow = "clean_up"     // the first child, then the second to its end, which the instance ticks after the root if a halt came
	Recover    Flow = "recover"      // the first child; on FAILURE the second, and then the first again
	Rotate     Flow = "rotate"       // one child after another while they fail, from where it left off
	Modes      Flow = "modes"        // the child of its present mode, which its trigger changes; only the first can make it succeed
	Ranked     Flow = "ranked"       // as Reactive, but in the order of the children's Score ports, with the Margin added for the running one
	ByName     Flow = "by_name"      // the child that its Picks port names, or else its Otherwise port

	Wrap      Flow = "wrap"    // its child, on every tick
	Gate      Flow = "gate"    // its child, unless it answers alone
	Repeating Flow = "repeat"  // its child, again while that goes on, as often as its Rounds port says
	EachItem  Flow = "each"    // its child, once for each of its Items, at most once a tick
	Through   Flow = "through" // its child, once for each of its Items, for as long as that goes on

	Shuffled Flow = "shuffled" // as InOrder, but it draws each next child among those that it has not tried
	Pausing  Flow = "pausing"  // as Repeating, but after each round it is RUNNING for a time that it draws
)

// flowChildren has the numbers of children with which each flow makes sense.
var flowChildren = map[Flow]Range{
	Leaf: Exactly(0), Shuffled: AtLeast(1), Pausing: Exactly(1),
	InOrder: AtLeast(1), Reactive: AtLeast(1), Overlap: AtLeast(1), SideBySide: AtLeast(1), Rotate: AtLeast(1), Modes: AtLeast(1),
	Branch: {2, 3}, Switch: AtLeast(2), Catch: AtLeast(2), CleanUp: Exactly(2), Recover: Exactly(2),
	Wrap: Exactly(1), Gate: Exactly(1), Repeating: Exactly(1), EachItem: Exactly(1),
	Ranked: AtLeast(1), ByName: AtLeast(1), Through: Exactly(1),
}

// WithDefaults fills in what follows from the flow: the number of children, and for a parent its category.
func (s Spec) WithDefaults() Spec {
	if s.Children == (Range{}) {
		s.Children = flowChildren[s.Flow]
	}
	switch {
	case s.Category != "":
	case s.Children.Most == 1:
		s.Category = Decorator
	case s.Children.Most > 1:
		s.Category = Control
	}
	return s
}

// Explains reports whether s says what a node with so many children does. It does not if the count is wrong,
// or if the flow is unknown to this version.
func (s *Spec) Explains(children int) bool {
	fitting, known := flowChildren[s.Flow]
	return known && fitting.Has(children) && s.Children.Has(children)
}

// TakesTurns reports whether the node ticks its children left to right, and stops at one that is RUNNING.
func (s *Spec) TakesTurns() bool { return s.Flow == InOrder || s.Flow == Reactive }

// PassesRunning reports whether it may go on from a RUNNING child to another within one tick.
func (s *Spec) PassesRunning() bool {
	return s.Flow == SideBySide || s.Flow == Overlap || s.Flow == Unknown
}

// GoesBack reports whether, within one tick, it may tick a child twice or go back to an earlier one.
func (s *Spec) GoesBack() bool {
	return s.Flow == Ranked || s.Flow == Through || s.Flow == Repeating || s.Flow == Recover || s.Flow == Rotate || s.Flow == Shuffled || s.Flow == Unknown
}

// TicksInHalt reports whether halting it may tick its last child.
func (s *Spec) TicksInHalt() bool { return s.PortFor(OnHalt) != nil }

// LeavesFinished returns the results that a child may still hold when the node ticks it again, since it was not reset.
func (s *Spec) LeavesFinished() Set {
	switch {
	case s.Category != Control:
		return 0
	case s.Flow == Overlap || s.Flow == Modes || s.PortFor(StartAt) != nil:
		return Succeeds
	case s.Flow == Rotate:
		return Fails
	}
	return Finishes.If(s.Flow == Unknown || s.Rechecks)
}

// RemembersPosition reports whether it may start at a later child than the first, where it left off.
func (s *Spec) RemembersPosition() bool {
	return s.Keeps == Memory{Position, true} || s.PortFor(StartAt) != nil
}
