// Package suite finds scenario files, runs them as tests, and reports on them.
package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/run/scenario"
)

// Find returns the files among paths, and the scenarios in the folders, each once.
// A path that yields none is an error, so that a moved folder cannot pass for a success.
func Find(paths []string) (files []string, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := findIn(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if id := identity(file); !seen[id] {
				seen[id], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

func findIn(root string) (files []string, err error) {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", root, errors.Unwrap(err))
	case !info.IsDir() && hasExtension(root, ".xml", ".btproj"):
		return nil, fmt.Errorf("%s is a tree; give a scenario that names it in its tree field", root)
	case !info.IsDir():
		return []string{root}, nil
	}
	project, _ := settings.Find(root)          // its mistakes are reported with the scenarios
	start := root + string(filepath.Separator) // so that a link to a folder is followed
	err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != start && (strings.HasPrefix(entry.Name(), ".") || project.Ignores(path))
		switch {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case !hidden && entry.Type()&^fs.ModeSymlink == 0 && hasExtension(path, ".yaml", ".yml", ".json") && scenario.Resembles(path):
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("no scenario in %s: none of its .yaml, .yml or .json files has a field such as tree or expect", root)
	}
	return files, err
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// identity is the same for every path to a file.
func identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
