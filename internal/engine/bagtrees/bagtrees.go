// Package bagtrees loads the trees that may have run in a bag. A navigator loads one file for a goal, and many of
// its files use the same IDs, so each file is a project of its own.
package bagtrees

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Tree is the main tree of one file.
type Tree struct {
	nav2log.Tree
	Project *project.Project
	Outline *outline.Outline
}

// Load loads files and folders. Main is the ID to take from each file, or "". The notes name the files of a folder that were left out.
func Load(paths []string, target spec.Target, main string) (trees []Tree, notes []string, err error) {
	var firstErr error
	seen := map[string]bool{}
	for _, path := range paths {
		files := filesAt(path)
		for _, file := range files {
			if seen[filepath.Clean(file)] {
				continue
			}
			seen[filepath.Clean(file)] = true
			t, err := loadFile(file, paths, target, main)
			if firstErr = cmp.Or(firstErr, err); err == nil {
				trees = append(trees, t)
			} else if t.Project == nil && file == path {
				return nil, nil, err
			} else {
				notes = append(notes, fmt.Sprintf("%s is not tried as a goal's tree: %v", file, source.Split(err)[0]))
			}
		}
		if len(files) == 0 {
			return nil, nil, fmt.Errorf("%s holds no tree file", path)
		}
	}
	if len(trees) == 0 {
		return nil, nil, firstErr
	}
	return trees, notes, nil
}

func filesAt(path string) (files []string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, e fs.DirEntry, err error) error { // what cannot be listed has no trees
		if file := filepath.Join(path, name); err == nil && !e.IsDir() && strings.EqualFold(filepath.Ext(name), ".xml") && project.IsTreeFile(file) {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// loadFile loads a file alone or, if it calls a tree that it lacks, with all that were given.
func loadFile(file string, all []string, target spec.Target, main string) (Tree, error) {
	t := Tree{Tree: nav2log.Tree{File: file}}
	var err error
	if t.Project, err = stock.Load([]string{file}, target); err != nil {
		return Tree{}, err
	}
	tree, err := t.Project.Main(main)
	if err != nil {
		return t, err
	}
	if err = t.expand(tree.ID); err == nil || slices.Equal(all, []string{file}) {
		return t, err
	}
	whole, failed := stock.Load(all, target)
	if failed != nil || whole.Trees[tree.ID] == nil || whole.Trees[tree.ID].Pos.File() != tree.Pos.File() {
		return t, err
	}
	t.Project = whole
	return t, t.expand(tree.ID)
}

func (t *Tree) expand(id string) (err error) {
	bound := t.Project.Catalog.Bind(t.Project.Trees)
	if t.Outline, err = outline.Expand(bound.Tree(id), bound); t.Outline == nil {
		return err // one that comes with an outline is about remapping, which a log does not show
	}
	t.Header = record.NewHeader(t.Outline)
	t.Header.Target = t.Project.Catalog.Target().String()
	return nil
}
