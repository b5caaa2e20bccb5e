package bt_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/nav2"
)

func mustSave(t *testing.T, in *bt.Instance) []byte {
	t.Helper()
	data, err := in.Save()
	wantNoError(t, err)
	return data
}

// restoredCopy returns a fresh instance in the state of another.
func restoredCopy(t *testing.T, in *bt.Instance) *bt.Instance {
	t.Helper()
	fresh := in.Tree().New()
	wantNoError(t, fresh.Restore(mustSave(t, in)))
	return fresh
}

// A saveWalk takes three steps, and logs its calls.
type saveWalk struct {
	steps int
	log   *[]string
}

func (w *saveWalk) OnStart(*bt.Context) bt.Status {
	w.steps, *w.log = 0, append(*w.log, "start")
	return bt.Running
}

func (w *saveWalk) OnRunning(*bt.Context) bt.Status {
	w.steps++
	if *w.log = append(*w.log, strconv.Itoa(w.steps)); w.steps < 3 {
		return bt.Running
	}
	return bt.Success
}

func (w *saveWalk) OnHalted(*bt.Context)           { *w.log = append(*w.log, "halt") }
func (w *saveWalk) MarshalBinary() ([]byte, error) { return []byte(strconv.Itoa(w.steps)), nil }

func (w *saveWalk) UnmarshalBinary(data []byte) (err error) {
	w.steps, err = strconv.Atoi(string(data))
	return err
}

func TestRestoreResumesActionsAndRestartsAsyncNodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log []string
		launches := 0
		job := bt.AsyncFunc("Job", func(ctx context.Context, _ *bt.Context) error { launches++; <-ctx.Done(); return nil })
		in := newInstance(t, bt.Parallel(bt.Action("Walk", saveWalk{log: &log}), job).With("success_count", 1))
		wantTick(t, in, bt.Running)
		wantTick(t, in, bt.Running)
		data := mustSave(t, in)
		in.Set("later", 1)
		wantTick(t, in, bt.Running)
		wantNoError(t, in.Restore(data))
		wantTick(t, in, bt.Running)
		wantTick(t, in, bt.Success)
		wantItems(t, log, "start", "1", "2", "halt", "2", "3")
		wantItems(t, []int{launches}, 2)
		wantEntry(t, in, "later", nil)
	})
}

var tenSecondCooldown = bt.Builtin("Cooldown").With("msec", 10_000).With("_skipIf", "away").Children(bt.AlwaysSuccess())

// saveWhileCooling saves a tenSecondCooldown that has six seconds left, and is skipped.
func saveWhileCooling(t *testing.T, in *bt.Instance) []byte {
	t.Helper()
	in.Set("away", false)
	wantTick(t, in, bt.Success)
	in.Set("away", true)
	time.Sleep(4 * time.Second)
	return mustSave(t, in)
}

func TestClockGoesOnFromTheMomentOfSaving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, tenSecondCooldown)
		data := saveWhileCooling(t, in)
		time.Sleep(time.Hour)
		in.Inbox().Do(func(in *bt.Instance) { wantNoError(t, in.Restore(data)) })
		wantTick(t, in, bt.Skipped)
		in.Set("away", false)
		time.Sleep(6*time.Second - time.Nanosecond)
		wantTick(t, in, bt.Failure)
		time.Sleep(time.Nanosecond)
		wantTick(t, in, bt.Success)

		in = newInstance(t, bt.Sleep(time.Minute))
		for _, now := range []time.Duration{time.Hour, time.Hour + 59*time.Second} {
			_, err := in.TickAt(now)
			wantNoError(t, err)
		}
		time.Sleep(time.Hour)
		wantItems(t, runFor(t, restoredCopy(t, in), time.Hour, time.Hour), 0, 1000)
	})
}

type saveHolder[T any] struct {
	field  T
	change func(*T)
}

func (h *saveHolder[T]) Check(*bt.Context) bool { h.change(&h.field); return true }

