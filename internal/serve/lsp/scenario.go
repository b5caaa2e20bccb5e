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
	file, err := r.snapshot.parseScenario(d.path, d.text)
	if err != nil {
		r.addMistakes(d, err, source.Pos{})
		return
	}
	for _, sc := range file.Each() {
		if len(sc.Trees) > 0 { // or else the command line, or a scenario that extends it, names them
			r.checkAgainstTrees(d, sc)
		}
	}
}

func (s *snapshot) parseScenario(path, text string) (*scenario.Scenario, error) {
	return scenario.Unsaved(func(base string) ([]byte, bool) {
		text := s.unsaved()[realPath(base)]
		return text, text != nil
	}).Parse(path, []byte(text))
}

// addMistakes shows those of other files at elsewhere, or at the top if that is not in d.
func (r *report) addMistakes(d *document, err error, elsewhere source.Pos) {
	if elsewhere.File() != d.path {
		elsewhere = source.Place(d.path, 1, 1)
	}
	for _, e := range source.Split(err) {
		f := lint.Finding{Range: rangeOf(e.Pos), Severity: lint.Error, Rule: scenarioRule, Message: e.Err.Error()}
		if f.File != d.path {
			if f.File != "" {
				f.Related = []lint.Related{{Range: f.Range, Message: f.Message}}
				f.Message = fmt.Sprintf("%s: %s", r.snapshot.document(f.File).spanOf(f.Range).where(), f.Message)
			}
			f.Range = rangeOf(elsewhere)
		}
		r.add(d, f)
	}
}

func (r *report) checkAgainstTrees(d *document, sc *scenario.Scenario) {
	var simulation *sim.Simulation
	p, err := r.snapshot.loadTrees(sc)
	if err == nil {
		simulation, err = sim.New(p, sc, sim.Options{})
	}
	if err != nil {
		r.addMistakes(d, err, sc.Trees[0].Pos)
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
