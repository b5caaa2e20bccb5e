package lint

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Options are what a check is told besides the project file, which they beat.
type Options struct {
	Models  []string // files that describe all the program's node types
	Target  spec.Target
	Unsaved map[string][]byte // see [project.Disk]
}

// Check checks every tree in files and folders, each file under its own project file.
func Check(paths []string, o Options) []Finding {
	found, finder := findings{}, &settings.Finder{Unsaved: o.Unsaved}
	disk := project.Disk{Unsaved: o.Unsaved, Ignores: func(path string) bool {
		s, _ := finder.Find(filepath.Dir(path)) // a project file's mistakes are reported with its trees
		return s.Ignores(path)
	}}
	files, err := project.List(paths, disk)
	found.addErrors(Error, source.Split(err))
	byProject := map[*settings.Settings][]string{}
	for _, file := range files {
		switch s, err := finder.Find(file); {
		case err != nil:
			found.addErrors(Error, source.Split(err))
		case s.Ignores(file):
			found.add(source.Place(file, 0, 0), Note, loadRule, "it is not checked, since "+s.File+" ignores it")
		default:
			byProject[s] = append(byProject[s], file)
		}
	}
	for s, named := range byProject {
		others := projectFiles(s, finder, disk, named)
		maps.Copy(found, checkProject(s, named, others, o))
	}
	return found.sorted()
}

// projectFiles lists the tree files that a project file rules, but for those that are named.
func projectFiles(s *settings.Settings, finder *settings.Finder, disk project.Disk, named []string) []string {
	if s.File == "" {
		return nil
	}
	all, _ := project.List(append(slices.Clip(named), s.Dir), disk) // what cannot be read there was not asked about
	var others []string
	for _, file := range all[min(len(named), len(all)):] {
		if own, _ := finder.Find(file); own == s {
			others = append(others, asNamed(file, named[0]))
		}
	}
	return others
}

// asNamed spells a path as another is spelt, since neighbours are found by the folders in their names.
func asNamed(path, like string) string {
	full, _ := filepath.Abs(path)
	here, _ := filepath.Abs(".")
	if relative, err := filepath.Rel(here, full); err == nil && !filepath.IsAbs(like) {
		return relative
	}
	return full
}

// checkProject checks the other files too, since a tree means most where it is called, but drops what it finds in them.
func checkProject(s *settings.Settings, named, others []string, o Options) findings {
	found := findings{}
	levels, levelsErr := levelsOf(s)
	setup, err := stock.NewSetup(s, stock.Overrides{Target: o.Target, Models: o.Models, Unsaved: o.Unsaved})
	if err != nil || levelsErr != nil {
		found.addErrors(Error, slices.Concat(source.Split(err), source.Split(levelsErr)))
		return found
	}
	c := newChecker(setup, found)
	c.checkFiles(slices.Concat(named, others), found)
	if len(others) > 0 {
		c.keepOnly(named, found)
	}
	for key, f := range found {
		if level, isSet := levels[f.Rule]; isSet && f.Severity != Error {
			f.Severity = level
			found[key] = f
		}
	}
	maps.DeleteFunc(found, func(_ findingKey, f Finding) bool { return f.Severity == off })
	return found
}

// keepOnly drops the findings that are neither in these files nor in what they include.
func (c *checker) keepOnly(files []string, found findings) {
	asked := map[string]bool{}
	for _, file := range files {
		for _, name := range append(c.load(file).Files, file) {
			asked[filepath.Clean(name)] = true
		}
	}
	maps.DeleteFunc(found, func(_ findingKey, f Finding) bool { return !asked[filepath.Clean(f.File)] })
}

const off Severity = "off"

func levelsOf(s *settings.Settings) (map[string]Severity, error) {
	var mistakes source.List
	levels := map[string]Severity{}
	for _, r := range s.Rules {
		if _, err := ruleNamed(r.Name.Text); err != nil {
			mistakes.Addf(r.Name.Pos, "%w", err)
		}
		levels[r.Name.Text] = Severity(r.Level)
	}
	return levels, mistakes.Err()
}
