// Package roster keeps when each agent of a crowd is due.
//
// Agents sit in blocks of 64, and each block knows its earliest time. A frame looks only into the blocks that are due,
// and goes through those in the order of their seats, which is much the order of their memory. That is cheaper than
// a heap as soon as one agent in a thousand is due, and no dearer when none is.
package roster

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// The times at which a seat is due whatever the clock says, and never.
const (
	Now   time.Duration = math.MinInt64
	Never time.Duration = math.MaxInt64
)

// BlockSize is the number of seats in a Block.
const BlockSize = 64

// A Roster belongs to one goroutine, but for [Seat.Stir]. During a frame, each Block belongs to one worker.
type Roster struct {
	Blocks   []*Block
	Earliest []time.Duration // by block
	Time     time.Duration   // of the last frame
	vacant   []*Seat

	mu      sync.Mutex
	stirred []*Block
}

// A Block is a row of seats.
type Block struct {
	Number int
	wake   [BlockSize]time.Duration
	Agents [BlockSize]unsafe.Pointer // instances, of a type that this package cannot name; nil for a vacant seat
	seats  [BlockSize]Seat

	roster  *Roster
	awake   uint64        // a bit for each seat whose time is Now
	stirred atomic.Uint64 // a bit for each seat
	Squads  atomic.Uint64 // likewise, if its agent is a squad, whose members share the seat
}

// TakeDue returns a bit for each seat that is due. Each of those must then be given a time with Set.
func (b *Block) TakeDue(now time.Duration) (seats uint64) {
	earliest := Never
	for i := BlockSize - 1; i >= 0; i-- {
		wake, bit := b.wake[i], uint64(0)
		if wake <= now {
			wake, bit = Never, 1
		}
		seats, earliest = seats<<1|bit, min(earliest, wake)
	}
	b.roster.Earliest[b.Number] = earliest
	return seats
}

// IsAwake reports whether every seat has one agent, which is due in every frame. That stays so without TakeDue or Set.
func (b *Block) IsAwake() bool { return b.awake == math.MaxUint64 && b.Squads.Load() == 0 }

// Set says when a seat is next due.
func (b *Block) Set(seat int, wake time.Duration) {
	if b.wake[seat], b.awake = wake, b.awake&^(1<<seat); wake == Now {
		b.awake |= 1 << seat
	}
	if earliest := &b.roster.Earliest[b.Number]; wake < *earliest {
		*earliest = wake
	}
}

// A Seat is an agent's place.
type Seat struct {
	block *Block
	index uint8
}

// Add seats an agent, which is then due.
func (r *Roster) Add(agent unsafe.Pointer) *Seat {
	if len(r.vacant) == 0 {
		r.grow()
	}
	s := r.vacant[len(r.vacant)-1]
	r.vacant = r.vacant[:len(r.vacant)-1]
	s.block.Agents[s.index] = agent
	s.block.Set(int(s.index), Now)
	return s
}

// AddSquad is Add for a squad.
func (r *Roster) AddSquad(squad unsafe.Pointer) *Seat {
	s := r.Add(squad)
	s.block.Squads.Or(1 << s.index)
	return s
}

func (r *Roster) grow() {
	b := &Block{roster: r, Number: len(r.Blocks)}
	for i := BlockSize - 1; i >= 0; i-- {
		b.seats[i], b.wake[i] = Seat{b, uint8(i)}, Never
		r.vacant = append(r.vacant, &b.seats[i])
	}
	r.Blocks, r.Earliest = append(r.Blocks, b), append(r.Earliest, Never)
}

// Remove makes a seat vacant.
func (r *Roster) Remove(s *Seat) {
	s.block.Agents[s.index] = nil
	s.block.Set(int(s.index), Never)
	s.block.Squads.And(^(1 << s.index))
	r.vacant = append(r.vacant, s)
}

// Has reports whether a seat, which may be nil, is one of r's.
func (r *Roster) Has(s *Seat) bool { return s != nil && s.block.roster == r }

// Number orders the seats.
func (s *Seat) Number() int { return s.block.Number*BlockSize + int(s.index) }

// IsSquad reports whether the seat is a squad's. Any goroutine may call it.
func (s *Seat) IsSquad() bool { return s.block.Squads.Load()>>s.index&1 != 0 }

// Agent returns who sits there.
func (s *Seat) Agent() unsafe.Pointer { return s.block.Agents[s.index] }

// Wake returns when the seat is due.
func (s *Seat) Wake() time.Duration {
	if s.block.stirred.Load()>>s.index&1 != 0 {
		return Now
	}
	return s.block.wake[s.index]
}

// Time returns that of the last frame.
func (s *Seat) Time() time.Duration { return s.block.roster.Time }

// Stir makes a seat due from the next frame on. Any goroutine may call it.
func (s *Seat) Stir() {
	if b := s.block; b.stirred.Or(1<<s.index) == 0 {
		b.roster.mu.Lock()
		defer b.roster.mu.Unlock()
		b.roster.stirred = append(b.roster.stirred, b)
	}
}

// TakeStirred makes the seats due that were stirred, and reports whether there were any.
func (r *Roster) TakeStirred() (found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, b := range r.stirred {
		for seats := b.stirred.Swap(0); seats != 0; seats &= seats - 1 {
			if i := bits.TrailingZeros64(seats); b.Agents[i] != nil {
				b.Set(i, Now)
				found = true
			}
		}
	}
	r.stirred = r.stirred[:0]
	return found
}
