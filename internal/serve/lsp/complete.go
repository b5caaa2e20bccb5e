package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// offers are the completions of one word, each once, in the order in which they are made.
type offers struct {
	word  span
	items protocol.CompletionItemSlice
	seen  map[string]bool
}

type offer struct {
	label, text string // text is what to insert, if that is not the label
	kind        protocol.CompletionItemKind
	detail, doc string
	isSnippet   bool
}

func (o *offers) add(one offer) {
	if one.label == "" || o.seen[one.label] {
		return
	}
	if o.seen[one.label] = true; one.text == "" {
		one.text = one.label
	}
	item := protocol.CompletionItem{
		Label: one.label, Kind: one.kind, SortText: protocol.NewOptional(fmt.Sprintf("%06d", len(o.items))),
		TextEdit: &protocol.TextEdit{Range: o.word.toRange(), NewText: one.text},
	}
	if one.detail != "" {
		item.Detail.Set(one.detail)
	}
	if one.doc != "" {
		item.Documentation = protocol.String(one.doc)
	}
	if one.isSnippet {
		item.InsertTextFormat = protocol.InsertTextFormatSnippet
	}
	o.items = append(o.items, item)
}

func (o *offers) addWords(kind protocol.CompletionItemKind, words ...string) {
	for _, word := range words {
		o.add(offer{label: word, kind: kind})
	}
}

func (s *server) Completion(_ context.Context, p *protocol.CompletionParams) (protocol.CompletionResult, error) {
	d, o := s.opened(p.TextDocument.URI), &offers{items: protocol.CompletionItemSlice{}, seen: map[string]bool{}}
	switch offset := d.offset(p.Position); d.kind() {
	case treeKind:
		x := s.now.indexFor(d)
		c := treeCompleter{o, x.byDoc[d].cursorAt(offset), x, x.byDoc[d], offset, s.takesSnippets}
		c.complete()
	case scenarioKind, projectKind:
		s.now.completeYAML(d, offset, o)
	}
	return o.items, nil
}

type treeCompleter struct {
	*offers
	at            cursor
	index         *index
	file          *file
	offset        int
	takesSnippets bool
}

var categories = []string{string(spec.Action), string(spec.Condition), string(spec.Control), string(spec.Decorator)}

func (c *treeCompleter) complete() {
	switch c.word = c.at.word; c.at.typing {
	case startTag:
		c.tags()
	case endTag:
		name := c.file.tagSpan(c.at.parent().Pos).text()
		if strings.HasPrefix(c.file.text[c.word.end:], ">") {
			c.addWords(protocol.CompletionItemKindClass, name)
		} else {
			c.add(offer{label: name, text: name + ">", kind: protocol.CompletionItemKindClass})
		}
	case attrName:
		c.attrs(c.at.element)
	case attrValue:
		c.values(c.at.element)
	}
}

func (c *treeCompleter) tags() {
	const keyword = protocol.CompletionItemKindKeyword
	switch {
	case c.at.isWithin(upgrade.TreeTag):
		c.types(func(id string, _ spec.Category) bool { return xmldoc.IsName(id) })
		c.addWords(keyword, def.SubTreeType)
	case c.at.parent().Name == upgrade.ModelsTag:
		c.addWords(keyword, append(slices.Clone(categories), def.SubTreeType)...)
	case c.at.isWithin(upgrade.ModelsTag):
		c.addWords(keyword, string(spec.Input), string(spec.Output), string(spec.InOut))
	case c.at.parent().Name == upgrade.RootTag:
		c.addWords(keyword, upgrade.TreeTag, upgrade.IncludeTag, upgrade.ModelsTag)
	}
}

// types offers those that the target has, and then those that the project uses without a model.
func (c *treeCompleter) types(matches func(id string, category spec.Category) bool) {
	target := c.index.setup.target
	for _, id := range slices.Sorted(c.file.catalog.IDs(func(t *def.Type) bool { return isAvailable(t, target) })) {
		if t := c.file.nodeType(id); t != nil && matches(id, t.Category) {
			c.add(offer{label: id, kind: protocol.CompletionItemKindClass, detail: summary(t), doc: describeType(t, target)})
		}
	}
	for _, f := range c.index.files {
		for _, t := range f.trees {
			for e := range t.Descendants() {
				if id := upgrade.TypeID(e); c.file.nodeType(id) == nil && matches(id, "") && !f.typeSpan(e).touches(c.file.document, c.offset) {
					c.add(offer{label: id, kind: protocol.CompletionItemKindClass, detail: "used in this project"})
				}
			}
		}
	}
}

// isAvailable reports whether a robot of that release has a type.
func isAvailable(t *def.Type, target spec.Target) bool {
	return target == spec.NoTarget || t.For(target) != nil && t.Origin != spec.Ticktree
}

// shapeAttrs are the attributes of the elements that are no nodes.
var shapeAttrs = map[string][]string{
	upgrade.RootTag:     {upgrade.FormatAttr, upgrade.MainAttr},
	upgrade.TreeTag:     {upgrade.IDAttr},
	upgrade.IncludeTag:  {upgrade.PathAttr, upgrade.PackageAttr},
	string(spec.Input):  {upgrade.NameAttr, "type", "default"},
	string(spec.Output): {upgrade.NameAttr, "type", "default"},
	string(spec.InOut):  {upgrade.NameAttr, "type", "default"},
}

