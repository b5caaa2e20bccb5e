package bt

import (
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// builtinTypes lists the built-ins, in the order of the manual. Each is declared beside its code.
var builtinTypes = slices.Concat(
	[]*def.Type{
		sequenceType, fallbackType, reactiveSequenceType, reactiveFallbackType,
		asyncSequenceType, asyncFallbackType, sequenceWithMemoryType,
		parallelType, parallelAllType, ifThenElseType, whileDoElseType,
	},
	switchTypes,
	[]*def.Type{
		tryCatchType, finallyType,
		inverterType, forceSuccessType, forceFailureType, keepRunningUntilFailureType,
		repeatType, retryType, runOnceType, timeoutType, delayType, preconditionType,
	},
	loopTypes,
	[]*def.Type{skipUnlessUpdatedType, waitValueUpdateType},
	blackboardCheckTypes,
	[]*def.Type{
		subTreeType,
		alwaysSuccessType, alwaysFailureType, sleepType, scriptType, scriptConditionType,
		setBlackboardType, unsetBlackboardType, wasEntryUpdatedType,
		hysteresisType, debounceType, holdType, cooldownType,
		waitForEventType, takeEventType,
		randomFallbackType, randomSequenceType, chanceType, randomWaitType, backoffType,
		utilityType, scoreType, forEachType, chooseSubTreeType,
	},
)

// builtins has them by ID.
var builtins = func() map[string]*def.Type {
	byID := map[string]*def.Type{}
	for _, t := range builtinTypes {
		byID[t.ID] = t
	}
	return byID
}()

// A logic is a built-in's struct, whose fields are its ports. The engine resets its children when it ends,
// and clears its memory unless the Spec says that this is kept.
//
// What it must remember across a child's tick belongs in its memory or in its children's statuses.
type logic interface {
	tick(*engine, *node) Status
}

// A halter is a logic that halts its children in its own way, and ends with all of them IDLE.
type halter interface {
	halt(*engine, *node)
}

// A wirer is a built-in's struct that gives a node its functions by itself, to save a call or to offer a fast path.
type wirer interface{ wire(*node) }

// builtin makes a type from its Spec and a pointer to a logic or a wirer. It is BehaviorTree.CPP's unless the Spec says otherwise.
func builtin(s spec.Spec, prototype any) *def.Type {
	if s.Origin == spec.Program {
		s.Origin = spec.BTCPP
	}
	wire := wireLogic
	if w, ok := prototype.(wirer); ok {
		wire = w.wire
	}
	return &newType(s.WithDefaults(), reflect.ValueOf(prototype), shape{wire: wire, memory: s.Keeps}).Type
}

func wireLogic(n *node) {
	l := n.bound.(logic)
	n.own = func(e *engine, n *node) Status {
		e.node = n.id
		return e.finish(n, l.tick(e, n))
	}
	n.halt = haltChildren
	if h, ok := l.(halter); ok {
		n.halt, n.resetsOwn = h.halt, true
	}
}
