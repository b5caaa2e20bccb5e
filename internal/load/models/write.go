package models

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Element returns the exact model of a program's types and trees, in the order given.
func Element(types []*def.Type, enums value.Enums) *xmldoc.Element {
	section := &xmldoc.Element{Name: upgrade.ModelsTag}
	section.Add(exactAttr, "true")
	if len(enums) > 0 {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(enums)) {
			pairs = append(pairs, fmt.Sprintf("%s=%d", url.QueryEscape(name), enums[name]))
		}
		section.Add(enumsAttr, strings.Join(pairs, " "))
	}
	var portTypes []*value.Type
	for _, t := range types {
		for _, port := range t.Ports {
			if port.Go != nil && !slices.Contains(portTypes, port.Go) {
				portTypes = append(portTypes, port.Go)
			}
		}
	}
	for _, t := range types {
		section.Children = append(section.Children, typeElement(t, portTypes))
	}
	return section
}

func typeElement(t *def.Type, portTypes []*value.Type) *xmldoc.Element {
	e := &xmldoc.Element{Name: string(t.Category)}
	e.Add(upgrade.IDAttr, t.ID)
	if t.Origin != spec.Program {
		e.Add(OriginAttr, string(t.Origin))
	}
	if r := t.Children; r != t.Category.Children() {
		e.Add(childrenAttr, strings.TrimSuffix(fmt.Sprintf("%d..%d", r.Least, r.Most), strconv.Itoa(spec.Unlimited)))
	}
	if t.OtherPorts {
		e.Add(otherPortsAttr, "true")
	}
	for _, preset := range t.Presets {
		e.Add(preset.Name, preset.Text)
	}
	for _, port := range t.Ports {
		e.Children = append(e.Children, portElement(port, portTypes))
	}
	return e
}

func portElement(port spec.Port, portTypes []*value.Type) *xmldoc.Element {
	e := &xmldoc.Element{Name: string(port.Direction)}
	e.Add(upgrade.NameAttr, port.Name)
	if port.Type != "" {
		e.Add("type", port.Type)
	}
	if port.HasDefault {
		e.Add("default", port.Default)
	}
	if port.Required {
		e.Add(requiredAttr, "true")
	}
	if port.Go != nil && port.Go != value.OfCppType(port.Type) {
		e.Add(goAttr, port.Go.Describe(portTypes))
	}
	if port.Doc != "" {
		e.Inside = []xmldoc.Note{{Kind: xmldoc.Text, Text: port.Doc}}
	}
	return e
}
