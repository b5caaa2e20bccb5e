package sim

import (
	"maps"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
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
	project *project.Project
	exact   map[string][]match // built at the first look-up
	wild    map[string][]match
	others  map[string]bool // what the nodes of all loaded trees go by, built at the first miss
}

func newNames(nodes []record.Node, p *project.Project) *names {
	return &names{nodes: nodes, project: p, wild: map[string][]match{}}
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
	if !strings.Contains(key, "*") {
		return x.index()[key]
	}
	matches, done := x.wild[key]
	if done {
		return matches
	}
	parts := strings.Split(key, "*")
	for i, n := range x.nodes {
		if c := closenessOf(key, n); c > 0 {
			matches = append(matches, match{int32(i), c})
		} else if fits(parts, n.Path) || fits(parts, n.Name) || fits(parts, n.Type) {
			matches = append(matches, match{int32(i), byWildcard})
		}
	}
	x.wild[key] = matches
	return matches
}

// numbered reads path::uid, which tells apart nodes that have one path.
func (x *names) numbered(key string) (int32, bool) {
	at := strings.LastIndex(key, "::")
	if at < 0 {
		return 0, false
	}
	uid, err := strconv.Atoi(key[at+len("::"):])
	return int32(uid - 1), err == nil && uid >= 1 && uid <= len(x.nodes) && x.nodes[uid-1].Path == key[:at]
}

// Key returns a key that matches one node alone: its path, with its UID if that is needed.
func (s *Simulation) Key(uid int) string {
	path := s.header.Nodes[uid-1].Path
	if len(s.names.find(path)) == 1 {
		return path
	}
	return path + "::" + strconv.Itoa(uid)
}

// Suggest returns a hint for a key that matches no node, or "".
func (s *Simulation) Suggest(key string) string { return s.names.suggest(key) }

func (x *names) index() map[string][]match {
	if x.exact == nil {
		x.exact = map[string][]match{}
		for i, n := range x.nodes {
			for c, key := range [...]string{byType: n.Type, byName: n.Name, byPath: n.Path} {
				if c >= int(byType) && closenessOf(key, n) == closeness(c) {
					x.exact[key] = append(x.exact[key], match{int32(i), closeness(c)})
				}
			}
		}
	}
	return x.exact
}

func closenessOf(key string, n record.Node) closeness {
	switch key {
	case n.Path:
		return byPath
	case n.Name:
		return byName
	case n.Type:
		return byType
	}
	return 0
}

// fits reports whether text is the parts in order, with anything between them. It is not
// path.Match, for which /, ? and [ are special, as they must not be in a node's name.
func fits(parts []string, text string) bool {
	text, ok := strings.CutPrefix(text, parts[0])
	last := len(parts) - 1
	if last == 0 {
		return ok && text == ""
	}
	for i := 1; ok && i < last; i++ {
		_, text, ok = strings.Cut(text, parts[i])
	}
	return ok && strings.HasSuffix(text, parts[last])
}

// inAnyTree reports whether a key matches a node of some loaded tree, so that one scenario can
// serve several main trees.
func (x *names) inAnyTree(key string) bool {
	if x.others == nil {
		x.others = namesIn(x.project)
	}
	if !strings.Contains(key, "*") {
		return x.others[key]
	}
	parts := strings.Split(key, "*")
	for name := range x.others {
		if fits(parts, name) {
			return true
		}
	}
	return false
}

func namesIn(p *project.Project) map[string]bool {
	all := map[string]bool{}
	for _, tree := range p.Trees {
		tree.Root.Walk(func(n *def.Node) { all[n.Type], all[n.DisplayName()] = true, true })
	}
	// Paths depend on the main tree. Trying each as that could take quadratic time.
	budget := 1_000_000
	for _, id := range p.Order {
		o, _ := outline.Expand(p.Trees[id], p.Trees)
		if o == nil {
			continue
		}
		for i := range o.Nodes {
			all[o.Path(int32(i))] = true
		}
		if budget -= len(o.Nodes); budget < 0 {
			break
		}
	}
	return all
}

func (x *names) suggest(key string) string { return source.Suggest(key, maps.Keys(x.index())) }
