package moment

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

// A Place is a Moment in one recording.
type Place struct {
	Moment
	header record.Header
	first  record.Tick
	wall   time.Time // for a time by the wall clock
}

// In places m in the recording that has a header and a first tick.
func (m Moment) In(h record.Header, first record.Tick) *Place {
	p := &Place{Moment: m, header: h, first: first}
	zone, day := h.Began.Location(), m.clock
	if m.zoned {
		zone = m.clock.Location()
	}
	if m.kind == timeOfDay {
		day = h.At(first).In(zone)
	}
	p.wall = time.Date(day.Year(), day.Month(), day.Day(), m.clock.Hour(), m.clock.Minute(), m.clock.Second(), m.clock.Nanosecond(), zone)
	if m.kind == timeOfDay && p.Compare(&first) > 0 {
		p.wall = p.wall.AddDate(0, 0, 1)
	}
	return p
}

// Compare returns -1, 0 or 1 as a tick is before, at or after the place. Times are shown in milliseconds,
// so one that is typed no finer is compared no finer, and leads to the tick at which it was shown.
func (p *Place) Compare(t *record.Tick) int {
	switch p.kind {
	case none:
		return 0
	case tickNumber:
		return cmp.Compare(t.Number, p.tick)
	case sinceStart:
		return cmp.Compare(record.Duration(t.Time)-record.Duration(p.first.Time), p.since)
	}
	at := p.header.At(*t)
	if p.wall.Nanosecond()%int(time.Millisecond) == 0 {
		at = at.Truncate(time.Millisecond)
	}
	return at.Compare(p.wall)
}

// Check returns an error unless the recording, which has a last tick, holds the place just once.
func (p *Place) Check(last record.Tick) error {
	if err := p.checkMeaning(last); err != nil {
		return err
	}
	switch {
	case p.kind == tickNumber && p.tick > last.Number:
		return fmt.Errorf("there is no tick %d: the trace ends at tick %d", p.tick, last.Number)
	case p.kind == tickNumber && p.tick < p.first.Number:
		return fmt.Errorf("tick %d was not recorded: the trace begins at tick %d", p.tick, p.first.Number)
	case p.Compare(&p.first) > 0 || p.Compare(&last) < 0:
		return fmt.Errorf("%s is outside the recording, which %s", p, p.extent(last))
	}
	return nil
}

// checkMeaning returns an error unless the place means one time, which may be outside the recording.
func (p *Place) checkMeaning(last record.Tick) error {
	switch {
	case p.isByWallClock() && p.header.Began.IsZero():
		return fmt.Errorf("the recording does not say when it was made, so %s cannot be found in it; give a tick, or a time from the start such as 90s", p)
	case p.kind == timeOfDay && !p.header.At(last).Before(p.wall.AddDate(0, 0, 1)):
		return fmt.Errorf("%s is ambiguous in a recording that %s; add the date, as in %q", p, p.extent(last), Show(p.wall))
	}
	return nil
}

// CheckGap returns an error if the place is among the lost ticks between two others.
func (p *Place) CheckGap(before, after record.Tick) error {
	if after.Lost == 0 || p.Compare(&before) >= 0 || p.Compare(&after) <= 0 {
		return nil
	}
	return fmt.Errorf("%s was not recorded: it falls in a gap, and the trace goes on at tick %d", p, after.Number)
}

func (p *Place) isByWallClock() bool { return p.kind == dateAndTime || p.kind == timeOfDay }

func (p *Place) extent(last record.Tick) string {
	lasts := fmt.Sprintf("lasts %v", record.Duration(last.Time)-record.Duration(p.first.Time))
	if p.header.Began.IsZero() {
		return lasts
	}
	return lasts + ", from " + Show(p.header.At(p.first)) + " to " + Show(p.header.At(last))
}

// A Range is the ticks from one Moment to another, both included. Either may be zero, for an open end.
// One that has both ends may reach past those of a recording.
type Range struct{ From, To Moment }

// A Side is where a tick lies in relation to a Range.
type Side int

// The sides.
const (
	Before Side = iota
	Inside
	After
)

// Read gives visit the ticks up to the first that is After the range, with a last halt as [record.WithLastHalt] gives it.
// It reads further only if it must, to tell that a Moment is wrong. It returns no error for a recording without ticks.
func (r Range) Read(source record.Source, visit func(record.Tick, Side)) error {
	source = record.WithLastHalt(source)
	t, err := source.Next()
	if err != nil {
		return ignoreEOF(err)
	}
	from, to := r.From.In(source.Header(), t), r.To.In(source.Header(), t)
	if dayBefore := from.wall.AddDate(0, 0, -1); from.kind == timeOfDay && to.isByWallClock() && from.wall.After(to.wall) && to.wall.Sub(dayBefore) < 12*time.Hour {
		from.wall = dayBefore // it begins before the recording does; a longer range is one whose ends were mixed up
	}
	needsEnd := from.kind == timeOfDay || to.kind == timeOfDay || from.Compare(&t) > 0 || to.Compare(&t) > 0
	var last record.Tick
	side, inside := Before, 0
	for ; err == nil; t, err = source.Next() {
		if last = t; side == After {
			continue
		}
		if to.Compare(&t) > 0 {
			side = After
		} else if side == Inside || from.Compare(&t) >= 0 {
			side, inside = Inside, inside+1
		}
		if visit(t, side); side == After && inside > 0 && !needsEnd {
			return nil
		}
	}
	if inside > 0 && !r.From.IsZero() && !r.To.IsZero() {
		return cmp.Or(ignoreEOF(err), from.checkMeaning(last), to.checkMeaning(last))
	}
	if err := cmp.Or(ignoreEOF(err), from.Check(last), to.Check(last)); err != nil || inside > 0 {
		return err
	}
	return fmt.Errorf("the recording has no tick from %s to %s", from, to)
}

// ReadTo gives visit the ticks up to the one that m means, which is the last one at or before it.
// It returns the tick after that, or the zero Tick.
func (m Moment) ReadTo(source record.Source, visit func(record.Tick)) (next record.Tick, err error) {
	var first, last record.Tick
	err = Range{To: m}.Read(source, func(t record.Tick, side Side) {
		if side == After {
			next = t
			return
		}
		if last = t; first.Number == 0 {
			first = t
		}
		visit(t)
	})
	if err != nil {
		return next, err
	}
	return next, m.In(source.Header(), first).CheckGap(last, next)
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Name names a tick by its number and its times.
func Name(h record.Header, t record.Tick) string {
	since := record.Duration(t.Time).Round(time.Millisecond)
	if at := h.At(t); !at.IsZero() {
		return fmt.Sprintf("tick %d (%v, %s)", t.Number, since, Show(at))
	}
	return fmt.Sprintf("tick %d (%v)", t.Number, since)
}
