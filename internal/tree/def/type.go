package def

import (
	"iter"
	"maps"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Type is a node type as one load knows it: from Go, from a model in a file, or only by its name.
type Type struct {
	spec.Spec
	Pos    source.Pos
	Engine any // how package bt runs it; nil unless it is from Go

	Variants []*Type // all that releases have under its ID, itself among them; nil if it is the only one

	Presets []Attr // the scripts and flags that a program has set on all nodes of the type, if it is an exact model

	StatesOrigin bool // it is a model that says whose type it describes
	Exact        bool // it is a model that a Go program wrote, and so says all that its compiler checks
}

// HasCode reports whether the engine can run the type. t may be nil.
func (t *Type) HasCode() bool { return t != nil && t.Engine != nil }

// IsDescribed reports whether anything is known of the type but its name. t may be nil.
func (t *Type) IsDescribed() bool { return t != nil && t.Category != "" }

// A Library holds trees that can call each other.
type Library interface {
	Tree(id string) *Tree // nil if there is none
	IDs() iter.Seq[string]
	Nearest(id string) string // as [source.Nearest] among the IDs
}

// Trees is a Library, by ID.
type Trees map[string]*Tree

// Tree implements [Library].
func (t Trees) Tree(id string) *Tree { return t[id] }

// IDs implements [Library].
func (t Trees) IDs() iter.Seq[string] { return maps.Keys(t) }

// Suggest implements [Library].
func (t Trees) Nearest(id string) string { return source.Nearest(id, t.IDs()) }
