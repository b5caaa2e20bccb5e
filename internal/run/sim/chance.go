package sim

import (
	"fmt"
	"hash/fnv"
	"math/bits"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// chance is what a simulation holds for the mocks and the built-ins that draw.
type chance struct {
	seed       int
	identities []uint64        // by node; nil until a mock first draws
	journal    journal         // nil unless the draws are kept
	hands      map[int32]*hand // by node
	draws      []record.Draw   // of the built-ins, while there is a journal
}

// A way is how one call of a scripted mock goes.
type way uint8

const (
	asWritten way = iota
	waits
	failsInstead
)

// dice are one mock's. Times and failures have a stream each, so that giving it a range does not change when it fails.
type dice struct {
	isSeeded        bool
	times, failures Stream
	hasWait         bool // for this start and the next result
	wait            time.Duration
}

// A Stream is a SplitMix64 generator. Unlike those of math/rand, it is cheap to seed, and near seeds give unrelated numbers.
type Stream uint64

// At returns the number that comes after so many others.
func (s Stream) At(n uint64) uint64 {
	x := uint64(s) + (n+1)*streamStep
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

const streamStep = 0x9e3779b97f4a7c15

func (s *Stream) next() uint64 {
	x := s.At(0)
	*s += streamStep
	return x
}

// draw is for a result whose earliest time has come.
func (c Call) draw(r *scenario.Result, elapsed time.Duration) way {
	d := &c.state.dice
	if !d.isSeeded {
		if c.sim.identities == nil {
			c.sim.identities = identities(c.sim.outline)
		}
		own := Stream(Stream(c.sim.seed).At(0) ^ c.sim.identities[c.UID-1])
		d.isSeeded, d.times, d.failures = true, Stream(own.At(0)), Stream(own.At(1))
	}
	if r.Latest > 0 && !d.hasWait {
		extra, _ := bits.Mul64(d.times.next(), uint64(r.Latest-r.After)+1)
		d.hasWait, d.wait = true, r.After+time.Duration(extra)
	}
	switch {
	case r.Latest > 0 && elapsed < d.wait:
		return waits
	case r.Fails > 0 && float64(d.failures.next()>>11)/(1<<53) < r.Fails:
		return failsInstead
	}
	return asWritten
}

// chooseWay is draw for a search. To end or to wait on at each call within the range covers every time in it.
func chooseWay(r *scenario.Result, elapsed time.Duration, choose func(ways int) int) way {
	ways := make([]way, 0, 3)
	if r.Fails < 1 {
		ways = append(ways, asWritten)
	}
	if r.Fails > 0 {
		ways = append(ways, failsInstead)
	}
	if elapsed < r.Latest {
		ways = append(ways, waits)
	}
	return ways[choose(len(ways))]
}

// identities numbers each node by its type, its name and the calls above it, and only namesakes by their order.
// A UID or a path would change with every node that is added before it.
func identities(o *outline.Outline) []uint64 {
	all, namesakes := make([]uint64, len(o.Nodes)), map[uint64]uint64{}
	for i, n := range o.Nodes {
		hash, call := fnv.New64a(), uint64(0)
		if caller := o.Scopes[n.Scope].Caller; caller >= 0 {
			call = all[caller]
		}
		_, _ = fmt.Fprintf(hash, "%d %q %q", call, n.Type, n.DisplayName())
		name := hash.Sum64()
		all[i] = Stream(name).At(namesakes[name])
		namesakes[name]++
	}
	return all
}
