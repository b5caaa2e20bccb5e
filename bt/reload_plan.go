package bt

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
	"github.com/ticktree/ticktree/internal/tree/twins"
)

// An edition describes a tree to those that come after it.
type edition struct {
	number  uint64 // which no other has; unlike a pointer, it does not keep the tree alive
	nodes   []saved.EditionNode
	encoded string
}

var editions atomic.Uint64

func (t *Tree) describeEdition() *edition {
	literals := map[int32][]def.Attr{} // by SubTree node, with its model's defaults
	for _, scope := range t.outline.Scopes {
		literals[scope.Caller] = scope.Literals
	}
	nodes := make([]saved.EditionNode, len(t.outline.Nodes))
	for i, d := range t.outline.Nodes {
		typ := t.plain.nodes[i].typ
		n := saved.EditionNode{Node: twins.Node{Parent: d.Parent, Type: d.Type, Name: d.Name, Callee: d.Callee}, Kind: typ.kind()}
		if typ.Differs != "" {
			n.Kind += " for " + t.target.String()
		}
		for _, a := range slices.Concat(d.Attrs, literals[int32(i)]) {
			switch {
			case a.IsBlank():
			case a.AffectsTicks(), a.Name == typ.NameFor(spec.Score), a.Name == typ.NameFor(spec.Margin): // what is RUNNING does not depend on them
				n.Scripts += hashAttr(a)
			case d.Passes(&a) || slices.Contains(def.Reserved, a.Name):
				n.Attrs += hashAttr(a)
			}
		}
		nodes[i] = n
	}
	return &edition{editions.Add(1), nodes, saved.EncodeEdition(nodes)}
}

// hashAttr is stored, so it must never change.
func hashAttr(a def.Attr) uint64 {
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%s=%s", a.Name, spellLiteral(&a))
	return sum.Sum64()
}

// An editPlan is what leads from an earlier edition to a tree. It is made once, for any number of instances.
// Unless a name says otherwise, a node's number is that in the earlier edition.
type editPlan struct {
	tree          *Tree
	before, after []saved.EditionNode
	old           *twins.Side
	heirs         []*node         // nil for a node that is gone
	callers       []int32         // by earlier scope
	scopes        map[int32]int32 // by the later node that calls each
	edits         []Change        // for an instance in which nothing is RUNNING
	editAt        map[int32]int
	lostFinallies []int32
}

func (t *Tree) planFrom(old *Tree) *editPlan {
	before := old.edition()
	return t.cachedPlan(before.number, func() *editPlan {
		return t.newEditPlan(before.nodes, func(was int32, is *node) bool {
			return old.plain.nodes[was].typ.prototype.Type() == is.typ.prototype.Type()
		})
	})
}

func (t *Tree) planFromSaved(encoded string) (plan *editPlan, err error) {
	plan = t.cachedPlan(encoded, func() *editPlan {
		var before []saved.EditionNode
		if before, err = saved.DecodeEdition(encoded); err != nil {
			return nil
		}
		return t.newEditPlan(before, func(int32, *node) bool { return true })
	})
	return plan, err
}

func (t *Tree) cachedPlan(key any, makePlan func() *editPlan) *editPlan {
	if plan, known := t.editPlans.Load(key); known {
		return plan.(*editPlan)
	}
	plan := makePlan()
	if plan != nil {
		t.editPlans.Store(key, plan)
	}
	return plan
}

func (t *Tree) newEditPlan(before []saved.EditionNode, sameCode func(was int32, is *node) bool) *editPlan {
	p := &editPlan{tree: t, before: before, after: t.edition().nodes, heirs: make([]*node, len(before)), scopes: map[int32]int32{}}
	plain := func(nodes []saved.EditionNode) (described []twins.Node) {
		for _, n := range nodes {
			described = append(described, n.Node)
		}
		return described
	}
	p.old, _ = twins.Match(plain(before), plain(p.after))
	p.callers = []int32{twins.None}
	for i, was := range before {
		if twin := p.old.Twin(int32(i)); twin != twins.None && was.Type == p.after[twin].Type && was.Kind == p.after[twin].Kind &&
			sameCode(int32(i), &t.plain.nodes[twin]) {
			p.heirs[i] = &t.plain.nodes[twin]
		}
		if p.heirs[i] == nil && p.wasFinally(int32(i)) {
			p.lostFinallies = append(p.lostFinallies, int32(i))
		}
		if was.Callee != "" {
			p.callers = append(p.callers, int32(i))
		}
	}
	for i, scope := range t.outline.Scopes {
		p.scopes[scope.Caller] = int32(i)
	}
	p.listEdits()
	return p
}

func (p *editPlan) heir(i int32) *node { return p.heirs[i] }

func (p *editPlan) keepsPorts(i int32) bool { return p.before[i].Attrs == p.after[p.heirs[i].id].Attrs }

func (p *editPlan) keepsParent(i int32) bool {
	was, is := p.before[i].Parent, p.after[p.heirs[i].id].Parent
	return was == twins.None && is == twins.None || was != twins.None && p.heirs[was] != nil && p.heirs[was].id == is
}

func (p *editPlan) listEdits() {
	p.editAt = map[int32]int{}
	isHeir := make([]bool, len(p.after))
	for i, heir := range p.heirs {
		id, kind := int32(i), ChangeRemoved
		if heir != nil {
			switch isHeir[heir.id] = true; {
			case !p.keepsPorts(id) || p.before[i].Scripts != p.after[heir.id].Scripts:
				kind = ChangeEdited
			case !p.keepsParent(id):
				kind = ChangeMoved
			default:
				continue
			}
		}
		p.editAt[id], p.edits = len(p.edits), append(p.edits, p.change(id, kind))
	}
	for i, n := range p.tree.Nodes() {
		if !isHeir[i] {
			p.edits = append(p.edits, Change{Kind: ChangeAdded, Path: n.Path(), Node: n})
		}
	}
}

func (p *editPlan) change(i int32, kind ChangeKind) Change {
	c := Change{Kind: kind, Path: p.path(i)}
	if p.heirs[i] != nil {
		c.Node = NodeInfo{p.heirs[i].ref}
	}
	return c
}

// path spells what [NodeInfo.Path] gave in the earlier tree.
func (p *editPlan) path(i int32) string {
	var parts []string
	for at := i; at != twins.None; at = p.before[at].Parent {
		n := p.before[at]
		name := cmp.Or(n.Name, n.Callee, n.Type)
		if n.Name == "" || at == i && (name == n.Type || name == n.Callee) {
			name += "::" + strconv.Itoa(int(at)+1)
		}
		if at == i || n.Callee != "" {
			parts = append(parts, name)
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, "/")
}

func (p *editPlan) changes(halted []int32) []Change {
	changes := slices.Clone(p.edits)
	for _, id := range halted {
		at, isEdit := p.editAt[id]
		if !isEdit {
			at, changes = len(changes), append(changes, p.change(id, ChangeInterrupted))
		}
		changes[at].Halted = true
	}
	return changes
}
