package def

import (
	"iter"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A Category is a node type's tag in a model.
type Category string

// The categories.
const (
	Action    Category = "Action"
	Condition Category = "Condition"
	Control   Category = "Control"
	Decorator Category = "Decorator"
	SubTree   Category = "SubTree"
)

// A Direction is a port's tag in a model.
type Direction string

// The directions.
const (
	Input  Direction = "input_port"
	Output Direction = "output_port"
	InOut  Direction = "inout_port"
)

// A Type is the model of a node type, from Go or from a file.
type Type struct {
	ID       string
	Category Category
	Ports    []Port
	Pos      source.Pos
	Builtin  bool
	Engine   any // how package bt runs it; nil for a model from a file
}

// A Port is one port of a model.
type Port struct {
	Name       string
	Direction  Direction
	Type       string      // in C++ spelling; "" takes anything
	Go         *value.Type // nil in a model from a file
	Default    string
	HasDefault bool
	Doc        string
	IsScript   bool // its text is a script
	IsKey      bool // its text names an entry, with or without braces
}

// Port returns the port of that name, or nil.
func (t *Type) Port(name string) *Port {
	for i := range t.Ports {
		if t.Ports[i].Name == name {
			return &t.Ports[i]
		}
	}
	return nil
}

// PortNames lists the names of the ports.
func (t *Type) PortNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, port := range t.Ports {
			if !yield(port.Name) {
				return
			}
		}
	}
}
