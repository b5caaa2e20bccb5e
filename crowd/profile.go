package crowd

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/text/term"
)

// A Profile says where a crowd's time went, with the dearest node first.
type Profile []NodeCost

// A NodeCost is what one node took in all agents, without its children. Its figures are estimated from a sample.
type NodeCost struct {
	_ [0]func() // fields may be added

	Node  bt.NodeInfo
	Ticks int
	Took  time.Duration
}

// StartProfile times the nodes in one of so many ticks, chosen at random, from the next frame on. Call it between frames.
// A timed tick is slower and allocates, but does the same as any other.
func (c *Crowd) StartProfile(oneIn int) {
	for i := range c.frame.workers {
		c.frame.workers[i].sampler = &sampler{oneIn: max(oneIn, 1), clockCost: clockCost(), costs: map[bt.NodeInfo]NodeCost{}}
	}
}

// StopProfile returns what has been measured since StartProfile. Call it between frames.
func (c *Crowd) StopProfile() Profile {
	sums := map[bt.NodeInfo]NodeCost{}
	for i := range c.frame.workers {
		w := &c.frame.workers[i]
		if w.sampler == nil {
			continue
		}
		for node, cost := range w.sampler.costs {
			sums[node] = NodeCost{Node: node, Ticks: sums[node].Ticks + cost.Ticks, Took: max(sums[node].Took+cost.Took, 0)}
		}
		w.sampler = nil
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b NodeCost) int {
		return cmp.Or(cmp.Compare(b.Took, a.Took), a.Node.UID()-b.Node.UID())
	})
}

// String returns a table of the twenty dearest nodes.
func (p Profile) String() string {
	const shown = 20
	var total time.Duration
	for _, cost := range p {
		total += cost.Took
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "share\ttime\tticks\teach\t  node\n")
	for _, cost := range p[:min(len(p), shown)] {
		fmt.Fprintf(table, "%.1f%%\t%v\t%d\t%v\t  %s\n", 100*float64(cost.Took)/float64(max(total, 1)), cost.Took.Round(time.Microsecond),
			cost.Ticks, cost.Took/time.Duration(max(cost.Ticks, 1)), term.Safe(cost.Node.Path()))
	}
	_ = table.Flush() // a Builder cannot fail
	return text.String()
}

type sampler struct {
	oneIn     int
	clockCost time.Duration
	costs     map[bt.NodeInfo]NodeCost
}

func (w *worker) tickSampled(instance unsafe.Pointer) (time.Duration, error) {
	s := w.sampler
	if rand.IntN(s.oneIn) > 0 {
		return w.shift.Tick(instance, w.now)
	}
	return w.shift.TickTimed(instance, w.now, func(node any, took time.Duration) {
		cost := s.costs[node.(bt.NodeInfo)]
		cost.Ticks, cost.Took = cost.Ticks+s.oneIn, cost.Took+(took-s.clockCost)*time.Duration(s.oneIn)
		s.costs[node.(bt.NodeInfo)] = cost
	})
}

// clockCost is what timing nothing at all gives.
func clockCost() time.Duration {
	readings := make([]time.Duration, 101)
	for i := range readings {
		readings[i] = time.Since(time.Now())
	}
	slices.Sort(readings)
	return readings[len(readings)/2]
}
