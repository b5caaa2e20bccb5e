package history

import (
	"context"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/query"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A Finding is what a search came to.
type Finding struct {
	Tick    int `json:"tick"`    // at which the expression holds, or 0
	GoesOn  int `json:"goesOn"`  // the tick to go on from, if the search was stopped, or 0
	Lost    int `json:"lost"`    // how many of the ticks passed were not recorded
	Unknown int `json:"unknown"` // in how many of them the recording does not say

	FirstUnknown int    `json:"firstUnknown"` // the one of those that was passed first
	Reason       string `json:"reason"`       // what that one lacks
}

// blockTicks is how many ticks are evaluated in one go. Expressions can only be followed forwards.
const blockTicks = 4096

// Search looks for the nearest tick, from n on in either direction, at which an expression in the language of
// package query holds. It may name the recorded entries, and those among declared. It stops early when ctx ends.
func (h *History) Search(ctx context.Context, code string, declared []string, n int, forward bool) (Finding, error) {
	var mistakes source.List
	s := searcher{History: h, follower: query.Follow(h.header, slices.AppendSeq(slices.Clone(declared), maps.Keys(h.entries)))}
	if s.expression = s.follower.Compile(query.Text{Code: code, Role: "an expression"}, &mistakes); s.expression == nil {
		return Finding{}, mistakes.Err()
	}
	var f Finding
	start, step := h.from(n+1)-1, -1
	if forward {
		start, step = h.from(n), 1
	}
	var verdicts []verdict
	for position, block := start, 0; position >= h.dropped && position < h.end(); position += step {
		if position < block || position >= block+len(verdicts) {
			if position != start && ctx.Err() != nil {
				f.GoesOn = h.at(position-step).Number + step
				break
			}
			if block = position; !forward {
				block = max(h.dropped, position+1-blockTicks)
			}
			verdicts = s.evaluate(verdicts[:0], block, min(block+blockTicks, h.end()))
		}
		if passed := position - step; passed >= h.dropped && passed < h.end() && h.at(position).Number != n {
			f.Lost += h.at(max(position, passed)).Lost
		}
		v := verdicts[position-block]
		if v.holds {
			f.Tick = h.at(position).Number
			break
		}
		if v.unknown != nil {
			if f.Unknown++; f.Unknown == 1 {
				f.FirstUnknown, f.Reason = h.at(position).Number, v.unknown.Error()
			}
		}
	}
	return f, nil
}

type verdict struct {
	holds   bool
	unknown error
}

type searcher struct {
	*History
	follower   *query.Follower
	expression *query.Expression
}

// evaluate appends a verdict for each position from one up to another.
func (s searcher) evaluate(verdicts []verdict, from, to int) []verdict {
	begin := max(s.dropped, from-s.follower.Lookback())
	// What one tick left running and set can stand for what it found, since its own events and writes come again.
	first := s.at(begin).Number
	known := s.Board(first)
	maps.DeleteFunc(known, func(_ string, v any) bool { return v == notKnown })
	s.follower.Resume(s.Running(first), known)
	var events []record.Event
	for position := begin; position < to; position++ {
		p := s.at(position)
		t := p.Tick
		events = p.appendEvents(events[:0])
		t.Events = events
		if s.follower.Step(t, nil); position >= from {
			holds, err := s.expression.Eval()
			verdicts = append(verdicts, verdict{holds, err})
		}
	}
	return verdicts
}
