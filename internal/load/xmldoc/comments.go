package xmldoc

import (
	"fmt"
	"strings"

	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A nestedComment is one that holds another <!--, and so ends sooner than its writer may think.
type nestedComment struct {
	pos     source.Pos
	parent  *Element
	earlier int // how many children the parent had before it
}

func (p *parser) noteNestedComment(t token) {
	if len(p.open) > 0 {
		parent := p.innermost().Element
		p.nested = nestedComment{p.file.Span(t.start, t.end), parent, len(parent.Children)}
	}
}

// warnOfLiveElements is told of text, and reports whether that was meant to end a comment around some elements.
func (p *parser) warnOfLiveElements(t token) bool {
	c := p.nested
	if c.parent == nil || c.parent != p.innermost().Element {
		return false
	}
	closer := strings.Index(t.text, "-->")
	if closer < 0 {
		return false
	}
	p.nested = nestedComment{}
	live := c.parent.Children[c.earlier:]
	if len(live) == 0 {
		return false
	}
	stray, verb := p.file.At(t.start+closer).Cover(len("-->")), "is"
	if len(live) > 1 {
		verb = "are"
	}
	p.warnings.Add(source.Errorf(live[0].Pos, "%s %s not commented out: comments do not nest, so the one from line %d ends on line %d, and not on line %d",
		listTags(live), verb, c.pos.Line(), c.pos.End().Line(), stray.Line()).
		Relate(c.pos, "this comment holds another <!--").Relate(stray, "this ends no comment"))
	return true
}

func listTags(elements []*Element) string {
	const most = 5
	var tags []string
	for _, e := range elements[:min(len(elements), most)] {
		if id := e.Get("ID"); id != "" {
			tags = append(tags, fmt.Sprintf("<%s ID=%q>", e.Name, id))
		} else {
			tags = append(tags, "<"+e.Name+">")
		}
	}
	if len(elements) > most {
		tags = append(tags, fmt.Sprintf("%d more", len(elements)-most))
	}
	return plural.List(tags)
}
