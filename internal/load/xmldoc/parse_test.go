package xmldoc_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

func recovered(text string) (*xmldoc.Document, []*source.Error) {
	doc, err := xmldoc.Recover("t.xml", strings.NewReader(text), 0, &xmldoc.Budget{})
	return doc, source.Split(err)
}

func fixed(text string, mistakes []*source.Error) string {
	var fixes []*source.Fix
	for _, e := range mistakes {
		fixes = append(fixes, e.Fix)
	}
	text, _ = source.Apply(text, fixes...)
	return text
}

// A story is a file of an archive in testdata. Each error is announced on its line, as
// "### «the text that it covers» part of its message (line:column a related place)".
// Files after it may say more: "fixed" is the text with every fix made, "guess" is the structure,
// with a ? on each guessed element, and "certain" says that the Document is no guess.
type story struct {
	title, text string
	want        map[int][]string // by line
	more        map[string]string
}

func stories(t testing.TB) (all []story) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if slices.Contains([]string{"fixed", "guess", "certain"}, file.Name) {
				all[len(all)-1].more[file.Name] = string(file.Data)
				continue
			}
			s, lines := story{file.Name, "", map[int][]string{}, map[string]string{}}, strings.Split(string(file.Data), "\n")
			for i, line := range lines {
				parts := strings.Split(line, " ### ")
				lines[i], s.want[i+1] = parts[0], parts[1:]
			}
			s.text = strings.Join(lines, "\n")
			all = append(all, s)
		}
	}
	if len(all) == 0 {
		t.Fatal("there are no stories")
	}
	return all
}

func structure(e *xmldoc.Element) string {
	text := e.Name
	if e.Guessed {
		text += "?"
	}
	var children []string
	for _, child := range e.Children {
		children = append(children, structure(child))
	}
	if children != nil {
		text += "(" + strings.Join(children, " ") + ")"
	}
	return text
}

func TestMistakes(t *testing.T) {
	for _, s := range stories(t) {
		t.Run(s.title, func(t *testing.T) {
			doc, mistakes := recovered(s.text)
			for _, e := range mistakes {
				line, covered, said := e.Pos.Line(), "«"+e.Pos.Visible().Text()+"»", e.Err.Error()
				for _, r := range e.Related {
					said += fmt.Sprintf(" (%d:%d %s)", r.Pos.Line(), r.Pos.Column(), r.Message)
				}
				if len(s.want[line]) == 0 {
					t.Errorf("line %d: unexpected %s %s", line, covered, said)
					continue
				}
				if part, covers := strings.CutPrefix(s.want[line][0], covered+" "); !covers || !strings.Contains(said, part) {
					t.Errorf("line %d: got %s %s\nwant %s", line, covered, said, s.want[line][0])
				}
				s.want[line] = s.want[line][1:]
			}
			for line, missing := range s.want {
				if len(missing) > 0 {
					t.Errorf("line %d: missing %q", line, missing)
				}
			}
			if want, given := s.more["fixed"]; given && fixed(s.text, mistakes) != want {
				t.Errorf("fixed (-want +got)\n%s", cmp.Diff(want, fixed(s.text, mistakes)))
			}
			if want, given := s.more["guess"]; given && structure(doc.Root)+"\n" != want {
				t.Errorf("the guess is %s, want %s", structure(doc.Root), want)
			}
			_, certain := s.more["certain"]
			if safe, err := read(s.text); err == nil || (safe != nil) != certain || doc != nil && doc.Guessed == certain {
				t.Errorf("Read gives %v and %v, and Recover %+v", safe, err, doc)
			}
		})
	}
}

const good = `<root format="4">
  <Tree ID="Main">
    <Sequence name="top">
      <Check if="a > 1" else="FAILURE"/>
      <Fallback>
        <Sequence>
          <Move goal="{goal}" note="to the dock"/>
        </Sequence>
        <Wait/>
      </Fallback>
      <Say text=""/>
    </Sequence>
  </Tree>
  <Model>
    <port name="goal">where to go</port>
  </Model>
</root>
`

