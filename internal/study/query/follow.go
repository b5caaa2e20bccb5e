package query

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Follower fills in a Set from the ticks of a recording. Compile the expressions first, and evaluate them after each Step.
type Follower struct {
	*Set
	nodes []activity // by UID, less one
	busy  []int      // the UIDs of the last tick's events
	begun bool
}

// An activity is what one node did in a tick.
type activity struct {
	started, ticked, halted, succeeded, failed bool

	gave    spec.Status // by its own logic, the last time
	running bool
}

// Follow is given the root entries that expressions may name, since a header does not list them.
func Follow(header record.Header, rootKeys []string) *Follower {
	return &Follower{Set: NewSet(recorded{header, rootKeys}), nodes: make([]activity, len(header.Nodes))}
}

// Step takes the next tick. A recording tells whether a condition holds only where it was ticked, so facts
// may tell that by the key in holds(key). Where neither does, to evaluate it is an error.
func (f *Follower) Step(tick record.Tick, facts map[string]bool) {
	switch {
	case tick.Lost > 0 || !f.begun && tick.Number > 1:
		f.SetMemory(bytes.Repeat([]byte{wasUnknown}, len(f.recalls)))
	case f.begun:
		f.Advance()
	}
	isFirst := !f.begun
	f.begun = true
	f.noteEvents(tick)
	for _, a := range f.Asks {
		if a.Question == Between {
			f.followBetween(a, tick, isFirst)
			continue
		}
		answer := f.answer(a)
		if is, told := facts[a.Key]; told && a.Question == Holds {
			answer = value.OfBool(is)
		}
		f.Board.Entries[a.Slot].Set(answer)
	}
	for _, e := range f.Entries {
		if v, written := tick.Set[e.Key]; written || tick.Lost > 0 {
			f.setEntry(e, v)
		}
	}
}

// followBetween leaves the answer unset from a gap until one of the two nodes succeeds.
func (f *Follower) followBetween(a Ask, tick record.Tick, isFirst bool) {
	answer := &f.Board.Entries[a.Slot]
	if tick.Lost > 0 || isFirst && tick.Number > 1 {
		answer.Set(value.Value{})
	} else if isFirst {
		answer.Set(value.OfBool(false))
	}
	for _, e := range tick.Events {
		if opens := slices.Contains(a.UIDs, e.UID); e.Status == spec.Success && (opens || slices.Contains(a.Until, e.UID)) {
			answer.Set(value.OfBool(opens))
		}
	}
}

// Resume prepares for a Step that does not follow the last, by giving what was running and set before it.
func (f *Follower) Resume(running []int, entries map[string]any) {
	clear(f.nodes)
	for _, uid := range running {
		f.nodes[uid-1].running = true
	}
	for _, e := range f.Entries {
		f.setEntry(e, entries[e.Key])
	}
	f.begun = false
	f.SetMemory(bytes.Repeat([]byte{wasFalse}, len(f.recalls)))
}

// Lookback is how many ticks before its own an expression may depend on.
func (f *Follower) Lookback() int {
	if slices.ContainsFunc(f.Asks, func(a Ask) bool { return a.Question == Between }) {
		return math.MaxInt32
	}
	return len(f.recalls)
}

func (f *Follower) setEntry(e Entry, v any) {
	if number, ok := v.(json.Number); ok {
		v = value.Guess(number.String()).Any()
	}
	f.Board.Entries[e.Slot].Set(value.Of(v))
}

func (f *Follower) noteEvents(tick record.Tick) {
	if tick.Reset || tick.Lost > 0 {
		clear(f.nodes)
	}
	for _, uid := range f.busy {
		f.nodes[uid-1] = activity{running: f.nodes[uid-1].running}
	}
	f.busy = f.busy[:0]
	for i := range tick.Events {
		e := &tick.Events[i]
		n := &f.nodes[e.UID-1]
		f.busy = append(f.busy, e.UID)
		if e.Kind == record.Start || e.Kind == record.Running {
			n.ticked, n.gave = true, e.Status
		}
		n.started, n.halted = n.started || e.Kind == record.Start, n.halted || e.Kind == record.Halt
		n.succeeded, n.failed = n.succeeded || e.Status == spec.Success, n.failed || e.Status == spec.Failure
		n.running = e.Status == spec.Running
	}
}

// answer is unset if the recording does not say.
func (f *Follower) answer(a Ask) value.Value {
	some := func(is func(activity) bool) bool {
		return slices.ContainsFunc(a.UIDs, func(uid int) bool { return is(f.nodes[uid-1]) })
	}
	if a.Question == Holds && !some(func(n activity) bool { return n.gave.IsFinished() }) {
		return value.Value{}
	}
	return value.OfBool(some(answers[a.Question]))
}

var answers = map[Question]func(activity) bool{
	Running:   func(n activity) bool { return n.running },
	Started:   func(n activity) bool { return n.started },
	Halted:    func(n activity) bool { return n.halted },
	Ticked:    func(n activity) bool { return n.ticked },
	Succeeded: func(n activity) bool { return n.succeeded },
	Failed:    func(n activity) bool { return n.failed },
	Holds:     func(n activity) bool { return n.gave == spec.Success },
}

// recorded is the Tree of a recording.
type recorded struct {
	header   record.Header
	rootKeys []string
}

func (r recorded) Enums() value.Enums         { return r.header.Enums }
func (r recorded) RootKeys() iter.Seq[string] { return slices.Values(r.rootKeys) }

func (r recorded) Descendants(uid int) int {
	last := uid
	for last < len(r.header.Nodes) && r.header.Nodes[last].Parent >= uid {
		last++
	}
	return last - uid
}

func (r recorded) Find(key string) (uids []int) {
	for _, n := range r.header.Nodes {
		path := n.Path.String()
		if key == fmt.Sprint(path, "::", n.UID) {
			return []int{n.UID}
		}
		if outline.Matches(key, n.Type, n.Name, path) {
			uids = append(uids, n.UID)
		}
	}
	return uids
}

func (r recorded) Suggest(key string) string {
	var words []string
	for _, n := range r.header.Nodes {
		words = append(words, n.Type, n.Name)
	}
	return source.Suggest(key, slices.Values(words))
}
