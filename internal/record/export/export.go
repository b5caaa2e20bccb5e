// Package export writes a run's changes of status in formats that other programs read. It streams.
package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/record/treexml"
	"github.com/ticktree/ticktree/internal/tree/catalog"
)

const bufferSize = 64 << 10

// A changeLog holds changes of status, from which it only infers ticks.
type changeLog interface {
	NextChange() (transition.Change, error)
}

// eachChange goes through a log's own records, or the changes that a trace's ticks imply.
// For a trace, atTick is called before each tick's changes, and may alter the tick. It may be nil.
func eachChange(source record.Source, atTick func(*record.Tick, *transition.Deriver), f func(transition.Change) error) error {
	if log, ok := source.(changeLog); ok {
		for {
			c, err := log.NextChange()
			if err == nil {
				err = f(c)
			}
			if err != nil {
				return ignoreEOF(err)
			}
		}
	}
	source = record.WithLastHalt(source)
	deriver := transition.NewDeriver(source.Header())
	var tick record.Tick
	for {
		var err error
		if tick, err = source.Next(); err != nil {
			return ignoreEOF(err)
		}
		if atTick != nil {
			atTick(&tick, deriver)
		}
		for _, c := range deriver.Add(tick) {
			if err := f(c); err != nil {
				return err
			}
		}
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// BTLog writes BehaviorTree.CPP's .btlog, whose times are by the wall clock. For a trace without a date, they start at Unix time 0.
func BTLog(w io.Writer, source record.Source, known *catalog.Catalog) error {
	if nodes := len(source.Header().Nodes); nodes > btlog.MaxNodes {
		return fmt.Errorf("the tree has %d nodes, and a .btlog can number only %d; csv and perfetto have no such limit", nodes, btlog.MaxNodes)
	}
	out := bufio.NewWriterSize(w, bufferSize)
	var err error
	if log, ok := source.(*btlog.Log); ok {
		err = btlog.WriteHead(out, log.XML, log.Start)
	} else {
		start := source.Header().Began
		if start.IsZero() {
			start = time.Unix(0, 0)
		}
		err = btlog.WriteHead(out, treexml.Write(source.Header(), known, nil), start)
	}
	if err != nil {
		return err
	}
	byWallClock := func(t *record.Tick, _ *transition.Deriver) {
		if t.Lag != 0 {
			t.Time = max(t.Time+t.Lag, 0)
		}
	}
	err = eachChange(source, byWallClock, func(c transition.Change) error {
		raw, err := btlog.AppendRecord(out.AvailableBuffer(), c)
		if err == nil {
			_, err = out.Write(raw)
		}
		return err
	})
	return finish(out, err)
}

// finish writes out what came before an error too, so that the output ends on a whole record.
func finish(out *bufio.Writer, err error) error {
	if flushed := out.Flush(); err == nil {
		return flushed
	}
	return err
}
