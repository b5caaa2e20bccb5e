// Package settings finds and reads the project file, ticktree.yaml.
package settings

import (
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Settings are what a project file says. The zero Settings are those of a tree that has none.
// Their paths can be opened as they are.
type Settings struct {
	File, Dir string

	Target   spec.Target
	Models   []string
	StandIns []project.StandIn
	Enums    map[string]int
	Entries  []string // those that the program sets; nil if the file does not say
	Packages map[string]string
	Includes []string
	Rules    []Rule

	ignored []string // patterns for paths from Dir
}

// A Rule sets the level of all that one of the check's rules finds.
type Rule struct {
	Name  yamldoc.Text
	Level string // one of Levels
}

// Levels are those that a Rule may have.
var Levels = []string{"off", "note", "warning", "error"}

// Disk says where files are.
func (s *Settings) Disk() project.Disk {
	return project.Disk{Packages: s.Packages, Includes: s.Includes, Ignores: s.Ignores}
}

// Ignores reports whether a file or a folder, or a folder that it is in, is to be passed over.
func (s *Settings) Ignores(path string) bool {
	if len(s.ignored) == 0 {
		return false
	}
	path, err := filepath.Rel(absolute(s.Dir), absolute(path))
	if err != nil || path == "." || !filepath.IsLocal(path) {
		return false
	}
	return slices.ContainsFunc(s.ignored, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern+"/**", filepath.ToSlash(path))
	})
}

// absolute leaves a path as it is if the working directory is gone, and then the path cannot be opened either.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
