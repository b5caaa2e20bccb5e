package why

import (
	"encoding/binary"
	"slices"
)

// The limits of what a Summary remembers, after which it begins anew.
const (
	mostRememberedBytes = 4 << 20
	mostVariants        = 16
	variantBytes        = 128
)

// repeats spares a Summary the wording of a tick that is like an earlier one. An answer without times depends only on
// what the nodes did in the tick, and on the kinds and the order of those earlier events that it looks up.
type repeats struct {
	byDeeds map[string][]variant
	bytes   int
	deeds   []byte // of the tick at hand
	past    []byte
}

// A variant is the answer for some deeds after one past.
type variant struct {
	lookups []lookup
	past    string
	group   *group
}

type lookup struct {
	uid  int
	kind markKind
}

// find returns nil if no tick like the Explainer's was kept.
func (r *repeats) find(x *Explainer) *group {
	r.deeds = x.appendDeeds(r.deeds[:0])
	for _, v := range r.byDeeds[string(r.deeds)] {
		if r.past = x.appendPast(r.past[:0], v.lookups); string(r.past) == v.past {
			return v.group
		}
	}
	return nil
}

// keep remembers the answer that find lacked.
func (r *repeats) keep(x *Explainer, lookups []lookup, g *group) {
	if r.byDeeds == nil || r.bytes > mostRememberedBytes {
		r.byDeeds, r.bytes = map[string][]variant{}, 0
	}
	if variants := r.byDeeds[string(r.deeds)]; len(variants) < mostVariants {
		r.byDeeds[string(r.deeds)] = append(variants, variant{slices.Clone(lookups), string(x.appendPast(nil, lookups)), g})
		r.bytes += len(r.deeds) + variantBytes*(1+len(lookups))
	}
}

func (x *Explainer) appendDeeds(to []byte) []byte {
	t := &x.tick
	to = binary.AppendUvarint(binary.AppendUvarint(to, uint64(t.Before)), uint64(len(t.Events)))
	if to = append(to, byte(t.Status), 0); t.Reset {
		to[len(to)-1] = 1
	}
	if t.CleanupsOnly {
		to[len(to)-1] |= 2
	}
	for i := range t.Events {
		e := &t.Events[i]
		to = append(binary.AppendUvarint(to, uint64(e.UID)), e.Kind[0], byte(e.Status))
		to = appendText(appendText(to, e.Guard), e.Reason)
	}
	for _, f := range t.Faults {
		to = appendText(binary.AppendUvarint(to, uint64(f.UID)), f.Message)
	}
	return to
}

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

// appendPast gives each mark's kind and status, and how many of the others are older.
func (x *Explainer) appendPast(to []byte, lookups []lookup) []byte {
	x.orders = x.orders[:0]
	for _, l := range lookups {
		x.orders = append(x.orders, x.nodes[l.uid].marks[l.kind].order)
	}
	slices.Sort(x.orders)
	for _, l := range lookups {
		m := &x.nodes[l.uid].marks[l.kind]
		older, _ := slices.BinarySearch(x.orders, m.order)
		to = binary.AppendUvarint(append(appendText(to, m.Kind), byte(m.Status)), uint64(older))
	}
	return to
}
