package xmldoc

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ticktree/ticktree/internal/text/source"
)

// Decode returns the text that places in a file refer to.
func Decode(raw []byte) string {
	text, _, _ := decode(bytes.NewReader(raw), int64(len(raw))) // it is reading that fails, not decoding
	return string(text)
}

// Patch is [source.Apply] for a file's own bytes. New text takes the file's encoding and its first line's end, and
// every other byte stays as it is. If that would not give the text that the fixes mean, it leaves them all.
func Patch(raw []byte, fixes ...*source.Fix) (patched []byte, left []*source.Fix) {
	text, in := Decode(raw), newRawReader(raw)
	edits, left := source.Edits(text, fixes...)
	lineEnd, copied := in.firstLineEnd(), 0
	for _, e := range edits {
		patched = append(patched, raw[copied:in.seek(e.Pos.Offset())]...)
		patched = in.encode(patched, strings.ReplaceAll(e.Text, "\n", lineEnd))
		copied = in.seek(e.Pos.End().Offset())
	}
	patched = append(patched, raw[copied:]...)
	if meant, _ := source.Apply(text, fixes...); Decode(patched) != meant {
		return raw, fixes
	}
	return patched, left
}

// A rawReader walks a file's bytes and its decoded text together.
type rawReader struct {
	raw         []byte
	wide        byteOrder // nil for UTF-8
	at, decoded int
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func newRawReader(raw []byte) rawReader {
	for mark, wide := range map[string]byteOrder{"\xEF\xBB\xBF": nil, "\xFF\xFE": binary.LittleEndian, "\xFE\xFF": binary.BigEndian} {
		if bytes.HasPrefix(raw, []byte(mark)) {
			return rawReader{raw: raw, wide: wide, at: len(mark)}
		}
	}
	return rawReader{raw: raw}
}

// peek returns the next character and its size in the file, which is 0 at the end.
func (r *rawReader) peek() (char rune, size int) {
	rest := r.raw[r.at:]
	if r.wide == nil {
		return utf8.DecodeRune(rest)
	}
	if len(rest) < 2 {
		return utf8.RuneError, len(rest)
	}
	if char = rune(r.wide.Uint16(rest)); utf16.IsSurrogate(char) && len(rest) >= 4 {
		return utf16.DecodeRune(char, rune(r.wide.Uint16(rest[2:]))), 4
	}
	return char, 2
}

// next passes one character of the decoded text. It returns a line's end as the file has it, and else "".
func (r *rawReader) next() (lineEnd string) {
	char, size := r.peek()
	r.at, r.decoded = r.at+size, r.decoded+max(utf8.RuneLen(char), 1)
	if char != '\r' && char != '\n' {
		return ""
	}
	if following, size := r.peek(); char == '\r' && following == '\n' {
		r.at += size
		return "\r\n"
	}
	return string(char)
}

// seek moves on to an offset in the decoded text, and returns that in the file.
func (r *rawReader) seek(offset int) int {
	for r.decoded < offset {
		r.next()
	}
	return r.at
}

func (r *rawReader) firstLineEnd() string {
	for ahead := *r; ahead.at < len(ahead.raw); {
		if end := ahead.next(); end != "" {
			return end
		}
	}
	return "\n"
}

func (r *rawReader) encode(to []byte, text string) []byte {
	if r.wide == nil {
		return append(to, text...)
	}
	for _, unit := range utf16.Encode([]rune(text)) {
		to = r.wide.AppendUint16(to, unit)
	}
	return to
}
