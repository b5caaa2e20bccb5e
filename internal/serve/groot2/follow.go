package groot2

import (
	"encoding/binary"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/record/treexml"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A follower turns what one run of a program replies into ticks.
//
// Transitions tell the story. But the publisher keeps few of them, and all its clients share them,
// so whenever there are none the follower checks its picture against the statuses.
// Where it is not safe to ask for transitions, it samples the statuses.
type follower struct {
	target   spec.Target // says which types its tree may have
	version  Version
	withheld live.Withheld

	uuid   string
	header record.Header
	boards []string
	began  time.Time // time zero of all that follows

	assembler *transition.Assembler
	origin    time.Duration // of the assembler's first change; -1 before it
	offset    time.Duration // of the publisher's recording
	latest    time.Duration // of the last change
	moved     bool          // the last poll had transitions, or a sample that differed
	statuses  []spec.Status // by UID
	doubting  bool          // the last status reply differed from statuses
	codes     []code        // by UID: the last sample

	entries map[string]any // as the last tick left them
	last    record.Tick
	zero    float64 // the time of tick 1
	gap     bool    // before the next tick
	problem error   // with the blackboards
}

// begin starts on a new link, which may lead to the same run as the last.
func (f *follower) begin(l *link) (updates []live.Update, err error) {
	xml, err := l.ask(askTree)
	if err != nil {
		return nil, err
	}
	next := *f // f must not know a run of which nobody has been told
	if l.uuid != f.uuid {
		header, err := treexml.Parse(xml, "the program's tree", stock.For(f.target))
		if err != nil {
			return nil, err
		}
		next = follower{version: f.version, uuid: l.uuid, header: header, boards: boardNames(xml), began: time.Now()}
		if !isTicktree(l.uuid, xml) {
			next.withheld = f.version.withhold(header)
		}
		updates = []live.Update{{Header: &header}}
	}
	ticks, err := next.catchUp(l)
	if err != nil {
		return nil, err
	}
	more, err := next.finish(l, ticks)
	if err == nil {
		*f = next
	}
	return append(updates, more...), err
}

func (f *follower) poll(l *link, paused bool) ([]live.Update, error) {
	if f.withheld.Transitions != "" {
		ticks, err := f.sample(l)
		if err != nil {
			return nil, err
		}
		return f.finish(l, ticks)
	}
	data, err := l.ask(askTransitions)
	if err != nil {
		return nil, err
	}
	var ticks []record.Tick
	doubted := f.doubting
	f.doubting, f.moved = false, len(data) >= transitionSize
	switch {
	case f.moved:
		ticks = f.addRecorded(data)
	case paused:
	case doubted: // and no transition has come to explain it
		ticks, err = f.catchUp(l)
	default:
		var statuses []spec.Status
		statuses, err = f.askForStatuses(l)
		f.doubting = !slices.Equal(statuses, f.statuses)
	}
	if err != nil {
		return nil, err
	}
	return f.finish(l, ticks)
}

func (f *follower) askForCodes(l *link) ([]code, error) {
	data, err := l.ask(askStatus)
	codes := make([]code, len(f.header.Nodes)+1)
	for ; len(data) >= statusSize; data = data[statusSize:] {
		if uid := int(binary.LittleEndian.Uint16(data)); f.isNode(uid) {
			codes[uid] = code(data[2])
		}
	}
	return codes, err
}

func (f *follower) askForStatuses(l *link) ([]spec.Status, error) {
	codes, err := f.askForCodes(l)
	return statusesOf(codes), err
}

// askForPath returns the statuses of a node and its ancestors.
func (f *follower) askForPath(l *link, uid int) (path []spec.Status, err error) {
	statuses, err := f.askForStatuses(l)
	for ; f.isNode(uid); uid = f.header.Nodes[uid-1].Parent {
		path = append(path, statuses[uid])
	}
	return path, err
}

func (f *follower) isNode(uid int) bool { return uid >= 1 && uid <= len(f.header.Nodes) }

// catchUp starts the recording, and makes up the tick that would have left the statuses as they are.
func (f *follower) catchUp(l *link) (ticks []record.Tick, err error) {
	if f.withheld.Transitions != "" {
		f.codes, f.gap = nil, f.last.Number > 0
		return f.sample(l)
	}
	if _, err := l.ask(askRecording, []byte("start")); err != nil {
		return nil, err
	}
	f.offset = time.Since(f.began)
	if f.statuses, err = f.askForStatuses(l); err != nil {
		return nil, err
	}
	f.losePlace()
	f.latest = f.offset
	var changes []transition.Change
	for uid, s := range f.statuses {
		if s != spec.Idle {
			changes = append(changes, transition.Change{At: f.offset, UID: uid, Status: s})
		}
	}
	return f.assemble(changes), nil
}

func (f *follower) losePlace() {
	f.assembler, f.origin, f.gap = transition.NewAssembler(f.header), -1, f.last.Number > 0
}

func (f *follower) addRecorded(data []byte) []record.Tick {
	count := len(data) / transitionSize
	if count >= maxRecorded {
		f.losePlace()
	}
	if readTransition(data).At+f.offset < f.latest { // another client has restarted the recording
		f.offset = time.Since(f.began) - readTransition(data[(count-1)*transitionSize:]).At
	}
	var changes []transition.Change
	for i := range count {
		if c := readTransition(data[i*transitionSize:]); f.isNode(c.UID) && c.Status <= spec.Skipped {
			c.At += f.offset
			f.statuses[c.UID], f.latest, changes = c.Status, c.At, append(changes, c)
		}
	}
	return f.assemble(changes)
}

// assemble holds no change back, since the next may be a long time coming.
func (f *follower) assemble(changes []transition.Change) (ticks []record.Tick) {
	for _, c := range changes {
		if f.origin < 0 {
			f.origin = c.At
		}
		ticks = append(ticks, f.assembler.Add(c)...)
	}
	ticks = append(ticks, f.assembler.Flush()...)
	for i := range ticks {
		ticks[i].Time += f.origin.Seconds()
	}
	return ticks
}

// finish numbers the ticks, and gives the last one the changes of the blackboards.
func (f *follower) finish(l *link, ticks []record.Tick) (updates []live.Update, err error) {
	entries, err := f.askForEntries(l)
	if err != nil {
		return nil, err
	}
	set := difference(f.entries, entries)
	if len(ticks) == 0 && len(set) > 0 && f.last.Number > 0 {
		ticks = append(ticks, f.quietTick())
	}
	for i := range ticks {
		t := &ticks[i]
		if f.gap {
			t.Lost, t.Set, f.gap = 1, maps.Clone(f.entries), false // at least one
		}
		if f.last.Number == 0 {
			f.zero = t.Time
		}
		t.Number, t.Time = f.last.Number+t.Lost+1, max(t.Time, f.last.Time)
		f.last = *t
		at := f.began.Add(record.Duration(t.Time))
		t.Time = record.Duration(t.Time - f.zero).Round(time.Microsecond).Seconds()
		if i == len(ticks)-1 {
			if f.entries = entries; t.Set == nil {
				t.Set = set
			} else {
				maps.Copy(t.Set, set)
			}
		}
		updates = append(updates, live.Update{Tick: t, At: at})
	}
	return updates, nil
}

// quietTick stands for ticks that changed entries but no status.
func (f *follower) quietTick() record.Tick {
	t := record.Tick{Time: time.Since(f.began).Seconds(), Status: f.last.Status}
	running := map[int]bool{}
	for _, e := range f.last.Events {
		running[e.UID] = e.Status == spec.Running
	}
	for _, e := range f.last.Events {
		if e.Status == spec.Running && running[e.UID] {
			t.Events, running[e.UID] = append(t.Events, record.Event{UID: e.UID, Kind: record.Running, Status: spec.Running}), false
		}
	}
	return t
}

// askForEntries leaves the entries as they were if the blackboards cannot be had.
func (f *follower) askForEntries(l *link) (map[string]any, error) {
	if f.withheld.Entries != "" {
		return nil, nil
	}
	names := slices.DeleteFunc(slices.Clone(f.boards), func(name string) bool { return name == rootBoard && name != f.header.Tree })
	data, err := l.ask(askBoards, []byte(strings.Join(names, ";")))
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	var entries map[string]any
	if err == nil {
		entries, err = decodeBoards(f.header.Tree, data)
	}
	if f.problem = nil; err != nil {
		f.problem = fmt.Errorf("cannot show the blackboards: %w", err)
		return f.entries, nil
	}
	return entries, nil
}

func difference(before, after map[string]any) map[string]any {
	set := map[string]any{}
	for key := range before {
		if after[key] == nil {
			set[key] = nil
		}
	}
	for key, v := range after {
		if !reflect.DeepEqual(v, before[key]) {
			set[key] = v
		}
	}
	return set
}
