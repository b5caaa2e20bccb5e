package bt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// OnOverrun calls f, between ticks, after each tick that outlasted the period.
// Observers hear of it with or without this option. A panic in f is a [Fault].
func OnOverrun(f func(*Overrun)) RunOption { return RunOption{onOverrun: f} }

// An Overrun is a tick that took longer than the period of [Instance.Run].
type Overrun struct {
	_ extensible

	Took, Period time.Duration
	Nodes        []NodeTime // under WithTiming, those that took any time, the slowest first
}

// A NodeTime is the time that a node took in one tick, without its children.
type NodeTime struct {
	_ extensible

	Node NodeInfo
	Took time.Duration
}

// Error describes the overrun and its slowest nodes.
func (o *Overrun) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "a tick took %v, longer than the period of %v", o.Took, o.Period)
	for _, n := range o.Nodes[:min(len(o.Nodes), 3)] {
		fmt.Fprintf(&text, "; %s took %v", n.Node.Path(), n.Took)
	}
	return text.String()
}

func reportOverrun(e *engine, took, period time.Duration, opts []RunOption) error {
	overrun := &Overrun{Took: took, Period: period}
	at := map[NodeInfo]int{}
	for _, t := range e.extra.services.observers.timings {
		if i, again := at[t.Node]; again {
			overrun.Nodes[i].Took += t.Took
		} else if t.Took > 0 {
			at[t.Node], overrun.Nodes = len(overrun.Nodes), append(overrun.Nodes, t)
		}
	}
	slices.SortStableFunc(overrun.Nodes, func(a, b NodeTime) int { return cmp.Compare(b.Took, a.Took) })
	err := e.announce(Event{Kind: EventOverrun, Err: overrun, Took: took})
	for _, option := range opts {
		if option.onOverrun == nil {
			continue
		}
		if fault := try("OnOverrun", option.onOverrun, overrun); fault != nil {
			err = errors.Join(err, e.faultBetweenTicks(fault))
		}
	}
	return err
}
