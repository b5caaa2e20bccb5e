package durable

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// A knownTree is what all runs of a tree share.
type knownTree struct {
	*runstore.Tree
	history collect.Plan
}

type treeCache struct {
	mu  sync.Mutex
	all map[*bt.Tree]*knownTree
}

func (c *treeCache) get(tree *bt.Tree) *knownTree {
	const most = 256 // a program may compile a tree for each run
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.all[tree]; known != nil {
		return known
	}
	if c.all == nil || len(c.all) == most {
		c.all = map[*bt.Tree]*knownTree{}
	}
	var header strings.Builder
	history, host := collect.NewPlan(tree), steps.New(tree.New(), steps.Options{}).Host()
	_ = history.Header().Write(&header)                         // a Builder takes all,
	types, _ := json.Marshal(saved.TypeNames(host.PortTypes())) // and texts have a spelling
	c.all[tree] = &knownTree{runstore.NewTree(host.Edition(), string(types), header.String()), history}
	return c.all[tree]
}
