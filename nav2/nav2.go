// Package nav2 has the control and decorator nodes of the ROS 2 navigation stack, so that its trees run
// unchanged. The program supplies the leaves, and a [Trigger] for each gate that it uses.
// With [bt.WithTarget] they behave as they do in that release.
//
//	tree, err := btxml.Load("navigate.xml", append(nav2.Types(), followPath, computePath)...)
package nav2

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var (
	pipelineSequenceType    = bt.Control("PipelineSequence", pipelineSequence{})
	nonblockingSequenceType = bt.Control("NonblockingSequence", nonblockingSequence{})
	persistentSequenceType  = family(bt.Control("PersistentSequence", persistentSequence{}), bt.Control("PersistentSequence", strictPersistentSequence{}))
	recoveryNodeType        = bt.Control("RecoveryNode", recoveryNode{})
	roundRobinType          = family(bt.Control("RoundRobin", roundRobin{}), bt.Control("RoundRobin", wrappingRoundRobin{}))
	rateControllerType      = bt.Decorator("RateController", rateController{})
	singleTriggerType       = bt.Decorator("SingleTrigger", singleTrigger{})
)

// sinceLyrical is where the newest types and ports exist. A Spec method must use no variable of this package, which may not be set yet.
const sinceLyrical = spec.Untargeted | 1<<spec.Lyrical | 1<<spec.Rolling

// family returns a type, with the variants among which [bt.WithTarget] chooses.
func family(newest bt.Node, variants ...bt.Node) bt.Node {
	types := []*def.Type{inside.Def(newest).Impl}
	for _, variant := range variants {
		types = append(types, inside.Def(variant).Impl)
	}
	def.Family(types...)
	return newest
}

// Types returns the node types that need nothing of the program, for loading files. It will never return more,
// since a program may have a type of its own by any other name.
func Types() []bt.Node {
	return []bt.Node{
		pipelineSequenceType, nonblockingSequenceType, persistentSequenceType,
		recoveryNodeType, roundRobinType, rateControllerType, singleTriggerType,
	}
}

// PipelineSequence ticks from its first child on every tick, and passes over one that is RUNNING if
// a later one has been, so that a planner keeps planning while a controller drives.
func PipelineSequence(children ...bt.Node) bt.Node { return pipelineSequenceType.Children(children...) }

// NonblockingSequence ticks all its children on every tick. It fails as soon as one does, and succeeds
// when none is RUNNING.
func NonblockingSequence(children ...bt.Node) bt.Node {
	return nonblockingSequenceType.Children(children...)
}

// PersistentSequence is a Sequence whose position lives in its port current_child_idx.
func PersistentSequence(children ...bt.Node) bt.Node {
	return persistentSequenceType.Children(children...)
}

// RecoveryNode runs task. While it fails and retries are left, it runs recovery and then task again.
func RecoveryNode(retries int, task, recovery bt.Node) bt.Node {
	return recoveryNodeType.With("number_of_retries", retries).Children(task, recovery)
}

// RoundRobin tries its children in turn until one succeeds, and begins at the next one when it starts again.
// Unless its port wrap_around is true, or the target is older than lyrical, it fails when the last child ends.
func RoundRobin(children ...bt.Node) bt.Node { return roundRobinType.Children(children...) }

// RateController starts its child at most hz times a second, for as long as its parent does not reset it.
func RateController(hz float64, child bt.Node) bt.Node {
	return rateControllerType.With("hz", hz).Children(child)
}

// SingleTrigger runs its child to a result once, and then fails until its parent has reset it.
func SingleTrigger(child bt.Node) bt.Node { return singleTriggerType.Children(child) }

// quietIfRunning ends the tick of a node that, once a child is RUNNING, only waits for its children.
func quietIfRunning(c *bt.Context, s bt.Status) bt.Status {
	if s == bt.Running {
		c.QuietUntil(bt.Forever)
	}
	return s
}
