package export

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Perfetto writes Trace Event JSON. Each node has a track of its own, since the runs of siblings overlap
// and slices on one track must nest. A time of RUNNING is a slice, and any other result an instant.
func Perfetto(w io.Writer, source record.Source) error {
	h := source.Header()
	p := perfetto{out: bufio.NewWriter(w), nodes: h.Nodes, tracks: make([]track, len(h.Nodes)+1), comma: "\n"}
	_, _ = p.out.WriteString(`{"displayTimeUnit":"ms","traceEvents":[`)
	p.write(traceEvent{Phase: "M", Name: "process_name", Args: map[string]any{"name": term.Safe(h.Tree)}})
	if err := eachChange(source, p.add); err != nil {
		return finish(p.out, err)
	}
	for uid, t := range p.tracks {
		if t.isRunning {
			p.endSlice(uid, "still RUNNING")
		}
	}
	_, _ = p.out.WriteString("\n]}\n")
	return finish(p.out, p.err)
}

type perfetto struct {
	out    *bufio.Writer
	err    error
	comma  string
	nodes  []record.Node
	tracks []track // by UID
	now    int64   // microseconds
}

type track struct {
	isNamed, isRunning bool
	since              int64
}

type traceEvent struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Time     int64          `json:"ts"`
	Duration *int64         `json:"dur,omitempty"`
	Scope    string         `json:"s,omitempty"`
	Args     map[string]any `json:"args"`
}

func (p *perfetto) add(c transition.Change) error {
	p.now = max(p.now, c.At.Microseconds()) // a wall clock can step back
	t := &p.tracks[c.UID]
	if !t.isNamed {
		t.isNamed = true
		p.write(traceEvent{Phase: "M", Name: "thread_name", Track: c.UID, Args: map[string]any{"name": term.Safe(p.nodes[c.UID-1].Path.String())}})
		p.write(traceEvent{Phase: "M", Name: "thread_sort_index", Track: c.UID, Args: map[string]any{"sort_index": c.UID}})
	}
	switch {
	case c.Status == spec.Running:
		if !t.isRunning {
			t.isRunning, t.since = true, p.now
		}
	case t.isRunning && c.Status == spec.Idle:
		p.endSlice(c.UID, "halted")
	case t.isRunning:
		p.endSlice(c.UID, c.Status.String())
	case c.Status != spec.Idle:
		e := p.event(c.UID, c.Status.String())
		e.Phase, e.Scope, e.Time = "i", "t", p.now
		p.write(e)
	}
	return p.err
}

func (p *perfetto) endSlice(uid int, result string) {
	t, e := &p.tracks[uid], p.event(uid, result)
	e.Phase, e.Time, e.Duration, t.isRunning = "X", t.since, new(p.now-t.since), false
	p.write(e)
}

// event has the result in its name, which is what Perfetto colours by.
func (p *perfetto) event(uid int, result string) traceEvent {
	n := p.nodes[uid-1]
	return traceEvent{
		Name: term.Safe(n.Name) + ": " + result, Category: term.Safe(n.Type), Track: uid,
		Args: map[string]any{"uid": uid, "result": result},
	}
}

func (p *perfetto) write(e traceEvent) {
	e.Process = 1
	line, err := json.Marshal(e)
	if err == nil {
		_, _ = p.out.WriteString(p.comma)
		_, err = p.out.Write(line)
	}
	if p.comma = ",\n"; err != nil {
		p.err = err
	}
}
