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
	var known []string
	for _, n := range h.Nodes {
		keys := []string{n.Path, n.Name, n.Type, n.Subtree}
		if key != "" && slices.Contains(keys, key) {
			uids = append(uids, n.UID)
		}
		known = append(known, keys...)
	}
	if uids != nil {
		return uids, nil
	}
	name, number, isPath := strings.Cut(key, "::")
	if !isPath {
		name, number = "", key
	}
	if uid, err := strconv.Atoi(number); err == nil && uid >= 1 && uid <= len(h.Nodes) {
		if n := h.Nodes[uid-1]; name == "" || name == n.Path || name == n.Name || name == n.Type {
			return []int{uid}, nil
		}
	}
	return nil, fmt.Errorf("no node has the path, name, type or UID %q%s", key, source.Suggest(key, slices.Values(known)))
}