func saveHolding[T any](initial T, change func(*T)) bt.Node {
	return bt.Condition("Hold", saveHolder[T]{initial, change})
}

//go:noinline
func saveClosure(n int) func() int { return func() int { return n } }

func TestSaveNamesANodeWhoseStateItWouldDrop(t *testing.T) {
	for name, c := range map[string]struct {
		node  bt.Node
		saves bool
	}{
		"counter":             {saveHolding(0, func(n *int) { *n++ }), true},
		"list of pointers":    {saveHolding(nil, func(all *[]*int) { *all = append(*all, nil) }), false},
		"new pointer":         {saveHolding(nil, func(p **int) { *p = new(int) }), false},
		"replaced pointer":    {saveHolding(new(int), func(p **int) { *p = new(int) }), false},
		"replaced closure":    {saveHolding(saveClosure(1), func(f *func() int) { *f = saveClosure(2) }), false},
		"dependency":          {saveHolding(new(int), func(p **int) { **p++ }), true},
		"incomparable driver": {saveHolding[any]([]int{1}, func(*any) {}), true},
	} {
		runInBubble(t, name, func(t *testing.T) {
			in := newInstance(t, c.node.Named("mine"))
			mustSave(t, in) // it has not started
			wantTick(t, in, bt.Success)
			if _, err := in.Save(); c.saves {
				wantNoError(t, err)
			} else {
				wantError(t, err, "cannot save mine")
			}
		})
	}
}

type savePort[T any] struct {
	V bt.In[T] `port:"v"`
}

func (*savePort[T]) Check(*bt.Context) bool { return true }

func saveEntry[T any](t *testing.T, v T, refusal string) {
	t.Helper()
	in := newInstance(t, bt.Condition("Port", savePort[T]{}).With("v", "{v}"))
	in.Set("v", v)
	if _, err := in.Save(); refusal != "" {
		wantError(t, err, `entry "v": `+refusal)
		return
	}
	want, _ := in.Get("v")
	if got, _ := restoredCopy(t, in).Get("v"); !reflect.DeepEqual(got, want) {
		t.Errorf("%#v came back as %#v", want, got)
	}
}

type savePose struct{ X, Y float64 }

// parsedPose has only what a port's literal needs.
type parsedPose struct{ X, Y float64 }

func (p *parsedPose) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%g;%g", &p.X, &p.Y)
	return err
}

func TestEntriesComeBackOrAreRefused(t *testing.T) {
	saveEntry(t, parsedPose{1, 2}, "")
	saveEntry(t, []parsedPose{{1, 2}, {0, 4}}, "")
	type hidden struct{ x int }
	type shadowing struct {
		savePose
		X float64
	}
	type stamped struct {
		time.Time
		X float64
	}
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	saveEntry(t, "not UTF-8: \xff", "")
	saveEntry(t, uint64(1<<63), "")
	saveEntry(t, time.Minute, "")
	saveEntry(t, netip.MustParseAddr("192.0.2.1"), "")
	saveEntry(t, &savePose{1, 2}, "")
	saveEntry(t, (*savePose)(nil), "")
	saveEntry(t, map[string][]savePose{"a": {{1, 2}}}, "")
	saveEntry(t, struct{ At time.Time }{noon}, "")
	saveEntry(t, hidden{1}, "")
	saveEntry(t, &hidden{1}, "field x would be lost")
	saveEntry(t, []any{1}, "the type behind")
	saveEntry[any](t, savePose{}, "it holds a bt_test.savePose, and no port")
	saveEntry(t, shadowing{savePose{1, 2}, 3}, "it would come back changed")
	saveEntry(t, stamped{noon, 3}, "it would come back changed")
	saveEntry(t, []string{"\xff"}, "it would come back changed")
	saveEntry(t, map[time.Time]savePose{noon: {1, 2}}, "")
	saveEntry(t, map[time.Time]shadowing{noon: {savePose{1, 2}, 3}}, "it would come back changed")
	saveEntry(t, struct{ *time.Time }{}, "a marshaling method of its type panicked")

	type unit struct {
		Health float64
		Target *unit
	}
	a := &unit{Health: math.NaN()}
	a.Target = &unit{Target: a}
	saveEntry(t, a, "it refers to itself")
	shared := &unit{Health: math.Inf(1)}
	saveEntry(t, []unit{{1, shared}, {2, shared}}, "")
}

