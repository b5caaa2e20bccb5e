package outline_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

func oddText(random *rand.Rand, most int) (text string) {
	for range random.IntN(most + 1) {
		text += []string{"a", "b", "cd", "e", "é", "/", "::", "1", "2"}[random.IntN(9)]
	}
	return text
}

func TestSharedPathsKeepAnyText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sharer outline.PathSharer
	var hasher outline.PathHasher
	text, allSaved := "", 0
	for range 5000 {
		before := text
		text = text[:random.IntN(len(text)+1)] + oddText(random, 8)
		p, saved := sharer.Share(text)
		if allSaved += saved; p.String() != text || !p.Is(text) || p.Is(before) != (before == text) || hasher.Hash(p) != hasher.Hash(outline.PathOf(text)) {
			t.Fatalf("%q after %q became %q", text, before, p)
		}
	}
	if allSaved == 0 {
		t.Error("nothing was shared")
	}
}

func TestAnIndexFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		trees := def.Trees{}
		for level := range 4 {
			root, id := over(), fmt.Sprint("T", level)
			for i := range 6 {
				n := leaf()
				if level < 3 && i%3 == 0 {
					n = call(fmt.Sprint("T", level+1))
				}
				n.Name, root.Children = oddText(random, 3), append(root.Children, n)
			}
			trees[id] = &def.Tree{ID: id, Root: root}
		}
		o, err := outline.Expand(trees["T0"], trees)
		if err != nil {
			t.Fatal(err)
		}
		index := outline.NewIndex(o)
		for range 40 {
			key := []rune(o.Path(int32(random.IntN(len(o.Nodes)))))
			for range random.IntN(3) {
				from := random.IntN(len(key))
				key = slices.Replace(key, from, from+random.IntN(len(key)-from+1), '*')
			}
			pattern := regexp.MustCompile("^" + strings.ReplaceAll(string(key), "*", ".*") + "$")
			var want []int32
			for i, n := range o.Nodes {
				if slices.ContainsFunc([]string{n.Type, n.DisplayName(), o.Path(int32(i))}, pattern.MatchString) {
					want = append(want, int32(i))
				}
			}
			if got := slices.Collect(index.Find(string(key))); !slices.Equal(got, want) {
				t.Fatalf("%q finds %v, want %v", string(key), got, want)
			}
		}
	}
}
