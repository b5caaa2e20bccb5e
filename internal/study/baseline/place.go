package baseline

import (
	"bytes"
	"cmp"
	"path/filepath"
	"sort"
	"strings"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A place says what a finding is on, in terms that a change of layout or of other nodes leaves alone.
type place struct {
	File      string `json:"file"`
	Tree      string `json:"tree,omitempty"`
	Node      string `json:"node,omitempty"` // the element's ID, or else its tag
	Name      string `json:"name,omitempty"`
	Calls     string `json:"calls,omitempty"` // a SubTree's ID
	Attribute string `json:"attribute,omitempty"`
	Text      string `json:"text,omitempty"` // the attribute's value, or the part of it that is meant
}

// A placer reads each file once.
type placer struct {
	folder    string
	disk      project.Disk
	documents map[string]*document // nil for a file that is no XML that can be checked
}

type document struct {
	root *xmldoc.Element
	text *source.File
}

func newPlacer(folder string, disk project.Disk) *placer {
	return &placer{folder, disk, map[string]*document{}}
}

func (p *placer) relative(name string) string {
	name, _ = filepath.Abs(name)
	if relative, err := filepath.Rel(p.folder, name); err == nil {
		name = relative
	}
	return filepath.ToSlash(name)
}

func (p *placer) document(name string) *document {
	d, known := p.documents[name]
	if known {
		return d
	}
	if raw, err := p.disk.Reread(name); err == nil {
		if doc, err := xmldoc.Read(name, bytes.NewReader(raw), int64(len(raw)), new(xmldoc.Budget)); err == nil {
			d = &document{doc.Root, &source.File{Text: xmldoc.Decode(raw)}}
		}
	}
	p.documents[name] = d
	return d
}

// entryOf reports false for a finding that no baseline can hold.
func (p *placer) entryOf(f lint.Finding) (entry, bool) {
	if f.Severity == lint.Note {
		return entry{}, false
	}
	at, inModel, ok := p.placeOf(f.Range)
	stopsCheck := f.Severity == lint.Error && (inModel || f.Line == 0)
	return entry{at, f.Rule, f.Severity}, ok && !stopsCheck
}

func (p *placer) placeOf(r lint.Range) (at place, inModel, ok bool) {
	d := p.document(r.File)
	if d == nil {
		return place{}, false, false
	}
	at, e, pos := place{File: p.relative(r.File)}, d.root, r.In(d.text)
	for {
		begun := sort.Search(len(e.Children), func(i int) bool { return e.Children[i].Pos.Offset() > pos.Offset() })
		if begun == 0 {
			break
		}
		e = e.Children[begun-1]
		if inModel = inModel || e.Name == upgrade.ModelsTag; e.Name == upgrade.TreeTag {
			at.Tree = e.Get(upgrade.IDAttr)
		}
	}
	at.Node, at.Name = cmp.Or(upgrade.TypeID(e), e.Name), e.Get("name")
	if upgrade.IsSubTree(e) {
		at.Calls = e.Get(upgrade.IDAttr)
	}
	if e.Name == upgrade.IncludeTag {
		at.Name = e.Get("path")
	}
	for _, a := range e.Attrs {
		switch {
		case pos.Offset() == a.Pos.Offset():
			at.Attribute, at.Text = a.Name, a.Value
		case pos.Offset() > a.Pos.Offset() && pos.Offset() < a.Pos.End().Offset():
			at.Attribute, at.Text = a.Name, pos.Text()
		}
	}
	at.Text = strings.Join(strings.Fields(at.Text), " ")
	return at, inModel, true
}
