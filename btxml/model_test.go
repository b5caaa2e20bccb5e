package btxml_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/nav2"
)

type gait int

var gaits = []string{"walk", "run"}

func (g gait) String() string { return gaits[g] }

func (g *gait) UnmarshalText(text []byte) error {
	if *g = gait(slices.Index(gaits, string(text))); *g < 0 {
		return errors.New("no such gait")
	}
	return nil
}

type (
	shape   interface{ area() float64 }
	circle  struct{ radius float64 }
	route   []circle
	percent uint8
	nested  []nested
)

func (c circle) area() float64 { return 3 * c.radius * c.radius }

type passing[T any] struct {
	In   bt.In[T]    `port:"in"`
	Out  bt.Out[T]   `port:"out"`
	Both bt.InOut[T] `port:"both"`
}

func (*passing[T]) Do(*bt.Context) bt.Status { return bt.Success }

func passes[T any](id string) bt.Node { return bt.Instant(id, passing[T]{}) }

type needy struct {
	In bt.In[int] `port:"in" bt:"required"`
}

func (*needy) Check(*bt.Context) bool { return true }

type open struct{ Ports bt.Ports }

func (*open) Do(*bt.Context) bt.Status { return bt.Success }

type pair struct{}

func (pair) ChildCount() (int, int)                 { return 2, 3 }
func (pair) Tick(*bt.Context, []bt.Child) bt.Status { return bt.Success }
func (pair) OnHalted(*bt.Context)                   {}

type lid struct{}

func (lid) Tick(*bt.Context, bt.Child) bt.Status { return bt.Success }
func (lid) OnHalted(*bt.Context)                 {}

var programTypes = []bt.Node{
	passes[int]("Int"), passes[int32]("Int32"), passes[uint]("Uint"), passes[percent]("Percent"), passes[float32]("Float"),
	passes[bool]("Bool"), passes[string]("Text"), passes[any]("Any"), passes[time.Duration]("Duration"), passes[bt.Status]("Status"),
	passes[[]int]("Ints"), passes[[]any]("Anys"), passes[[][]int]("Grid"), passes[gait]("Gait"), passes[[]gait]("Gaits"),
	passes[shape]("Shape"), passes[circle]("Circle"), passes[*circle]("Pointer"), passes[[]circle]("Circles"), passes[route]("Route"),
	passes[[]shape]("Shapes"), passes[nested]("Nested"), passes[map[string]int]("Map"), passes[netip.Addr]("Address"),
	bt.Condition("Needy", needy{}), bt.Condition("Preset", needy{}).With("in", 3), bt.Instant("Open", open{}),
	bt.Control("Pair", pair{}), bt.Decorator("Lid", lid{}),
	passes[int]("Sleep"), bt.Decorator("RoundRobin", lid{}), passes[int]("SequenceStar"), nav2.Types()[0],
}

var (
	otherTypes = []string{"Sequence", "Inverter", "Timeout", "LoopInt", "Hysteresis", "RecoveryNode", "Missing"}
	portTexts  = []string{
		"{a}", "{a}", "{a}", "{b}", "{b}", "", "1", "-1", "300", "1.5", "4000000000", "true", "2s", "1;2", "1;x", "walk", "Walk", "walk;run", "walk;fly",
		"FAST", "SLOW", "success", "nonsense", "10.0.0.1",
	}
)

