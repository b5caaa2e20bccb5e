package otelbt

import (
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

const (
	treeKey    = attribute.Key("ticktree.tree.id")
	typeKey    = attribute.Key("ticktree.node.type")
	pathKey    = attribute.Key("ticktree.node.path")
	resultKey  = attribute.Key("ticktree.result")
	reasonKey  = attribute.Key("ticktree.reason")
	resumedKey = attribute.Key("ticktree.resumed")
	tookKey    = attribute.Key("ticktree.overrun.duration")
	periodKey  = attribute.Key("ticktree.overrun.period")
)

// A result is how a node or a run ended.
type result uint8

const (
	success result = iota
	failure
	skipped
	halted
	faulted
	unfinished // the observer was stopped first

	countedResults = int(halted) + 1 // a node that faults is then halted
)

var resultNames = [...]string{"success", "failure", "skipped", "halted", "fault", "unfinished"}

func (r result) attribute() attribute.KeyValue { return resultKey.String(resultNames[r]) }

func resultOf(s bt.Status) result {
	switch s {
	case bt.Success:
		return success
	case bt.Skipped:
		return skipped
	}
	return failure
}

func nodeAttributes(o *outline.Outline, node int32) []attribute.KeyValue {
	n := o.Nodes[node]
	return append(placeAttributes(n), typeKey.String(clean(n.Type)), pathKey.String(clean(o.Path(node))))
}

func placeAttributes(n outline.Node) []attribute.KeyValue {
	if n.Pos.Line() == 0 {
		return nil
	}
	return []attribute.KeyValue{semconv.CodeFilePath(clean(n.Pos.File())), semconv.CodeLineNumber(n.Pos.Line())}
}

// clean makes text valid UTF-8, since OTLP refuses a whole batch for one bad byte.
func clean(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// textOf goes through fmt, which survives an Error method that panics.
func textOf(err error) string { return clean(fmt.Sprint(err)) }
