package bt_test

import (
	"sync"
	"testing"

	"github.com/ticktree/ticktree/bt"
)

type holderOf[T any] struct{ Field T }

func (*holderOf[T]) Check(*bt.Context) bool { return true }

func holding[T any](v T) bt.Node { return bt.Condition("Holder", holderOf[T]{v}) }

type valueHolderOf[T any] struct{ Field T }

func (valueHolderOf[T]) Check(*bt.Context) bool { return true }

func holdingByValue[T any](v T) bt.Node { return bt.Condition("Holder", valueHolderOf[T]{v}) }

type sharedTable struct {
	Table []int `bt:"shared"`
}

func (sharedTable) Check(*bt.Context) bool { return true }

type startsByValue struct{ left int }

func (s startsByValue) OnStart(c *bt.Context) bt.Status  { s.left = 3; return s.OnRunning(c) }
func (s *startsByValue) OnRunning(*bt.Context) bt.Status { s.left--; return bt.Running }
func (*startsByValue) OnHalted(*bt.Context)              {}

type haltsByValue struct{ left int }

func (h *haltsByValue) OnStart(*bt.Context) bt.Status   { h.left = 3; return bt.Running }
func (h *haltsByValue) OnRunning(*bt.Context) bt.Status { h.left--; return bt.Running }
func (haltsByValue) OnHalted(*bt.Context)               {}

func TestPrototypesThatWouldGoWrongAreRefused(t *testing.T) {
	for _, c := range []struct {
		node bt.Node
		want string
	}{
		{holding(sync.Mutex{}), "field Field holds a lock"},
		{holding([1]struct{ Mu sync.RWMutex }{}), "holds a lock"},
		{holding(sync.WaitGroup{}), "holds a lock"},
		{holding(make([]int, 0, 8)), "all agents would share"},
		{holding(struct{ Items []int }{[]int{1}}), "all agents would share"},
		{holdingByValue(0), "Check has a value receiver, so changes to Field would be lost"},
		{holdingByValue[*int](nil), "value receiver"},
		{bt.Action("Mixed", startsByValue{}), "OnStart has a value receiver, so changes to left would be lost"},
		{holding(bt.In[int]{}), "needs a name, as in `port:\"field\"`"},
		{holding(struct{ A, B chore }{}), `two ports called "result"`},
		{holding(struct {
			Name bt.In[string] `port:"name"`
		}{}), `cannot be called "name"`},
		{holding(struct {
			Good  chore
			Plain int `port:"plain"`
		}{}), "field Plain has a port tag"},
		{holding(struct {
			N bt.In[int] `port:"n" default:"many"`
		}{}), `port "n": "many" is not a whole number`},
		{bt.ConditionFunc("Nil", nil), "its function is nil"},
		{bt.Instant("", tally{}), "its ID is empty"},
	} {
		_, err := bt.Compile(c.node)
		wantMention(t, err, "prototype_test.go:", c.want)
	}
}

func TestNearMissesAreAccepted(t *testing.T) {
	for i, node := range []bt.Node{
		holding(&sync.Mutex{}), holding[sync.Locker](&sync.Mutex{}), holding[[]int](nil), holding([]int{}),
		holding([3]int{}), holding(map[int]int{}), holding(sharedTable{[]int{1}}), holding(chore{}),
		holdingByValue(new(int)), holdingByValue(func() {}), holdingByValue(struct{}{}),
		bt.Condition("Shared", sharedTable{[]int{1}}), bt.Action("Mixed", haltsByValue{}),
	} {
		if _, err := bt.Compile(node); err != nil {
			t.Errorf("node %d: %v", i, err)
		}
	}
}

func TestEachNodeOfEachInstanceHasItsOwnCopy(t *testing.T) {
	count := bt.Instant("Tally", tally{runs: 10})
	first, second := newStory(t, bt.Sequence(count, count)), &story{t: t}
	second.Instance = first.Tree().New(bt.WithAgent(second))
	first.at(0, "run 11, run 11, SUCCESS")
	first.at(0, "run 12, run 12, SUCCESS")
	second.at(0, "run 11, run 11, SUCCESS")
}
