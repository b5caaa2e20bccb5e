package project

import (
	"strings"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
)

// Locate returns the name of the file that an <include> in the file from asks for. That file need not exist.
func (d Disk) Locate(from string, include *xmldoc.Element) (string, error) {
	target := strings.ReplaceAll(strings.TrimSpace(include.Get(upgrade.PathAttr)), `\`, "/")
	return d.locate(from, target, strings.TrimSpace(include.Get(upgrade.PackageAttr)))
}
