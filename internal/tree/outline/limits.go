package outline

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// Limits on a tree with its subtrees expanded.
const (
	MaxNodes = 1_000_000
	MaxDepth = 1000

	maxAttrBytes   = 256 << 20
	maxScriptBytes = 32 << 20
	maxNameLength  = 1000    // in characters
	maxPathBytes   = 2 << 30 // of all nodes together, which a trace spells out
)

// A LimitError says which limit a tree is past.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// A MissingTreeError is the ID of a tree that is called and not defined.
type MissingTreeError string

func (e MissingTreeError) Error() string {
	return fmt.Sprintf("there is no tree with the ID %q", string(e))
}

type size struct {
	nodes, depth           int
	attrBytes, scriptBytes int64
	pathBytes              int64 // without UIDs, and without the subtrees above
}

// isSmall reports whether compiling costs too little to delay a refusal.
func (s size) isSmall() bool { return s.nodes <= 10_000 && s.attrBytes <= 2<<20 }

// A measurer sizes each definition once, so that it never does the work that the limits forbid.
type measurer struct {
	trees   def.Library
	sizes   map[*def.Node]size
	calling []string           // the IDs of the trees being measured, outermost first
	broken  map[*def.Node]bool // the calls that cannot be followed
	errors  source.List
	refused bool
	total   size // with nothing below a broken call
}

func measure(main *def.Tree, trees def.Library) *measurer {
	m := &measurer{trees: trees, sizes: map[*def.Node]size{}, broken: map[*def.Node]bool{}}
	if main.Err != nil {
		m.errors.Add(main.Err)
		m.refused = true
		return m
	}
	m.checkName(main.Pos, "tree ID", main.ID)
	m.total = m.tree(main, 1)
	return m
}

func (m *measurer) tree(t *def.Tree, depth int) size {
	m.calling = append(m.calling, t.ID)
	defer func() { m.calling = m.calling[:len(m.calling)-1] }()
	return m.node(t.Root, depth)
}

func (m *measurer) node(n *def.Node, depth int) size {
	total, known := m.sizes[n]
	if m.refused {
		return total
	}
	if !known && depth <= MaxDepth {
		total = m.sum(n, depth)
		if total.nodes > 1 {
			m.sizes[n] = total
		}
	}
	switch {
	case m.refused:
	case depth+max(total.depth, 1)-1 > MaxDepth:
		m.refuse(n.Pos, "the tree is deeper than the limit of 1,000 levels")
	case total.nodes > MaxNodes:
		m.refuse(n.Pos, "with its subtrees expanded, the tree has more than the limit of 1,000,000 nodes")
	case total.attrBytes > maxAttrBytes || total.scriptBytes > maxScriptBytes:
		m.refuse(n.Pos, "with its subtrees expanded, the tree has more than the limit of 256 MiB of attributes or 32 MiB of scripts")
	case total.pathBytes > maxPathBytes:
		m.refuse(n.Pos, "with its subtrees expanded, the tree has more than the limit of 2 GiB of paths; give its subtrees shorter names, or nest them less deeply")
	}
	return total
}

func (m *measurer) refuse(pos source.Pos, why string) {
	m.errors.Addf(pos, "%w", LimitError(why))
	m.refused = true
}

func (m *measurer) checkName(pos source.Pos, what, name string) {
	if len(name) > maxNameLength && utf8.RuneCountInString(name) > maxNameLength {
		m.refuse(pos, fmt.Sprintf("the %s that begins %.20q is longer than the limit of 1,000 characters", what, name))
	}
}

func (m *measurer) sum(n *def.Node, depth int) size {
	// A port costs a record, however short its text.
	const attrOverhead = 32
	m.checkName(n.Pos, "name", n.Name)
	m.checkName(n.Pos, "node type", n.Type)
	m.checkName(n.Pos, "tree ID", n.Callee)
	total := size{nodes: 1, depth: 1, pathBytes: int64(len(n.DisplayName()))}
	for i := range n.Attrs {
		a := &n.Attrs[i]
		total.attrBytes += int64(attrOverhead + len(a.Name) + len(a.Text))
		if a.IsScript() || isScriptPort(n, a.Name) {
			total.scriptBytes += int64(len(a.Text))
		}
	}
	add := func(part size) {
		total.nodes = min(total.nodes+part.nodes, MaxNodes+1)
		total.depth = max(total.depth, part.depth+1)
		total.attrBytes += part.attrBytes
		total.scriptBytes += part.scriptBytes
		total.pathBytes += part.pathBytes
	}
	if n.IsSubTree() {
		callee := m.call(n, depth)
		callee.pathBytes += int64(callee.nodes) * int64(len(n.DisplayName())+len("/"))
		add(callee)
	}
	for _, child := range n.Children {
		add(m.node(child, depth+1))
	}
	return total
}

func (m *measurer) call(n *def.Node, depth int) size {
	callee := m.trees.Tree(n.Callee)
	switch again := slices.Index(m.calling, n.Callee); {
	case m.refused, m.errors.Full(), callee == nil && m.broken[n]:
	case n.Callee == "":
		m.errors.Addf(n.Pos, "SubTree needs the ID of a tree")
	case len(n.Children) > 0:
		m.errors.Addf(n.Pos, "SubTree %q takes no children: its child is the tree of that ID", n.Callee)
	case callee == nil:
		meant := slices.Values([]string{m.trees.Nearest(n.Callee)})
		m.errors.Add(source.Errorf(n.Pos, "%w", MissingTreeError(n.Callee)).Suggest(n.Callee, meant, "; include its file, or load that file or its folder too"))
	case again >= 0:
		m.errors.Addf(n.Pos, "subtree cycle: %s → %s", strings.Join(m.calling[again:], " → "), n.Callee)
	case callee.Err != nil:
		m.errors.Add(callee.Err)
	default:
		return m.tree(callee, depth+1)
	}
	m.broken[n] = true
	return size{}
}

func isScriptPort(n *def.Node, name string) bool {
	if n.Impl == nil {
		return false
	}
	port := n.Impl.Port(name)
	return port != nil && port.IsScript()
}