// drawNode writes each node on a line of its own. Most of what it draws is sound, so that mistakes stand alone.
func drawNode(t *rapid.T, depth int, xml *strings.Builder) {
	rarely := func() bool { return rapid.Uint32().Draw(t, "slip")*2654435761>>16%12 == 11 }
	choose := func(n int) int { return int(rapid.Uint32().Draw(t, "choice") * 2654435761 >> 8 % uint32(n)) }
	id, ports, children := otherTypes[choose(len(otherTypes))], []string{"msec", "value", "queue"}, choose(3)
	if !rarely() {
		typ := inside.Def(programTypes[choose(len(programTypes))]).Impl
		if id, ports = typ.ID, slices.Collect(typ.PortNames()); !rarely() {
			children = typ.Children.Least
		}
	}
	if rarely() {
		ports = append(ports, "other")
	}
	fmt.Fprintf(xml, "<%s", id)
	for _, port := range ports {
		if choose(2) == 1 {
			fmt.Fprintf(xml, " %s=%q", port, portTexts[choose(len(portTexts)/(1+3*choose(2)))])
		}
	}
	xml.WriteString(">\n")
	for range min(children, 3*depth) {
		drawNode(t, depth-1, xml)
	}
	fmt.Fprintf(xml, "</%s>\n", id)
}

func TestCheckReportsWhatLoadRefuses(t *testing.T) {
	loader := btxml.Loader{Types: programTypes, Options: []bt.CompileOption{bt.WithEnums(map[string]int{"FAST": 1})}}
	modelFile, treeFile := filepath.Join(t.TempDir(), "model.xml"), filepath.Join(t.TempDir(), "tree.xml")
	var model bytes.Buffer
	if err := errors.Join(loader.WriteModels(&model), os.WriteFile(modelFile, model.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	loaded, refused := 0, 0
	treegen.Check(t, 1500, func(t *rapid.T) {
		var xml strings.Builder
		xml.WriteString(`<root BTCPP_format="4"><BehaviorTree><Sequence>` + "\n")
		drawNode(t, 1, &xml)
		drawNode(t, 1, &xml)
		xml.WriteString("</Sequence></BehaviorTree></root>")
		if err := os.WriteFile(treeFile, []byte(xml.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := loader.Load(treeFile)
		var found []lint.Finding
		for _, f := range lint.Check([]string{treeFile}, lint.Options{Models: []string{modelFile}}) {
			found = append(found, f.Each()...)
		}
		for _, mistake := range source.Split(err) {
			// Only the program can parse an address, and the check says so.
			isUnknowable := strings.Contains(mistake.Error(), "is not a netip.Addr")
			if !slices.ContainsFunc(found, func(f lint.Finding) bool {
				return f.Line == mistake.Pos.Line() && (f.Severity != lint.Note || isUnknowable && strings.Contains(f.Message, "not checked"))
			}) {
				t.Fatalf("%s\nLoad says %v\nbut check says\n%s", &xml, mistake, lint.Text(found))
			}
		}
		if err != nil {
			refused++
			return
		}
		loaded++
		if slices.ContainsFunc(found, func(f lint.Finding) bool {
			return f.Severity == lint.Error || f.Severity == lint.Warning && (f.Rule == "port-type" || strings.HasPrefix(f.Rule, "unknown-"))
		}) {
			t.Fatalf("%s\nloads, but check says\n%s", &xml, lint.Text(found))
		}
	})
	if loaded < refused/10 || refused < loaded/10 {
		t.Errorf("%d trees loaded and %d were refused, which is too one-sided to show much", loaded, refused)
	}
}

func TestAModelCarriesTheScriptsThatAreSetOnAType(t *testing.T) {
	var text bytes.Buffer
	beep := bt.InstantFunc("Beep", func(*bt.Context) bt.Status { return bt.Success }).With("_onSuccess", "beeps := 1")
	if err := btxml.WriteModels(&text, beep); err != nil {
		t.Fatal(err)
	}
	text.Truncate(text.Len() - len("</root>\n"))
	text.WriteString("<BehaviorTree><Beep/></BehaviorTree></root>")
	p, err := project.Load([]string{"t.xml"}, project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"t.xml": {Data: text.Bytes()}}})
	if err != nil {
		t.Fatal(err)
	}
	if script := p.Catalog.Bind(p.Trees).Tree("").Root.Attr("_onSuccess"); script == nil || script.Text != "beeps := 1" {
		t.Errorf("the node has %v, from\n%s", script, &text)
	}
}
