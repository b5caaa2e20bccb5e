package treegen_test

import (
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/def"
)

func TestTreesLoadAndDoNotFaultUnlessAsked(t *testing.T) {
	treegen.Check(t, 300, func(t *rapid.T) {
		text, err := treegen.Draw(t, treegen.Options{Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true}).XML()
		if err != nil {
			t.Fatal(err)
		}
		tree, err := btxml.Loader{FS: fstest.MapFS{"t.xml": {Data: []byte(text)}}, Types: nav2Types}.Load("t.xml")
		if err != nil {
			t.Fatal(err, text)
		}
		in := tree.New(bt.WithSeed(1))
		in.Set(treegen.Counter, 0)
		for i, key := range treegen.Inputs {
			in.Set(key, i%2)
		}
		for i := range time.Duration(10) {
			if _, err := in.TickAt(i * 10 * time.Millisecond); err != nil {
				t.Fatal(err, text)
			}
		}
	})
}

var nav2Types = func() (types []bt.Node) {
	for _, t := range stock.Types {
		if !t.IsBuiltin() {
			types = append(types, inside.Node(&def.Node{Type: t.ID, Impl: t}))
		}
	}
	return types
}()
