// Package order is the tree and the steps of an order. It does not know what keeps its runs.
package order

import (
	"context"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// Approval is the event that lets an order be shipped.
const Approval = "approval"

// Tree takes the order in the entry "order", at the price in the entry "cents", and leaves the parcel's number in "parcel".
// An order that fails, is cancelled or has no approval within three days is refunded, and its goods are released.
func Tree(ledger *Ledger) (*bt.Tree, error) {
	work := bt.Sequence(
		bt.Async("Reserve", Reserve{ledger: ledger}),
		bt.Async("Charge", Charge{ledger: ledger}),
		bt.Timeout(72*time.Hour, bt.WaitForEvent(Approval)),
		bt.Async("Ship", Ship{ledger: ledger}),
		bt.Script("shipped := true"),
	)
	undo := bt.Sequence(
		bt.Async("Refund", Undo{ledger: ledger, of: "charge", as: "refund"}),
		bt.Async("Release", Undo{ledger: ledger, of: "reserve", as: "release"}),
	)
	return bt.Compile(bt.Sequence(
		bt.Script("shipped := false"),
		bt.Finally(work.Named("Work"), undo.Named("Undo").With("_skipIf", "shipped")),
	).Named("Order"))
}

// Reserve sets the goods aside.
type Reserve struct {
	Order  bt.In[string] `port:"order" default:"{order}"`
	ledger *Ledger
}

// Run gives the ledger the StepID, so that it does no harm to run again after a crash.
func (r *Reserve) Run(ctx context.Context, c *bt.Context) error {
	_, err := r.ledger.Post(ctx, Line{Step: c.StepID(), Order: r.Order.Get(c), What: "reserve"})
	return err
}

// Charge takes the customer's money.
type Charge struct {
	Order  bt.In[string] `port:"order" default:"{order}"`
	Cents  bt.In[int]    `port:"cents" default:"{cents}"`
	ledger *Ledger
}

// Run sees the same inputs if it runs again, whatever the entries hold by then.
func (ch *Charge) Run(ctx context.Context, c *bt.Context) error {
	_, err := ch.ledger.Post(ctx, Line{Step: c.StepID(), Order: ch.Order.Get(c), What: "charge", Cents: ch.Cents.Get(c)})
	return err
}

// Ship sends the goods.
type Ship struct {
	Order  bt.In[string] `port:"order" default:"{order}"`
	Parcel bt.Out[int]   `port:"parcel" default:"{parcel}"`
	ledger *Ledger
}

// Run has an output, which is stored with its result.
func (s *Ship) Run(ctx context.Context, c *bt.Context) error {
	number, err := s.ledger.Post(ctx, Line{Step: c.StepID(), Order: s.Order.Get(c), What: "ship"})
	if err == nil {
		s.Parcel.Set(c, number)
	}
	return err
}

// Undo takes back an earlier step of an order that was not shipped.
type Undo struct {
	Order  bt.In[string] `port:"order" default:"{order}"`
	ledger *Ledger
	of, as string
}

// Run asks the ledger what was done. The tree cannot say, since a step that was halted may still have had its effect.
func (u *Undo) Run(ctx context.Context, c *bt.Context) error {
	done, err := u.ledger.Done(u.Order.Get(c))
	line, isDone := done[u.of]
	if _, isShipped := done["ship"]; err != nil || !isDone || isShipped {
		return err
	}
	_, err = u.ledger.Post(ctx, Line{Step: c.StepID(), Order: line.Order, What: u.as, Cents: -line.Cents})
	return err
}
