package treexml

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Write returns the XML of a tree. The built-in types of the catalog are always listed. The given ones,
// which may be nil, come before them, and a type that is in neither gets a model from the way its nodes use it.
func Write(h record.Header, known *catalog.Catalog, given []*def.Type) []byte {
	w := writer{header: h, namesakes: namesakes(h, known)}
	w.models = allModels(h, known, given, w.namesakes)
	w.begin("root", "BTCPP_format", "4")
	for _, members := range instances(h) {
		w.instance(members)
	}
	w.begin("TreeNodesModel")
	for _, id := range slices.Sorted(maps.Keys(w.models)) {
		w.model(w.models[id])
	}
	w.endTo(0)
	return w.out.Bytes()
}

type writer struct {
	header    record.Header
	models    map[string]*def.Type
	namesakes map[string]bool

	out     bytes.Buffer
	open    []string // the tags that have not ended
	isEmpty bool     // the last start tag still lacks its > or />
}

func (w *writer) instance(members []int) {
	top, id := w.header.Nodes[members[0]-1], cmp.Or(w.header.Tree, "MainTree")
	if top.Parent != 0 {
		caller := w.header.Nodes[top.Parent-1]
		id = cmp.Or(caller.Subtree, caller.Name)
	}
	w.begin("BehaviorTree", "ID", id, "_fullpath", instancePath(w.header, top))
	depths := map[int]int{top.Parent: len(w.open)}
	for _, uid := range members {
		n := w.header.Nodes[uid-1]
		w.endTo(depths[n.Parent])
		w.node(n)
		depths[uid] = len(w.open)
	}
	w.endTo(1)
}

func (w *writer) node(n record.Node) {
	tag, attrs := n.Type, []string{"name", n.Name, "_uid", strconv.Itoa(n.UID)}
	ports := map[string]string{}
	if isCall(n) {
		attrs = []string{"ID", cmp.Or(n.Subtree, n.Name), "_fullpath", n.Path.String(), "_uid", strconv.Itoa(n.UID)}
	} else {
		model := w.models[n.Type]
		if !xmldoc.IsName(tag) || isCategory(tag) { // a type from Go may be called anything
			tag, attrs = string(categoryOf(w.header, n)), append([]string{"ID", n.Type}, attrs...)
		}
		for _, port := range model.Ports {
			if port.HasDefault {
				ports[port.Name] = port.Default
			}
		}
	}
	maps.Copy(ports, n.Attrs)
	for i := 0; i < len(attrs); i += 2 {
		delete(ports, attrs[i])
	}
	for _, name := range slices.Concat(portNames(ports), def.Guards, def.PostScripts) {
		if text, given := ports[name]; given {
			attrs = append(attrs, name, text)
		}
	}
	w.begin(tag, attrs...)
}

func portNames(attrs map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(attrs)), func(name string) bool {
		return strings.HasPrefix(name, "_") || !xmldoc.IsName(name)
	})
}

func (w *writer) model(t *def.Type) {
	depth := len(w.open)
	attrs := []string{"ID", t.ID}
	if w.namesakes[t.ID] {
		attrs = append(attrs, models.OriginAttr, models.ProgramsOwn)
	}
	w.begin(string(cmp.Or(t.Category, spec.Action)), attrs...)
	for _, port := range t.Ports {
		attrs := []string{"name", port.Name, "type", cmp.Or(port.Type, "BT::AnyTypeAllowed")}
		if port.HasDefault {
			attrs = append(attrs, "default", port.Default)
		}
		w.begin(string(cmp.Or(port.Direction, spec.InOut)), attrs...)
		if port.Doc != "" {
			w.endWith(port.Doc)
		}
		w.endTo(depth + 1)
	}
	w.endTo(depth)
}

// namesakes finds the IDs of the catalog's types that some node has without being of that type.
// The model must say so, or a reader would explain the node by the wrong rules.
func namesakes(h record.Header, known *catalog.Catalog) map[string]bool {
	ids := map[string]bool{}
	for _, n := range h.Nodes {
		if known.Stock(n.Type) != nil && n.Rules().ID != n.Type && h.Specs != nil {
			ids[n.Type] = true
		}
	}
	return ids
}

func allModels(h record.Header, known *catalog.Catalog, given []*def.Type, namesakes map[string]bool) map[string]*def.Type {
	models := map[string]*def.Type{}
	for t := range known.Types() {
		if t.IsBuiltin() && !namesakes[t.ID] {
			models[t.ID] = t
		}
	}
	for _, t := range given {
		if t.IsDescribed() && t.Category != spec.SubTree {
			models[t.ID] = t
		}
	}
	guessed := map[string]bool{}
	for _, n := range h.Nodes {
		if models[n.Type] == nil {
			models[n.Type], guessed[n.Type] = &def.Type{Spec: spec.Spec{ID: n.Type, Category: categoryOf(h, n)}}, true
		}
		if !guessed[n.Type] {
			continue
		}
		t := models[n.Type]
		if category := categoryOf(h, n); category == spec.Control {
			t.Category = category
		}
		for _, name := range portNames(n.Attrs) {
			if t.Port(name) == nil {
				t.Ports = append(t.Ports, spec.Port{Name: name, Direction: spec.InOut})
			}
		}
	}
	return models
}

func isCategory(word string) bool {
	return slices.Contains([]spec.Category{spec.Action, spec.Condition, spec.Control, spec.Decorator, spec.SubTree}, spec.Category(word))
}

// categoryOf goes by the number of children if the header does not say.
func categoryOf(h record.Header, n record.Node) spec.Category {
	if category := spec.Category(n.Category); isCategory(n.Category) && category != spec.SubTree {
		return category
	}
	category := spec.Action
	for _, below := range h.Nodes[n.UID:] {
		switch {
		case below.Parent < n.UID:
			return category
		case below.Parent == n.UID && category == spec.Decorator:
			return spec.Control
		}
		category = spec.Decorator
	}
	return category
}

// begin takes the attributes as names and values in turn.
func (w *writer) begin(tag string, attrs ...string) {
	if w.isEmpty {
		w.out.WriteString(">\n")
	}
	w.indent()
	w.out.WriteString("<" + tag)
	for pair := range slices.Chunk(attrs, 2) {
		w.out.WriteString(" " + pair[0] + `="` + escape(pair[1]) + `"`)
	}
	w.open, w.isEmpty = append(w.open, tag), true
}

func (w *writer) endTo(depth int) {
	for len(w.open) > depth {
		if w.isEmpty {
			w.pop()
			w.out.WriteString("/>\n")
			continue
		}
		tag := w.pop()
		w.indent()
		w.out.WriteString("</" + tag + ">\n")
	}
}

func (w *writer) endWith(text string) { w.out.WriteString(">" + escape(text) + "</" + w.pop() + ">\n") }

func (w *writer) pop() (tag string) {
	tag, w.open, w.isEmpty = w.open[len(w.open)-1], w.open[:len(w.open)-1], false
	return tag
}

func (w *writer) indent() { w.out.WriteString(strings.Repeat("    ", len(w.open))) }

var entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&apos;", `"`, "&quot;",
	"\t", "&#9;", "\n", "&#10;", "\r", "&#13;")

// escape also replaces the characters that XML cannot hold.
func escape(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0xFFFE || r == 0xFFFF {
			return '\uFFFD'
		}
		return r
	}, entities.Replace(text))
}
