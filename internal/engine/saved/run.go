package saved

import "bytes"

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

// WithEdition puts a tree's edition into a [State] that was stored without it.
func WithEdition(instance []byte, edition string) ([]byte, error) {
	state, err := Decode(instance)
	if err != nil {
		return nil, err
	}
	state.Edition = edition
	return state.Encode(), nil
}

// SameButForTime reports whether two stored Runs differ in no more than their instances' time.
func SameButForTime(a, b []byte) bool {
	timeless := func(data []byte) []byte {
		run, err := DecodeRun(data)
		if err != nil {
			return data
		}
		state, err := Decode(run.Instance)
		if err != nil {
			return data
		}
		state.Now = 0
		run.Instance = state.Encode()
		return run.Encode()
	}
	return bytes.Equal(timeless(a), timeless(b))
}
