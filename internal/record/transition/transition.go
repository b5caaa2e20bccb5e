// Package transition converts between ticks and what BehaviorTree.CPP reports instead: the changes of
// each node's stored status.
package transition

import (
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A Change is a node's new status.
type Change struct {
	At     time.Duration
	UID    int
	Status bt.Status
}

// traits are what a type's rules imply for the order of changes.
type traits uint16

const (
	inTurn      traits = 1 << iota // ticks its children left to right, until one is RUNNING
	reactive                       // begins at its first child on every tick, and resets all but the RUNNING one
	together                       // goes on past a RUNNING child
	repeats                        // ticks a finished child again without a reset
	loops                          // may go back to a child within a tick
	prompt                         // never ends a tick as RUNNING unless a child is
	waits                          // may stay RUNNING before it ticks its first child
	silent                         // does not report RUNNING on entry
	maySkip                        // may return SKIPPED and report nothing
	quietIfIdle                    // reports RUNNING on entry only if it goes on to tick its child
	resetsLate                     // resets its child after its own result
	remembers                      // may begin at a later child than the first
)

var traitsByType = map[string]traits{
	"Sequence": inTurn | prompt, "Fallback": inTurn | prompt,
	"AsyncSequence": inTurn, "AsyncFallback": inTurn, "SequenceWithMemory": inTurn | remembers,
	"ReactiveSequence": inTurn | reactive | prompt, "ReactiveFallback": inTurn | reactive | prompt,
	"Parallel": together | prompt, "ParallelAll": together | prompt,
	"IfThenElse": prompt, "WhileDoElse": prompt | repeats, "TryCatch": prompt,
	"Switch2": silent | prompt, "Switch3": silent | prompt, "Switch4": silent | prompt,
	"Switch5": silent | prompt, "Switch6": silent | prompt,

	def.SubTreeType: prompt, "Inverter": prompt, "ForceSuccess": prompt, "ForceFailure": prompt, "Timeout": prompt,
	"Repeat": loops, "RetryUntilSuccessful": loops, "KeepRunningUntilFailure": 0, "Delay": waits,
	"RunOnce": prompt | quietIfIdle | maySkip, "Precondition": silent | maySkip,
	"LoopInt": quietIfIdle, "LoopDouble": quietIfIdle, "LoopBool": quietIfIdle, "LoopString": quietIfIdle,
	"SkipUnlessUpdated": silent | resetsLate | maySkip, "WaitValueUpdate": silent | resetsLate,
	"Debounce": waits, "Hold": waits, "Cooldown": waits, "BlackboardCheckInt": waits,
	"BlackboardCheckDouble": waits, "BlackboardCheckBool": waits, "BlackboardCheckString": waits,

	"PipelineSequence": together | repeats | prompt, "NonblockingSequence": together | repeats | prompt,
	"PersistentSequence": inTurn | prompt | remembers, "RecoveryNode": loops | prompt, "RoundRobin": loops | prompt,
	"RateController": waits,
}

// A node is a node of the header and its stored status.
type node struct {
	record.Node
	traits
	rules    string // the type whose rules it follows
	children []*node
	parent   *node // nil for the root
	position int   // among its siblings, from 1
	status   bt.Status
}

func (t traits) has(some traits) bool { return t&some != 0 }

// newNodes returns the nodes by UID. The first is unused.
func newNodes(h record.Header) []node {
	nodes := make([]node, len(h.Nodes)+1)
	for i, described := range h.Nodes {
		n := &nodes[i+1]
		n.Node, n.rules = described, described.Type
		if n.StandIn != "" {
			n.rules = n.StandIn
		}
		if n.Parent != 0 {
			n.parent = &nodes[n.Parent]
			n.parent.children = append(n.parent.children, n)
			n.position = len(n.parent.children)
		}
	}
	for i := range nodes {
		n, known := &nodes[i], false
		if n.traits, known = traitsByType[n.rules]; len(n.children) == 0 {
			n.traits = silent | waits
		} else if !known {
			n.traits = together | loops // anything is possible
		}
	}
	return nodes
}

// goOn is the result with which a child lets an inTurn node go on to the next.
func (n *node) goOn() bt.Status {
	if strings.HasSuffix(n.rules, "Fallback") {
		return bt.Failure
	}
	return bt.Success
}

func isFinished(s bt.Status) bool { return s == bt.Success || s == bt.Failure }
