// Package def describes trees and node types as plain data, before anything is expanded or compiled.
// Files and Go builders both produce it. Nothing here changes once it is built.
package def

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// SubTreeType is the type of a node that calls another tree.
const SubTreeType = "SubTree"

// Attributes that the engine reads on any node.
const (
	FailureIf = "_failureIf"
	SuccessIf = "_successIf"
	SkipIf    = "_skipIf"
	While     = "_while"
	OnSuccess = "_onSuccess"
	OnFailure = "_onFailure"
	OnHalted  = "_onHalted"
	Post      = "_post"

	HaltFirst        = "_haltFirst"
	AutoRemap        = "_autoremap"
	SharedBlackboard = "__shared_blackboard"
)

// Guards lists the guards in the order in which they are asked, and PostScripts the other scripts.
var (
	Guards      = []string{FailureIf, SuccessIf, SkipIf, While}
	PostScripts = []string{OnSuccess, OnFailure, OnHalted, Post}
	Reserved    = slices.Concat(Guards, PostScripts, []string{HaltFirst, AutoRemap, SharedBlackboard})
)

// A Node is one element of a tree.
type Node struct {
	Type     string
	Name     string // "" if none was given
	Callee   string // the ID of the tree that a SubTree calls
	Called   string // the ID that it had in a recording, if Callee is made up
	Attrs    []Attr
	Children []*Node
	Pos      source.Pos
	Impl     *Type         // nil until a node from a file is bound
	StandIn  bool          // Impl is another type that runs in its place, and ignores the ports that it lacks
	OldCall  bool          // it is a SubTree under a target that has version 3
	Tag      spec.Category // as in <Condition ID="…">, if the file said
	Comments []string      // those just before the element
}

// An Attr is a port's value, a script or an editor's note.
type Attr struct {
	Name string
	Text string
	Go   value.Value // set instead of Text for a literal from Go
	Pos  source.Pos
}

// A Tree is a root node that other trees can call by ID.
type Tree struct {
	ID    string
	Root  *Node
	Ports []spec.Port // from its model
	Pos   source.Pos
	Err   error // what is wrong with its definition; it matters only if the tree is used
}

// DisplayName is the node's name, which defaults to its type or to the tree that it calls.
func (n *Node) DisplayName() string {
	switch {
	case n.Name != "":
		return n.Name
	case n.Callee != "":
		return n.Callee
	}
	return n.Type
}

// IsSubTree reports whether n calls another tree.
func (n *Node) IsSubTree() bool {
	return n.Type == SubTreeType && (n.Impl == nil || n.Impl.Category == spec.SubTree)
}

// Use returns what a bound node's type means with its ports.
func (n *Node) Use() spec.Use {
	return spec.Use{Spec: &n.Impl.Spec, Given: func(port string) string {
		if a := n.Attr(port); a != nil {
			return a.Spelled()
		}
		return ""
	}}
}

// Walk visits a node from a file, which may be nil, and those below it. It does not enter subtrees.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Attr returns the attribute of that name, or nil.
func (n *Node) Attr(name string) *Attr {
	for i := range n.Attrs {
		if n.Attrs[i].Name == name {
			return &n.Attrs[i]
		}
	}
	return nil
}

// Flag reads a boolean attribute, which is false if it is absent.
func (n *Node) Flag(name string) (bool, error) {
	a := n.Attr(name)
	if a == nil || a.IsBlank() {
		return false, nil
	}
	b, ok := value.ParseBool(a.Spelled())
	if !ok {
		return false, source.Errorf(a.Pos, "%s: %q is not true or false", name, a.Spelled())
	}
	return b, nil
}

// IsPort reports whether a is a port's value, and not a script, a flag or a note.
func (a *Attr) IsPort() bool { return !strings.HasPrefix(a.Name, "_") }

// IsScript reports whether a is a guard or a post script.
func (a *Attr) IsScript() bool {
	return slices.Contains(Guards, a.Name) || slices.Contains(PostScripts, a.Name)
}

// AffectsTicks reports whether a is a script or _haltFirst, which any node may have.
func (a *Attr) AffectsTicks() bool { return a.IsScript() || a.Name == HaltFirst }

// IsBlank reports whether a is empty, as editors write a port that was not filled in.
func (a *Attr) IsBlank() bool { return a.Go.Kind() == value.Unset && strings.TrimSpace(a.Text) == "" }

// Spelled returns a as a file would hold it. A Go value that has no text is described.
func (a *Attr) Spelled() string {
	if a.Go.Kind() == value.Unset {
		return a.Text
	}
	if text, ok := a.Go.Spelled(); ok {
		return text
	}
	return a.Go.String()
}

// Key returns the entry that a refers to, if it is {key} or {=} and not a literal.
func (a *Attr) Key() (string, bool) {
	text := strings.TrimSpace(a.Text)
	if len(text) < 3 || text[0] != '{' || text[len(text)-1] != '}' {
		return "", false
	}
	key := strings.TrimSpace(text[1 : len(text)-1])
	if key == "=" {
		return a.Name, true
	}
	return key, key != "" && key != "@" && !strings.ContainsAny(key, "{}")
}

// Braced returns the fix that turns a's literal into a reference to the entry of that name, or nil if no entry could have it.
func (a *Attr) Braced() *source.Fix {
	isNoName := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	if first, _ := utf8.DecodeRuneInString(a.Text); !unicode.IsLetter(first) || strings.ContainsFunc(a.Text, isNoName) {
		return nil
	}
	start := a.PosAt(0)
	if !strings.HasPrefix(start.Rest(), a.Text) { // it is from Go, or has entities
		return nil
	}
	return source.Replace("put it in braces", start.Cover(len(a.Text)), "{"+a.Text+"}")
}

// PosAt returns the place in the file of a byte offset in a's text.
func (a *Attr) PosAt(offset int) source.Pos {
	raw := a.Pos.Rest()
	at := strings.IndexAny(raw, `"'`) + 1
	if at == 0 {
		return a.Pos
	}
	for offset > 0 && at < len(raw) {
		text, width := Unescape(raw[at:])
		offset, at = offset-len(text), at+width
	}
	return a.Pos.Plus(at)
}

// PortNames lists the attributes of n that are ports.
func (n *Node) PortNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range n.Attrs {
			if a := &n.Attrs[i]; a.IsPort() && !yield(a.Name) {
				return
			}
		}
	}
}
