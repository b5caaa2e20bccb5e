package bt_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/ticktree/ticktree/bt"
)

// A stressLedger numbers each start, and follows it to its end.
type stressLedger struct {
	t                        *testing.T
	tickets                  int            // the ticking goroutine's, as is open
	open                     map[string]int // tickets, by node
	launched                 sync.Map       // ticket → whether it has returned
	motor                    atomic.Int32
	thrown                   atomic.Int32
	faults, results, stopped int
}

type stressFailure int

func (stressFailure) Error() string { return "failed" }

// A stressJob's ticket decides how it ends. Those of the type Drive use the motor.
type stressJob struct {
	Ticket bt.In[int]  `port:"ticket"`
	Echo   bt.Out[int] `port:"echo"`
	drives bool
}

func (j *stressJob) Run(ctx context.Context, c *bt.Context) error {
	l, ticket := c.Agent().(*stressLedger), j.Ticket.Get(c)
	if _, again := l.launched.Swap(ticket, false); again {
		l.t.Errorf("start %d ran twice", ticket)
	}
	defer l.launched.Store(ticket, true)
	if j.drives {
		if l.motor.Add(1) != 1 {
			l.t.Errorf("start %d overlaps another", ticket)
		}
		defer l.motor.Add(-1)
	}
	dice := rand.New(rand.NewPCG(1, uint64(ticket)))
	if dice.IntN(16) == 0 {
		<-ctx.Done()
	}
	for range dice.IntN(4) {
		j.Echo.Set(c, -1)
		runtime.Gosched()
	}
	j.Echo.Set(c, ticket)
	switch {
	case dice.IntN(16) == 0:
		l.thrown.Add(1)
		panic("stress")
	case ticket%2 == 1:
		return stressFailure(ticket)
	}
	return nil
}

// A stressClerk gives its child a ticket, and checks that the result is that start's.
type stressClerk struct {
	Ticket bt.Out[int] `port:"ticket"`
	Echo   bt.In[int]  `port:"echo"`
}

func (k *stressClerk) Tick(c *bt.Context, child bt.Child) bt.Status {
	l := c.Agent().(*stressLedger)
	if c.Status() != bt.Running {
		l.tickets++
		l.open[c.Path()] = l.tickets
		k.Ticket.Set(c, l.tickets)
	}
	s, ticket := child.Tick(), l.open[c.Path()]
	if s != bt.Running {
		returned, _ := l.launched.Load(ticket)
		if returned != true || k.Echo.Get(c) != ticket || (s == bt.Failure) != (ticket%2 == 1) {
			l.t.Errorf("start %d: %v with output %d; returned: %v", ticket, s, k.Echo.Get(c), returned)
		}
		l.results++
		delete(l.open, c.Path())
	}
	return s
}

func (*stressClerk) OnHalted(c *bt.Context) {
	l := c.Agent().(*stressLedger)
	l.stopped++
	delete(l.open, c.Path())
}

func (l *stressLedger) hear(e bt.Event) {
	if e.Kind == bt.EventFault {
		l.faults++
	}
	if failure, ok := errors.AsType[stressFailure](e.Err); ok && e.Node.Type() == "Blink" && int(failure) != l.open["b"] {
		l.t.Errorf("start %d has the reason of %d", l.open["b"], failure)
	}
}

// requireNoLostResult lets every run end that can, and then looks for one whose result the next tick ignores.
func (l *stressLedger) requireNoLostResult(in *bt.Instance) {
	synctest.Wait()
	finished := map[string]int{}
	for node, ticket := range l.open {
		if returned, _ := l.launched.Load(ticket); returned == true {
			finished[node] = ticket
		}
	}
	_, _ = in.Tick() // faults are counted by hear
	for node, ticket := range finished {
		if l.open[node] == ticket {
			l.t.Errorf("the result of start %d was lost", ticket)
		}
	}
}

func stressTrees() []*bt.Tree {
	job := func(name, id string) bt.Node {
		bind := func(n bt.Node) bt.Node { return n.With("ticket", "{t"+name+"}").With("echo", "{e"+name+"}") }
		return bind(bt.Decorator("Clerk", stressClerk{})).Named(name).Children(bind(bt.Async(id, stressJob{drives: id == "Drive"})))
	}
	urgent, usual, blink := job("u", "Drive").With("_failureIf", "calm"), job("d", "Drive"), job("b", "Blink")
	return []*bt.Tree{
		bt.MustCompile(bt.Parallel(bt.ReactiveFallback(urgent, usual), blink)),
		bt.MustCompile(bt.Parallel(blink, bt.ReactiveFallback(urgent, usual).With("_haltFirst", true)).With("success_count", 1)),
	}
}

// The bubble fails the test if a goroutine is left over.
func TestAsyncUnderStress(t *testing.T) {
	const starts = 100_000
	synctest.Test(t, func(t *testing.T) {
		l, trees := &stressLedger{t: t, open: map[string]int{}}, stressTrees()
		in := trees[0].New(bt.WithAgent(l))
		in.Set("calm", true)
		in.Observe(l.hear)
		var posters sync.WaitGroup
		posted, applied, dice := 0, 0, rand.New(rand.NewPCG(1, 0))
		for l.tickets < starts && !t.Failed() {
			tree, calm := trees[dice.IntN(len(trees))], dice.IntN(2) == 0
			switch dice.IntN(16) {
			case 0:
				wantNoError(t, in.Halt())
			case 1:
				wantNoError(t, in.Swap(tree))
			case 2:
				posted++
				posters.Go(func() {
					in.Inbox().Do(func(in *bt.Instance) { applied++; wantNoError(t, in.Swap(tree)) })
				})
			case 3, 4, 5:
				posters.Go(func() { in.Inbox().Set("calm", calm) })
			case 6, 7:
				l.requireNoLostResult(in)
			default:
				runtime.Gosched()
				_, _ = in.Tick()
			}
		}
		posters.Wait()
		_, _ = in.Tick()
		wantNoError(t, in.Swap(bt.MustCompile(bt.AlwaysSuccess())))
		wantNoError(t, in.Wait(t.Context()))
		_, _ = in.Tick() // it takes the last panics

		t.Logf("%d starts: %d results, %d halts, %d panics; %d posted swaps", l.tickets, l.results, l.stopped, l.faults, posted)
		wantItems(t, []int{l.results + l.stopped, l.faults, applied}, l.tickets, int(l.thrown.Load()), posted)
		if min(l.results, l.stopped, l.faults) < starts/1000 {
			t.Error("one way of ending was hardly tried")
		}
	})
}
