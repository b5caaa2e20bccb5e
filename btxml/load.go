// Package btxml reads and writes behavior trees as the XML of BehaviorTree.CPP and Groot2.
// It reads versions 3 and 4, and writes version 4.
//
// An error lists every mistake that was found, one a line, each as file:line:column: message.
// Its Unwrap() []error method gives them singly.
package btxml

import (
	"io/fs"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// Load compiles the main tree of a file, a folder or a Groot2 project, whose nodes are
// built in or of the given types. It is shorthand for a [Loader].
func Load(path string, types ...bt.Node) (*bt.Tree, error) {
	return Loader{Types: types}.Load(path)
}

// A Loader says how to load tree files. The zero Loader reads the operating system's files and knows
// only the built-in nodes. Goroutines may share one.
type Loader struct {
	_ struct{} // so that literals name their fields

	// FS, if it is not nil, holds the files. Includes cannot leave it.
	FS fs.FS

	// Main is the ID of the tree to compile. By default it is the first file's
	// main_tree_to_execute, else the only tree, else the only one that no other calls.
	Main string

	// Types are the program's node types, from [bt.Action] and its kin. One with a built-in's ID
	// replaces it. What is set on one with [bt.Node.With] applies where a file gives no value.
	Types []bt.Node

	// Options are passed to the compiler. Files can call the subtrees that these options define,
	// and are read as the release of [bt.WithTarget] reads them.
	Options []bt.CompileOption

	// Warn, if it is not nil, hears of what loads but is probably a mistake, such as a misspelt guard.
	Warn func(error)
}

// Load compiles the main tree of files, folders and Groot2 projects that are read together.
func (l Loader) Load(paths ...string) (*bt.Tree, error) {
	var mistakes source.List
	files := l.read(paths, &mistakes)
	main, err := files.Main(l.Main)
	if err != nil {
		// The main tree may well be in a file that could not be read.
		if mistakes.Err() == nil {
			mistakes.Add(err)
		}
		return nil, mistakes.Err()
	}
	tree, err := inside.Compile(files.bound.Tree(main.ID), files.bound, files.refuseUnknown, l.Options...)
	mistakes.Add(err)
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return tree, nil
}

// loaded is a project that is bound to a program.
type loaded struct {
	*project.Project
	bound    *catalog.Binder
	subtrees def.Trees // the program's
}

func (l Loader) read(paths []string, mistakes *source.List) loaded {
	settings, err := inside.Options(l.Options)
	mistakes.Add(err)
	types, err := stock.WithProgram(stock.Builtins.WithTarget(settings.Target, nil), l.Types)
	mistakes.Add(err)
	p, err := project.Load(paths, project.Options{FS: l.FS, Catalog: types, Subtrees: settings.Subtrees})
	mistakes.Add(err)
	files := loaded{p, p.Catalog.Bind(p.Trees), settings.Subtrees}
	for _, warning := range files.Warnings {
		l.warn(warning)
	}
	return files
}

func (l Loader) warn(warning error) {
	if l.Warn != nil {
		l.Warn(warning)
	}
}

// refuseUnknown is the compiler's substitute for a type that the program lacks: it has none.
func (l loaded) refuseUnknown(n *def.Node, mistakes *source.List) *def.Type {
	known := slices.Collect(l.Catalog.IDs((*def.Type).HasCode))
	hint := source.Suggest(n.Type, slices.Values(slices.Concat(known, slices.Collect(l.subtrees.IDs()), l.Order)))
	switch {
	case l.Catalog.IsBuiltin(n.Type):
		hint = "; its model or its use shows that the built-in of that name is not meant, and it is not among the types given to the loader"
	case hint == "":
		hint = "; it is not built in, and not among the types given to the loader"
	}
	mistakes.Addf(n.Pos, "unknown node type %q%s", n.Type, hint)
	return nil
}
