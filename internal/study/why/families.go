package why

import "github.com/ticktree/ticktree/internal/tree/spec"

// A family words the rules of one flow. A part that is nil, or finds nothing, leaves it to the type's own words,
// and then to the scene.
type family struct {
	withheld func(s *scene) string                        // why it ticked no child
	leftOut  func(s *scene, child *node) finding          // why it ticked other children, but not this one
	gave     func(s *scene) finding                       // why it gave its result, having ticked a child
	cutOff   func(s *scene, halt int) finding             // why it halted a child, if not as leftOut says
	chose    func(s *scene, i int, target string) finding // why it started a child
}

func familyOf(rules *spec.Spec) family {
	switch rules.Flow {
	case spec.InOrder:
		if rules.PortFor(spec.StartAt) != nil {
			return persistent
		}
		return linear
	case spec.Reactive:
		return reactive
	case spec.Overlap:
		return overlap
	case spec.SideBySide:
		return parallel
	case spec.Branch:
		return branch
	case spec.Switch:
		return switcher
	case spec.Catch:
		return tryCatch
	case spec.CleanUp:
		return cleanUp
	case spec.Recover:
		return recovery
	case spec.Rotate:
		return roundRobin
	case spec.Modes:
		return modes
	case spec.Shuffled:
		return shuffled
	case spec.Pausing:
		return pausing
	case spec.Ranked:
		return ranked
	case spec.ByName:
		return byName
	case spec.Through:
		return through
	case spec.Repeating:
		return rounds
	case spec.Wrap, spec.Gate, spec.EachItem:
		return decorator
	}
	return family{}
}
