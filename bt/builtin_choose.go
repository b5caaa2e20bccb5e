package bt

import (
	"fmt"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// ChooseSubTree ticks the child that an entry names, such as a [SubTree] by its ID, and halts another that is running first.
// It is a [Fault] if the entry is unset or names no child, unless the port "default" names one for that case.
func ChooseSubTree(entry string, children ...Node) Node {
	return build("ChooseSubTree", children, "tree", braced(entry))
}

var chooseSubTreeType = builtin(spec.Spec{
	ID: "ChooseSubTree", Origin: spec.Ticktree, Flow: spec.ByName,
	Words: spec.Words{Cuts: "keeps being given another name", Cure: "write the entry that it reads less often"},
	Doc: "Each tick goes to the child whose name or subtree ID equals `tree`, and it halts another running child first. " +
		"If no child's does, it takes the one that `default` names, and without a default that is a fault.",
	Portable: "use a Switch with a case for each name",
}, &chooseSubTree{})

type chooseSubTree struct {
	Tree    In[any]    `port:"tree" role:"picks" doc:"the name of the child to tick"`
	Default In[string] `port:"default" role:"otherwise" bt:"optional" doc:"the name of the child for any other value, or none"`

	names     []outline.ChildName
	areWords  bool // none of them is a number or an enum, so a text matches only as it is spelled
	otherwise int  // a position, or -1
}

func (t *chooseSubTree) prepare(c *compiler, n *node) error {
	t.names, t.areWords, t.otherwise = c.outline.ChildNames(n.id), true, -1
	children, taken := c.outline.Nodes[n.id].Children, map[string]bool{}
	for _, child := range t.names {
		if taken[child.Name] {
			c.errors.Addf(children[child.Position].Pos, "an earlier child of this ChooseSubTree is called %q too; give one of them another name", child.Name)
		}
		_, isNumber := c.enums.Number(child.Name)
		taken[child.Name], t.areWords = true, t.areWords && !isNumber
	}
	if tree := t.Tree.b.literal.Value(); t.Tree.b.isLiteral() && t.find(tree, c.enums) < 0 {
		return fmt.Errorf("%v: %w; the name of an entry goes in braces", t.Tree.b, t.noChild(tree))
	}
	if t.Default.b.slot != nil {
		return fmt.Errorf("%v: the default is the name of a child, and cannot come from an entry", t.Default.b)
	}
	if name, _ := literalOf(t.Default); name != "" {
		if t.otherwise = t.find(value.OfText(name), c.enums); t.otherwise < 0 {
			return fmt.Errorf("%v: %w", t.Default.b, t.noChild(value.OfText(name)))
		}
	}
	return nil
}

// find matches as a Switch does, and returns a position or -1.
func (t *chooseSubTree) find(v value.Value, enums value.Enums) int {
	isSpelled := t.areWords && v.Kind() == value.Text
	for _, child := range t.names {
		if isSpelled && v.Text() == child.Name || !isSpelled && matches(v, value.OfText(child.Name), enums) {
			return child.Position
		}
	}
	return -1
}

func (t *chooseSubTree) noChild(v value.Value) error {
	text, _ := v.Spelled()
	return fmt.Errorf("no child is called %v%s", v, outline.SuggestChild(text, t.names))
}

func (t *chooseSubTree) tick(e *engine, n *node) Status {
	v := t.Tree.b.read(&e.Context)
	chosen := t.find(v, e.program.enums)
	switch {
	case chosen >= 0:
	case t.otherwise >= 0:
		chosen = t.otherwise
	case v.Kind() == value.Unset:
		e.raise(t.Tree.b.unset())
	default:
		e.raise(fmt.Errorf("%v: %w", t.Tree.b, t.noChild(v)))
	}
	return tickOnly(e, n, 0, chosen)
}
