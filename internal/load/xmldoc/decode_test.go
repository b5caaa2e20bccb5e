package xmldoc_test

import (
	"cmp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
)

func read(text string) (*xmldoc.Document, error) {
	return xmldoc.Read("t.xml", strings.NewReader(text), 0, &xmldoc.Budget{})
}

func utf16(t *testing.T, order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestEveryWayOfSavingGivesTheSameDocument(t *testing.T) {
	const clean = "<root>\n  <!-- 충전\n  -->\n  <A name=\"🤖\" code=\"a;\n\tb\"/>\n</root>\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean":     clean,
		"CRLF":      windows,
		"CR":        strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":       "\uFEFF" + windows,
		"UTF-16 LE": utf16(t, unicode.LittleEndian, unicode.UseBOM, windows),
		"UTF-16 BE": utf16(t, unicode.BigEndian, unicode.UseBOM, clean),
	} {
		doc, err := read(text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got, code := string(doc.Bytes()), doc.Root.Children[0].Attr("code"); got != clean || code.Pos.String() != "t.xml:4:15" {
			t.Errorf("%s: got %q, with code at %v", name, got, code.Pos)
		}
		var top string
		for _, e := range xmldoc.Skim(strings.NewReader(text)) {
			top = cmp.Or(top, e.Name)
		}
		if top != "root" {
			t.Errorf("%s: the top element is %q", name, top)
		}
	}
}

func TestBytesThatAreNotText(t *testing.T) {
	little := func(bom unicode.BOMPolicy, text string) string { return utf16(t, unicode.LittleEndian, bom, text) }
	for text, want := range map[string]string{
		"":                                   "t.xml:1:1: the file is empty",
		"\uFEFF":                             "t.xml:1:1: the file is empty",
		"<root>\n<A name=\"caf\xe9\"/>":      "t.xml:2:13: the byte 0xE9 is not valid text",
		"\uFEFF<root a=\"\xff\"/>":           "t.xml:1:10: the byte 0xFF is not valid text",
		little(unicode.IgnoreBOM, "<root/>"): "t.xml:1:2: a zero byte is not text",
		little(unicode.UseBOM, "<root>") + "\x00\xd8<\x00": "t.xml:1:7: these bytes are not valid UTF-16",
	} {
		if _, err := read(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestPrintingLetsNoEscapeSequenceThrough(t *testing.T) {
	doc, err := read("<a b='\x1b[2J'><!--\x1b-->\u009b</a>")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := string(doc.Bytes()), "<a b=\"&#27;[2J\">\n  <!--&#27;-->\n  &#155;\n</a>\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
