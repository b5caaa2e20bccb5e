package mutation

import (
	"context"
	"fmt"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/run/verify"
)

// comparisonBudget is small, since most mutants do differ, and it is only a courtesy to pick out the others.
var comparisonBudget = verify.Options{Workers: 1, MaxStates: 500, MaxMemory: 1 << 20}

// largestCompared is in nodes. In a larger tree, the comparisons take many times as long as the tests do.
const largestCompared = 64

// isHarmless reports whether each main tree that comes to the mutant's node is proved to behave as it did.
// The comparison takes from a scenario only what the tree means, so that it covers the tests that nobody has written.
func (m *Mutant) isHarmless(probes []*probe, at suite.Place) bool {
	type mainTree struct {
		project *project.Project
		id      string
		meaning string
	}
	compared := map[mainTree]bool{}
	for _, p := range probes {
		sc := &scenario.Scenario{Target: p.Scenario.Target, Enums: p.Scenario.Enums, StandIns: p.Scenario.StandIns}
		tree := mainTree{p.Project, p.outline.ID, fmt.Sprint(sc.Enums, sc.StandIns)}
		if !p.reaches[at] || compared[tree] {
			continue
		}
		if compared[tree] = true; len(p.outline.Nodes) > largestCompared {
			return false
		}
		match := diff.Match{Trees: [2]diff.Tree{{Project: p.Project, Main: tree.id}, {Project: m.in(p.Project), Main: tree.id}}}
		if result := match.Compare(context.Background(), sc, comparisonBudget); result.Verdict != diff.Same || result.Faults {
			return false
		}
	}
	return true
}
