package bt_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

type (
	waypoint struct{ X, Y int }
	circuit  []waypoint
)

// A visit writes down its item, and then takes a further tick if it is slow.
type visit[T any] struct {
	Item  bt.In[T]    `port:"item" default:"{item}"`
	Index bt.In[int]  `port:"index" default:"{i}"`
	Slow  bt.In[bool] `port:"slow" default:"false"`
}

func (v *visit[T]) OnStart(c *bt.Context) bt.Status {
	item, _ := v.Item.Lookup(c)
	d := c.Agent().(*diary)
	if d.lines = append(d.lines, fmt.Sprint(v.Index.Get(c), ":", item)); v.Slow.Get(c) {
		return bt.Running
	}
	return bt.Success
}

func (*visit[T]) OnRunning(*bt.Context) bt.Status { return bt.Success }
func (*visit[T]) OnHalted(*bt.Context)            {}

func visitEach(child bt.Node) bt.Node { return bt.ForEach("list", "item", child).With("index", "{i}") }

var (
	visitAny      = bt.Action("Visit", visit[any]{})
	visitWaypoint = bt.Action("Visit", visit[waypoint]{}).With("slow", true)
)

func TestForEachTakesAnyList(t *testing.T) {
	d := &diary{}
	in := bt.MustCompile(visitEach(visitAny)).New(bt.WithAgent(d))
	for _, c := range []struct {
		list any
		did  string
	}{
		{[]int8{4, 5}, "0:4, 1:5"},
		{[2]float64{0.5, 2}, "0:0.5, 1:2"},
		{&[]string{"a;b"}, "0:a;b"},
		{circuit{{1, 2}, {3, 4}}, "0:{1 2}, 1:{3 4}"},
		{[]*waypoint{{5, 6}, nil}, "0:&{5 6}, 1:<nil>"},
		{[]any{1, "b", nil, []int{2}}, "0:1, 1:b, 2:<nil>, 3:[2]"},
		{[]fmt.Stringer{time.Second}, "0:1s"},
		{"1; b;", "0:1, 1:b"},
		{[]waypoint(nil), ""},
		{"", ""},
	} {
		playBeats(t, in, d, beat{map[string]any{"list": c.list}, bt.Success, c.did})
	}
	for _, literal := range []any{"1;b", `json:[1, "b"]`, []string{"1", "b"}} {
		playBeats(t, bt.MustCompile(visitEach(visitAny).With("items", literal)).New(bt.WithAgent(d)), d, beat{nil, bt.Success, "0:1, 1:b"})
	}
}

func TestForEachEndsAtAFailureAndPassesASkip(t *testing.T) {
	d := &diary{}
	in := bt.MustCompile(visitEach(visitAny.With("_failureIf", "item < 0").With("_skipIf", "item == 0"))).New(bt.WithAgent(d))
	playBeats(t, in, d,
		beat{map[string]any{"list": []int{1, 0, 2, -1, 3}}, bt.Failure, "0:1, 2:2"},
		beat{map[string]any{"list": []int{0}}, bt.Success, ""},
	)
}

func TestForEachOverWhatIsNoList(t *testing.T) {
	for want, list := range map[string]any{"7 is not a list": 7, `"wolf" is not a list`: "wolf", "waypoint is not a list": waypoint{}, "not set": nil, "map[": map[int]int{}} {
		in := bt.MustCompile(visitEach(visitAny)).New()
		in.Set("list", list)
		_, err := in.Tick()
		requireMention(t, err, "builtin_foreach_test.go:", "ForEach", `"list"`, want)
	}
	_, err := bt.Compile(visitEach(visitAny).With("items", "enemies"))
	requireMention(t, err, "builtin_foreach_test.go:", "write {enemies} for an entry, or enemies; for")
}

func TestForEachGoesByItsCopy(t *testing.T) {
	d, list := &diary{}, []waypoint{{1, 1}, {2, 2}, {3, 3}}
	in := bt.MustCompile(visitEach(visitWaypoint)).New(bt.WithAgent(d))
	playBeats(t, in, d, beat{map[string]any{"list": list}, bt.Running, "0:{1 1}"})
	list = append(list[:0], waypoint{8, 8}, waypoint{9, 9})
	playBeats(t, in, d,
		beat{map[string]any{"list": list}, bt.Running, "1:{2 2}"}, beat{nil, bt.Running, "2:{3 3}"}, beat{nil, bt.Success, ""},
		beat{nil, bt.Running, "0:{8 8}"},
	)
	if err := in.Halt(); err != nil {
		t.Fatal(err)
	}
	playBeats(t, in, d, beat{nil, bt.Running, "0:{8 8}"})
}

func TestForEachIsSavedAndReloadedInMidLoop(t *testing.T) {
	d := &diary{}
	in := bt.MustCompile(visitEach(visitWaypoint)).New(bt.WithAgent(d))
	playBeats(t, in, d, beat{map[string]any{"list": [4]waypoint{{1, 1}, {2, 2}, {3, 3}, {4, 4}}}, bt.Running, "0:{1 1}"})
	in = restored(t, in, bt.WithAgent(d))
	playBeats(t, in, d, beat{map[string]any{"list": nil}, bt.Running, "1:{2 2}"})
	reload := func(root bt.Node) {
		if _, err := in.Reload(bt.MustCompile(root)); err != nil {
			t.Fatal(err)
		}
	}
	reload(visitEach(visitWaypoint.With("_post", "seen := 1")))
	playBeats(t, in, d, beat{nil, bt.Running, "2:{3 3}"})
	reload(visitEach(visitWaypoint.With("slow", false))) // which halts the child, so its item is done again
	playBeats(t, in, d, beat{nil, bt.Success, "2:{3 3}, 3:{4 4}"})
}

func TestNextWakeLeavesTheItemAlone(t *testing.T) {
	d := &diary{}
	in := bt.MustCompile(bt.ReactiveSequence(bt.ForEach("list", "item", bt.ScriptCondition("go")), dutyNamed("rest"))).New(bt.WithAgent(d))
	playBeats(t, in, d, beat{map[string]any{"list": []waypoint{{1, 1}, {2, 2}}, "go": true}, bt.Running, "start rest"})
	in.NextWake()
	if item, _ := in.Get("item"); item != (waypoint{2, 2}) {
		t.Errorf("the item is now %v", item)
	}
}

func TestForEachAllocatesNothing(t *testing.T) {
	for _, list := range []any{
		[]int{1000, 2000}, []float32{1, 2}, []string{"a", "b"}, []*waypoint{{}, {}}, circuit{{1, 2}, {3, 4}}, [2]waypoint{}, []any{waypoint{}, waypoint{}}, "1000;b",
	} {
		in := bt.MustCompile(visitEach(bt.AlwaysSuccess())).New()
		in.Set("list", list)
		if allocs := testing.AllocsPerRun(10, func() {
			if s, err := in.Tick(); s != bt.Success {
				t.Fatal(s, err)
			}
		}); allocs != 0 {
			t.Errorf("a loop over a %T allocates %v times", list, allocs)
		}
	}
}
