package why

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A family words the rules of some node types. A part that is nil, or finds nothing, leaves it to the scene.
type family struct {
	withheld func(s *scene) string                        // why it ticked no child; for a leaf, why it gave its result
	leftOut  func(s *scene, child *node) finding          // why it ticked other children, but not this one
	gave     func(s *scene) finding                       // why it gave its result, having ticked a child
	cutOff   func(s *scene, halt int) finding             // why it halted a child, if not as leftOut says
	chose    func(s *scene, i int, target string) finding // why it started a child
}

var families = map[string]family{
	"Sequence": linear(bt.Success), "AsyncSequence": linear(bt.Success), "SequenceWithMemory": linear(bt.Success),
	"Fallback": linear(bt.Failure), "AsyncFallback": linear(bt.Failure),
	"ReactiveSequence": reactive(bt.Success), "ReactiveFallback": reactive(bt.Failure),
	"TryCatch": tryCatch, "Parallel": parallel, "ParallelAll": parallel,
	"IfThenElse": branch, "WhileDoElse": branch,
	"Switch2": switcher, "Switch3": switcher, "Switch4": switcher, "Switch5": switcher, "Switch6": switcher,

	def.SubTreeType: {}, "Inverter": mapping("it inverts "), "ForceSuccess": mapping("it overrides "),
	"ForceFailure": mapping("it overrides "), "KeepRunningUntilFailure": mapping("it goes on until a failure of "),
	"Repeat": rounds("num_cycles", "cycles", bt.Success), "RetryUntilSuccessful": rounds("num_attempts", "attempts", bt.Failure),
	"LoopInt": loop, "LoopDouble": loop, "LoopBool": loop, "LoopString": loop,
	"RunOnce": runOnce, "Precondition": precondition, "Timeout": timeout, "Delay": delay, "Cooldown": cooldown,
	"BlackboardCheckInt": check, "BlackboardCheckDouble": check, "BlackboardCheckBool": check, "BlackboardCheckString": check,
	"Debounce":          steady("it keeps its result until a change has lasted"),
	"Hold":              steady("it was still holding its earlier result"),
	"SkipUnlessUpdated": updated, "WaitValueUpdate": updated, "WasEntryUpdated": updated,

	"Sleep": sleep, "Hysteresis": hysteresis, "ScriptCondition": scriptCondition,
	"Script": {}, "SetBlackboard": {}, "UnsetBlackboard": {}, "AlwaysSuccess": {}, "AlwaysFailure": {},
}

// nav2Families are apart because a trace marks them as custom.
var nav2Families = map[string]family{
	"PipelineSequence": pipeline, "NonblockingSequence": pipeline, "PersistentSequence": persistent,
	"RecoveryNode": recovery, "RoundRobin": roundRobin, "RateController": rateController, "SingleTrigger": singleTrigger,
}

func init() {
	for id, f := range nav2Families {
		families[id] = f
	}
}

// kindOf returns the type whose rules a node followed, or "" if they are not known.
func kindOf(n record.Node) string {
	id := n.Type
	if n.StandIn != "" {
		id = n.StandIn
	}
	_, known := families[id]
	if _, isNav2 := nav2Families[id]; isNav2 || known && (!n.Custom || n.StandIn != "") {
		return id
	}
	return ""
}
