package xmldoc

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/ticktree/ticktree/internal/text/source"
)

func TestPatchKeepsEveryOtherByte(t *testing.T) {
	// The last line ends differently from the first, and the second fix overlaps the first.
	const before, after = "<a>¶ 현관 😀\uFFFD old¶ <b/>\r\n\r</a>", "<a>¶ 현관 😀\uFFFD né😀w¶ <b/>¶ <c/>\r\n\r</a>"
	for _, coding := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			stored := func(text string) []byte {
				raw, err := coding.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "¶", lineEnd)))
				if err != nil {
					t.Fatal(err)
				}
				return raw
			}
			file := &source.File{Text: Decode(stored(before))}
			at := func(text string) source.Pos { return file.At(strings.Index(file.Text, text)).Cover(len(text)) }
			overlapping := source.Replace("", at("ld"), "x")
			got, left := Patch(stored(before), source.Replace("", at("<b/>").End(), "\n <c/>"), source.Replace("", at("old"), "né😀w"), overlapping)
			if string(got) != string(stored(after)) || len(left) != 1 || left[0] != overlapping {
				t.Errorf("%v with %q: got %q and %d left, want %q", coding, lineEnd, got, len(left), stored(after))
			}
		}
	}
}

func TestPatchDoesNotJoinTwoLineEnds(t *testing.T) {
	const raw = "a\rb\nc"
	file := &source.File{Text: Decode([]byte(raw))}
	if got, left := Patch([]byte(raw), source.Replace("", file.Span(2, 3), "")); string(got) != raw || len(left) != 1 {
		t.Errorf("got %q and %d left", got, len(left))
	}
}
