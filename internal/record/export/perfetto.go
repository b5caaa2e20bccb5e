package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Perfetto writes Trace Event JSON. Each node has a track of its own, since the runs of siblings overlap
// and slices on one track must nest. A time of RUNNING is a slice, and any other result an instant.
func Perfetto(w io.Writer, source record.Source) error {
	h := source.Header()
	p := perfetto{out: bufio.NewWriterSize(w, bufferSize), nodes: h.Nodes, tracks: make([]track, len(h.Nodes)+1), comma: "\n"}
	_, _ = p.out.WriteString(`{"displayTimeUnit":"ms","traceEvents":[`)
	p.write(traceEvent{Phase: "M", Name: "process_name", Args: map[string]any{"name": term.Safe(h.Tree)}})
	if err := eachChange(source, p.noteGap, p.add); err != nil {
		return finish(p.out, err)
	}
	p.endSlices("still RUNNING")
	_, _ = p.out.WriteString("\n]")
	if origin := originOf(source); !origin.IsZero() {
		_, _ = p.out.WriteString(`,"otherData":{"began":"` + origin.Format(time.RFC3339Nano) + `"}`)
	}
	_, _ = p.out.WriteString("}\n")
	return finish(p.out, p.err)
}

// originOf returns the time by the wall clock from which the changes count, or the zero time.
func originOf(source record.Source) time.Time {
	began := source.Header().Began
	if log, ok := source.(*btlog.Log); ok && !began.IsZero() {
		return log.Start
	}
	return began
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
	spellings          []spelling
}

// A spelling is the text of a track's events of one kind, apart from their times.
type spelling struct {
	phase, result string
	front, back   []byte
}

type traceEvent struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Time     int64          `json:"ts"`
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
		p.writeResult(c.UID, instant, c.Status.String(), p.now)
	}
	return p.err
}

// noteGap ends the slices, since how they went on is not known.
func (p *perfetto) noteGap(t *record.Tick, d *transition.Deriver) {
	if t.Lost > 0 {
		p.endSlices("RUNNING before a gap")
		d.Forget()
	}
}

func (p *perfetto) endSlices(result string) {
	for uid := range p.tracks {
		if p.tracks[uid].isRunning {
			p.endSlice(uid, result)
		}
	}
}

func (p *perfetto) endSlice(uid int, result string) {
	p.tracks[uid].isRunning = false
	p.writeResult(uid, slice, result, p.tracks[uid].since)
}

// The phases of results.
const (
	instant = "i"
	slice   = "X"
)

func (p *perfetto) writeResult(uid int, phase, result string, since int64) {
	s := p.spell(uid, phase, result)
	line := append(append(p.out.AvailableBuffer(), p.comma...), s.front...)
	if line = strconv.AppendInt(append(line, timeField...), since, 10); phase == slice {
		line = strconv.AppendInt(append(line, `,"dur":`...), p.now-since, 10)
	}
	if _, err := p.out.Write(append(line, s.back...)); err != nil {
		p.err = err
	}
}

const timeField = `,"ts":`

func (p *perfetto) spell(uid int, phase, result string) *spelling {
	t := &p.tracks[uid]
	for i := range t.spellings {
		if s := &t.spellings[i]; s.phase == phase && s.result == result {
			return s
		}
	}
	e := p.event(uid, result)
	if e.Phase, e.Process = phase, 1; phase == instant {
		e.Scope = "t"
	}
	line, _ := json.Marshal(e) // of texts and whole numbers
	front, back, _ := bytes.Cut(line, []byte(timeField+"0"))
	t.spellings = append(t.spellings, spelling{phase, result, front, back})
	return &t.spellings[len(t.spellings)-1]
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
