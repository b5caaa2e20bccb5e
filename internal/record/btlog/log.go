// Package btlog reads BehaviorTree.CPP's logs, which are .btlog, .fbl or SQLite, and writes .btlog.
package btlog

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/sqlitefile"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/record/treexml"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Kind is a format of log.
type Kind int

// The kinds.
const (
	NotALog Kind = iota
	File         // a .btlog or a .fbl
	Database
)

// HeadSize is how many bytes [KindOf] needs.
const HeadSize = 40

// KindOf tells a log by its first bytes. Fewer than HeadSize are a whole file, which may have been cut short.
func KindOf(head []byte) Kind {
	begins := func(magic string) bool {
		return len(head) > 0 && bytes.HasPrefix([]byte(magic), head[:min(len(head), len(magic))])
	}
	switch {
	case begins(fileMagic), beginsOldFile(head), beginsFBL(head):
		return File
	case begins(sqlitefile.Magic):
		return Database
	}
	return NotALog
}

// A Log is a run as status changes. It is a [record.Source] too: read it with NextChange or with Next.
type Log struct {
	XML   []byte    // the tree, as the log has it
	Start time.Time // what the changes' times count from

	LacksDefaults bool // the models in XML do not give those of their ports

	name    string
	header  record.Header
	read    func() (entry, error)
	close   func() error
	records int
	err     error
	notes   []string
	run     int // its place among the runs of a database, from 1
	runs    []string
	isCut   bool                // records are known to be missing at the end
	ahead   []transition.Change // read, and not yet returned

	assembler *transition.Assembler // nil until Next is called
	ticks     []record.Tick
	last      int               // the number of the last tick that was assembled
	latest    transition.Change // the last that is not to IDLE
	ended     bool
}

// An entry is a record that has not been checked.
type entry struct{ micros, uid, status int64 }

// longest keeps times within a time.Duration.
const longest = 9e15

func (l *Log) parseTree(known *catalog.Catalog) (err error) {
	if at := bytes.IndexByte(bytes.TrimRight(l.XML, "\x00"), 0); at >= 0 {
		return fmt.Errorf("%s: the log is damaged in its tree, whose byte %d is zero", l.name, at+1)
	}
	l.header, err = treexml.Parse(l.XML, l.name+" (its tree)", known)
	return err
}

// Header describes the tree.
func (l *Log) Header() record.Header { return l.header }

// findBeginning reads ahead to tick 1, which the first change that is no mere reset begins.
func (l *Log) findBeginning() {
	for l.err == nil && len(l.ahead) <= MaxNodes {
		var c transition.Change
		if c, l.err = l.nextChange(); l.err != nil {
			break
		}
		if l.ahead = append(l.ahead, c); c.Status != spec.Idle {
			if start := l.Start.UnixMicro(); start > 0 && start < longest { // what was exported from a trace starts at 0
				l.header.Began = l.Start.Add(c.At)
			}
			break
		}
	}
	if l.Start.IsZero() {
		l.Start = time.UnixMicro(0)
	}
}

// NextChange returns the next record, or io.EOF. Its UID is in the header.
func (l *Log) NextChange() (c transition.Change, err error) {
	if len(l.ahead) > 0 {
		c, l.ahead = l.ahead[0], l.ahead[1:]
		return c, nil
	}
	if l.err == nil {
		c, l.err = l.nextChange()
	}
	return c, l.err
}

func (l *Log) nextChange() (c transition.Change, err error) {
	e, err := l.read()
	l.records++
	switch {
	case err != nil:
		return c, err
	case e.uid == 0:
		return c, l.damaged("record %d names no node of the tree", l.records)
	case e.uid < 1 || e.uid > int64(len(l.header.Nodes)):
		return c, l.damaged("record %d names node %d, but the tree has nodes 1 to %d", l.records, e.uid, len(l.header.Nodes))
	case e.status < 0 || e.status > int64(spec.Skipped):
		return c, l.damaged("record %d has the unknown status %d", l.records, e.status)
	case e.micros < 0 || e.micros > longest:
		return c, l.damaged("record %d has a time that is out of range", l.records)
	}
	return transition.Change{At: time.Duration(e.micros) * time.Microsecond, UID: int(e.uid), Status: spec.Status(e.status)}, nil
}

// Next returns the next tick that the changes show, or io.EOF.
func (l *Log) Next() (record.Tick, error) {
	if l.assembler == nil {
		l.assembler = transition.NewAssembler(l.header)
		l.notes = append(l.notes,
			"this log holds only changes of status, so ticks are inferred: one that changed nothing is not counted, and their numbers may differ from the program's",
			"it has no entries, guards' values, reasons, faults or overruns; a guard is named only where nothing else explains a result")
		if l.header.HasCleanups() {
			l.notes = append(l.notes, record.CleanupsInALog)
		}
	}
	for len(l.ticks) == 0 {
		c, err := l.NextChange()
		switch {
		case err == nil:
			if l.ticks = l.assembler.Add(c); c.Status != spec.Idle {
				l.latest = c
			}
		case err != io.EOF || l.ended: //nolint:errorlint // the end is never wrapped
			return record.Tick{}, err
		default:
			l.end()
		}
	}
	t := l.ticks[0]
	l.ticks, l.last = l.ticks[1:], t.Number
	if t.Before == len(t.Events) {
		l.notes = append(l.notes, fmt.Sprintf("it ends with a halt of the tree, after tick %d", t.Number-1))
	}
	return t, nil
}

// end takes the last ticks, and says what is wrong with them.
func (l *Log) end() {
	var isWhole bool
	l.ticks, isWhole = l.assembler.End(l.isCut)
	l.ended = true
	if last := l.last + len(l.ticks); !isWhole {
		l.notes = append(l.notes, fmt.Sprintf("the log was cut short before tick %d is seen to end, so that tick is left out; "+
			"the last status that it has is %v, of %v, and 'bt export' lists every change", last+1, l.latest.Status, l.header.Nodes[l.latest.UID-1].Path))
	} else if len(l.ticks) > 0 && l.ticks[len(l.ticks)-1].Status == spec.Running {
		l.notes = append(l.notes, fmt.Sprintf("it stops while the tree is RUNNING, so tick %d may have gone on beyond what is shown", last))
	}
}

// cut notes that the last records are lost.
func (l *Log) cut(format string, args ...any) {
	l.isCut, l.notes = true, append(l.notes, fmt.Sprintf(format, args...))
}

// Notes says what was chosen, what was missing and, if ticks were read, what they cannot tell.
func (l *Log) Notes() []string { return l.notes }

// Runs is for [record.RunsOf].
func (l *Log) Runs() (taken int, runs []string) { return l.run, l.runs }

// Close releases what the Log itself opened.
func (l *Log) Close() error {
	if l.close == nil {
		return nil
	}
	return l.close()
}

func (l *Log) damaged(format string, args ...any) error {
	return fmt.Errorf("%s: the log is damaged: %w", l.name, fmt.Errorf(format, args...))
}
