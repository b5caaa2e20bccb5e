package project

import (
	"strings"
	"sync"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A survey holds what takes a look at all trees to learn, so that the many runs of one Project learn it once.
type survey struct {
	mu                  sync.Mutex
	usedTypes           map[string]bool
	names, paths        *outline.Index
	claimed, candidates []string // for the main tree
}

// UsedTypes returns the types of the nodes of all trees, but for SubTree. The map must not be changed.
func (p *Project) UsedTypes() map[string]bool {
	s := &p.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.usedTypes == nil {
		s.usedTypes = map[string]bool{}
		for _, tree := range p.Trees {
			tree.Root.Walk(func(n *def.Node) { s.usedTypes[n.Type] = true })
		}
		delete(s.usedTypes, def.SubTreeType)
	}
	return s.usedTypes
}

// HasNode reports whether a key, as for [outline.Index.Find], matches a node of some tree.
func (p *Project) HasNode(key string) bool {
	s := &p.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.names == nil {
		s.names = outline.NewNameIndex(p.Trees)
	}
	if found := s.names.Has(key); found || !strings.ContainsAny(key, "/:*") { // any other path is a name
		return found
	}
	if s.paths == nil {
		s.paths = outline.NewIndex(p.outlines()...)
	}
	return s.paths.Has(key)
}

// outlines expands trees until it has a budget of nodes. Paths depend on the main tree, and trying each as that
// could take quadratic time.
func (p *Project) outlines() (all []*outline.Outline) {
	budget := outline.MaxNodes
	for _, id := range p.Order {
		if o, _ := outline.Expand(p.Trees[id], withoutHints{p.Trees}); o != nil {
			if all, budget = append(all, o), budget-len(o.Nodes); budget < 0 {
				break
			}
		}
	}
	return all
}

// withoutHints is for those who do not report mistakes.
type withoutHints struct{ def.Trees }

func (withoutHints) Nearest(string) string { return "" }
