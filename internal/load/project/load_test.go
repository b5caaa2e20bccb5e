package project_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A testCase is a run of files in an archive, ended by one named "want: TITLE".
// The first file is the one to load, unless a file named "paths" lists others.
type testCase struct {
	title, want string
	files       fstest.MapFS
	paths       []string
}

func cases(t testing.TB, pattern string) []testCase {
	names, _ := filepath.Glob(pattern)
	if len(names) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	var all []testCase
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		c := testCase{files: fstest.MapFS{}}
		for _, file := range archive.Files {
			switch title, last := strings.CutPrefix(file.Name, "want: "); {
			case last:
				c.title, c.want = title, string(file.Data)
				all, c = append(all, c), testCase{files: fstest.MapFS{}}
			case file.Name == "paths":
				c.paths = strings.Fields(string(file.Data))
			default:
				c.files[file.Name] = &fstest.MapFile{Data: file.Data}
				if c.paths == nil {
					c.paths = []string{file.Name}
				}
			}
		}
	}
	return all
}

func TestLoad(t *testing.T) {
	for _, c := range cases(t, "testdata/load/*.txtar") {
		t.Run(c.title, func(t *testing.T) {
			own := []bt.Node{bt.ConditionFunc("Own", nil)}
			if c.files["own-star"] != nil {
				own = append(own, bt.ConditionFunc("FallbackStar", nil))
			}
			known, _ := stock.WithProgram(stock.Builtins, own)
			if diff := cmp.Diff(c.want, report(project.Load(c.paths, project.Options{Catalog: known, FS: c.files}))); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

// report prints a load's errors, or else its warnings and its trees, with the main one starred.
func report(p *project.Project, err error) string {
	if err != nil {
		return err.Error() + "\n"
	}
	var b strings.Builder
	for _, warning := range p.Warnings {
		fmt.Fprintln(&b, "warning:", warning)
	}
	main, err := p.Main("")
	if err != nil {
		fmt.Fprintln(&b, err)
	}
	for _, id := range p.Order {
		tree := p.Trees[id]
		if tree == main {
			b.WriteString("*")
		}
		b.WriteString(id)
		for _, port := range tree.Ports {
			fmt.Fprintf(&b, " <%s %s %s default=%t:%s %s>", port.Direction, port.Name, port.Type, port.HasDefault, port.Default, port.Doc)
		}
		if tree.Err != nil {
			fmt.Fprintln(&b, " !", tree.Err)
		} else {
			fmt.Fprintln(&b, " =", spell(tree.Root))
		}
	}
	return b.String()
}

func spell(n *def.Node) string {
	parts := []string{n.Type}
	for _, part := range [][2]string{{"→", n.Callee}, {"#", n.Name}, {"//", strings.Join(n.Comments, "|")}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	for _, a := range n.Attrs {
		parts = append(parts, fmt.Sprintf("%s=%q", a.Name, a.Text))
	}
	for _, child := range n.Children {
		parts = append(parts, spell(child))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func oneFile(text string) project.Options {
	return project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"t.xml": {Data: []byte(text)}}}
}

func TestFormat(t *testing.T) {
	for _, c := range cases(t, "testdata/format/*.txtar") {
		t.Run(c.title, func(t *testing.T) {
			files, err := project.Format(c.paths, project.Options{Catalog: stock.Catalog, FS: c.files})
			var got strings.Builder
			for _, e := range source.Split(err) {
				fmt.Fprintln(&got, e)
			}
			for _, file := range files {
				for _, notice := range slices.Concat(file.Notices, file.Left) {
					fmt.Fprintln(&got, notice)
				}
				got.Write(file.Text)
				c.files[file.Name].Data = file.Text
			}
			if diff := cmp.Diff(c.want, got.String()); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
			again, _ := project.Format(c.paths, project.Options{Catalog: stock.Catalog, FS: c.files})
			for i, file := range files {
				if diff := cmp.Diff(string(file.Text), string(again[i].Text)); diff != "" {
					t.Errorf("formatting again changes it:\n%s", diff)
				}
			}
		})
	}
}

// FuzzParse checks that any bytes load or are refused with a place, and that what loads
// formats, once and for all, to a file with the same trees.
func FuzzParse(f *testing.F) {
	for _, c := range cases(f, "testdata/*/*.txtar") {
		for _, file := range c.files {
			f.Add(string(file.Data))
		}
	}
	paths := []string{"t.xml"}
	f.Fuzz(func(t *testing.T, text string) {
		before, err := project.Load(paths, oneFile(text))
		for _, e := range source.Split(err) {
			if e.Pos.Line() == 0 || e.Pos.Column() == 0 {
				t.Fatalf("no line and column: %v", e)
			}
		}
		if err != nil {
			return
		}
		once, err := project.Format(paths, oneFile(text))
		if err != nil {
			t.Fatalf("it loads but does not format: %v", err)
		}
		formatted := string(once[0].Text)
		twice, err := project.Format(paths, oneFile(formatted))
		if err != nil {
			t.Fatalf("the formatted file does not format: %v\n%s", err, formatted)
		} else if string(twice[0].Text) != formatted {
			t.Fatalf("formatting is not idempotent:\n%s\n%s", formatted, twice[0].Text)
		}
		after, err := project.Load(paths, oneFile(formatted))
		if err != nil {
			t.Fatalf("the formatted file does not load: %v\n%s", err, formatted)
		}
		isConverted := strings.Contains(text, def.SharedBlackboard) || strings.Contains(text, "BlackboardCheck")
		if diff := cmp.Diff(meaning(before), meaning(after)); diff != "" && !isConverted {
			t.Fatalf("formatting changes the trees:\n%s", diff)
		}
		inPlace, err := once[0].UpgradeOnly([]byte(text))
		if err != nil {
			t.Fatalf("it formats but does not upgrade in place: %v", err)
		}
		upgraded, err := project.Load(paths, oneFile(string(inPlace)))
		if err != nil || !slices.Equal(meaning(after), meaning(upgraded)) {
			t.Fatalf("an upgrade in place gives other trees: %v\n%s\n%s", err, formatted, inPlace)
		}
	})
}

func meaning(p *project.Project) []string {
	var trees []string
	for _, id := range p.Order {
		if tree := p.Trees[id]; tree.Err == nil {
			tree.Root.Walk(func(n *def.Node) { n.Comments = nil })
			trees = append(trees, fmt.Sprint(id, spell(tree.Root), tree.Ports))
		}
	}
	return trees
}
