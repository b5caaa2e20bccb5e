// Package catalog holds the node types that a load knows, and gives every node its type from them.
// All tools and the library bind through it, so they cannot disagree about what a file means.
//
// A node's type is the first of these that has its ID:
//
//  1. a stand-in;
//  2. one of the program's Go types;
//  3. a model that says that it describes a program's own type;
//  4. a built-in or a Nav2 type, unless the files plainly mean something else by that name;
//  5. any other model, where those given first come first, and Nav2's leaves last;
//  6. a type of which only the name is known.
//
// A target chooses among the variants of a type. If it has none, a model of that ID describes the program's own.
package catalog

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Catalog never changes: its methods return a larger one. Goroutines may share it.
type Catalog struct {
	target   spec.Target
	leaves   map[string]*def.Type // the models of the target's Nav2
	standIns map[string]*def.Type
	program  map[string]*def.Node // each with the attributes that are preset on it
	stock    map[string]*def.Type
	models   []map[string]*def.Type
}

// New returns a Catalog of types that come with Ticktree.
func New(stock ...*def.Type) *Catalog {
	c := &Catalog{stock: map[string]*def.Type{}}
	for _, t := range stock {
		c.stock[t.ID] = t
	}
	return c
}

// WithTarget sets the target, with the models of its Nav2's leaves. One that has no Nav2 loses Nav2's types.
func (c Catalog) WithTarget(target spec.Target, leaves map[string]*def.Type) *Catalog {
	c.target, c.leaves = target, leaves
	if target != spec.NoTarget && !target.In(spec.WithNav2) {
		c.stock = maps.Clone(c.stock)
		maps.DeleteFunc(c.stock, func(_ string, t *def.Type) bool { return t.Origin == spec.Nav2 })
	}
	return &c
}

// Target returns the target.
func (c *Catalog) Target() spec.Target { return c.target }

// WithProgram sets the program's Go types, by ID. What is set on one applies where a file gives no value.
func (c Catalog) WithProgram(types map[string]*def.Node) *Catalog {
	c.program = types
	return &c
}

// WithoutCode keeps only the Specs of the stock types that match, so that a tool can run something else in their place.
func (c Catalog) WithoutCode(matches func(*def.Type) bool) *Catalog {
	c.stock = maps.Clone(c.stock)
	for id, t := range c.stock {
		if matches(t) {
			c.stock[id] = &def.Type{Spec: t.Spec, Pos: t.Pos}
		}
	}
	return &c
}

// WithModels adds models, by ID.
func (c Catalog) WithModels(models map[string]*def.Type) *Catalog {
	c.models = append(slices.Clip(c.models), models)
	return &c
}

// WithStandIns sets the types that run in the place of others, by the IDs of those.
func (c Catalog) WithStandIns(standIns map[string]*def.Type) *Catalog {
	c.standIns = standIns
	return &c
}

// Model returns the first model of an ID, or nil.
func (c *Catalog) Model(id string) *def.Type {
	for _, models := range c.models {
		if models[id] != nil {
			return models[id]
		}
	}
	return c.leaves[id]
}

// HasModels reports whether any type is described by a model.
func (c *Catalog) HasModels() bool {
	return slices.ContainsFunc(c.models, func(models map[string]*def.Type) bool { return len(models) > 0 })
}

// Stock returns the type that comes with Ticktree under an ID, or nil.
func (c *Catalog) Stock(id string) *def.Type { return c.stock[id] }

// Runnable returns the type of an ID that has code, or nil.
func (c *Catalog) Runnable(id string) *def.Type {
	if prototype := c.program[id]; prototype != nil {
		return prototype.Impl
	}
	return c.stock[id]
}

// IsOwn reports whether an ID is taken by a type that is not built in, so that it is neither
// a built-in's old name nor a tree's.
func (c *Catalog) IsOwn(id string) bool {
	t := c.Runnable(id)
	return t != nil && !t.IsBuiltin() || isProgramsModel(c.Model(id))
}

// IsBuiltin reports whether a built-in has an ID.
func (c *Catalog) IsBuiltin(id string) bool {
	t := c.stock[id]
	return t != nil && t.IsBuiltin() && t.For(c.target) != nil
}

