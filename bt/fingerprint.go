package bt

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/def"
	"github.com/ticktree/ticktree/internal/saved"
)

const fingerprintBytes = saved.FingerprintBytes

// computeFingerprint sums up what a saved state depends on: the structure, types, attributes and enums.
// Names, notes, positions and the order of attributes are left out, so tidying a file keeps its saves valid.
// Saves hold the result, so it must never change for a tree that it once covered.
func (t *Tree) computeFingerprint() [fingerprintBytes]byte {
	sum := sha256.New()
	var line []byte
	for _, n := range t.outline.Nodes {
		var attrs []string
		for i := range n.Attrs {
			if a := &n.Attrs[i]; a.IsPort() || slices.Contains(def.Reserved, a.Name) {
				attrs = append(attrs, a.Name+"="+a.Spelled())
			}
		}
		slices.Sort(attrs)
		line = fmt.Appendf(line[:0], "%d %d:%s", n.Parent, len(n.Type), n.Type)
		for _, attr := range attrs {
			line = fmt.Appendf(line, " %d:%s", len(attr), attr)
		}
		sum.Write(append(line, '\n'))
	}
	for _, name := range slices.Sorted(maps.Keys(t.enums)) {
		sum.Write(fmt.Appendf(nil, "%d:%s=%d\n", len(name), name, t.enums[name]))
	}
	return [fingerprintBytes]byte(sum.Sum(nil))
}
