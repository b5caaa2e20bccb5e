package bt

import (
	"strconv"
	"time"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// build makes a built-in node, placed where the builder was called. Attributes come as name, text.
func build(id string, children []Node, attrs ...string) Node {
	n := &def.Node{Type: id, Impl: builtins[id], Children: definitions(children), Pos: source.Caller()}
	for i := 0; i < len(attrs); i += 2 {
		n.Attrs = append(n.Attrs, def.Attr{Name: attrs[i], Text: attrs[i+1], Pos: n.Pos})
	}
	return Node{n}
}

// milliseconds rounds up, since 0 means "no limit" to a Timeout.
func milliseconds(d time.Duration) string {
	whole := d.Milliseconds()
	if d%time.Millisecond > 0 {
		whole++
	}
	return strconv.FormatInt(whole, 10)
}

// Builtin returns the built-in node of that ID, such as "Switch3" or "Cooldown".
// Give it its ports with [Node.With] and its children with [Node.Children].
func Builtin(id string) Node { return build(id, nil) }

// Sequence ticks its children in order until one does not succeed, and resumes at the running one.
func Sequence(children ...Node) Node { return build("Sequence", children) }

// Fallback ticks its children in order until one does not fail, and resumes at the running one.
func Fallback(children ...Node) Node { return build("Fallback", children) }

// ReactiveSequence is a [Sequence] that begins at its first child on every tick, so that an earlier
// child can preempt a running one.
func ReactiveSequence(children ...Node) Node { return build("ReactiveSequence", children) }

// ReactiveFallback is a [Fallback] that begins at its first child on every tick, so that an earlier
// child can preempt a running one.
func ReactiveFallback(children ...Node) Node { return build("ReactiveFallback", children) }

// Parallel ticks all its unfinished children. It succeeds when all have and fails when one does,
// unless its ports success_count and failure_count say otherwise.
func Parallel(children ...Node) Node { return build("Parallel", children) }

// Inverter swaps its child's SUCCESS and FAILURE.
func Inverter(child Node) Node { return build("Inverter", []Node{child}) }

// ForceSuccess succeeds when its child ends.
func ForceSuccess(child Node) Node { return build("ForceSuccess", []Node{child}) }

// ForceFailure fails when its child ends.
func ForceFailure(child Node) Node { return build("ForceFailure", []Node{child}) }

// RunOnce runs its child to a result once, and is then skipped until [Instance.Reset].
func RunOnce(child Node) Node { return build("RunOnce", []Node{child}) }

// Repeat runs its child until it has succeeded that many times, or fails. A count of -1 is endless.
func Repeat(cycles int, child Node) Node {
	return build("Repeat", []Node{child}, "num_cycles", strconv.Itoa(cycles))
}

// RetryUntilSuccessful runs its child until it succeeds, or has failed that many times.
// A count of -1 is endless.
func RetryUntilSuccessful(attempts int, child Node) Node {
	return build("RetryUntilSuccessful", []Node{child}, "num_attempts", strconv.Itoa(attempts))
}

// Timeout halts its child and fails once d, rounded up to milliseconds, has passed. Zero is no limit.
func Timeout(d time.Duration, child Node) Node {
	return build("Timeout", []Node{child}, "msec", milliseconds(d))
}

// Sleep is RUNNING until d, rounded up to milliseconds, has passed.
func Sleep(d time.Duration) Node { return build("Sleep", nil, "msec", milliseconds(d)) }

// Script runs a script and succeeds.
func Script(code string) Node { return build("Script", nil, "code", code) }

// ScriptCondition succeeds if the last value of a script is true.
func ScriptCondition(code string) Node { return build("ScriptCondition", nil, "code", code) }

// AlwaysSuccess succeeds.
func AlwaysSuccess() Node { return build("AlwaysSuccess", nil) }

// AlwaysFailure fails.
func AlwaysFailure() Node { return build("AlwaysFailure", nil) }

// SubTree calls the tree that [WithSubtree] gives that ID, in a blackboard scope of its own.
// [Node.With] remaps its keys.
func SubTree(id string) Node {
	n := build(def.SubTreeType, nil)
	n.def.Callee = id
	return n
}
