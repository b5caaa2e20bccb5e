package sim

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/nav2leaves"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// nav2Period is how often Nav2 ticks its tree.
const nav2Period = 10 * time.Millisecond

// PeriodOf returns the period of a scenario that gives none.
func PeriodOf(target spec.Target) time.Duration {
	if target.In(spec.WithNav2) {
		return nav2Period
	}
	return DefaultPeriod
}

// noticeTarget says, for a run that has none, which of its nodes a target would change.
func (s *Simulation) noticeTarget(isVersion3File bool) {
	distro, _ := spec.ParseTarget(os.Getenv("ROS_DISTRO")) // any other release is no help
	possible := spec.Version4
	if isVersion3File && !s.needsVersion4() || distro.In(spec.Version3) {
		possible |= spec.Version3
	}
	var first source.Pos
	var types []string
	var differing spec.Targets
	for _, n := range s.outline.Nodes {
		for _, variant := range n.Impl.Variants {
			if where := variant.Targets & possible; variant.Differs != "" && where != 0 {
				if first, differing = cmp.Or(first, n.Pos), differing|where; !slices.Contains(types, n.Type) {
					types = append(types, n.Type)
				}
			}
		}
	}
	if types == nil {
		return
	}
	example, clue := differing.Names()[0], ""
	switch {
	case distro != spec.NoTarget:
		example, clue = distro.String(), "ROS_DISTRO is "+distro.String()+". "
	case possible&spec.Version3 != 0:
		clue = "The file is in version 3's format, as humble and iron use. "
	default:
		example = spec.Jazzy.String()
	}
	s.dependsOnTarget = true
	s.noticef(first, "this run follows the newest release, but in %v the behaviour of %s differs. %sChoose your robot's with --target %s, or with target: %[4]s in the scenario or in ticktree.yaml",
		differing, plural.List(types), clue, example)
}

func (s *Simulation) needsVersion4() bool {
	return slices.ContainsFunc(s.outline.Nodes, func(n outline.Node) bool {
		return n.Impl.For(spec.Humble) == nil || slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return a.IsScript() && !a.IsBlank() })
	})
}

// noticeLackingLeaves names the mocks that are Nav2's leaves only in other releases. They may be the program's own.
func (s *Simulation) noticeLackingLeaves() {
	told := map[string]bool{}
	for _, n := range s.outline.Nodes {
		if !told[n.Type] {
			told[n.Type] = true
			if lack := nav2leaves.Lack(n.Node, s.target); lack != "" {
				s.noticef(n.Pos, "%s", lack)
			}
		}
	}
}

// noticeEarlyReads names the ports whose entries the robot reads at a moment that no run has.
func (s *Simulation) noticeEarlyReads(target spec.Target) {
	told := map[source.Pos]bool{}
	for _, n := range s.outline.Nodes {
		for _, a := range n.Attrs {
			_, isKey := a.Key()
			if port := n.Impl.Port(a.Name); isKey && port != nil && target.In(port.ReadOnce) && !told[a.Pos] {
				told[a.Pos] = true
				s.noticef(a.Pos, "in %v, %s reads %s once, when the tree is created, and takes its default if the entry is unset then; here it is read as the node runs",
					target, n.Type, a.Name)
			}
		}
	}
}

// checkResults refuses a mock's result that the target does not have.
func (s *Simulation) checkResults(leaf scenario.Leaf, mistakes *source.List) {
	// A program's own node can return it all the same, and a proof's counterexample may say that it did.
	isMocked := func(m match) bool { return s.unknown.program[s.outline.Nodes[m.node].Type] == nil }
	if matches := s.names.find(leaf.Key.Text); len(matches) > 0 && !slices.ContainsFunc(matches, isMocked) {
		return
	}
	if s.target.In(spec.Version3) && slices.ContainsFunc(leaf.Results, func(r scenario.Result) bool { return r.Status == spec.Skipped }) {
		mistakes.Addf(leaf.Key.Pos, "%v has BehaviorTree.CPP 3, in which no node returns SKIPPED; use SUCCESS, FAILURE or RUNNING", s.target)
	}
}

// outputKey returns the entry that a mock's port writes, if it has one. In version 3 a bare name is one.
func (s *Simulation) outputKey(a *def.Attr) (key string, ok bool) {
	if key, isKey := a.Key(); isKey || !s.target.In(spec.Version3) {
		return key, isKey
	}
	return a.Text, !a.IsBlank() && !strings.HasPrefix(a.Text, "@") // no port there can read such an entry
}

// TargetNotices returns those of the notices that are about the target, or its lack, and so bear on a proof too.
func (s *Simulation) TargetNotices() []*source.Error { return s.targetNotices }

// DependsOnTarget reports whether the run has no target, and a likely one would change some node.
func (s *Simulation) DependsOnTarget() bool { return s.dependsOnTarget }
