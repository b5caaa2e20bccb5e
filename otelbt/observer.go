package otelbt

import (
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
)

// An observer passes one instance's events to its tally and its spans.
type observer struct {
	instance  *bt.Instance
	meters    *meters
	tally     tally
	spans     spans
	tickBegan time.Time
}

func (o *observer) adoptTree() {
	tree := o.instance.Tree()
	o.tally.follow(o.meters.countersOf(tree))
	o.spans.outline = inside.Outline(tree)
}

// listener deals with the commonest event itself, a node that ends at once, because copying an Event costs more than counting it.
func (o *observer) listener() func(bt.Event) {
	return func(e bt.Event) {
		if e.Kind == bt.EventStart && e.Status != bt.Running && len(o.spans.halted) == 0 {
			o.tally.add(int32(e.Node.UID()-1), resultOf(e.Status))
		} else {
			o.hear(&e)
		}
	}
}

func (o *observer) hear(e *bt.Event) {
	node := int32(e.Node.UID() - 1)
	if len(o.spans.halted) > 0 && e.Kind != bt.EventHalt {
		o.spans.endHalted(e)
	}
	switch e.Kind {
	case bt.EventStart, bt.EventRunning, bt.EventGuard:
		if e.Status != bt.Running {
			o.tally.add(node, resultOf(e.Status))
		}
		if e.Kind != bt.EventStart || e.Status == bt.Running { // a node that ends at once has no span
			o.spans.ticked(node, e)
		}
	case bt.EventHalt:
		o.tally.add(node, halted)
		if o.spans.halt(node); !o.spans.inTick {
			o.tally.flush()
		}
	case bt.EventTickBegin:
		o.tickBegan = time.Now()
		o.spans.beginTick(o.tickBegan)
	case bt.EventTickEnd:
		o.meters.recordTick(o.tally.tree, time.Since(o.tickBegan))
		o.tally.flush()
		o.spans.endTick(e)
	case bt.EventFault:
		o.tally.tree.faults.Add(1)
		o.spans.fault(node, e.Err)
	case bt.EventOverrun:
		o.tally.tree.overruns.Add(1)
		o.spans.overrun(e.Err)
	case bt.EventReplace:
		o.spans.closeRun()
		o.adoptTree()
	}
}
