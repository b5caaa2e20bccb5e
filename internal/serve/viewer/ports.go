package viewer

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/viewer/history"
	dataflow "github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// mostCalls is how many of a node's calls in one tick are shown.
const mostCalls = 8

// ports are a node's attributes, and what it met in the entries that they name.
type ports struct {
	Attrs   []attr     `json:"attrs"`
	Calls   []portCall `json:"calls"`             // in the last tick in which it ran, after the start of what ran on then
	Omitted int        `json:"omitted,omitempty"` // earlier calls in that tick
	Unknown string     `json:"unknown,omitempty"` // why no call is given
}

type attr struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

type portCall struct {
	Tick    int         `json:"tick"`
	Kind    string      `json:"event"`
	Status  spec.Status `json:"status,omitzero"`
	Entries []portEntry `json:"entries"`
}

type portEntry struct {
	Attr  string          `json:"attr"`
	Key   string          `json:"key"`   // as the node spells it
	Entry string          `json:"entry"` // as the board has it
	Found *dataflow.Value `json:"found,omitempty"`
	Wrote *dataflow.Value `json:"wrote,omitempty"`
	Maybe bool            `json:"maybe,omitempty"`
}

// ports must be called with the lock held.
func (v *Viewer) ports(uid, n int) ports {
	r := v.run
	p, attrs := ports{Attrs: []attr{}, Calls: []portCall{}}, r.header.Nodes[uid-1].Attrs
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		p.Attrs = append(p.Attrs, attr{name, attrs[name]})
	}
	if _, last := r.history.Range(); last == 0 {
		return p
	}
	flow, unknown := v.flow()
	if p.Unknown = unknown; flow == nil {
		return p
	}
	if n = r.history.LastRan(n, uid); n == 0 {
		p.Unknown = "It has not run in the ticks up to this one."
		return p
	}
	p.Calls, p.Omitted = r.calls(flow, uid, n, mostCalls)
	if len(p.Calls) > 0 && p.Omitted == 0 && (p.Calls[0].Kind == record.Running || p.Calls[0].Kind == record.Halt) {
		if began := r.history.LastStarted(n-1, uid); began > 0 && began < n && !r.hasGap(began, n) {
			start, _ := r.calls(flow, uid, began, 1)
			p.Calls = append(start, p.Calls...)
		}
	}
	return p
}

func (r *run) hasGap(from, to int) bool {
	return slices.ContainsFunc(r.history.Gaps(), func(g history.Gap) bool { return g[0] > from && g[0] < to })
}

func (r *run) calls(flow *dataflow.Flow, uid, n, most int) (calls []portCall, omitted int) {
	runs, count := r.account(flow, n).Runs(uid, most)
	for _, run := range runs {
		c := portCall{n, run.Event.Kind, run.Event.Status, []portEntry{}}
		for _, a := range run.Entries {
			if !r.history.HasEntry(a.Entry) && flow.MayLeadElsewhere(uid, a.Use) {
				a.Found = dataflow.Value{}
			}
			e := portEntry{Attr: a.Attr, Key: a.Key, Entry: a.Entry, Wrote: a.Wrote, Maybe: a.Maybe}
			if a.Reads {
				e.Found = &a.Found
			}
			c.Entries = append(c.Entries, e)
		}
		calls = append(calls, c)
	}
	return calls, count - len(runs)
}
