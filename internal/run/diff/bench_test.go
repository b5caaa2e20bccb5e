package diff_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The trees differ in their root, so that all of them is searched.
func BenchmarkSearchOfGuardedBranches(b *testing.B) {
	var branches strings.Builder
	for i := range 20 {
		fmt.Fprintf(&branches, `<Sequence _while="mode == %d || on%d"><Look at="{goal}"/><Move/></Sequence>`, i%4, i%3)
	}
	tree := "<ReactiveSequence>" + branches.String() + "</ReactiveSequence>"
	m := diff.Match{Trees: [2]diff.Tree{{Project: load(b, fileOf(tree), spec.NoTarget)}, {Project: load(b, fileOf("<Sequence>"+tree+"</Sequence>"), spec.NoTarget)}}}
	for b.Loop() {
		if r := m.Compare(context.Background(), new(scenario.Scenario), verify.Options{}); r.Verdict != diff.Same {
			b.Fatal(r.Headline())
		}
	}
}
