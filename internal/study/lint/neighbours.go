package lint

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A neighbourhood is the files of one check. It knows which of them define each tree, and holds no Project:
// those are loaded again from the cache when they are needed, since each may be as large as all files together.
type neighbourhood struct {
	options project.Options
	files   []string

	definers   map[treeIn]definer // the first, in or below each folder
	modelFiles map[folder][]string
}

// A folder is the first so many parts of a file's path.
type folder struct {
	depth int
	path  string
}

type treeIn struct {
	folder
	id string
}

type definer struct {
	file   int
	unread error // why the definition could not be read, if it could not
}

func newNeighbourhood(o project.Options) *neighbourhood {
	o.Cache = new(project.Cache)
	return &neighbourhood{
		options:  o,
		definers: map[treeIn]definer{}, modelFiles: map[folder][]string{},
	}
}

// load drops errors, since each file's are reported when it is added.
func (h *neighbourhood) load(files ...string) *project.Project {
	p, _ := project.Load(files, h.options)
	return p
}

// add loads a file alone.
func (h *neighbourhood) add(file string) (*project.Project, error) {
	p, err := project.Load([]string{file}, h.options)
	around := foldersAround(file)
	define := func(id string, unread error) {
		for _, f := range around {
			if first, known := h.definers[treeIn{f, id}]; !known || first.unread != nil && unread == nil {
				h.definers[treeIn{f, id}] = definer{len(h.files), unread}
			}
		}
	}
	for id := range p.Trees {
		define(id, nil)
	}
	for id, unread := range p.Unread {
		define(id, unread)
	}
	if len(p.Trees) == 0 && len(p.Models) > 0 {
		h.modelFiles[around[0]] = append(h.modelFiles[around[0]], file)
	}
	h.files = append(h.files, file)
	return p, err
}

// foldersAround lists a file's folder and those above it, nearest first.
func foldersAround(file string) (around []folder) {
	names := slices.DeleteFunc(strings.Split(filepath.ToSlash(filepath.Dir(file)), "/"), func(name string) bool { return name == "." })
	for depth := len(names); depth >= 0; depth-- {
		around = append(around, folder{depth, strings.Join(names[:depth], "/")})
	}
	return around
}

// An offer is the nearest definition of a tree.
type offer struct {
	definer
	id       string
	distance int
}

func (h *neighbourhood) nearest(around []folder, id string) (offer, bool) {
	for distance, f := range around {
		if d, found := h.definers[treeIn{f, id}]; found {
			return offer{d, id, distance}, true
		}
	}
	return offer{}, false
}

// join loads a file with the model files in and above its folder, and with the nearest definition of
// each tree that it lacks. Other files stay out: they may use the same IDs for other things.
func (h *neighbourhood) join(file string) (files []string, p *project.Project) {
	around := foldersAround(file)
	files = []string{file}
	for _, f := range around {
		files = append(files, slices.DeleteFunc(slices.Clone(h.modelFiles[f]), func(other string) bool { return other == file })...)
	}
	p = h.load(files...)
	if more := h.completing(p, around); len(more) > 0 {
		files = append(files, more...)
		p = h.load(files...)
	}
	return files, p
}

// completing returns the files that define what p lacks, and what those lack in turn, nearest first.
func (h *neighbourhood) completing(p *project.Project, around []folder) (files []string) {
	var offers []offer // the best is last
	had, sought := map[string]bool{}, map[string]bool{}
	take := func(trees def.Trees) {
		for id, tree := range trees {
			if had[id] {
				continue
			}
			had[id] = true
			tree.Root.Walk(func(n *def.Node) {
				if n.Callee == "" || trees[n.Callee] != nil || sought[n.Callee] {
					return
				}
				sought[n.Callee] = true
				if o, found := h.nearest(around, n.Callee); found && o.unread == nil {
					at, _ := slices.BinarySearchFunc(offers, o, func(a, b offer) int { return cmp.Or(b.distance-a.distance, b.file-a.file) })
					offers = slices.Insert(offers, at, o)
				}
			})
		}
	}
	for take(p.Trees); len(offers) > 0; {
		best := offers[len(offers)-1]
		if offers = offers[:len(offers)-1]; !had[best.id] {
			files = append(files, h.files[best.file])
			take(h.load(h.files[best.file]).Trees)
		}
	}
	return files
}
