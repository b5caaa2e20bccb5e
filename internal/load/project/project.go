// Package project loads tree files, with their includes and models, as definitions.
//
// It works in three passes, because what an element means can depend on any file of the load:
// read every file, upgrade each to version 4, then turn the elements into definitions.
package project

import (
	"io/fs"
	"maps"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// Options say where files are, and what the program has besides them.
type Options struct {
	FS       fs.FS            // nil for the operating system's files
	Disk     Disk             // serves if there is no FS
	Catalog  *catalog.Catalog // the node types that there are before any file is read
	Subtrees def.Trees        // the program's own trees, which files may call
	Cache    *Cache           // nil if no other load is to share its files
}

// A Project is what a set of files defines. Its trees are not yet bound.
type Project struct {
	Trees      def.Trees // a tree without an ID is under ""; one with an Err may have no Root
	Order      []string  // tree IDs as loaded
	Models     map[string]*def.Type
	Enums      value.Enums      // those that exact models list
	Catalog    *catalog.Catalog // with the models
	Warnings   []*source.Error
	IsVersion3 bool // no file that holds a tree says that it is of version 4
	Files      []string
	Written    []Written        // only in a load with a Cache
	StandIns   []StandIn        // those of the project file
	Unread     map[string]error // the trees that seem to be in files that could not be read, with those files' mistakes

	top    source.Pos      // the first file's <root>
	topAsk *def.Attr       // the top file's main_tree_to_execute
	asked  map[string]bool // that of every file that was named, or found in a folder
	called map[string]bool // the IDs that another tree calls
	survey survey
}

// A StandIn runs the nodes of one type as another.
type StandIn struct {
	Type, As string
	Pos      source.Pos // of As
}

// A Written is a file as it was before its upgrade. Loads share it, so it must not be changed.
type Written struct {
	*xmldoc.Document
	Name    string
	Context upgrade.Context
}

// Load reads files, folders and Groot2 projects. It reports every mistake at once, as a
// *source.List, and then the Project holds what could be read.
func Load(paths []string, o Options) (*Project, error) {
	r := read(paths, o)
	if r.budget.Exceeded() {
		r.files = nil
	}
	b := newBuilder()
	context := contextOf(r.files, o)
	for _, f := range r.files {
		b.addFile(f, f.meaning(context))
		if f.isCached {
			b.Written = append(b.Written, Written{f.Document, f.name, context})
		}
	}
	for _, f := range r.unread {
		for _, id := range f.trees {
			b.Unread[id] = f.err
		}
	}
	return b.finish(o.Catalog), r.errors.Err()
}

// contextOf gathers what files that are loaded together say about each other's nodes.
func contextOf(files []*file, o Options) upgrade.Context {
	trees := map[string]bool{}
	for id := range o.Subtrees {
		trees[id] = true
	}
	for _, f := range files {
		for _, id := range f.trees {
			trees[id] = true
		}
	}
	for _, f := range files {
		if len(f.nodeModels) > len(trees) {
			maps.DeleteFunc(trees, func(id string, _ bool) bool { return f.nodeModels[id] })
			continue
		}
		for id := range f.nodeModels {
			delete(trees, id)
		}
	}
	delete(trees, "")
	return upgrade.Context{Target: o.Catalog.Target(), Own: o.Catalog.IsOwn,
		IsTree: func(id string) bool { return trees[id] && !o.Catalog.IsBuiltin(id) }}
}
