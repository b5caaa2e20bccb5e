package steps_test

import (
	"errors"
	"testing"

	"github.com/ticktree/ticktree/bt"
)

func TestAnAdoptedStepIsNotLaunchedAgainAndKeepsItsResource(t *testing.T) {
	r := begin(t, bt.Parallel(step("a").WithResource("arm"), step("b").WithResource("arm")), 1)
	r.advance(0, "a=k-1")
	a := r.Launch[0]
	r.must(r.restart(r.in.Tree()))
	r.must(r.Adopt(a.Data))
	r.advance(1, "")
	r.work(a)
	r.advance(2, "b=k-2")
}

func TestACleanupWaitsForAHaltedStepThatWasAdopted(t *testing.T) {
	r := begin(t, bt.Finally(step("work"), bt.Async("Undo", double{}).Named("undo")), 1)
	r.advance(0, "work=k-1")
	work := r.Launch[0]
	r.Cancel(errors.New("no longer wanted"))
	r.advance(1, "")
	r.must(r.restart(r.in.Tree()))
	r.must(r.Adopt(work.Data))
	r.advance(2, "")
	r.work(work)
	r.advance(3, "undo=k-2")
}
