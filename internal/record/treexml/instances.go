// Package treexml is the XML in which BehaviorTree.CPP describes a tree to its monitors and in its logs:
// one <BehaviorTree> for each use of a subtree, with a UID on every node.
package treexml

import (
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// ListingOrder returns the UIDs as the XML has them: instance by instance, and in pre-order within each.
func ListingOrder(h record.Header) []int {
	order := make([]int, 0, len(h.Nodes))
	for _, members := range instances(h) {
		order = append(order, members...)
	}
	return order
}

// instances returns the UIDs of the main tree, and then those of each use of a subtree.
func instances(h record.Header) (all [][]int) {
	home := make([]int, len(h.Nodes)+1)
	for _, n := range h.Nodes {
		if n.Parent == 0 || isCall(h.Nodes[n.Parent-1]) {
			home[n.UID], all = len(all), append(all, nil)
		} else {
			home[n.UID] = home[n.Parent]
		}
		all[home[n.UID]] = append(all[home[n.UID]], n.UID)
	}
	return all
}

func isCall(n record.Node) bool { return n.Type == def.SubTreeType && !n.Custom }

// ownPath is the last part of a node's path.
func ownPath(n record.Node) string {
	if n.Name == n.Type || n.Name == n.Subtree {
		return n.Name + "::" + strconv.Itoa(n.UID)
	}
	return n.Name
}

// instancePath goes by an instance's top node, since the caller's path differs if it is named after its tree.
func instancePath(h record.Header, top record.Node) string {
	if top.Parent == 0 {
		return ""
	}
	if path, ok := strings.CutSuffix(top.Path.String(), "/"+ownPath(top)); ok {
		return path
	}
	return h.Nodes[top.Parent-1].Path.String()
}
