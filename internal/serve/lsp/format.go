package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Formatting gives the text of bt fmt with the file's own line ends, or no change for a file that has mistakes in its XML.
// Editors format on saving, so it never changes a file's version unless the target is known to load the new one.
func (s *server) Formatting(_ context.Context, p *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d := s.opened(p.TextDocument.URI)
	if d.kind() != treeKind || d.parsed().Guessed {
		return nil, nil
	}
	setup := s.now.setupFor(d.path)
	switch {
	case setup.target.In(spec.Version3):
		return nil, refusal(fmt.Errorf("formatting writes version 4, which %v cannot load", setup.target))
	case setup.target == spec.NoTarget && upgrade.IsOld(d.parsed().Root):
		return nil, refusal(fmt.Errorf("formatting would upgrade this file to version 4; name a target in %s, or run bt fmt -w", settings.FileName))
	}
	files, err := project.Format([]string{d.path}, project.Options{Catalog: stock.For(setup.target), Disk: setup.disk})
	if err != nil || len(files) == 0 || unixLines(string(files[0].Text)) == d.text {
		return nil, nil // the check shows the error
	}
	text := string(files[0].Text)
	if d.isCRLF {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []protocol.TextEdit{{Range: span{d, 0, len(d.text)}.toRange(), NewText: text}}, nil
}
