package treexml_test

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/treexml"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestEachUseOfASubtreeIsListed(t *testing.T) {
	const file = `<root BTCPP_format="4" main_tree_to_execute="Main">
		<BehaviorTree ID="Main"><Parallel>
			<SubTree ID="S" name="S" _autoremap="true"/><SubTree ID="S" x="1" _skipIf="1 &lt; 2"/><Script code="a:='b'"/>
		</Parallel></BehaviorTree>
		<BehaviorTree ID="S"><AlwaysSuccess name="ok"/></BehaviorTree></root>`
	tree, err := btxml.Loader{FS: fstest.MapFS{"t.xml": {Data: []byte(file)}}}.Load("t.xml")
	if err != nil {
		t.Fatal(err)
	}
	h := record.NewHeader(inside.Outline(tree))
	got := string(treexml.Write(h, stock.Catalog, []*def.Type{{Spec: spec.Spec{ID: "A", Category: spec.Condition, Ports: []spec.Port{{Name: "p", Direction: spec.Input, Doc: "a < b"}}}}}))
	const want = `<root BTCPP_format="4">
    <BehaviorTree ID="Main" _fullpath="">
        <Parallel name="Parallel" _uid="1" failure_count="1" success_count="-1">
            <SubTree ID="S" _fullpath="S::2" _uid="2"/>
            <SubTree ID="S" _fullpath="S::4" _uid="4" x="1" _skipIf="1 &lt; 2"/>
            <Script name="Script" _uid="6" code="a:=&apos;b&apos;"/>
        </Parallel>
    </BehaviorTree>
    <BehaviorTree ID="S" _fullpath="S">
        <AlwaysSuccess name="ok" _uid="3"/>
    </BehaviorTree>
    <BehaviorTree ID="S" _fullpath="S::4">
        <AlwaysSuccess name="ok" _uid="5"/>
    </BehaviorTree>
    <TreeNodesModel>
        <Condition ID="A">
            <input_port name="p" type="BT::AnyTypeAllowed">a &lt; b</input_port>
        </Condition>
        <Action ID="AlwaysFailure"/>
`
	if diff := cmp.Diff(want, got[:len(want)]); diff != "" {
		t.Error(diff)
	}
	if order := treexml.ListingOrder(h); !slices.Equal(order, []int{1, 2, 4, 6, 3, 5}) {
		t.Errorf("the listing order is %v", order)
	}
	if back, err := treexml.Parse([]byte(got), "x", stock.Catalog); err != nil || back.Nodes[1].Path.String() != "S::2" || back.Nodes[2].Path.String() != "S/ok" {
		t.Errorf("read back %+v, %v", back, err)
	}
}

func TestRandomTreesComeBack(t *testing.T) {
	treegen.Check(t, 100, func(t *rapid.T) {
		tree, err := treegen.Draw(t, treegen.Options{Guards: true, Subtrees: true, Nav2: true}).Compile()
		if err != nil {
			t.Fatal(err)
		}
		want := record.NewHeader(inside.Outline(tree))
		got, err := treexml.Parse(treexml.Write(want, stock.Catalog, nil), "x", stock.Catalog)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.Nodes, got.Nodes, cmpopts.IgnoreFields(record.Node{}, "Attrs", "File", "Line"), cmp.Comparer(func(a, b *spec.Spec) bool { return a == b })); diff != "" {
			t.Fatal(diff)
		}
		for i, n := range want.Nodes {
			for name, text := range n.Attrs {
				if name != def.AutoRemap && got.Nodes[i].Attrs[name] != text {
					t.Fatalf("node %d has %s=%q, not %q", n.UID, name, got.Nodes[i].Attrs[name], text)
				}
			}
		}
	})
}

func TestAnyNameGivesWellFormedXML(t *testing.T) {
	n := record.Node{UID: 1, Type: "is <safe>", Name: "a\"\n\x1b\xff", Custom: true, Attrs: map[string]string{"a b": "", "name": "x"}}
	text := treexml.Write(record.Header{Nodes: []record.Node{n}}, stock.Catalog, nil)
	if err := xml.Unmarshal(text, new(struct{})); err != nil {
		t.Fatal(err)
	}
	h, err := treexml.Parse(text, "x", stock.Catalog)
	if err != nil || h.Nodes[0].Type != n.Type || h.Nodes[0].Name != "a\"\n\uFFFD\uFFFD" {
		t.Errorf("read back %+v, %v", h, err)
	}
}

func TestMistakes(t *testing.T) {
	for body, want := range map[string]string{
		``:                                  "there is no <BehaviorTree>",
		`<BehaviorTree/>`:                   "needs one top node",
		`<BehaviorTree><A/></BehaviorTree>`: "<A> has no _uid",
		`<BehaviorTree><A _uid="2"/></BehaviorTree>`:              "it is node 1",
		`<BehaviorTree><SubTree ID="S" _uid="1"/></BehaviorTree>`: "no <BehaviorTree> begins with _uid 2",
	} {
		_, err := treexml.Parse([]byte("<root>"+body+"</root>"), "x", stock.Catalog)
		if err == nil || !strings.HasPrefix(err.Error(), "x:1:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}
