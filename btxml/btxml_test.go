package btxml_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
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

func TestABrokenCallHidesNoOtherMistake(t *testing.T) {
	for call, want := range map[string]string{"Nope": `no tree with the ID "Nope"`, "Main": "subtree cycle", "": "needs the ID"} {
		_, err := btxml.Loader{FS: files(mainTree(`<Sequence>
<Sleep msec="x"/>
<SubTree ID="` + call + `" _skipIf="1 +"/>
<Inverter/>
</Sequence>`))}.Load("t.xml")
		wantErrors(t, err, `t.xml:2:8: Sleep: port "msec"`, want, "_skipIf:", "t.xml:4:1: Inverter takes exactly 1 child")
	}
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
		"the zero Node":      bt.Sequence(bt.Node{}),
		"take for a key":     say.With("text", "${HOME}"),
		"UnmarshalText":      bt.Instant("Tune", tune{}).With("grid", [][]int{{1}}),
		"two node types":     bt.Sequence(say, bt.Instant("Say", tune{})),
		"past the limit":     doubled,
	} {
		var out bytes.Buffer
		wantErrors(t, btxml.Write(&out, root), want)
		if out.Len() > 0 {
			t.Errorf("%s: it wrote %d bytes", want, out.Len())
		}
	}
}

func TestWriteRefusesASubtreeDefinedTwice(t *testing.T) {
	err := btxml.Write(io.Discard, bt.SubTree("S"), bt.WithSubtree("S", say), bt.WithSubtree("S", bt.AlwaysSuccess()))
	wantErrors(t, err, `subtree "S" is also defined at`)
}

type tune struct {
	Level  bt.In[slog.Level]   `port:"level"`
	Levels bt.In[[]slog.Level] `port:"levels"`
	Number bt.In[int]          `port:"number"`
	Grid   bt.In[[][]int]      `port:"grid"`
}

func (*tune) Do(*bt.Context) bt.Status { return bt.Success }

func TestANumberWithANameIsWrittenAsItsPortReadsIt(t *testing.T) {
	tuneType := bt.Instant("Tune", tune{})
	tuned := tuneType.With("level", slog.LevelWarn).With("levels", []slog.Level{slog.LevelInfo, slog.LevelError}).With("number", slog.LevelWarn)
	var file, models bytes.Buffer
	root := bt.Sequence(bt.Builtin("Precondition").With("if", "false").With("else", bt.Success).Children(bt.AlwaysFailure()), tuned)
	if err := errors.Join(btxml.Write(&file, root), btxml.WriteModels(&models, tuned)); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(file.String(), `level="WARN" levels="INFO;ERROR" number="4"`) || !strings.Contains(models.String(), `default="WARN"`) {
		t.Errorf("wrote\n%s\n%s", &file, &models)
	}
	tree, err := btxml.Loader{FS: fstest.MapFS{"t.xml": {Data: file.Bytes()}}, Types: []bt.Node{tuneType}}.Load("t.xml")
	tick(t, tree, err)
}

func TestASubtreesModelServesCallersInGoAndIsWritten(t *testing.T) {
	const port = `<input_port name="x" default="modelled">what to note</input_port>`
	var log strings.Builder
	trees, err := btxml.Loader{
		FS: files(`<BehaviorTree ID="Sub"><Note text="{x}"/></BehaviorTree>
			<TreeNodesModel><SubTree ID="Sub">` + port + `<input_port name="needed"/></SubTree></TreeNodesModel>`),
		Types: []bt.Node{bt.Instant("Note", note{log: &log})},
	}.Read("t.xml")
	if err != nil {
		t.Fatal(err)
	}
	_, err = bt.Compile(bt.SubTree("Sub"), trees.Subtrees()...)
	wantErrors(t, err, `needs its port "needed"`)

	call := bt.SubTree("Sub").With("needed", 1)
	tree, err := bt.Compile(call, trees.Subtrees()...)
	tick(t, tree, err)
	var file bytes.Buffer
	if err := btxml.Write(&file, call, trees.Subtrees()...); err != nil || log.String() != "modelled;" || !strings.Contains(file.String(), port) {
		t.Errorf("logged %q, and wrote (%v)\n%s", &log, err, &file)
	}
}

func TestReadWarnsOfAMainTreeThatIsNotThere(t *testing.T) {
	var warned error
	_, err := btxml.Loader{
		FS:   fstest.MapFS{"t.xml": {Data: []byte(`<root main_tree_to_execute="Mian">` + mainTree("<AlwaysSuccess/>") + `</root>`)}},
		Warn: func(warning error) { warned = warning },
	}.Read("t.xml")
	wantErrors(t, errors.Join(err, warned), `t.xml:1:7: there is no tree with the ID "Mian"`)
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
