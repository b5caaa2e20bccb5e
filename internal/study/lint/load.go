package lint

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A checker is what the units of one check share.
type checker struct {
	*neighbourhood
	setup          *stock.Setup
	given          *project.Project // the models for which the user vouches that they have every type; nil if there are none
	isProgramKnown bool             // those are all exact

	treeHints, typeHints source.Suggester
	typeIDs              slipIndex // of the stock and of every file's models

	audience        *audience
	places          map[source.Pos]string
	called, checked map[string]bool // trees, by place
	needs           map[string]bool // see Needs; nil in a check
}

// A unit is one file, with what it includes and the files that define the trees which it calls.
type unit struct {
	*checker
	*project.Project
	around  []folder
	bound   *catalog.Binder
	guesses map[typeUse]guess
}

func newChecker(setup *stock.Setup, found findings) *checker {
	c := &checker{
		neighbourhood: newNeighbourhood(setup.Options), setup: setup, given: setup.Models, audience: newAudience(),
		places: map[source.Pos]string{}, called: map[string]bool{}, checked: map[string]bool{},
	}
	if c.given != nil {
		found.addErrors(Warning, c.given.Warnings)
		c.isProgramKnown = !slices.ContainsFunc(slices.Collect(maps.Values(c.given.Models)), func(t *def.Type) bool { return !t.Exact && t.Category != spec.SubTree })
	}
	return c
}

// A plan says how to load a unit again.
type plan struct {
	files  []string // its own comes first
	broken bool     // some of its own could not be read
	trees  []string // the places of those that it has and no earlier unit has
}

// checkFiles checks the trees that nothing calls, and then those that this did not reach.
func (c *checker) checkFiles(files []string, found findings) {
	plans := make([]plan, len(files))
	for t := range stock.Catalog.Types() {
		c.typeIDs.add(t.ID)
	}
	for i, file := range files {
		p, err := c.add(file)
		found.addErrors(Error, source.Split(err))
		plans[i].broken = err != nil
		c.noteSigns(p)
		for id := range p.Models {
			c.typeIDs.add(id)
		}
	}
	planned := map[string]bool{}
	for i, file := range files {
		if !plans[i].broken {
			found.addErrors(Error, source.Split(c.checkMain(file)))
		}
		var p *project.Project
		plans[i].files, p = c.join(file)
		found.addErrors(Warning, p.Warnings)
		c.checkWritten(file, p)
		for _, tree := range p.Trees {
			if at := c.place(tree); !planned[at] {
				planned[at], plans[i].trees = true, append(plans[i].trees, at)
			}
			tree.Root.Walk(func(n *def.Node) {
				if callee := p.Trees[n.Callee]; n.Callee != "" && callee != nil {
					c.called[c.place(callee)] = true
				}
			})
		}
	}
	c.audience.release(found)
	for _, leftovers := range []bool{false, true} {
		isDue := func(at string) bool { return !c.checked[at] && (leftovers || !c.called[at]) }
		for _, plan := range plans {
			if !slices.ContainsFunc(plan.trees, isDue) {
				continue
			}
			u := c.newUnit(plan.files)
			for _, id := range u.Order {
				if isDue(c.place(u.Trees[id])) {
					u.checkTree(id, plan.broken, found)
				}
			}
		}
	}
}

// checkMain reports a main tree that a file names and no file defines.
func (c *checker) checkMain(file string) error {
	p := c.load(file)
	if _, defined := c.nearest(foldersAround(file), p.Asked()); defined || p.Asked() == "" || len(p.Trees) == 0 {
		return nil
	}
	_, err := p.Main("")
	return err
}

// place identifies a definition, under whatever name its file was loaded.
func (c *checker) place(tree *def.Tree) string {
	if c.places[tree.Pos] == "" {
		c.places[tree.Pos] = filepath.Clean(tree.Pos.String())
	}
	return c.places[tree.Pos]
}

func (c *checker) newUnit(files []string) *unit {
	u := &unit{checker: c, Project: c.load(files...), around: foldersAround(files[0]), guesses: map[typeUse]guess{}}
	// This undoes the clash between one of the file's own trees and a neighbour's of the same ID.
	for id, own := range c.load(files[0]).Trees {
		if joined := u.Trees[id]; joined != nil && own.Err == nil {
			joined.Err = nil
		}
	}
	maps.Copy(u.Enums, c.setup.Enums)
	u.bound = u.Catalog.Bind(callable{u.Trees, u})
	return u
}

// callable is the [def.Library] of a unit.
type callable struct {
	def.Trees
	unit *unit
}

// Tree gives a tree in a file that could not be read that file's mistakes, so that a call of it is no further one.
func (c callable) Tree(id string) *def.Tree {
	if tree := c.Trees[id]; tree != nil {
		return tree
	}
	if o, _ := c.unit.nearest(c.unit.around, id); o.unread != nil {
		return &def.Tree{ID: id, Err: o.unread}
	}
	return nil
}

func (c callable) Nearest(id string) string { return c.unit.treeHints.Nearest(id, c.IDs()) }

// Between these sizes a tree is worth a second core, and the memory of doing two things at once does not matter.
const fewNodes, manyNodes = 500, 50_000

func (u *unit) checkTree(id string, broken bool, found findings) {
	u.checked[u.place(u.Trees[id])] = true
	main, refusals := u.bound.Tree(id), make(chan error, 1)
	compile := func() { refusals <- inside.Check(main, u.bound, u.Enums, u.Catalog.Target()) }
	o, err := outline.ExpandSoundPart(main, u.bound) // the compiler reports its errors
	if err == nil && len(o.Nodes) > fewNodes && len(o.Nodes) < manyNodes {
		go compile() // beside the rules: all that it calls is bound by now, so it changes nothing
	} else {
		compile()
	}
	defer func() {
		if err := <-refusals; !broken {
			found.addErrors(Error, source.Split(err))
		}
	}()
	if _, refused := errors.AsType[outline.LimitError](err); refused {
		u.passOverCallees(u.Trees[id])
	}
	if o == nil {
		return
	}
	p := newPass(u, o, found)
	p.isCalled = u.called[u.place(u.Trees[id])]
	for _, s := range o.Scopes[1:] {
		if !p.lacksTree { // or else each gets a pass of its own, for the rules that this one leaves out
			u.checked[u.place(u.Trees[o.Nodes[s.Caller].Callee])] = true
		}
	}
	p.run()
}

// passOverCallees keeps the parts of a tree that is past a limit from being expanded, each nearly as large.
func (u *unit) passOverCallees(tree *def.Tree) {
	for todo := []*def.Tree{tree}; len(todo) > 0; todo = todo[1:] {
		todo[0].Root.Walk(func(n *def.Node) {
			if callee := u.Trees[n.Callee]; n.IsSubTree() && callee != nil && !u.checked[u.place(callee)] {
				u.checked[u.place(callee)], todo = true, append(todo, callee)
			}
		})
	}
}
