package xmldoc

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// decode reads r as UTF-8 with \n line ends. It also says whether r held UTF-16.
func decode(r io.Reader, size int64) (text []byte, wide bool, err error) {
	raw := bufio.NewReader(r)
	first, _ := raw.Peek(1)
	wide = len(first) == 1 && first[0] >= 0xFE
	decoded := transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
	if size == 0 {
		text, err = io.ReadAll(decoded)
	} else {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buffer.ReadFrom(decoded)
		text = buffer.Bytes()
	}
	return unixLines(text), wide, err
}

// unixLines turns \r\n and \r into \n, in place.
func unixLines(text []byte) []byte {
	kept := text[:0]
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		kept = append(kept, line...)
		if !found {
			return kept
		}
		if !bytes.HasPrefix(rest, []byte("\n")) {
			kept = append(kept, '\n')
		}
		text = rest
	}
}

// checkText reports the first bytes that are not text.
func checkText(file *source.File, wide bool) error {
	if !wide && utf8.ValidString(file.Text) && !strings.Contains(file.Text, "\x00") {
		return nil
	}
	for at, r := range file.Text {
		switch {
		case r == 0:
			return source.Errorf(file.At(at), "a zero byte is not text; save the file as UTF-8, or as UTF-16 with a byte order mark")
		case r != utf8.RuneError:
		case !strings.HasPrefix(file.Text[at:], "\uFFFD"):
			return source.Errorf(file.At(at), "the byte 0x%02X is not valid text; save the file as UTF-8", file.Text[at])
		case wide: // the decoder's mark for what it could not read
			return source.Errorf(file.At(at), "these bytes are not valid UTF-16; save the file as UTF-8")
		}
	}
	return nil
}

// Skim lists the start tags near the beginning of r, each with how many elements enclose it. It minds no mistake.
// An Element has only its name and attributes.
func Skim(r io.Reader) iter.Seq2[int, *Element] {
	const near = 1 << 20
	return func(yield func(int, *Element) bool) {
		text, _, _ := decode(io.LimitReader(r, near), 0)
		s, depth := newScanner(&source.File{Text: string(text)}), 0
		for t := s.next(); t.kind != endOfFile; t = s.next() {
			switch t.kind {
			case endTag:
				depth--
			case openTag, voidTag, unclosedTag:
				e := &Element{Name: t.text}
				for _, a := range s.attrs {
					e.Add(a.name, unescape(a.value))
				}
				if !yield(depth, e) {
					return
				}
				if t.kind == openTag {
					depth++
				}
			}
		}
	}
}

func unescape(raw string) string {
	if !strings.Contains(raw, "&") {
		return raw
	}
	var b strings.Builder
	for raw != "" {
		text, width := def.Unescape(raw)
		b.WriteString(text)
		raw = raw[width:]
	}
	return b.String()
}