// Types lists the type that each known ID has in general, in no order.
func (c *Catalog) Types() iter.Seq[*def.Type] {
	return func(yield func(*def.Type) bool) {
		seen := map[string]bool{}
		all := []iter.Seq[string]{maps.Keys(c.program), maps.Keys(c.stock), maps.Keys(c.leaves)}
		for _, models := range c.models {
			all = append(all, maps.Keys(models))
		}
		for _, ids := range all {
			for id := range ids {
				if !seen[id] && !yield(c.described(id)) {
					return
				}
				seen[id] = true
			}
		}
	}
}

// Type returns the type that an ID has in general, or nil.
func (c *Catalog) Type(id string) *def.Type { return c.described(id) }

// IDs lists the IDs of the types that match.
func (c *Catalog) IDs(matches func(*def.Type) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for t := range c.Types() {
			if matches(t) && !yield(t.ID) {
				return
			}
		}
	}
}

// TypeOf returns a node's type, stand-ins apart. It is nil if only the name is known.
func (c *Catalog) TypeOf(id string, ports iter.Seq[string], children int) *def.Type {
	t := c.described(id)
	if t != nil && t == c.stock[id] && !isUsedAs(t, ports, children) {
		return c.nodeModel(id)
	}
	if t == nil {
		return nil
	}
	return cmp.Or(t.For(c.target), t)
}

// described goes by the ID alone.
func (c *Catalog) described(id string) *def.Type {
	stock, model := c.stock[id], c.nodeModel(id)
	switch {
	case c.program[id] != nil:
		return c.program[id].Impl
	case stock != nil && (model == nil || stock.For(c.target) != nil && describes(model, stock)):
		return stock
	case model == nil:
		return c.Model(id)
	}
	return model
}

// nodeModel passes over the model of a tree.
func (c *Catalog) nodeModel(id string) *def.Type {
	if model := c.Model(id); model != nil && model.Category != spec.SubTree {
		return model
	}
	return nil
}

func isProgramsModel(model *def.Type) bool {
	return model != nil && model.StatesOrigin && model.Origin == spec.Program
}

// describes reports whether a model is that of a stock type, and not of a namesake.
// Real models list BehaviorTree.CPP's types in all manner of wrong ways, and Nav2's without their newer ports.
func describes(model, stock *def.Type) bool {
	switch {
	case model.StatesOrigin:
		return model.Origin == stock.Origin
	case stock.Origin == spec.BTCPP:
		return true
	case stock.Origin == spec.Ticktree:
		return model.Category.IsLeaf() == stock.Category.IsLeaf() && slices.Equal(slices.Sorted(model.PortNames()), slices.Sorted(stock.PortNames()))
	}
	return model.Category.IsLeaf() == stock.Category.IsLeaf() &&
		!slices.ContainsFunc(model.Ports, func(port spec.Port) bool { return stock.Port(port.Name) == nil })
}

// isUsedAs is false for a node that has nothing but its name in common with one of Ticktree's own types,
// or with one of Nav2's gates. BehaviorTree.CPP lacks those, so its users are free to take their names.
func isUsedAs(stock *def.Type, ports iter.Seq[string], children int) bool {
	if stock.Origin == spec.Ticktree && !stock.HoldsName && !resembles(stock, ports, children) {
		return false
	}
	if isFree := stock.Origin == spec.Ticktree || stock.Origin == spec.Nav2 && stock.OtherPorts; !isFree || stock.Children.Has(children) {
		return true
	}
	for name := range ports {
		if stock.Port(name) != nil {
			return true
		}
	}
	return false
}

// resembles reports whether a node is a leaf only if the type is, and has one of its ports, however misspelt, or none where none is needed.
func resembles(stock *def.Type, ports iter.Seq[string], children int) bool {
	hasPorts, sharesOne := false, false
	for name := range ports {
		hasPorts, sharesOne = true, sharesOne || stock.Port(name) != nil || source.Nearest(name, stock.PortNames()) != ""
	}
	needsOne := slices.ContainsFunc(stock.Ports, func(port spec.Port) bool { return port.Required })
	return (children == 0) == stock.Category.IsLeaf() && (sharesOne || !hasPorts && !needsOne)
}
