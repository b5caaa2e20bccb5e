package bt

import (
	"cmp"
	"fmt"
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

func (c *Context) keptResults(n *node) (t tally) {
	for _, child := range n.kids {
		t.add(c.status(child))
	}
	return t
}

func (c *Context) tickUnfinished(n *node, position int, t *tally) {
	if child := n.kids[position]; !c.status(child).isFinished() {
		t.add(c.keep(child, c.tickChild(n, position)))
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

func (c *Context) threshold(n *node, p In[int]) int {
	count, err := threshold(p, p.Get(c), len(n.kids))
	if err != nil {
		c.raise(err)
	}
	return count
}

func (c *compiler) checkThreshold(n *node, p In[int]) error {
	count, _ := literalOf(p)
	_, err := threshold(p, count, len(c.outline.Nodes[n.id].Children))
	return err
}

type parallel struct {
	SuccessCount In[int] `port:"success_count" default:"-1" doc:"how many children must succeed; -1 is all"`
	FailureCount In[int] `port:"failure_count" default:"1" doc:"how many children must fail; -1 is all"`
}

func (p *parallel) prepare(c *compiler, n *node) error {
	return cmp.Or(c.checkThreshold(n, p.SuccessCount), c.checkThreshold(n, p.FailureCount))
}

func (p *parallel) tick(c *Context, n *node) Status {
	enough, tooMany := c.threshold(n, p.SuccessCount), c.threshold(n, p.FailureCount)
	skippedCount, t := p.SuccessCount.Get(c) < 0, c.keptResults(n)
	for position := range n.kids {
		c.tickUnfinished(n, position, &t)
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

type parallelAll struct {
	MaxFailures In[int] `port:"max_failures" default:"1" doc:"how many failed children make it fail; -1 is all"`
}

func (p *parallelAll) prepare(c *compiler, n *node) error { return c.checkThreshold(n, p.MaxFailures) }

func (p *parallelAll) tick(c *Context, n *node) Status {
	tooMany, t := c.threshold(n, p.MaxFailures), c.keptResults(n)
	for position := range n.kids {
		c.tickUnfinished(n, position, &t)
	}
	switch {
	case t.skipped == len(n.kids):
		return Skipped
	case t.successes+t.failures+t.skipped < len(n.kids):
		return Running
	}
	return statusOf(t.failures < tooMany)
}
