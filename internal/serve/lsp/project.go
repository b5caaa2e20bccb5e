package lsp

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A setup is what the project file says about a file, with the options that beat it.
type setup struct {
	*settings.Settings
	target spec.Target
	models []string
	disk   project.Disk

	isBroken bool // the project file has a mistake, which the check reports
}

func (s *snapshot) setupFor(path string) *setup {
	folder := path
	if !isFolder(path) {
		folder = filepath.Dir(path)
	}
	return s.setups.get(folder, func() *setup {
		found, err := (&settings.Finder{Unsaved: s.unsaved()}).Find(path)
		disk := found.Disk()
		disk.Unsaved = s.unsaved()
		return &setup{found, cmp.Or(s.options.Target, found.Target), slices.Concat(s.options.Models, found.Models), disk, err != nil}
	})
}

// A scope is a set of files that are checked together.
type scope struct {
	folder string
	isFlat bool   // the folders below it are no part of it
	alone  string // if it is set, the scope is this one file
}

// scopeOf is the folder of a file's project file, or else the editor's folder that it is in. Outside both, only
// the files beside it count, since its folder may be one such as the user's home.
func (s *snapshot) scopeOf(path string) scope {
	switch setup := s.setupFor(path); {
	case setup.Ignores(path):
		return scope{alone: path}
	case setup.File != "":
		return scope{folder: setup.Dir}
	}
	nearest := ""
	for _, folder := range s.folders {
		if isWithin(folder, path) && len(folder) > len(nearest) {
			nearest = folder
		}
	}
	return scope{folder: cmp.Or(nearest, filepath.Dir(path)), isFlat: nearest == ""}
}

func isWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// treeFiles lists those that bt check would find, and then those that only the editor has.
func (s *snapshot) treeFiles(where scope) []string {
	if where.alone != "" {
		return []string{where.alone}
	}
	files := slices.Clone(s.disk.listings.get(where, func() []string { return s.list(where) }))
	for _, path := range slices.Sorted(maps.Keys(s.open)) {
		if s.open[path].kind() == treeKind && s.scopeOf(path) == where && !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}

func (s *snapshot) list(where scope) []string {
	disk := s.setupFor(where.folder).disk
	if where.isFlat {
		disk.Ignores = isFolder
	}
	files, _ := project.List([]string{where.folder}, disk) // a folder that cannot be read is nothing to show in a file
	return slices.DeleteFunc(files, func(path string) bool {
		return s.scopeOf(path) != where || s.open[path] != nil && s.open[path].kind() != treeKind
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
