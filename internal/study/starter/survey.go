// Package starter writes a first project file from what it finds in a folder.
package starter

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A survey is what the files of a folder show.
type survey struct {
	folder  string
	skipped []string // folders that a build has made, from folder
	files   []string
	models  []string // files that describe nodes, and hold no tree of their own

	version3, version4 int // how many files hold trees of each format
	needsVersion3      bool
	origins            map[spec.Origin]bool // of the types in use
	parents            map[string]bool      // the types without code that have children
}

func newSurvey(folder string) (*survey, error) {
	s := &survey{folder: folder, origins: map[spec.Origin]bool{}, parents: map[string]bool{}}
	s.walk()
	files, err := project.List([]string{folder}, project.Disk{Ignores: func(path string) bool { return slices.Contains(s.skipped, s.relative(path)) }})
	if len(files) == 0 {
		return nil, err
	}
	s.files = files
	o := project.Options{Catalog: stock.For(spec.NoTarget), Cache: new(project.Cache)}
	for _, file := range files {
		p, err := project.Load([]string{file}, o) // its mistakes are for the check to report
		s.add(file, p, err == nil)
	}
	return s, nil
}

// walk passes over what it cannot read, which the check reports.
func (s *survey) walk() {
	_ = fs.WalkDir(os.DirFS(s.folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() && project.IsNoSource(filepath.Join(s.folder, path)):
			s.skipped = append(s.skipped, path)
			return fs.SkipDir
		case entry.Name() == "package.xml" && entry.Type().IsRegular():
			text, _ := os.ReadFile(filepath.Join(s.folder, path))
			s.needsVersion3 = s.needsVersion3 || strings.Contains(string(text), ">behaviortree_cpp_v3<")
		}
		return nil
	})
}

func (s *survey) add(file string, p *project.Project, isWhole bool) {
	switch isProject := strings.EqualFold(filepath.Ext(file), ".btproj"); {
	case len(p.Trees) == 0 || isProject:
		if len(p.Models) > 0 && isWhole {
			s.models = append(s.models, file)
		}
		return
	case p.IsVersion3:
		s.version3++
	default:
		s.version4++
	}
	trees := p.Catalog.Bind(p.Trees)
	for id := range p.Trees {
		trees.Tree(id).Root.Walk(func(n *def.Node) {
			if n.Impl.HasCode() {
				s.origins[n.Impl.Origin] = true
			} else if len(n.Children) > 0 {
				s.parents[n.Type] = true
			}
		})
	}
}

func (s *survey) relative(path string) string {
	relative, _ := filepath.Rel(s.folder, path) // every path here begins with the folder
	return filepath.ToSlash(relative)
}

func (s *survey) unknownParents() []string { return slices.Sorted(maps.Keys(s.parents)) }

// target returns the release that the files are for and how that is known, or else why it is not.
func (s *survey) target(distro spec.Target) (spec.Target, string) {
	is3, is4 := s.version4 == 0 && s.version3 > 0, s.version3 == 0 && s.version4 > 0
	switch {
	case s.origins[spec.Ticktree]:
		return spec.NoTarget, "The trees use nodes that only Ticktree has, so they need none."
	case !is3 && !is4:
		return spec.NoTarget, "The files do not agree on a format, so choose one."
	case is3 && distro.In(spec.Version3) || is4 && distro.In(spec.Version4):
		return distro, "It comes from ROS_DISTRO."
	case s.origins[spec.Nav2] && is3:
		return spec.NoTarget, "The trees use Nav2 in the format of humble and iron, so choose yours."
	case s.origins[spec.Nav2]:
		return spec.NoTarget, "The trees use Nav2 in the format of jazzy and later, so choose yours."
	case is4:
		return spec.BTCPP4, "Every file states format 4."
	case s.needsVersion3:
		return spec.BTCPP3, "A package.xml depends on behaviortree_cpp_v3."
	}
	return spec.NoTarget, "No file states its format, which both versions allow, so choose yours."
}
