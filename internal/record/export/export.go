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

// eachChange goes through a log's own records, or the changes that a trace's ticks imply.
func eachChange(source record.Source, f func(transition.Change) error) error {
	var next func() (transition.Change, error)
	if log, ok := source.(*btlog.Log); ok {
		next = log.NextChange
	} else {
		next = derive(source)
	}
	for {
		c, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := f(c); err != nil {
			return err
		}
	}
}

func derive(source record.Source) func() (transition.Change, error) {
	deriver := transition.NewDeriver(source.Header())
	var changes []transition.Change
	return func() (c transition.Change, err error) {
		for len(changes) == 0 {
			tick, err := source.Next()
			if err != nil {
				return c, err
			}
			changes = deriver.Add(tick)
		}
		c, changes = changes[0], changes[1:]
		return c, nil
	}
}

// BTLog writes BehaviorTree.CPP's .btlog. A trace has no date, so its log starts at Unix time 0.
func BTLog(w io.Writer, source record.Source, known *catalog.Catalog) error {
	if nodes := len(source.Header().Nodes); nodes > btlog.MaxNodes {
		return fmt.Errorf("the tree has %d nodes, and a .btlog can number only %d; csv and perfetto have no such limit", nodes, btlog.MaxNodes)
	}
	out := bufio.NewWriter(w)
	var err error
	if log, ok := source.(*btlog.Log); ok {
		err = btlog.WriteHead(out, log.XML, log.Start)
	} else {
		err = btlog.WriteHead(out, treexml.Write(source.Header(), known, nil), time.Unix(0, 0))
	}
	if err != nil {
		return err
	}
	err = eachChange(source, func(c transition.Change) error {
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
