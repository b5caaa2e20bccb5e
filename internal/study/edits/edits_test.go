package edits_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/study/edits"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func expand(t *testing.T, text string) *outline.Outline {
	t.Helper()
	var trees strings.Builder
	for line := range strings.Lines("Main: " + text) {
		id, root, _ := strings.Cut(line, ": ")
		fmt.Fprintf(&trees, `<BehaviorTree ID=%q>%s</BehaviorTree>`, id, root)
	}
	path := filepath.Join(t.TempDir(), "tree.xml")
	if err := os.WriteFile(path, []byte(`<root BTCPP_format="4">`+trees.String()+"</root>"), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := stock.Load([]string{path}, spec.NoTarget)
	if err != nil {
		t.Fatal(err)
	}
	o, err := outline.Expand(p.Trees.Tree("Main"), p.Trees)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestCases(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases.Files {
		t.Run(c.Name, func(t *testing.T) {
			parts := strings.Split(string(c.Data), "\n\n")
			var got strings.Builder
			for _, e := range edits.Between(expand(t, parts[0]), expand(t, parts[1])) {
				fmt.Fprintf(&got, "%s: %s\n", e.Kind, e)
			}
			if diff := cmp.Diff(parts[2], got.String()); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestThereAreEditsExactlyIfTheTreesDiffer(t *testing.T) {
	spell := func(o *outline.Outline) (nodes []string) {
		for _, n := range o.Nodes {
			words := []string{fmt.Sprint(n.Parent), "type " + n.Type, "name " + n.DisplayName(), "calls " + n.Callee}
			for _, a := range slices.DeleteFunc(slices.Clone(n.Attrs), func(a def.Attr) bool { return a.IsBlank() }) {
				words = append(words, a.Name+"="+a.Spelled())
			}
			slices.Sort(words)
			nodes = append(nodes, strings.Join(words, "|"))
		}
		return nodes
	}
	treegen.Check(t, 500, func(t *rapid.T) {
		draw := func() *outline.Outline {
			tree, err := treegen.Draw(t, treegen.Options{MaxNodes: 8, Builtins: []string{"Sequence", "Inverter", "AlwaysSuccess"}, Subtrees: true}).Compile()
			if err != nil {
				t.Fatal(err)
			}
			return inside.Outline(tree)
		}
		before, after := draw(), draw()
		if found := edits.Between(before, before); len(found) > 0 {
			t.Fatalf("a tree differs from itself: %v", found)
		}
		if found := edits.Between(before, after); slices.Equal(spell(before), spell(after)) != (len(found) == 0) {
			t.Fatalf("got %v between\n%v and\n%v", found, spell(before), spell(after))
		}
	})
}
