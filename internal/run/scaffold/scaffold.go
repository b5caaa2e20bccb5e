// Package scaffold writes the first scenario of a tree, with every entry, mock and stand-in that a run needs.
//
// It chooses each value from how the tree uses the entry. It then runs the text that it would write, and
// tries other values for as long as that gets the run past a fault.
package scaffold

import (
	"errors"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Options are what the scenario says as they are.
type Options struct {
	Trees  []string // relative to the scenario
	Main   string
	Target spec.Target
}

// A Draft is a scenario that has been tried.
type Draft struct {
	Text  []byte
	Fault error // that its run still has, or nil
}

// mostTrials bounds the runs that are made to get past faults.
const mostTrials = 100

// endlessTicks is the length of the run of a tree that does not finish.
const endlessTicks = 20

type builder struct {
	Options
	project  *project.Project
	standIns []scenario.StandIn
	*survey
	trials int
	last   trial
}

// A trial is what came of running the text.
type trial struct {
	fault   error
	events  int // how far it came
	endless bool
	started []int32 // the mocks, in the order of their first starts
}

// New drafts a scenario for a project's main tree. An error means that the tree cannot be run at all.
func New(p *project.Project, o Options) (*Draft, error) {
	main, err := p.Main(o.Main)
	if err != nil {
		return nil, err
	}
	b := &builder{Options: o, project: p, standIns: sim.ProposeStandIns(p, main)}
	run, err := sim.New(p, &scenario.Scenario{StandIns: b.standIns}, sim.Options{Main: o.Main})
	if err != nil {
		return nil, err
	}
	b.survey = newSurvey(run)
	if b.last, err = b.try(); err != nil {
		return nil, err
	}
	for b.last.fault != nil && b.getFurther() {
	}
	return &Draft{b.text(), b.last.fault}, nil
}

func (b *builder) try() (t trial, err error) {
	b.trials++
	sc, err := scenario.Parse("the new scenario", b.text())
	if err != nil {
		return t, err
	}
	run, err := sim.New(b.project, sc, sim.Options{})
	if err != nil {
		return t, err
	}
	seen := map[int]bool{}
	_, t.fault = run.Run(func(tick record.Tick) error {
		t.events += len(tick.Events)
		for _, e := range tick.Events {
			if e.Kind == record.Start && run.IsMock(e.UID) && !seen[e.UID] {
				seen[e.UID], t.started = true, append(t.started, int32(e.UID-1))
			}
		}
		return nil
	})
	t.endless = t.fault == nil && run.RootIsRunning()
	return t, nil
}

// getFurther changes one entry of the node that faulted, and reports whether the run is the better for it.
func (b *builder) getFurther() bool {
	fault, ok := errors.AsType[*bt.Fault](b.last.fault)
	if !ok {
		return false
	}
	for _, e := range b.entries {
		if !slices.ContainsFunc(e.uses, func(u use) bool { return int(u.node)+1 == fault.Node.UID() }) {
			continue
		}
		was := *e
		for _, v := range e.candidates(b.enums) {
			if b.trials >= mostTrials {
				break
			}
			e.value, e.isGiven = v, true
			if t, err := b.try(); err == nil && (t.fault == nil || t.events > b.last.events) {
				b.last = t
				return true
			}
		}
		*e = was
	}
	return false
}
