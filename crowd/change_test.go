package crowd_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
)

func once(do func(*bt.Context)) *bt.Tree {
	return bt.MustCompile(bt.Sequence(bt.InstantFunc("Do", func(c *bt.Context) bt.Status { do(c); return bt.Success }), bt.Sleep(time.Hour)))
}

func TestAgentsThatNodesAddJoinInTheSameOrderOnAnyWorkers(t *testing.T) {
	births := func(workers int) (order []int) {
		town := crowd.New(crowd.WithWorkers(workers))
		school := town.NewSquad()
		child := once(func(c *bt.Context) { order = append(order, c.Agent().(int)) })
		parent := once(func(c *bt.Context) {
			runtime.Gosched()
			if err := school.Add(child.New(bt.WithAgent(c.Agent()), bt.WithSeed(c.Rand().Uint64()))); err != nil {
				t.Error(err)
			}
		})
		for i := range 500 {
			must(t, town.Add(parent.New(bt.WithAgent(i), bt.WithSeed(uint64(i)))))
		}
		must(t, town.TickAt(0), town.TickAt(1))
		return order
	}
	if one, many := births(1), births(4); len(one) != 500 || !slices.Equal(one, many) {
		t.Errorf("one worker gave %v, and four %v", one, many)
	}
}

func TestAnAgentThatTwoCrowdsAddInOneFrameJoinsOne(t *testing.T) {
	town, village, stranger := crowd.New(), crowd.New(), once(func(*bt.Context) {}).New()
	must(t, town.Add(once(func(*bt.Context) { must(t, town.NewSquad().Add(stranger), village.Add(stranger)) }).New()))
	refused, ok := errors.AsType[*crowd.AgentError](town.TickAt(0))
	if !ok || refused.Instance != stranger || town.Stats().Agents != 1 || village.Stats().Agents != 1 {
		t.Errorf("got %v, with %+v and %+v", refused, town.Stats(), village.Stats())
	}
}

// A sentry notes when it is halted.
type sentry struct{}

func (sentry) OnStart(c *bt.Context) bt.Status   { return sentry{}.OnRunning(c) }
func (sentry) OnRunning(c *bt.Context) bt.Status { c.QuietUntil(bt.Forever); return bt.Running }
func (sentry) OnHalted(c *bt.Context)            { *c.Agent().(*time.Duration) = c.Now() }

func TestASleeperIsHaltedAtTheTimeOfTheLastFrame(t *testing.T) {
	watch := bt.MustCompile(bt.Action("Sentry", sentry{}))
	for name, halt := range map[string]func(*crowd.Crowd, *bt.Instance) error{
		"Halt":   func(_ *crowd.Crowd, in *bt.Instance) error { return in.Halt() },
		"Remove": func(town *crowd.Crowd, in *bt.Instance) error { town.Remove(in); return in.Halt() },
		"Reload": func(_ *crowd.Crowd, in *bt.Instance) error { _, err := in.Reload(tree); return err },
		"Save": func(_ *crowd.Crowd, in *bt.Instance) error {
			data, err := in.Save()
			return errors.Join(err, in.Restore(data), in.Halt())
		},
	} {
		var at time.Duration
		town, in := crowd.New(), watch.New(bt.WithAgent(&at))
		must(t, town.Add(in), town.TickAt(time.Second), town.TickAt(time.Minute))
		if must(t, halt(town, in)); at != time.Minute || town.Stats().Ticked != 0 {
			t.Errorf("%s: it was halted at %v, after %+v", name, at, town.Stats())
		}
	}
}

func TestNextWakeKnowsOfAWake(t *testing.T) {
	town := crowd.New()
	_, all := settle(t, town, 1, asleep)
	must(t, town.TickAt(time.Second))
	before := all[0].NextWake()
	if town.Wake(all[0]); before != bt.Forever || all[0].NextWake() != time.Second {
		t.Errorf("got %v, and then %v", before, all[0].NextWake())
	}
}

func TestASquadTakesWhatAMemberHasRestored(t *testing.T) {
	watch := bt.MustCompile(bt.Sleep(time.Hour).With("_while", "suspect != ''"))
	game := func(suspect string) (*crowd.Squad, *bt.Instance) {
		squad, in := crowd.New().NewSquad("suspect"), watch.New()
		must(t, squad.Add(in), squad.Add(watch.New()), squad.Set("suspect", suspect))
		return squad, in
	}
	_, earlier := game("Eve")
	data, err := earlier.Save()
	squad, in := game("Bob")
	must(t, err, in.Restore(data))
	if got, _ := squad.Get("suspect"); got != "Eve" {
		t.Errorf("the squad suspects %v", got)
	}
}
