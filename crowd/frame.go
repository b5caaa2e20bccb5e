package crowd

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/roster"
)

// A frame ticks the agents that are due. Its workers take a few blocks at a time, so that a slow one holds nobody up.
//
// A round is one pass over all that are due. If the budget cuts it short, the next frame first finishes it,
// and then begins another. So each agent that is due gets one tick in each round.
type frame struct {
	roster   roster.Roster
	agents   int
	post     post
	earliest time.Duration // of all seats
	workers  []worker
	budget   time.Duration
	behind   bool    // a round is unfinished
	turns    []turns // by block, under a budget

	number    int
	now       time.Duration
	began     time.Time
	finishing bool    // the round is an earlier frame's
	due       []int32 // blocks
	batch     int
	taken     atomic.Int64 // of due
	ticked    atomic.Bool  // any agent; it is set only under a budget
	late      atomic.Bool
	helpers   sync.WaitGroup
}

// turns have a bit for each seat of a block.
type turns struct {
	owed   uint64 // in this round
	served uint64 // in the frame of that number
	frame  int
}

type worker struct {
	*frame
	shift   hook.Shift
	help    func()   // made once, so that starting it allocates nothing
	sampler *sampler // nil unless a profile is being made
	count   int      // of ticks
	faults  []*AgentError
	places  []place          // that have been gathered
	agents  []unsafe.Pointer // in them

	_ [64]byte // each has cache lines of its own
}

type place struct {
	block *roster.Block
	seat  int
}

func (f *frame) hire() {
	for i := range f.workers {
		w := &f.workers[i]
		w.frame, w.shift = f, hook.Engine.NewShift()
		w.places, w.agents = make([]place, 0, roster.BlockSize), make([]unsafe.Pointer, 0, roster.BlockSize)
		w.help = func() {
			defer f.helpers.Done()
			w.work()
		}
	}
}

func (f *frame) add(in *bt.Instance) {
	if hook.Engine.Seat(in) == nil {
		hook.Engine.SetSeat(in, f.roster.Add(unsafe.Pointer(in)))
		f.earliest, f.agents = roster.Now, f.agents+1
	}
}

func (f *frame) remove(in *bt.Instance) {
	seat := hook.Engine.Seat(in)
	switch {
	case !f.roster.Has(seat):
		return
	case seat.IsSquad():
		(*Squad)(seat.Agent()).leave(f, in)
	default:
		f.roster.Remove(seat)
	}
	hook.Engine.SetSeat(in, nil)
	f.agents--
}

func (f *frame) wakeMember(in *bt.Instance) {
	if seat := hook.Engine.Seat(in); f.roster.Has(seat) && seat.IsSquad() {
		s := (*Squad)(seat.Agent())
		s.members[s.find(in)].wake = roster.Now
	}
}

func (f *frame) run(now time.Duration) []error {
	for i := range f.workers {
		f.workers[i].count = 0
	}
	f.roster.Time = now
	if f.now = min(now, roster.Never-1); !f.roster.TakeStirred() && f.earliest > f.now {
		return f.finish()
	}
	if f.budget > 0 {
		f.number, f.began = f.number+1, time.Now()
		f.turns = append(f.turns, make([]turns, len(f.roster.Blocks)-len(f.turns))...)
		f.ticked.Store(false)
		f.late.Store(false)
	}
	if f.finishing = f.behind; f.finishing {
		f.round()
	}
	if f.finishing = false; !f.late.Load() {
		f.round()
	}
	f.behind, f.earliest = f.late.Load(), slices.Min(f.roster.Earliest)
	return f.finish()
}

func (f *frame) round() {
	f.due = f.due[:0]
	for i, earliest := range f.roster.Earliest {
		if earliest <= f.now {
			f.due = append(f.due, int32(i))
		}
	}
	const mostAtOnce, batchesEach = 32, 8
	f.batch = max(1, min(mostAtOnce, len(f.due)/(batchesEach*len(f.workers))))
	f.taken.Store(0)
	for i := 1; i < min(len(f.workers), len(f.due)); i++ {
		f.helpers.Add(1)
		go f.workers[i].help()
	}
	f.workers[0].work()
	f.helpers.Wait()
}

