package collect

import (
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

// A Listener is told what a Player reads: a tree, its ticks and its end, and so on for each tree.
type Listener interface {
	Tree(record.Header)
	// Tick is given when tick 1 was. After a gap, and if it is the first to be told, it has every entry.
	Tick(t record.Tick, began time.Time)
	End(record.End)
}

// A Player reads a Reel at its own pace. One goroutine at a time may use it, but any may call Missed and Stop.
type Player struct {
	reel     *Reel
	news     chan struct{}
	discards bool

	// The Reel's lock guards these.
	number, offset int // of the next segment and byte to read
	taken          int // the serial of the next tick in those bytes
	missed         int

	decoder *decoder
	serial  int // of the next tick to be decoded
	first   int // the serial of the first to be told
	told    int // the number of the last that was
	ended   bool
}

// Play returns a Player that passes over so many of the Reel's ticks, or over those that are gone if they are more.
// With thisTree it also passes over the trees before the present one.
func (r *Reel) Play(skip int, thisTree bool) *Player {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := len(r.segments) - 1
	for at > 0 && (skip == 0 || r.segments[at].serial > skip) && (!thisTree || r.segments[at-1].part == r.newest().part) {
		at--
	}
	s := r.segments[at]
	p := &Player{reel: r, news: make(chan struct{}, 1), number: s.number, taken: s.serial, first: skip}
	r.players = append(r.players, p)
	p.news <- struct{}{}
	return p
}

// Discard lets the Reel drop what the Player has read, which is for one that has no other.
func (p *Player) Discard() { p.discards = true }

// News has a message whenever there may be something to read.
func (p *Player) News() <-chan struct{} { return p.news }

// Stop ends the News.
func (p *Player) Stop() {
	p.reel.mu.Lock()
	defer p.reel.mu.Unlock()
	if at := slices.Index(p.reel.players, p); at >= 0 {
		p.reel.players = slices.Delete(p.reel.players, at, at+1)
		close(p.news)
	}
}

// Missed counts the ticks that left the Reel before the Player came to them.
func (p *Player) Missed() int {
	p.reel.mu.Lock()
	defer p.reel.mu.Unlock()
	return p.missed + max(0, p.reel.segments[0].serial-p.taken)
}

// Read tells of what the Reel has now, and reports whether more may come.
func (p *Player) Read(l Listener) (more bool) {
	p.reel.mu.Lock()
	last, closed := p.reel.newest().number, p.reel.closed.Load()
	p.reel.mu.Unlock()
	for p.readSegment(l) < last {
	}
	if closed && !p.ended {
		p.ended = true
		l.End(p.decoder.end(record.Closed))
	}
	return !closed
}

// Earlier counts the ticks between those that it was to pass over and the one that is being told.
func (p *Player) Earlier() int { return p.serial - 1 - p.first }

// SinceLastTick returns the halts and faults that have been read since the last tick.
func (p *Player) SinceLastTick() record.End { return p.decoder.end("") }

// A piece is what a Player takes of a segment at one time.
type piece struct {
	segment    // as it was then
	from, lost int
}

// readSegment reads on in one segment, and returns its number.
func (p *Player) readSegment(l Listener) int {
	s, c := p.take()
	defer p.release(s)
	switch {
	case p.decoder == nil || p.decoder.part != c.part:
		if p.decoder != nil {
			end := p.decoder.end(record.Swapped)
			end.Lost = max(0, c.lost-c.before)
			l.End(end)
		}
		p.decoder, p.serial, p.told = newDecoder(c.part, c.before), c.serial, 0
		l.Tree(c.header())
	case c.lost > 0:
		p.decoder.skipTo(c.before)
		p.serial = c.serial
	}
	p.decoder.read(c.data[c.from:], func(t record.Tick) {
		if p.serial++; p.serial <= p.first {
			return
		}
		if t.Lost, p.told = t.Number-p.told-1, t.Number; t.Lost > 0 {
			t.Set = p.decoder.board.everything()
		}
		l.Tick(t, p.decoder.began)
	})
	return c.number
}

func (p *Player) take() (*segment, piece) {
	r := p.reel
	r.mu.Lock()
	defer r.mu.Unlock()
	at, lost := p.number-r.segments[0].number, 0
	if at < 0 {
		at, p.offset, lost = 0, 0, r.segments[0].serial-p.taken
	}
	s := r.segments[at]
	c := piece{*s, p.offset, lost}
	s.readers++
	p.number, p.offset, p.taken, p.missed = s.number, len(s.data), s.serial+s.ticks, p.missed+lost
	if s != r.newest() {
		p.number, p.offset = s.number+1, 0
	}
	return s, c
}

func (p *Player) release(s *segment) {
	p.reel.mu.Lock()
	defer p.reel.mu.Unlock()
	s.readers--
	for p.discards && p.reel.segments[0].number < p.number {
		p.reel.dropOldest()
	}
}

// Entries returns every entry as the Reel's last tick or halt left it.
func (r *Reel) Entries() map[string]any {
	r.mu.Lock()
	s := r.newest()
	d, data := newDecoder(s.part, s.before), slices.Clone(s.data)
	r.mu.Unlock()
	d.read(data, func(record.Tick) {})
	return d.board.everything()
}
