package record

import (
	"errors"
	"io"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// IsLastHalt reports whether t is no tick, but stands for a halt of the tree after the last one.
func (t *Tick) IsLastHalt() bool {
	return t.Status == spec.Skipped && !t.CleanupsOnly && t.Before == len(t.Events) && len(t.Events)+len(t.Faults) > 0
}

// EndOf returns the End of a source that has returned io.EOF. Only a trace can have one.
func EndOf(source Source) End {
	if trace, ok := source.(interface{ End() End }); ok {
		return trace.End()
	}
	return End{}
}

// IsLog reports whether a source is another program's log, which has only changes of status.
func IsLog(source Source) bool {
	_, isTrace := source.(interface{ End() End })
	return !isTrace
}

// WithLastHalt gives a trace's halt after its last tick as a log gives it: as one more Tick, in which nothing ran.
func WithLastHalt(source Source) Source { return &halting{Source: source} }

type halting struct {
	Source
	last  int
	given bool
}

func (h *halting) Next() (Tick, error) {
	t, err := h.Source.Next()
	if err == nil {
		h.last = t.Number
		return t, nil
	}
	e := EndOf(h.Source)
	if !errors.Is(err, io.EOF) || h.given || h.last == 0 || len(e.Events)+len(e.Faults) == 0 {
		return t, err
	}
	h.given = true
	return e.AsLastHalt(h.last), nil
}

// AsLastHalt returns the Tick that stands for e after the tick of a number.
func (e End) AsLastHalt(last int) Tick {
	return Tick{
		Number: last + e.Lost + 1, Time: e.Time, Lag: e.Lag, Status: spec.Skipped,
		Events: e.Events, Faults: e.Faults, Before: len(e.Events), Lost: e.Lost, Damaged: e.Lost > 0,
	}
}
