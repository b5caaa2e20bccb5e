// Package nav2leaves knows the actions and conditions of each release of Nav2, and their ports,
// so that a tree with a target needs no model of them. The facts are in leaves.txt.
package nav2leaves

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

//go:embed leaves.txt
var table string

var built [spec.Rolling + 1]struct {
	once   sync.Once
	models map[string]*def.Type
}

// Models returns a target's leaves by ID, or nil if it has no Nav2. All callers share the result, and must not change it.
func Models(target spec.Target) map[string]*def.Type {
	if !target.In(spec.WithNav2) {
		return nil
	}
	b := &built[target]
	b.once.Do(func() {
		var err error
		if b.models, err = parse(table, target); err != nil {
			panic(err) // the table is part of the program
		}
	})
	return b.models
}

// Where returns the targets that have a leaf. If a port is given, they must have that too.
func Where(id, port string) (where spec.Targets) {
	for target := spec.Humble; target <= spec.Rolling; target++ {
		if leaf := Models(target)[id]; leaf != nil && (port == "" || leaf.Port(port) != nil) {
			where |= target.Only()
		}
	}
	return where
}

// Lack says that a node of an unknown type is a leaf of other releases than the target, or returns "".
func Lack(n *def.Node, target spec.Target) string {
	if n.Impl.IsDescribed() || len(n.Children) > 0 || !target.In(spec.WithNav2) {
		return ""
	}
	if where := Where(n.Type, ""); where != 0 {
		return fmt.Sprintf("%v has no %s, which is in %v; use other nodes, or if this is a type of your own, declare it in a <TreeNodesModel>", target, n.Type, where)
	}
	return ""
}
