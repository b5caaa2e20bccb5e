package bt

import (
	"cmp"
	"iter"
	"maps"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A CompileOption adds to what [Compile] knows.
type CompileOption struct{ apply func(*compileConfig) }

type compileConfig struct {
	enums      value.Enums
	subtrees   def.Trees // from options
	files      def.Library
	errors     source.List
	target     spec.Target
	retargeted map[*def.Node]*def.Node

	// substitute gives the code for a node whose type has none. If it returns nil, it has reported why.
	substitute func(*def.Node, *source.List) *def.Type
}

// Tree, IDs and Suggest make the configuration the library of all trees that can be called.
func (config *compileConfig) Tree(id string) *def.Tree {
	if tree := config.subtrees[id]; tree != nil {
		return config.retargetTree(tree)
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

func (config *compileConfig) Nearest(id string) string {
	if len(config.subtrees) == 0 {
		return config.files.Nearest(id)
	}
	return source.Nearest(id, config.IDs())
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

// WithTarget makes the tree mean what it does on a robot that runs a release: "humble", "iron", "jazzy",
// "kilted", "lyrical" or "rolling" of ROS 2, or "btcpp-3" or "btcpp-4" for BehaviorTree.CPP without Nav2.
// Letter case does not matter. A node, a port or a script that the release does not have is an error.
// With no target, or with "", a tree runs as the newest releases have it.
func WithTarget(name string) CompileOption {
	pos := source.Caller()
	return CompileOption{func(config *compileConfig) {
		var err error
		if config.target = spec.NoTarget; name != "" {
			config.target, err = spec.ParseTarget(name)
		}
		if err != nil {
			config.errors.Addf(pos, "%w", err)
		}
	}}
}

// WithSubtree defines the tree that a [SubTree] of that ID calls.
func WithSubtree(id string, root Node) CompileOption {
	return withTree(&def.Tree{ID: id, Root: root.definition(), Pos: source.Caller()})
}

func withTree(tree *def.Tree) CompileOption {
	return CompileOption{func(config *compileConfig) {
		if other := cmp.Or(config.subtrees[tree.ID], config.files.Tree(tree.ID)); other != nil && other.Root != tree.Root {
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
