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
	number      int      // from 1
	runs        []string // those that have been seen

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
	h := reader.Header()
	return &traceRun{reader: reader, header: h, listsOthers: o.Run == 0, number: len(passed) + 1, runs: append(passed, describeRun(h))}, nil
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
		if !t.listsOthers {
			return tick, err
		}
		if taken, runs := t.Runs(); len(runs) > 1 {
			t.notes = append(t.notes, record.OtherRuns(taken, runs))
		}
	}
	return tick, err
}

// NextRun is for [record.NextRun].
func (t *traceRun) NextRun() (record.Source, error) {
	if err := t.reader.NextTree(); err != nil {
		return nil, err
	}
	h := t.reader.Header()
	return &traceRun{reader: t.reader, header: h, number: t.number + 1, runs: append(t.runs, describeRun(h))}, nil
}

// Runs is for [record.RunsOf]. It reads to the end of the file.
func (t *traceRun) Runs() (taken int, runs []string) {
	for t.isOver && t.reader.NextTree() == nil { // damage in a later run is told when that is read
		t.runs = append(t.runs, describeRun(t.reader.Header()))
	}
	return t.number, t.runs
}

// End is as [record.Reader.End].
func (t *traceRun) End() record.End { return t.end }

func (t *traceRun) Notes() []string {
	if t.isOver {
		return t.notes
	}
	return t.reader.Notes()
}
