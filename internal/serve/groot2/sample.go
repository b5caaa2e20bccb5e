package groot2

import (
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// sample follows a program by its statuses alone. It makes one tick of all that has changed since the last sample.
func (f *follower) sample(l *link) ([]record.Tick, error) {
	codes, err := f.askForCodes(l)
	if err != nil {
		return nil, err
	}
	before := f.codes
	if before == nil {
		before = forgetOldResults(codes)
	}
	f.codes, f.statuses, f.moved = codes, statusesOf(codes), f.codes != nil && !slices.Equal(before, codes)
	events := sampledEvents(f.header.Nodes, before, codes)
	if events == nil {
		return nil, nil
	}
	t := record.Tick{Time: time.Since(f.began).Seconds(), Events: events}
	if last := events[len(events)-1]; last.UID == 1 {
		t.Status = last.Status
	}
	return []record.Tick{t}, nil
}

// forgetOldResults makes up the sample before the first. A node that has been reset may have run at any time,
// so only the root's last result is news.
func forgetOldResults(codes []code) []code {
	before := make([]code, len(codes))
	for uid, c := range codes {
		if uid > 1 && c.status() == spec.Idle {
			before[uid] = c
		}
	}
	return before
}

// sampledEvents tells of the nodes that have certainly run between two samples, or returns nil if none has changed.
func sampledEvents(nodes []record.Node, before, now []code) (events []record.Event) {
	ran, anyChanged := make([]bool, len(now)), false
	for _, n := range slices.Backward(nodes) {
		was, is := before[n.UID], now[n.UID]
		changed := is != was && is != was.changedTo(spec.Idle) || was.status() == spec.Running && is != was
		anyChanged = anyChanged || changed
		if changed || is.status() == spec.Running || ran[n.UID] {
			ran[n.UID], ran[n.Parent] = true, true
		}
	}
	if !anyChanged {
		return nil
	}
	var open []int // the path to the node in hand: a node's event follows its children's
	endTo := func(parent int) {
		for ; len(open) > 0 && open[len(open)-1] != parent; open = open[:len(open)-1] {
			if uid := open[len(open)-1]; now[uid].latest() != spec.Idle {
				events = append(events, sampledEvent(uid, before[uid], now[uid]))
			}
		}
	}
	for _, n := range nodes {
		if ran[n.UID] {
			endTo(n.Parent)
			open = append(open, n.UID)
		}
	}
	endTo(0)
	return events
}

func sampledEvent(uid int, was, is code) record.Event {
	switch {
	case is.status() == spec.Idle && is.latest() == spec.Running:
		return record.Event{UID: uid, Kind: record.Halt}
	case was.status() == spec.Running:
		return record.Event{UID: uid, Kind: record.Running, Status: is.latest()}
	}
	return record.Event{UID: uid, Kind: record.Start, Status: is.latest()}
}
