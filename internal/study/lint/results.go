package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// results is a set of statuses. Each set errs on the large side, so what it lacks cannot happen.
type results uint8

const (
	success results = 1 << iota
	failure
	running
	skipped

	ended    = success | failure
	anything = ended | running | skipped
)

var statuses = map[string]results{"SUCCESS": success, "FAILURE": failure, "RUNNING": running, "SKIPPED": skipped}

func (r results) has(some results) bool { return r&some != 0 }

func (r results) String() string {
	names := slices.DeleteFunc([]string{"SUCCESS", "FAILURE", "RUNNING", "SKIPPED"}, func(name string) bool { return !r.has(statuses[name]) })
	return strings.Join(names, " or ")
}

func when(condition bool, r results) results {
	if condition {
		return r
	}
	return 0
}

// swap replaces one status with another.
func (r results) swap(from, to results) results { return r&^from | when(r.has(from), to) }

// goOn is the result after which a Sequence or a Fallback of any kind moves to its next child.
func (n *node) goOn() results {
	if strings.HasSuffix(n.kind, "Fallback") {
		return failure
	}
	return success
}

// analyse works out n's results from its children's.
func (n *node) analyse() {
	guards := when(n.has(def.SuccessIf), success) | when(n.has(def.FailureIf), failure) | when(n.has(def.SkipIf) || n.has(def.While), skipped)
	view := func(of func(*node) results, starting bool, unknown results) results {
		var children []results
		for _, c := range n.children {
			children = append(children, of(c))
		}
		switch {
		case len(children) == 0:
			return guards | n.leaf(starting)
		case n.kind == "":
			return guards | unknown
		case n.category() == def.Control:
			return guards | n.control(children, starting)
		}
		return guards | n.decorator(children[0], starting)
	}
	n.can = view(func(c *node) results { return c.can }, false, anything)
	n.atOnce = view(func(c *node) results { return c.atOnce }, true, anything)
	n.likely = view(func(c *node) results { return c.likely }, false, ended|running)
	if !n.showsSkip() && !guards.has(skipped) {
		n.likely &^= skipped
	}
}

// showsSkip reports whether the file gives a reason for n's own logic to skip, rather than just leaving it open.
func (n *node) showsSkip() bool {
	switch n.kind {
	case "SkipUnlessUpdated", "RunOnce":
		return true
	}
	return slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return statuses[n.text(a.Name)] == skipped }) ||
		slices.ContainsFunc(n.children, func(c *node) bool { return c.likely.has(skipped) })
}

func (n *node) leaf(starting bool) results {
	switch n.kind {
	case "AlwaysSuccess", "Script", "SetBlackboard", "UnsetBlackboard":
		return success
	case "AlwaysFailure":
		return failure
	case "Sleep":
		return n.after("msec", success, starting)
	case "WasEntryUpdated":
		return ended
	}
	return ended | when(n.category() != def.Condition, running)
}

// after gives the results of a node that first waits for the time in a port.
func (n *node) after(port string, then results, starting bool) results {
	wait, known := n.number(port)
	return when(!known || wait > 0, running) | when(!starting || !known || wait <= 0, then)
}

func (n *node) statusIn(port string) results { return cmp.Or(statuses[n.text(port)], anything) }

// rounds returns the port that limits a Repeat or a Retry, and the result that it counts.
func (n *node) rounds() (port string, counted results) {
	switch n.kind {
	case "Repeat":
		return "num_cycles", success
	case "RetryUntilSuccessful":
		return "num_attempts", failure
	}
	return "", 0
}

