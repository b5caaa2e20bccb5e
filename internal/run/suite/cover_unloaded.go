package suite

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
)

// Unloaded returns the files with trees that the total leaves out, in and below the folders of those that it has.
func (c *Coverage) Unloaded() (files []string) {
	seen, folders := map[string]bool{}, map[string]bool{}
	for _, f := range c.files() {
		name := f.nodes[0].pos.File()
		seen[identity(name)], folders[filepath.Dir(name)] = true, true
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		setup, err := stock.SetupFor([]string{folder}, stock.Overrides{})
		if err != nil {
			continue
		}
		listed, _ := project.List([]string{folder}, setup.Options.Disk) // bt check says what is wrong with a file
		for _, file := range listed {
			if id := identity(file); !seen[id] {
				seen[id] = true
				if p, err := setup.Load([]string{file}, nil, nil); err != nil || len(p.Trees) > 0 {
					files = append(files, file)
				}
			}
		}
	}
	return files
}
