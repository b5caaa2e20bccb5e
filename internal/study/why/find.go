package why

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/source"
)

// Find returns the UIDs of the nodes that have key as their path, name or type, or else as their UID.
func Find(h record.Header, key string) ([]int, error) {
	var uids []int
	for _, n := range h.Nodes {
		if key != "" && (n.Path.Is(key) || key == n.Name || key == n.Type || key == n.Subtree) {
			uids = append(uids, n.UID)
		}
	}
	if uids != nil {
		return uids, nil
	}
	name, number, isPath := strings.Cut(key, "::")
	if !isPath {
		name, number = "", key
	}
	if uid, err := strconv.Atoi(number); err == nil && uid >= 1 && uid <= len(h.Nodes) {
		if n := h.Nodes[uid-1]; name == "" || n.Path.Is(name) || name == n.Name || name == n.Type {
			return []int{uid}, nil
		}
	}
	var known []string
	for _, n := range h.Nodes {
		if known = append(known, n.Name, n.Type, n.Subtree); n.Path.IsShort() {
			known = append(known, n.Path.String())
		}
	}
	return nil, fmt.Errorf("no node has the path, name, type or UID %q%s", key, source.Suggest(key, slices.Values(known)))
}
