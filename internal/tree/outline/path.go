package outline

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
)

// A Path names a node or an entry by the subtrees around it, as in "front/Measure::8". It holds only its
// last part and shares the rest, since the whole texts of a deep tree are far larger than the tree.
type Path struct {
	_ [0]func() // two Paths can hold one text in different ways, so == would be wrong

	above *Path // the part before a slash, if there is one
	name  string
	uid   int32 // follows the name after "::", unless it is 0
}

// PathOf returns a Path that shares nothing.
func PathOf(text string) Path { return Path{name: text} }

func (p Path) String() string {
	if p.above == nil && p.uid == 0 {
		return p.name
	}
	return string(p.appendTo(nil))
}

// MarshalText gives the whole text.
func (p Path) MarshalText() ([]byte, error) { return p.appendTo(nil), nil }

// UnmarshalText is [PathOf].
func (p *Path) UnmarshalText(text []byte) error {
	*p = PathOf(string(text))
	return nil
}

// Equal reports whether two Paths have the same text.
func (p Path) Equal(other Path) bool { return p.Is(other.String()) }

const uidMark = "::"

// A suffixRoom holds the longest suffix.
type suffixRoom [len(uidMark + "2147483647")]byte

// suffix spells what follows the name.
func (p *Path) suffix(room *suffixRoom) []byte {
	if p.uid == 0 {
		return nil
	}
	return strconv.AppendInt(append(room[:0], uidMark...), int64(p.uid), 10)
}

func (p Path) appendTo(text []byte) []byte {
	var room suffixRoom
	start, size := len(text), -len("/")
	for part := &p; part != nil; part = part.above {
		size += len("/") + len(part.name) + len(part.suffix(&room))
	}
	text = slices.Grow(text, size)[:start+size]
	for part, end := &p, len(text); part != nil; part = part.above {
		suffix := part.suffix(&room)
		end -= copy(text[end-len(suffix):], suffix)
		end -= copy(text[end-len(part.name):], part.name)
		if part.above != nil {
			end--
			text[end] = '/'
		}
	}
	return text
}

// Is reports whether p has a text, without building its own.
func (p Path) Is(text string) bool {
	var room suffixRoom
	for part := &p; ; part = part.above {
		rest, hasSuffix := strings.CutSuffix(text, string(part.suffix(&room)))
		rest, hasName := strings.CutSuffix(rest, part.name)
		if !hasSuffix || !hasName || part.above == nil {
			return hasSuffix && hasName && rest == ""
		}
		var hasSlash bool
		if text, hasSlash = strings.CutSuffix(rest, "/"); !hasSlash {
			return false
		}
	}
}

// IsShort reports whether someone might type p by hand, so that it is worth suggesting for a typo.
func (p Path) IsShort() bool {
	room := 512
	for part := &p; part != nil && room >= 0; part = part.above {
		room -= len("/") + len(part.name)
	}
	return room >= 0
}

// A PathHasher gives one number to all Paths that have one text, in a time that does not grow with
// what they share. The zero PathHasher is ready.
type PathHasher struct{ shared map[*Path]uint64 }

var pathSeed = maphash.MakeSeed()

// Hash returns the number of p's text.
func (h *PathHasher) Hash(p Path) (sum uint64) {
	if p.above != nil {
		var known bool
		if sum, known = h.shared[p.above]; !known {
			if sum = h.Hash(*p.above); h.shared == nil {
				h.shared = map[*Path]uint64{}
			}
			h.shared[p.above] = sum
		}
	}
	type step struct {
		above uint64
		part  string
	}
	for part := range strings.SplitSeq(Path{name: p.name, uid: p.uid}.String(), "/") {
		sum = maphash.Comparable(pathSeed, step{sum, part})
	}
	return sum
}

// A PathSharer turns texts into Paths that share what each has in common with the one before, which in
// pre-order is all but its last part. Any text is kept exactly. The zero PathSharer is ready.
type PathSharer struct {
	last string       // up to and with its last slash
	open []sharedPart // the parts of last
}

type sharedPart struct {
	path *Path
	end  int // past its slash
}

// Share returns the Path of a text, and how many of its bytes need no room of their own.
func (s *PathSharer) Share(text string) (p Path, saved int) {
	end := strings.LastIndexByte(text, '/') + 1
	if end == 0 {
		return PathOf(text), 0
	}
	for len(s.open) > 0 && !strings.HasPrefix(text, s.last[:s.open[len(s.open)-1].end]) {
		s.open = s.open[:len(s.open)-1]
	}
	var above *Path
	if len(s.open) > 0 {
		above, saved = s.open[len(s.open)-1].path, s.open[len(s.open)-1].end
	}
	if saved < end {
		above = &Path{above: above, name: strings.Clone(text[saved : end-1])}
		s.open = append(s.open, sharedPart{above, end})
	}
	s.last = text[:end]
	return Path{above: above, name: strings.Clone(text[end:])}, saved
}
