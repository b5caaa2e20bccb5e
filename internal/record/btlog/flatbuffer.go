package btlog

import (
	"encoding/binary"
	"strings"
)

// A flatBuffer is FlatBuffers' encoding, read with no trust in its offsets. After a bad one, it gives zeros.
type flatBuffer struct {
	data   []byte
	budget int // bytes of lists and texts; offsets that point at the same place must not multiply the work
	isBad  bool
}

// A table is at an offset. It begins with the distance back to a list of where its fields are.
type table struct {
	*flatBuffer
	at int
}

func (b *flatBuffer) bytes(at, size int) []byte {
	if b.isBad = b.isBad || at < 0 || size < 0 || size > len(b.data)-at; b.isBad {
		return nil
	}
	return b.data[at : at+size]
}

// number reads up to four bytes. Only a number of four has a sign.
func (b *flatBuffer) number(at, size int) int {
	var word [4]byte
	copy(word[:], b.bytes(at, size))
	return int(int32(binary.LittleEndian.Uint32(word[:])))
}

func (b *flatBuffer) follow(at int) int { return at + b.number(at, 4) }

func (b *flatBuffer) root() table { return table{b, b.follow(0)} }

func (t table) layout() (at, fields int) {
	at = t.at - t.number(t.at, 4)
	return at, t.number(at, 2)/2 - 2
}

// field returns where a field is, or 0 if it has its default.
func (t table) field(index int) int {
	if at, fields := t.layout(); index < fields {
		if offset := t.number(at+4+2*index, 2); offset != 0 {
			return t.at + offset
		}
	}
	return 0
}

func (t table) scalar(index, size int) int {
	if at := t.field(index); at != 0 {
		return t.number(at, size)
	}
	return 0
}

// list returns where the items of a field begin, and their bytes.
func (t table) list(index, itemSize int) (at int, items []byte) {
	if at = t.field(index); at == 0 {
		return 0, nil
	}
	at = t.follow(at)
	items = t.bytes(at+4, t.number(at, 4)*itemSize)
	if t.budget -= len(items); t.budget < 0 {
		t.isBad, items = true, nil
	}
	return at + 4, items
}

func (t table) text(index int) string {
	_, raw := t.list(index, 1)
	return strings.ToValidUTF8(string(raw), "\uFFFD")
}

func (t table) tables(index int) (all []table) {
	at, items := t.list(index, 4)
	for i := 0; i < len(items); i += 4 {
		all = append(all, table{t.flatBuffer, t.follow(at + i)})
	}
	return all
}
