package durable_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

type priced struct {
	Cents bt.In[int] `port:"cents" default:"1"`
}

func (*priced) Run(context.Context, *bt.Context) error { return nil }

// Each run is edited while it waits for its event.
func TestAnEditTakesNoStepAcrossThePlaceOfTheRun(t *testing.T) {
	const again, leftOut = "the step a, which has been passed", "the step b, which has not been reached"
	var r *rig
	step := func(name string) bt.Node {
		return bt.AsyncFunc("Do"+name, func(context.Context, *bt.Context) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.launches = append(r.launches, name)
			return nil
		}).Named(name)
	}
	a, b, c, wait, pay := step("a"), step("b"), step("c"), bt.WaitForEvent("go"), bt.Async("Pay", priced{}).Named("a")
	seq, par := bt.Sequence, bt.Parallel
	of := func(id string, children ...bt.Node) bt.Node { return bt.Builtin(id).Children(children...) }
	left := func(work, cleanup bt.Node) bt.Node { return bt.Timeout(time.Millisecond, bt.Finally(work, cleanup)) }
	for name, edit := range map[string]struct {
		before, after     bt.Node
		refusal, launches string
	}{
		"into a later branch":       {par(a, seq(wait, b)), par(seq(wait, a, b)), again, "a b"},
		"into an earlier branch":    {par(seq(wait, b), a), par(seq(wait, a, b)), again, "a b"},
		"out of a Parallel":         {seq(par(a, wait), b), seq(par(wait), a, b), again, "a b"},
		"wrapped in a Parallel":     {par(a, seq(wait, b)), par(bt.ForceSuccess(a), seq(wait, b)), again, "a b"},
		"with other ports":          {par(pay, wait), par(pay.With("cents", 2), wait), again, ""},
		"into the cleanup":          {bt.Finally(seq(a), seq(wait, b)), bt.Finally(seq(c), seq(wait, a, b)), again, "a b"},
		"out of a TryCatch's past":  {of("TryCatch", a, wait, c), of("TryCatch", wait, a, c), again, "a"},
		"out of a condition":        {of("IfThenElse", seq(a), seq(wait)), of("IfThenElse", seq(c), seq(wait, a)), again, "a"},
		"before the wait":           {seq(a, wait, b), seq(a, b, wait), leftOut, "a b"},
		"into a branch that ended":  {seq(par(seq(a), wait), b), seq(par(seq(a, b), wait)), leftOut, "a b"},
		"into work that has ended":  {bt.Finally(seq(a), seq(wait, b)), bt.Finally(seq(a, b), seq(wait)), leftOut, "a b"},
		"into work that was halted": {bt.ForceSuccess(left(seq(a, bt.Sleep(time.Hour)), seq(wait, b))), bt.ForceSuccess(left(seq(a, bt.Sleep(time.Hour), b), seq(wait))), leftOut, "a b"},

		"within the past":     {seq(a, wait, b), seq(c, bt.ForceSuccess(a), wait, b), "", "a b"},
		"within the future":   {seq(a, wait, b, c), seq(a, wait, c, b), "", "a c b"},
		"into a new branch":   {seq(par(a, wait), b), seq(par(a, wait, b)), "", "a b"},
		"among branches":      {par(a, seq(wait, b)), par(seq(wait, b), a), "", "a b"},
		"ports in the past":   {seq(pay, wait, b), seq(pay.With("cents", 2), wait, b), "", "b"},
		"a twin in the past":  {seq(wait, b.Named("")), seq(b.Named(""), wait, b.Named("")), "", "b"},
		"another wait":        {seq(a, bt.WaitForEvent("go").Named("old"), b), seq(a, bt.Sleep(time.Second), b), "", "a b"},
		"the cleanup's steps": {bt.Finally(seq(a, wait), seq(b)), bt.Finally(seq(a, wait), seq(c, b)), "", "a c b"},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(fresh *rig) {
				r = fresh
				tree := bt.MustCompile(edit.before)
				r.putsAside(time.Second, tree.New())
				must(r, r.db.Send(r.Context(), "run", "go", nil))
				if edited := bt.MustCompile(edit.after); edit.refusal == "" {
					tree = edited
				} else {
					r.fails(edit.refusal, edited.New())
				}
				r.ends(bt.Success, tree.New())
				r.launched(strings.Fields(edit.launches)...)
			})
		})
	}
}
