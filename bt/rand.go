package bt

import (
	"math/rand/v2"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// WithSeed decides all that the instance draws, in the built-ins and through [Context.Rand]. Any two seeds give
// unrelated streams, so an agent's number will do. Without it, an instance takes an unpredictable seed at its first draw.
//
// The stream is saved with the instance, and goes on through [Instance.Reset], [Instance.Swap] and [Instance.Reload].
func WithSeed(seed uint64) Option { return Option{stream: streamOf(seed)} }

// Rand draws from the instance's random stream; see [WithSeed]. It allocates nothing unless you store the result,
// and it is not for secrets. An [Async] node has a stream of its own for each start, which the instance's decides.
//
// A draw is something new, so it keeps the instance awake for the next tick, unless an action makes it as it starts.
func (c *Context) Rand() *rand.Rand { return rand.New((*programsSource)(c)) }

// A stream is the state of a SplitMix64 generator, or 0 until it has a seed. Saved instances hold it, so what it gives never changes.
type stream uint64

const streamStep = 0x9e3779b97f4a7c15

func streamOf(seed uint64) stream { return stream(max(scramble(seed+streamStep), 1)) }

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (s *stream) Uint64() uint64 {
	if *s == 0 {
		*s = streamOf(rand.Uint64())
	}
	*s = max(*s+streamStep, 1)
	return scramble(uint64(*s))
}

// fork returns a stream for an Async run. One without a seed stays so, and so saves the same bytes as its twins.
func (s *stream) fork() stream {
	if *s == 0 {
		return streamOf(rand.Uint64())
	}
	return streamOf(s.Uint64())
}

// A programsSource is the stream as a program's node draws from it.
type programsSource Context

func (p *programsSource) Uint64() uint64 {
	c := (*Context)(p)
	if run := c.asyncRun(); run != nil {
		return scramble(run.stream.Add(streamStep))
	}
	if n := &c.program.nodes[c.node]; n.typ.Category != spec.Action || c.state.isRunning(n) {
		c.clock.stirred = true // the next tick may make this call again
	}
	if c.hasServices {
		c.extra.services.programDrew = true
	}
	return c.stream.Uint64()
}
