package bt_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
)

// A saveChaos does what its state, its place and the time dictate, and logs each call to its agent.
type saveChaos struct{ calls byte }

func (s *saveChaos) note(c *bt.Context, call string) uint32 {
	s.calls++
	log, line := c.Agent().(*[]string), fmt.Sprint(c.Path(), call, s.calls, c.Now())
	*log = append(*log, line)
	return crc32.ChecksumIEEE([]byte(line))
}

func (s *saveChaos) step(c *bt.Context, call string) bt.Status {
	switch s.note(c, call) % 4 {
	case 0:
		return bt.Success
	case 1:
		return c.Fail(errors.New(c.Path()))
	}
	return bt.Running
}

func (s *saveChaos) OnStart(c *bt.Context) bt.Status   { return s.step(c, " start ") }
func (s *saveChaos) OnRunning(c *bt.Context) bt.Status { return s.step(c, " running ") }
func (s *saveChaos) OnHalted(c *bt.Context)            { s.note(c, " halt ") }
func (s *saveChaos) MarshalBinary() ([]byte, error)    { return []byte{s.calls}, nil }
func (s *saveChaos) UnmarshalBinary(b []byte) error    { s.calls = b[0]; return nil }

// saveStory logs a run that moves to a fresh instance, by Save and Restore, before the ticks that moves picks.
func saveStory(t *rapid.T, tree *bt.Tree, seed uint64, moves func(tick int) bool) (log []string) {
	in, dice := tree.New(bt.WithAgent(&log), bt.WithSeed(seed)), rand.New(rand.NewPCG(seed, 0))
	in.Set(treegen.Counter, 0)
	for tick := range 24 {
		if moves(tick) {
			data, err := in.Save()
			in = tree.New(bt.WithAgent(&log))
			if err := errors.Join(err, in.Restore(data)); err != nil {
				t.Fatalf("before tick %d: %v", tick, err)
			}
		}
		log = append(log, fmt.Sprint("reason ", in.Reason()))
		for _, key := range treegen.Inputs {
			if tick == 0 || dice.IntN(4) == 0 {
				in.Set(key, dice.IntN(2))
			}
		}
		s, err := in.TickAt(time.Duration(tick) * 10 * time.Millisecond)
		count, _ := in.Get(treegen.Counter)
		log = append(log, fmt.Sprint("tick ", tick, s, err, count))
	}
	return log
}

func TestSavingAtAnyTickLeavesTheRunUnchanged(t *testing.T) {
	options := treegen.Options{
		Types:  []bt.Node{bt.Action("Chaos", saveChaos{})},
		Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true, Faults: true,
	}
	treegen.Check(t, 1000, func(t *rapid.T) {
		options.Target = treegen.Target(t)
		tree, err := treegen.Draw(t, options).Compile()
		if err != nil {
			t.Fatal(err)
		}
		seed, once := rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 23).Draw(t, "tick")
		want := saveStory(t, tree, seed, func(int) bool { return false })
		for _, moves := range []func(int) bool{func(int) bool { return true }, func(tick int) bool { return tick == once }} {
			if diff := cmp.Diff(want, saveStory(t, tree, seed, moves)); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
