package xmldoc

import (
	"bufio"
	"bytes"
	"io"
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

// TopName returns the name of the first element, or "" if there is none near the start of r.
func TopName(r io.Reader) string {
	const near = 1 << 20
	text, _, _ := decode(io.LimitReader(r, near), 0)
	for s := newScanner(&source.File{Text: string(text)}); ; {
		switch t := s.next(); t.kind {
		case openTag, voidTag, unclosedTag, endOfFile:
			return t.text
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
