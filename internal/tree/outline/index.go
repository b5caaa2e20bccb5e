package outline

import (
	"bytes"
	"cmp"
	"index/suffixarray"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/def"
)

// An Index finds nodes by their types, names and paths. It numbers them from 0, as they were added.
// It builds each table when that is first needed, so it belongs to one goroutine at a time.
type Index struct {
	nodes []indexed

	byWord map[string][]int32 // by type and by name
	byPath []hashedPath       // sorted
	hasher PathHasher

	words  []string           // the keys of byWord and byUID
	starts []int              // where each word is in the text
	text   *suffixarray.Index // of all words
	byUID  map[string][]int32
}

type indexed struct {
	*def.Node
	above *Path
	uid   int32
	end   int32 // past the nodes that have its name in their paths
}

func (n *indexed) path() Path { return Path{above: n.above, name: n.DisplayName(), uid: n.uid} }

type hashedPath struct {
	hash uint32
	node int32
}

// NewIndex returns an Index of the nodes of outlines.
func NewIndex(outlines ...*Outline) *Index {
	size := 0
	for _, o := range outlines {
		size += len(o.Nodes)
	}
	x := &Index{nodes: make([]indexed, 0, size)}
	for _, o := range outlines {
		first := int32(len(x.nodes))
		for i, n := range o.Nodes {
			end := int32(i) + 1
			if n.IsSubTree() {
				end = n.End
			}
			path := o.SharedPath(int32(i))
			x.nodes = append(x.nodes, indexed{n.Node, path.above, path.uid, first + end})
		}
	}
	return x
}

// NewNameIndex returns an Index of the nodes of trees that are not expanded. A node's path is only its name.
func NewNameIndex(trees def.Trees) *Index {
	x := &Index{}
	for _, tree := range trees {
		tree.Root.Walk(func(n *def.Node) {
			x.nodes = append(x.nodes, indexed{Node: n, end: int32(len(x.nodes)) + 1})
		})
	}
	return x
}

// Find lists in order the nodes whose type, name or path is key, where a * stands for any text.
func (x *Index) Find(key string) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		var path []byte
		parts := bytes.Split([]byte(key), []byte("*"))
		for _, i := range x.candidates(key) {
			n := &x.nodes[i]
			found := fits(parts, []byte(n.Type)) || fits(parts, []byte(n.DisplayName()))
			if !found && len(parts) == 1 {
				found = n.path().Is(key)
			} else if !found {
				path = n.path().appendTo(path[:0])
				found = fits(parts, path)
			}
			if found && !yield(i) {
				return
			}
		}
	}
}

// Has reports whether Find would list any node.
func (x *Index) Has(key string) bool {
	if len(x.wordTable()[key]) > 0 {
		return true
	}
	for range x.Find(key) {
		return true
	}
	return false
}

// Keys lists the types, the names and the short paths.
func (x *Index) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range x.wordTable() {
			if !yield(word) {
				return
			}
		}
		for _, n := range x.nodes {
			if n.path().IsShort() && !n.path().Is(n.DisplayName()) && !yield(n.path().String()) {
				return
			}
		}
	}
}

// Matches reports whether a key, in which a * stands for any text, is one of some texts.
func Matches(key string, texts ...string) bool {
	parts := bytes.Split([]byte(key), []byte("*"))
	return slices.ContainsFunc(texts, func(text string) bool { return fits(parts, []byte(text)) })
}

// fits reports whether text is the parts in order, with anything between them. It is not
// path.Match, for which /, ? and [ are special, as they must not be in a node's name.
func fits(parts [][]byte, text []byte) bool {
	text, ok := bytes.CutPrefix(text, parts[0])
	last := len(parts) - 1
	if last == 0 {
		return ok && len(text) == 0
	}
	for i := 1; ok && i < last; i++ {
		_, text, ok = bytes.Cut(text, parts[i])
	}
	return ok && bytes.HasSuffix(text, parts[last])
}

// candidates returns, in order, all nodes that match a key and as few others as it can.
func (x *Index) candidates(key string) []int32 {
	if !strings.Contains(key, "*") {
		return inOrder(append(x.withPathLike(key), x.wordTable()[key]...))
	}
	// A piece without these marks lies within one word. The rarest piece leaves the fewest nodes to try.
	pieces := strings.FieldsFunc(key, func(r rune) bool { return r == '*' || r == '/' || r == ':' })
	for most := 4; most < len(x.nodes); most *= 4 {
		for _, piece := range pieces {
			if nodes, few := x.containing(piece, most); few {
				return inOrder(nodes)
			}
		}
	}
	all := make([]int32, len(x.nodes))
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

func inOrder(nodes []int32) []int32 {
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func (x *Index) wordTable() map[string][]int32 {
	if x.byWord == nil {
		x.byWord = map[string][]int32{}
		for i, n := range x.nodes {
			x.byWord[n.Type] = append(x.byWord[n.Type], int32(i))
			if name := n.DisplayName(); name != n.Type {
				x.byWord[name] = append(x.byWord[name], int32(i))
			}
		}
	}
	return x.byWord
}

// withPathLike returns the nodes whose paths have the hash that a text has.
func (x *Index) withPathLike(text string) (nodes []int32) {
	if x.byPath == nil {
		x.byPath = make([]hashedPath, len(x.nodes))
		for i, n := range x.nodes {
			x.byPath[i] = hashedPath{uint32(x.hasher.Hash(n.path())), int32(i)}
		}
		slices.SortFunc(x.byPath, func(a, b hashedPath) int { return cmp.Compare(a.hash, b.hash) })
	}
	hash := uint32(x.hasher.Hash(PathOf(text)))
	for i := sort.Search(len(x.byPath), func(i int) bool { return x.byPath[i].hash >= hash }); i < len(x.byPath) && x.byPath[i].hash == hash; i++ {
		nodes = append(nodes, x.byPath[i].node)
	}
	return nodes
}

// containing returns the nodes that have a piece in their type, name or path, unless it finds more than most.
func (x *Index) containing(piece string, most int) (nodes []int32, few bool) {
	if x.byUID == nil && strings.Trim(piece, "0123456789") == "" {
		x.indexUIDs()
	}
	if x.text == nil {
		x.indexWords()
	}
	places := x.text.Lookup([]byte(piece), most+1)
	if len(places) > most {
		return nil, false
	}
	for _, place := range places {
		word := x.words[sort.SearchInts(x.starts, place+1)-1]
		for _, users := range [][]int32{x.byWord[word], x.byUID[word]} {
			for _, user := range users {
				for i := user; i < x.nodes[user].end; i++ {
					if nodes = append(nodes, i); len(nodes) > most {
						return nil, false
					}
				}
			}
		}
	}
	return nodes, true
}

// indexUIDs makes words of the UIDs too, which only a piece that is a number can match.
func (x *Index) indexUIDs() {
	x.words, x.starts, x.text = nil, nil, nil
	x.byUID = map[string][]int32{}
	for i, n := range x.nodes {
		if n.uid != 0 {
			uid := strconv.Itoa(int(n.uid))
			x.byUID[uid] = append(x.byUID[uid], int32(i))
		}
	}
}

func (x *Index) indexWords() {
	var text []byte
	for _, table := range []map[string][]int32{x.wordTable(), x.byUID} {
		for word := range table {
			x.words, x.starts = append(x.words, word), append(x.starts, len(text))
			text = append(append(text, word...), '/')
		}
	}
	x.text = suffixarray.New(text)
}
