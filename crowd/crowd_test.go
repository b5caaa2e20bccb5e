package crowd_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
)

// A villager naps for so long in each tick, and counts them.
type villager struct {
	nap   time.Duration
	ticks int
	also  func()
}

type live struct{}

func (live) OnStart(c *bt.Context) bt.Status { return live{}.OnRunning(c) }
func (live) OnHalted(*bt.Context)            {}

func (live) OnRunning(c *bt.Context) bt.Status {
	v := c.Agent().(*villager)
	if v.ticks++; v.also != nil {
		v.also()
	}
	if v.nap == bt.Forever {
		c.QuietUntil(bt.Forever)
	} else if v.nap > 0 {
		c.QuietUntil(c.Now() + v.nap)
	}
	return bt.Running
}

var tree = bt.MustCompile(bt.ReactiveSequence(bt.ScriptCondition("true"), bt.Action("Live", live{})))

func settle(t *testing.T, town *crowd.Crowd, n int, nap func(int) time.Duration) (all []villager, instances []*bt.Instance) {
	all = make([]villager, n)
	for i := range all {
		all[i].nap = nap(i)
		instances = append(instances, tree.New(bt.WithAgent(&all[i])))
		must(t, town.Add(instances[i]))
	}
	return all, instances
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func asleep(int) time.Duration { return bt.Forever }

func TestOnlyThoseThatAreDueAreTicked(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		town := crowd.New(crowd.WithWorkers(workers))
		all, instances := settle(t, town, 1000, func(i int) time.Duration { return time.Duration(i % 7) })
		for now := range time.Duration(60) {
			must(t, town.TickAt(now))
		}
		for i, v := range all {
			if want := 60 / max(1, int(v.nap)); v.ticks != want || instances[i].NextWake() != 59+min(v.nap, 1) {
				t.Fatalf("%d workers: with naps of %d there were %d ticks, and the next is at %d", workers, v.nap, v.ticks, instances[i].NextWake())
			}
		}
		now := time.Duration(60)
		if n := testing.AllocsPerRun(20, func() { now++; _ = town.TickAt(now) }); n > 0 {
			t.Errorf("%d workers: %v allocations in a frame", workers, n)
		}
	}
}

func TestWhatWakesAnAgent(t *testing.T) {
	for name, wake := range map[string]func(*crowd.Crowd, *bt.Instance){
		"Set":   func(_ *crowd.Crowd, in *bt.Instance) { in.Set("alarm", true) },
		"inbox": func(_ *crowd.Crowd, in *bt.Instance) { in.Inbox().Set("alarm", true) },
		"Halt":  func(_ *crowd.Crowd, in *bt.Instance) { _ = in.Halt() },
		"Swap":  func(_ *crowd.Crowd, in *bt.Instance) { _ = in.Swap(tree) },
		"Wake":  (*crowd.Crowd).Wake,
		"again": func(town *crowd.Crowd, in *bt.Instance) { town.Remove(in); _ = town.Add(in) },
	} {
		town := crowd.New()
		all, instances := settle(t, town, 200, asleep)
		for now := range time.Duration(6) {
			if now == 2 || now == 4 {
				wake(town, instances[70])
			}
			must(t, town.TickAt(now))
		}
		if all[70].ticks != 3 || all[71].ticks != 1 || town.Stats().Ticked != 0 {
			t.Errorf("%s: %d ticks, and %d of its neighbour", name, all[70].ticks, all[71].ticks)
		}
	}
}

func TestAnAsyncNodeWakesItsAgent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		town, ticked := crowd.New(), []int{}
		must(t, town.Add(bt.MustCompile(bt.Sequence(
			bt.AsyncFunc("Fetch", func(context.Context, *bt.Context) error { time.Sleep(2500 * time.Millisecond); return nil }),
			bt.Sleep(time.Hour),
		)).New()))
		for now := range time.Duration(5) {
			must(t, town.TickAt(now*time.Second))
			ticked = append(ticked, town.Stats().Ticked)
			time.Sleep(time.Second)
		}
		if want := []int{1, 0, 0, 1, 0}; !slices.Equal(ticked, want) {
			t.Errorf("got %v, want %v", ticked, want)
		}
	})
}

