package lint

import (
	"iter"
	"strings"
	"unicode"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

var keyTypo = &rule{
	name: "key-typo",
	help: "An entry is used once, or only read, and its name is one letter from that of another in the same scope. Names that differ in a digit are relatives, as goal and goal2 are. So are those that differ in a first, last or changed letter, unless one is only written and the other only read.",
	bad:  "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pcae}\"/>\n</Sequence>",
	good: "<Sequence>\n  <Script code=\"pace := 2\"/>\n  <Drive speed=\"{pace}\"/>\n</Sequence>",
	check: func(p *pass, n *node) {
		for use := range p.firstUses(n) {
			e, entry := p.entries, use.entry
			isOnlyRead := use.Reads && !e.written[entry]
			isLone := use.Writes && len(e.uses[entry]) == 1
			if !isOnlyRead && !isLone || e.explained[entry] || e.isGiven(entry) || len(e.bareNames[entry]) > 0 {
				continue
			}
			for other := range p.namesakes(entry) {
				first := e.uses[other][0]
				switch {
				case isOnlyRead && isOneLetterOff(entry.Key, other.Key) && e.isUnread(other) && mayShareEntry(use, first):
				case !isInnerSlip(entry.Key, other.Key) || len(e.uses[entry]) > 1 || first.node == n || !mayShareEntry(use, first):
					continue
				case use.surelyWrites() && (!e.written[other] || e.isUnread(other)): // the reader is blamed, and two results may both be unused
					continue
				case len(e.uses[other]) == 1 && !first.surelyWrites() && first.node.index > n.index: // the later one is blamed
					continue
				}
				e.explained[entry] = true
				fault := "nothing else in the tree uses"
				if isOnlyRead {
					fault = "nothing in the tree writes"
				}
				p.add(n, Warning, source.Errorf(use.Pos, "%s %q; did you mean %q?", fault, entry.Key, other.Key).
					Relate(first.Pos, "here it is spelled %q", other.Key))
				break
			}
		}
	},
}

// mayShareEntry is false for two ports whose models give them types that do not convert.
func mayShareEntry(a, b *access) bool {
	family := func(a *access) string {
		if port := a.node.rules.Port(a.Port); port != nil && !a.InScript && !port.IsKey() {
			return typeFamily(port.Type)
		}
		return ""
	}
	x, y := family(a), family(b)
	return x == y || x == "" || y == ""
}

// A keyShape is what keys that are a letter apart have in common, but for one in length.
type keyShape struct {
	scope  int32
	digits string
	length int
}

func shapeOf(e outline.Entry) keyShape {
	digits := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, e.Key)
	return keyShape{e.Scope, digits, len(e.Key)}
}

// namesakes lists the other entries that are used, and whose keys may be a letter from an entry's.
func (p *pass) namesakes(entry outline.Entry) iter.Seq[outline.Entry] {
	if p.byShape == nil {
		p.byShape = map[keyShape][]outline.Entry{}
		for _, e := range p.entries.order {
			if shape := shapeOf(e); len(p.byShape[shape]) < mostSuggestions {
				p.byShape[shape] = append(p.byShape[shape], e)
			}
		}
	}
	return func(yield func(outline.Entry) bool) {
		shape := shapeOf(entry)
		for shape.length = len(entry.Key) - 1; shape.length <= len(entry.Key)+1; shape.length++ {
			for _, other := range p.byShape[shape] {
				if shareAnEnd(entry.Key, other.Key) && other != entry && !yield(other) {
					return
				}
			}
		}
	}
}

// shareAnEnd quickly rules out most keys that are more than one edit apart. It ignores case.
func shareAnEnd(a, b string) bool {
	const caseBit = 'a' - 'A'
	return a != "" && b != "" && (a[0]|caseBit == b[0]|caseBit || a[len(a)-1]|caseBit == b[len(b)-1]|caseBit)
}

// Shorter words are a letter from too many others.
const shortestWord = 4

// isOneLetterOff reports whether two keys differ in case, or by one letter of a word: not as goal_a and goal_b do.
func isOneLetterOff(a, b string) bool {
	d := differenceOf(a, b)
	return d.isOneEdit && (d.word >= shortestWord || d.isCaseOrSeparator)
}

// isInnerSlip is isOneLetterOff without the edits that often make another word, as in goals, xpose and post.
func isInnerSlip(a, b string) bool {
	d := differenceOf(a, b)
	return d.isCaseOrSeparator && len(a) >= shortestWord || d.isOneEdit && d.word >= shortestWord && (d.isSwap || d.isInner && len(a) != len(b))
}

// A difference is what is left of two keys without their common start and end.
type difference struct {
	isOneEdit, isSwap, isCaseOrSeparator bool
	isInner                              bool // its word has letters before and after it
	word                                 int  // the length of that word, in the longer key
}

func differenceOf(a, b string) (d difference) {
	if len(a) < len(b) {
		a, b = b, a
	}
	start, end := 0, len(a)
	same := func(x, y byte) bool { return unicode.ToLower(rune(x)) == unicode.ToLower(rune(y)) }
	for start < len(b) && same(a[start], b[start]) {
		start++
	}
	for lost := len(a) - len(b); end-lost > start && same(a[end-1], b[end-lost-1]); {
		end--
	}
	x, y := a[start:end], b[start:end-len(a)+len(b)]
	d.isCaseOrSeparator = y == "" && (x == "" || x == "_")
	d.isSwap = len(x) == 2 && len(y) == 2 && same(x[0], y[1]) && same(x[1], y[0])
	if d.isOneEdit = len(x) <= 1 || d.isSwap; !d.isOneEdit || d.isCaseOrSeparator {
		return d
	}
	// A word is a run of small letters, after at most one capital.
	first, last := start, end
	for first > 0 && unicode.IsLower(rune(a[first])) && unicode.IsLetter(rune(a[first-1])) {
		first--
	}
	for last < len(a) && unicode.IsLower(rune(a[last])) {
		last++
	}
	d.word, d.isInner = last-first, first < start && end < last
	return d
}
