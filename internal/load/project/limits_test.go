package project_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
)

func tree(nodes string) string {
	return `<root><BehaviorTree ID="T">` + nodes + `</BehaviorTree></root>`
}

func TestDepthLimit(t *testing.T) {
	load := func(depth int) error {
		_, err := project.Load([]string{"t.xml"}, oneFile(tree(strings.Repeat("<A>", depth)+strings.Repeat("</A>", depth))))
		return err
	}
	if err := load(1000); err != nil {
		t.Error(err)
	}
	wantError(t, load(1001), "t.xml:1:3028: the tree is deeper than the limit of 1,000 levels")
	wantError(t, load(200_000), "t.xml:1:3028: the tree is deeper")
}

func TestTooManyNodesAreRefusedUnbuilt(t *testing.T) {
	options := oneFile(tree("<Sequence>" + strings.Repeat("<A/>", 1_000_000) + "</Sequence>"))
	allocations := testing.AllocsPerRun(1, func() {
		_, err := project.Load([]string{"t.xml"}, options)
		wantError(t, err, "limit of 1,000,000 nodes")
	})
	if allocations > 1000 {
		t.Errorf("the refusal took %v allocations", allocations)
	}
}

func TestIncludeDepthLimit(t *testing.T) {
	load := func(depth int) error {
		files := fstest.MapFS{fmt.Sprint(depth): {Data: []byte(tree("<A/>"))}}
		for i := range depth {
			// Twice, which would double the work at each level if a file were read again.
			files[fmt.Sprint(i)] = &fstest.MapFile{Data: fmt.Appendf(nil, `<root><include path="%d"/><include path="./%[1]d"/></root>`, i+1)}
		}
		_, err := project.Load([]string{"0"}, project.Options{Catalog: stock.Catalog, FS: files})
		return err
	}
	if err := load(100); err != nil {
		t.Error(err)
	}
	wantError(t, load(101), "100:1:7: includes are nested deeper than the limit of 100")
}

func TestSizeLimitCountsAllFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is very large")
	}
	half := &fstest.MapFile{Data: []byte("<root/><!--" + strings.Repeat("x", 32<<20) + "-->")}
	_, err := project.Load([]string{"a.xml", "b.xml"}, project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"a.xml": half, "b.xml": half}})
	wantError(t, err, "b.xml:1:1: with this file there is more than the limit of 64 MiB of XML")
}
