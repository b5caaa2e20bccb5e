package saved

// A Run is all of a durable run but its inputs that are still to be applied.
type Run struct {
	Result          // of the root, once it has one; its cleanups may go on
	Cleanups string // what went wrong in those
	Steps    int64  // how many have been started
	Instance []byte // a [State]
}

// Encode returns the stored form.
func (r *Run) Encode() []byte {
	w := begin("run")
	w.result(r.Result)
	w.text(r.Cleanups)
	w.number(r.Steps)
	w.text(string(r.Instance))
	return w.seal()
}

// DecodeRun reads that form.
func DecodeRun(data []byte) (*Run, error) {
	r, _, err := unseal(data, "run", "a saved run")
	if err != nil {
		return nil, err
	}
	return &Run{r.result(), r.text(), r.number(), []byte(r.text())}, r.err()
}
