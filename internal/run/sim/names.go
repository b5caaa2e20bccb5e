package sim

import (
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A closeness says how a key matches a node. The closer key wins.
type closeness uint8

const (
	byWildcard closeness = iota + 1
	byType
	byName
	byPath
	byUID
)

type match struct {
	node int32
	closeness
}

// names finds the nodes that a scenario's keys stand for.
type names struct {
	nodes   []record.Node
	project *project.Project // only while the scenario is checked, so that a run does not hold its trees twice
	index   *outline.Index
	found   map[string][]match
	hints   source.Suggester
}

func newNames(o *outline.Outline, nodes []record.Node) *names {
	return &names{nodes: nodes, index: outline.NewIndex(o), found: map[string][]match{}}
}

// Find returns the UIDs of the nodes whose path, name or type a key matches.
func (s *Simulation) Find(key string) (uids []int) {
	for _, m := range s.names.find(key) {
		uids = append(uids, int(m.node)+1)
	}
	return uids
}

// find returns the matches in the running tree, in UID order.
func (x *names) find(key string) []match {
	if i, ok := x.numbered(key); ok {
		return []match{{i, byUID}}
	}
	matches, done := x.found[key]
	if !done {
		for i := range x.index.Find(key) {
			matches = append(matches, match{i, closenessOf(key, &x.nodes[i])})
		}
		x.found[key] = matches
	}
	return matches
}

// numbered reads path::uid, which tells apart nodes that have one path.
func (x *names) numbered(key string) (int32, bool) {
	at := strings.LastIndex(key, "::")
	if at < 0 {
		return 0, false
	}
	uid, err := strconv.Atoi(key[at+len("::"):])
	return int32(uid - 1), err == nil && uid >= 1 && uid <= len(x.nodes) && x.nodes[uid-1].Path.Is(key[:at])
}

// Key returns a key that matches one node alone: its path, with its UID if that is needed.
func (s *Simulation) Key(uid int) string {
	path := s.header.Nodes[uid-1].Path.String()
	if len(s.names.find(path)) == 1 {
		return path
	}
	return path + "::" + strconv.Itoa(uid)
}

// Suggest returns a hint for a key that matches no node, or "".
func (s *Simulation) Suggest(key string) string { return s.names.suggest(key) }

func (x *names) suggest(key string) string { return x.hints.Suggest(key, x.index.Keys()) }

// closenessOf is for a node that the key matches.
func closenessOf(key string, n *record.Node) closeness {
	switch {
	case n.Path.Is(key):
		return byPath
	case key == n.Name:
		return byName
	case key == n.Type:
		return byType
	}
	return byWildcard
}
