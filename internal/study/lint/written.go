package lint

import (
	"cmp"
	"slices"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A writtenFile is one file, for the rules that read it as it was written.
type writtenFile struct {
	*checker
	project.Written
	project *project.Project // with the files that it needs
	version spec.Targets
	nodes   []writtenNode
	rule    *rule
}

type writtenNode struct {
	*xmldoc.Element
	tree *xmldoc.Element
	id   string    // of its type
	typ  *def.Type // nil if only the ID is known
}

// checkWritten runs the rules on a file and on those that only it includes. p has all that is loaded with it.
func (c *checker) checkWritten(file string, p *project.Project) {
	a, strongest := c.audience, forAnyone
	for _, w := range p.Written {
		if !a.checked[w.Name] && (w.Name == file || a.included[w.Name]) {
			a.checked[w.Name] = true
			f := newWrittenFile(c, w, p)
			if slices.ContainsFunc(f.nodes, func(n writtenNode) bool {
				return f.isOnlyOurs(n) || n.Attr(def.HaltFirst) != nil || f.scriptExtensions(n) != nil
			}) {
				a.signs[w.Name] = max(a.signs[w.Name], forTicktree)
			}
			f.run()
		}
		strongest = max(strongest, a.signs[w.Name])
	}
	for _, w := range p.Written {
		a.purposes[w.Name] = max(a.purposes[w.Name], strongest)
	}
}

func newWrittenFile(c *checker, w project.Written, p *project.Project) *writtenFile {
	f := &writtenFile{checker: c, Written: w, project: p, version: cmp.Or(c.audience.versions[w.Name], eitherVersion)}
	count := 0
	for range w.Root.Descendants() {
		count++
	}
	f.nodes = make([]writtenNode, 0, count)
	for tree := range w.Root.Named(upgrade.TreeTag) {
		for e := range tree.Descendants() {
			id := upgrade.TypeID(e)
			f.nodes = append(f.nodes, writtenNode{e, tree, id, p.Catalog.TypeOf(id, portNames(e), len(e.Children))})
		}
	}
	return f
}

func (f *writtenFile) run() {
	for _, f.rule = range rules {
		if f.rule.checkFile != nil {
			f.rule.checkFile(f)
		}
	}
}

// loader names the library that would load f.
func (f *writtenFile) loader() string {
	return map[spec.Targets]string{spec.Version3: "BehaviorTree.CPP 3", spec.Version4: "BehaviorTree.CPP 4", eitherVersion: "BehaviorTree.CPP"}[f.version]
}

// refuse holds a warning about an element, which stands unless the file is evidently for Ticktree.
func (f *writtenFile) refuse(e *xmldoc.Element, finding *source.Error) {
	f.hold(e, Warning, finding, mayBeForRobot)
}

func (f *writtenFile) refusef(e *xmldoc.Element, pos source.Pos, format string, args ...any) {
	f.refuse(e, source.Errorf(pos, format, args...))
}

func mayBeForRobot(p purpose) bool { return p == forAnyone || p.isRobot() }

func (f *writtenFile) hold(e *xmldoc.Element, severity Severity, finding *source.Error, stands func(purpose) bool) {
	if !slices.Contains(silenced(&def.Node{Comments: e.Comments()}), f.rule.name) {
		f.audience.held = append(f.audience.held, heldFinding{finding, f.rule, severity, stands})
	}
}
