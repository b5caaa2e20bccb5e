package replay

import (
	"iter"

	"github.com/ticktree/ticktree/internal/record"
)

// mostAhead bounds the ticks that are held in memory.
const mostAhead = 10_000

// A lookahead is a trace whose coming ticks can be seen before they are played.
type lookahead struct {
	source record.Source
	ticks  []record.Tick
	err    error // that follows them
	seen   int   // how many of them ahead has listed
}

func (l *lookahead) read() bool {
	if l.err != nil {
		return false
	}
	var t record.Tick
	if t, l.err = l.source.Next(); l.err == nil {
		l.ticks = append(l.ticks, t)
	}
	return l.err == nil
}

func (l *lookahead) next() (t record.Tick, err error) {
	if len(l.ticks) == 0 && !l.read() {
		return t, l.err
	}
	t, l.ticks, l.seen = l.ticks[0], l.ticks[1:], max(l.seen-1, 0)
	return t, nil
}

// ahead lists the coming ticks that it has not listed before.
func (l *lookahead) ahead() iter.Seq[record.Tick] {
	return func(yield func(record.Tick) bool) {
		for l.seen < mostAhead && (l.seen < len(l.ticks) || l.read()) {
			if l.seen++; !yield(l.ticks[l.seen-1]) {
				return
			}
		}
	}
}
