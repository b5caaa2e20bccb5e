package bt

import (
	"iter"
	"maps"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A CompileOption adds to what [Compile] knows.
type CompileOption struct{ apply func(*compileConfig) }

type compileConfig struct {
	enums    value.Enums
	subtrees def.Trees // from options
	files    def.Library
	errors   source.List

	// substitute gives the code for a node whose type has none. If it returns nil, it has reported why.
	substitute func(*def.Node, *source.List) *def.Type
}

// Tree and IDs make the configuration the library of all trees that can be called.
func (config *compileConfig) Tree(id string) *def.Tree {
	if tree := config.subtrees[id]; tree != nil {
		return tree
	}
	return config.files.Tree(id)
}

func (config *compileConfig) IDs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, library := range []def.Library{config.subtrees, config.files} {
			for id := range library.IDs() {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// WithEnums names integers, for scripts and literals.
func WithEnums[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32](enums map[string]T) CompileOption {
	enums = maps.Clone(enums)
	return CompileOption{func(config *compileConfig) {
		for name, n := range enums {
			config.enums[name] = int64(n)
		}
	}}
}

// WithSubtree defines the tree that a [SubTree] of that ID calls.
func WithSubtree(id string, root Node) CompileOption {
	return withTree(&def.Tree{ID: id, Root: root.definition(), Pos: source.Caller()})
}

func withTree(tree *def.Tree) CompileOption {
	return CompileOption{func(config *compileConfig) {
		if other := config.Tree(tree.ID); other != nil && other.Root != tree.Root {
			config.errors.Addf(tree.Pos, "subtree %q is also defined at %v", tree.ID, other.Pos)
		}
		config.subtrees[tree.ID] = tree
	}}
}

func configure(files def.Library, options []CompileOption) *compileConfig {
	config := &compileConfig{enums: value.Enums{}, subtrees: def.Trees{}, files: files, substitute: refuseUnknown}
	for _, option := range options {
		if option.apply != nil {
			option.apply(config)
		}
	}
	return config
}
