package trace

import (
	"io"
	"maps"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
)

// A Reader reads a trace one tick at a time. It belongs to one goroutine.
type Reader struct {
	source *record.Reader
	nodes  []*Node // by UID; nil until it is needed
}

// extensible, as a struct's first field, forbids unkeyed literals and ==, which a new field could break.
type extensible [0]func()

// A Node is one node of the recorded tree. Its UID, Type, Name and Path are as in [bt.NodeInfo].
type Node struct {
	_ extensible

	UID              int
	Parent           *Node // nil for the root
	Type, Name, Path string
	File             string // "" if it is not known
	Line             int
}

// A Tick is one pass from the root.
type Tick struct {
	_ extensible

	Number  int           // counted from 1
	Time    time.Duration // since tick 1
	At      time.Time     // by the wall clock; zero if the trace does not say
	Status  bt.Status
	Events  []Event        // in the order in which they ended, and then the faults
	Set     map[string]any // the entries written since the last Tick, as JSON holds them; nil was unset
	Lost    int            // how many ticks are missing just before this one
	Damaged bool           // their lines are damaged, so an entry that Set lacks may have changed
	Took    time.Duration  // if it was timed, or overran
	Overran bool           // it outlasted the period of Instance.Run

	// CleanupsOnly marks a tick for the cleanups of [bt.Finally] nodes alone. Its Status is no result of the root.
	CleanupsOnly bool
}

// An Event is something that a node did.
type Event struct {
	_ extensible

	Kind   bt.EventKind // EventStart, EventRunning, EventHalt, EventGuard or EventFault
	Node   *Node        // nil for a fault that is no node's
	Status bt.Status
	Guard  string         // the attribute that gave the result
	Reason string         // for a FAILURE or a fault
	Values map[string]any // the entries that decided it
	Took   time.Duration  // without its children, if it was timed
}

// NewReader reads the header of a trace. Errors begin with name, such as the file's, and a line number.
func NewReader(r io.Reader, name string) (*Reader, error) {
	source, err := record.NewReader(r, name, nil)
	if err != nil {
		return nil, err
	}
	source.Lend()
	return &Reader{source, make([]*Node, len(source.Header().Nodes)+1)}, nil
}

// node makes a Node when it is first needed, since each holds the whole text of its path.
func (r *Reader) node(uid int) *Node {
	if uid != 0 && r.nodes[uid] == nil {
		n := &r.source.Header().Nodes[uid-1]
		r.nodes[uid] = &Node{UID: uid, Parent: r.node(n.Parent), Type: n.Type, Name: n.Name, Path: n.Path.String(), File: n.File, Line: n.Line}
	}
	return r.nodes[uid]
}

// Nodes returns the tree's nodes in UID order.
func (r *Reader) Nodes() []*Node {
	nodes := make([]*Node, len(r.nodes)-1)
	for i := range nodes {
		nodes[i] = r.node(i + 1)
	}
	return nodes
}

// Halts returns what happened after the last tick, once Next has returned [io.EOF]: the halts, and any faults in them.
func (r *Reader) Halts() []Event { return r.events(r.source.End().Events, r.source.End().Faults) }

// NextTree goes on to the tree that the program swapped to, whose ticks are counted from 1 again.
// It passes over any ticks that are left, and returns [io.EOF] if no tree follows.
func (r *Reader) NextTree() error {
	if err := r.source.NextTree(); err != nil {
		return err
	}
	r.source.Lend()
	r.nodes = make([]*Node, len(r.source.Header().Nodes)+1)
	return nil
}

// Notes says in words what is missing from the part read so far: gaps, damaged lines, or an end that came early.
func (r *Reader) Notes() []string { return r.source.Notes() }

func kindOf(recorded string) bt.EventKind {
	switch recorded {
	case record.Start:
		return bt.EventStart
	case record.Running:
		return bt.EventRunning
	case record.Halt:
		return bt.EventHalt
	}
	return bt.EventGuard
}

// Next returns the next tick, or [io.EOF] after the last whole one of the tree.
// It passes over damaged lines, which [Reader.Notes] lists, unless most lines are damaged.
func (r *Reader) Next() (Tick, error) {
	t, err := r.source.Next()
	if err != nil {
		return Tick{}, err
	}
	return Tick{
		Number: t.Number, Time: record.Duration(t.Time), At: r.source.Header().At(t), Status: bt.Status(t.Status), Events: r.events(t.Events, t.Faults),
		Set: t.Set, Lost: t.Lost, Damaged: t.Damaged, Took: record.Duration(t.Took), Overran: t.Overran > 0, CleanupsOnly: t.CleanupsOnly,
	}, nil
}

func (r *Reader) events(recorded []record.Event, faults []record.Fault) []Event {
	events := make([]Event, len(recorded), len(recorded)+len(faults))
	for i := range recorded {
		from, e := &recorded[i], &events[i]
		e.Kind, e.Node, e.Status = kindOf(from.Kind), r.node(from.UID), bt.Status(from.Status)
		e.Guard, e.Reason, e.Values, e.Took = from.Guard, from.Reason, copyEntries(from.Values), record.Duration(from.Took)
	}
	for _, f := range faults {
		events = append(events, Event{Kind: bt.EventFault, Node: r.node(f.UID), Reason: f.Message})
	}
	return events
}

// copyEntries lets the caller change what it gets, since the source's ticks share the entries that repeat.
func copyEntries(shared map[string]any) map[string]any {
	if shared == nil {
		return nil
	}
	entries := maps.Clone(shared)
	for key, v := range shared {
		switch v.(type) {
		case map[string]any, []any:
			entries[key] = copyValue(v)
		}
	}
	return entries
}

func copyValue(v any) any {
	switch v := v.(type) {
	case map[string]any:
		return copyEntries(v)
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = copyValue(v[i])
		}
		return items
	}
	return v
}
