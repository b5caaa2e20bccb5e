package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Trees lets scenarios share the tree files that they name, each read once. The zero Trees is empty.
// It belongs to one goroutine at a time.
type Trees struct {
	files  [spec.BTCPP4 + 1]project.Cache // by target
	finder settings.Finder
	setups map[setupKey]*stock.Setup
	recent []loaded // the latest is last
}

type setupKey struct {
	settings *settings.Settings
	target   spec.Target
}

type loaded struct {
	key     string
	project *project.Project
	err     error
}

// Scenarios run folder by folder, so those that name the same trees are close together.
const mostRecent = 16

// load goes by the IDs of the program's types, which are all that a load asks of them. t may be nil.
func (t *Trees) load(paths []string, types map[string]*def.Node, target spec.Target) (*project.Project, error) {
	t = cmp.Or(t, new(Trees))
	setup, err := t.setup(paths[0], target)
	if err != nil {
		return nil, err
	}
	l := loaded{key: fmt.Sprintf("%v %q %q", target, paths, slices.Sorted(maps.Keys(types)))}
	if i := slices.IndexFunc(t.recent, func(other loaded) bool { return other.key == l.key }); i >= 0 {
		l = t.recent[i]
		t.recent = slices.Delete(t.recent, i, i+1)
	} else {
		l.project, l.err = setup.Load(paths, types, &t.files[setup.Options.Catalog.Target()])
	}
	t.recent = append(t.recent[max(len(t.recent)+1-mostRecent, 0):], l)
	return l.project, l.err
}

func (t *Trees) setup(path string, target spec.Target) (*stock.Setup, error) {
	s, err := t.finder.Find(path)
	key := setupKey{s, target}
	if err != nil || t.setups[key] != nil {
		return t.setups[key], err
	}
	setup, err := stock.NewSetup(s, stock.Overrides{Target: target})
	if err != nil {
		return nil, err
	}
	if t.setups == nil {
		t.setups = map[setupKey]*stock.Setup{}
	}
	t.setups[key] = setup
	return setup, nil
}