func (w *worker) work() {
	for end := int(w.taken.Add(int64(w.batch))); end-w.batch < len(w.due); end = int(w.taken.Add(int64(w.batch))) {
		blocks := w.due[end-w.batch : min(end, len(w.due))]
		if w.budget <= 0 {
			w.tickBlocks(blocks)
			continue
		}
		for _, number := range blocks {
			w.tickInBudget(w.roster.Blocks[number])
		}
	}
}

// tickBlocks gathers agents that lie far apart, since they would otherwise wait for memory one after another.
func (w *worker) tickBlocks(blocks []int32) {
	const dense, gathered = roster.BlockSize / 2, 24
	for _, number := range blocks {
		b := w.roster.Blocks[number]
		if b.IsAwake() && w.sampler == nil {
			w.tickAwake(b)
			continue
		}
		seats, squads := b.TakeDue(w.now), b.Squads.Load()
		for isDense := bits.OnesCount64(seats) > dense; seats != 0; seats &= seats - 1 {
			if seat := bits.TrailingZeros64(seats); isDense || squads>>seat&1 != 0 {
				w.tick(b, seat)
			} else {
				w.places = append(w.places, place{b, seat})
			}
		}
		if len(w.places) >= gathered {
			w.tickGathered()
		}
	}
	w.tickGathered()
}

// tickAwake is a fast path for agents that never sleep.
func (w *worker) tickAwake(b *roster.Block) {
	w.count += roster.BlockSize
	for seat := 0; seat < roster.BlockSize; seat++ {
		passed, wake, err := w.shift.TickRow(b.Agents[seat:], w.now)
		seat += passed
		b.Set(seat, wake)
		w.noteFault(b.Agents[seat], b.Number*roster.BlockSize+seat, err)
	}
}

func (w *worker) tickGathered() {
	for _, p := range w.places {
		w.agents = append(w.agents, p.block.Agents[p.seat])
	}
	w.shift.Prepare(w.agents)
	for _, p := range w.places {
		w.tick(p.block, p.seat)
	}
	clear(w.agents)
	w.places, w.agents = w.places[:0], w.agents[:0]
}

func (w *worker) tickInBudget(b *roster.Block) {
	t := &w.turns[b.Number]
	if !w.finishing {
		t.owed = math.MaxUint64
	}
	if w.late.Load() {
		return
	}
	if t.frame != w.number {
		t.frame, t.served = w.number, 0
	}
	due := b.TakeDue(w.now)
	t.owed &= due
	defer func() {
		if due != 0 { // one is enough to keep the block due
			b.Set(bits.TrailingZeros64(due), roster.Now)
		}
	}()
	for seats := t.owed &^ t.served; seats != 0; seats &= seats - 1 {
		if w.ticked.Load() && time.Since(w.began) >= w.budget {
			w.late.Store(true)
			return
		}
		seat := bits.TrailingZeros64(seats)
		due, t.owed, t.served = due&^(1<<seat), t.owed&^(1<<seat), t.served|1<<seat
		if w.tick(b, seat); !w.ticked.Load() {
			w.ticked.Store(true)
		}
	}
}

func (w *worker) tick(b *roster.Block, seat int) {
	if b.Squads.Load()>>seat&1 != 0 {
		b.Set(seat, (*Squad)(b.Agents[seat]).tick(w))
	} else {
		b.Set(seat, w.tickAgent(b.Agents[seat], b.Number*roster.BlockSize+seat))
	}
}

func (w *worker) tickAgent(instance unsafe.Pointer, seat int) (wake time.Duration) {
	var err error
	if w.count++; w.sampler == nil {
		wake, err = w.shift.Tick(instance, w.now)
	} else {
		wake, err = w.tickSampled(instance)
	}
	w.noteFault(instance, seat, err)
	return wake
}

func (w *worker) noteFault(instance unsafe.Pointer, seat int, err error) {
	if err != nil {
		w.faults = append(w.faults, &AgentError{Instance: (*bt.Instance)(instance), Err: err, seat: seat})
	}
}

// finish delivers the frame's events, and returns all that went wrong.
func (f *frame) finish() (all []error) {
	faults := f.post.deliver(&f.roster)
	for i := range f.workers {
		faults, f.workers[i].faults = append(faults, f.workers[i].faults...), nil
	}
	slices.SortStableFunc(faults, func(a, b *AgentError) int { return cmp.Compare(a.seat, b.seat) })
	for _, fault := range faults {
		all = append(all, fault)
	}
	return all
}
