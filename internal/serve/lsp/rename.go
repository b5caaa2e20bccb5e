package lsp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A rename leaves the meaning of every tree as it is, or else is refused with the reason.

var errNoName = errors.New("only the ID of a tree or the key of an entry can be renamed")

func refusal(err error) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), validText(err.Error()))
}

func (s *server) PrepareRename(_ context.Context, p *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	switch at := s.symbolAt(p.TextDocumentPositionParams); {
	case at.tree != nil:
		return &protocol.PrepareRenamePlaceholder{Range: at.toRange(), Placeholder: at.tree.id}, nil
	case at.entry.tree != nil:
		return &protocol.PrepareRenamePlaceholder{Range: at.toRange(), Placeholder: strings.TrimPrefix(at.entry.key, "@")}, nil
	}
	return nil, nil
}

func (s *server) Rename(_ context.Context, p *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	changes, err := edits{}, errNoName
	switch at := s.symbolAt(p.TextDocumentPositionParams); {
	case at.tree != nil:
		err = at.index.renameTree(at.tree, p.NewName, changes)
	case at.entry.tree != nil:
		err = at.index.renameEntry(at.entry, p.NewName, changes)
	}
	if err != nil {
		return nil, refusal(err)
	}
	return &protocol.WorkspaceEdit{Changes: changes}, nil
}

// checkParsed refuses if a file that has a name in it could only be guessed at.
func (x *index) checkParsed(name string) error {
	for _, f := range x.files {
		if f.parsed().Guessed && strings.Contains(f.text, name) {
			return fmt.Errorf("mend the XML of %s first: a use of %q there could be missed", filepath.Base(f.path), name)
		}
	}
	return nil
}

func (x *index) renameTree(t *tree, id string, changes edits) error {
	switch {
	case id == t.id:
		return nil
	case id == "" || id != strings.TrimSpace(id) || strings.ContainsAny(id, "<>&\"'\n\t"):
		return fmt.Errorf("%q cannot be the ID of a tree", id)
	case len(x.trees[id]) > 0:
		return fmt.Errorf("there is a tree %q already, at %s", id, x.trees[id][0].idSpan().where())
	case t.file.nodeType(id) != nil || len(x.nodesOf(id)) > 0:
		return fmt.Errorf("%q is a type of node", id)
	}
	for _, f := range x.files {
		if !slices.Contains(f.visible, t.file) {
			continue
		}
		for _, other := range x.trees[t.id] {
			if other != t && slices.Contains(f.visible, other.file) {
				return fmt.Errorf("%q is also defined at %s, which is loaded with it", t.id, other.idSpan().where())
			}
		}
	}
	for _, use := range x.treeUses {
		switch {
		case use.tree != t:
		case use.tag == source.Pos{}:
			changes.replace(use.span, id)
		default:
			fix := source.Rename(use.tag, t.id, id)
			if fix == nil {
				return fmt.Errorf("%s calls the tree by a tag, which cannot become <%s>", use.where(), id)
			}
			for _, edit := range fix.Edits {
				changes.replace(use.doc.spanAt(edit.Pos), edit.Text)
			}
		}
	}
	return x.checkParsed(t.id)
}

func (x *index) renameEntry(e entry, key string, changes edits) error {
	old, namesakes := strings.TrimPrefix(e.key, "@"), e.namesakes()
	if key == old {
		return nil
	}
	if !isKeyName(key) || x.isEnum(e.tree.file, key) {
		return fmt.Errorf("%q cannot be the key of an entry everywhere: use letters, digits and _, and no word of the script language or enum", key)
	}
	if first, _ := utf8.DecodeRuneInString(old); unicode.IsUpper(first) && len(x.writers(e)) == 0 {
		return fmt.Errorf("nothing writes %q, so it may be one of the program's enums", old)
	}
	for _, namesake := range namesakes {
		if err := x.checkRename(namesake, key); err != nil {
			return err
		}
	}
	mentions, replaced := x.mentionsOf(namesakes), map[span]bool{}
	for _, m := range mentions {
		if m.isImplied {
			return fmt.Errorf("%s at %s uses %q without spelling it, as by a port's default; write it out there first", m.node, m.where(), old)
		}
		if !replaced[m.span] {
			changes.replace(m.span, key)
		}
		replaced[m.span] = true
	}
	for _, m := range mentions {
		if m.equals.doc != nil && !replaced[m.equals] { // the caller's entry keeps its key
			changes.replace(m.equals, old)
		}
	}
	return x.checkParsed(old)
}

// checkRename looks at one of the trees that a rename reaches.
func (x *index) checkRename(e entry, key string) error {
	old, renamed := strings.TrimPrefix(e.key, "@"), entry{e.tree, key}
	if isGlobal(e.key) {
		renamed.key = "@" + key
	}
	switch taken, unread := x.mentionsOf(renamed.namesakes()), e.tree.unreadScript; {
	case e.tree.file == nil:
		return fmt.Errorf("%q is shared with a subtree that cannot be found", old)
	case len(taken) > 0:
		return fmt.Errorf("there is an entry %q already, at %s", key, taken[0].where())
	case unread.doc != nil && strings.Contains(e.tree.file.extent(e.tree.Element).text(), old):
		return fmt.Errorf("mend the script at %s first: a use of %q could be missed", unread.where(), old)
	case e.tree.heldScript.doc != nil:
		return fmt.Errorf("the script at %s comes from an entry, so a use of %q could be missed", e.tree.heldScript.where(), old)
	case x.setup.isBroken:
		return fmt.Errorf("mend %s first: it may say that the program sets %q", settings.FileName, old)
	case len(e.tree.callers) == 0 && slices.Contains(x.setup.Entries, old):
		return fmt.Errorf("%s says that the program sets %q; rename it in the program and there first", settings.FileName, old)
	case strings.HasPrefix(old, "_") && !isGlobal(e.key) && slices.ContainsFunc(slices.Concat(e.tree.calls, e.tree.callers), func(c *call) bool { return c.autoRemaps }):
		return fmt.Errorf("%q is private to its tree by its _, and _autoremap would share %q", old, key)
	}
	return nil
}

// isKeyName reports whether a key can stand in a script, and as the port of a subtree.
func isKeyName(key string) bool {
	code, err := script.Parse(key)
	return err == nil && len(code.Uses()) == 1 && code.Uses()[0].Name == key && xmldoc.IsName(key) && upgrade.IsPortName(key)
}

// where names a place for a person.
func (s span) where() string {
	return fmt.Sprintf("%s:%d", filepath.Base(s.doc.path), s.doc.position(s.start).Line+1)
}
