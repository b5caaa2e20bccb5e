package project

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// Main returns the tree with that ID. With no ID it is the one that the top file names,
// else the only one, else the only one that no other calls.
func (p *Project) Main(id string) (*def.Tree, error) {
	switch {
	case len(p.Trees) == 0:
		return nil, source.Errorf(p.top, "there is no <%s> to load", upgrade.TreeTag)
	case id != "":
		return p.named(id, source.Pos{})
	case len(p.Trees) == 1 && p.Trees[""] != nil:
		return p.Trees[""], nil
	case p.topAsk != nil:
		return p.named(p.topAsk.Text, p.topAsk.Pos)
	}
	claimed, candidates := p.mainCandidates()
	if len(claimed) == 1 {
		return p.Trees[claimed[0]], nil
	}
	return nil, source.Errorf(p.top, "which is the main tree? Ask for one, or name it in %s: %s", upgrade.MainAttr, p.list(candidates))
}

// mainCandidates returns the trees that nothing calls, and those of them that a file claims as its main one,
// as it may in a folder, which has no top file.
func (p *Project) mainCandidates() (claimed, candidates []string) {
	s := &p.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.candidates == nil {
		s.candidates = narrow(p.Order, func(id string) bool { return !p.called[id] })
		s.claimed = narrow(s.candidates, func(id string) bool { return p.asked[id] })
	}
	return s.claimed, s.candidates
}

// Mains returns the IDs of the trees that nothing calls, or that a file names as its main one.
func (p *Project) Mains() []string {
	return narrow(p.Order, func(id string) bool { return !p.called[id] || p.asked[id] })
}

// Asked returns the ID that the top file gives as the main tree's, or "".
func (p *Project) Asked() string {
	if p.topAsk == nil {
		return ""
	}
	return p.topAsk.Text
}

// narrow returns the IDs that match, or all of them if none does.
func narrow(ids []string, matches func(string) bool) []string {
	if kept := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !matches(id) }); len(kept) > 0 {
		return kept
	}
	return ids
}

func (p *Project) named(id string, askedAt source.Pos) (*def.Tree, error) {
	if tree := p.Trees[id]; tree != nil {
		return tree, nil
	}
	hint := source.Suggest(id, slices.Values(p.Order))
	if hint == "" {
		hint = "; the trees are " + p.list(p.Order)
	}
	return nil, source.Errorf(askedAt, "there is no tree with the ID %q%s", id, hint)
}

func (p *Project) list(ids []string) string {
	const longest = 50
	var names []string
	for _, id := range ids[:min(len(ids), longest)] {
		if id == "" {
			names = append(names, "the one without an ID at "+p.Trees[id].Pos.String())
		} else {
			names = append(names, strconv.Quote(id))
		}
	}
	if len(ids) > longest {
		names = append(names, fmt.Sprintf("and %d more", len(ids)-longest))
	}
	return strings.Join(names, ", ")
}