func (c *treeCompleter) attrs(e *xmldoc.Element) {
	add := func(name, detail, doc string) {
		one := offer{label: name, text: name + `=""`, kind: protocol.CompletionItemKindProperty, detail: detail, doc: doc}
		switch given := e.Attr(name); {
		case !xmldoc.IsName(name), given != nil && !c.file.nameSpan(given).touches(c.file.document, c.offset):
			return
		case strings.HasPrefix(c.file.text[c.word.end:], "="):
			one.text = name
		case c.takesSnippets:
			one.text, one.isSnippet = name+`="$1"`, true
		}
		c.add(one)
	}
	if upgrade.IsCategory(e.Name) || upgrade.IsSubTree(e) {
		add(upgrade.IDAttr, "", "")
	}
	if !c.at.isWithin(upgrade.TreeTag) {
		for _, name := range shapeAttrs[e.Name] {
			add(name, "", "")
		}
		return
	}
	target := c.index.setup.target
	for _, port := range c.ports(e) {
		if hasPort(target, port) {
			add(port.Name, portFacts(port), port.Doc)
		}
	}
	add(upgrade.NameAttr, "", commonAttrs[upgrade.NameAttr])
	if target.In(spec.Version3) {
		return
	}
	if upgrade.IsSubTree(e) {
		add(def.AutoRemap, "", commonAttrs[def.AutoRemap])
	}
	for _, name := range slices.Concat(def.Guards, def.PostScripts) {
		add(name, "script", commonAttrs[name])
	}
}

// ports are those of a node's type. A subtree has those of its model, and any other key that it names.
func (c *treeCompleter) ports(e *xmldoc.Element) []spec.Port {
	if !upgrade.IsSubTree(e) {
		if t := c.file.nodeType(upgrade.TypeID(e)); t != nil {
			return t.Ports
		}
		return nil
	}
	callee := c.index.find(c.file, e.Get(upgrade.IDAttr))
	if callee == nil {
		return nil
	}
	ports := slices.Clone(callee.ports)
	for _, key := range slices.Sorted(maps.Keys(callee.keys)) {
		if upgrade.IsPortName(key) {
			ports = append(ports, spec.Port{Name: key, Direction: spec.InOut})
		}
	}
	return ports
}

func isKeyRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '@' }

func (c *treeCompleter) values(e *xmldoc.Element) {
	attr, typed := c.at.attr, c.at.value
	if strings.Contains(typed, "\n") { // an edit is within one line
		c.word = c.file.wordAt(c.offset, isKeyRune)
	} else {
		c.word.start = c.offset - len(typed)
	}
	port := new(spec.Port)
	if ports := (&spec.Spec{Ports: c.ports(e)}); ports.Port(attr) != nil {
		port = ports.Port(attr)
	}
	switch t := c.file.treeAt(e.Pos.Offset()); {
	case attr == upgrade.MainAttr, attr == upgrade.IDAttr && upgrade.IsSubTree(e):
		c.treeIDs(t)
	case t == nil:
	case attr == upgrade.IDAttr && upgrade.IsCategory(e.Name):
		c.types(func(_ string, category spec.Category) bool { return category == "" || string(category) == e.Name })
	case attr == def.AutoRemap:
		c.addWords(protocol.CompletionItemKindValue, "true", "false")
	case strings.HasPrefix(typed, "{") && upgrade.IsPortName(attr):
		c.word = c.file.wordAt(c.offset, func(r rune) bool { return isKeyRune(r) || isNameRune(r) })
		if strings.HasPrefix(c.file.text[c.word.end:], "}") {
			c.entries(t, "%s")
		} else {
			c.entries(t, "%s}")
		}
	case (&def.Attr{Name: attr}).IsScript(), port.IsScript():
		c.word = c.file.wordAt(c.offset, isKeyRune)
		c.entries(t, "%s")
		c.addWords(protocol.CompletionItemKindEnumMember, slices.Sorted(maps.Keys(c.file.enums))...)
		c.addWords(protocol.CompletionItemKindEnumMember, slices.Sorted(maps.Keys(c.index.setup.Enums))...)
	case port.IsKey():
		c.entries(t, "%s")
	case upgrade.IsPortName(attr):
		if port.Type == "bool" && port.Direction == spec.Input {
			c.addWords(protocol.CompletionItemKindValue, "true", "false")
		}
		c.entries(t, "{%s}")
	}
}

// treeIDs offers all trees but the one that would call itself.
func (c *treeCompleter) treeIDs(within *tree) {
	for _, id := range slices.Sorted(maps.Keys(c.index.trees)) {
		if t := c.index.find(c.file, id); t != nil && t != within {
			c.add(offer{label: id, kind: protocol.CompletionItemKindModule, doc: describeTree(t)})
		}
	}
}

func (c *treeCompleter) entries(t *tree, format string) {
	keys := slices.DeleteFunc(t.keysAround(), func(key string) bool { // the half of a word that is being typed
		mentions := c.index.mentions[entry{t, key}]
		return len(mentions) == 1 && mentions[0].touches(c.file.document, c.offset) && len(c.index.mentionsOf(entry{t, key}.namesakes())) == 1
	})
	for _, key := range c.index.setup.Entries {
		isMains := func(e entry) bool { return len(e.tree.callers) == 0 }
		if slices.ContainsFunc(closure([]entry{{t, key}}, entry.sharedUp), isMains) {
			keys = append(keys, key)
		} else {
			keys = append(keys, "@"+key)
		}
	}
	for _, key := range keys {
		c.add(offer{label: key, text: fmt.Sprintf(format, key), kind: protocol.CompletionItemKindVariable, detail: "entry"})
	}
}
