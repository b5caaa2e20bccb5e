package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
)

// checkKeys finds, before the run, the keys of a scenario that would silently do nothing.
func (s *Simulation) checkKeys(p *project.Project, sc *scenario.Scenario, mistakes *source.List) {
	s.names.project = p
	defer func() { s.names.project = nil }()
	s.checkLeaves(sc.Leaves, mistakes)
	s.checkTriggers(sc.Triggers, mistakes)
	s.checkDraws(sc.Draws, mistakes)
	s.checkWrites(sc.Blackboard)
	for _, c := range sc.At {
		s.checkWrites(c.Set)
		s.checkLeaves(c.Leaves, mistakes)
		s.checkTriggers(c.Triggers, mistakes)
	}
	for _, e := range sc.Expect {
		for _, key := range slices.Concat(e.Started, e.Halted, e.Running, e.NotTicked) {
			s.checkKey(key, mistakes)
		}
	}
}

func (s *Simulation) checkKey(key scenario.Text, mistakes *source.List) []match {
	matches := s.names.find(key.Text)
	// A node of any loaded tree will do, so that one scenario can serve several main trees.
	if len(matches) == 0 && !mistakes.Full() && (s.names.project == nil || !s.names.project.HasNode(key.Text)) {
		mistakes.Addf(key.Pos, "%q is not the path, name or type of any node%s", key.Text, s.names.suggest(key.Text))
	}
	return matches
}

func (s *Simulation) checkLeaves(leaves []scenario.Leaf, mistakes *source.List) {
	for _, leaf := range leaves {
		matches := s.checkKey(leaf.Key, mistakes)
		s.checkResults(leaf, mistakes)
		switch {
		case slices.ContainsFunc(matches, func(m match) bool { return s.mocks[m.node] != nil }):
			s.checkOutputs(leaf, matches)
		case len(matches) > 0:
			s.noticef(leaf.Key.Pos, "%q matches no mock, so it has no effect: %s runs as it is",
				leaf.Key.Text, s.header.Nodes[matches[0].node].Path)
		}
	}
}

// checkOutputs only gives notices, since a tree is free to leave an output unconnected.
func (s *Simulation) checkOutputs(leaf scenario.Leaf, matches []match) {
	if !slices.ContainsFunc(leaf.Results, func(r scenario.Result) bool { return len(r.Outputs)+len(r.Feedback)+len(r.IfHalted) > 0 }) {
		return
	}
	bound, told := map[string]bool{}, map[string]bool{}
	for _, m := range matches {
		for _, a := range s.outline.Nodes[m.node].Attrs {
			if _, ok := s.outputKey(&a); ok && a.IsPort() && s.mocks[m.node] != nil {
				bound[a.Name] = true
			}
		}
	}
	for _, result := range leaf.Results {
		for _, output := range slices.Concat(result.Outputs, result.Feedback, result.IfHalted) {
			if port := output.Key.Text; !bound[port] && !told[port] {
				told[port] = true
				s.noticef(output.Key.Pos, "%q has no port %q that is bound to an {entry}, so this output goes nowhere%s",
					leaf.Key.Text, port, source.Suggest(port, maps.Keys(bound)))
			}
		}
	}
}

// checkEntryName is called during the run, since scripts and changes can add entries. Without it,
// a misspelled entry that is expected to be unset would always pass.
func (s *Simulation) checkEntryName(name scenario.Text) {
	if !s.entries.Has(rootKey(name.Text)) {
		s.noticef(name.Pos, "the tree does not use an entry %q, and nothing has written it so far%s", name.Text, s.entryHints.Suggest(name.Text, s.entries.ShortNames()))
	}
}

// checkWrites speaks only of near misses, since one scenario's entries may serve several trees.
func (s *Simulation) checkWrites(writes []scenario.Entry) {
	hints := &s.entryHints
	for _, w := range writes {
		key, wasSpent := rootKey(w.Key.Text), hints.Spent()
		if s.entries.Has(key) {
			continue
		}
		if hint := hints.Suggest(key, s.entries.ShortNames()); hint != "" {
			s.noticef(w.Key.Pos, "the tree does not use an entry %q%s", w.Key.Text, hint)
		}
		if hints.Spent() && !wasSpent {
			s.noticef(w.Key.Pos, "there are so many entries that the tree does not use that those after this one are not checked for typos")
		}
	}
}

// checkEntriesExist refuses a check of an entry that neither the tree nor the scenario knows, which would always be unset.
func (s *Simulation) checkEntriesExist(sc *scenario.Scenario, mistakes *source.List) {
	var written map[string]bool
	for _, c := range sc.Checks {
		for _, event := range c.Events {
			for _, e := range event.Values {
				key := rootKey(e.Key.Text)
				if event.Kind != scenario.HasEntries || s.entries.Has(key) || mistakes.Full() {
					continue
				}
				if written == nil {
					written = s.writtenBy(sc)
				}
				if !written[key] {
					mistakes.Addf(e.Key.Pos, "neither the tree nor the scenario has an entry %q%s",
						key, cmp.Or(s.entryHints.Suggest(key, s.entries.ShortNames()), s.entryHints.Suggest(key, maps.Keys(written))))
				}
			}
		}
	}
}

// writtenBy returns the names of the entries that a scenario sets, by itself or in the scripts of its mocks.
func (s *Simulation) writtenBy(sc *scenario.Scenario) map[string]bool {
	written := map[string]bool{}
	for _, c := range append([]scenario.Change{{Set: sc.Blackboard, Leaves: sc.Leaves}}, sc.At...) {
		for _, e := range c.Set {
			written[rootKey(e.Key.Text)] = true
		}
		for _, leaf := range c.Leaves {
			for _, key := range scriptedKeys(leaf.Results) {
				for _, m := range s.names.find(leaf.Key.Text) {
					entry := s.outline.Resolve(s.outline.Nodes[m.node].Scope, key)
					written[s.outline.Qualify(entry.Scope, entry.Key)] = true
				}
			}
		}
	}
	return written
}

func scriptedKeys(results []scenario.Result) (keys []string) {
	for _, r := range results {
		if code, err := script.Parse(r.Script.Text); err == nil {
			for _, use := range code.Uses() {
				if use.Writes {
					keys = append(keys, use.Name)
				}
			}
		}
	}
	return keys
}
