package draw

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/testkit/golden"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

type format func(io.Writer, View) error

func plainText(w io.Writer, v View) error { return Text(w, v, false) }

func layoutJSON(w io.Writer, v View) error {
	encoder := json.NewEncoder(w)
	for _, b := range Arrange(v, Right).Boxes {
		if err := encoder.Encode(b); err != nil {
			return err
		}
	}
	return nil
}

var formats = map[string]format{"txt": plainText, "svg": SVG, "dot": DOT, "mmd": Mermaid, "jsonl": layoutJSON}

func render(t *testing.T, f format, h record.Header) string {
	t.Helper()
	var b strings.Builder
	if err := f(&b, Whole(h)); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func patrol(t *testing.T) record.Header {
	t.Helper()
	p, err := project.Load([]string{"testdata/patrol.xml"}, project.Options{Catalog: stock.Catalog})
	if err != nil {
		t.Fatal(err)
	}
	trees := p.Catalog.Bind(p.Trees)
	o, err := outline.Expand(trees.Tree("Patrol"), trees)
	if err != nil {
		t.Fatal(err)
	}
	return record.NewHeader(o)
}

func TestGolden(t *testing.T) {
	for extension, f := range formats {
		golden.Want(t, "testdata/patrol."+extension, render(t, f, patrol(t)))
	}
}

var hostile = []string{
	`</text><script>alert(1)</script>`, `"]; n9 [label="x`, `>] x [label=<`, `\N \G \n end\`, `&amp; &#60; ]]> <!--`,
	"\x1b[2J\x00\r\u009b", "a\u202eb\uffff\xff", "%%{init: {}}%% `*a*` $$x$$", `#quot; fa:fa-car _a_ direction LR`, "%s %!d",
}

// hostileTree has each hostile text in every place where a user's text can be.
func hostileTree() record.Header {
	h := record.Header{Tree: hostile[0], Nodes: []record.Node{{UID: 1, Type: "Sequence", Name: "Sequence"}}}
	for i, text := range hostile {
		h.Nodes = append(h.Nodes, record.Node{
			UID: i + 2, Parent: 1, Name: text, Type: "T" + text, Path: outline.PathOf(text), Category: text, Subtree: text,
			Attrs: map[string]string{text: text, "_skipIf": text},
		})
	}
	return h
}

// wantHostileNames checks that an SVG shows each name as it is, and has only inert elements.
func wantHostileNames(t *testing.T, svg string) {
	t.Helper()
	inert := strings.Fields("svg title style marker g rect path text tspan polygon ellipse")
	var texts []string
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains(inert, token.Name.Local) {
				t.Errorf("a name made the element <%s>", token.Name.Local)
			}
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
	for _, name := range hostile {
		if !slices.Contains(texts, term.Safe(name)) {
			t.Errorf("the picture does not show %s", term.Safe(name))
		}
	}
}

func TestHostileNamesStayTextInSVG(t *testing.T) { wantHostileNames(t, render(t, SVG, hostileTree())) }

func TestGraphvizReadsDOT(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	run := func(h record.Header) string {
		var complaints bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "dot", "-Tsvg")
		cmd.Stdin, cmd.Stderr = strings.NewReader(render(t, DOT, h)), &complaints
		svg, err := cmd.Output()
		if err != nil {
			t.Fatalf("dot: %v\n%s", err, &complaints)
		}
		if got := bytes.Count(svg, []byte(`class="node"`)); got != len(h.Nodes) {
			t.Errorf("dot drew %d nodes, want %d", got, len(h.Nodes))
		}
		return string(svg)
	}
	run(patrol(t))
	run(record.Header{Nodes: []record.Node{{UID: 1}, {UID: 2, Parent: 1, Name: " "}}})
	wantHostileNames(t, run(hostileTree()))
}

func TestHostileNamesStayTextInMermaid(t *testing.T) {
	code := regexp.MustCompile(`#\d+;`)
	active := regexp.MustCompile("[\"<>&#%$`*\\\\]|\\b_|:\\S")
	for _, name := range hostile {
		text := mermaidText(term.Safe(name))
		if active.MatchString(code.ReplaceAllString(text, " ")) || strings.Contains(text, "direction ") {
			t.Errorf("%s has active markup", text)
		}
		decoded := code.ReplaceAllStringFunc(text, func(code string) string {
			n, _ := strconv.Atoi(code[1 : len(code)-1])
			return string(rune(n))
		})
		if decoded != term.Safe(name) {
			t.Errorf("%s reads as %s, want %s", text, decoded, term.Safe(name))
		}
	}
}

func TestNoFormatSteersATerminal(t *testing.T) {
	for name, f := range formats {
		if got := render(t, f, hostileTree()); got != term.SafeLines(got) {
			t.Errorf("%s has control characters: %q", name, got)
		}
	}
	if got := strings.Count(render(t, plainText, hostileTree()), "\n"); got != len(hostile)+1 {
		t.Errorf("the text has %d lines for %d nodes", got, len(hostile)+1)
	}
}

func TestImpossibleParentsHangFromTheRoot(t *testing.T) {
	h := record.Header{Nodes: []record.Node{{Name: "a", Parent: 4}, {Name: "b", Parent: 2}, {Name: "c", Parent: -7}, {Name: "d", Parent: 3}}}
	if got, want := render(t, plainText, h), "a\n├─ b\n└─ c\n   └─ d\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorsAreReported(t *testing.T) {
	for name, f := range formats {
		if err := f(fullDisk{}, Whole(patrol(t))); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
