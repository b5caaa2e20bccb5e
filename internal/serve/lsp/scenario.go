package lsp

import (
	"cmp"
	"fmt"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/source"
)

const scenarioRule = "scenario"

// checkScenario finds all that bt run would say about a scenario before the first tick.
func (r *report) checkScenario(d *document) {
	sc, err := scenario.Parse(d.path, []byte(d.text))
	if err != nil || len(sc.Trees) == 0 { // the command line may name its trees
		r.addErrors(d, lint.Error, scenarioRule, source.Split(err))
		return
	}
	var simulation *sim.Simulation
	p, err := r.snapshot.loadTrees(sc)
	if err == nil {
		simulation, err = sim.New(p, sc, sim.Options{})
	}
	for _, e := range source.Split(err) {
		f := lint.Finding{Range: rangeOf(e.Pos), Severity: lint.Error, Rule: scenarioRule, Message: e.Err.Error()}
		if f.File != d.path { // it is shown where the scenario names the trees
			if f.File != "" {
				f.Related = []lint.Related{{Range: f.Range, Message: f.Message}}
				f.Message = fmt.Sprintf("%s: %s", r.snapshot.document(f.File).spanOf(f.Range).where(), f.Message)
			}
			f.Range = rangeOf(sc.Trees[0].Pos)
		}
		r.add(d, f)
	}
	if err != nil {
		return
	}
	for _, notice := range simulation.Notices() {
		if notice.Pos.File() == d.path && notice.Pos.Line() > 0 {
			r.addErrors(d, lint.Warning, scenarioRule, []*source.Error{notice})
		}
	}
}

func (s *snapshot) loadTrees(sc *scenario.Scenario) (*project.Project, error) {
	paths, err := sc.TreePaths()
	if err != nil {
		return nil, err
	}
	sc.Target = cmp.Or(s.options.Target, sc.Target)
	setup, err := stock.NewSetup(s.setupFor(paths[0]).Settings, stock.Overrides{Target: sc.Target, Unsaved: s.unsaved()})
	if err != nil {
		return nil, err
	}
	return setup.Load(paths, nil, nil)
}
