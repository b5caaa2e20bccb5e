package bt_test

import (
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
