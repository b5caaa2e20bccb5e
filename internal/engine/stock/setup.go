package stock

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Setup is what a tool knows before it reads a tree.
type Setup struct {
	Settings *settings.Settings
	Options  project.Options  // with the target and the models
	Models   *project.Project // nil if there are none
	Enums    value.Enums
}

// Overrides are what a command is told besides the project file.
type Overrides struct {
	Target  spec.Target
	Models  []string // they come before the project's
	Unsaved map[string][]byte
}

// NewSetup reads the models that it is told of.
func NewSetup(s *settings.Settings, o Overrides) (*Setup, error) {
	setup := &Setup{Settings: s, Enums: value.Enums{}, Options: project.Options{Catalog: For(cmp.Or(o.Target, s.Target)), Disk: s.Disk()}}
	setup.Options.Disk.Unsaved = o.Unsaved
	if err := setup.readModels(slices.Concat(o.Models, s.Models)); err != nil {
		return nil, err
	}
	for name, number := range s.Enums {
		setup.Enums[name] = int64(number)
	}
	var mistakes source.List
	for _, standIn := range s.StandIns {
		_, err := StandIn(Catalog, standIn)
		mistakes.Add(err)
	}
	return setup, mistakes.Err()
}

func (s *Setup) readModels(files []string) (err error) {
	if len(files) == 0 {
		return nil
	}
	everywhere := s.Options
	everywhere.Disk.Ignores = nil
	if s.Models, err = project.Load(files, everywhere); err != nil {
		return err
	}
	if len(s.Models.Models) == 0 {
		return source.Errorf(source.Place(files[0], 0, 0), "it describes no node: a model file needs a <TreeNodesModel> with entries")
	}
	s.Options.Catalog = s.Models.Catalog
	maps.Copy(s.Enums, s.Models.Enums)
	return nil
}

// Load is [project.Load], for a program that has these types. The cache may be nil.
func (s *Setup) Load(paths []string, types map[string]*def.Node, cache *project.Cache) (*project.Project, error) {
	o := s.Options
	o.Catalog, o.Cache = o.Catalog.WithProgram(types), cache
	p, err := project.Load(paths, o)
	maps.Copy(p.Enums, s.Enums)
	p.StandIns = s.Settings.StandIns
	if s.Models != nil {
		p.Files = append(p.Files, s.Models.Files...)
	}
	if s.Settings.File != "" {
		p.Files = append(p.Files, s.Settings.File)
	}
	return p, err
}

// Load is [project.Load] for a tool, under the project file of the first path. The Project is nil if that is wrong.
func Load(paths []string, target spec.Target) (*project.Project, error) {
	setup, err := SetupFor(paths, Overrides{Target: target})
	if err != nil {
		return nil, err
	}
	return setup.Load(paths, nil, nil)
}

// SetupFor is NewSetup with the project file of the first path.
func SetupFor(paths []string, o Overrides) (*Setup, error) {
	s, err := new(settings.Settings), error(nil)
	if len(paths) > 0 {
		s, err = settings.Find(paths[0])
	}
	if err != nil {
		return nil, err
	}
	return NewSetup(s, o)
}

// StandIn returns the type that is to run in the place of another.
func StandIn(types *catalog.Catalog, s project.StandIn) (*def.Type, error) {
	if as := types.Runnable(s.As); CanStandIn(as) {
		return as, nil
	}
	return nil, source.Errorf(s.Pos, "%q is not a built-in or Nav2 node type%s", s.As, source.Suggest(s.As, types.IDs(CanStandIn)))
}

// CanStandIn reports whether a type, which may be nil, can run in the place of another.
func CanStandIn(t *def.Type) bool { return t.HasCode() && t.Category != spec.SubTree }
