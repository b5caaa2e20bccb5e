package collect

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/record"
)

// A Plan is what the collectors of one tree share. Goroutines may too.
type Plan struct{ part *part }

// NewPlan does no work until it is used.
func NewPlan(tree *bt.Tree) Plan { return Plan{newPart(tree, nil)} }

// Header describes the tree.
func (p Plan) Header() record.Header { return p.part.header() }

// Ticks is as the function [Ticks], for a trace that has some ticks already.
// If it goes on from the last of them, the entries that the instance has now are not listed again.
func (p Plan) Ticks(instance *bt.Instance, ticksBefore int, goesOn bool, emit func(record.Tick)) *Collector {
	c := &Collector{decoder: newDecoder(p.part, ticksBefore), emit: emit}
	w := tape.NewWriter(collectorSink{c}, spell)
	if goesOn {
		slots, entries := inside.Entries(instance)
		w.LookAtAll(tape.Board{Slots: slots, Entries: entries}, tape.Tree)
		w.Flush()
		c.decoder.board.takeChanges()
	}
	inside.Tape(instance, w)
	return c
}

// Stop takes the Collector off its instance, and returns what has happened since the last tick.
func (c *Collector) Stop() record.End {
	c.stopped = true
	return c.decoder.end(record.Closed)
}
