package saved

import "errors"

// A Step is one start of an Async node. Only a durable run fills in more than its ID, its node and its stream.
type Step struct {
	ID     string
	Node   int32
	Type   string
	Attrs  uint64 // as in an [EditionNode]
	Now    int64
	Stream uint64
	Inputs []Entry // by the names of their ports
	Result         // if the tree has yet to see it
}

// A Result says how a step or a run ended.
type Result struct {
	Ending Ending
	Reason string
}

// An Ending is a kind of Result.
type Ending byte

// The endings.
const (
	Unfinished Ending = iota
	Succeeded
	Failed
	Faulted
	Cancelled // only a run is
	Skipped   // likewise
)

// Err returns the reason, or nil if nothing went wrong.
func (r Result) Err() error {
	if r.Ending != Failed && r.Ending != Faulted && r.Ending != Cancelled {
		return nil
	}
	return errors.New(r.Reason)
}

// An Outcome is what a step has given so far.
type Outcome struct {
	Result
	Stack   string  // of a panic
	Outputs []Entry // by the names of their ports
}

func (w *writer) result(r Result) {
	w.number(int64(r.Ending))
	w.text(r.Reason)
}

func (r *reader) result() Result { return Result{Ending(r.number()), r.text()} }

func (w *writer) step(s Step) {
	w.text(s.ID)
	w.number(int64(s.Node))
	w.text(s.Type)
	w.number(int64(s.Attrs))
	w.number(s.Now)
	w.number(int64(s.Stream))
	w.entries(s.Inputs)
	w.result(s.Result)
}

func (r *reader) step() Step {
	return Step{r.text(), int32(r.number()), r.text(), uint64(r.number()), r.number(), uint64(r.number()), r.entries(), r.result()}
}

// Encode returns the stored form of a step by itself.
func (s Step) Encode() []byte {
	w := begin("step")
	w.step(s)
	return w.seal()
}

// DecodeStep reads that form.
func DecodeStep(data []byte) (Step, error) {
	r, _, err := unseal(data, "step", "a step")
	if err != nil {
		return Step{}, err
	}
	return r.step(), r.err()
}

// Encode returns the stored form.
func (o Outcome) Encode() []byte {
	w := begin("done")
	w.result(o.Result)
	w.text(o.Stack)
	w.entries(o.Outputs)
	return w.seal()
}

// DecodeOutcome reads that form.
func DecodeOutcome(data []byte) (Outcome, error) {
	r, _, err := unseal(data, "done", "the outcome of a step")
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{r.result(), r.text(), r.entries()}, r.err()
}
