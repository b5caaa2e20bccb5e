package bt

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/roster"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A shift ticks the agents of a crowd on one goroutine. Promises are needed only from a tick until its rehearsal,
// so it lends each agent the room for them.
type shift struct {
	rehearsal rehearsal
	promises  promises
	spare     *extra
	sum       byte // of what Prepare has read, so that the reads are made
}

func (internals) NewShift() hook.Shift { return new(shift) }

func (internals) Seat(instance any) *roster.Seat { return instance.(*Instance).seat.Load() }

func (internals) SeatOf(context any) *roster.Seat {
	if c := context.(*Context); c != nil && c.asyncRun() == nil {
		return c.instance().seat.Load()
	}
	return nil
}

func (internals) RootEntry(instance any, key string) *value.Entry {
	board := &instance.(*Instance).engine.board
	if slot := board.keys.find(outline.Entry{Key: key}); slot != nil {
		return board.entry(slot)
	}
	return nil
}

func (internals) SetSeat(instance any, seat *roster.Seat) {
	in := instance.(*Instance)
	in.catchUp()
	in.seat.Store(seat)
	in.engine.clock.rests, in.engine.clock.seatKnows = true, false
}

func (internals) Stream(instance any) uint64 { return uint64(instance.(*Instance).engine.stream) }

// catchUp gives an agent the time of the frames that it has slept through.
func (in *Instance) catchUp() {
	if seat, k := in.seat.Load(), &in.engine.clock; seat != nil && k.seatKnows && k.source == given {
		k.now = max(k.now, seat.Time())
	}
}

//go:norace
//go:nocheckptr
func (sh *shift) Prepare(instances []unsafe.Pointer) {
	const cacheLine, mostBytes = 64, 256
	var sum byte
	for _, instance := range instances {
		e := &(*Instance)(instance).engine
		sum += byte(e.phase) + byte(len(e.board.Entries))
	}
	for _, instance := range instances {
		e := &(*Instance)(instance).engine
		state := e.state.bytes(e.program.Tree)
		state = state[:min(len(state), mostBytes)]
		for at := 0; at < len(state); at += cacheLine {
			sum += state[at]
		}
		if agent := reflect.ValueOf(e.agent); agent.Kind() == reflect.Pointer && !agent.IsNil() {
			sum += *(*byte)(agent.UnsafePointer()) // what it holds does not matter, and nor does a race for it
		}
		if sum += state[len(state)-1]; len(e.board.Entries) > 0 {
			sum += byte(e.board.Entries[0].Kind())
		}
	}
	sh.sum += sum
}

func (sh *shift) Tick(instance unsafe.Pointer, now time.Duration) (wake time.Duration, err error) {
	in := (*Instance)(instance)
	e := &in.engine
	if e.extra == nil && !e.clock.borrows {
		_, err = in.tick(instant{true, now})
		if !e.clock.promised && !e.program.waitsAlone {
			return roster.Now, err
		}
	} else {
		sh.lend(e)
		_, err = in.tick(instant{true, now})
	}
	if wake = roster.Now; in.maySleep(wholeTree) && e.mayHaveRest() {
		if wake = sh.rehearsal.nextWake(e, wholeTree); wake <= now {
			wake = roster.Now
		}
	}
	sh.takeBack(e)
	return wake, err
}

func (sh *shift) TickRow(instances []unsafe.Pointer, now time.Duration) (at int, wake time.Duration, err error) {
	for at = range instances {
		if wake, err = sh.Tick(instances[at], now); wake != roster.Now || err != nil {
			break
		}
	}
	return at, wake, err
}

func (*shift) MaySleep(instance unsafe.Pointer) bool {
	return (*Instance)(instance).maySleep(wholeTree)
}

func (sh *shift) TickTimed(instance unsafe.Pointer, now time.Duration, report func(any, time.Duration)) (time.Duration, error) {
	e := &(*Instance)(instance).engine
	hadServices := e.hasServices
	all := &e.needServices().observers
	wasTiming := all.timing
	all.timing, all.program = true, nil
	wake, err := sh.Tick(instance, now)
	for _, t := range all.timings {
		report(t.Node, t.Took)
	}
	if all.timing, all.program = wasTiming, nil; !hadServices && e.extra.services.areUnused() { // they would slow its later ticks
		e.extra.services, e.hasServices, e.program = nil, false, e.program.plain
		sh.takeBack(e)
	}
	return wake, err
}

func (s *services) areUnused() bool {
	all := &s.observers
	return s.async == nil && s.pulse == nil && len(all.attached)+len(all.tapes) == 0 && all.interceptor == nil && all.starting == nil
}

func (sh *shift) lend(e *engine) {
	if e.extra == nil {
		if sh.spare == nil {
			sh.spare = new(extra)
		}
		e.extra, sh.spare = sh.spare, nil
	}
	e.extra.promises = &sh.promises
}

func (sh *shift) takeBack(e *engine) {
	e.clock.promised, e.clock.seatKnows = false, true
	x := e.extra
	if x == nil {
		return
	}
	if x.promises = nil; x.own == nil && x.services == nil && x.queues == nil && !e.hasError {
		e.extra, sh.spare, e.clock.borrows = nil, x, true
	}
}
