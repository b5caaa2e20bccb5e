package history

import (
	"cmp"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Rarity is something that seldom happened.
type Rarity struct {
	What  string `json:"what"` // fault, overrun, failure, halt or success
	UID   int    `json:"uid"`  // 0 for the tick as a whole
	Times int    `json:"times"`
	Ticks []int  `json:"ticks"` // where the first few times began; ticks in a row are one time

	deeds deeds
	rank  int
}

const (
	rareShare     = 100 // a rare thing happens once in so many ticks at most
	minorityShare = 5   // and an unusual result in one of so many of a leaf's own
	ticksListed   = 50
)

// The order in which rarities are listed. Among equals, the rarest comes first.
const (
	rankFault = iota
	rankActionFailure
	rankOverrun
	rankOther
)

// Rare lists faults and overruns, and what leaves seldom did, with the most telling first.
func (h *History) Rare() []Rarity {
	rare := []Rarity{}
	consider := func(r Rarity, isRare func(ticks, times int) bool) {
		if ticks, times := h.count(r.UID, r.deeds); times > 0 && isRare(ticks, times) {
			r.Times = times
			rare = append(rare, r)
		}
	}
	always := func(int, int) bool { return true }
	seldom := func(_, times int) bool { return times*rareShare <= len(h.ticks) }

	blamed := 0
	for uid := 1; uid < len(h.lanes); uid++ {
		consider(Rarity{What: "fault", UID: uid, deeds: faulted, rank: rankFault}, func(ticks, _ int) bool { blamed += ticks; return true })
	}
	consider(Rarity{What: "fault", deeds: faulted, rank: rankFault}, func(ticks, _ int) bool { return ticks > blamed })
	consider(Rarity{What: "overrun", deeds: overran, rank: rankOverrun}, always)
	for n := range h.leaves() {
		unusual := func(ticks, times int) bool {
			if !seldom(ticks, times) {
				return false
			}
			results, _ := h.count(n.UID, failed|succeeded)
			return ticks*minorityShare <= results || results*rareShare <= len(h.ticks)
		}
		if h.isAction(n) && n.Category != string(spec.Condition) {
			consider(Rarity{What: "failure", UID: n.UID, deeds: failedItself, rank: rankActionFailure}, seldom)
			consider(Rarity{What: "halt", UID: n.UID, deeds: withKind(record.Halt), rank: rankOther}, seldom)
			continue
		}
		consider(Rarity{What: "failure", UID: n.UID, deeds: failed, rank: rankOther}, unusual)
		if h.lanes[n.UID].ever&failed != 0 {
			consider(Rarity{What: "success", UID: n.UID, deeds: succeeded, rank: rankOther}, unusual)
		}
	}
	slices.SortStableFunc(rare, func(a, b Rarity) int { return cmp.Or(a.rank-b.rank, a.Times-b.Times) })
	for i := range rare {
		r := &rare[i]
		for from := range h.stretches(r.UID, r.deeds) {
			if r.Ticks = append(r.Ticks, h.at(from).Number); len(r.Ticks) == ticksListed {
				break
			}
		}
	}
	return rare
}
