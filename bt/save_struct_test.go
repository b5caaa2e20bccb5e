package bt_test

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// A stamp inherits its marshaling from time.Time.
type stamp struct{ time.Time }

func (*stamp) Check(*bt.Context) bool { return true }

type stampWithoutState struct {
	stamp
	Limit  bt.In[int] `port:"limit"`
	driver *int
	table  []int `bt:"shared"`
}

type countingStamp struct {
	stamp
	count byte
}

type nestedStamp struct{ countingStamp }

type pointingStamp struct {
	*stamp
	count byte
}

func (*pointingStamp) Check(*bt.Context) bool { return true }

type wholeStamp struct{ countingStamp }

func (w *wholeStamp) MarshalBinary() ([]byte, error) { return w.AppendBinary([]byte{w.count}) }

func (w *wholeStamp) UnmarshalBinary(data []byte) error {
	w.count = data[0]
	return w.Time.UnmarshalBinary(data[1:])
}

func TestSaveRefusesStateBesideAnEmbeddedMarshaler(t *testing.T) {
	const refusal = "marshals only its embedded stamp, but has state in count"
	for name, c := range map[string]struct {
		node  bt.Node
		saves bool
	}{
		"alone":            {bt.Condition("A", stamp{}), true},
		"no other state":   {bt.Condition("A", stampWithoutState{driver: new(int), table: []int{1}}), true},
		"its own methods":  {bt.Condition("A", wholeStamp{}), true},
		"beside a counter": {bt.Condition("A", countingStamp{}), false},
		"a level down":     {bt.Condition("A", nestedStamp{}), false},
		"by pointer":       {bt.Condition("A", pointingStamp{stamp: &stamp{}, count: 1}), false},
	} {
		runInBubble(t, name, func(t *testing.T) {
			in := newInstance(t, c.node)
			wantTick(t, in, bt.Success)
			if c.saves {
				restoredCopy(t, in)
				return
			}
			_, err := in.Save()
			wantError(t, err, refusal)
		})
	}
}

type memories struct {
	seen  map[string][]float64
	last  time.Time
	route [2]struct{ x, y int8 }
	limit int
}

func (m *memories) Do(c *bt.Context) bt.Status {
	jot(c, len(m.seen), m.last.Year(), m.route, m.limit)
	m.seen, m.last, m.route[1].y = map[string][]float64{}, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), -3
	for _, key := range strings.Fields("a b c d e f g h") {
		m.seen[key] = []float64{math.NaN()}
	}
	return bt.Success
}

func TestPlainFieldsAreSavedAndAlwaysAsTheSameBytes(t *testing.T) {
	s := newStory(t, bt.Sequence(bt.Instant("Remember", memories{limit: 1}), bt.Condition("Port", savePort[map[string]float64]{}).With("v", "{v}")))
	s.with("v", map[string]float64{"a": math.NaN(), "b": 1, "c": 2, "d": 3}).at(0, "0 1 [{0 0} {0 0}] 1, SUCCESS")
	data := mustSave(t, s.Instance)
	for range 10 {
		if !bytes.Equal(data, mustSave(t, s.Instance)) {
			t.Fatal("the bytes differ")
		}
	}
	later := newStory(t, bt.Sequence(bt.Instant("Remember", memories{limit: 2}), bt.Condition("Port", savePort[map[string]float64]{}).With("v", "{v}")))
	wantNoError(t, later.Restore(data))
	later.at(1, "8 2020 [{0 0} {0 -3}] 2, SUCCESS")
}
