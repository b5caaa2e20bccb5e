//go:build linux

package durable_test

import (
	"context"
	"os"
	"syscall"
	"testing"

	"github.com/ticktree/ticktree/bt"
)

type noted struct {
	N   bt.InOut[int] `port:"n" default:"{n}"`
	ids map[int]string
	t   *testing.T
}

func (s *noted) Run(_ context.Context, c *bt.Context) error {
	n := s.N.Get(c)
	if earlier, isRepeat := s.ids[n]; isRepeat && (earlier != c.StepID() || n != len(s.ids)-1) {
		s.t.Errorf("step %d of %d was %s, and is now %s", n, len(s.ids), earlier, c.StepID())
	}
	s.ids[n] = c.StepID()
	s.N.Set(c, n+1)
	return nil
}

// A limit on the size of files stands in for the disk. It leaves more or less room, so that each kind of write meets it.
func TestAFullDisk(t *testing.T) {
	const steps = 40
	r := plainRig(t)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	defer func(was syscall.Rlimit) { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &was)) }(limit)
	tree := bt.MustCompile(bt.Repeat(steps, bt.Async("Note", noted{ids: map[int]string{}, t: t})))
	must(t, r.db.Start(t.Context(), "other", tree.New())) // so that there is a WAL
	for failures := uint64(0); failures < 1000; failures++ {
		wal, err := os.Stat(r.path + "-wal")
		must(t, err)
		limit.Cur = uint64(wal.Size()) + failures%12*4096
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		in := tree.New()
		in.Set("n", 0)
		status, err := r.db.Run(t.Context(), "run", in)
		if err == nil {
			if holds(t, in, "n", steps); status != bt.Success || failures < 5 {
				t.Errorf("it ended as %v after %d failures", status, failures)
			}
			return
		}
		says(t, err, "the disk is full")
	}
	t.Error("it never ended")
}
