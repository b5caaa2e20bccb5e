package sqlitefile

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// A table is a tree of pages, with its rows in the leaves. A page that lists leaves is made after many of them, so a
// cut can take it away and leave hundreds that no query reaches. They are read here, by SQLite's file format.

// A Row is a row of some table.
type Row struct {
	ID     int64 // its rowid
	Values []any // int64, float64, []byte or nil; an INTEGER PRIMARY KEY is nil here, since ID has it
	IsCut  bool  // it is a long row whose end is lost, so the last of Values is only a beginning
}

// Salvage gives the rows after an ID that a file which was cut short still holds, in order, and none for any other file.
// A page does not say whose it is, so fits must know the table's rows by their values. Deleted rows may be among them.
// It goes only as far as the leaves follow one another in the file, as those of a table do that was only added to.
func (db *DB) Salvage(after int64, fits func(Row) bool) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		if !db.IsCut {
			return
		}
		type leaf struct{ page, lastID int64 }
		var leaves []leaf
		pages := newPages(db.overlay.files[overlaidName], db.tail)
		for page := int64(2); page <= pages.count; page++ {
			if rows := slices.DeleteFunc(pages.rows(page), func(r Row) bool { return r.ID < after || !fits(r) }); len(rows) > 0 {
				leaves = append(leaves, leaf{page, rows[len(rows)-1].ID})
			}
		}
		slices.SortFunc(leaves, func(a, b leaf) int { return cmp.Compare(a.lastID, b.lastID) })
		for i, l := range leaves {
			if i > 0 && l.page < leaves[i-1].page {
				return
			}
			for _, row := range pages.rows(l.page) {
				if row.ID > after && fits(row) {
					if after = row.ID; !yield(row) {
						return
					}
				}
			}
		}
	}
}

type pages struct {
	file                *layeredFile
	tail                []byte // what there is of the page after the last
	size, usable, count int64
	budget              int64 // bytes of rows; cells that overlap must not multiply the work
}

func newPages(file *layeredFile, tail []byte) *pages {
	h, err := readHeader(file)
	if err != nil {
		return &pages{}
	}
	return &pages{file: file, tail: tail, size: h.pageSize, usable: h.pageSize - h.reserved, count: file.size / h.pageSize, budget: 2 * (file.size + h.pageSize)}
}

// read returns nil for a page that is not there.
func (p *pages) read(number int64) []byte {
	if number == p.count+1 {
		return p.tail[:min(int64(len(p.tail)), p.usable)]
	}
	if number < 1 || number > p.count {
		return nil
	}
	page := make([]byte, p.usable)
	if _, err := p.file.ReadAt(page, (number-1)*p.size); err != nil {
		return nil
	}
	return page
}

const (
	tableLeaf      = 13
	leafHeaderSize = 8
)

// rows returns those of a table's leaf, up to the first that makes no sense.
func (p *pages) rows(number int64) (rows []Row) {
	page := p.read(number)
	if page == nil || page[0] != tableLeaf {
		return nil
	}
	pointers := page[leafHeaderSize:]
	for i := range min(int(binary.BigEndian.Uint16(page[3:])), len(pointers)/2) {
		size, cell := varint(page[min(int(binary.BigEndian.Uint16(pointers[2*i:])), len(page)):])
		id, cell := varint(cell)
		payload := p.payload(cell, size)
		isCut := int64(len(payload)) < size
		values := decodeValues(payload, isCut)
		if values == nil {
			break
		}
		rows = append(rows, Row{id, values, isCut})
	}
	return rows
}

// payload gathers a row from its cell and, if it is long, from as much of a chain of further pages as there is.
func (p *pages) payload(cell []byte, size int64) []byte {
	const link = 4
	most, least := p.usable-35, (p.usable-12)*32/255-23
	local, needed := size, size
	if size > most {
		if local = least + (size-least)%(p.usable-link); local > most {
			local = least
		}
		needed = local + link
	}
	if size <= 0 || needed > int64(len(cell)) || local > p.budget {
		return nil
	}
	whole, next := cell[:local:local], cell[local:]
	for int64(len(whole)) < min(size, p.budget) {
		if next = p.read(int64(binary.BigEndian.Uint32(next))); len(next) <= link {
			break
		}
		if whole = append(whole, next[link:]...); int64(len(next)) < p.usable {
			break
		}
	}
	whole = whole[:min(size, int64(len(whole)))]
	p.budget -= int64(len(whole))
	return whole
}

const mostColumns = 2000 // SQLite's own limit

// decodeValues returns nil unless the payload is exactly one row, or is cut within a text.
func decodeValues(payload []byte, isCut bool) (values []any) {
	end, types := varint(payload)
	if end < int64(len(payload)-len(types)) || end > min(int64(len(payload)), mostColumns) {
		return nil
	}
	body := payload[end:]
	for types = types[:len(types)-len(body)]; len(types) > 0; {
		var serial int64
		serial, types = varint(types)
		size := (serial - 12) / 2
		if serial >= 0 && serial < 12 {
			size = []int64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0}[serial]
		}
		if isCut && serial >= 12 && size > int64(len(body)) {
			return append(values, body)
		}
		if size < 0 || size > int64(len(body)) {
			return nil
		}
		values, body = append(values, decodeValue(serial, body[:size])), body[size:]
	}
	if len(body) > 0 || isCut {
		return nil
	}
	return values
}

func decodeValue(serial int64, raw []byte) any {
	switch {
	case serial >= 12:
		return raw
	case serial == 8 || serial == 9:
		return serial - 8
	case len(raw) == 0:
		return nil
	case serial == 7:
		return math.Float64frombits(binary.BigEndian.Uint64(raw))
	}
	n := int64(int8(raw[0]))
	for _, b := range raw[1:] {
		n = n<<8 | int64(b)
	}
	return n
}

// varint reads SQLite's kind, which is big-endian. It returns -1 if the bytes end too soon.
func varint(raw []byte) (n int64, rest []byte) {
	for i, b := range raw {
		if i == 8 {
			return n<<8 | int64(b), raw[i+1:]
		}
		if n = n<<7 | int64(b&0x7f); b < 0x80 {
			return n, raw[i+1:]
		}
	}
	return -1, nil
}
