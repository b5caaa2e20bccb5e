package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// commonAttrs says what the attributes do that are no ports.
var commonAttrs = map[string]string{
	upgrade.NameAttr: "The node's name in timelines, scenarios and logs.",
	def.FailureIf:    "A guard that is asked before a start. If it is true, the node fails and does not start.",
	def.SuccessIf:    "A guard that is asked before a start. If it is true, the node succeeds and does not start.",
	def.SkipIf:       "A guard that is asked before a start. If it is true, the node is SKIPPED.",
	def.While:        "A guard that is asked before every tick. If it is false, the node is SKIPPED, and is halted first if it is RUNNING.",
	def.OnSuccess:    "A script that runs after the node succeeds.",
	def.OnFailure:    "A script that runs after the node fails.",
	def.OnHalted:     "A script that runs after the node is halted.",
	def.Post:         "A script that runs after the node succeeds or fails.",
	def.AutoRemap:    "If it is true, the subtree's other keys are the caller's, except those that begin with _.",
}

// Hover answers in plain text, so that what a file says is never taken for markup.
func (s *server) Hover(_ context.Context, p *protocol.HoverParams) (*protocol.Hover, error) {
	at, text := s.symbolAt(p.TextDocumentPositionParams), ""
	switch d := s.opened(p.TextDocument.URI); {
	case d.kind() == scenarioKind || d.kind() == projectKind:
		at.span, text = describeField(d, d.offset(p.Position))
	case at.tree != nil:
		text = describeTree(at.tree)
	case at.entry.tree != nil:
		text = at.index.describeEntry(at.entry)
	case at.typeID != "" && at.nodeType != nil:
		text = describeType(at.nodeType, at.index.setup.target)
	case at.typeID != "":
		text = at.typeID + "\n\nNo model describes this type, so nothing is known about it."
	case portOf(at.nodeType, at.attr) != nil:
		text = describePort(*at.nodeType.Port(at.attr))
	default:
		text = commonAttrs[at.attr]
	}
	if text == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: validText(text)}, Range: new(at.toRange())}, nil
}

func paragraphs(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), "\n\n")
}

var origins = map[spec.Origin]string{spec.BTCPP: "BehaviorTree.CPP", spec.Nav2: "Nav2", spec.Ticktree: "Ticktree only"}

func summary(t *def.Type) string {
	facts := []string{string(t.Category)}
	if t.Children.Most > 0 {
		facts = append(facts, t.Children.String())
	}
	if origin := origins[t.Origin]; origin != "" {
		facts = append(facts, origin)
	}
	return strings.Join(facts, ", ")
}

func describeType(t *def.Type, target spec.Target) string {
	ports := slices.DeleteFunc(slices.Clone(t.Ports), func(p spec.Port) bool { return !hasPort(target, p) })
	return paragraphs(fmt.Sprintf("%s (%s)", t.ID, summary(t)), t.Doc, t.Differs, describePorts(ports))
}

func hasPort(target spec.Target, p spec.Port) bool {
	return target == spec.NoTarget || target.Has(p.Targets)
}

func describePorts(ports []spec.Port) string {
	var lines []string
	for _, port := range ports {
		lines = append(lines, describePort(port))
	}
	return strings.Join(lines, "\n")
}

func portFacts(p spec.Port) string {
	facts := []string{strings.TrimSuffix(string(p.Direction), "_port")}
	if p.Type != "" {
		facts = append(facts, p.Type)
	}
	if p.Required {
		facts = append(facts, "required")
	} else if p.Default != "" {
		facts = append(facts, "default "+p.Default)
	}
	return strings.Join(facts, ", ")
}

func describePort(p spec.Port) string {
	return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", p.Name, portFacts(p), p.Doc), ": ")
}

func describeTree(t *tree) string {
	return paragraphs(fmt.Sprintf("%s (tree at %s)", t.id, t.idSpan().where()), strings.Join(t.Comments(), "\n"), describePorts(t.ports))
}

// mostWriters keeps a hover short. Go to definition lists them all.
const mostWriters = 8

func (x *index) describeEntry(e entry) string {
	var lines []string
	if slices.ContainsFunc(e.aliases(), func(e entry) bool { return len(e.tree.callers) == 0 && slices.Contains(x.setup.Entries, e.key) }) {
		lines = append(lines, "Set by the program, as "+settings.FileName+" says")
	}
	writers := x.writers(e)
	for _, m := range writers[:min(len(writers), mostWriters)] {
		verb := "Written"
		if m.access == mayWrite {
			verb = "Perhaps written"
		}
		lines = append(lines, fmt.Sprintf("%s by %s at %s", verb, m.node, m.where()))
	}
	if more := len(writers) - mostWriters; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return paragraphs(e.key+" (entry)", cmp.Or(strings.Join(lines, "\n"), "No node in these files writes it."))
}
