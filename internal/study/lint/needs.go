package lint

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/stock"
)

// Needs returns the entries of main trees that are read and never written, which the program must set.
// It leaves out those that look like typos.
func Needs(files []string, setup *stock.Setup) []string {
	c := newChecker(setup, findings{})
	c.needs = map[string]bool{}
	c.checkFiles(files, findings{})
	return slices.Sorted(maps.Keys(c.needs))
}

func (p *pass) noteNeeds(n *node) {
	for _, a := range n.accesses {
		if entry := a.entry; a.Reads && entry.Scope == 0 && !p.entries.written[entry] && !p.entries.explained[entry] && p.entries.suggest(entry) == "" {
			p.needs[entry.Key] = true
		}
	}
}
