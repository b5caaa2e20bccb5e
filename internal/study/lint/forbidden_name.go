package lint

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var forbiddenName = &rule{
	name: "forbidden-name",
	help: `BehaviorTree.CPP refuses this name. From 4.8.4 on, a tree's ID, a node's tag and a port in a subtree's model cannot hold white space or any of . : / \ < > & " ' * ? |, and no tree or tag is called Root. Version 4 also refuses a tree that has the ID of a node type. A node's name attribute may hold any text.`,
	bad:  "<arm.Stow/>",
	good: `<ArmStow name="arm.stow, v2"/>`,
	checkFile: func(f *writtenFile) {
		for _, n := range f.nodes {
			f.checkXMLNames(n.Element)
		}
		if f.version != spec.Version4 {
			return
		}
		for tree := range f.Root.Named(upgrade.TreeTag) {
			if a := tree.Attr(upgrade.IDAttr); a != nil && a.Value != "" {
				f.checkTreeID(tree, a)
			}
		}
		for _, n := range f.nodes {
			if fault := faultInID(n.Name); fault != "" {
				f.refusef(n.Element, n.Pos, "%s the tag <%s>, which %s; give the type another ID", refusesNames, n.Name, fault)
			}
			if n.id == n.tree.Get(upgrade.IDAttr) && !f.isRegistered(n.id) && !upgrade.IsSubTree(n.Element) {
				f.refusef(n.tree, n.tree.Attr(upgrade.IDAttr).Pos, takenID, n.id)
			}
			if a := n.Attr(upgrade.NameAttr); a != nil && strings.ContainsFunc(a.Value, func(r rune) bool { return isControl(r) && !strings.ContainsRune("\t\n\r", r) }) {
				f.refusef(n.Element, a.Pos, "%s a name that holds a control character; remove that", refusesNames)
			}
		}
		for model := range f.subtreeModels() {
			for _, port := range model.Children {
				f.checkPortName(port)
			}
		}
	},
}

const (
	refusesNames = "from 4.8.4 on, BehaviorTree.CPP refuses"
	takenID      = "BehaviorTree.CPP 4 refuses the tree ID %q, which is also that of a node type; rename the tree and its calls"
)

// checkXMLNames reports the names that we read and XML does not allow.
func (f *writtenFile) checkXMLNames(e *xmldoc.Element) {
	beginsBadly := func(name string) bool { return strings.ContainsAny(name[:1], "0123456789-.") }
	if beginsBadly(e.Name) {
		f.refusef(e, e.Pos, "%s refuses the tag <%s>, since no name in XML begins with %q; give the type another ID", f.loader(), e.Name, e.Name[:1])
	}
	for _, a := range e.Attrs {
		if beginsBadly(a.Name) {
			f.refusef(e, a.Pos, "%s refuses the attribute %s, since no name in XML begins with %q; rename the port", f.loader(), a.Name, a.Name[:1])
		}
	}
}

// checkTreeID speaks for the tree's calls too.
func (f *writtenFile) checkTreeID(tree *xmldoc.Element, id *xmldoc.Attr) {
	if fault := faultInID(id.Value); fault != "" {
		finding := source.Errorf(id.Pos, "%s the tree ID %q, which %s; rename the tree and its calls", refusesNames, id.Value, fault)
		f.refuse(tree, causedBy(source.Pos{}, "tree "+fault, finding)) // a project names all its trees in one way
	} else if f.isRegistered(id.Value) {
		f.refusef(tree, id.Pos, takenID, id.Value)
	}
}

// isRegistered reports whether the robot is known to have a node type of an ID.
func (f *writtenFile) isRegistered(id string) bool {
	types := f.project.Catalog
	if model := types.Model(id); model != nil && model.Category != spec.SubTree {
		return true
	}
	t := types.Stock(id)
	return t != nil && (t.Origin == spec.BTCPP && t.For(spec.BTCPP4) != nil ||
		t.Origin == spec.Nav2 && types.Target().In(spec.WithNav2) && t.For(types.Target()) != nil)
}

func (f *writtenFile) checkPortName(port *xmldoc.Element) {
	name := port.Attr(upgrade.NameAttr)
	if !isPortElement(port) || name == nil {
		return
	}
	fault := faultInName(name.Value)
	switch a := (def.Attr{Name: name.Value}); {
	case a.Name == "":
		fault = "is empty"
	case a.Name[0] >= '0' && a.Name[0] <= '9':
		fault = "begins with a digit"
	case a.Name == upgrade.NameAttr, a.Name == upgrade.IDAttr, a.Name == def.AutoRemap, a.IsScript():
		fault = "is reserved"
	}
	if fault != "" {
		f.refusef(port, name.Pos, "%s the port name %q in a subtree's model, which %s; rename the port, or remove it", refusesNames, name.Value, fault)
	}
}

// faultInID says what is wrong with the ID of a tree or a type, or returns "".
func faultInID(id string) string {
	if id == "Root" || id == upgrade.RootTag {
		return "is reserved"
	}
	return faultInName(id)
}

func faultInName(name string) string {
	at := strings.IndexFunc(name, func(r rune) bool { return isControl(r) || strings.ContainsRune(` .:/\<>&"'*?|`, r) })
	switch {
	case at < 0:
		return ""
	case name[at] == ' ':
		return "holds a space"
	}
	forbidden, _ := utf8.DecodeRuneInString(name[at:])
	return fmt.Sprintf("holds %q", forbidden)
}

func isControl(r rune) bool { return r < ' ' || r == '\x7f' }
