package lsp

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

var update = flag.Bool("update", false, "write the answers into testdata")

// TestSessions plays each archive in testdata. Its files are the workspace, and its opening text has commands,
// each followed by its answer. Arguments are words, or `quoted` with \n for a new line. In a PLACE, ‸ is the cursor.
//
//	> open FILE                 and later commands are about it
//	> edit OLD NEW              an empty OLD replaces all
//	> close | reset             reset gives every buffer its file's text again
//	> write FILE TEXT           on the disk, behind the editor's back
//	> findings
//	> complete OLD PLACE [REGEXP]   as if OLD had been typed over; it shows what the matching offers would insert
//	> hover | definition | references | fix PLACE
//	> rename PLACE NAME
//	> outline | format
func TestSessions(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			dir, want := t.TempDir(), string(archive.Comment)
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			var got string
			inBubble(t, func(t *testing.T) {
				s := session{editor: newEditor(t, dir, !strings.Contains(path, "no_workspace"), Options{})}
				got = s.play(want)
			})
			if archive.Comment = []byte(got); *update {
				err = os.WriteFile(path, txtar.Format(archive), 0o666)
			} else if diff := gocmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// inBubble empties the pools in which package jsonrpc2 keeps channels, since none may enter or leave a bubble.
func inBubble(t *testing.T, test func(*testing.T)) {
	emptyPools := func() { runtime.GC(); runtime.GC() }
	emptyPools()
	defer emptyPools()
	synctest.Test(t, test)
}

type session struct {
	*editor
	file string
	out  strings.Builder
}

var argument = regexp.MustCompile("`[^`]*`|\\S+")

func (s *session) play(script string) string {
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "  ") {
			s.out.WriteString(line)
		}
		if command, isCommand := strings.CutPrefix(line, "> "); isCommand {
			args := argument.FindAllString(command, -1)
			for i, arg := range args {
				args[i] = strings.NewReplacer("`", "", `\n`, "\n", `\r`, "\r").Replace(arg)
			}
			if err := s.run(args[0], append(args[1:], "")); err != nil {
				s.printf("refused: %v", err)
			}
		}
	}
	return s.out.String()
}

func (s *session) printf(format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), s.dir+string(filepath.Separator), "")
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\n\n", "\n"), "\n") {
		s.out.WriteString("  " + line + "\n")
	}
}

func (s *session) replaced(old, with string) string {
	if old == "" {
		return with
	}
	if !strings.Contains(s.text(s.file), old) {
		s.Fatalf("%s lacks %q", s.file, old)
	}
	return strings.Replace(s.text(s.file), old, with, 1)
}

// edit sends only what has changed.
func (s *session) edit(old, with string) {
	text := s.text(s.file)
	s.buffers[s.file], old = s.replaced(old, with), cmp.Or(old, text)
	before, _, _ := strings.Cut(text, old)
	s.change(s.file, &protocol.TextDocumentContentChangePartial{Range: protocol.Range{Start: positionAfter(before), End: positionAfter(before + old)}, Text: with})
}

func (s *session) cursor(marked string) protocol.TextDocumentPositionParams {
	before, _, _ := strings.Cut(marked, "‸")
	return protocol.TextDocumentPositionParams{TextDocument: s.id(s.file), Position: positionAfter(before)}
}

func (s *session) at(place string) protocol.TextDocumentPositionParams {
	return s.cursor(s.replaced(strings.Replace(place, "‸", "", 1), place))
}