func TestAScanWithNaNIsSaved(t *testing.T) {
	in := newInstance(t, bt.AlwaysSuccess())
	in.Set("scan", []float64{1, math.NaN()})
	if got, _ := restoredCopy(t, in).Get("scan"); fmt.Sprint(got) != "[1 NaN]" {
		t.Errorf("it came back as %v", got)
	}
}

func TestSaveFitsOnlyItsOwnTree(t *testing.T) {
	const file = `<root BTCPP_format="4" main_tree_to_execute="M">
		<BehaviorTree ID="M"><Timeout msec="5" _skipIf="off"><SubTree ID="S"/></Timeout></BehaviorTree>
		<BehaviorTree ID="S"><Script code="to := step + from"/></BehaviorTree>
		<TreeNodesModel><SubTree ID="S">
			<input_port name="step" default="1"/><input_port name="from" default="{a}"/><output_port name="to" default="{b}"/>
		</SubTree></TreeNodesModel></root>`
	edited := func(edits ...string) *bt.Tree {
		text := strings.NewReplacer(edits...).Replace(file)
		tree, err := btxml.Loader{FS: fstest.MapFS{"t.xml": {Data: []byte(text)}}}.Load("t.xml")
		wantNoError(t, err)
		return tree
	}
	goal := func(v savePose) *bt.Tree {
		return bt.MustCompile(bt.Condition("At", savePort[savePose]{}).With("v", v))
	}
	enum := func(n int) *bt.Tree { return bt.MustCompile(bt.Script("x := E"), bt.WithEnums(map[string]int{"E": n})) }
	for name, c := range map[string]struct {
		from, to *bt.Tree
		fits     bool
	}{
		"tidied":          {edited(), edited(`msec="5" _skipIf="off"`, "name='n'\n_skipIf='off' _post='' msec='5'"), true},
		"same Go literal": {goal(savePose{1, 2}), goal(savePose{1, 2}), true},
		"Go literal":      {goal(savePose{1, 2}), goal(savePose{1, 3}), false},
		"port":            {edited(), edited(`"5"`, `"6"`), false},
		"guard":           {edited(), edited(`"off"`, `"on"`), false},
		"type":            {edited(), edited("Timeout", "Cooldown"), false},
		"default":         {edited(), edited(`"1"`, `"2"`), false},
		"default remap":   {edited(), edited("{a}", "{b}", "{b}", "{a}"), false},
		"enum":            {enum(1), enum(2), false},
		"kind": {
			bt.MustCompile(bt.AsyncFunc("Walk", func(context.Context, *bt.Context) error { return nil })),
			bt.MustCompile(bt.Action("Walk", saveWalk{})), false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if err := c.to.New().Restore(mustSave(t, c.from.New())); c.fits {
				wantNoError(t, err)
			} else {
				wantError(t, err, "different tree")
			}
		})
	}
}

// saveSample is RUNNING at one second, with some of each thing that a save holds.
func saveSample(t *testing.T, log *[]string) *bt.Instance {
	t.Helper()
	locked := bt.InstantFunc("Open", func(c *bt.Context) bt.Status { return c.Fail(errors.New("locked")) })
	in := newInstance(t, bt.Fallback(locked, nav2.PipelineSequence(
		bt.Script("n := 1; x := 0.5; s := 'text'"), bt.Timeout(time.Minute, bt.Action("Walk", saveWalk{log: log})),
	)))
	in.Set("list", []int{1, 2})
	for _, now := range []time.Duration{0, time.Second} {
		_, err := in.TickAt(now)
		wantNoError(t, err)
	}
	return in
}

