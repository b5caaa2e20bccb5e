// Package nav2log reads the topic on which Nav2 logs its tree, from a ROS 2 bag.
//
// The log has neither the tree nor its ticks, only a message for each tick in which a status changed. So there are
// three passes. The history holds the topic's changes. The resolver gives each to a node of one of the trees that may
// have run, since names repeat. Then, as they are asked for, a run makes the ticks: it adds the halts that the log
// leaves out, notices lost messages, and has package transition work out the rest.
package nav2log

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Options say what a bag does not.
type Options struct {
	Topic   string // needed only if several have the type
	Trees   []Tree // without any, the nodes are listed flat
	IsLoose bool   // a tree fits if it has the log's nodes, in whatever order they ran
}

// A Log is a [record.Source]. Read it with Next or with NextChange.
type Log struct {
	*history
	header   record.Header
	timeline timeline
	maker    tickMaker
	read     int // changes
}

type tickMaker interface {
	addMessage(from, to int)
	uidOf(change int) int
}

// Open reads the whole topic. The path is a bag's folder, its metadata.yaml, or one file of it.
func Open(path string, o Options) (*Log, error) {
	h := newHistory()
	notes, err := rosbag.Read(path, rosbag.Query{Type: messageType, Topic: o.Topic}, h.add)
	if err != nil {
		return nil, err
	}
	l, err := newLog(h, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l.timeline.notes = append(notes, l.timeline.notes...)
	return l, nil
}

func newLog(h *history, o Options) (*Log, error) {
	if len(h.changes) == 0 {
		return nil, fmt.Errorf("its messages of the type %s hold no change of status", messageType)
	}
	l := &Log{history: h}
	l.timeline.origin = h.changes[max(slices.IndexFunc(h.changes, func(c change) bool { return c.to != spec.Idle }), 0)].at
	l.timeline.notef("a bag holds only the ticks in which a status changed, so tick numbers count those and are not the robot's; it has no entries, reasons or faults")
	if len(o.Trees) == 0 {
		l.maker, l.header = newFlatRun(h, &l.timeline)
		l.timeline.notef("without --xml the nodes are listed flat, by name; the tree would add their structure, the goals, and why each was ticked or halted, and tell apart those that share a name")
		if h.hidesHalts() {
			l.timeline.notef("it leaves out changes to IDLE, so halts are not seen without the tree")
		}
	} else if err := l.fit(o); err != nil {
		return nil, err
	}
	l.header.Began, l.header.Sparse = time.Unix(0, l.timeline.origin), true
	return l, nil
}

func (l *Log) fit(o Options) error {
	x := &resolver{history: l.history, isLoose: o.IsLoose}
	for i, given := range o.Trees {
		x.trees = append(x.trees, newTree(given, l.labels))
		x.trees[i].number = i
	}
	if err := x.resolve(); err != nil {
		return err
	}
	l.timeline.notes = append(l.timeline.notes, x.doubtNotes()...)
	if x.hidesHalts() {
		l.timeline.notef("it leaves out changes to IDLE, so halts are worked out from the tree")
	}
	l.maker, l.header = newRun(x, &l.timeline)
	return nil
}

// Header describes the trees that ran.
func (l *Log) Header() record.Header { return l.header }

// Next returns the next tick in which a status changed, or io.EOF.
func (l *Log) Next() (record.Tick, error) {
	for len(l.timeline.ticks) == 0 {
		if l.read == len(l.changes) {
			return record.Tick{}, io.EOF
		}
		from := l.read
		l.read = l.messageEnd(from)
		l.maker.addMessage(from, l.read)
	}
	t := l.timeline.ticks[0]
	l.timeline.ticks = l.timeline.ticks[1:]
	return t, nil
}

// NextChange returns the next change as it was logged, or io.EOF. Its time counts from tick 1.
func (l *Log) NextChange() (transition.Change, error) {
	if l.read == len(l.changes) {
		return transition.Change{}, io.EOF
	}
	c := l.changes[l.read]
	if l.read++; c.isOwnReset {
		c.to = spec.Idle
	}
	return transition.Change{At: time.Duration(max(c.at-l.timeline.origin, 0)), UID: l.maker.uidOf(l.read - 1), Status: c.to}, nil
}

// Goals lists those of the ticks that have been read. Without a tree there are none.
func (l *Log) Goals() []record.Goal {
	if r, hasTrees := l.maker.(*run); hasTrees {
		return r.goals
	}
	return nil
}

// Notes says what the bag lacks, and what had to be chosen.
func (l *Log) Notes() []string { return l.timeline.notes }

func clock(unixNanos int64) string {
	return moment.Show(time.Unix(0, unixNanos))
}
