package crowd_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/crowd"
)

// gossip has agents in and out of squads tell each other numbers, whose order shows in their sums.
func gossip(t *testing.T, workers int) (sums []any) {
	town, agents := crowd.New(crowd.WithWorkers(workers)), make([]*bt.Instance, 600)
	tell := bt.InstantFunc("Tell", func(c *bt.Context) bt.Status {
		me := c.Agent().(int)
		town.Send(c, agents[(me*me+int(c.Now()))%len(agents)], "news", me)
		return bt.Success
	})
	hear := bt.Sequence(bt.TakeEvent("news").With("payload", "{from}"), bt.Script("sum := (sum * 31 + from) & 0xFFFFF"))
	tree := bt.MustCompile(bt.Sequence(tell, hear))
	var squad *crowd.Squad
	for i := range agents {
		agents[i] = tree.New(bt.WithAgent(i))
		if agents[i].Set("sum", 0); i%10 == 0 {
			squad = town.NewSquad("sum")
		}
		if i%10 < 4 {
			must(t, squad.Add(agents[i]))
		}
		must(t, town.Add(agents[i]))
	}
	for now := range time.Duration(20) {
		must(t, town.TickAt(now))
	}
	for _, in := range agents {
		sum, _ := in.Get("sum")
		sums = append(sums, sum)
	}
	return sums
}

func TestTalkDoesNotDependOnTheWorkers(t *testing.T) {
	want := gossip(t, 1)
	if want[0] == 0 || want[0] != want[3] || want[0] == want[4] {
		t.Fatalf("the first squad and the next agent have %v", want[:5])
	}
	for _, workers := range []int{2, 7} {
		if !slices.Equal(gossip(t, workers), want) {
			t.Errorf("%d workers give other sums than one", workers)
		}
	}
}

func TestARefusedEventIsReported(t *testing.T) {
	town, deaf := crowd.New(), bt.MustCompile(bt.Sleep(time.Hour)).New()
	shouter := bt.MustCompile(bt.InstantFunc("Shout", func(c *bt.Context) bt.Status {
		for range 1025 {
			town.Send(c, deaf, "hey", nil)
		}
		return bt.Success
	}))
	must(t, town.Add(deaf), town.Add(shouter.New()))
	err := town.TickAt(0)
	if about, _ := errors.AsType[*crowd.AgentError](err); !errors.Is(err, bt.ErrQueueFull) || about.Instance != deaf {
		t.Errorf("got %v", err)
	}
}

func TestASquadLosesNoWriteAndSleeps(t *testing.T) {
	tree := bt.MustCompile(bt.Repeat(-1, bt.Sequence(
		bt.Builtin("Precondition").With("if", "jobs > 0").With("else", "RUNNING").Children(bt.Script("jobs -= 1; mine += 1")),
		bt.Sleep(time.Second),
	)))
	town := crowd.New()
	squad, members := town.NewSquad("jobs"), []*bt.Instance{tree.New(), tree.New(), tree.New()}
	must(t, squad.Set("jobs", 2))
	for _, in := range members {
		in.Set("mine", 0)
		in.Set("jobs", 50)
		must(t, squad.Add(in))
	}
	expect := func(seconds time.Duration, want string) {
		t.Helper()
		must(t, town.TickAt(seconds*time.Second))
		jobs, _ := squad.Get("jobs")
		got := fmt.Sprintf("%d of %d ticked, %v left, took", town.Stats().Ticked, town.Stats().Agents, jobs)
		for _, in := range members {
			mine, _ := in.Get("mine")
			got += fmt.Sprint(" ", mine)
		}
		if got != want {
			t.Errorf("at %d s: got %q, want %q", seconds, got, want)
		}
	}
	expect(0, "3 of 3 ticked, 0 left, took 1 1 0")
	expect(1, "2 of 3 ticked, 0 left, took 1 1 0")
	expect(2, "0 of 3 ticked, 0 left, took 1 1 0")
	town.Wake(members[1])
	expect(3, "1 of 3 ticked, 0 left, took 1 1 0")
	town.Remove(members[0])
	members[2].Set("jobs", 1)
	expect(4, "2 of 2 ticked, 0 left, took 1 2 0")
	if err := squad.Set("job", 1); err == nil {
		t.Error("an entry that is not shared was set")
	}
	if n := testing.AllocsPerRun(10, func() { town.Wake(members[1]); _ = town.TickAt(4 * time.Second) }); n != 0 {
		t.Errorf("a frame made %v allocations", n)
	}
}

func TestAProfileFindsTheSlowNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		taking := func(name string, d time.Duration) bt.Node {
			return bt.InstantFunc(name, func(*bt.Context) bt.Status { time.Sleep(d); return bt.Success })
		}
		town, tree := crowd.New(crowd.WithWorkers(2)), bt.MustCompile(bt.Sequence(taking("Look", time.Millisecond), taking("Plan", 3*time.Millisecond)))
		for range 200 {
			must(t, town.Add(tree.New()))
		}
		town.StartProfile(1)
		must(t, town.TickAt(0), town.TickAt(1))
		profile := town.StopProfile()
		if row := strings.Join(strings.Fields(strings.Split(profile.String(), "\n")[1]), " "); row != "75.0% 1.2s 400 3ms Plan::3" {
			t.Errorf("got\n%v", profile)
		}
		if must(t, town.TickAt(2)); len(town.StopProfile()) > 0 {
			t.Error("it went on measuring")
		}
	})
}
