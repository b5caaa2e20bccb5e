// Package collect turns what a running instance does into the ticks of a trace.
//
// The engine writes a tape, which costs little, and a decoder makes ticks of it, which costs much more. A simulation
// does both at once ([Ticks]). A program's tape goes onto a [Reel], and is decoded only if a [Player] reads it.
package collect

import (
	"encoding/json"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/record"
)

// A Collector decodes each tick as it ends. It belongs to the instance's goroutine.
type Collector struct {
	decoder *decoder
	emit    func(record.Tick)
	stopped bool
}

// Ticks calls emit at the end of each tick of an instance that never swaps its tree. The ticks have no wall-clock
// time, and share no memory with the instance.
func Ticks(instance *bt.Instance, emit func(record.Tick)) *Collector {
	c := &Collector{decoder: newDecoder(newPart(instance.Tree(), nil), 0), emit: emit}
	c.Follow(instance)
	return c
}

// Follow begins again with another instance of the same tree, once the one before has made its last tick.
func (c *Collector) Follow(instance *bt.Instance) {
	events, reuses := c.decoder.pending.Events, c.decoder.reuses
	c.decoder = newDecoder(c.decoder.part, 0)
	c.decoder.pending.Events, c.decoder.reuses = events[:0], reuses
	inside.Tape(instance, tape.NewWriter(collectorSink{c}, spell))
}

// ReuseEvents makes each Tick's Events valid only until the next tick or halt, which saves much of its cost.
func (c *Collector) ReuseEvents() { c.decoder.reuses = true }

type collectorSink struct{ *Collector }

func (c collectorSink) Ready() bool { return !c.stopped }

func (c collectorSink) Take(f tape.Frame) {
	c.decoder.read(f.Data, func(t record.Tick) {
		t.Lag = 0
		c.emit(t)
	})
}

func spell(v any) []byte {
	text, _ := json.Marshal(record.Plain(v)) // all that is plain has a spelling
	return text
}
