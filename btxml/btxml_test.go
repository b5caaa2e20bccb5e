package btxml_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
)

func files(trees string) fstest.MapFS {
	return fstest.MapFS{"t.xml": {Data: []byte(`<root BTCPP_format="4">` + trees + `</root>`)}}
}

func mainTree(nodes string) string { return `<BehaviorTree ID="Main">` + nodes + `</BehaviorTree>` }

// A note adds its text to a log.
type note struct {
	Text bt.In[string] `port:"text"`
	log  *strings.Builder
}

func (n *note) Do(c *bt.Context) bt.Status {
	n.log.WriteString(n.Text.Get(c) + ";")
	return bt.Success
}

func tick(t *testing.T, tree *bt.Tree, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if status, err := tree.New().Tick(); status != bt.Success {
		t.Fatal(status, err)
	}
}

func wantErrors(t *testing.T, err error, wants ...string) {
	t.Helper()
	lines := strings.Split(fmt.Sprint(err), "\n")
	for i, want := range wants {
		if len(lines) != len(wants) || !strings.Contains(lines[i], want) {
			t.Fatalf("got\n%v\nwant lines with %q", err, wants)
		}
	}
}

func TestFilesUseWhatTheProgramGives(t *testing.T) {
	var log strings.Builder
	noteType := bt.Instant("Note", note{log: &log})
	tree, err := btxml.Loader{
		FS: files(mainTree(`<Sequence>
			<Note/><Note text=""/><Note text="given"/><AlwaysFailure text="replaced"/>
			<SubTree ID="FromGo" x="called"/><FromGo x="by type"/>
		</Sequence>`)),
		Types:   []bt.Node{noteType.With("text", "preset"), bt.Instant("AlwaysFailure", note{log: &log})},
		Options: []bt.CompileOption{bt.WithSubtree("FromGo", noteType.With("text", "{x}"))},
	}.Load("t.xml")
	tick(t, tree, err)
	if want := "preset;preset;given;replaced;called;by type;"; log.String() != want {
		t.Errorf("got %s, want %s", &log, want)
	}
}

func TestOneLoadReportsEveryMistake(t *testing.T) {
	_, err := btxml.Loader{Main: "Main", Types: []bt.Node{say}, FS: files(mainTree(`<Sequence>
<Say text="a" text="b"/>
<Say text="a" times="often"/>
<Fallbak><Say text="a" tims="1"/></Fallbak>
<Dokc/>
<Fly/>
</Sequence>`) + `<BehaviorTree ID="Dock"><UnusedAndUnknown/></BehaviorTree>`)}.Load("t.xml")
	wantErrors(t, err, "t.xml:2:15: the attribute text is given twice", "t.xml:3:15:",
		`t.xml:4:1: unknown node type "Fallbak"; did you mean "Fallback"?`, `did you mean "times"?`,
		`t.xml:5:1: unknown node type "Dokc"; did you mean "Dock"?`, `t.xml:6:1: unknown node type "Fly"; it is not built in`)
}

func TestWrongTypes(t *testing.T) {
	for want, types := range map[string][]bt.Node{
		"the zero Node":                    {{}},
		`two node types have the ID "Say"`: {say, bt.Instant("Say", Say{})},
		"Sequence is not one of":           {bt.Sequence(say)},
	} {
		_, err := btxml.Loader{FS: files(mainTree("<AlwaysSuccess/>")), Types: types}.Load("t.xml")
		wantErrors(t, err, want)
	}
}

func TestExpansionIsRefusedBeforeItStarts(t *testing.T) {
	var doubling strings.Builder
	for i := range 70 {
		fmt.Fprintf(&doubling, `<BehaviorTree ID="T%d"><Sequence><SubTree ID="T%d"/><SubTree ID="T%[2]d"/></Sequence></BehaviorTree>`, i, i+1)
	}
	for want, trees := range map[string]string{
		"limit of 1,000,000 nodes":   doubling.String() + `<BehaviorTree ID="T70"><AlwaysSuccess/></BehaviorTree>`,
		"subtree cycle: Main → Main": mainTree(`<SubTree ID="Main"/>`),
		"200":                        mainTree(`<Script code="a := ` + strings.Repeat("(", 20_000) + "1" + strings.Repeat(")", 20_000) + `"/>`),
	} {
		_, err := btxml.Loader{FS: files(trees)}.Load("t.xml")
		wantErrors(t, err, want)
	}
}

