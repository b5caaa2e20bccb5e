package scenario

// A file is read over its base, and a case over its file's top level. Each starts as a copy of what lies
// below it, so a field that it leaves out is inherited. These functions never write to what is below.

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// inherit makes s a copy of the base that the file's top node extends, if there is one.
func (r *reader) inherit(top *yaml.Node, s *Scenario) {
	for _, p := range r.Pairs(top, topExample) {
		if p.Key.Text != "extends" {
			continue
		}
		written := r.Text(p.Value, "the path of a scenario file")
		if written.Text == "" {
			return
		}
		base := r.base(p.Value, s.Path(written))
		if base == nil {
			return
		}
		base.Bases = append([]string{base.File}, base.Bases...)
		base.File, base.Description, base.Cases = s.File, "", nil
		for i, tree := range base.Trees {
			if !filepath.IsAbs(filepath.FromSlash(slashed(tree.Text))) {
				base.Trees[i].Text = path.Join(path.Dir(slashed(written.Text)), slashed(tree.Text))
			}
		}
		*s = *base
	}
}

func slashed(written string) string { return strings.ReplaceAll(written, `\`, "/") }

// base loads the file that n names, or adds its mistakes and returns nil.
func (r *reader) base(n *yaml.Node, file string) *Scenario {
	info, err := os.Stat(file)
	isBase := func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	}
	if err != nil {
		r.Errorf(n, "cannot read the scenario %s: %w", file, errors.Unwrap(err))
		return nil
	}
	if !info.Mode().IsRegular() {
		r.Errorf(n, "%s is not a file; extends names one scenario", file)
		return nil
	}
	if strings.EqualFold(filepath.Ext(file), ".xml") {
		r.Errorf(n, "extends names a scenario; for a tree, write tree: %s", n.Value)
		return nil
	}
	if i := slices.IndexFunc(r.chain, isBase); i >= 0 {
		r.Errorf(n, "extends goes round in a cycle: %s extends %s", strings.Join(r.chain[i:], " extends "), file)
		return nil
	}
	base, err := load(file, r.chain, r.unsaved)
	for _, mistake := range source.Split(err) {
		if mistake.Pos.Line() == 0 { // it is about the whole file
			mistake = source.Errorf(r.Pos(n), "%w", mistake)
		}
		r.Errors.Add(mistake)
	}
	return base
}

// mostMerged bounds the items that all the cases of a file may copy from its top level.
const mostMerged = 1 << 22

func (r *reader) cases(n *yaml.Node, top *Scenario) (cases []*Scenario) {
	const example = "{low battery: {blackboard: {battery: 10}}}"
	pairs := r.Pairs(n, example)
	if len(n.Content) == 0 && (n.Kind == yaml.MappingNode || yamldoc.IsNull(n)) {
		r.Errorf(n, "expected at least one case, as in %s", example)
	}
	if len(pairs)*top.size() > mostMerged {
		r.Errorf(n, "these are too many cases for so large a scenario; split the file")
		return nil
	}
	for _, p := range pairs {
		if strings.TrimSpace(p.Key.Text) == "" {
			r.Errors.Addf(p.Key.Pos, "a case needs a name")
		}
		c := *top
		c.Case = p.Key.Text
		r.Fields(p.Value, topExample, r.fields(&c))
		cases = append(cases, &c)
	}
	return cases
}

func (s *Scenario) size() int {
	return len(s.Blackboard) + len(s.Enums) + len(s.StandIns) + len(s.Leaves) + len(s.Triggers) + len(s.Decisions) +
		len(s.Draws) + len(s.At) + len(s.Expect) + len(s.Checks) + len(s.Values) + len(s.Properties)
}

// without returns the inherited items whose keys own does not have.
func without[T any](inherited, own []T, key func(T) string) []T {
	if len(inherited) == 0 {
		return nil
	}
	replaced := map[string]bool{}
	for _, item := range own {
		replaced[key(item)] = true
	}
	return slices.DeleteFunc(slices.Clone(inherited), func(item T) bool { return replaced[key(item)] })
}

func mergeEntries(inherited, own []Entry) []Entry {
	return append(without(inherited, own, func(e Entry) string { return strings.TrimPrefix(e.Key.Text, "@") }), own...)
}

// mergeLeaves puts own first, since the first wildcard wins.
func mergeLeaves(inherited, own []Leaf) []Leaf {
	return append(own, without(inherited, own, func(l Leaf) string { return l.Key.Text })...)
}

// Then returns c with the entries, events, leaves and triggers of a later change in the place of those with the same keys.
func (c Change) Then(later Change) Change {
	c.Stop = c.Stop || later.Stop
	c.Set, c.Send = mergeEntries(c.Set, later.Set), mergeEntries(c.Send, later.Send)
	c.Leaves, c.Triggers = mergeLeaves(c.Leaves, slices.Clip(later.Leaves)), mergeLeaves(c.Triggers, slices.Clip(later.Triggers))
	return c
}

func mergeStandIns(inherited, own []StandIn) []StandIn {
	return append(without(inherited, own, func(s StandIn) string { return s.Type.Text }), own...)
}

func mergeChoices(inherited, own []Choice) []Choice {
	return append(without(inherited, own, func(c Choice) string { return c.Key.Text }), own...)
}

// A momentList is a copy of the inherited items of at or expect, which a file's own are read over.
type momentList[T any] struct {
	items     []T
	inherited map[string]int // by moment
}

func newMomentList[T any](inherited []T, when func(T) Moment) *momentList[T] {
	l := &momentList[T]{slices.Clone(inherited), map[string]int{}}
	for i, item := range inherited {
		l.inherited[when(item).String()] = i
	}
	return l
}

// at returns the inherited item of a moment, or else a new one.
func (l *momentList[T]) at(when Moment) *T {
	if i, ok := l.inherited[when.String()]; ok {
		return &l.items[i]
	}
	l.items = append(l.items, *new(T))
	return &l.items[len(l.items)-1]
}
