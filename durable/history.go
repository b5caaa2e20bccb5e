package durable

import (
	"bytes"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// A history makes the lines of a run's trace. They are stored with the state, so a tick that a crash undid is in neither.
type history struct {
	collector     *collect.Collector
	lines         bytes.Buffer // not yet stored
	ticks, stored int
	now           time.Duration
	isNew         bool // nothing has been stored under this edition of the tree
}

func newHistory(in *bt.Instance, tree *knownTree, run *runstore.Run) *history {
	h := &history{ticks: run.Ticks, stored: run.Ticks, isNew: run.Ticks == 0 || run.Edition != tree.Edition}
	h.collector = tree.history.Ticks(in, run.Ticks, !h.isNew, func(t record.Tick) {
		h.ticks++
		t.Number, t.Time, t.Reset = h.ticks, record.Seconds(h.now), t.Reset || h.isNew && h.ticks == h.stored+1 && h.stored > 0
		_ = t.Write(&h.lines) // a Buffer takes all
	})
	h.collector.ReuseEvents()
	return h
}

// take returns the new lines, which last until the next tick, and the number of all ticks.
func (h *history) take() (lines []byte, ticks int) {
	lines, h.stored, h.isNew = h.lines.Bytes(), h.ticks, false
	h.lines.Reset()
	return lines, h.ticks
}

// dropTicks is for ticks that changed nothing.
func (h *history) dropTicks() {
	h.ticks = h.stored
	h.lines.Reset()
}

// end adds the halt of a run that was cancelled and had no cleanup to tick.
func (h *history) end() {
	if end := h.collector.Stop(); len(end.Events) > 0 {
		end.Time, end.Lag = record.Seconds(h.now), 0
		_ = end.Write(&h.lines)
	}
}

func (h *history) stop() {
	if h != nil {
		h.collector.Stop()
	}
}
