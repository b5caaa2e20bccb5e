package record

import (
	"bufio"
	"bytes"
	"io"
)

// WriteWithNodes writes a JSON object and a newline, with nodes in its field "nodes", which must be an empty list.
// It encodes one node at a time, since the text of all their paths can be far larger than they are.
func WriteWithNodes[T any](w io.Writer, object any, nodes []T, indent string) error {
	var text bytes.Buffer
	encoder := newEncoder(&text)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	opening, beforeNode, beforeEnd := `"nodes":[`, "", ""
	if indent != "" {
		opening, beforeNode, beforeEnd = `"nodes": [`, "\n"+indent+indent, "\n"+indent
	}
	head, tail, _ := bytes.Cut(bytes.Clone(text.Bytes()), []byte(opening))
	out := bufio.NewWriterSize(w, 64<<10) // it keeps its first error
	_, _ = out.WriteString(string(head) + opening)
	encoder.SetIndent(indent+indent, indent)
	for i := range nodes {
		if text.Reset(); i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(beforeNode)
		if err := encoder.Encode(&nodes[i]); err != nil {
			return err
		}
		if _, err := out.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n"))); err != nil {
			return err
		}
	}
	_, _ = out.WriteString(beforeEnd + string(tail))
	return out.Flush()
}
