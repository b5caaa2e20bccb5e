package draw

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/text/term"
)

func TestCalleesStandRightOfCallersAndNothingOverlaps(t *testing.T) {
	treegen.Check(t, 200, func(t *rapid.T) {
		trees := make([]wiring.Tree, rapid.IntRange(1, 8).Draw(t, "trees"))
		for i := range trees {
			trees[i].ID = fmt.Sprint(i)
			for callee := range i {
				if rapid.Bool().Draw(t, "calls") {
					trees[i].Calls = append(trees[i].Calls, wiring.Call{Tree: trees[callee].ID, Times: 2})
				}
			}
		}
		l := NewCallGraph(trees).arrange()
		for _, a := range l.arrows {
			for i, to := range a.through[1:] {
				if from := a.through[i]; to.column != from.column+1 || to.X <= from.X+from.W {
					t.Fatalf("an arrow leads from %v to %v", from.Rect, to.Rect)
				}
			}
		}
		for i, a := range l.slots {
			for _, b := range l.slots[:i] {
				if a.X == b.X && a.Y < b.Y+b.H && b.Y < a.Y+a.H || a.Y+a.H > l.height {
					t.Fatalf("%v meets %v, or the edge at %d", a.Rect, b.Rect, l.height)
				}
			}
		}
	})
}

func TestHostileNamesStayTextInOverviews(t *testing.T) {
	var trees []wiring.Tree
	var entries []wiring.Entry
	for _, text := range hostile {
		trees = append(trees, wiring.Tree{ID: text, File: text, Calls: []wiring.Call{{Tree: hostile[0], Times: 2}}})
		entries = append(entries, wiring.Entry{Key: text, Subtree: text, Uses: []wiring.Use{{Access: wiring.Reads, Node: text, Port: text, File: text}}})
	}
	g := NewCallGraph(trees)
	for name, write := range map[string]func(io.Writer) error{
		"svg": g.SVG, "dot": g.DOT, "mermaid": g.Mermaid,
		"text":    func(w io.Writer) error { return g.Text(w, false) },
		"entries": func(w io.Writer) error { return Entries(w, entries, false) },
	} {
		var out strings.Builder
		if err := write(&out); err != nil || out.String() != term.SafeLines(out.String()) {
			t.Errorf("%s: got %q, %v", name, &out, err)
		}
		if name == "svg" {
			wantHostileNames(t, out.String())
		}
	}
}
