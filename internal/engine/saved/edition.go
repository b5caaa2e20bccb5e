package saved

import "github.com/ticktree/ticktree/internal/tree/twins"

// An EditionNode says enough of a node to find it in a later edition of its tree. Its Attrs cover only its ports.
type EditionNode struct {
	twins.Node
	Kind    string // tells apart the types of one ID that could not take over each other's state
	Scripts uint64 // a hash of its guards and post scripts
}

// EncodeEdition describes a tree. A text is written once, and then referred to by its number.
func EncodeEdition(nodes []EditionNode) string {
	var w writer
	numbers := map[string]int64{}
	w.number(int64(len(nodes)))
	for i, n := range nodes {
		w.number(int64(i) - int64(n.Parent))
		for _, text := range [...]string{n.Type, n.Name, n.Callee, n.Kind} {
			if w.number(numbers[text]); numbers[text] == 0 {
				numbers[text] = int64(len(numbers) + 1)
				w.text(text)
			}
		}
		w.number(int64(n.Attrs))
		w.number(int64(n.Scripts))
	}
	return string(w)
}

// DecodeEdition returns nodes that are in pre-order under one root.
func DecodeEdition(edition string) ([]EditionNode, error) {
	r, texts := &reader{rest: []byte(edition)}, []string{}
	nodes, open := make([]EditionNode, r.length()), []int32{twins.None}
	for i := range nodes {
		n, parent := &nodes[i], int64(i)-r.number()
		for len(open) > 0 && int64(open[len(open)-1]) != parent {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || i > 0 && parent == twins.None {
			return nil, ErrDamaged
		}
		n.Parent, open = int32(parent), append(open, int32(i))
		for _, text := range [...]*string{&n.Type, &n.Name, &n.Callee, &n.Kind} {
			switch number := r.number(); {
			case number == 0:
				*text = r.text()
				texts = append(texts, *text)
			case number < 0 || number > int64(len(texts)):
				return nil, ErrDamaged
			default:
				*text = texts[number-1]
			}
		}
		n.Attrs, n.Scripts = uint64(r.number()), uint64(r.number())
	}
	if r.err() != nil || len(nodes) == 0 {
		return nil, ErrDamaged
	}
	return nodes, nil
}
