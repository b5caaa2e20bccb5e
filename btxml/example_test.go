package btxml_test

import (
	"embed"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/nav2"
)

type Say struct {
	Text  bt.In[string] `port:"text" doc:"what to say"`
	Times bt.In[int]    `port:"times" default:"1"`
}

func (s *Say) Do(c *bt.Context) bt.Status {
	for range s.Times.Get(c) {
		fmt.Println(s.Text.Get(c))
	}
	return bt.Success
}

var say = bt.Instant("Say", Say{})

func ExampleLoad() {
	tree, err := btxml.Load("testdata/greet.xml", say)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tree.New().Tick())
	// Output:
	// hello
	// goodbye
	// SUCCESS <nil>
}

// One load reports every mistake. The file system could as well be an embed.FS.
func ExampleLoader() {
	loader := btxml.Loader{
		FS: fstest.MapFS{"greet.xml": {Data: []byte(`<root BTCPP_format="4">
  <include path="more.xml"/>
  <BehaviorTree ID="Greet">
    <Sya text="hello" _skipif="shy"/>
  </BehaviorTree>
</root>`)}},
		Types: []bt.Node{say},
		Warn:  func(warning error) { fmt.Println("warning:", warning) },
	}
	_, err := loader.Load("greet.xml")
	fmt.Println(err)
	// Output:
	// warning: greet.xml:4:23: the attribute _skipif is ignored; did you mean "_skipIf"?
	// greet.xml:2:3: cannot include "more.xml": file does not exist
	// greet.xml:4:5: unknown node type "Sya"; did you mean "Say"?
}

//go:embed testdata/greet.xml
var embedded embed.FS

func ExampleLoader_Load() {
	tree, err := btxml.Loader{
		FS:      embedded,
		Main:    "Greet",
		Types:   append(nav2.Types(), say.With("times", 2)),
		Options: []bt.CompileOption{bt.WithEnums(map[string]int{"DOCKED": 1})},
		Warn:    func(warning error) { log.Print(warning) },
	}.Load("testdata/greet.xml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tree.New().Tick())
	// Output:
	// hello
	// hello
	// goodbye
	// goodbye
	// SUCCESS <nil>
}

// A tree built in Go calls one from a file.
func ExampleLoader_Read() {
	trees, err := btxml.Loader{Types: []bt.Node{say}}.Read("testdata/greet.xml")
	if err != nil {
		log.Fatal(err)
	}
	tree, err := bt.Compile(bt.Sequence(say.With("text", "knock knock"), bt.SubTree("Greet")), trees.Subtrees()...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tree.New().Tick())
	// Output:
	// knock knock
	// hello
	// goodbye
	// SUCCESS <nil>
}

func ExampleWrite() {
	root := bt.Sequence(say.With("text", "{name}").With("times", 2), bt.SubTree("Count")).Named("greet")
	if err := btxml.Write(os.Stdout, root, bt.WithSubtree("Count", bt.Script("@greeted += 1"))); err != nil {
		log.Fatal(err)
	}
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <root BTCPP_format="4" main_tree_to_execute="Main">
	//   <BehaviorTree ID="Main">
	//     <Sequence name="greet">
	//       <Say text="{name}" times="2"/>
	//       <SubTree ID="Count"/>
	//     </Sequence>
	//   </BehaviorTree>
	//
	//   <BehaviorTree ID="Count">
	//     <Script code="@greeted += 1"/>
	//   </BehaviorTree>
	//
	//   <TreeNodesModel _exact="true">
	//     <Action ID="Say">
	//       <input_port name="text" type="std::string">what to say</input_port>
	//       <input_port name="times" type="int" default="1"/>
	//     </Action>
	//   </TreeNodesModel>
	// </root>
}

func ExampleWriteModels() {
	isAwake := bt.ConditionFunc("IsAwake", func(*bt.Context) bool { return true })
	if err := btxml.WriteModels(os.Stdout, say.With("text", "hello"), isAwake); err != nil {
		log.Fatal(err)
	}
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <root BTCPP_format="4">
	//   <TreeNodesModel _exact="true">
	//     <Condition ID="IsAwake"/>
	//     <Action ID="Say">
	//       <input_port name="text" type="std::string" default="hello">what to say</input_port>
	//       <input_port name="times" type="int" default="1"/>
	//     </Action>
	//   </TreeNodesModel>
	// </root>
}
