package btlog

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/treexml"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/nav2leaves"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A .fbl is a length, the tree as a FlatBuffer of that length, and records to the end. A record has 32 bits each of
// Unix seconds and microseconds, 16 of UID, and 8 each of the old status and the new. Its UIDs count all the nodes
// that the program ever made, so ours are numbered afresh.
const fblRecordSize = 12

// The fields of the FlatBuffer's tables.
const (
	treeRoot, treeNodes, treeModels, treeFields          = 0, 1, 2, 3
	nodeUID, nodeChildren, nodeName, nodeType, nodePorts = 0, 1, 3, 4, 5
	modelID, modelCategory, modelPorts                   = 0, 1, 2
	portName, portValue                                  = 0, 1    // in a node
	portDirection, portType, portDoc                     = 1, 2, 3 // in a model
)

var (
	fblCategories = map[int]spec.Category{1: spec.Action, 2: spec.Condition, 3: spec.Control, 4: spec.Decorator, 5: spec.SubTree}
	fblDirections = map[int]spec.Direction{0: spec.Input, 1: spec.Output, 2: spec.InOut}
)

// beginsFBL goes by the shape of the top table, since the format has no mark.
func beginsFBL(head []byte) bool {
	b := &flatBuffer{data: head[min(len(head), lengthSize):]}
	root := b.root()
	layout, fields := root.layout()
	return !b.isBad && fields == treeFields && layout >= 4 && layout < root.at
}

func (l *Log) openFBL(in *bufio.Reader, known *catalog.Catalog) error {
	data, err := l.readTree(in)
	if err != nil {
		return err
	}
	t := fblTree{flatBuffer: &flatBuffer{data: data, budget: len(data)}, room: 1<<20 + 16*len(data), uids: map[int]int{}}
	if t.read(); t.isBad {
		return l.damaged("its tree cannot be decoded")
	}
	assumed := t.isVersion3 && !known.Target().In(spec.Version3)
	if assumed {
		if asked := known.Target(); asked != spec.NoTarget {
			l.notes = append(l.notes, fmt.Sprintf("BehaviorTree.CPP 3 wrote it, so it is read by that version's rules, and not by those of %v", asked))
		}
		known = known.WithTarget(spec.Humble, nav2leaves.Models(spec.Humble))
	}
	l.XML, l.LacksDefaults = treexml.Write(t.header, known, t.models), true
	if err := l.parseTree(known); err != nil {
		return err
	}
	if t.isVersion3 {
		l.header.Target = known.Target().String()
	}
	if assumed && !slices.ContainsFunc(l.header.Nodes, func(n record.Node) bool { return n.Rules().Origin == spec.Nav2 }) {
		l.header.Target = spec.BTCPP3.String()
	}
	l.follow(in, fblRecordSize, func(raw []byte) entry {
		micros := int64(binary.LittleEndian.Uint32(raw))*1e6 + int64(binary.LittleEndian.Uint32(raw[4:]))
		if l.Start.IsZero() {
			l.Start = time.UnixMicro(micros)
		}
		return entry{ // a wall clock can step back
			micros: max(micros-l.Start.UnixMicro(), 0), uid: int64(t.uids[int(binary.LittleEndian.Uint16(raw[8:]))]), status: int64(raw[11]),
		}
	})
	return nil
}

// An fblTree turns the FlatBuffer into a header that is good enough to write the XML of a newer log from.
type fblTree struct {
	*flatBuffer
	room       int           // for paths and indentation, which grow with the depth
	unused     map[int]table // the nodes that have no parent yet, by their own UID
	uids       map[int]int   // ours, by theirs
	header     record.Header
	models     []*def.Type
	isVersion3 bool
}

// sinceVersion4 is a built-in type. Version 4 kept this logger up to 4.6, and it lists every type that the program has.
const sinceVersion4 = "SequenceWithMemory"

func (t *fblTree) read() {
	root := t.root()
	t.isVersion3, t.unused = true, map[int]table{}
	for _, m := range root.tables(treeModels) {
		model := &def.Type{Spec: spec.Spec{ID: m.text(modelID), Category: fblCategories[m.scalar(modelCategory, 1)]}}
		for _, p := range m.tables(modelPorts) {
			model.Ports = append(model.Ports, spec.Port{
				Name: p.text(portName), Direction: fblDirections[p.scalar(portDirection, 1)], Type: p.text(portType), Doc: p.text(portDoc),
			})
		}
		t.models, t.isVersion3 = append(t.models, model), t.isVersion3 && model.ID != sinceVersion4
	}
	for _, n := range root.tables(treeNodes) {
		t.unused[n.scalar(nodeUID, 2)] = n
	}
	t.add(root.scalar(treeRoot, 2), 0, "", 0)
}

// add takes the path of the node's instance as a prefix, with its slash.
func (t *fblTree) add(theirs, parent int, prefix string, depth int) {
	found, ok := t.unused[theirs]
	t.room -= len(prefix) + 4*depth
	if t.isBad = t.isBad || !ok || t.room < 0 || depth > outline.MaxDepth; t.isBad {
		return
	}
	delete(t.unused, theirs)
	n := record.Node{UID: len(t.header.Nodes) + 1, Parent: parent, Name: found.text(nodeName), Attrs: map[string]string{}}
	for _, p := range found.tables(nodePorts) {
		n.Attrs[p.text(portName)] = p.text(portValue)
	}
	n.Type = upgrade.Rename(found.text(nodeType), n.Attrs)
	_, children := found.list(nodeChildren, 2)
	if n.Type == def.SubTreeType {
		n.Subtree = cmp.Or(n.Name, n.Type)
		prefix = fmt.Sprintf("%s%s::%d", prefix, n.Subtree, n.UID)
		n.Path, _ = new(outline.PathSharer).Share(prefix)
		prefix, t.isBad = prefix+"/", t.isBad || len(children) != 2
	}
	t.header.Nodes, t.uids[theirs] = append(t.header.Nodes, n), n.UID
	for child := range slices.Chunk(children, 2) {
		t.add(int(binary.LittleEndian.Uint16(child)), n.UID, prefix, depth+1)
	}
}
