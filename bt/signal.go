package bt

// A signal tells Run that something has happened since it last looked. Several sends count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// take reports whether the signal was sent, and clears it.
func (s signal) take() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}
