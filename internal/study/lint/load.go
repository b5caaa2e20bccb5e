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
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A unit is one file, with what it includes and the files that define the trees which it calls.
type unit struct {
	*project.Project
	file     string
	broken   bool // some of it could not be read
	complete bool // the user vouches that Models has every type
	used     map[string]bool
}

// Check checks every tree in files and folders. modelFiles describe all the program's node types.
func Check(paths, modelFiles []string) []Finding {
	found := findings{}
	files, err := project.List(paths)
	found.addErrors(Error, source.Split(err))
	given := map[string]*def.Type{}
	if len(modelFiles) > 0 {
		p, err := stock.Load(modelFiles)
		if given = p.Models; err == nil && len(given) == 0 {
			err = source.Errorf(source.Place(modelFiles[0], 0, 0), "it describes no node: a model file needs a <TreeNodesModel> with entries")
		}
		if err != nil {
			found.addErrors(Error, source.Split(err))
			return found.sorted()
		}
	}
	var alone, units []*unit
	for _, file := range files {
		p, err := stock.Load([]string{file})
		found.addErrors(Error, source.Split(err))
		alone = append(alone, &unit{Project: p, file: file, broken: err != nil})
	}
	for _, u := range alone {
		found.addErrors(Error, source.Split(u.checkMain(alone)))
		u = u.withNeighbours(alone)
		found.addErrors(Warning, u.Warnings)
		maps.Copy(u.Models, given)
		u.complete = len(modelFiles) > 0
		u.bind()
		units = append(units, u)
	}
	found.checkUnits(units)
	return found.sorted()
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
func (u *unit) withNeighbours(all []*unit) *unit {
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
		p, _ := stock.Load(files) // each file's errors were reported when it was loaded alone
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
		project.Walk(tree.Root, func(n *def.Node) {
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
				if _, err := inside.Compile(tree, u.Trees); !u.broken {
					f.addErrors(Error, source.Split(err))
				}
				o, err := outline.Expand(tree, u.Trees) // Compile has reported its errors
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
		project.Walk(todo[0].Root, func(n *def.Node) {
			if callee := u.Trees[n.Callee]; n.IsSubTree() && callee != nil && !checked[place(callee.Pos)] {
				checked[place(callee.Pos)], todo = true, append(todo, callee)
			}
		})
	}
}