func (n *node) decorator(child results, starting bool) results {
	switch n.kind {
	case def.SubTreeType:
		return child | when(n.children[0].isPlaceholder(), ended)
	case "Inverter":
		return child&^ended | when(child.has(success), failure) | when(child.has(failure), success)
	case "ForceSuccess":
		return child.swap(failure, success)
	case "ForceFailure":
		return child.swap(success, failure)
	case "KeepRunningUntilFailure":
		return child.swap(success|skipped, running)
	case "Repeat", "RetryUntilSuccessful":
		port, counted := n.rounds()
		switch limit, known := n.number(port); {
		case !known || limit < -1:
			return child | counted | running
		case limit == 0:
			return counted
		case limit == 1:
			return child
		case limit == -1 || starting:
			return child.swap(counted, running)
		}
		return child | when(child.has(counted), running)
	case "RunOnce":
		skips, known := value.ParseBool(n.text("then_skip"))
		return child | when(skips || !known, skipped) | when(starting && (!skips || !known), n.children[0].can&ended)
	case "Timeout":
		return child | when(child.has(running) && !starting, failure)
	case "Delay":
		return n.after("delay_msec", child, starting)
	case "Precondition":
		return child | n.statusIn("else")
	case "LoopInt", "LoopDouble", "LoopBool", "LoopString":
		hasItems := n.has("queue") && !strings.HasPrefix(n.text("queue"), "{")
		return child&^success | running | when(!starting || !hasItems || child.has(skipped), n.statusIn("if_empty"))
	case "SkipUnlessUpdated":
		return child | skipped
	case "WaitValueUpdate", "RateController":
		return child | running
	case "SingleTrigger":
		return child | failure
	case "BlackboardCheckInt", "BlackboardCheckDouble", "BlackboardCheckBool", "BlackboardCheckString":
		return child | failure | n.statusIn("return_on_mismatch")
	case "Debounce", "Hold", "Cooldown":
		return child | ended
	}
	return anything
}

// inOrder gives the results of children that run one after another.
func inOrder(children []results, goOn results, yields, starting bool) (r results) {
	passed := skipped // what it returns if there is no further child
	for i, child := range children {
		if yields && i < len(children)-1 && child.has(goOn) {
			r |= running
			child &^= when(starting, goOn)
		}
		r |= child &^ (goOn | skipped)
		if !child.has(goOn | skipped) {
			return r
		}
		passed = when(child.has(skipped), passed) | child&goOn
	}
	return r | passed
}

func (n *node) control(children []results, starting bool) results {
	some, all := results(0), anything
	for _, child := range children {
		some, all = some|child, all&child
	}
	first, last := children[0], len(children)-1
	switch n.kind {
	case "Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "PipelineSequence":
		return inOrder(children, n.goOn(), false, starting)
	case "AsyncSequence", "AsyncFallback":
		return inOrder(children, n.goOn(), true, starting)
	case "SequenceWithMemory":
		return inOrder(children, success, true, starting) | when(starting, some&failure) // it starts again at a child that failed
	case "PersistentSequence":
		return some&^skipped | success
	case "NonblockingSequence":
		return some&(failure|running) | success | all&skipped
	case "Parallel":
		need, tolerated, known := n.thresholds()
		if !known || need <= 0 || tolerated <= 0 {
			return anything
		}
		winners := 0
		for _, child := range children {
			if child.has(success | skipped) {
				winners++
			}
		}
		return when(winners >= need, success) | some&failure | when(some.has(running|skipped), running) | all&skipped
	case "ParallelAll":
		return when(!slices.Contains(children, running), ended) | some&running | all&skipped
	case "RoundRobin":
		return ended | some&running | all&skipped
	case "IfThenElse", "WhileDoElse":
		if last == 0 {
			return anything
		}
		otherwise := failure
		if last >= 2 {
			otherwise = children[2]
		}
		return first&^ended | when(first.has(success), children[1]) | when(first.has(failure), otherwise)
	case "Switch2", "Switch3", "Switch4", "Switch5", "Switch6":
		return some
	case "TryCatch":
		try := inOrder(children[:last], success, false, starting)
		return try | when(try.has(failure), children[last]&running)
	case "RecoveryNode":
		return first | when(first.has(skipped), failure) | some&running
	}
	return anything
}

// thresholds returns a Parallel's counts of successes and failures, if both are literals.
func (n *node) thresholds() (successes, failures int, known bool) {
	count := func(port string) (int, bool) {
		k, ok := n.number(port)
		if k < 0 {
			k += len(n.children) + 1
		}
		return k, ok
	}
	successes, knowsSuccesses := count("success_count")
	failures, knowsFailures := count("failure_count")
	return successes, failures, knowsSuccesses && knowsFailures
}

// isPlaceholder reports whether n only stands for a tree that is yet to be written, and may then do anything.
func (n *node) isPlaceholder() bool {
	if len(n.children) == 1 && n.category() == def.Control {
		return n.children[0].isPlaceholder()
	}
	return n.kind == "AlwaysSuccess" || n.kind == "AlwaysFailure"
}
