package recording

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

// A traceRun is one tree of a trace that may have gone on across swaps. Those that follow are known only at its end.
type traceRun struct {
	reader      *record.Reader
	header      record.Header
	listsOthers bool

	isOver bool
	end    record.End
	notes  []string
}

// openTrace passes over the trees before a run, which counts from 1. For 0 it takes the first.
func openTrace(in io.Reader, name string, o Options) (*traceRun, error) {
	reader, err := record.NewReader(in, name, o.BeforeSpecs)
	var passed []string
	for err == nil && len(passed)+1 < o.Run {
		passed = append(passed, describeRun(reader.Header()))
		if err = reader.NextTree(); errors.Is(err, io.EOF) {
			err = record.NoSuchRun(name, o.Run, passed)
		}
	}
	if err != nil {
		return nil, err
	}
	return &traceRun{reader: reader, header: reader.Header(), listsOthers: o.Run == 0}, nil
}

func describeRun(h record.Header) string {
	tree := cmp.Or(h.Tree, h.Nodes[0].Name)
	if h.Began.IsZero() {
		return tree
	}
	return tree + ", " + h.Began.Format(time.DateTime)
}

func (t *traceRun) Header() record.Header { return t.header }

func (t *traceRun) Next() (record.Tick, error) {
	if t.isOver {
		return record.Tick{}, io.EOF
	}
	tick, err := t.reader.Next()
	if errors.Is(err, io.EOF) {
		t.isOver, t.end, t.notes = true, t.reader.End(), t.reader.Notes()
		runs := []string{describeRun(t.header)}
		for t.listsOthers && t.reader.NextTree() == nil { // damage in a later run is told when that is read
			runs = append(runs, describeRun(t.reader.Header()))
		}
		if len(runs) > 1 {
			t.notes = append(t.notes, record.OtherRuns(1, runs))
		}
	}
	return tick, err
}

// End is as [record.Reader.End].
func (t *traceRun) End() record.End { return t.end }

func (t *traceRun) Notes() []string {
	if t.isOver {
		return t.notes
	}
	return t.reader.Notes()
}