func TestOneSlipGivesOneError(t *testing.T) {
	for _, slip := range []struct{ pattern, instead string }{
		{`"`, ``}, {`"`, `”`}, {`=`, ``}, {`="[^"]*"`, ``}, {`>\n`, "\n"}, {`/>`, `>`}, {`/>`, `/`},
		{`</\w+>`, ``}, {`</\w+>`, `</Other>`}, {`</\w+>`, `$0$0`}, {`<\w+`, `$0;`}, {`<\w`, `<!-- $0`},
	} {
		pattern := regexp.MustCompile(slip.pattern)
		for _, at := range pattern.FindAllStringIndex(good, -1) {
			text := good[:at[0]] + pattern.ReplaceAllString(good[at[0]:at[1]], slip.instead) + good[at[1]:]
			doc, mistakes := recovered(text)
			if doc != nil {
				mistakes = append(mistakes, source.Split(doc.Warnings)...)
			}
			if len(mistakes) != 1 {
				t.Errorf("%s\ngives %q", text, mistakes)
			}
		}
	}
}

func TestRename(t *testing.T) {
	element := func(e *xmldoc.Element) source.Pos { return e.Pos }
	attr := func(e *xmldoc.Element) source.Pos { return e.Attrs[0].Pos }
	word := func(e *xmldoc.Element) source.Pos { return attr(e).Plus(len(`a="{`)) }
	for _, c := range []struct {
		text       string
		at         func(*xmldoc.Element) source.Pos
		name, want string // want is "" for no fix
	}{
		{`<Mvoe/>`, element, "Move", `<Move/>`},
		{`<Mvoe a=">"><Mvoe></Mvoe><!--</Mvoe>--></Mvoe >`, element, "Move", `<Move a=">"><Mvoe></Mvoe><!--</Mvoe>--></Move >`},
		{`<Action name="Mvoe" ID='Mvoe'></Action>`, element, "Mo'e", `<Action name="Mvoe" ID='Mo&apos;e'></Action>`},
		{`<Mvoe ID="Mvoe"/>`, element, "Move", ""},
		{`<Mvoe/>`, element, "M voe", ""},
		{`<Other/>`, element, "Move", ""},
		{`<Mvoe><A></Mvoe>`, element, "Move", ""},
		{`<A Mvoe="Mvoe"/>`, attr, "Move", `<A Move="Mvoe"/>`},
		{`<A a = "Mvoe"/>`, attr, "Move", `<A a = "Move"/>`},
		{`<A a="{Mvoe}"/>`, word, "Move", `<A a="{Move}"/>`},
		{`<A a="{Mvoed}"/>`, word, "Move", ""},
	} {
		doc, _ := recovered(c.text)
		e := source.Errorf(c.at(doc.Root), "unknown").Suggest("Mvoe", slices.Values([]string{c.name}), "")
		if c.name == "Mo'e" { // too far for a suggestion
			e.Fix = source.Rename(e.Pos, "Mvoe", c.name)
		}
		if got := fixed(c.text, []*source.Error{e}); (e.Fix == nil) != (c.want == "") || e.Fix != nil && got != c.want {
			t.Errorf("%s: %v gives %s, want %s", c.text, e, got, c.want)
		}
	}
}

// FuzzRecover checks that a guess never comes without an error, and that every fix fits the text.
func FuzzRecover(f *testing.F) {
	for _, s := range stories(f) {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, mistakes := recovered(text)
		if len(mistakes) == 0 && (doc == nil || doc.Guessed) {
			t.Fatalf("no error comes with %+v", doc)
		}
		if doc != nil && !doc.Guessed && strings.Contains(structure(doc.Root), "?") {
			t.Fatalf("only its elements are marked: %s", structure(doc.Root))
		}
		for _, e := range mistakes {
			if _, left := source.Apply(e.Pos.Plus(-e.Pos.Offset()).Rest(), e.Fix); left != nil {
				t.Fatalf("the fix of %v does not fit", e)
			}
		}
	})
}

// BenchmarkRecover has files that invite a scanner to look far ahead again and again, each at two sizes.
func BenchmarkRecover(b *testing.B) {
	for name, piece := range map[string]string{
		"good": `<A a="1" b="2"/>`, "quotes": `<A a="`, "mixed quotes": `<A a='"'b="`, "comments": "<!--\n", "instructions": `<?a b="`,
		"words": ` a b`, "unquoted": ` a=1`, "nameless": ` =1`, "commas": `,`, "end tags": "</B>", "no name": `< A a="`,
	} {
		for _, count := range []int{10_000, 100_000} {
			text := "<root><A a=1" + strings.Repeat(piece, count) + "x"
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				for b.Loop() {
					recovered(text)
				}
			})
		}
	}
}
