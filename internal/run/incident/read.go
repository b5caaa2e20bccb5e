package incident

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/study/recorded"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Excerpt is a range of a recording, with the unbroken history before it.
type Excerpt struct {
	Header record.Header
	IsLog  bool // it has only changes of status

	history  []record.Tick  // and the range
	first    int            // of the range, in history
	entries  map[string]any // before history[0]
	isNew    bool           // the instance had not run before history[0]
	mayBeCut bool           // it ends where a log does, which may be within a tick
	notes    []string
	stopped  string // why it ends before its range does, if so
}

// Read reads a recording as far as the end of a range. That ends early at what no scenario can repeat.
func Read(source record.Source, isLog bool, r moment.Range) (*Excerpt, error) {
	e := &Excerpt{Header: source.Header(), IsLog: isLog, first: -1, entries: map[string]any{}, mayBeCut: isLog}
	isFirst, goesOn := true, true
	err := r.Read(source, func(t record.Tick, side moment.Side) {
		if isFirst {
			e.isNew, isFirst = t.Number == 1 && t.Lost == 0 && !Resumes(t) && !e.Header.InheritsCleanup(&t), false
		}
		e.mayBeCut = e.mayBeCut && side != moment.After && !t.IsLastHalt()
		goesOn = goesOn && side != moment.After && e.add(t, side == moment.Inside)
	})
	switch {
	case err != nil:
		return nil, err
	case e.first < 0:
		return nil, errors.New(strings.Join(append([]string{"there is no tick to repeat"}, e.notes...), ". "))
	}
	e.passUnknownEntries()
	return e, nil
}

// add reports whether more ticks may follow.
func (e *Excerpt) add(t record.Tick, isInRange bool) bool {
	isBreak := t.Lost > 0 || t.Reset && Resumes(t)
	switch {
	case isBreak && e.first >= 0:
		e.notef("It ends before %s, since ticks are missing there or a saved state was restored. Use --from for the rest.", e.When(t))
		e.stopped = "ticks are missing or a saved state was restored before " + e.When(t)
		return false
	case len(t.Faults) > 0 && isInRange:
		e.notef("It ends before the fault in %s, which would end a scenario: %s.", e.When(t), t.Faults[0].Message)
		e.stopped = "the recording has a fault in " + e.When(t)
		return false
	case e.Header.CutsOffCleanup(&t) && e.first >= 0:
		e.notef("It ends before %s, where the program cut a cleanup off, as no scenario can.", e.When(t))
		e.stopped = "the program cut a cleanup off before " + e.When(t)
		return false
	case t.IsLastHalt():
		e.notef("It leaves out the halt with which the recording ends, since a scenario would start the tree again.")
		return false
	case len(t.Faults) > 0:
		e.entries, e.history, e.isNew = e.entriesBefore(len(e.history)), nil, false
		setAll(e.entries, t.Set)
		return true
	case isBreak:
		e.entries, e.history, e.isNew = map[string]any{}, nil, false
	}
	if isInRange && e.first < 0 {
		e.first = len(e.history)
	}
	e.history = appendTick(e.history, t)
	return true
}

// passUnknownEntries deals with the first tick after a gap, which shows the entries only as it left them.
func (e *Excerpt) passUnknownEntries() {
	t := e.history[0]
	if e.isNew || e.IsLog || len(e.entries) > 0 {
		return
	}
	setAll(e.entries, t.Set)
	if len(recorded.ScriptedKeys(e.Header)) == 0 || len(e.history) == 1 {
		return
	}
	if e.first == 0 {
		e.notef("It leaves out tick %d, since the recording does not say what the entries held before it.", t.Number)
	}
	e.history, e.first = e.history[1:], max(e.first-1, 0)
}

// appendTick lets quiet ticks share their events, so that a long run takes little memory.
func appendTick(ticks []record.Tick, t record.Tick) []record.Tick {
	isSame := func(a, b record.Event) bool {
		return a.UID == b.UID && a.Kind == b.Kind && a.Status == b.Status && len(a.Wrote)+len(b.Wrote) == 0
	}
	if n := len(ticks); n > 0 && slices.EqualFunc(ticks[n-1].Events, t.Events, isSame) {
		t.Events = ticks[n-1].Events
	} else {
		t.Events = slices.Clone(t.Events)
	}
	return append(ticks, t)
}

func (e *Excerpt) entriesBefore(tick int) map[string]any {
	entries := map[string]any{}
	setAll(entries, e.entries)
	for _, t := range e.history[:tick] {
		setAll(entries, t.Set)
	}
	return entries
}

func setAll(entries, values map[string]any) {
	for name, v := range values {
		if entries[name] = v; v == nil {
			delete(entries, name)
		}
	}
}

// Resumes reports whether the tree was RUNNING before a tick.
func Resumes(t record.Tick) bool {
	i := slices.IndexFunc(t.Events, func(e record.Event) bool { return e.UID == 1 })
	return i >= 0 && (t.Events[i].Kind == record.Running || t.Events[i].Kind == record.Halt && (i < t.Before || len(t.Faults) == 0))
}

// runStarts lists the ticks, up to the first of the range, before which nothing was RUNNING. The latest comes first.
func (e *Excerpt) runStarts() (starts []int) {
	for i := e.first; i >= 0; i-- {
		if (i == 0 && !Resumes(e.history[0]) || i > 0 && e.history[i-1].Status != spec.Running) && !e.Header.InheritsCleanup(&e.history[i]) {
			starts = append(starts, i)
		}
	}
	return starts
}

// When names a tick by its number and its times.
func (e *Excerpt) When(t record.Tick) string { return moment.Name(e.Header, t) }

func (e *Excerpt) notef(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

func endsRun(t record.Tick) bool { return t.Status != spec.Running && !t.CleanupsOnly }
