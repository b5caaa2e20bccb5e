package bt

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// RetryWithBackoff is a [RetryUntilSuccessful] that waits after each failure but the last: first for delay, and then
// twice as long each time, up to most. With("factor", 1.5) changes the growth, and With("jitter", 0.5) draws each wait
// from the upper half of its length, so that agents that failed together do not try again together.
func RetryWithBackoff(attempts int, delay, most time.Duration, child Node) Node {
	return build("RetryWithBackoff", []Node{child},
		"num_attempts", strconv.Itoa(attempts), "delay_msec", milliseconds(delay), "max_delay_msec", milliseconds(most))
}

var backoffType = builtin(spec.Spec{
	ID: "RetryWithBackoff", Origin: spec.Ticktree, Flow: spec.Pausing, GoOn: spec.Fails, Alone: spec.Runs, Withholds: spec.Phases{Between: true},
	Keeps: spec.Memory{Holds: spec.TimedCount}, Draws: spec.DrawsTime,
	Words: spec.Words{
		Rounds: "attempts", Alone: "was waiting{drawn} to try again, since {child ended}", Restarts: "had waited after a failed attempt, and tried again",
	},
	Doc: "It is a RetryUntilSuccessful that waits between attempts. The first wait is `delay_msec`, and each is `factor` times the last, " +
		"up to `max_delay_msec`. `jitter` is the share of each wait, from 0 to 1, that chance may take off.",
	Portable: "put the child and then a Delay with an AlwaysFailure in a Fallback, under a RetryUntilSuccessful",
}, &backoff{})

type backoff struct {
	Attempts In[int]     `port:"num_attempts" role:"rounds" doc:"how often the child may fail; -1 is endless"`
	Delay    In[uint32]  `port:"delay_msec" role:"duration" doc:"milliseconds to wait after the first failure"`
	Most     In[uint32]  `port:"max_delay_msec" role:"longest" bt:"optional" doc:"the longest wait, in milliseconds"`
	Factor   In[float64] `port:"factor" role:"growth" default:"2" doc:"by which each wait is longer than the last; 1 or more"`
	Jitter   In[float64] `port:"jitter" role:"share" default:"0" doc:"the share of each wait that chance may take off, from 0 to 1"`
}

func (b *backoff) checkFactor(factor float64) error {
	if factor >= 1 && !math.IsInf(factor, 0) {
		return nil
	}
	return fmt.Errorf("%v: %v is not a finite number of 1 or more", b.Factor.b, factor)
}

func (b *backoff) checkAttempts(attempts int) error {
	if attempts >= endless {
		return nil
	}
	return fmt.Errorf("%v: %d is neither a count nor -1, for no end", b.Attempts.b, attempts)
}

func (b *backoff) prepare(*compiler, *node) error {
	attempts, _ := literalOf(b.Attempts)
	jitter, _ := literalOf(b.Jitter)
	factor, known := literalOf(b.Factor)
	if !known {
		factor = 1
	}
	return cmp.Or(b.checkAttempts(attempts), checkLiteralRange(b.Delay, b.Most), b.checkFactor(factor), checkShare(b.Jitter, jitter))
}

// A backoffPlan is what the ports hold at one moment.
type backoffPlan struct {
	attempts       int
	delay, most    uint32
	factor, jitter float64
}

func (b *backoff) plan(e *engine) backoffPlan {
	c := &e.Context
	p := backoffPlan{b.Attempts.Get(c), b.Delay.Get(c), math.MaxUint32, b.Factor.Get(c), b.Jitter.Get(c)}
	if b.Most.b.slot != nil || b.Most.b.isLiteral() {
		p.most = b.Most.Get(c)
	}
	e.must(cmp.Or(b.checkAttempts(p.attempts), checkRange(b.Delay, b.Most, p.delay, p.most), b.checkFactor(p.factor), checkShare(b.Jitter, p.jitter)))
	return p
}

// wait returns the milliseconds that follow a failure, before jitter, when so many came before it.
func (p backoffPlan) wait(earlier uint32) float64 {
	if p.delay == 0 { // the growth may be infinite
		return 0
	}
	return min(float64(p.delay)*math.Pow(p.factor, float64(earlier)), float64(p.most))
}

// tick reads the ports at the start, so that a bad one shows before anything has failed, and again after each failure.
func (b *backoff) tick(e *engine, n *node) Status {
	switch {
	case !e.state.isRunning(n):
		if b.plan(e).attempts == 0 {
			return Failure
		}
	case !e.state.isRunning(n.first) && !e.clock.reached(e.state.deadline(n)):
		return Running
	}
	e.state.setDeadline(n, 0)
	if s := e.tickChild(n, 0); s != Failure {
		return s
	}
	p, counter := b.plan(e), e.state.memory(n)[deadlineBytes:]
	earlier := binary.LittleEndian.Uint32(counter)
	if p.attempts != endless && int64(earlier)+1 >= int64(p.attempts) {
		return Failure
	}
	wait := p.wait(earlier)
	// To count on when the waits have stopped growing would make the states of an endless loop endless too.
	if p.attempts != endless || !b.Attempts.b.isLiteral() || p.wait(earlier+1) != wait {
		binary.LittleEndian.PutUint32(counter, earlier+1)
	}
	e.drawDeadline(n, uint32(math.Round(wait*(1-p.jitter))), uint32(math.Round(wait)))
	if e.clock.reached(e.state.deadline(n)) {
		return e.Yield()
	}
	return Running
}