func TestReadKeepsModelDefaultsAndLeavesOutUnusedDefects(t *testing.T) {
	var log strings.Builder
	var warnings []error
	loader := btxml.Loader{
		FS: files(mainTree(`<SubTree ID="Sub"/>`) + `<BehaviorTree ID="Sub"><Note text="{x}"/></BehaviorTree><BehaviorTree ID="Draft"/>
			<TreeNodesModel><SubTree ID="Sub"><input_port name="x" default="modelled"/></SubTree></TreeNodesModel>`),
		Main:  "Main",
		Types: []bt.Node{bt.Instant("Note", note{log: &log})},
		Warn:  func(warning error) { warnings = append(warnings, warning) },
	}
	trees, err := loader.Read("t.xml")
	if err != nil {
		t.Fatal(err)
	}
	tree, err := bt.Compile(trees.Roots[trees.Main], trees.Subtrees()...)
	tick(t, tree, err)
	if log.String() != "modelled;" || len(trees.Roots) != 2 || len(warnings) != 1 {
		t.Errorf("logged %q, read %d trees, warned of %v", &log, len(trees.Roots), warnings)
	}
	loader.Main = "Draft"
	_, err = loader.Read("t.xml")
	wantErrors(t, err, `the tree "Draft" is empty`)
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	const awkward = " <a> & \"b\"\r\n\t\x1b 한 "
	var log strings.Builder
	spaced := bt.Instant("Take note", note{log: &log})
	var first, second bytes.Buffer
	err := btxml.Write(&first, bt.Timeout(time.Second, bt.SubTree("Main").Named("a&b")), bt.WithSubtree("Main", spaced.With("text", awkward)))
	if err != nil {
		t.Fatal(err)
	}
	loader := btxml.Loader{FS: fstest.MapFS{"t.xml": {Data: first.Bytes()}}, Types: []bt.Node{spaced}}
	tree, err := loader.Load("t.xml")
	tick(t, tree, err)
	if log.String() != awkward+";" {
		t.Errorf("the text came back as %q", &log)
	}
	trees, err := loader.Read("t.xml")
	if err != nil {
		t.Fatal(err)
	}
	if err := btxml.Write(&second, trees.Roots[trees.Main], trees.Subtrees()...); err != nil || first.String() != second.String() {
		t.Errorf("%v: wrote\n%s\nand then\n%s", err, &first, &second)
	}
}

func TestWriteRefusesWhatWouldNotReadBack(t *testing.T) {
	doubled := say
	for range 70 {
		doubled = bt.Sequence(doubled, doubled)
	}
	for want, root := range map[string]bt.Node{
		"has no text":        say.With("text", struct{ X int }{1}),
		`a port named "a b"`: say.With("a b", 1),
		"is not text":        say.With("text", "\xff"),
		"zero Node":          {},
		"past the limit":     doubled,
	} {
		var out bytes.Buffer
		wantErrors(t, btxml.Write(&out, root), want)
		if out.Len() > 0 {
			t.Errorf("%s: it wrote %d bytes", want, out.Len())
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	const fiveNodes = `<Fallback name="step"><ScriptCondition code="count > 3"/><Sequence>
<Say text="{word}" times="2"/><Sleep msec="10"/></Sequence></Fallback>
`
	for _, nodes := range []int{5_000, 50_000, 500_000} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			loader := btxml.Loader{
				FS:    files(mainTree("<Sequence>" + strings.Repeat(fiveNodes, nodes/5) + "</Sequence>")),
				Types: []bt.Node{say},
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := loader.Load("t.xml"); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(nodes), "ns/node")
		})
	}
}
