package diff

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Source is where one edition's trees are.
type Source struct {
	Paths  []string // files and folders; none if the edition lacks them
	Labels []string // for each path, what the names of its files begin with; they pair the files of two editions
	Models []string
}

// A Match is a main tree in both editions. An edition that lacks it has no Project.
type Match struct {
	Name  string
	Trees [2]Tree
	Err   error // of a file that cannot be loaded
}

// Matches loads two editions and pairs their main trees, or only those that have the ID main. The files of a folder
// are one project. If they cannot be, as when each has a tree of one ID, each file is its own.
func Matches(sources [2]Source, main string, target spec.Target) (matches []Match, err error) {
	whole, err := load(sources, target)
	var listings [2]listing
	if hasManyFiles(sources) && (err != nil || slices.ContainsFunc(whole[:], hasBrokenTree)) {
		listings = [2]listing{list(sources[0], target), list(sources[1], target)}
	}
	if err != nil || listings[0].repeatsID || listings[1].repeatsID {
		matches = matchFiles(sources, listings, main, target)
	} else {
		matches = matchMains(whole, main, !hasManyFiles(sources))
	}
	switch {
	case len(matches) > 0 && (err == nil || listings[0].files != nil && listings[1].files != nil):
		return matches, nil
	case err != nil:
		return nil, err
	}
	if p := cmp.Or(whole[1].Project, whole[0].Project); p != nil {
		if _, err := p.Main(main); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("neither edition has a tree to compare")
}

func load(sources [2]Source, target spec.Target) (trees [2]Tree, err error) {
	for i, s := range sources {
		if len(s.Paths) > 0 {
			trees[i].Paths = slices.Concat(s.Paths, s.Models) // a replay needs the models too, for their defaults
			if trees[i].Project, err = stock.Load(trees[i].Paths, target); err != nil {
				return trees, err
			}
		}
	}
	return trees, nil
}

func hasBrokenTree(t Tree) bool {
	return t.Project != nil && slices.ContainsFunc(t.Project.Order, func(id string) bool { return t.Project.Trees[id].Err != nil })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func hasManyFiles(sources [2]Source) bool {
	return slices.ContainsFunc(slices.Concat(sources[0].Paths, sources[1].Paths), isFolder) ||
		slices.ContainsFunc(slices.Concat(sources[0].Labels, sources[1].Labels), func(label string) bool { return label != "" })
}

// matchMains takes two files that each have one main tree for editions of that, whatever its ID.
func matchMains(trees [2]Tree, main string, areFiles bool) (matches []Match) {
	ids := []string{main}
	if main == "" {
		ids = nil
		var only []string
		for _, tree := range trees {
			if p := tree.Project; p != nil {
				if t, err := p.Main(""); err == nil && (areFiles || len(p.Mains()) == 1) {
					only = append(only, t.ID)
				}
				ids = append(ids, p.Mains()...)
			}
		}
		if len(only) == len(trees) {
			return []Match{{Name: only[1], Trees: trees}}
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		m := Match{Name: id}
		for i, tree := range trees {
			if tree.Project != nil && tree.Project.Trees[id] != nil {
				m.Trees[i], m.Trees[i].Main = tree, id
			}
		}
		if m.Trees[0].Project != nil || m.Trees[1].Project != nil {
			matches = append(matches, m)
		}
	}
	return matches
}

func matchFiles(sources [2]Source, listings [2]listing, main string, target spec.Target) (matches []Match) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(listings[0].tops, listings[1].tops)))) {
		var one [2]Source
		for i, l := range listings {
			if file := l.files[name]; file != "" {
				one[i] = Source{Paths: []string{file}, Models: slices.Concat(sources[i].Models, l.models)}
			}
		}
		trees, err := load(one, target)
		if err != nil {
			matches = append(matches, Match{Name: name, Err: err})
			continue
		}
		found := matchMains(trees, main, true)
		for _, m := range found {
			if len(found) > 1 {
				m.Name = name + ": " + m.Name
			} else {
				m.Name = name
			}
			matches = append(matches, m)
		}
	}
	return matches
}

// A listing is an edition's files, each loaded by itself.
type listing struct {
	files     map[string]string // those with trees, by their names within their folders
	tops      []string          // the names of those that no other includes
	models    []string          // the files that have no tree
	repeatsID bool              // two files have a tree of one ID
}

func list(s Source, target spec.Target) listing {
	l, included, fileOf := listing{files: map[string]string{}}, map[string]bool{}, map[string]string{}
	for i, path := range s.Paths {
		setup, err := stock.SetupFor([]string{path}, stock.Overrides{Target: target})
		if err != nil {
			return listing{}
		}
		listed, _ := project.List([]string{path}, setup.Options.Disk) // loading each file says what is wrong with it
		for _, file := range listed {
			name, _ := filepath.Rel(path, file)
			if name = filepath.Join(s.Labels[i], name); name == "." {
				name = filepath.Base(path)
			}
			p, err := setup.Load([]string{file}, nil, nil)
			if err == nil && len(p.Trees) == 0 {
				l.models = append(l.models, file)
				continue
			}
			file = filepath.Clean(file)
			l.files[filepath.ToSlash(name)] = file
			for id, tree := range p.Trees {
				home := filepath.Clean(tree.Pos.File())
				l.repeatsID = l.repeatsID || fileOf[id] != "" && fileOf[id] != home
				fileOf[id], included[home] = home, included[home] || err == nil && home != file
			}
		}
	}
	for name, file := range l.files {
		if !included[file] {
			l.tops = append(l.tops, name)
		}
	}
	return l
}
