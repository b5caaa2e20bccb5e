package lsp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type yamlCompleter struct {
	*offers
	snapshot *snapshot
	doc      *document
	schema   *schema
	all      []yamlWord // of the whole file
	suffix   string     // the colon, while keys are offered
}

// completeYAML offers what the file's schema allows at the cursor.
func (s *snapshot) completeYAML(d *document, offset int, o *offers) {
	words := yamlWords(d, offset)
	at := words[len(words)-1]
	if at.doc == nil || strings.HasSuffix(d.text[:at.start], ":") {
		return
	}
	o.word = span{d, at.start, d.wordAt(offset, isKeyRune).end}
	c := yamlCompleter{offers: o, snapshot: s, doc: d, schema: schemaOf[d.kind()](), all: yamlWords(d, len(d.text))}
	forms := c.schema.at(at.path)
	for _, form := range forms {
		if at.mayBeValue {
			c.values(form)
		}
	}
	if !at.mayBeKey {
		return
	}
	if rest := strings.TrimLeft(d.text[o.word.end:], `"'`); !strings.HasPrefix(rest, ":") && !c.isQuoted() {
		c.suffix = ": "
	}
	for _, form := range forms {
		for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
			c.offer(name, protocol.CompletionItemKindField, "", form.Properties[name].Description)
		}
		if form.PropertyNames != nil {
			for _, names := range c.schema.forms(form.PropertyNames) {
				c.values(names)
			}
		}
	}
}

func (c *yamlCompleter) isQuoted() bool {
	return c.word.start > 0 && isQuote(c.doc.text[c.word.start-1])
}

func (c *yamlCompleter) offer(word string, kind protocol.CompletionItemKind, detail, doc string) {
	text := word
	if !c.isQuoted() && strings.ContainsFunc(word, func(r rune) bool { return !isKeyRune(r) && !strings.ContainsRune("-./", r) || r == '@' }) {
		quoted, _ := yaml.Marshal(&yaml.Node{Kind: yaml.ScalarNode, Value: word, Style: yaml.DoubleQuotedStyle}) // a scalar always can be
		text = strings.TrimSpace(string(quoted))
	}
	c.add(offer{label: word, text: text + c.suffix, kind: kind, detail: detail, doc: doc})
}

// values offers the words of one form. The schemas' definitions of these names stand for names in the trees.
func (c *yamlCompleter) values(form *schema) {
	for _, word := range slices.Concat(form.Enum, form.Examples) {
		if text, isText := word.(string); isText {
			c.offer(text, protocol.CompletionItemKindValue, "", "")
		}
	}
	if form.Type == "boolean" {
		c.addWords(protocol.CompletionItemKindValue, "true", "false")
	}
	switch name := form.refName(); name {
	case "node", "mock", "gate", "unknownParent":
		c.nodes(name)
	case "entry", "treeID":
		for _, t := range c.trees() {
			if name == "treeID" {
				c.offer(t.id, protocol.CompletionItemKindModule, "", describeTree(t))
				continue
			}
			for _, key := range t.keysAround() {
				if len(t.callers) == 0 || isGlobal(key) {
					c.offer(strings.TrimPrefix(key, "@"), protocol.CompletionItemKindVariable, "entry", "")
				}
			}
		}
	case "standIn":
		for _, id := range slices.Sorted(stock.Catalog.IDs(stock.CanStandIn)) {
			t := stock.Catalog.Type(id)
			c.offer(id, protocol.CompletionItemKindClass, summary(t), describeType(t, spec.NoTarget))
		}
	}
}

// nodes offers the names and the types of the nodes of one of the schema's kinds.
func (c *yamlCompleter) nodes(kind string) {
	for _, t := range c.trees() {
		for e := range t.Descendants() {
			id, nodeType := upgrade.TypeID(e), t.file.typeOf(e)
			isUnknown := !nodeType.HasCode() && !upgrade.IsSubTree(e)
			switch {
			case kind == "mock" && (!isUnknown || len(e.Children) > 0):
			case kind == "unknownParent" && (!isUnknown || len(e.Children) == 0):
			case kind == "drawer" && (nodeType == nil || nodeType.Draws == ""):
			case kind == "gate" && (nodeType == nil || !nodeType.HasTrigger()):
			default:
				c.offer(displayName(e), protocol.CompletionItemKindFunction, id, "")
				if !upgrade.IsSubTree(e) {
					c.offer(id, protocol.CompletionItemKindClass, id, "")
				}
			}
		}
	}
}

// trees returns those in the files that a scenario names and in their includes, or else all of the project.
func (c *yamlCompleter) trees() (trees []*tree) {
	var paths, inherited []string
	for _, w := range c.all {
		path := (&scenario.Scenario{File: c.doc.path}).Path(scenario.Text{Text: strings.TrimSpace(w.text())})
		switch {
		case w.end == w.start:
		case slices.Equal(w.path, []string{"tree"}), len(w.path) == 3 && w.path[0] == "cases" && w.path[2] == "tree":
			paths = append(paths, path)
		case slices.Equal(w.path, []string{"extends"}):
			if base, err := c.snapshot.parseScenario(path, c.snapshot.document(path).text); err == nil {
				inherited, _ = base.TreePaths() // the check reports one that is missing
			}
		}
	}
	if len(paths) == 0 {
		paths = inherited
	}
	setup := c.snapshot.setupFor(cmp.Or(append(slices.Clip(paths), c.doc.path)...))
	files, _ := project.List(paths, setup.disk) // the check reports one that is missing
	if len(paths) == 0 {
		files = c.snapshot.treeFiles(c.snapshot.scopeOf(c.doc.path))
	}
	for _, f := range c.snapshot.newIndex(setup, files).files {
		trees = append(trees, f.trees...)
	}
	return trees
}

// describeField returns the key at an offset, and what its schema says of it.
func describeField(d *document, offset int) (span, string) {
	for _, w := range yamlWords(d, len(d.text)) {
		if !w.isKey || !w.touches(d, offset) {
			continue
		}
		for _, form := range schemaOf[d.kind()]().at(w.path) {
			if field := form.Properties[w.text()]; field != nil {
				return w.span, field.Description
			}
		}
	}
	return span{}, ""
}
