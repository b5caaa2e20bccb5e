package replay_test

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/replay"
	"github.com/ticktree/ticktree/internal/tree/spec"
	"github.com/ticktree/ticktree/trace"
)

type pose struct{ X, Y float64 }

type planner struct {
	Goal bt.In[pose]    `port:"goal"`
	Path bt.Out[[]pose] `port:"path"`
}

func (p *planner) Run(_ context.Context, c *bt.Context) error {
	p.Path.Set(c, []pose{{}, p.Goal.Get(c)})
	return nil
}

type follower struct {
	Path bt.In[[]pose] `port:"path"`
}

func (f *follower) Check(c *bt.Context) bool { return len(f.Path.Get(c)) > 0 }

func TestAFlightRecordersEntriesFollowTheirWriters(t *testing.T) {
	const nodes = `<Repeat num_cycles="9"><Sequence><Plan goal="{goal}" path="{path}"/><Sleep msec="30"/><Follow path="{path}"/></Sequence></Repeat>`
	var recording bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		file := `<root BTCPP_format="4"><BehaviorTree ID="Main">` + nodes + `</BehaviorTree></root>`
		loader := btxml.Loader{FS: fstest.MapFS{"t.xml": {Data: []byte(file)}}, Types: []bt.Node{bt.Async("Plan", planner{}), bt.Condition("Follow", follower{})}}
		tree, err := loader.Load("t.xml")
		must(t, err)
		in := tree.New()
		flight, err := trace.NewFlightRecorder(in, trace.KeepTicks(10))
		must(t, err)
		in.Set("goal", pose{1, 2})
		for range 20 {
			_, err := in.Tick()
			must(t, err)
			time.Sleep(10 * time.Millisecond)
		}
		must(t, flight.Close())
		_, err = flight.WriteTo(&recording)
		must(t, err)
	})
	for _, c := range []struct{ old, edit, want string }{
		{"{path}", "{route}", "No difference in 10 ticks."},
		{"{goal}", "{home}", `Its port goal is unset`},
		{`Follow path="{path}"`, `Follow path="{route}"`, `Follow (t.xml:1) is given path="{route}" in place of "{path}"`},
		{`path="{path}"/><S`, `path="{route}"/><S`, "Plan (t.xml:1) now writes that value through path to {route}."},
	} {
		ticks, err := record.NewReader(bytes.NewReader(recording.Bytes()), "run.jsonl", stock.BeforeSpecs)
		must(t, err)
		o, err := replay.Run(ticks, load(t, strings.ReplaceAll(nodes, c.old, c.edit), spec.NoTarget), "")
		if must(t, err); !strings.Contains(o.Text(), c.want) {
			t.Errorf("%s for %s:\n%s", c.edit, c.old, o.Text())
		}
	}
}

func TestAGoProgramsRecordingFollowsTheWiring(t *testing.T) {
	const nodes = `<Sequence><Plan goal="{goal}" path="{path}"/><Follow path="{path}"/></Sequence>`
	const model = `<TreeNodesModel><Action ID="Plan"><input_port name="goal"/><output_port name="path"/></Action></TreeNodesModel>`
	file := func(nodes, models string) string {
		return `<root BTCPP_format="4"><BehaviorTree ID="Main">` + nodes + `</BehaviorTree>` + models + `</root>`
	}
	var recording bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		loader := btxml.Loader{FS: fstest.MapFS{"t.xml": {Data: []byte(file(nodes, ""))}}, Types: []bt.Node{bt.Async("Plan", planner{}), bt.Condition("Follow", follower{})}}
		tree, err := loader.Load("t.xml")
		must(t, err)
		in := tree.New()
		recorder := trace.Record(in, &recording)
		in.Set("goal", pose{1, 2})
		in.Set("home", pose{3, 4})
		for range 2 {
			_, err := in.Tick()
			must(t, err)
			synctest.Wait()
		}
		must(t, recorder.Close())
	})
	for _, c := range []struct{ old, edit, want string }{
		{"", "", "No difference in 2 ticks."},
		{"{path}", "{route}", "No difference in 2 ticks."},
		{"{goal}", "{home}", `Its port goal is {"X":3,"Y":4}, where it was {"X":1,"Y":2}.`},
		{`Follow path="{path}"`, `Follow path="{route}"`, `Follow (t.xml:1) is given path="{route}" in place of "{path}"`},
		{`path="{path}"/><F`, `path="{route}"/><F`, "Plan (t.xml:1) now writes that value through path to {route}."},
	} {
		for _, models := range []string{"", model} {
			ticks, err := record.NewReader(bytes.NewReader(recording.Bytes()), "run.jsonl", stock.BeforeSpecs)
			must(t, err)
			o, err := replay.Run(ticks, load(t, file(strings.ReplaceAll(nodes, c.old, c.edit), models), spec.NoTarget), "")
			if must(t, err); !strings.Contains(o.Text(), c.want) {
				t.Errorf("%s for %s with models %q:\n%s", c.edit, c.old, models, o.Text())
			}
		}
	}
}
