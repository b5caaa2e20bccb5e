package bt

import (
	"cmp"
	"fmt"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Both parallel nodes count the results that their children keep, so they need no memory.

type tally struct{ successes, failures, skipped int }

func (t *tally) add(s Status) {
	switch s {
	case Success:
		t.successes++
	case Failure:
		t.failures++
	case Skipped:
		t.skipped++
	}
}

func keptResults(e *engine, n *node) (t tally) {
	for _, child := range n.kids {
		t.add(e.state.status(child))
	}
	return t
}

func tickUnfinished(e *engine, n *node, position int, t *tally) {
	if child := n.kids[position]; !e.state.status(child).isFinished() {
		t.add(e.state.keep(child, e.tickChild(n, position)))
	}
}

// threshold resolves a count, which goes back from the number of children if it is negative.
func threshold(p In[int], count, children int) (int, error) {
	if count > children {
		return 0, fmt.Errorf("%s is %d, but the number of children is %d", p.b.name, count, children)
	}
	if count < 0 {
		return max(children+count+1, 0), nil
	}
	return count, nil
}

func readThreshold(e *engine, n *node, p In[int]) int {
	count, err := threshold(p, p.Get(&e.Context), len(n.kids))
	if err != nil {
		e.raise(err)
	}
	return count
}

func checkThreshold(c *compiler, n *node, p In[int]) error {
	count, _ := literalOf(p)
	_, err := threshold(p, count, len(c.outline.Nodes[n.id].Children))
	return err
}

var parallelType = builtin(spec.Spec{
	ID: "Parallel", Flow: spec.SideBySide,
	Doc: "It ticks its unfinished children, and ends as soon as a count is met or success is out of reach. " +
		"With a negative `success_count`, skipped children count towards it.",
}, &parallel{})

type parallel struct {
	SuccessCount In[int] `port:"success_count" role:"successes" default:"-1" doc:"how many children must succeed; -1 is all"`
	FailureCount In[int] `port:"failure_count" role:"failures" default:"1" doc:"how many children must fail; -1 is all"`
}

func (p *parallel) prepare(c *compiler, n *node) error {
	return cmp.Or(checkThreshold(c, n, p.SuccessCount), checkThreshold(c, n, p.FailureCount))
}

func (p *parallel) tick(e *engine, n *node) Status {
	enough, tooMany := readThreshold(e, n, p.SuccessCount), readThreshold(e, n, p.FailureCount)
	skippedCount, t := p.SuccessCount.Get(&e.Context) < 0, keptResults(e, n)
	for position := range n.kids {
		tickUnfinished(e, n, position, &t)
		if t.successes >= enough || skippedCount && t.successes+t.skipped >= enough {
			return Success
		}
		if t.failures == tooMany || len(n.kids)-t.failures < enough {
			return Failure
		}
	}
	if t.skipped == len(n.kids) {
		return Skipped
	}
	return Running
}

var parallelAllType = builtin(spec.Spec{
	ID: "ParallelAll", Targets: spec.NewerOnly, Flow: spec.SideBySide, WaitsForAll: true,
	Doc: "It waits for every child, and then fails if at least that many have failed.",
}, &parallelAll{})

type parallelAll struct {
	MaxFailures In[int] `port:"max_failures" role:"failures" default:"1" doc:"how many failed children make it fail; -1 is all"`
}

func (p *parallelAll) prepare(c *compiler, n *node) error { return checkThreshold(c, n, p.MaxFailures) }

func (p *parallelAll) tick(e *engine, n *node) Status {
	tooMany, t := readThreshold(e, n, p.MaxFailures), keptResults(e, n)
	for position := range n.kids {
		tickUnfinished(e, n, position, &t)
	}
	switch {
	case t.skipped == len(n.kids):
		return Skipped
	case t.successes+t.failures+t.skipped < len(n.kids):
		return Running
	}
	return statusOf(t.failures < tooMany)
}
