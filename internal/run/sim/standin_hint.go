package sim

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// standInHints proposes stand-ins. One serves all the nodes of a type, so it is tried on them all.
type standInHints struct {
	types *catalog.Catalog
	main  *def.Tree
	trees def.Library

	nodes map[string][]*def.Node // by type; those of the main tree and what it calls
	given map[string]string
}

func (h *standInHints) of(id string) string {
	if h.nodes == nil {
		h.survey()
	}
	if h.given[id] == "" {
		key := id
		if !plainWord.MatchString(id) || strings.EqualFold(id, "null") {
			key = strconv.Quote(id)
		}
		h.given[id] = "No known control can stand in for it, since it is also used without children"
		if best := h.best(id); best != nil {
			h.given[id] = fmt.Sprintf("To run it as a known type, add a line like this to the scenario:\n  stand_in: {%s: %s}", key, best.ID)
		}
	}
	return h.given[id]
}

func (h *standInHints) survey() {
	h.nodes, h.given = map[string][]*def.Node{}, map[string]string{}
	seen := map[*def.Tree]bool{h.main: true, nil: true}
	for todo := []*def.Tree{h.main}; len(todo) > 0; todo = todo[1:] {
		todo[0].Root.Walk(func(n *def.Node) {
			if !n.IsSubTree() {
				h.nodes[n.Type] = append(h.nodes[n.Type], n)
			} else if callee := h.trees.Tree(n.Callee); !seen[callee] {
				seen[callee], todo = true, append(todo, callee)
			}
		})
	}
}

// best returns the control that is nearest in name, unless a plain sequence gives fewer mistakes. It is nil if none has room for the children.
func (h *standInHints) best(id string) (best *def.Type) {
	fits := func(t *def.Type) bool {
		return stock.CanStandIn(t) && t.Category == spec.Control &&
			!slices.ContainsFunc(h.nodes[id], func(n *def.Node) bool { return !t.Children.Has(len(n.Children)) })
	}
	fewest := 0
	for _, candidate := range []string{id, source.Nearest(id, h.types.IDs(fits)), "Sequence", "ReactiveSequence"} {
		if t := h.types.Runnable(candidate); fits(t) && (best == nil || fewest > 0) {
			if mistakes := h.mistakesAs(id, t); best == nil || mistakes < fewest {
				best, fewest = t, mistakes
			}
		}
	}
	return best
}

// mistakesAs compiles each node of a type with a stand-in, and with placeholders for its children.
func (h *standInHints) mistakesAs(id string, standIn *def.Type) (count int) {
	types, placeholder := h.types.WithStandIns(map[string]*def.Type{id: standIn}), &def.Node{Type: "AlwaysSuccess"}
	for _, n := range h.nodes[id] {
		alone := *n
		alone.Children = slices.Repeat([]*def.Node{placeholder}, len(n.Children))
		trees := types.Bind(def.Trees{"": {Root: &alone}})
		count += len(source.Split(inside.Check(trees.Tree(""), trees, nil, types.Target())))
	}
	return count
}

// ProposeStandIns returns a stand-in for each unknown type that needs one, has none in the project, and can have one.
func ProposeStandIns(p *project.Project, main *def.Tree) (standIns []scenario.StandIn) {
	types := withStandIns(p.Catalog, p, nil, nil, new(source.List)) // New reports the mistakes
	h := standInHints{types: types, main: main, trees: p.Trees}
	h.survey()
	needsOne := func(n *def.Node) bool {
		return len(n.Children) > 1 && !types.TypeOf(n.Type, n.PortNames(), len(n.Children)).HasCode()
	}
	for _, id := range slices.Sorted(maps.Keys(h.nodes)) {
		if slices.ContainsFunc(h.nodes[id], needsOne) {
			if best := h.best(id); best != nil {
				standIns = append(standIns, scenario.StandIn{Type: scenario.Text{Text: id}, As: scenario.Text{Text: best.ID}})
			}
		}
	}
	return standIns
}
