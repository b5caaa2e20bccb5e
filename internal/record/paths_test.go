package record_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

func TestAHeaderKeepsOddPaths(t *testing.T) {
	paths := []string{"", "/", "a/b/c", "a/b/", "a/bc/d", "a//e::7", `"nodes":[`, "a/" + strings.Repeat("long", 30_000) + "/f", "a/g"}
	h := record.Header{Version: record.Version, Tree: `"nodes":[]`, Enums: map[string]int64{"nodes": 1}}
	for i, path := range paths {
		h.Nodes = append(h.Nodes, record.Node{UID: i + 1, Parent: min(i, 1), Path: outline.PathOf(path)})
	}
	var text bytes.Buffer
	whole, _ := json.Marshal(h)
	if err := h.Write(&text); err != nil || text.String() != string(whole)+"\n" {
		t.Fatalf("the header is not as if it were encoded at once: %v", err)
	}
	r, err := record.NewReader(iotest.OneByteReader(&text), "trace", nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, path := range paths {
		if got := r.Header().Nodes[i].Path.String(); got != path {
			t.Errorf("got %q, want %q", got, path)
		}
	}
}
