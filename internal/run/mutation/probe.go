package mutation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A mutant may loop for ever, so it gets this many times the work of the tree as it is, and some more.
// The budgets count work and not time, so that a verdict is the same on any machine.
const (
	budgetFactor = 10
	spareEvents  = 5_000_000
	spareStates  = 10_000
)

// A probe is a test's run, or one of its properties.
type probe struct {
	suite.Subject
	outline *outline.Outline
	reaches map[suite.Place]bool
	cost    int // roughly in events
	try     func(mutant *project.Project) (v Verdict, why string)
}

func probesOf(s suite.Subject, files *suite.Files) (probes []*probe, err error) {
	run, err := sim.New(s.Project, s.Scenario, sim.Options{})
	if err != nil {
		return nil, err
	}
	tree := inside.Outline(run.Instance().Tree())
	places := make([]suite.Place, len(tree.Nodes))
	for i, n := range tree.Nodes {
		places[i] = files.Place(n.Pos)
	}
	if s.IsSimulated() {
		p := &probe{Subject: s, outline: tree, reaches: map[suite.Place]bool{}}
		if _, err := run.Run(func(t record.Tick) error {
			for _, e := range t.Events {
				p.reaches[places[e.UID-1]] = true
				for _, at := range tree.Scorers(int32(e.UID - 1)) { // a score counts even if it never wins
					for ; int(at) != e.UID-1; at = tree.Nodes[at].Parent {
						p.reaches[places[at]] = true
					}
				}
			}
			p.cost += len(t.Events)
			return nil
		}); err != nil {
			return nil, err
		}
		p.try, probes = p.simulate, append(probes, p)
	}

	everywhere := map[suite.Place]bool{}
	for i := 0; len(s.Scenario.Properties) > 0 && i < len(places); i++ {
		everywhere[places[i]] = true
	}
	for _, property := range s.Scenario.Properties {
		result, err := verify.Check(context.Background(), s.Project, s.Scenario, &property, verify.Options{})
		if err != nil {
			return nil, err
		}
		o := verify.Options{
			Workers: 1, MaxStates: min(budgetFactor*result.States+spareStates, verify.DefaultStates),
			MaxMemory: min(budgetFactor*result.Memory+verify.DefaultMemory/16, verify.DefaultMemory),
		}
		p := &probe{Subject: s, outline: tree, reaches: everywhere, cost: spareEvents + result.States*len(places)}
		p.try, probes = func(mutant *project.Project) (Verdict, string) { return p.prove(mutant, &property, o) }, append(probes, p)
	}
	return probes, nil
}

func (p *probe) simulate(mutant *project.Project) (Verdict, string) {
	run, err := sim.New(mutant, p.Scenario, sim.Options{})
	if err != nil {
		return p.refused(err)
	}
	for budget := budgetFactor*p.cost + spareEvents; !run.Done(); {
		if budget < 0 {
			return Undecided, fmt.Sprintf("the run of %s took too long", p.Scenario.File)
		}
		tick, mismatches, err := run.Step()
		if err != nil || len(mismatches) > 0 {
			return Noticed, ""
		}
		budget -= len(tick.Events)
	}
	if len(run.Finish()) > 0 {
		return Noticed, ""
	}
	return Missed, ""
}

func (p *probe) prove(mutant *project.Project, property *scenario.Property, o verify.Options) (Verdict, string) {
	result, err := verify.Check(context.Background(), mutant, p.Scenario, property, o)
	switch {
	case err != nil:
		return p.refused(err)
	case result.Verdict == verify.Holds:
		return Missed, ""
	case result.Verdict == verify.Unknown:
		return Undecided, fmt.Sprintf("the proof at %v came to no answer", property.Test.Pos)
	}
	return Noticed, ""
}

// refused tells a tree that does not compile from a scenario that no longer fits its tree.
func (p *probe) refused(err error) (Verdict, string) {
	why, _, _ := strings.Cut(err.Error(), "\n")
	if mistake, ok := errors.AsType[*source.Error](err); ok && slices.Contains(p.Project.Files, mistake.Pos.File()) {
		return Invalid, why
	}
	return Undecided, why
}
