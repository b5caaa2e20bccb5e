package lint

import (
	"slices"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var noMainTree = &rule{
	name: "no-main-tree",
	help: "The file has several trees and does not say which is the main one. We take the one that no other calls, but BehaviorTree.CPP does not guess. That does no harm if your program asks for the tree by its ID.",
	bad:  `<root BTCPP_format="4">` + twoTrees,
	good: `<root BTCPP_format="4" main_tree_to_execute="Main">` + twoTrees,
	checkFile: func(f *writtenFile) {
		trees := slices.Collect(f.Root.Named(upgrade.TreeTag))
		if f.Root.Get(upgrade.MainAttr) != "" || len(trees) == 0 || f.audience.included[f.Name] {
			return
		}
		// Version 4 goes by the trees of the file itself, and version 3 by all that it has loaded.
		if len(trees) == 1 && (f.version != spec.Version3 || len(f.load(f.Name).Trees) == 1) {
			return
		}
		c, example := f.checker, "…"
		var places []string
		for _, tree := range trees {
			if loaded := f.project.Trees[tree.Get(upgrade.IDAttr)]; loaded != nil {
				places = append(places, c.place(loaded))
			}
		}
		if main, err := f.load(f.Name).Main(""); err == nil {
			example = main.ID
		}
		finding := source.Errorf(f.Root.Pos, "%s does not guess which tree is the main one; put %s=%q on <%s>, unless your program asks for a tree by its ID",
			f.loader(), upgrade.MainAttr, example, upgrade.RootTag)
		f.hold(f.Root, Note, finding, func(p purpose) bool { // a file whose trees are all called is a library
			return mayBeForRobot(p) && slices.ContainsFunc(places, func(at string) bool { return !c.called[at] })
		})
	},
}

const twoTrees = `
  <BehaviorTree ID="Main"><SubTree ID="Greet"/></BehaviorTree>
  <BehaviorTree ID="Greet"><Beep/></BehaviorTree>
</root>`