func TestDamagedSaveLeavesTheInstanceAsItWas(t *testing.T) {
	var log []string
	in := saveSample(t, &log)
	good := mustSave(t, in)
	refused := func(data []byte) {
		t.Helper()
		wantError(t, in.Restore(data), "cannot restore")
		if !bytes.Equal(mustSave(t, in), good) || len(log) != 2 {
			t.Fatalf("%q changed the instance; calls: %v", data, log)
		}
	}
	refused(append(slices.Clone(good), 0))
	for i := range good {
		refused(good[:i])
		for bit := range 8 {
			data := slices.Clone(good)
			data[i] ^= 1 << bit
			refused(data)
		}
	}
}

func TestEditedSaveIsRefusedOrSafeToRun(t *testing.T) {
	good := mustSave(t, saveSample(t, new([]string)))
	body := good[:len(good)-crc32.Size]
	for i := range body {
		for _, b := range []byte{0, 1, 2, 4, 9, 0x7e, 0xff} {
			data := slices.Clone(body)
			data[i] = b
			var log []string
			in := saveSample(t, &log)
			if err := in.Restore(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))); err == nil {
				wantNoError(t, in.Halt())
				_, _ = in.TickAt(time.Second) // a user's struct may now hold anything
			} else if !bytes.Equal(mustSave(t, in), good) || len(log) != 2 {
				t.Fatalf("byte %d = %d: %v, but the instance changed", i, b, err)
			}
		}
	}
}

// Programs keep their saves, so this one must be read for good.
func TestSaveOfFormat1IsRead(t *testing.T) {
	data, err := hex.DecodeString("" +
		"7469636b74726565022030026dc04494ebdd2babbf4078dbecd580a8d6b9070a0002080300000000040210000000000200000002" +
		"10010000000000000006040000080210005847f80d000000000a02000202310800026e0402020000000278040480808080808080" +
		"e07f000000027304080000087465787400086c697374020a000a5b5d696e740a5b312c325d02020c6c6f636b65645776f179")
	wantNoError(t, err)
	var log []string
	in := saveSample(t, &log).Tree().New()
	wantNoError(t, in.Restore(data))
	wantEntry(t, in, "s", "text")
	before, _ := in.TickAt(time.Minute - 1)
	after, _ := in.TickAt(time.Minute)
	wantItems(t, []bt.Status{before, after}, bt.Running, bt.Failure)
	wantItems(t, log[2:], "2", "halt")
}

func TestRestoredClockRunsWhileNoNodeReadsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t, tenSecondCooldown)
		data := saveWhileCooling(t, in)
		in = in.Tree().New()
		wantNoError(t, in.Restore(data))
		wantTick(t, in, bt.Skipped)
		time.Sleep(time.Minute)
		in.Set("away", false)
		wantTick(t, in, bt.Success)
	})
}

func TestRestoreKnowsWhatEachMemoryHolds(t *testing.T) {
	two := []bt.Node{bt.AlwaysSuccess(), bt.AlwaysSuccess()}
	for _, c := range []struct {
		node     bt.Node
		memory   []byte
		possible bool
	}{
		{bt.Sequence(two...), []byte{2, 0, 0, 0}, true},
		{bt.Sequence(two...), []byte{4, 0, 0, 0}, false},  // a third child
		{bt.Repeat(-1, two[0]), []byte{4, 0, 0, 0}, true}, // the same bytes as a count
		{bt.RunOnce(two[0]), []byte{byte(bt.Failure)}, true},
		{bt.RunOnce(two[0]), []byte{9}, false},
		{bt.Builtin("Hold").With("msec", 5).Children(two[0]), []byte{8: byte(bt.Running), 9: 1}, false},
	} {
		in := bt.MustCompile(c.node).New()
		data, err := in.Save()
		wantNoError(t, err)
		state, err := saved.Decode(data)
		wantNoError(t, err)
		state.Nodes = []saved.Node{{Memory: c.memory}}
		if err := in.Restore(state.Encode()); (err == nil) != c.possible {
			t.Errorf("%s with the memory %v: %v", inside.Def(c.node).Type, c.memory, err)
		}
	}
}
