package session

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A loader loads a simulation's files, and knows when they have changed.
type loader struct {
	Case string // the one to take of the scenario's cases

	trees    []string // none for those that the scenario names
	scenario string   // a file, or ""
	main     string
	target   spec.Target // overrides the scenario's
	stamps   map[string]stamp
}

// A stamp is zero for a file that is missing.
type stamp struct{ size, modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	if info.IsDir() { // its time changes with files that are no trees
		files, _ := project.List([]string{path}, project.Disk{})
		return stamp{size: int64(len(files))}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// Changed reports whether a file has changed since it was last loaded.
func (l *loader) Changed() bool {
	for path, was := range l.stamps {
		if stampOf(path) != was {
			return true
		}
	}
	return false
}

// watch is called before a file is read, where it can be, so that a save during a load is not missed.
func (l *loader) watch(paths ...string) {
	for _, path := range paths {
		if _, watched := l.stamps[path]; !watched {
			l.stamps[path] = stampOf(path)
		}
	}
}

func (l *loader) loadScenario() (*scenario.Scenario, error) {
	l.watch(l.scenario)
	l.watch(scenario.BaseOf(l.scenario)...)
	sc, err := scenario.Load(l.scenario)
	if err != nil {
		for _, mistake := range source.Split(err) {
			l.watch(cmp.Or(mistake.Pos.File(), l.scenario))
		}
		return nil, err
	}
	l.watch(sc.Bases...)
	return sc.Pick(l.Case)
}

func (l *loader) load() (w *world, err error) {
	known := slices.Collect(maps.Keys(l.stamps))
	l.stamps = map[string]stamp{}
	l.watch(known...)
	sc, trees := new(scenario.Scenario), l.trees
	if l.scenario != "" {
		if sc, err = l.loadScenario(); err != nil {
			return nil, err
		}
	}
	sc.Target = cmp.Or(l.target, sc.Target)
	if len(trees) == 0 {
		if trees, err = sc.TreePaths(); err != nil {
			return nil, err
		}
	}
	l.watch(trees...)
	if s, _ := settings.Find(trees[0]); s.File != "" { // the load says what is wrong with it
		l.watch(append(s.Models, s.File)...)
	}
	p, err := stock.Load(trees, sc.Target)
	if p != nil {
		l.watch(p.Files...)
	}
	if err != nil {
		return nil, err
	}
	w = &world{project: p, base: *sc}
	w.base.Main.Text, w.base.Trees = cmp.Or(l.main, sc.Main.Text), nil
	for _, path := range trees { // a browser saves the scenario in a folder of its own choosing
		full, absErr := filepath.Abs(path)
		w.base.Trees, err = append(w.base.Trees, scenario.Text{Text: full}), errors.Join(err, absErr)
	}
	w.options.Main = l.main
	return w, err
}

// A world is what the files say. Any number of runs may start from it.
type world struct {
	project *project.Project
	base    scenario.Scenario
	options sim.Options
}

func (w *world) simulate(sc *scenario.Scenario) (*sim.Simulation, error) {
	return sim.New(w.project, sc, w.options)
}
