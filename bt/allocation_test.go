package bt_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// passesFreely sends v through a Key, two ports and another Key.
func passesFreely[T any](t *testing.T, v T) {
	t.Helper()
	in := newStory(t, bt.Sequence(relayOf[T]("{a}", "{b}"), relayOf[T]("{b}", "{c}"))).Instance
	a, _ := bt.NewKey[T](in.Tree(), "a")
	c, _ := bt.NewKey[T](in.Tree(), "c")
	var got T
	allocations := testing.AllocsPerRun(20, func() {
		a.Set(in, v)
		if _, err := in.Tick(); err != nil {
			t.Fatal(err)
		}
		got, _ = c.Get(in)
	})
	if allocations != 0 || !reflect.DeepEqual(got, v) {
		t.Errorf("the %T %v arrived as %v, with %v allocations", v, v, got, allocations)
	}
}

func TestPortsAndKeysDoNotAllocate(t *testing.T) {
	type label string
	type hash uint64
	type pose struct{ X, Y, Yaw float64 }
	passesFreely(t, true)
	passesFreely(t, -1000)
	passesFreely[int8](t, -128)
	passesFreely[int16](t, -1000)
	passesFreely[int32](t, -100000)
	passesFreely[int64](t, -1<<63)
	passesFreely[uint](t, 1000)
	passesFreely[uint8](t, 255)
	passesFreely[uint16](t, 65535)
	passesFreely[uint32](t, 1<<32-1)
	passesFreely[uint64](t, 1<<40)
	passesFreely[uint64](t, 1<<64-1)
	passesFreely[hash](t, 1<<63)
	passesFreely[uintptr](t, 1000)
	passesFreely[float32](t, 0.1)
	passesFreely(t, 0.1)
	passesFreely(t, 1+2i)
	passesFreely(t, "dock")
	passesFreely(t, label("dock"))
	passesFreely(t, bt.Failure)
	passesFreely(t, time.Second)
	passesFreely(t, pose{1, 2, 3})
	passesFreely(t, &pose{1, 2, 3})
	passesFreely(t, []int{1, 2})
}

func TestNumbersInScriptsDoNotAllocate(t *testing.T) {
	for _, code := range []string{
		"n += 1000", "x = x * 1.5 - n / 3", "y := n > 5 && !(x < 0 < n) ? n : -x", "n = (n | 1024) ^ ~n & 255",
		"n = '12'; y := s == 'dock'", "typed = n + 1; typed += 1",
	} {
		s := newStory(t, bt.Sequence(bt.Script(code), relayOf[int32]("{typed}", nil)))
		s.with("n", 1000).with("x", 0.5).with("s", "dock").with("typed", 0).at(0, "SUCCESS")
		if n := testing.AllocsPerRun(20, func() { _, _ = s.Tick() }); n != 0 {
			t.Errorf("%s: %v allocations", code, n)
		}
	}
}
