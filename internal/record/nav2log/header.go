package nav2log

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// rooted returns a header whose only node stands for the bag. Its rules are unknown, so tools claim nothing of it.
func rooted(name string) record.Header {
	root := record.Node{UID: 1, Type: "Bag", Name: name, Path: outline.PathOf(name), Category: string(spec.Control), Custom: true}
	return record.Header{Version: record.Version, Tree: name, Nodes: []record.Node{root}}
}

// join puts trees side by side, and gives each its offset. A path begins with the name of its tree's file.
func join(trees []*follower) record.Header {
	h, taken := rooted("(goals)"), map[string]bool{}
	var paths outline.PathSharer
	for _, f := range trees {
		prefix := strings.TrimSuffix(filepath.Base(f.File), filepath.Ext(f.File))
		if taken[prefix] {
			prefix += "::" + strconv.Itoa(len(h.Nodes)+1)
		}
		f.offset, h.Target, taken[prefix] = len(h.Nodes), f.Header.Target, true
		for _, n := range f.Header.Nodes {
			if n.UID += f.offset; n.Parent == 0 {
				n.Parent = 1
			} else {
				n.Parent += f.offset
			}
			n.Path, _ = paths.Share(prefix + "/" + n.Path.String())
			h.Nodes = append(h.Nodes, n)
		}
	}
	h.SetSpecs(func(n *record.Node, _ int) *spec.Spec { return n.Spec })
	return h
}
