package lint

import (
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var oldName = &rule{
	name: "old-name",
	help: "The file spells this as an older BehaviorTree.CPP did. It runs here, but the version that the file or the target states refuses it, or reads it otherwise. bt fmt -w upgrades a whole file to version 4.",
	bad:  "<SequenceStar><Beep/><Drive/></SequenceStar>",
	good: "<SequenceWithMemory><Beep/><Drive/></SequenceWithMemory>",
	checkFile: func(f *writtenFile) {
		if f.version == eitherVersion { // it may be for a release that had the name
			return
		}
		for e, finding := range upgrade.Outdated(f.Root, f.Context, f.version) {
			f.refuse(e, finding)
		}
		if f.version != spec.Version4 || f.project.Catalog.Target() != spec.NoTarget { // the compiler holds types to a target
			return
		}
		for _, n := range f.nodes {
			if n.typ != nil && n.typ.Origin == spec.BTCPP && n.typ.For(spec.BTCPP4) == nil && f.project.Catalog.Model(n.id) == nil {
				f.refusef(n.Element, n.Pos, "BehaviorTree.CPP 4 has no %s; run bt fmt -w, and if that leaves it, %s", n.id, n.typ.Portable)
			}
		}
	},
}
