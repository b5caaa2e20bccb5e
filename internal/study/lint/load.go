package lint

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A unit is one file, with what it includes and the files that define the trees which it calls.
type unit struct {
	*project.Project
	file           string
	broken         bool             // some of it could not be read
	given          *project.Project // the models for which the user vouches that they have every type; nil if there are none
	isProgramKnown bool             // those are all exact
	bound          *catalog.Binder
	used           map[string]bool // the types of its nodes
}

// Check checks every tree in files and folders. modelFiles describe all the program's node types.
func Check(paths, modelFiles []string) []Finding {
	found := findings{}
	files, err := project.List(paths)
	found.addErrors(Error, source.Split(err))
	var given *project.Project
	known := stock.Catalog
	if len(modelFiles) > 0 {
		given, err = stock.Load(modelFiles)
		if known = given.Catalog; err == nil && len(given.Models) == 0 {
			err = source.Errorf(source.Place(modelFiles[0], 0, 0), "it describes no node: a model file needs a <TreeNodesModel> with entries")
		}
		if err != nil {
			found.addErrors(Error, source.Split(err))
			return found.sorted()
		}
		found.addErrors(Warning, given.Warnings)
	}
	var alone, units []*unit
	for _, file := range files {
		p, err := project.Load([]string{file}, project.Options{Catalog: known})
		found.addErrors(Error, source.Split(err))
		alone = append(alone, &unit{Project: p, file: file, broken: err != nil})
	}
	for _, u := range alone {
		found.addErrors(Error, source.Split(u.checkMain(alone)))
		u = u.withNeighbours(alone, known)
		found.addErrors(Warning, u.Warnings)
		u.bind(given)
		units = append(units, u)
	}
	found.checkUnits(units)
	return found.sorted()
}

func (u *unit) bind(given *project.Project) {
	u.given, u.bound, u.used = given, u.Catalog.Bind(u.Trees), map[string]bool{}
	if given != nil {
		maps.Copy(u.Enums, given.Enums)
		u.isProgramKnown = !slices.ContainsFunc(slices.Collect(maps.Values(given.Models)), func(t *def.Type) bool { return !t.Exact && t.Category != spec.SubTree })
	}
	for _, tree := range u.Trees {
		tree.Root.Walk(func(n *def.Node) { u.used[n.Type] = true })
	}
}

// checkMain reports a main tree that u names and no file defines.
func (u *unit) checkMain(all []*unit) error {
	id := u.Asked()
	if id == "" || u.broken || len(u.Trees) == 0 || slices.ContainsFunc(all, func(other *unit) bool { return other.Trees[id] != nil }) {
		return nil
	}
	_, err := u.Main("")
	return err
}

// withNeighbours loads u again with the model files in and above its folder, and with the nearest
// definition of each tree that it lacks. Other files stay out: they may use the same IDs for other things.
func (u *unit) withNeighbours(all []*unit, known *catalog.Catalog) *unit {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b *unit) int { return u.nearness(b) - u.nearness(a) })
	files := []string{u.file}
	for _, other := range all {
		above := u.nearness(other) == len(folders(other.file))
		if other != u && above && len(other.Trees) == 0 && len(other.Models) > 0 {
			files = append(files, other.file)
		}
	}
	for {
		p, _ := project.Load(files, project.Options{Catalog: known}) // each file's errors were reported when it was loaded alone
		missing := slices.DeleteFunc(callees(p), func(id string) bool { return p.Trees[id] != nil })
		i := slices.IndexFunc(all, func(other *unit) bool {
			return !slices.Contains(files, other.file) && slices.ContainsFunc(missing, func(id string) bool { return other.Trees[id] != nil })
		})
		if i < 0 {
			u.preferOwnTrees(p)
			return &unit{Project: p, file: u.file, broken: u.broken}
		}
		files = append(files, all[i].file)
	}
}

// preferOwnTrees undoes the clash between a tree of u's and a neighbour's of the same ID.
func (u *unit) preferOwnTrees(p *project.Project) {
	for id, tree := range u.Trees {
		if joined := p.Trees[id]; joined != nil && tree.Err == nil {
			joined.Err = nil
		}
	}
}

func folders(file string) []string {
	return slices.DeleteFunc(strings.Split(filepath.ToSlash(filepath.Dir(file)), "/"), func(name string) bool { return name == "." })
}

func (u *unit) nearness(other *unit) (shared int) {
	a, b := folders(u.file), folders(other.file)
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared
}

func callees(p *project.Project) (ids []string) {
	for _, tree := range p.Trees {
		tree.Root.Walk(func(n *def.Node) {
			if n.Callee != "" {
				ids = append(ids, n.Callee)
			}
		})
	}
	return ids
}

// place identifies a definition across the loads of its file.
func place(pos source.Pos) string { return filepath.Clean(pos.String()) }

// checkUnits checks the trees that nothing calls, and then those that this did not reach.
func (f findings) checkUnits(units []*unit) {
	called, checked := map[string]bool{}, map[string]bool{}
	for _, u := range units {
		for _, id := range callees(u.Project) {
			if tree := u.Trees[id]; tree != nil {
				called[place(tree.Pos)] = true
			}
		}
	}
	for _, leftovers := range []bool{false, true} {
		for _, u := range units {
			for _, id := range u.Order {
				tree := u.Trees[id]
				if at := place(tree.Pos); checked[at] || called[at] && !leftovers {
					continue
				}
				checked[place(tree.Pos)] = true
				if err := inside.Check(u.bound.Tree(id), u.bound, u.Enums, u.Catalog.Target()); !u.broken {
					f.addErrors(Error, source.Split(err))
				}
				o, err := outline.Expand(u.bound.Tree(id), u.bound) // Check has reported its errors
				if _, refused := errors.AsType[outline.LimitError](err); refused {
					u.passOverCallees(tree, checked)
				}
				if o == nil {
					continue
				}
				for _, s := range o.Scopes[1:] {
					checked[place(u.Trees[o.Nodes[s.Caller].Callee].Pos)] = true
				}
				newPass(u, o, f).run()
			}
		}
	}
}

// passOverCallees keeps the parts of a tree that is past a limit from being expanded, each nearly as large.
func (u *unit) passOverCallees(tree *def.Tree, checked map[string]bool) {
	for todo := []*def.Tree{tree}; len(todo) > 0; todo = todo[1:] {
		todo[0].Root.Walk(func(n *def.Node) {
			if callee := u.Trees[n.Callee]; n.IsSubTree() && callee != nil && !checked[place(callee.Pos)] {
				checked[place(callee.Pos)], todo = true, append(todo, callee)
			}
		})
	}
}
