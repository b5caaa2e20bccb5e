package btlog

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var little = binary.LittleEndian

// oldLogFile is run as 4.2 writes it.
func oldLogFile() []byte {
	data := little.AppendUint64(append(little.AppendUint32(nil, uint32(len(tree))), tree...), 7)
	for _, c := range run {
		data = little.AppendUint64(data, uint64(c.At.Microseconds())|uint64(c.UID)<<45|uint64(c.Status)<<61)
	}
	return data
}

func TestTheFileOf42(t *testing.T) {
	changes, notes, err := readAll(Read(bytes.NewReader(oldLogFile()), "x", stock.Catalog))
	if err != nil || notes != "" || !slices.Equal(changes, run) || KindOf(oldLogFile()) != File {
		t.Errorf("got %v, %q, %v", changes, notes, err)
	}
	if KindOf([]byte("    "+tree)) != NotALog {
		t.Error("an indented tree was taken for a log")
	}
}

func TestTheDatabaseOf45(t *testing.T) {
	changes, _, err := readAll(OpenDatabase(databaseFile(t, "ALTER TABLE Transitions RENAME node_uid TO uid"), "x", 2, stock.Catalog))
	if err != nil || !slices.Equal(changes, run) {
		t.Errorf("got %v, %v", changes, err)
	}
}

// fields are those of a FlatBuffer's table: an int, a string, a []uint16 or a []fields.
type fields []any

// appendFlat appends a value, and makes the four bytes at from point to it.
func appendFlat(data []byte, from int, value any) []byte {
	if f, ok := value.(fields); ok {
		layout := len(data)
		data = little.AppendUint16(little.AppendUint16(data, uint16(4+2*len(f))), uint16(4+4*len(f)))
		for i := range f {
			data = little.AppendUint16(data, uint16(4+4*i))
		}
		little.PutUint32(data[from:], uint32(len(data)-from))
		return appendSlots(little.AppendUint32(data, uint32(len(data)-layout)), f)
	}
	little.PutUint32(data[from:], uint32(len(data)-from))
	switch value := value.(type) {
	case string:
		return append(little.AppendUint32(data, uint32(len(value))), value...)
	case []uint16:
		data, _ = binary.Append(little.AppendUint32(data, uint32(len(value))), little, value)
	case []fields:
		data = appendSlots(little.AppendUint32(data, uint32(len(value))), value)
	}
	return data
}

func appendSlots[T any](data []byte, values []T) []byte {
	first := len(data)
	data = append(data, make([]byte, 4*len(values))...)
	for i, value := range values {
		if n, ok := any(value).(int); ok {
			little.PutUint32(data[first+4*i:], uint32(n))
		} else {
			data = appendFlat(data, first+4*i, value)
		}
	}
	return data
}

const fblSecond = 1680000000

// fblFile has a change every 10 µs, given as a UID and a status.
func fblFile(nodes, models []fields, changes ...int) []byte {
	flat := appendFlat(make([]byte, 4), 0, fields{nodes[0][0], nodes, models})
	data := append(little.AppendUint32(nil, uint32(len(flat))), flat...)
	for i := 0; i < len(changes); i += 2 {
		data = little.AppendUint32(little.AppendUint32(data, fblSecond), uint32(5*i))
		data = append(little.AppendUint16(data, uint16(changes[i])), 0, byte(changes[i+1]))
	}
	return data
}

func fblNode(uid int, typeID, name string, children ...uint16) fields {
	return fields{uid, children, 0, name, typeID, []fields{{"goal", "{a<b}"}}}
}

// starFile is one tick of a SequenceStar over a subtree and a leaf. Its UIDs are as in a program's second tree.
func starFile(models ...fields) []byte {
	return fblFile([]fields{
		fblNode(40, "SequenceStar", "steps", 41, 39), fblNode(41, "SubTreePlus", "Dock", 42), fblNode(42, "Ask", "Ask"), fblNode(39, "Go", "go"),
	}, append(models, fields{"Ask", 2, []fields{{"goal", 0, "int", "where"}}}),
		40, 1, 41, 1, 42, 2, 41, 2, 42, 0, 39, 2, 41, 0, 39, 0, 40, 2, 40, 0)
}

func TestAnFBLIsReadByTheRulesOfVersion3(t *testing.T) {
	for target, want := range map[spec.Target]string{spec.NoTarget: "btcpp-3", spec.Iron: "iron", spec.Jazzy: "btcpp-3"} {
		l, err := Read(bytes.NewReader(starFile()), "x", stock.For(target))
		must(t, err)
		h := l.Header()
		var nodes []string
		for _, n := range h.Nodes {
			nodes = append(nodes, fmt.Sprint(n.Parent, " ", n.Type, " ", n.Path))
		}
		if got := strings.Join(nodes, ", "); got != "0 SequenceWithMemory steps, 1 SubTree Dock::2, 2 Ask Dock::2/Ask::3, 1 Go go" {
			t.Errorf("got %s", got)
		}
		if h.Target != want || h.Nodes[0].Rules().Yields || h.Nodes[2].Category != "Condition" || h.Nodes[2].Attrs["goal"] != "{a<b}" ||
			!h.Began.Equal(time.Unix(fblSecond, 0)) || (len(l.Notes()) > 0) != (target == spec.Jazzy) {
			t.Errorf("%v: got %+v, %q", target, h, l.Notes())
		}
		tick, err := l.Next()
		must(t, err)
		if last := tick.Events[len(tick.Events)-1]; tick.Status != spec.Success || len(tick.Events) != 4 || last.After != 80e-6 || last.Lasted != 80e-6 {
			t.Errorf("got %+v", tick)
		}
	}
}

func TestVersion4AlsoWroteFBL(t *testing.T) {
	l, err := Read(bytes.NewReader(starFile(fields{"SequenceWithMemory", 3})), "x", stock.Catalog)
	if must(t, err); l.Header().Target != "" || !l.Header().Nodes[0].Rules().Yields {
		t.Errorf("got %+v", l.Header())
	}
}

func TestAnFBLMustHoldOneTree(t *testing.T) {
	for name, nodes := range map[string][]fields{
		"a cycle":          {fblNode(1, "Inverter", "", 2), fblNode(2, "Inverter", "", 1)},
		"a shared child":   {fblNode(1, "Sequence", "", 2, 2), fblNode(2, "A", "")},
		"a missing child":  {fblNode(1, "Sequence", "", 3)},
		"an empty subtree": {fblNode(1, "SubTree", "S")},
	} {
		if _, err := Read(bytes.NewReader(fblFile(nodes, nil)), "x", stock.Catalog); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
