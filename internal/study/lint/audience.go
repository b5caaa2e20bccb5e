package lint

import (
	"iter"
	"slices"

	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/nav2leaves"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// We load more than BehaviorTree.CPP does, so some rules say what a robot would refuse. They read a file as it
// was written, before its upgrade. Whether that matters depends on who is to load the file, which any file that is
// loaded with it may show, so their findings are held back until all files have been seen.

// A purpose is who is to load a file. Of two signs, the one that is later in this list wins.
type purpose uint8

const (
	forAnyone    purpose = iota
	forTicktree          // it has nodes that only we have
	forNav2              // it has Nav2's nodes, or includes from a ROS package
	forGoProgram         // a Go program wrote its model
	forTarget
)

func (p purpose) isRobot() bool { return p == forNav2 || p == forTarget }

// eitherVersion is the version of a file that does not show which it is for.
const eitherVersion = spec.Version3 | spec.Version4

// An audience is what the files of one check show about who loads them, by file name.
type audience struct {
	versions map[string]spec.Targets
	signs    map[string]purpose // in the file itself
	purposes map[string]purpose // in all that is loaded with it
	included map[string]bool
	checked  map[string]bool
	held     []heldFinding
}

type heldFinding struct {
	*source.Error
	rule     *rule
	severity Severity
	stands   func(purpose) bool
}

func newAudience() *audience {
	return &audience{
		versions: map[string]spec.Targets{}, signs: map[string]purpose{}, purposes: map[string]purpose{},
		included: map[string]bool{}, checked: map[string]bool{},
	}
}

// noteSigns is told of a file that was loaded alone. What it includes is for the same version, unless it says otherwise.
func (c *checker) noteSigns(p *project.Project) {
	a := c.audience
	for i, w := range p.Written {
		if a.versions[w.Name] == 0 {
			a.versions[w.Name], a.signs[w.Name] = versionOf(w.Root, p), c.purposeOf(w.Root, p)
		}
		if i > 0 {
			a.included[w.Name] = true
			if a.versions[w.Name] == eitherVersion {
				a.versions[w.Name] = a.versions[p.Written[0].Name]
			}
		}
	}
}

// purposeOf goes by the signs that no other file's models can undo.
func (c *checker) purposeOf(root *xmldoc.Element, p *project.Project) purpose {
	if p.Catalog.Target() != spec.NoTarget {
		return forTarget
	}
	if c.isProgramKnown || models.HasExact(root) {
		return forGoProgram
	}
	for include := range root.Named(upgrade.IncludeTag) {
		if include.Attr(upgrade.PackageAttr) != nil {
			return forNav2
		}
	}
	leaves := nav2leaves.Models(spec.Rolling)
	for _, e := range upgrade.Nodes(root) {
		id := upgrade.TypeID(e)
		if t := p.Catalog.TypeOf(id, portNames(e), len(e.Children)); t != nil && t.Origin == spec.Nav2 || hasPortsOf(e, leaves[id]) {
			return forNav2
		}
	}
	return forAnyone
}

func versionOf(root *xmldoc.Element, p *project.Project) spec.Targets {
	switch target := p.Catalog.Target(); {
	case target.In(spec.Version3):
		return spec.Version3
	case target.In(spec.Version4), !upgrade.IsOld(root):
		return spec.Version4
	case root.Get(upgrade.FormatAttr) != "":
		return spec.Version3
	}
	for _, e := range upgrade.Nodes(root) {
		t := p.Catalog.Stock(upgrade.TypeID(e))
		if slices.ContainsFunc(e.Attrs, func(a xmldoc.Attr) bool { return isScript(a, t) && a.Value != "" }) {
			return spec.Version4
		}
	}
	return eitherVersion
}

// isScript reports whether an attribute is a script on a node of a type, which may be nil.
func isScript(a xmldoc.Attr, t *def.Type) bool {
	if !upgrade.IsPortName(a.Name) {
		return (&def.Attr{Name: a.Name}).IsScript()
	}
	return t != nil && t.Port(a.Name) != nil && t.Port(a.Name).IsScript()
}

func portNames(e *xmldoc.Element) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, a := range e.Attrs {
			if upgrade.IsPortName(a.Name) && !yield(a.Name) {
				return
			}
		}
	}
}

// hasPortsOf tells Nav2's leaves from their namesakes: any game may have a Wait or a Spin. t may be nil.
func hasPortsOf(e *xmldoc.Element, t *def.Type) (has bool) {
	for name := range portNames(e) {
		if has = t != nil && t.Port(name) != nil; !has {
			break
		}
	}
	return has
}

// release adds the findings that stand, once all files have been seen.
func (a *audience) release(found findings) {
	for _, h := range a.held {
		if h.stands(a.purposes[h.Pos.File()]) {
			found.addError(h.Error, h.severity, h.rule.name)
		}
	}
}
