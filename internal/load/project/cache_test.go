package project_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
)

func TestACacheChangesNoLoad(t *testing.T) {
	files := fstest.MapFS{}
	for name, inside := range map[string]string{
		"lib":   `<BehaviorTree ID="Lib"><SequenceStar><Step a="b"/></SequenceStar></BehaviorTree><TreeNodesModel><Action ID="A"/></TreeNodesModel>`,
		"step":  `<BehaviorTree ID="Step"><A/></BehaviorTree><TreeNodesModel><SubTree ID="Lib"><input_port name="p"/></SubTree></TreeNodesModel>`,
		"model": `<TreeNodesModel><Action ID="Step"/></TreeNodesModel>`,
		"clash": `<include path="lib"/><BehaviorTree ID="Lib"><B/></BehaviorTree>`,
	} {
		files[name] = &fstest.MapFile{Data: []byte("<root>" + inside + "</root>")}
	}
	cache := new(project.Cache)
	for _, names := range []string{"lib", "lib step", "lib", "lib step model", "lib clash", "lib step", "clash", "lib"} {
		paths := strings.Fields(names)
		describe := func(cache *project.Cache) string {
			p, err := project.Load(paths, project.Options{Catalog: stock.Catalog, FS: files, Cache: cache})
			return fmt.Sprint(report(p, err), len(p.Models), len(p.Trees["Lib"].Ports), p.Trees["Lib"].Err)
		}
		if got, want := describe(cache), describe(nil); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", names, got, want)
		}
	}
	a, _ := project.Load([]string{"lib"}, project.Options{Catalog: stock.Catalog, FS: files, Cache: cache})
	b, _ := project.Load([]string{"lib", "model"}, project.Options{Catalog: stock.Catalog, FS: files, Cache: cache})
	if a.Trees["Lib"].Root != b.Trees["Lib"].Root {
		t.Error("two loads hold the same nodes twice")
	}
}
