package xmldoc

import (
	"fmt"
	"io"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

const (
	maxBytes    = 64 << 20
	maxElements = 2 * outline.MaxNodes // room for models and unused trees beside the largest tree
	treeLevel   = 2                    // <root> and <BehaviorTree> enclose a tree's nodes
	maxDepth    = outline.MaxDepth + treeLevel
)

// A Budget holds the files of one load to the limits. The zero Budget is unspent.
type Budget struct {
	bytes    int64
	elements int
	exceeded bool
}

// Exceeded reports whether a file was refused for a limit, so that reading more is pointless.
func (b *Budget) Exceeded() bool { return b.exceeded }

// Since returns what has been spent since b was as before.
func (b *Budget) Since(before Budget) Budget {
	return Budget{bytes: b.bytes - before.bytes, elements: b.elements - before.elements}
}

// Afford spends the cost of a file that was read earlier, if that is within the limits.
func (b *Budget) Afford(cost Budget) bool {
	if b.bytes+cost.bytes > maxBytes || b.elements+cost.elements > maxElements {
		return false
	}
	b.bytes, b.elements = b.bytes+cost.bytes, b.elements+cost.elements
	return true
}

func (b *Budget) refuse(pos source.Pos, why string) error {
	b.exceeded = true
	return source.Errorf(pos, "%s", why)
}

func (b *Budget) checkBytes(name string, size int64) error {
	if size > maxBytes-b.bytes {
		return b.refuse(source.Place(name, 1, 1), "with this file there is more than the limit of 64 MiB of XML")
	}
	return nil
}

const tooManyElements = "the files have more than the limit of 2,000,000 elements"

func (b *Budget) spendElement(pos source.Pos, depth int) error {
	switch b.elements++; {
	case depth == maxDepth:
		return b.refuse(pos, "the tree is deeper than the limit of 1,000 levels")
	case b.elements > maxElements: // checkElements gives up on a file whose end tags are missing
		return b.refuse(pos, tooManyElements)
	}
	return nil
}

// checkElements scans a file that might hold too many elements without building them,
// so that a refusal costs no memory.
func (b *Budget) checkElements(file *source.File) error {
	if tags := strings.Count(file.Text, "<"); tags <= outline.MaxNodes && b.elements+tags <= maxElements {
		return nil
	}
	s, depth, inTree, inAll := newScanner(file), 0, 0, b.elements
	for depth <= maxDepth {
		switch t := s.next(); t.kind {
		case endOfFile:
			return nil
		case endTag:
			depth--
		case openTag, voidTag, unclosedTag:
			inTree, inAll = inTree+1, inAll+1
			if depth < treeLevel {
				inTree = 0
			}
			if t.kind == openTag {
				depth++
			}
			if inTree > outline.MaxNodes {
				return b.refuse(file.At(t.start), "the tree has more than the limit of 1,000,000 nodes")
			}
			if inAll > maxElements {
				return b.refuse(file.At(t.start), tooManyElements)
			}
		}
	}
	return nil
}

// ReadAll reads the bytes of a file, unless it is too large to load.
func ReadAll(r io.Reader) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(raw) > maxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	return raw, err
}
