// Package models reads and writes <TreeNodesModel>, the part of a file that describes node types.
//
// A Go program writes an exact model: one from which the compiler can find all that it would find with the
// program's types. What BehaviorTree.CPP's format has no place for goes into attributes that begin with _,
// as editors' notes do. An editor that drops them leaves an ordinary model.
package models

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The attributes of an exact model.
const (
	exactAttr = "_exact" // on <TreeNodesModel>
	enumsAttr = "_enums" // likewise

	OriginAttr     = "_origin" // on a type
	childrenAttr   = "_children"
	otherPortsAttr = "_other_ports"

	goAttr       = "_go" // on a port, if its C++ type does not tell
	requiredAttr = "_required"
)

// ProgramsOwn is the value of OriginAttr for [spec.Program].
const ProgramsOwn = "program"

var directions = map[string]spec.Direction{
	string(spec.Input):   spec.Input,
	string(spec.Output):  spec.Output,
	string(spec.InOut):   spec.InOut,
	"bidirectional_port": spec.InOut, // Nav2's spelling
}

// A File is what the models of one file say.
type File struct {
	Types []*def.Type // of nodes and of trees, with any repeats
	Enums value.Enums
}

// Read takes what it can from a file's <root>: real models hold much that describes no node.
// Only the attributes of an exact model can be wrong, and then their type is no longer exact.
func Read(root *xmldoc.Element, warnings *source.List) File {
	file := File{Enums: value.Enums{}}
	for section := range root.Named(upgrade.ModelsTag) {
		exact := upgrade.IsTrue(section, exactAttr)
		if a := section.Attr(enumsAttr); a != nil && !readEnums(a.Value, file.Enums) {
			warnings.Addf(a.Pos, `%s is not a list such as "A=1 B=2", so some of it is ignored`, a.Name)
		}
		for _, e := range section.Children {
			if e.Get(upgrade.IDAttr) != "" && (upgrade.IsCategory(e.Name) || upgrade.IsSubTree(e)) {
				r := reader{exact: exact && upgrade.IsCategory(e.Name), warnings: warnings}
				file.Types = append(file.Types, r.model(e))
			}
		}
	}
	return file
}

// HasExact reports whether a file's <root> holds a model that a Go program wrote.
func HasExact(root *xmldoc.Element) bool {
	for section := range root.Named(upgrade.ModelsTag) {
		if upgrade.IsTrue(section, exactAttr) {
			return true
		}
	}
	return false
}

func readEnums(text string, into value.Enums) (ok bool) {
	for pair := range strings.FieldsSeq(text) {
		escaped, number, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(escaped)
		n, numberErr := strconv.ParseInt(number, 10, 64)
		if nameErr != nil || numberErr != nil {
			return false
		}
		into[name] = n
	}
	return true
}

// A reader reads one entry.
type reader struct {
	exact    bool
	warnings *source.List
}

func (r *reader) refuse(a *xmldoc.Attr) {
	r.warnings.Addf(a.Pos, "%s=%.40q cannot be read, so this type is not held to its model; write the model again", a.Name, a.Value)
	r.exact = false
}

func (r *reader) model(e *xmldoc.Element) *def.Type {
	t := &def.Type{Spec: spec.Spec{ID: e.Get(upgrade.IDAttr), Category: spec.Category(e.Name)}, Pos: e.Pos}
	origin := e.Get(OriginAttr)
	if t.StatesOrigin = r.exact || origin != ""; origin == string(spec.Nav2) {
		t.Origin = spec.Nav2
	}
	if r.exact {
		t.Children = r.children(e.Attr(childrenAttr), t.Category)
		t.OtherPorts, _ = value.ParseBool(e.Get(otherPortsAttr))
		for _, a := range e.Attrs {
			if preset := (def.Attr{Name: a.Name, Text: a.Value, Pos: a.Pos}); preset.AffectsTicks() {
				t.Presets = append(t.Presets, preset)
			}
		}
	}
	seen := map[string]bool{}
	for _, port := range e.Children {
		if name := port.Get(upgrade.NameAttr); directions[port.Name] != "" && upgrade.IsPortName(name) && !seen[name] {
			seen[name], t.Ports = true, append(t.Ports, r.port(port))
		}
	}
	t.Exact = r.exact
	return t
}

// children reads "2..3", or "2.." if there is no limit.
func (r *reader) children(a *xmldoc.Attr, category spec.Category) spec.Range {
	if a == nil {
		return category.Children()
	}
	from, to, isRange := strings.Cut(a.Value, "..")
	least, leastErr := strconv.Atoi(from)
	most, mostErr := strconv.Atoi(cmp.Or(to, strconv.Itoa(spec.Unlimited)))
	if !isRange || leastErr != nil || mostErr != nil {
		r.refuse(a)
	}
	return spec.Range{Least: least, Most: most}
}

func (r *reader) port(e *xmldoc.Element) spec.Port {
	doc, _ := e.Text()
	p := spec.Port{
		Name: e.Get(upgrade.NameAttr), Direction: directions[e.Name], Type: e.Get("type"), Doc: cmp.Or(doc, e.Get("description")),
		Default: e.Get("default"), HasDefault: e.Attr("default") != nil,
	}
	if !r.exact {
		return p
	}
	p.Required, _ = value.ParseBool(e.Get(requiredAttr))
	p.Go = value.OfCppType(p.Type)
	if a := e.Attr(goAttr); a != nil {
		if p.Go = value.Described(a.Value); p.Go == nil {
			r.refuse(a)
		}
	}
	return p
}
