package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var spell = scenario.Spell

// A line is an item of a mapping, with its comment.
type line struct {
	key     string
	value   any
	comment string
}

func (b *builder) text() []byte {
	var out strings.Builder
	out.WriteString("# A first scenario. Its values are guesses from how the tree uses each entry, so make them true of your robot.\n")
	var trees any = b.Trees[0]
	if len(b.Trees) > 1 {
		var list []any
		for _, tree := range b.Trees {
			list = append(list, tree)
		}
		trees = list
	}
	fmt.Fprintf(&out, "tree: %s\n", spell(trees))
	if b.Main != "" {
		fmt.Fprintf(&out, "main: %s\n", spell(b.Main))
	}
	if b.Target != spec.NoTarget {
		fmt.Fprintf(&out, "target: %v\n", b.Target)
	}
	if b.last.endless {
		fmt.Fprintf(&out, "ticks: %d  # the tree was still RUNNING after %d; to wait for its end, write limit: 10m instead\n", endlessTicks, sim.DefaultLimit)
	}
	var standIns, enums, entries []line
	for _, s := range b.standIns {
		standIns = append(standIns, line{s.Type.Text, s.As.Text, "a guess: name the control that behaves most like yours"})
	}
	for _, name := range b.newEnums {
		enums = append(enums, line{name, b.enums[name], "a guess: scripts read this name, and nothing writes it"})
	}
	for _, e := range b.entries {
		if e.isGiven {
			entries = append(entries, line{b.outline.Qualify(e.Scope, e.Key), e.value, b.describe(e)})
		}
	}
	writeSection(&out, "stand_in", standIns)
	writeSection(&out, "enums", enums)
	writeSection(&out, "blackboard", entries)
	writeSection(&out, "leaves", b.leaves())
	out.WriteString("\n# Say what must happen, here or in a file that has extends and this file's name.\n# checks:\n")
	fmt.Fprintf(&out, "#   - %s\n", b.exampleCheck())
	return []byte(out.String())
}

func writeSection(out *strings.Builder, name string, lines []line) {
	const widestAligned = 44
	if len(lines) == 0 {
		return
	}
	texts, width := make([]string, len(lines)), 0
	for i, l := range lines {
		if texts[i] = spell(l.key) + ": " + spell(l.value); l.comment != "" && term.Width(texts[i]) <= widestAligned {
			width = max(width, term.Width(texts[i]))
		}
	}
	fmt.Fprintf(out, "\n%s:\n", name)
	for i, l := range lines {
		if l.comment != "" {
			texts[i] = term.Pad(texts[i], width) + "  # " + term.Safe(l.comment)
		}
		fmt.Fprintf(out, "  %s\n", texts[i])
	}
}

// describe says what an entry is compared with, and who reads and writes it.
func (b *builder) describe(e *entry) string {
	var parts, constants, readers, users, writers []string
	if i := slices.IndexFunc(e.ports, func(p *spec.Port) bool { return p.Type != "" }); i >= 0 {
		parts = append(parts, e.ports[i].Type)
	}
	for _, test := range e.tests {
		if test.Purpose == script.Compared {
			constants = append(constants, b.spellConstant(test.Against))
		}
	}
	for _, u := range e.uses {
		switch name := b.userName(u); {
		case u.writes:
			writers = append(writers, name)
		case u.Unsure:
			users = append(users, name)
		default:
			readers = append(readers, name)
		}
	}
	add := func(label string, names []string, most int) {
		if len(names) > 0 {
			parts = append(parts, label+" "+listSome(names, most))
		}
	}
	add("compared with", constants, 12)
	add("read by", readers, 2)
	add("on a port of", users, 2)
	add("written by", writers, 2)
	return strings.Join(parts, "; ")
}

func (b *builder) spellConstant(c value.Value) string {
	if i := slices.IndexFunc(b.newEnums, func(name string) bool { return c.Kind() == value.Int && b.enums[name] == c.Int() }); i >= 0 {
		return fmt.Sprintf("%d (%s)", c.Int(), b.newEnums[i])
	}
	return spell(c.Any())
}

// userName gives a script by its place, since the node that it stands on says little.
func (b *builder) userName(u use) string {
	if u.InScript {
		return fmt.Sprintf("%s:%d", filepath.Base(u.Pos.File()), u.Pos.Line())
	}
	return b.nodes[u.node].Type
}

// listSome lists each name once.
func listSome(names []string, most int) string {
	var some []string
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && len(some) < most {
			some = append(some, name)
		}
		seen[name] = true
	}
	if len(seen) > most {
		some = append(some, fmt.Sprintf("%d more", len(seen)-most))
	}
	return plural.List(some)
}

// A mock is the nodes that one key of leaves scripts.
type mock struct {
	key     string
	outputs map[string]any
	entries []string // that those go to
}

// leaves has a key for each type of mock, and one for each node whose outputs differ from its type's.
func (b *builder) leaves() (lines []line) {
	own := map[int32]*mock{}
	for _, e := range b.entries {
		isRead := e.isRead()
		for _, u := range e.uses {
			if u.isMock && u.writes && isRead && b.nodes[u.node].Attr(u.Port) != nil {
				m := cmp.Or(own[u.node], &mock{outputs: map[string]any{}})
				m.outputs[u.Port], m.entries, own[u.node] = e.value, append(m.entries, e.Key), m
			}
		}
	}
	var mocks []*mock
	byType := map[string]*mock{}
	for i, n := range b.nodes {
		if b.run.IsMock(i+1) && byType[n.Type] == nil {
			byType[n.Type] = &mock{key: n.Type, outputs: map[string]any{}}
			mocks = append(mocks, byType[n.Type])
		}
		switch m, shared := own[int32(i)], byType[n.Type]; {
		case m == nil:
		case agree(m.outputs, shared.outputs):
			maps.Copy(shared.outputs, m.outputs)
			shared.entries = append(shared.entries, m.entries...)
		default:
			m.key, mocks = b.run.Key(i+1), append(mocks, m)
		}
	}
	for _, m := range mocks {
		if len(m.outputs) == 0 {
			lines = append(lines, line{m.key, spec.Success.String(), ""})
		} else {
			lines = append(lines, line{m.key, map[string]any{"outputs": m.outputs}, "writes " + listSome(m.entries, 4) + " when it ends"})
		}
	}
	return lines
}

func agree(a, b map[string]any) bool {
	for port, v := range a {
		if other, ok := b[port]; ok && !reflect.DeepEqual(v, other) {
			return false
		}
	}
	return true
}

// exampleCheck returns one that holds, about an input if some mock that ran has a literal one.
func (b *builder) exampleCheck() string {
	if b.last.endless || len(b.last.started) == 0 { // the run may be cut before a mock starts
		return "sometime: {started: " + spell(b.nodes[0].DisplayName()) + "}"
	}
	for _, i := range b.last.started {
		n := b.nodes[i]
		for _, a := range n.Attrs {
			_, isKey := a.Key()
			if port := n.Impl.Port(a.Name); a.IsPort() && !isKey && !a.IsBlank() && (port == nil || port.Direction == spec.Input) {
				return fmt.Sprintf("sometime: {started: %s, with: %s}", spell(n.Type), spell(map[string]any{a.Name: value.Guess(a.Text).Any()}))
			}
		}
	}
	return "sometime: {started: " + spell(b.nodes[b.last.started[0]].Type) + "}"
}
