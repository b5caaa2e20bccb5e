// Package mutation finds out whether tests would notice a mistake: it runs them against each of the mutants of their trees.
// The mutants exist only in memory.
package mutation

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/study/mutants"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A Verdict is what became of a mutant.
type Verdict int

// The verdicts.
const (
	Noticed   Verdict = iota // a test failed or faulted, or a property did not hold
	Missed                   // every test passed
	Unreached                // no test comes to its node, so none was run
	Undecided                // none noticed, and one did not fit it or ran out of budget
	Harmless                 // it is proved to behave as the tree does
	Invalid                  // no test could load it
)

// A Mutant is a tree with one edit.
type Mutant struct {
	mutants.Edit
	Verdict Verdict
	Why     string // it is undecided

	tree *def.Tree // without the edit
	top  *def.Node // the highest node around the edit that no test reaches, if there is one
}

// Run judges every mutant of the trees that some tests have loaded. The tests must have passed.
// progress is called from any goroutine, but from one at a time.
func Run(passed []*suite.Result, progress func(done, all int)) (*Report, error) {
	var (
		files  suite.Files
		probes []*probe
		loaded []suite.Subject
	)
	for _, result := range passed {
		own, err := probesOf(result.Subject, &files)
		if err != nil {
			return nil, err
		}
		probes, loaded = append(probes, own...), append(loaded, result.Subject)
	}
	slices.SortStableFunc(probes, func(a, b *probe) int { return cmp.Compare(a.cost, b.cost) })
	all := list(loaded, probes, &files)

	var (
		group sync.WaitGroup
		taken atomic.Int64
		mu    sync.Mutex
		done  int
	)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(all)); i = taken.Add(1) - 1 {
				all[i].judge(probes, files.Place(all[i].Node.Pos))
				mu.Lock()
				done++
				progress(done, len(all))
				mu.Unlock()
			}
		})
	}
	group.Wait()
	return &Report{all}, nil
}

// list has the mutants of each tree once, however many tests load it.
func list(loaded []suite.Subject, probes []*probe, files *suite.Files) (all []Mutant) {
	running := map[suite.Place]*def.Type{} // which may be stand-ins
	reached := map[suite.Place]bool{}
	for _, p := range probes {
		maps.Copy(reached, p.reaches)
		for _, n := range p.outline.Nodes {
			running[files.Place(n.Pos)] = n.Impl
		}
	}
	listed := map[suite.Place]bool{}
	for _, s := range loaded {
		for _, id := range s.Project.Order {
			tree := s.Project.Trees[id]
			if tree.Root == nil || listed[files.Place(tree.Root.Pos)] {
				continue
			}
			listed[files.Place(tree.Root.Pos)] = true
			typeOf := func(n *def.Node) *def.Type {
				return cmp.Or(running[files.Place(n.Pos)], s.Project.Catalog.TypeOf(n.Type, n.PortNames(), len(n.Children)), new(def.Type))
			}
			tops := map[*def.Node]*def.Node{}
			tree.Root.Walk(func(top *def.Node) {
				if tops[top] == nil && !reached[files.Place(top.Pos)] {
					top.Walk(func(n *def.Node) { tops[n] = top })
				}
			})
			for _, edit := range mutants.Of(tree, s.Project.Catalog, typeOf) {
				all = append(all, Mutant{Edit: edit, tree: tree, top: tops[edit.Node]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Mutant) int { return a.Pos.Compare(b.Pos) })
	return all
}

func (m *Mutant) in(p *project.Project) *project.Project { return p.WithTree(m.In(p.Trees[m.tree.ID])) }

func (m *Mutant) judge(probes []*probe, at suite.Place) {
	var counts [Invalid + 1]int
	for _, p := range probes {
		if !p.reaches[at] {
			continue
		}
		verdict, why := p.try(m.in(p.Project))
		if counts[verdict]++; verdict == Noticed {
			m.Verdict, m.Why = Noticed, ""
			return
		}
		m.Why = cmp.Or(m.Why, why)
	}
	switch {
	case counts[Undecided] > 0 || counts[Invalid] > 0 && counts[Missed] > 0:
		m.Verdict = Undecided
	case counts[Invalid] > 0:
		m.Verdict = Invalid
	case counts[Missed] > 0 && m.isHarmless(probes, at):
		m.Verdict = Harmless
	case counts[Missed] > 0:
		m.Verdict = Missed
	default:
		m.Verdict = Unreached
	}
}
