// Package btlog reads BehaviorTree.CPP's logs, .btlog and SQLite, and writes .btlog.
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
	File
	Database
)

// HeadSize is how many bytes [KindOf] needs.
const HeadSize = len(fileMagic)

// KindOf tells a log by its first bytes. Fewer than HeadSize are a whole file, which may have been cut short.
func KindOf(head []byte) Kind {
	begins := func(magic string) bool {
		return len(head) > 0 && bytes.HasPrefix([]byte(magic), head[:min(len(head), len(magic))])
	}
	switch {
	case begins(fileMagic):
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

	name    string
	header  record.Header
	read    func() (entry, error)
	close   func() error
	records int
	err     error
	notes   []string

	assembler *transition.Assembler // nil until Next is called
	ticks     []record.Tick
}

// An entry is a record that has not been checked.
type entry struct{ micros, uid, status int64 }

// longest keeps times within a time.Duration.
const longest = 9e15

func (l *Log) parseTree(known *catalog.Catalog) (err error) {
	l.header, err = treexml.Parse(l.XML, l.name+" (its tree)", known)
	return err
}

// Header describes the tree.
func (l *Log) Header() record.Header { return l.header }

// NextChange returns the next record, or io.EOF. Its UID is in the header.
func (l *Log) NextChange() (c transition.Change, err error) {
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
	}
	for len(l.ticks) == 0 {
		c, err := l.NextChange()
		if err == nil {
			l.ticks = l.assembler.Add(c)
		} else if err != io.EOF { //nolint:errorlint // the end is never wrapped
			return record.Tick{}, err
		} else if l.ticks = l.assembler.Flush(); len(l.ticks) == 0 {
			return record.Tick{}, io.EOF
		}
	}
	t := l.ticks[0]
	l.ticks = l.ticks[1:]
	if t.Before == len(t.Events) {
		l.notes = append(l.notes, fmt.Sprintf("it ends with a halt of the tree, which is shown as tick %d although nothing ran", t.Number))
	}
	return t, nil
}

// Notes says what was chosen, what was missing and, if ticks were read, what they cannot tell.
func (l *Log) Notes() []string { return l.notes }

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
