package source_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/text/source"
)

func TestPlaces(t *testing.T) {
	f := &source.File{Name: "f", Text: "éa\r\n\nb\n"}
	for want, pos := range map[string]source.Pos{
		"f:1:1": f.At(0), "f:1:2": f.At(2), "f:2:1": f.At(5), "f:3:1": f.At(2).Plus(4), "f:4:1": f.At(99),
		"g:7": source.Place("g", 7, 0), "g": source.Place("g", 0, 0), "": source.Pos{}.Plus(1),
	} {
		if pos.String() != want {
			t.Errorf("got %q, want %q", pos, want)
		}
	}
}

func TestListGivesEachMistakeOnceInFileOrder(t *testing.T) {
	var list source.List
	if list.Add(nil); list.Err() != nil {
		t.Fatal("nil was added")
	}
	a, b := &source.File{Name: "a", Text: "x\ny"}, &source.File{Name: "b", Text: "z"}
	list.Addf(b.At(0), "last")
	list.Addf(a.At(2), "twice")
	list.Addf(a.At(2), "twice")
	list.Addf(a.At(0), "first")
	list.Add(io.EOF)
	if err := list.Err(); err.Error() != "EOF\na:1:1: first\na:2:1: twice\nb:1:1: last" || !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestListIsBounded(t *testing.T) {
	var inner, outer source.List
	for i := range 201 {
		inner.Addf(source.Pos{}, "mistake %d", i)
	}
	outer.Add(inner.Err())
	if err := outer.Err(); !outer.Full() || len(source.Split(err)) != 200 || !strings.HasSuffix(err.Error(), "199\nand more") {
		t.Errorf("got %v", err)
	}
}

func TestNearest(t *testing.T) {
	known := slices.Values([]string{"Sequence", "speed", "goat", "goal", "x"})
	for typo, want := range map[string]string{
		"Sequnece": "Sequence", "SEQUENCE": "Sequence", "sped": "speed", "goa": "goal", "X": "x",
		"y": "", "speed": "", "Fallback": "", "": "",
	} {
		if got := source.Nearest(typo, known); got != want {
			t.Errorf("%q suggests %q, want %q", typo, got, want)
		}
	}
}

func TestRanges(t *testing.T) {
	f := &source.File{Name: "f", Text: "@größe_2 ≥ 1\nb"}
	for want, pos := range map[string]source.Pos{
		"f:1:9": f.At(0), "f:1:11": f.At(11), "f:1:13": f.At(16), "f:2:2": f.Span(15, 99), "f:1:3": f.At(1).Cover(1),
		"g:7:2": source.Place("g", 7, 2).Cover(3), "": source.Pos{}.Cover(3),
	} {
		if got := pos.Visible().End().String(); got != want {
			t.Errorf("%v ends at %s, want %s", pos, got, want)
		}
	}
}

func TestApplyLeavesWhatDoesNotFit(t *testing.T) {
	f, other := &source.File{Text: "one two"}, &source.File{Text: "one too"}
	overlaps := &source.Fix{Edits: []source.Edit{{Pos: f.Span(3, 4), Text: "-"}, {Pos: f.Span(5, 6), Text: "W"}}}
	stale, second := source.Replace("", other.Span(1, 2), "N"), source.Replace("", f.At(7), "?")
	got, left := source.Apply(f.Text, source.Replace("", f.Span(4, 7), "2"), nil, overlaps, stale,
		source.Replace("", f.At(7), "!"), second, source.Replace("", f.Span(0, 1), ""))
	if got != "ne 2!" || !slices.Equal(left, []*source.Fix{overlaps, stale, second}) {
		t.Errorf("got %q, and %v are left", got, left)
	}
}

func TestSuggestEndsTheMessage(t *testing.T) {
	for typo, want := range map[string]string{"sped": `EOF; did you mean "speed"?`, "colour": "EOF; add it"} {
		e := source.Errorf(source.Pos{}, "%w", io.EOF).Suggest(typo, slices.Values([]string{"speed"}), "; add it")
		if e.Error() != want || !errors.Is(e, io.EOF) || e.Fix != nil {
			t.Errorf("got %v with the fix %v, want %s", e, e.Fix, want)
		}
	}
}

func TestASuggesterGivesUpOnlyOnLongLists(t *testing.T) {
	var long []string
	for i := range 10_000 {
		long = append(long, fmt.Sprint("name", i))
	}
	var s source.Suggester
	first := s.Suggest("nmae77", slices.Values(long))
	for i := 0; i < 100 && !s.Spent(); i++ {
		s.Suggest("other", slices.Values(long))
	}
	got := []string{first, s.Suggest("nmae77", slices.Values(long)), s.Suggest("nmae78", slices.Values(long)), s.Suggest("nmae79", slices.Values(long[:100]))}
	if want := []string{`; did you mean "name77"?`, `; did you mean "name77"?`, "", `; did you mean "name79"?`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
