package bt

import (
	"fmt"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A logic is a built-in's struct. The engine resets its children and clears its working memory when it ends.
//
// What it must remember across a child's tick belongs in its memory or in its children's statuses.
type logic interface {
	tick(*Context, *node) Status
}

// A halter is a logic that halts its children in its own way.
type halter interface {
	halt(*Context, *node)
}

func wireLogic(n *node) {
	l := n.bound.(logic)
	n.own = func(c *Context, n *node) Status {
		c.node = n.id
		return c.finish(n, l.tick(c, n))
	}
	n.halt = haltChildren
	if h, ok := l.(halter); ok {
		n.halt, n.tidy = h.halt, true
	}
}

// builtins is the catalogue, by ID. It is filled in by init because the types refer to the compiler.
var builtins = map[string]*def.Type{}

func init() {
	type none struct{}
	add := func(category def.Category, id string, prototype any, s shape) *nodeType {
		if s.wire == nil {
			s.wire = wireLogic
		}
		t := newType(id, category, reflect.ValueOf(prototype), s)
		t.Builtin, builtins[id] = true, &t.Type
		return t
	}
	control := func(id string, prototype any, least, most int, s shape) *nodeType {
		s.least, s.most = least, most
		return add(def.Control, id, prototype, s)
	}
	decorator := func(id string, prototype any, s shape) {
		s.least, s.most = 1, 1
		add(def.Decorator, id, prototype, s)
	}

	for name, goOn := range map[string]Status{"Sequence": Success, "Fallback": Failure} {
		control(name, &none{}, 1, unlimited, shape{wire: wireLinear(goOn, false), working: placeBytes})
		control("Reactive"+name, &none{}, 1, unlimited, shape{wire: wireLinear(goOn, true), working: placeBytes})
		control("Async"+name, &yielding{goOn}, 1, unlimited, shape{working: placeBytes})
	}
	control("SequenceWithMemory", &sequenceWithMemory{}, 1, unlimited, shape{kept: placeBytes})
	control("TryCatch", &tryCatch{}, 2, unlimited, shape{working: placeBytes})
	control("Parallel", &parallel{}, 1, unlimited, shape{})
	control("ParallelAll", &parallelAll{}, 1, unlimited, shape{})
	control("IfThenElse", &ifThenElse{}, 2, 3, shape{})
	control("WhileDoElse", &whileDoElse{}, 2, 3, shape{})
	for cases := 2; cases <= 6; cases++ {
		t := control(fmt.Sprint("Switch", cases), &switcher{}, cases+1, cases+1, shape{})
		t.Ports, t.fields = t.Ports[:1+cases], t.fields[:1+cases]
	}

	add(def.SubTree, def.SubTreeType, &none{}, shape{wire: wireMapping(Success, Failure, Skipped)})
	decorator("Inverter", &none{}, shape{wire: wireMapping(Failure, Success, Skipped)})
	decorator("ForceSuccess", &none{}, shape{wire: wireMapping(Success, Success, Skipped)})
	decorator("ForceFailure", &none{}, shape{wire: wireMapping(Failure, Failure, Skipped)})
	decorator("KeepRunningUntilFailure", &none{}, shape{wire: wireMapping(Running, Failure, Running)})
	decorator("RunOnce", &runOnce{}, shape{kept: 1})
	decorator("Precondition", &precondition{}, shape{})
	for name, typ := range map[string]reflect.Type{
		"Int": reflect.TypeFor[int](), "Double": reflect.TypeFor[float64](),
		"Bool": reflect.TypeFor[bool](), "String": reflect.TypeFor[string](),
	} {
		decorator("BlackboardCheck"+name, &blackboardCheck{typ: value.TypeOf(typ)}, shape{})
	}

	decorator("Repeat", &repeat{}, shape{working: wordBytes})
	decorator("RetryUntilSuccessful", &retry{}, shape{working: wordBytes})
	decorator("LoopInt", &loop[int]{}, shape{working: wordBytes})
	decorator("LoopDouble", &loop[float64]{}, shape{working: wordBytes})
	decorator("LoopBool", &loop[bool]{}, shape{working: wordBytes})
	decorator("LoopString", &loop[string]{}, shape{working: wordBytes})

	decorator("Timeout", &timeout{}, shape{working: deadlineBytes})
	decorator("Delay", &delay{}, shape{working: deadlineBytes})
	add(def.Action, "Sleep", &sleep{}, shape{working: deadlineBytes})

	add(def.Condition, "Hysteresis", &hysteresis{}, shape{kept: 1})
	decorator("Debounce", &debounce{}, shape{kept: steadyBytes})
	decorator("Hold", &hold{}, shape{kept: steadyBytes})
	decorator("Cooldown", &cooldown{}, shape{kept: steadyBytes})

	add(def.Action, "WasEntryUpdated", &wasUpdated{}, shape{kept: wordBytes})
	decorator("SkipUnlessUpdated", &unlessUpdated{otherwise: Skipped}, shape{kept: wordBytes})
	decorator("WaitValueUpdate", &unlessUpdated{otherwise: Running}, shape{kept: wordBytes})
	add(def.Action, "SetBlackboard", &setBlackboard{}, shape{})
	add(def.Action, "UnsetBlackboard", &unsetBlackboard{}, shape{})

	add(def.Action, "Script", &scriptAction{}, shape{wire: wireScript})
	add(def.Condition, "ScriptCondition", &scriptCondition{}, shape{wire: wireScript})
	add(def.Action, "AlwaysSuccess", &none{}, shape{wire: wireCheck(func(*Context) bool { return true })})
	add(def.Action, "AlwaysFailure", &none{}, shape{wire: wireCheck(func(*Context) bool { return false })})
}
