package bt_test

import (
	"bytes"
	"context"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/bt"
)

// roller leaves what it draws in its agent.
var roller = bt.InstantFunc("Roll", func(c *bt.Context) bt.Status {
	*c.Agent().(*uint64) = c.Rand().Uint64()
	return bt.Success
})

type die struct {
	*bt.Instance
	face uint64
}

func newDie(tree *bt.Tree, opts ...bt.Option) *die {
	d := &die{}
	d.Instance = tree.New(append(opts, bt.WithAgent(&d.face))...)
	return d
}

func (d *die) roll(times int) (faces []uint64) {
	for range times {
		_, _ = d.TickAt(0)
		faces = append(faces, d.face)
	}
	return faces
}

func (d *die) saved(t *testing.T) []byte {
	t.Helper()
	data, err := d.Save()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestASeedAlwaysGivesTheSameStream(t *testing.T) {
	// SplitMix64 from the state 0xe220a8397b1dcdaf, which is its own first output from 0.
	want := []uint64{0xa706dd2f4d197e6f, 0xb382a305f4414f5e}
	if got := newDie(bt.MustCompile(roller), bt.WithSeed(0)).roll(2); !slices.Equal(got, want) {
		t.Errorf("got %#x", got)
	}
}

func TestNeighbouringSeedsAreUnrelated(t *testing.T) {
	const seeds, draws = 2000, 4
	tree, seen, ones := bt.MustCompile(roller), map[uint64]bool{}, [64]float64{}
	last := make([]uint64, draws)
	for seed := range uint64(seeds) {
		faces := newDie(tree, bt.WithSeed(seed)).roll(draws)
		for i, face := range faces {
			seen[face] = true
			for bit := range ones {
				ones[bit] += float64((face ^ last[i]) >> bit & 1)
			}
		}
		last = faces
	}
	if len(seen) != seeds*draws {
		t.Errorf("only %d draws differ, so streams overlap", len(seen))
	}
	for bit, count := range ones {
		if math.Abs(count-seeds*draws/2) > 4*math.Sqrt(seeds*draws/4) {
			t.Errorf("bit %d differs between neighbours in %v of %d draws", bit, count, seeds*draws)
		}
	}
}

func TestInstancesWithoutASeedSaveAlikeAndRollApart(t *testing.T) {
	tree := bt.MustCompile(roller)
	a, b := newDie(tree), newDie(tree)
	template := a.saved(t)
	if !bytes.Equal(template, b.saved(t)) {
		t.Error("two new instances save different bytes")
	}
	if slices.Equal(a.roll(2), b.roll(2)) {
		t.Error("they roll alike")
	}
	seeded := newDie(tree, bt.WithSeed(7))
	if err := seeded.Restore(template); err != nil || !slices.Equal(seeded.roll(2), newDie(tree, bt.WithSeed(7)).roll(2)) {
		t.Errorf("a state without a stream took the seed away: %v", err)
	}
	if err := b.Restore(a.saved(t)); err != nil || !slices.Equal(a.roll(2), b.roll(2)) {
		t.Errorf("a stream that had no seed was not saved: %v", err)
	}
}

func TestTheStreamGoesOn(t *testing.T) {
	tree, edited := bt.MustCompile(roller), bt.MustCompile(bt.Sequence(roller))
	want := newDie(tree, bt.WithSeed(3)).roll(4)[2:]
	for name, change := range map[string]func(d *die) error{
		"Reset":  func(d *die) error { return d.Reset() },
		"Swap":   func(d *die) error { return d.Swap(edited) },
		"Reload": func(d *die) error { _, err := d.Reload(edited); return err },
		"Restore": func(d *die) error {
			data := d.saved(t)
			d.roll(5)
			return d.Restore(data)
		},
		"Migrate": func(d *die) error {
			data := d.saved(t)
			d.Instance = edited.New(bt.WithAgent(&d.face), bt.WithSeed(4))
			_, err := d.Migrate(data)
			return err
		},
	} {
		d := newDie(tree, bt.WithSeed(3))
		d.roll(2)
		if err := change(d); err != nil || !slices.Equal(d.roll(2), want) {
			t.Errorf("not after %s: %v", name, err)
		}
	}
}

func TestRandCostsNoMemory(t *testing.T) {
	d := newDie(bt.MustCompile(roller))
	if allocs := testing.AllocsPerRun(100, func() { _, _ = d.Tick() }); allocs != 0 && testing.CoverMode() == "" {
		t.Errorf("%v allocations in a tick", allocs)
	}
	if size := unsafe.Sizeof(bt.Instance{}); size > 144 {
		t.Errorf("an Instance has %d bytes, and has left its size class", size)
	}
}

func TestAConditionThatDrawsIsNotQuiet(t *testing.T) {
	lucky := bt.ConditionFunc("Lucky", func(c *bt.Context) bool {
		c.QuietUntil(bt.Forever)
		return c.Rand().Float64() < 2
	})
	in := bt.MustCompile(bt.ReactiveSequence(lucky, bt.Sleep(time.Second))).New()
	if _, err := in.TickAt(0); err != nil || in.NextWake() != 0 {
		t.Errorf("it sleeps until %v, which would skip draws", in.NextWake())
	}
}

func TestAnAsyncNodeDrawsFromSeveralGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var faces [4]uint64
		in := func() *bt.Instance {
			return bt.MustCompile(bt.AsyncFunc("Roll", func(_ context.Context, c *bt.Context) error {
				var all sync.WaitGroup
				for i := range faces {
					all.Go(func() { faces[i] = c.Rand().Uint64() })
				}
				all.Wait()
				slices.Sort(faces[:])
				return nil
			})).New(bt.WithSeed(1))
		}
		start := func(in *bt.Instance) [4]uint64 {
			_, _ = in.Tick()
			synctest.Wait()
			_, _ = in.Tick()
			return faces
		}
		one := in()
		if first, second, twin := start(one), start(one), start(in()); first != twin || first == second || len(slices.Compact(first[:])) < 4 {
			t.Errorf("the first start drew %x, the second %x, and a twin's first %x", first, second, twin)
		}
	})
}