func (s *session) run(command string, args []string) error {
	switch ctx := s.Context(); command {
	case "open":
		s.file = args[0]
		s.set(s.file, s.text(s.file))
	case "edit":
		s.edit(args[0], args[1])
	case "close":
		delete(s.buffers, s.file)
		return s.server.DidClose(ctx, &protocol.DidCloseTextDocumentParams{TextDocument: s.id(s.file)})
	case "reset":
		for name := range s.buffers {
			data, _ := os.ReadFile(filepath.Join(s.dir, name))
			s.set(name, string(data))
		}
	case "write":
		synctest.Wait()
		s.check(os.WriteFile(filepath.Join(s.dir, args[0]), []byte(args[1]), 0o666))
		return s.server.DidChangeWatchedFiles(ctx, &protocol.DidChangeWatchedFilesParams{})
	case "findings":
		s.findings()
	case "complete":
		s.complete(s.replaced(args[0], args[1]), regexp.MustCompile(args[2]))
	case "hover":
		hover, err := s.server.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: s.at(args[0])})
		if hover != nil && hover.Contents != nil {
			s.printf("%s", hover.Contents.(*protocol.MarkupContent).Value)
		}
		return err
	case "definition":
		found, err := s.server.Definition(ctx, &protocol.DefinitionParams{TextDocumentPositionParams: s.at(args[0])})
		places, _ := found.(protocol.LocationSlice)
		s.places(places)
		return err
	case "references":
		places, err := s.server.References(ctx, &protocol.ReferenceParams{TextDocumentPositionParams: s.at(args[0])})
		s.places(places)
		return err
	case "rename":
		change, err := s.server.Rename(ctx, &protocol.RenameParams{TextDocumentPositionParams: s.at(args[0]), NewName: args[1]})
		if err == nil {
			s.applyAll(change.Changes)
		}
		return err
	case "fix":
		at := s.at(args[0])
		actions, err := s.server.CodeAction(ctx, &protocol.CodeActionParams{TextDocument: at.TextDocument, Range: protocol.Range{Start: at.Position, End: at.Position}})
		for _, action := range actions[:min(len(actions), 1)] {
			s.printf("%s", action.(*protocol.CodeAction).Title)
			s.applyAll(action.(*protocol.CodeAction).Edit.Changes)
		}
		return err
	case "format":
		changes, err := s.server.Formatting(ctx, &protocol.DocumentFormattingParams{TextDocument: s.id(s.file)})
		s.applyAll(edits{s.id(s.file).URI: changes})
		return err
	case "outline":
		found, err := s.server.DocumentSymbol(ctx, &protocol.DocumentSymbolParams{TextDocument: s.id(s.file)})
		symbols, _ := found.(protocol.DocumentSymbolSlice)
		s.outline(symbols, "")
		return err
	default:
		s.Fatalf("there is no command %q", command)
	}
	return nil
}

func (s *session) place(id uri.URI, r protocol.Range) string {
	return fmt.Sprintf("%s:%d:%d %s", s.name(id), r.Start.Line+1, r.Start.Character+1, strconv.Quote(s.covered(s.name(id), r)))
}

func (s *session) places(all []protocol.Location) {
	for _, l := range all {
		s.printf("%s", s.place(l.URI, l.Range))
	}
}

// findings leaves out the messages of the check's rules, which have tests of their own.
func (s *session) findings() {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.shown)) {
		for _, d := range s.shown[id] {
			line := fmt.Sprintf("%s %s %v", s.place(id, d.Range), []string{1: "error", 2: "warning"}[d.Severity], d.Code)
			if d.Code == protocol.String(scenarioRule) {
				message, _, _ := strings.Cut(fmt.Sprint(d.Message), ";")
				line += ": " + message
			}
			for _, r := range d.RelatedInformation {
				line += ", see " + s.place(r.Location.URI, r.Location.Range)
			}
			s.printf("%s", line)
		}
	}
}

func (s *session) complete(marked string, matches *regexp.Regexp) {
	defer s.set(s.file, s.text(s.file))
	s.set(s.file, strings.Replace(marked, "‸", "", 1))
	found, err := s.server.Completion(s.Context(), &protocol.CompletionParams{TextDocumentPositionParams: s.cursor(marked)})
	s.check(err)
	items, _ := found.(protocol.CompletionItemSlice)
	var texts []string
	var over string
	for _, item := range items {
		if edit := item.TextEdit.(*protocol.TextEdit); matches.MatchString(item.Label) {
			texts, over = append(texts, edit.NewText), s.covered(s.file, edit.Range)
		}
	}
	if len(texts) > 0 {
		s.printf("%q → %s", over, strings.TrimSpace(strings.Join(texts, " | ")))
	}
}

// applyAll makes edits, and shows the lines that they bring.
func (s *session) applyAll(changes edits) {
	for _, id := range slices.Sorted(maps.Keys(changes)) {
		name := s.name(id)
		old := lineEnd.Split(s.text(name), -1)
		s.apply(name, changes[id])
		for i, line := range lineEnd.Split(s.text(name), -1) {
			if line != "" && !slices.Contains(old, line) {
				s.printf("%s:%d: %s", name, i+1, strings.TrimSpace(line))
			}
		}
	}
}

func sortedEdits(changes []protocol.TextEdit) []protocol.TextEdit {
	return slices.SortedStableFunc(slices.Values(changes), func(a, b protocol.TextEdit) int {
		return cmp.Or(cmp.Compare(a.Range.Start.Line, b.Range.Start.Line), cmp.Compare(a.Range.Start.Character, b.Range.Start.Character))
	})
}

func (s *session) outline(symbols []protocol.DocumentSymbol, indent string) {
	for _, symbol := range symbols {
		s.printf("%s%s %d-%d", indent, symbol.Name, symbol.Range.Start.Line+1, symbol.Range.End.Line+1)
		s.outline(symbol.Children, indent+"  ")
	}
}
