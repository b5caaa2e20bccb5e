package lint

import (
	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var ticktreeOnly = &rule{
	name: "ticktree-only",
	help: "Only Ticktree has this node, attribute or part of a script, and the file is evidently for a robot: there is a target, or it uses Nav2's nodes or ROS packages. If your robot has a node of that name, declare it in a model.",
	bad:  `<PipelineSequence><Hysteresis value="{charge}" on="30" off="20"/><Drive/></PipelineSequence>`,
	good: `<PipelineSequence><ScriptCondition code="full := charge >= 30 || full && charge > 20"/><Drive/></PipelineSequence>`,
	checkFile: func(f *writtenFile) {
		for _, n := range f.nodes {
			if f.isOnlyOurs(n) {
				f.hold(n.Element, Warning, source.Errorf(n.Pos, "only Ticktree has %s, so a robot will refuse the tree; %s", n.id, n.typ.Portable), purpose.isRobot)
			}
			for _, finding := range f.scriptExtensions(n) {
				f.hold(n.Element, Warning, finding, purpose.isRobot)
			}
			a := n.Attr(def.HaltFirst)
			if a == nil {
				continue
			}
			outcome := "ignores it, and halts the old branch after the new one's first tick"
			if f.version == spec.Version3 {
				outcome = "refuses the tree"
			}
			f.hold(n.Element, Warning, source.Errorf(a.Pos, "only Ticktree has %s, so a robot %s; remove it, and begin the new branch with a short Delay, so that the old one is halted before it acts",
				a.Name, outcome), purpose.isRobot)
		}
	},
}

// isOnlyOurs is false if a model that no Go program wrote lists the type, since the robot then has one of its own.
func (f *writtenFile) isOnlyOurs(n writtenNode) bool {
	if n.typ == nil || n.typ.Origin != spec.Ticktree {
		return false
	}
	model := f.project.Catalog.Model(n.id)
	return model == nil || model.StatesOrigin
}

func (f *writtenFile) scriptExtensions(n writtenNode) (findings []*source.Error) {
	for _, written := range n.Attrs {
		a := def.Attr{Name: written.Name, Text: written.Value, Pos: written.Pos}
		isScript := a.IsScript() || n.typ != nil && n.typ.Origin != spec.Ticktree && n.typ.Port(a.Name) != nil && n.typ.Port(a.Name).IsScript()
		if !isScript {
			continue
		}
		if parsed, err := script.Parse(a.Text); err == nil {
			if what, offset := parsed.Extension(); what != "" {
				findings = append(findings, source.Errorf(a.PosAt(offset),
					"only Ticktree's scripts have %s, so a robot will refuse the tree; use operators, or have a node write the value to an entry", what))
			}
		}
	}
	return findings
}