func TestAFaultStopsNobodyElse(t *testing.T) {
	town := crowd.New(crowd.WithWorkers(4))
	all, instances := settle(t, town, 500, asleep)
	for _, i := range []int{400, 3} {
		all[i].also = func() { panic("oops") }
	}
	err := town.TickAt(0)
	first, _ := errors.AsType[*crowd.AgentError](err)
	if _, isFault := errors.AsType[*bt.Fault](err); !isFault || first.Instance != instances[3] || town.Stats().Ticked != 500 {
		t.Errorf("got %v after %d ticks", err, town.Stats().Ticked)
	}
}

func TestChangesInAFrameWaitForItsEnd(t *testing.T) {
	town, child := crowd.New(crowd.WithWorkers(2)), new(villager)
	all, instances := settle(t, town, 200, asleep)
	all[0].also = func() {
		town.Remove(instances[199])
		town.Wake(instances[199])
		town.Wake(instances[100])
		if town.Add(tree.New(bt.WithAgent(child))) != nil || town.TickAt(0) == nil || crowd.New().Add(instances[1]) == nil {
			panic("wrong answers")
		}
	}
	must(t, town.TickAt(0))
	must(t, town.TickAt(1))
	if got := []int{all[199].ticks, all[100].ticks, child.ticks, town.Stats().Agents}; !slices.Equal(got, []int{1, 2, 1, 200}) {
		t.Errorf("got %v", got)
	}
}

func TestNobodyStarvesUnderABudget(t *testing.T) {
	for _, c := range []struct{ workers, perFrame int }{{1, 1}, {1, 10}, {1, 290}, {3, 10}} {
		synctest.Test(t, func(t *testing.T) {
			town := crowd.New(crowd.WithWorkers(c.workers), crowd.WithBudget(time.Duration(c.perFrame)*time.Millisecond))
			all, _ := settle(t, town, 300, func(int) time.Duration { return 0 })
			for i := range all {
				all[i].also = func() { time.Sleep(time.Millisecond) }
			}
			for now := range time.Duration(700 / c.perFrame) {
				began := time.Now()
				must(t, town.TickAt(now))
				if took := time.Since(began); took != time.Duration(c.perFrame)*time.Millisecond || !town.Stats().Behind {
					t.Fatalf("%v: a frame took %v", c, took)
				}
				byTicks := func(a, b villager) int { return a.ticks - b.ticks }
				if least, most := slices.MinFunc(all, byTicks), slices.MaxFunc(all, byTicks); most.ticks-least.ticks > 1 {
					t.Fatalf("%v: one has had %d ticks, and another %d", c, most.ticks, least.ticks)
				}
			}
		})
	}
}

func TestSeededAgentsDoTheSameOnAnyNumberOfWorkers(t *testing.T) {
	note := func(id string) bt.Node {
		return bt.InstantFunc(id, func(c *bt.Context) bt.Status {
			diary := c.Agent().(*[]time.Duration)
			*diary = append(*diary, c.Now(), time.Duration(len(id)))
			return bt.Success
		})
	}
	tree := bt.MustCompile(bt.Sequence(bt.RandomFallback(note("Nap"), bt.Chance(0.5, note("Chat"))), bt.RandomWait(0, time.Second)))
	live := func(workers int) [][]time.Duration {
		town, diaries := crowd.New(crowd.WithWorkers(workers)), make([][]time.Duration, 1000)
		for i := range diaries {
			must(t, town.Add(tree.New(bt.WithAgent(&diaries[i]), bt.WithSeed(uint64(i)))))
		}
		for frame := range time.Duration(100) {
			must(t, town.TickAt(frame*time.Second/30))
		}
		return diaries
	}
	if alone := live(1); !slices.EqualFunc(alone, live(5), slices.Equal) || slices.Equal(alone[0], alone[1]) {
		t.Error("the agents go by the number of workers, or all do the same")
	}
}
