package lsp

import (
	"cmp"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An entry is a key as one tree knows it. A key that begins with @ is the main tree's.
type entry struct {
	tree *tree
	key  string
}

// A mention is one place that names an entry. Its span is the key, less any @, or the = of {=}.
type mention struct {
	span
	node      string // who names it
	access    access
	isImplied bool // the key is not written there, as it comes from a model's default
	equals    span // the = of port="{=}", where the mention is the port of a subtree
}

type access uint8

const (
	passes access = iota // it only hands the entry on
	reads
	mayWrite // no model says which
	writes
)

func (x *index) mention(t *tree, key string, m mention) {
	if key != "" {
		t.keys[key] = true
		x.mentions[entry{t, key}] = append(x.mentions[entry{t, key}], m)
	}
}

func asDef(a *xmldoc.Attr) *def.Attr { return &def.Attr{Name: a.Name, Text: a.Value, Pos: a.Pos} }

func displayName(e *xmldoc.Element) string {
	if upgrade.IsSubTree(e) {
		return cmp.Or(e.Get(upgrade.NameAttr), e.Get(upgrade.IDAttr), e.Name)
	}
	return cmp.Or(e.Get(upgrade.NameAttr), upgrade.TypeID(e), e.Name)
}

// portOf returns nil if the type, which may be nil, has no such port.
func portOf(t *def.Type, name string) *spec.Port {
	if t == nil {
		return nil
	}
	return t.Port(name)
}

func accessOf(port *spec.Port) access {
	switch {
	case port == nil:
		return mayWrite
	case port.Role == spec.Sets, port.Role == spec.Unsets, port.Direction != spec.Input && port.Role != spec.Watches:
		return writes
	}
	return reads
}

func (x *index) surveyNode(t *tree, e *xmldoc.Element) {
	nodeType, node := t.file.typeOf(e), displayName(e)
	for i := range e.Attrs {
		a := &e.Attrs[i]
		port := portOf(nodeType, a.Name)
		key, isKey := asDef(a).Key()
		if port != nil && port.IsScript() && isKey {
			t.heldScript = t.file.valueSpan(a)
		}
		switch {
		case asDef(a).IsScript(), port != nil && port.IsScript() && !isKey:
			x.surveyScript(t, a, node)
		case !upgrade.IsPortName(a.Name):
		case a.Value == "=" && x.setup.target.In(spec.Version3): // its way to write {=}
			x.mention(t, a.Name, mention{span: t.file.valueSpan(a), node: node, access: accessOf(port), isImplied: true})
		case isKey && upgrade.IsSubTree(e):
			x.mention(t, key, t.file.keyMention(a, key, node, passes))
		case isKey:
			x.mention(t, key, t.file.keyMention(a, key, node, accessOf(port)))
		case port != nil && (port.IsKey() || port.Direction == spec.Output): // these take a key without braces
			key = strings.TrimSpace(a.Value)
			x.mention(t, key, t.file.keyMention(a, key, node, accessOf(port)))
		}
	}
	switch {
	case upgrade.IsSubTree(e):
		x.surveyCall(t, e)
	case nodeType != nil:
		for _, port := range nodeType.Ports {
			if key, isKey := defaultKey(port); isKey && strings.TrimSpace(e.Get(port.Name)) == "" {
				x.mention(t, key, mention{span: t.file.tagSpan(e.Pos), node: node, access: accessOf(&port), isImplied: true})
			}
		}
	}
}

func defaultKey(port spec.Port) (string, bool) {
	return (&def.Attr{Name: port.Name, Text: port.Default}).Key()
}

func (f *file) keyMention(a *xmldoc.Attr, key, node string, how access) mention {
	m, written := mention{span: f.valueSpan(a), node: node, access: how}, strings.TrimPrefix(key, "@")
	if strings.Trim(a.Value, "{} \t\n") == "=" {
		written = "="
	}
	at := strings.LastIndex(m.text(), written)
	if m.isImplied = at < 0; !m.isImplied {
		m.start, m.end = m.start+at, m.start+at+len(written)
	}
	return m
}

func (x *index) surveyScript(t *tree, a *xmldoc.Attr, node string) {
	code, err := script.Parse(a.Value)
	if err != nil {
		t.unreadScript = t.file.valueSpan(a)
		return
	}
	for _, use := range code.Uses() {
		if x.isEnum(t.file, use.Name) {
			continue
		}
		written := strings.TrimPrefix(use.Name, "@")
		pos := asDef(a).PosAt(use.Offset + len(use.Name) - len(written)).Cover(len(written))
		m := mention{span: t.file.spanAt(pos), node: node, access: reads, isImplied: pos.Text() != written}
		if use.Writes {
			m.access = writes
		}
		x.mention(t, use.Name, m)
	}
}

func (x *index) isEnum(f *file, name string) bool {
	_, inModel := f.enums[name]
	_, inProject := x.setup.Enums[name]
	return inModel || inProject
}

func (x *index) surveyCall(t *tree, e *xmldoc.Element) {
	callee := x.find(t.file, e.Get(upgrade.IDAttr))
	if callee == nil {
		t.calls = append(t.calls, newCall(t, &tree{}, e))
		return
	}
	x.useTree(t.file, e.Attr(upgrade.IDAttr), callee)
	c := newCall(t, callee, e)
	t.calls, callee.callers = append(t.calls, c), append(callee.callers, c)
	for i := range e.Attrs {
		a := &e.Attrs[i]
		if c.isShared || !upgrade.IsPortName(a.Name) {
			continue
		}
		m := mention{span: t.file.nameSpan(a), node: displayName(e), access: writes}
		key, isKey := asDef(a).Key()
		if c.outer[a.Name] = ""; isKey {
			c.outer[a.Name], m.access = key, passes
			if outer := t.file.keyMention(a, key, "", passes); outer.text() == "=" {
				m.equals = outer.span
			}
		}
		x.mention(callee, a.Name, m)
	}
	for _, port := range callee.ports {
		if _, isGiven := c.outer[port.Name]; isGiven || c.isShared || c.autoRemaps || !port.HasDefault {
			continue
		}
		implied := mention{span: t.file.tagSpan(e.Pos), node: displayName(e), isImplied: true}
		if key, isKey := defaultKey(port); isKey {
			c.outer[port.Name] = key
			x.mention(t, key, implied)
			if key == port.Name { // it may be {=}
				x.mention(callee, key, implied)
			}
		}
	}
}

func isTrue(text string) bool {
	b, _ := value.ParseBool(text)
	return b
}
