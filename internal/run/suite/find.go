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
	"github.com/ticktree/ticktree/internal/text/source"
)

// A Test is a scenario file, or one of its cases. It may be run many times, and by several goroutines at once.
type Test struct {
	File string
	Case string // "" if the file has none, or cannot be loaded

	scenario *scenario.Scenario
	err      error // why there is no scenario
}

// Name is the file, and the case if there is one.
func (t Test) Name() string {
	if t.Case == "" {
		return t.File
	}
	return t.File + ": " + t.Case
}

// Find returns the tests of the files among paths, and of the scenarios in the folders, each once.
// A path that yields no scenario is an error, so that a moved folder cannot pass for a success.
// A file that another of them extends is no test, unless it names a tree and claims something.
func Find(paths []string) (tests []Test, err error) {
	files, err := findFiles(paths)
	extended := map[string]bool{}
	for _, file := range files {
		sc, err := scenario.Load(file)
		if err != nil {
			tests = append(tests, Test{File: file, err: err})
			sc = &scenario.Scenario{Bases: scenario.BaseOf(file)}
		} else {
			for _, c := range sc.Each() {
				tests = append(tests, Test{File: file, Case: c.Case, scenario: c})
			}
		}
		for _, base := range sc.Bases {
			extended[identity(base)] = true
		}
	}
	return slices.DeleteFunc(tests, func(t Test) bool {
		return t.err == nil && t.Case == "" && (len(t.scenario.Trees) == 0 || !claimsAnything(t.scenario)) && extended[identity(t.File)]
	}), err
}

// OnlyCase returns the cases that have a name, and the files that cannot be loaded, since those may have one.
func OnlyCase(tests []Test, name string) (kept []Test, err error) {
	var others []string
	for _, t := range tests {
		if t.Case == name || t.err != nil {
			kept = append(kept, t)
		} else if t.Case != "" {
			others = append(others, t.Case)
		}
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("no scenario has a case %q%s", name, source.Suggest(name, slices.Values(others)))
	}
	return kept, nil
}

func findFiles(paths []string) (files []string, err error) {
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
