package project

import (
	"io/fs"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A Cache lets the loads of one command share files, so that each is read once and its nodes are held once.
// It does not notice when a file changes. The zero Cache is empty. It serves one file system and
// one target, and one goroutine at a time.
type Cache struct {
	files      map[string]*parsed // by name, which is part of every position in them
	identities map[string]string
}

// A parsed is what a file says, whatever it is loaded with.
type parsed struct {
	*xmldoc.Document       // nil if it could not be read
	err              error // what is wrong with its own text
	cost             xmldoc.Budget

	trees      []string        // the IDs that it defines, or seems to if it could not be read
	nodeModels map[string]bool // the IDs that it says are node types

	isCached bool  // its elements must stay as they are
	latest   *part // what it meant in the last load
}

func (r *reader) identity(name string) string {
	if r.cache == nil {
		return r.store.identity(name)
	}
	if r.cache.identities[name] == "" {
		r.cache.identities[name] = r.store.identity(name)
	}
	return r.cache.identities[name]
}

// parseOnce parses again a file that would pass a limit of this load, to find the place where it does.
func (r *reader) parseOnce(name string, info fs.FileInfo) *parsed {
	if r.cache == nil {
		return r.parse(name, info)
	}
	if known := r.cache.files[name]; known != nil && r.budget.Afford(known.cost) {
		return known
	}
	p := r.parse(name, info)
	if !r.budget.Exceeded() {
		p.isCached, r.cache.files[name] = true, p
	}
	return p
}

func (r *reader) parse(name string, info fs.FileInfo) *parsed {
	in, err := r.store.open(name)
	if err != nil {
		return &parsed{err: fileError(name, err)}
	}
	defer func() { _ = in.Close() }()
	before := r.budget
	doc, err := xmldoc.Recover(name, in, max(info.Size(), 0), &r.budget)
	p := &parsed{err: err, cost: r.budget.Since(before)}
	switch {
	case doc == nil:
	case doc.Guessed: // a tree may then be anywhere
		for e := range doc.Root.Descendants() {
			if e.Name == upgrade.TreeTag {
				p.trees = append(p.trees, e.Get(upgrade.IDAttr))
			}
		}
	case doc.Root.Name != upgrade.RootTag:
		p.err = source.Errorf(doc.Root.Pos, "the top element of a tree file is <%s>, not <%s>", upgrade.RootTag, doc.Root.Name)
	default:
		p.Document, p.nodeModels = doc, map[string]bool{}
		for tree := range doc.Root.Named(upgrade.TreeTag) {
			p.trees = append(p.trees, tree.Get(upgrade.IDAttr))
		}
		for model := range upgrade.Models(doc.Root) {
			if upgrade.IsCategory(model.Name) {
				p.nodeModels[model.Get(upgrade.IDAttr)] = true
			}
		}
	}
	return p
}

// meaning upgrades the file and turns it into definitions. The last load's serve again if this
// context gives the same answers to all that the upgrade asked.
func (p *parsed) meaning(context upgrade.Context) *part {
	if !p.isCached {
		return newPart(p.Root, context)
	}
	if p.latest == nil || !p.latest.own.holdFor(context.Own) || !p.latest.isTree.holdFor(context.IsTree) {
		own, isTree := answers{}, answers{}
		p.latest = newPart(p.Root.Clone(), upgrade.Context{Target: context.Target, Own: own.noting(context.Own), IsTree: isTree.noting(context.IsTree)})
		p.latest.own, p.latest.isTree = own, isTree
	}
	return p.latest
}

// answers are those that a context gave to one question, by type ID.
type answers map[string]bool

func (a answers) noting(ask func(string) bool) func(string) bool {
	return func(id string) bool {
		a[id] = ask(id)
		return a[id]
	}
}

func (a answers) holdFor(ask func(string) bool) bool {
	for id, answer := range a {
		if ask(id) != answer {
			return false
		}
	}
	return true
}
