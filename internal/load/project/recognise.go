package project

import (
	"bytes"
	"io"
	"slices"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A fileKind is what a file seems to be.
type fileKind uint8

const (
	noElement fileKind = iota // it is empty, unreadable or no XML, which a load reports
	treeXML
	otherXML
)

// IsTreeFile reports whether a file is meant for a tree file, whatever its mistakes.
func IsTreeFile(name string) bool { return kindOfFile(Disk{}, name) == treeXML }

// IsTreeText is IsTreeFile for the bytes of a file, which may be half typed.
func IsTreeText(text []byte) bool { return kindOf(bytes.NewReader(text)) == treeXML }

func kindOfFile(from store, name string) fileKind {
	in, err := from.open(name)
	if err != nil {
		return noElement
	}
	defer func() { _ = in.Close() }()
	return kindOf(in)
}

// kindOf needs more than a <root>, which other programs' files have too, unless that is still empty.
func kindOf(in io.Reader) fileKind {
	seems := noElement
	for depth, e := range xmldoc.Skim(in) {
		switch isTop := seems == noElement; {
		case isTop && (e.Attr(upgrade.FormatAttr) != nil || e.Attr(upgrade.MainAttr) != nil || e.Name == upgrade.TreeTag && e.Attr(upgrade.IDAttr) != nil):
			return treeXML
		case isTop && e.Name != upgrade.RootTag:
			return otherXML
		case belongsInTreeFile(e, depth):
			return treeXML
		case isTop:
			seems = treeXML
		default:
			seems = otherXML
		}
	}
	return seems
}

func belongsInTreeFile(e *xmldoc.Element, depth int) bool {
	tags := []string{upgrade.TreeTag, upgrade.ModelsTag}
	if slices.Contains(tags, e.Name) {
		return true
	}
	return depth == 1 && (e.Name == upgrade.IncludeTag && e.Attr(upgrade.PathAttr) != nil || source.Suggest(e.Name, slices.Values(tags)) != "")
}
